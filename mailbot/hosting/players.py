"""What each of a player's commands does, and adds to their receipt."""

from dataclasses import dataclass, replace
from functools import singledispatch

from engine.orders import Book, Refusal, Refused, Request, spell
from mailbot.hosting import talk
from mailbot.hosting.orders import enter
from mailbot.hosting.people import dismiss
from mailbot.hosting.seats import announce_ruling, substitute
from mailbot.hosting.starting import past_results
from mailbot.hosting.unit import Unit
from mailbot.hosting.views import card_of
from mailbot.model.answers import Gone, Plain, Receipt, Recorded, Said, Standing, Unsaid
from mailbot.model.commands import (
    LONGEST_TALK,
    Declined,
    Dropped,
    NoOrder,
    Orders,
    PlayerCommand,
    Quit,
    Rekey,
    SetZone,
    Show,
    Talk,
)
from mailbot.model.notes import Note
from mailbot.model.notices import Asked, KeysVoid, Trouble
from mailbot.model.records import Game, Person, Question
from mailbot.parse.player import check_length


@dataclass(frozen=True)
class Call:
    unit: Unit
    game: Game
    person: Person
    at: int
    receipt: Receipt
    by_host: bool = False

    @property
    def seat(self) -> int | None:
        return self.game.state.seat_of.get(self.person.name)


def take(call: Call, command: PlayerCommand) -> None:
    try:
        obey(command, call)
    except Refused as refused:
        call.receipt.refused.append(replace(refused.refusal, source=command.source))


@singledispatch
def obey(command: PlayerCommand, call: Call) -> None:
    raise NotImplementedError(command.kind)


@obey.register
def _orders(command: Orders, call: Call) -> None:
    game, person, receipt = call.game, call.person, call.receipt
    requests, before = list(command.requests), game.book
    person.heard = max(person.heard, game.state.turn)
    if command.red and game.state.phase.is_night and all(request.word != "final" for request in requests):
        requests.append(Request("final", source=requests[-1].source))
    doubtful = bool(command.unclear)
    entered = enter(call.unit, game, person.name, requests, call.at, doubtful=doubtful, by_host=call.by_host)
    receipt.changed |= _contents(game.book) != _contents(before)
    receipt.refused += dict.fromkeys((*entered.refused, *command.unclear))
    for taken in entered.taken:
        order = taken.order
        person.quit, person.last_order = False, max(person.last_order, call.at)
        person.heard = max(person.heard, game.state.turn + taken.early)
        if taken.request.word in ("vote", "unvote"):
            receipt.votes = talk.running_count(game)
        phase = game.state.night_name(game.setup) if taken.early else str(game.state.phase)
        by_role = bool(order and order.role and taken.request.target and order.target is None)
        spelling = spell(game.setup, game.state, order) if order else ""
        receipt.recorded.append(Recorded(taken.request.word, phase, spelling, taken.request.text, by_role))


def _contents(book: Book) -> tuple[object, ...]:
    pages = [{order for orders in page.values() for order in orders} for page in (book.now, book.early)]
    return (*pages, book.passed, book.final, book.extend)


@obey.register
def _no_order(command: NoOrder, call: Call) -> None:
    call.person.heard, receipt = max(call.person.heard, call.game.state.turn), call.receipt
    if not (receipt.recorded or receipt.refused or receipt.answers):
        receipt.empty, receipt.skipped = command.why, command.skipped
        call.unit.note(call.game, Note("no_order", call.person.name, command.source))


@obey.register
def _declined(command: Declined, call: Call) -> None:
    call.receipt.refused.append(command.refusal)


@obey.register
def _dropped(command: Dropped, call: Call) -> None:
    call.receipt.answers.append(Plain("dropped"))


@obey.register
def _show(command: Show, call: Call) -> None:
    game, seat = call.game, call.seat
    if command.what == "status":
        card = None if seat is None else card_of(game.setup, game.state, seat)
        call.receipt.answers.append(Standing(card, past_results(call.unit, game, call.person)))
        call.receipt.votes = talk.running_count(game)
    else:
        call.receipt.answers.append(Plain(command.what))


@obey.register
def _rekey(command: Rekey, call: Call) -> None:
    call.unit.tell(call.game, call.person, KeysVoid())
    call.receipt.answers.append(Plain("keys"))


@obey.register
def _talk(command: Talk, call: Call) -> None:
    unit, game, receipt, text = call.unit, call.game, call.receipt, command.text
    if command.to == "host":  # which counts as changing nothing, so that a cap on answers also ends a flood of these
        unit.tell_host(game, Asked(call.person.name, check_length(text, LONGEST_TALK)))
    else:
        seat, text = talk.may_talk(game, call.person), check_length(text, LONGEST_TALK)
        if command.secret:
            receipt.asks = Question("", "say", call.at, text.encode())
            receipt.answers.append(Unsaid(text, command.secret))
            return
        (talk.say_to_team if command.to == "team" else talk.say)(unit, game, seat, text, call.at)
        receipt.changed = True
    receipt.answers.append(Said(text, command.to, command.has_orders))


@obey.register
def _set_zone(command: SetZone, call: Call) -> None:
    call.receipt.changed |= command.zone != call.person.timezone
    call.person.timezone = command.zone
    call.receipt.answers.append(Plain("zone"))


@obey.register
def _quit(command: Quit, call: Call) -> None:
    unit, game, person, receipt = call.unit, call.game, call.person, call.receipt
    if call.at < person.last_order:
        raise Refused(Refusal("superseded"))
    if not game.running or call.seat not in game.state.in_play:
        receipt.changed |= not person.muted
        dismiss(unit, game, person)
        unit.note(game, Note("gone", person.name))
        receipt.answers.append(Gone("gone"))
        return
    receipt.changed |= not person.quit
    person.quit = True
    events = substitute(unit, game, person.name, "quit")
    announce_ruling(unit, game, events)
    if receipt.changed:
        unit.tell_host(game, Trouble(Note("quit", person.name, events[0].second if events else "")))
    receipt.answers.append(Gone("replaced" if events else "idle"))
