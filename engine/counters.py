"""Read and change the counters that a seat, a group or the game has."""

from collections.abc import Mapping
from dataclasses import replace

from engine.events import Event
from engine.kits import kit_of
from engine.knowledge import apparent
from engine.setup import Setup
from engine.state import State

Counts = Mapping[str, int]  # by "COUNTER/OWNER". The owner is a seat's number, a group's name, or empty for the game.


def _names(setup: Setup, state: State, seat: int) -> frozenset[str]:
    return kit_of(setup, apparent(setup, state.seats[seat])).names | {"anyone"}


def owns(setup: Setup, state: State, seat: int, name: str) -> bool:
    """Whether a seat has this counter, alone or with others."""
    owners = setup.counters[name].of
    return not owners or not _names(setup, state, seat).isdisjoint(owners)


def key_of(setup: Setup, state: State, seat: int, name: str) -> str | None:
    """The key of this seat's count, or None if it has none. A counter with one count has one key for every seat."""
    counter = setup.counters[name]
    if counter.per == "seat":
        return f"{name}/{seat}" if owns(setup, state, seat, name) else None
    if len(counter.of) < 2:
        return f"{name}/{''.join(counter.of)}"
    return next((f"{name}/{group}" for group in counter.of if group in _names(setup, state, seat)), None)


def value(setup: Setup, counts: Counts, key: str | None) -> int:
    return 0 if key is None else counts.get(key, setup.counters[key.partition("/")[0]].start)


def added(setup: Setup, counts: Counts, key: str | None, number: int) -> dict[str, int]:
    """The counts with a number added to one of them, which stays between zero and its most."""
    if key is None:
        return dict(counts)
    total, most = max(0, value(setup, counts, key) + number), setup.counters[key.partition("/")[0]].most
    return {**counts, key: min(total, most or total)}


def known(setup: Setup, state: State, seat: int) -> list[tuple[str, str]]:
    """The counters that a player is told of, each with its key."""
    names = (name for name, own in setup.counters.items() if not own.secret and owns(setup, state, seat, name))
    return [(name, key) for name in names if (key := key_of(setup, state, seat, name))]


def with_income(setup: Setup, state: State) -> State:
    """Add what each counter gains as this phase ends. One whose owners are all out of play gains nothing."""
    counts = state.counts
    for name, counter in setup.counters.items():
        income = {"day": counter.daily, "night": counter.nightly}.get(state.phase.when, 0)
        for key in {key_of(setup, state, i, name) for i in state.in_play if income and owns(setup, state, i, name)}:
            counts = added(setup, counts, key, income)
    return state.but(counts=dict(sorted(counts.items())))


def standing(setup: Setup, state: State, key: str) -> Event:
    """Where one count stands. The event is public, until the caller gives it readers."""
    name, _, owner = key.partition("/")
    per, number = setup.counters[name].per, value(setup, state.counts, key)
    return Event("counted", text=name, outcome=per, faction=owner if per == "group" else "", number=number)


def news(setup: Setup, before: State, after: State) -> list[Event]:
    """Tell its owners of each count that has changed. The game's own are public."""
    readers: dict[str, list[int]] = {}
    for seat in after.in_play if after.counts != before.counts else ():
        for _, key in known(setup, after, seat):
            if value(setup, after.counts, key) != value(setup, before.counts, key):
                readers.setdefault(key, []).append(seat)
    told = ((standing(setup, after, key), tuple(seats)) for key, seats in sorted(readers.items()))
    return [own if own.outcome == "game" else replace(own, audience="seats", seats=seats) for own, seats in told]
