"""Begin a game, and take it from one phase to the next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from engine import counters, goals
from engine.book import decide, sift, standing
from engine.chance import Chance
from engine.choices import compel
from engine.day import resolve_day
from engine.effects.changes import expire
from engine.events import Event, heard_in_play
from engine.kits import kits
from engine.night import host_actions, resolve_moment, resolve_night
from engine.night.aftermath import fire, offer_after_night
from engine.orders import Book
from engine.setup import Deal, Setup
from engine.state import EDITION, Phase, Seat, State


@dataclass(frozen=True)
class Outcome:
    state: State
    book: Book
    events: tuple[Event, ...]


def first_phase(setup: Setup) -> Phase:
    return Phase("N", 0) if setup.rules.pregame else Phase("N", 0).next(setup)


def begin(
    setup: Setup, players: Sequence[str], backups: Sequence[str], fixed: Mapping[str, str], chance: Chance
) -> Outcome:
    seats, spare = _deal(setup, players, fixed, chance)
    events: list[Event] = []
    state = State(first_phase(setup), seats, tuple(backups), turn=-1, spare=spare, edition=EDITION)
    state = _trigger(setup, state, "start", chance, events)
    events = [event for event in events if event.kind not in ("entered", "joined")]  # the cards say so
    return _open(setup, state.but(turn=0), Book(), chance, events)


def resolve(setup: Setup, state: State, book: Book, chance: Chance) -> Outcome:
    state, events = _play(setup, state, book, chance)
    when, turn = state.phase.when, state.turn + 1
    if when == "day" and (state.restricted or state.weights or state.leaving or state.verdict is not None):
        state = state.but(restricted={}, weights={}, leaving=(), verdict=None)
    quiet = max(0, state.quiet + 1 if when in ("night", "day") else state.quiet)
    if state.ending is not None or not (goals.must_wait(state) and state.in_play):
        state, last = goals.settle(setup, state) if state.ending is None else goals.end_with(state, state.ending)
        if state.over:
            events = [event for event in events if event.kind not in ("leaving", "restricted")]  # no day will follow
            return Outcome(state.but(turn=turn, choosing={}), Book(), (*events, *last))
    if state.due is not None:
        twilights = (*state.twilights, state.in_cycle)
        coming = {"phase": Phase("T", len(twilights)), "twilights": twilights, "choosing": state.due}
    else:
        coming = {"phase": state.in_cycle.next(setup), "choosing": {}}
    cycles, within = divmod(quiet, 2 if setup.rules.nights else 1)
    if cycles and not within and cycles % setup.rules.stalemate_cycles == 0 and when != "twilight":
        events.append(Event("stalemate", "host", number=cycles))
    if setup.by_hand and len(sides := {state.seats[i].faction for i in state.in_play}) < 2:
        events.append(Event("one_side", "host", faction="".join(sides)))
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
    if state.host_actions:
        state, more = host_actions.settle(setup, state, chance)
        living = [i for i, seat in enumerate(state.seats) if not seat.dead]
        state, events = state.but(host_actions=()), heard_in_play(events, living) + more if more else events
    if setup.counters:
        state = counters.with_income(setup, state)
    if setup.triggers or setup.compels or setup.statuses or any(seat.marks for seat in state.seats):
        state = expire(setup, _trigger(setup, state, "closing", chance, events, before))
        state = offer_after_night(setup, state) if phase.when == "night" else state
        events = heard_in_play(events, {*before.in_play} - {i for i, seat in enumerate(state.seats) if seat.dead})
    events += [*counters.news(setup, before, state), *host_actions.told(before, state)]
    # List the deaths in the roster's order, which does not show which death caused which.
    deaths = iter(sorted((event for event in events if event.kind == "died"), key=lambda e: state.seat_of[e.target]))
    return state, [next(deaths) if event.kind == "died" else event for event in events]


def _open(setup: Setup, state: State, book: Book, chance: Chance, events: list[Event]) -> Outcome:
    """Open the state's phase. `book` is the last phase's, which holds the early orders."""
    before, state = state, _trigger(setup, state, "opening", chance, events)
    events += counters.news(setup, before, state)
    if state.restricted or setup.statuses:
        state = with_bans(setup, state)
    if state.phase.when != "night":
        return Outcome(state, Book(early=book.early), tuple(events))
    if rolls := roll_dice(setup, state, state.in_play, chance, events):
        state = state.but(rolls=rolls)
    early, lapsed = sift(setup, state, book.early)
    early, decisions = decide(setup, state, early)
    return Outcome(state, Book(early), (*events, *lapsed, *decisions))


def _trigger(
    setup: Setup, state: State, trigger: str, chance: Chance, events: list[Event], since: State | None = None
) -> State:
    """Fire a trigger for every seat in play. With `since`, only rules that were already held in that state fire."""
    if trigger not in setup.triggers:
        return state
    held = kits(setup, since or state)
    state, more = fire(setup, state, chance, trigger, {seat: held[seat].own for seat in state.in_play})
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


def _fitting(setup: Setup, players: int, fixed: Mapping[str, str]) -> list[tuple[Deal, int]]:
    wanted = Counter(fixed.values())
    deals = setup.deals or (wanted,)
    every = zip(deals, setup.odds or [1] * len(deals), strict=True)
    seating = [(deal, odds) for deal, odds in every if sum(deal.values()) == players]
    return [(deal, odds) for deal, odds in seating if wanted <= Counter(deal)] if wanted else seating


def possible_deals(setup: Setup, players: int, fixed: Mapping[str, str]) -> list[Counter[str]]:
    """The setup's deals that seat this many players and hold the roles that the host fixed."""
    return [Counter(deal) for deal, _ in _fitting(setup, players, fixed)]


def _deal(
    setup: Setup, players: Sequence[str], fixed: Mapping[str, str], chance: Chance
) -> tuple[tuple[Seat, ...], tuple[str, ...]]:
    """Deal the roles. Returns the seats, and the roles that are left of the setup's pile."""
    fitting = _fitting(setup, len(players), fixed)
    bounds = list(accumulate(odds for _, odds in fitting))
    number = chance.number("variant") % bounds[-1]
    drawn = next(Counter(deal) for (deal, _), bound in zip(fitting, bounds, strict=True) if number < bound)
    pile = chance.shuffled("deal", sorted((drawn - Counter(fixed.values())).elements()))
    seats = []
    for i, player in enumerate(players):
        name = fixed.get(player) or pile.pop()
        role = setup.roles[name]
        secret = chance.pick(f"goal/{i}", sorted(role.secret_goals)) if role.secret_goals else None
        seats.append(Seat(player, name, role.faction, secret_goal=secret, kind=role.variant_of or ""))
    return tuple(seats), tuple(sorted((Counter(setup.lot.pile) - drawn).elements())) if setup.lot else ()
