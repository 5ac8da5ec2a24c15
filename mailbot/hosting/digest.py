"""What the host is shown of a phase: everything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.book import missing, standing
from engine.events import Event
from engine.goals import Progress, standing_of
from engine.orders import Book, spelled
from engine.setup import Setup
from engine.state import State


@dataclass(frozen=True)
class GoalLine:
    player: str
    role: str
    fate: str | None
    won: bool
    secret_goal: str | None
    progress: Progress


@dataclass(frozen=True)
class Digest:
    phase: str
    resolved: bool
    missing: list[str]
    orders: dict[str, list[str]]
    roles: dict[str, str]
    events: Sequence[Event]
    told: list[tuple[list[str], Event]]
    post: str
    goals: list[GoalLine]
    trouble: Sequence[Any] = ()
    paste: str = ""
    more_trouble: int = 0
    commands: Sequence[Any] = ()


def goal_lines(setup: Setup, state: State) -> list[GoalLine]:
    return [
        GoalLine(seat.player, seat.role, seat.fate, seat.won, seat.secret_goal, standing_of(setup, state, i))
        for i, seat in enumerate(state.seats)
    ]


def digest_of(
    setup: Setup, state: State, book: Book, after: State | None = None, events: Sequence[Event] = (), post: str = ""
) -> Digest:
    """`state` and `book` are the phase as it stands, or stood at its deadline; `after` is what came of it."""
    return Digest(
        str(state.phase),
        after is not None,
        [] if state.over else [state.name(seat) for seat in missing(setup, state, book)],
        spelled(setup, state, standing(setup, state, book) if after else book.now),
        {seat.player: seat.role for seat in state.seats},
        events,
        [([(after or state).name(seat) for seat in e.seats], e) for e in events if e.seats],
        post,
        goal_lines(setup, after or state),
    )
