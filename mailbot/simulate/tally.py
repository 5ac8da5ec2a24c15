"""Count what came of many games. Whole numbers only, so that the order of adding cannot change a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.goals import own_goal, progress, standing_of
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import State

ENDS = ("met", "impossible", "cut_short", "open")


@dataclass(frozen=True, order=True)
class GoalKey:
    holder: str  # a role, or a faction
    secret: str = ""
    shared: bool = False


@dataclass
class Tally:
    lengths: Counter[int] = field(default_factory=Counter)  # games, by their number of phases
    endings: Counter[str] = field(default_factory=Counter)
    faction_wins: Counter[str] = field(default_factory=Counter)
    role_games: Counter[str] = field(default_factory=Counter)
    role_seats: Counter[str] = field(default_factory=Counter)
    role_wins: Counter[str] = field(default_factory=Counter)
    goals: Counter[tuple[GoalKey, str]] = field(default_factory=Counter)  # by one of ENDS

    def add(self, other: Tally) -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))

    def count(self, setup: Setup, game: Iterator[Outcome]) -> None:
        dealt = state = next(game).state
        pursued = {
            i: GoalKey(seat.role, seat.secret_goal or "") for i, seat in enumerate(dealt.seats) if own_goal(setup, seat)
        }
        for outcome in game:
            state = outcome.state
            for seat in list(pursued):
                if end := _settled(setup, dealt, state, seat):
                    self.goals[pursued.pop(seat), end] += 1
        self.goals.update((key, _last_word(setup, state, seat)) for seat, key in pursued.items())
        for name, seat in {holder.faction: i for i, holder in enumerate(state.seats)}.items():
            if goal := setup.factions[name].goal:
                reached = progress(setup, state, seat, goal)
                end = "met" if reached.met else "impossible" if reached.impossible else "open"
                self.goals[GoalKey(name, shared=True), end] += 1
        roles = [seat.role for seat in dealt.seats]
        self.lengths[state.turn] += 1
        self.endings["stalemate" if not state.over else "won" if state.winners else "no_winner"] += 1
        self.faction_wins.update({seat.faction for seat in state.seats if seat.won})
        self.role_games.update(set(roles))
        self.role_seats.update(roles)
        self.role_wins.update(role for role, seat in zip(roles, state.seats, strict=True) if seat.won)


def _settled(setup: Setup, dealt: State, state: State, seat: int) -> str | None:
    """What came of a seat's own goal, if that is decided before the game is."""
    holder = state.seats[seat]
    if own_goal(setup, holder) is not own_goal(setup, dealt.seats[seat]):  # recruited
        return "cut_short"
    if holder.won and not state.over:
        return "met"
    reached = standing_of(setup, state, seat)
    if not holder.in_play:
        return "met" if reached.met else "cut_short"
    return "impossible" if reached.impossible else None


def _last_word(setup: Setup, state: State, seat: int) -> str:
    return "met" if standing_of(setup, state, seat).met else "open"
