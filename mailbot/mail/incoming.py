"""Decide whose a mail is and what it answers, and hand it on."""

from __future__ import annotations

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.answer import Call, Receipt
from mailbot.hosting.desk import run_commands
from mailbot.hosting.desk.sitting import Done
from mailbot.hosting.talk import publish
from mailbot.hosting.unit import Step
from mailbot.mail.caps import MOST_MAILS, allowance, answer_allowance
from mailbot.mail.identify.sender import BELIEVED, is_live, is_senders, keys_shown, proof
from mailbot.mail.identify.tokens import without_tokens
from mailbot.mail.player_mail import answer, bare_subject, pressed, take_mail
from mailbot.mail.questions import hold
from mailbot.mail.read import read_mail
from mailbot.mail.read.mail import Mail
from mailbot.mail.routing import candidates, games_named
from mailbot.mail.signups import take_signup
from mailbot.model.records import Game, Note
from mailbot.parse.replies import game_chosen, yes_or_no
from mailbot.store import games, keys
from mailbot.store.keys import Key, Question
from mailbot.store.outbox import Rank

Fate = tuple[int | None, str]


def receive(step: Step, mail: Mail, arrived: int) -> Fate:
    """The game that a mail went to, if any, and a word for what became of it."""
    if mail.automatic or step.config.mail.address in mail.senders:
        _report_bounce(step, mail)
        return None, mail.automatic or "own"
    mail = replace(mail, text=without_tokens(mail.text))
    shown = keys_shown(step.db, mail)
    asked = keys.question(step.db, shown[0]) if shown else None
    if mail.sender and (joined := take_signup(step, mail, arrived, shown, asked)) is not None:
        return joined or None, "signup"
    found = candidates(step, mail, shown) if mail.sender else []
    if not found:
        step.note(None, Note("stranger", ", ".join(mail.senders)[:200] or "no address"))
        return None, "stranger"
    if asked and asked.kind == "game" and shown[0].address == mail.sender:
        own = games.folded_names(step.db, games.of_address(step.db, shown[0].address))
        found = [chosen] if (chosen := game_chosen(mail.text, own)[0]) else found
    if len(found) > 1:
        if asked and asked.kind == "game" and shown[0].address == mail.sender and games_named(mail.text, own):
            # An answer that was not understood: the question is still about the first mail.
            mail, arrived = replace(read_mail(asked.held), message_id=mail.message_id), asked.arrived
        hold(step, None, mail, arrived, "game", names=games.names(step.db, found))
        return None, "held"
    game = games.load(step.db, found[0])
    fate = _for_game(step, game, mail, arrived, shown, asked)
    games.save(step.db, game)
    return game.id, fate


def _for_game(step: Step, game: Game, mail: Mail, arrived: int, shown: list[Key], asked: Question | None) -> str:
    sender = mail.sender or ""
    button = pressed(step, game, mail)
    why = proof(step.config.mail, mail, arrived, game, [*shown, button] if button else shown)
    if why not in BELIEVED:
        person = game.person_at(sender)
        step.note(game, Note("forged" if why == "forged" else "held", person.name if person else sender))
        hold(step, game, mail, arrived, "sender", why=why)
        return "held"
    if (total := keys.count(step.db, sender, "mails", step.now)) > MOST_MAILS:
        if total == MOST_MAILS + 1:
            step.alert(game, Note("flood", sender))
            _deliver(step, game, mail, [], Receipt(refused=[Refusal("rate", limit=MOST_MAILS)], changed=True))
        return "over_rate"
    parts: list[tuple[Mail, int]]
    if button and button.turn != game.state.turn:
        parts, receipt = [], Receipt(refused=[Refusal("old_button", mail.text.strip()[:200])])
    elif asked and asked.kind != "join" and is_senders(shown[0], mail, game) and is_live(shown[0], game, arrived):
        parts, receipt = _answered(step, game, mail, arrived, shown[0], asked)
    else:
        parts, receipt = [(mail, arrived)], Receipt()
    _deliver(step, game, mail, parts, receipt)
    return "read"


def _answered(
    step: Step, game: Game, mail: Mail, arrived: int, key: Key, asked: Question
) -> tuple[list[tuple[Mail, int]], Receipt]:
    """What there is to read, each part with its time, now that a question may have been answered."""
    person = game.person_at(mail.sender or "")
    said, rest = yes_or_no(mail.text, person.name if person else "")
    if asked.kind == "game":
        chosen, rest = game_chosen(mail.text, games.folded_names(step.db, [game.id]))
        said = True if chosen else None
    if said is None:
        # The question stays open, and a reply to this answer can settle it too.
        still_open = asked.kind != "game" and key.turn == game.state.turn
        return [(mail, arrived)], Receipt(asks=asked if still_open else None, still_asking=still_open)
    keys.settle(step.db, asked)
    keys.reset(step.db, mail.sender or "", "questions")
    after = [(replace(mail, text=rest), arrived)] if rest.strip() else []
    if not said:
        if asked.kind == "sender":
            step.alert(game, Note("disowned", mail.sender or ""))
        return after, Receipt(parts=[("dropped", {})])
    if asked.kind == "say":
        return after, _say_after_all(step, game, mail, arrived, asked.held.decode())
    same_phase = key.turn == game.state.turn if key.game else asked.arrived >= game.timer.opened
    if not same_phase or game.timer.is_closed_at(arrived):
        return after, Receipt(refused=[Refusal("answered_late", "yes")])
    held = read_mail(asked.held)
    return [(replace(held, text=without_tokens(held.text)), asked.arrived), *after], Receipt()


def _say_after_all(step: Step, game: Game, mail: Mail, arrived: int, text: str) -> Receipt:
    receipt = Receipt()
    try:
        if person := game.person_at(mail.sender or ""):
            publish(Call(step, game, person, mail, arrived, receipt), text)
    except Refused as refused:
        receipt.refused.append(refused.refusal)
    return receipt


def _deliver(step: Step, game: Game, mail: Mail, parts: list[tuple[Mail, int]], receipt: Receipt) -> None:
    """Take each part, and give `mail` its one answer."""
    if person := game.person_at(mail.sender or ""):
        for part, arrived in parts:
            take_mail(Call(step, game, person, part, arrived, receipt))
        answer(step, game, person, mail, receipt)
        return
    done: list[Done] = []
    for part, arrived in parts:
        found = run_commands(step, game, part.text, arrived, wrapped=part.wrapped)
        from_subject = not (found or part.is_reply or part.is_forward)
        done += run_commands(step, game, bare_subject(part, game.name), arrived) if from_subject else found
    if answer_allowance(step, game, mail.sender or "", changed=receipt.changed or any(d.changed for d in done)) >= 0:
        step.tell_host(game, "desk", mail, done=done, refused=receipt.refused)


def set_aside(error: str, step: Step, mail: Mail, arrived: int) -> Fate:
    """In place of `receive`, for a mail that made it raise. Nothing that the mail says is touched again."""
    note = Note("set_aside", ascii(mail.sender or "")[1:-1], error)
    found = [games.load(step.db, game_id) for game_id in games.of_address(step.db, note.who)]
    for game in found:
        step.alert(game, note)
    if not found:
        step.note(None, note)
        return None, "set_aside"
    game = found[0]
    if not mail.automatic and (person := game.person_at(note.who)) and allowance(step, game, note.who, "answers") >= 0:
        step.tell(game, person, "set_aside", Rank.ANSWER, Mail((note.who,), message_id=mail.message_id))
    return game.id, "set_aside"


def _report_bounce(step: Step, mail: Mail) -> None:
    for address in mail.bounced[:20]:
        for game in [games.load(step.db, game_id) for game_id in games.of_address(step.db, address)]:
            if (person := game.person_at(address)) and not game.state.over:
                step.alert(game, Note("undeliverable", f"{person.name} at {address}"))
