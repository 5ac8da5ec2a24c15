"""Read a player's mail, apply it, and answer it."""

from __future__ import annotations

import re
from dataclasses import replace

from engine.orders import Book, Refusal, Refused, Request, spell
from mailbot.hosting.answer import Call, Receipt, Recorded
from mailbot.hosting.entering import enter
from mailbot.hosting.players import COMMANDS
from mailbot.hosting.talk import running_count
from mailbot.hosting.unit import Step
from mailbot.mail.caps import answer_allowance
from mailbot.mail.identify.sender import button_pressed
from mailbot.mail.identify.tokens import button_in, without_tokens
from mailbot.mail.read.mail import Mail
from mailbot.model.records import Game, Note, Person
from mailbot.parse.clause import Speaker
from mailbot.parse.grammar import Reading, parse
from mailbot.parse.speakers import speaker_for
from mailbot.parse.writing.quotes import new_writing
from mailbot.store import keys
from mailbot.store.keys import Key
from mailbot.store.outbox import Rank


def bare_subject(mail: Mail, game_name: str) -> str:
    name = re.escape(game_name)
    return without_tokens(
        re.sub(rf"(?i)\[{name}\]|^{name}\b[ :,-]*|[ ,-]*\({name}\)$", "", new_writing(mail.subject)[0]), ""
    ).strip()


def read_orders(speaker: Speaker, game_name: str, mail: Mail) -> tuple[Reading, bool]:
    """What a mail says, and whether that was found in its subject."""
    reading = parse(speaker, mail.text, wrapped=mail.wrapped)
    if reading or mail.is_reply or mail.is_forward or mail.over_limit:
        return reading, False
    subject = parse(speaker, bare_subject(mail, game_name))
    return subject, bool(subject.requests or subject.commands)


def pressed(step: Step, game: Game, mail: Mail) -> Key | None:
    """The key behind a mail that one of our buttons wrote."""
    if not button_in(mail) or not (person := game.person_at(mail.sender or "")):
        return None
    # The subject names its phase, and must be read as of that one.
    label = re.search(r"\b[ND]\d+(?=:)", bare_subject(mail, game.name))
    speaker = replace(speaker_for(game, person.name), phase=label[0] if label else "")
    return button_pressed(step.db, mail, game, read_orders(speaker, game.name, mail)[0])


def take_mail(call: Call) -> None:
    game, mail, receipt = call.game, call.mail, call.receipt
    reading, from_subject = read_orders(speaker_for(game, call.person.name), game.name, mail)
    receipt.from_subject |= from_subject
    call.person.heard = max(call.person.heard, game.state.turn)
    if reading:
        apply(call, reading)
    elif not (receipt.recorded or receipt.refused or receipt.parts):
        receipt.empty = mail.over_limit or ("talk" if mail.text.strip() else "nothing_new")
        receipt.skipped = list(dict.fromkeys(part.kind for part in mail.skipped))
        call.step.note(game, Note("no_order", call.person.name, " ".join(mail.text.split())[:200]))


def answer(step: Step, game: Game, person: Person, mail: Mail, receipt: Receipt) -> None:
    for refusal in receipt.refused:
        step.note(game, Note("refused", person.name, refusal=refusal))
    left = answer_allowance(step, game, mail.sender or "", changed=receipt.changed)
    if left >= 0:
        send_receipt(step, game, person, mail, receipt, last_answer=left == 0)


def send_receipt(
    step: Step, game: Game, person: Person, mail: Mail | None, receipt: Receipt, *, last_answer: bool = False
) -> None:
    """With no mail to answer, it tells a player what the host has entered for them."""
    token = step.tell(
        game, person, "receipt", Rank.ANSWER, mail, answer=receipt, last_answer=last_answer, by_host=mail is None
    )
    if receipt.asks:
        keys.ask(step.db, replace(receipt.asks, token=token))


def apply(call: Call, reading: Reading) -> None:
    step, game, receipt, name = call.step, call.game, call.receipt, call.person.name
    requests, before = list(reading.requests), game.book
    if reading.red and game.state.phase.is_night and all(request.word != "final" for request in requests):
        requests.append(Request("final", source=requests[-1].source))
    entered = enter(step, game, name, requests, call.arrived, doubtful=bool(reading.unclear), by_host=call.by_host)
    receipt.changed |= _contents(game.book) != _contents(before)
    receipt.refused += dict.fromkeys((*entered.refused, *reading.unclear))
    for taken in entered.taken:
        order = taken.order
        call.person.quit, call.person.last_order = False, max(call.person.last_order, call.arrived)
        call.person.heard = max(call.person.heard, game.state.turn + taken.early)
        if taken.request.word in ("vote", "unvote"):
            receipt.votes = running_count(game)
        phase = game.state.night_name(game.setup) if taken.early else str(game.state.phase)
        by_role = bool(order and order.role and taken.request.target and order.target is None)
        spelling = spell(game.setup, game.state, order) if order else ""
        receipt.recorded.append(Recorded(taken.request.word, phase, spelling, taken.request.text, by_role))
    for command in {command.word: command for command in reading.commands}.values():
        try:
            if command.word == "quit" and call.arrived < call.person.last_order:
                raise Refused(Refusal("superseded"))
            COMMANDS[command.word](call, command)
        except Refused as refused:
            receipt.refused.append(replace(refused.refusal, source=command.source))


def _contents(book: Book) -> tuple[object, ...]:
    pages = [{order for orders in page.values() for order in orders} for page in (book.now, book.early)]
    return (*pages, book.passed, book.final, book.extend)
