"""Decide who sent a mail and which game it is for, and pass it to the conversation or hold it with a question."""

from dataclasses import replace
from functools import partial

from engine.orders import Refusal
from mailbot.channels.limits import allowance
from mailbot.channels.mail.bounces import take_bounce
from mailbot.channels.mail.conversation import MailConversation, pressed
from mailbot.channels.mail.identity.sender import BELIEVED, as_a_reply, open_question, proof
from mailbot.channels.mail.identity.tokens import tokens_in
from mailbot.channels.mail.letters import AboutAMail, DidYouSend, OtherAddress, WhichGame
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.routes import Owner, candidates, owner_of
from mailbot.channels.mail.signups import take_signup
from mailbot.channels.subjects import games_named
from mailbot.hosting.commands.bot import Recognised, Unproven
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import addresses_of, by_mail
from mailbot.model.notes import Note
from mailbot.model.questions import Question
from mailbot.model.readings import Dropped, Report, Unclear
from mailbot.model.records import Game
from mailbot.model.values import is_same_mailbox
from mailbot.parse.replies import always, game_chosen, yes_or_no
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Limit, Mail
from mailbot.store import mails, people, questions, undelivered
from mailbot.store.db import mark
from mailbot.store.keys import Key

Fate = tuple[int | None, str]
_QUOTED = 2000


def receive(mailer: Mailer, mail: Mail, arrived: int) -> Fate:
    """Handle one mail. Return its game, if any, and a word for what became of it."""
    unit = mailer.unit
    if mail.automatic or unit.bot in mail.senders:
        take_bounce(unit, mail)
        return None, mail.automatic or "own"
    mail, shown = as_a_reply(unit.db, mail)
    mailer.answer(mail := mail.without_keys())
    asked = questions.get(unit.db, shown[0].question) if shown else None
    if mail.sender and (joined := take_signup(mailer, mail, arrived, shown, asked)) is not None:
        return joined or None, "signup"
    if owner := owner_of(unit, mail, shown, arrived):
        return owner.game.id, _from_elsewhere(mailer, owner, arrived, shown, asked)
    found, unsure = candidates(unit, mail, shown) if mail.sender else ([], False)
    if not found:
        report(unit, None, Note("stranger", ", ".join(mail.senders)[:200] or "no address"))
        return None, "stranger"
    if asked and asked.kind == "game" and shown[0].address == mail.sender:
        own = people.every_game_of(unit.db, by_mail(mail.sender))
        found, unsure = ([chosen], False) if (chosen := game_chosen(mail.text, own)[0]) else (found, unsure)
        if unsure and games_named(mail.text, own):
            # An answer that was not understood: the question is still about the first mail.
            mailer.answer(replace(read_mail(asked.message), message_id=mail.message_id))
            arrived = asked.at
    if unsure:
        letter = WhichGame(*_quoted(mailer.answering), [unit.game(key).name for key in found])
        question = Question("game", Actor("newcomer", None, mail.sender or ""), arrived, 0, {"yes": ()})
        _hold(mailer, None, letter, question)
        return None, "held"
    return found[0], _for_game(mailer, unit.game(found[0]), arrived, shown, asked)


def _from_elsewhere(mailer: Mailer, owner: Owner, arrived: int, shown: list[Key], asked: Question | None) -> str:
    """Ask the owner of a key whether a reply from an unknown address is theirs.

    They are likely to answer from that same address, and the question's own key vouches for that answer.
    """
    unit, game, mail, sender = mailer.unit, owner.game, mailer.answering, mailer.answering.sender or ""
    name = "" if owner.is_host else owner.person.name
    if asked and asked.kind == "address" and read_headers(asked.message).sender == sender:
        answers = always(mail.text, name) is not None or yes_or_no(mail.text, name)[0] is not None
        if answers and proof(mailer.mailbox, mail, arrived, game, []) != "forged":
            mailer.answer(replace(mail, senders=(owner.key.address,), headers=()))
            return _for_game(mailer, game, arrived, shown, asked)
    if allowance(unit, game, by_mail(owner.key.address), "others") >= 0:
        report(unit, game, Note("other_address", name or "you", sender))
        letter = OtherAddress(*_quoted(mail), sender, is_same_mailbox(sender, addresses_of(owner.person.contacts)))
        question = _did_you_send(game, owner.key.address, arrived)
        learn = partial(Recognised, owner.person.name, sender, is_host=owner.is_host)
        choices = question.choices | {"yes": (learn(letter.same_mailbox),), "always": (learn(True),)}
        question = replace(question, kind="address", choices=choices, message=mail.stored)
        mailer.write_back(game, letter, question if letter.is_whole else None, to=owner.key.address)
    return "held"


def _for_game(mailer: Mailer, game: Game, arrived: int, shown: list[Key], asked: Question | None) -> str:
    unit, mail, sender = mailer.unit, mailer.answering, mailer.answering.sender or ""
    if game.person_at(by_mail(sender)) and mailer.must_wait(game.id):
        return mails.PARKED
    button = pressed(unit, game, mail)
    why = proof(mailer.mailbox, mail, arrived, game, [*shown, button] if button else shown)
    conversation = MailConversation.with_sender(unit, game, arrived, by_mail(sender))
    conversation.told = mailer.told
    # A restore may be reading a mail again that an earlier release obeyed on its key.
    conversation.key_alone = why == "key" and unit.edition > 1
    who, message = conversation.player or sender, conversation.message_of(mail, shown)
    asked = asked and open_question(unit.db, mail, game, shown, arrived)
    if why == "failing" and asked and conversation.only_answers(message, asked):
        report(unit, game, Note("failing_domain", who), urgent=True)
    elif why not in BELIEVED:
        report(unit, game, Note("forged" if why in ("forged", "failing") else "held", who))
        _hold(mailer, game, DidYouSend(*_quoted(mail), why), _did_you_send(game, sender, arrived))
        if why == "unproven" and conversation.player and _may_have_lost_its_key(unit, game, mail, arrived):
            conversation.give([Unproven(conversation.player)])
        return "held"
    undelivered.revive(unit.db, sender)
    if game.timer.waiting and game.host_at(by_mail(sender)):
        undelivered.revive_game(unit.db, game.id)
    if conversation.is_over_the_rate():
        return "over_rate"
    if button and button.turn != game.state.turn:
        conversation.take_old_button(mail)
    else:
        conversation.take(message, asked)
    if conversation.spoke_as or not conversation.needs_the_hosts_yes:
        conversation.answer()
    if conversation.needs_the_hosts_yes:
        _hold(mailer, game, DidYouSend(*_quoted(mail), "new_address"), _did_you_send(game, sender, arrived))
        return "held"
    return "read"


def _did_you_send(game: Game, address: str, arrived: int) -> Question:
    """The question "Did you send this?". A "yes" has no commands of its own: the held mail is parsed only then."""
    person, host = game.person_at(by_mail(address)), game.host_at(by_mail(address)) or game.host
    asked = Actor("player", game.id, person.name) if person else Actor("host", game.id, host.name)
    no = Report(Note("disowned", address), urgent=True), Dropped() if person else Unclear(Refusal("host_dropped"))
    return Question("sender", asked, arrived, game.state.turn, {"yes": (), "no": no})


def _may_have_lost_its_key(unit: Unit, game: Game, mail: Mail, arrived: int) -> bool:
    """Whether this is a reply for the open phase, whose key may have been lost in a restore."""
    is_in_time = game.running and arrived >= game.timer.opened and not game.timer.is_closed_at(arrived)
    return is_in_time and bool(tokens_in(mail)) and arrived <= (mark(unit.db, "keys_lost") or 0)


def _quoted(mail: Mail) -> tuple[str, str, bool, Limit | None]:
    return mail.text[:_QUOTED], mail.subject, len(mail.text) > _QUOTED, mail.over_limit


def _hold(mailer: Mailer, game: Game | None, letter: AboutAMail, question: Question) -> None:
    """Store the mail with a question, and send that question to the mail's claimed sender."""
    mail = mailer.answering
    if allowance(mailer.unit, game, by_mail(mail.sender), "questions") >= 0:
        mailer.write_back(game, letter, replace(question, message=mail.stored) if letter.is_whole else None)
