"""One whole game: a policy writes the orders, and the engine does the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from engine import phases
from engine.book import submit
from engine.chance import Chance
from engine.events import Event
from engine.orders import Book, Request
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import State


class Policy(Protocol):
    """Plays every seat of one game."""

    def hear(self, state: State, events: Sequence[Event]) -> None:
        """A phase opens, after these events."""

    def writers(self, state: State) -> Sequence[int]:
        """The seats that write in this phase, in the order in which they do."""

    def mail(self, state: State, book: Book, seat: int) -> list[Request]:
        """One seat's orders."""


NewPolicy = Callable[[Setup, int], Policy]  # makes a policy from a setup and a seed


@dataclass(frozen=True)
class Lineup:
    setup: Setup
    players: list[str]
    backups: list[str]
    fixed: dict[str, str]


def is_stalemate(events: Sequence[Event]) -> bool:
    return any(event.kind == "stalemate" for event in events)


def outcomes(table: Lineup, new_policy: NewPolicy, seed: int) -> Iterator[Outcome]:
    """Yield the deal, and then each phase's outcome. A stalemate stops the game, so this always ends."""
    setup, chance = table.setup, Chance(seed)
    policy = new_policy(setup, seed)
    yield (outcome := phases.begin(setup, table.players, table.backups, table.fixed, chance))
    while not outcome.state.over and not is_stalemate(outcome.events):
        state, book, acted = outcome.state, outcome.book, tuple[Event, ...]()
        policy.hear(state, outcome.events)
        for seat in policy.writers(state):
            if not (book.hammered or state.over) and state.may_order(seat) and (sent := policy.mail(state, book, seat)):
                answer = submit(setup, state, book, seat, sent, chance=chance)
                state, book, acted = answer.state or state, answer.book, acted + answer.events
        if state.over:
            outcome = Outcome(state.but(turn=state.turn + 1), book, ())
        else:
            outcome = phases.resolve(setup, state, book, chance)
        yield (outcome := replace(outcome, events=(*acted, *outcome.events)) if acted else outcome)
