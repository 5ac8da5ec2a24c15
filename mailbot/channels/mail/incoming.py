"""Decide whose a mail is, and for which game."""

from dataclasses import replace

from engine.orders import Refusal
from mailbot.channels.mail.bounced import take_bounce
from mailbot.channels.mail.caps import MOST_MAILS, allowance
from mailbot.channels.mail.commands import pressed
from mailbot.channels.mail.conversation import Conversation
from mailbot.channels.mail.identity.sender import BELIEVED, as_a_reply, open_question, proof
from mailbot.channels.mail.identity.tokens import tokens_in
from mailbot.channels.mail.letters import DidYouSend, Held, OtherAddress, WhichGame
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.other_address import Owner, owner_of
from mailbot.channels.mail.routing import candidates, games_named
from mailbot.channels.mail.signups import take_signup
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, Unproven
from mailbot.model.notes import Note
from mailbot.model.records import Game, Question
from mailbot.model.values import is_same_mailbox
from mailbot.parse.replies import always, game_chosen, yes_or_no
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Limit, Mail
from mailbot.store import keys, people, undelivered
from mailbot.store.db import mark
from mailbot.store.keys import Key

Fate = tuple[int | None, str]
_QUOTED = 2000


def receive(mailer: Mailer, mail: Mail, arrived: int) -> Fate:
    """The game that a mail went to, if any, and a word for what became of it."""
    unit = mailer.unit
    if mail.automatic or unit.bot in mail.senders:
        take_bounce(unit, mail)
        return None, mail.automatic or "own"
    mail, shown = as_a_reply(unit.db, mail)
    mail = mailer.answering = mail.without_keys()
    asked = keys.question(unit.db, shown[0]) if shown else None
    if mail.sender and (joined := take_signup(mailer, mail, arrived, shown, asked)) is not None:
        return joined or None, "signup"
    if owner := owner_of(unit, mail, shown, arrived):
        return owner.game.id, _from_elsewhere(mailer, owner, arrived, shown, asked)
    found, unsure = candidates(unit, mail, shown) if mail.sender else ([], False)
    if not found:
        report(unit, None, Note("stranger", ", ".join(mail.senders)[:200] or "no address"))
        return None, "stranger"
    if asked and asked.kind == "game" and shown[0].address == mail.sender:
        own = people.every_game_of(unit.db, shown[0].address)
        found, unsure = ([chosen], False) if (chosen := game_chosen(mail.text, own)[0]) else (found, unsure)
        if unsure and games_named(mail.text, own):
            # An answer that was not understood: the question is still about the first mail.
            mailer.answering, arrived = replace(read_mail(asked.held), message_id=mail.message_id), asked.arrived
    if unsure:
        _hold(mailer, None, arrived, WhichGame(*_shown(mailer.answering), [unit.game(key).name for key in found]))
        return None, "held"
    return found[0], _for_game(mailer, unit.game(found[0]), arrived, shown, asked)


def _from_elsewhere(mailer: Mailer, owner: Owner, arrived: int, shown: list[Key], asked: Question | None) -> str:
    """Whoever is asked is likely to answer from that same address, and the question's own key vouches for that."""
    unit, mail, sender = mailer.unit, mailer.answering, mailer.answering.sender or ""
    name = owner.person.name if owner.person else ""
    if asked and asked.kind == "address" and read_headers(asked.held).sender == sender:
        answers = always(mail.text, name) is not None or yes_or_no(mail.text, name)[0] is not None
        if answers and proof(mailer.config.mail, mail, arrived, owner.game, []) != "forged":
            mailer.answering = replace(mail, senders=(owner.key.address,), headers=())
            return _for_game(mailer, owner.game, arrived, shown, asked)
    if allowance(unit, owner.game, owner.key.address, "others") >= 0:
        report(unit, owner.game, Note("other_address", name or "you", sender))
        question = OtherAddress(*_shown(mail), sender, is_same_mailbox(sender, owner.addresses))
        held = None if question.too_long or question.over_limit else Question("", "address", arrived, mail.stored)
        mailer.write_back(owner.game, question, held, to=owner.key.address)
    return "held"


def _for_game(mailer: Mailer, game: Game, arrived: int, shown: list[Key], asked: Question | None) -> str:
    unit, mail, sender = mailer.unit, mailer.answering, mailer.answering.sender or ""
    button = pressed(unit, game, mail)
    why = proof(mailer.config.mail, mail, arrived, game, [*shown, button] if button else shown)
    # A restore may be reading a mail again that an earlier release obeyed on its key.
    conversation = Conversation(mailer, game, arrived, key_alone=why == "key" and unit.edition > 1)
    who = conversation.name or sender
    asked = asked and open_question(unit.db, mail, game, shown, arrived)
    if why == "failing" and asked and conversation.only_answers(mail, asked):
        report(unit, game, Note("failing_domain", who), urgent=True)
    elif why not in BELIEVED:
        report(unit, game, Note("forged" if why in ("forged", "failing") else "held", who))
        _hold(mailer, game, arrived, DidYouSend(*_shown(mail), why))
        if why == "unproven" and conversation.name and _may_have_lost_its_key(unit, game, mail, arrived):
            handle(unit, Actor("bot", game.id), Unproven(conversation.name), arrived)
        return "held"
    undelivered.revive(unit.db, sender)
    if game.timer.waiting and game.desk_of(sender):
        undelivered.revive_game(unit.db, game.id)
    if (total := keys.count(unit.db, sender, "mails", unit.now)) > MOST_MAILS:
        if total == MOST_MAILS + 1:
            report(unit, game, Note("flood", sender), urgent=True)
            conversation.decline(Refusal("rate", limit=MOST_MAILS))
            conversation.answer(always=True)
        return "over_rate"
    if button and button.turn != game.state.turn:
        conversation.take_old_button(mail)
    elif asked:
        conversation.take_answer(mail, shown, asked)
    else:
        conversation.take(mail, arrived, shown)
    if conversation.actors or not conversation.needs_the_hosts_yes:
        conversation.answer()
    if conversation.needs_the_hosts_yes:
        _hold(mailer, game, arrived, DidYouSend(*_shown(mail), "new_address"))
        return "held"
    return "read"


def _may_have_lost_its_key(unit: Unit, game: Game, mail: Mail, arrived: int) -> bool:
    """Whether it is a reply for the open phase, from before a restore that could not learn which keys were sent."""
    is_in_time = game.running and arrived >= game.timer.opened and not game.timer.is_closed_at(arrived)
    return is_in_time and bool(tokens_in(mail)) and arrived <= (mark(unit.db, "keys_lost") or 0)


def _shown(mail: Mail) -> tuple[str, str, bool, Limit | None]:
    return mail.text[:_QUOTED], mail.subject, len(mail.text) > _QUOTED, mail.over_limit


def _hold(mailer: Mailer, game: Game | None, arrived: int, question: Held) -> None:
    """Keep the mail, and ask the address that it claims to be from."""
    mail = mailer.answering
    if allowance(mailer.unit, game, mail.sender or "", "questions") >= 0:
        held = Question("", "sender" if game else "game", arrived, mail.stored)
        mailer.write_back(game, question, None if question.too_long or question.over_limit else held)
