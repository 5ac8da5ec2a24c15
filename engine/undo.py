"""Take back one ruling, with all that it set off, and leave whatever has happened since."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from engine import counters, groups
from engine.book import submit
from engine.chance import Chance
from engine.effects.changes import bring_about
from engine.events import Event
from engine.orders import Book, Order, request_of, spell
from engine.phases import Outcome
from engine.rulings import judged_anew
from engine.seat_rulings import mended
from engine.setup import Setup
from engine.state import Change, Choosers, HostAction, Seat, State, Use

T = TypeVar("T")

_COLLECTIONS = ("inherited", "marks", "groups", "withheld")  # a seat may have gained more of these since
_CARD = ("role", "faction", "kind", "secret_goal", "was", "dealt")
_LINKED_FIELDS = (("fate", "out_turn"), _CARD, ("condemned",), ("won",))


@dataclass(frozen=True)
class Trace:
    """What one ruling changed."""

    turn: int
    seats: dict[int, tuple[Seat, Seat]]  # each changed seat, before and after
    uses: tuple[Use, ...] = ()  # the uses that it added
    forgotten: tuple[Use, ...] = ()  # the uses that it removed along with a gift
    pending: tuple[Change, ...] = ()
    lapsed: tuple[Order, ...] = ()
    later: dict[int, tuple[Seat, Seat]] = field(default_factory=dict)  # what the pending changes make of seats
    choices: Choosers | None = None  # the twilight choices that it removed; None if it called off no twilight
    host_actions: tuple[HostAction, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)  # what it added to each count


def trace_of(setup: Setup, state: State, book: Book, outcome: Outcome) -> Trace:
    after = outcome.state
    uses, forgotten = _without(after.uses, state.uses), _without(state.uses, after.uses)
    standing = {(order.seat, order.ability or order.verb) for order in _orders(outcome.book)}
    lapsed = tuple(order for order in _orders(book) if (order.seat, order.ability or order.verb) not in standing)
    pending = _without(after.pending, state.pending)
    later = _changed(after, bring_about(setup, after.but(pending=pending), (), [])[0]) if pending else {}
    had, has = ((one.due or {}) | one.choosing for one in (state, after))
    lost = {seat: keys for seat, keys in had.items() if seat not in has}
    choices = lost if lost or (state.due is not None and after.due is None) else None
    added = _without(after.host_actions, state.host_actions)
    counts = {
        key: now - was for key, now in after.counts.items() if now != (was := counters.value(setup, state.counts, key))
    }
    return Trace(state.turn, _changed(state, after), uses, forgotten, pending, lapsed, later, choices, added, counts)


def _changed(before: State, after: State) -> dict[int, tuple[Seat, Seat]]:
    return {i: pair for i, pair in enumerate(zip(before.seats, after.seats, strict=True)) if pair[0] != pair[1]}


def take_back(setup: Setup, state: State, book: Book, trace: Trace, chance: Chance) -> Outcome:
    """Undo a ruling. If its phase is still open, the orders that it made lapse stand again."""
    seats = list(state.seats)
    for i, (old, new) in trace.later.items() if trace.turn < state.turn else ():
        if (seats[i].role, seats[i].faction) == (new.role, new.faction):  # otherwise the change was never made
            seats[i] = _reverted(seats[i], old, new)
    for i, (old, new) in trace.seats.items():
        seats[i] = _reverted(seats[i], old, new)
    uses, pending = (*_without(state.uses, trace.uses), *trace.forgotten), _without(state.pending, trace.pending)
    counts, added = state.counts, _without(state.host_actions, trace.host_actions)
    for key, number in trace.counts.items():
        counts = counters.added(setup, counts, key, -number)
    reverted = state.but(seats=tuple(seats), uses=uses, pending=pending, counts=counts, host_actions=added)
    outcome = mended(
        setup, state, _with_choices(reverted, state, trace), book, chance, counters.news(setup, state, reverted)
    )
    after, events = outcome.state, list(outcome.events)
    restored = replace(outcome.book, hammered=False)
    for order in trace.lapsed if trace.turn == state.turn else ():
        request = request_of(setup, after, order)
        answer = submit(setup, after, restored, order.seat, [request], chance=None)
        # An old order must not displace anything that has been sent since.
        passed = order.seat in restored.passed and not (order.group or any(taken.early for taken in answer.taken))
        displaces = passed or _without(_orders(restored), _orders(answer.book))
        if answer.taken and not displaces and order not in _orders(restored):
            restored = replace(answer.book, final=restored.final)
            readers = groups.sharers(setup, after, order.seat, order.ability) if order.group else (order.seat,)
            events.append(Event("reinstated", "seats", readers, text=spell(setup, after, order)))
    return judged_anew(setup, state, book, Outcome(after, restored, tuple(events)), chance)


def _with_choices(after: State, before: State, trace: Trace) -> State:
    """Give twilight choices back to players who are dead again: in the twilight that they lost, or else in the next."""
    gone = set(before.in_play) - set(after.in_play)
    if trace.choices is None or not gone:
        return after
    choices = {seat: keys for seat, keys in trace.choices.items() if seat in gone}
    if after.phase.kind == "T" and trace.turn == after.turn:
        return after.but(choosing=after.choosing | choices)
    return after.but(due=(after.due or {}) | choices)


def _orders(book: Book) -> tuple[Order, ...]:
    return tuple(order for page in (book.now, book.early) for own in page.values() for order in own)


def _without(items: tuple[T, ...], gone: tuple[T, ...]) -> tuple[T, ...]:
    """Remove one item for each in `gone`, and keep the order of the rest."""
    kept = list(items)
    for item in gone:
        if item in kept:
            kept.remove(item)
    return tuple(kept)


def _reverted(now: Seat, before: Seat, after: Seat) -> Seat:
    """Undo a ruling's changes to a seat, except to fields that have changed since. What a death showed stays public."""
    changes: dict[str, Any] = {}
    for names in _LINKED_FIELDS:
        ruled = any(getattr(before, name) != getattr(after, name) for name in names)
        if ruled and getattr(now, names[0]) == getattr(after, names[0]):
            changes |= {name: getattr(before, name) for name in names}
    if changes.get("role", now.role) != now.role:  # what was public of the other role does not apply
        changes |= {"published": before.published, "shown": before.shown}
    for name in _COLLECTIONS:
        old, new = getattr(before, name), getattr(after, name)
        changes[name] = (*_without(getattr(now, name), _without(new, old)), *_without(old, new))
    if "fate" in changes and before.in_play and now.out_turn != after.out_turn:  # revived, and dead again since
        del changes["fate"], changes["out_turn"]
    return replace(now, **changes)
