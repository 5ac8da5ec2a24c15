"""Begin a game, and take it from one phase to the next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine import ending
from engine.book import sift, standing
from engine.chance import Chance
from engine.changes import expire
from engine.compulsion import compel
from engine.day import resolve_day
from engine.deal import deal, possible_deals
from engine.events import Event, heard_in_play
from engine.fates import offer_after_night
from engine.kits import kits
from engine.night import resolve_moment, resolve_night
from engine.night.aftermath import react, set_off
from engine.night.board import Board
from engine.orders import Book
from engine.setup import Setup
from engine.state import EDITION, Phase, State

__all__ = ["Outcome", "begin", "possible_deals", "resolve"]


@dataclass(frozen=True)
class Outcome:
    state: State
    book: Book
    events: tuple[Event, ...]


def begin(
    setup: Setup, players: Sequence[str], backups: Sequence[str], fixed: Mapping[str, str], chance: Chance
) -> Outcome:
    seats, spare = deal(setup, players, fixed, chance)
    first = Phase("N", 0) if setup.rules.pregame else Phase("N", 0).next(setup)
    events: list[Event] = []
    state = State(first, seats, tuple(backups), turn=-1, spare=spare, edition=EDITION)
    state = _trigger(setup, state, "start", chance, events)
    events = [event for event in events if event.kind not in ("entered", "joined")]  # the cards say so
    return _open(setup, state.but(turn=0), Book(), chance, events)


def resolve(setup: Setup, state: State, book: Book, chance: Chance) -> Outcome:
    state, events = _play(setup, state, book, chance)
    when, turn = state.phase.when, state.turn + 1
    if when == "day" and (state.restricted or state.weights or state.leaving or state.verdict is not None):
        state = state.but(restricted={}, weights={}, leaving=(), verdict=None)
    quiet = max(0, state.quiet + (when in ("night", "day")))
    if not (ending.must_wait(state) and state.in_play):
        state, last = ending.settle(setup, state)
        if state.over:
            events = [event for event in events if event.kind not in ("leaving", "restricted")]  # no day will follow
            return Outcome(state.but(turn=turn, choosing={}), Book(), (*events, *last))
    if state.due is not None:
        twilights = (*state.twilights, state.in_cycle)
        coming = {"phase": Phase("T", len(twilights)), "twilights": twilights, "choosing": state.due}
    else:
        coming = {"phase": state.in_cycle.next(setup), "choosing": {}}
    cycles, within = divmod(quiet, 1 + setup.rules.nights)
    if cycles and not within and cycles % setup.rules.stalemate_cycles == 0 and when != "twilight":
        events.append(Event("stalemate", "host", number=cycles))
    state = state.but(turn=turn, quiet=quiet, rolls={}, bans={}, due=None, after_twilight=when == "twilight", **coming)
    return _open(setup, state, book, chance, events)


def _play(setup: Setup, state: State, book: Book, chance: Chance) -> tuple[State, list[Event]]:
    page, phase, before = standing(setup, state, book), state.phase, state
    page, events = compel(setup, state, page, chance) if setup.compels else (page, [])
    if phase.is_day:
        state, more = resolve_day(setup, state, page, chance, book.voted)
    else:
        state, more = (resolve_night if phase.is_night else resolve_moment)(setup, state, page, chance)
    events += more
    if setup.triggers or setup.compels or setup.statuses or any(seat.marks for seat in state.seats):
        state = expire(setup, _trigger(setup, state, "closing", chance, events, before))
        state = offer_after_night(setup, state) if phase.when == "night" else state
        events = heard_in_play(events, {*before.in_play} - {i for i, seat in enumerate(state.seats) if seat.dead})
    # In the roster's order, which tells nothing of which death followed from which.
    deaths = iter(sorted((event for event in events if event.kind == "died"), key=lambda e: state.seat_of[e.target]))
    return state, [next(deaths) if event.kind == "died" else event for event in events]


def _open(setup: Setup, state: State, book: Book, chance: Chance, events: list[Event]) -> Outcome:
    """`book` is the last phase's."""
    state = _trigger(setup, state, "opening", chance, events)
    if state.restricted or setup.statuses:
        state = with_bans(setup, state)
    if state.phase.when != "night":
        return Outcome(state, Book(early=book.early), tuple(events))
    if rolls := roll_dice(setup, state, state.in_play, chance, events):
        state = state.but(rolls=rolls)
    early, lapsed = sift(setup, state, book.early)
    return Outcome(state, Book(early), (*events, *lapsed))


def _trigger(
    setup: Setup, state: State, trigger: str, chance: Chance, events: list[Event], since: State | None = None
) -> State:
    """Only the rules that have been held `since` then."""
    if trigger not in setup.triggers:
        return state
    held = {seat: list(kit.own) for seat, kit in enumerate(kits(setup, since or state))}
    set_off(board := Board(setup, state, {}, chance), trigger, {seat: [seat] for seat in state.in_play}, held)
    state, more = react(board)
    events += more
    return state


def with_bans(setup: Setup, state: State) -> State:
    bound = {i: {*state.restricted.get(i, ()), *kit.bans} for i, kit in enumerate(kits(setup, state))}
    return state.but(bans={i: tuple(sorted(bans)) for i, bans in bound.items() if bans})


def roll_dice(setup: Setup, state: State, seats: Sequence[int], chance: Chance, events: list[Event]) -> dict[int, int]:
    rolls, night = {}, str(state.phase)
    for i in seats:
        if (role := setup.roles[state.seats[i].role]).die:
            rolls[i] = roll = chance.roll(night, i, role.die)
            keys = tuple(key for key in role.abilities if roll in setup.abilities[key].rolls)
            events.append(Event("rolled", "seats", (i,), state.name(i), number=roll, names=keys, step=night))
    return rolls
