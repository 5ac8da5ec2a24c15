"""Whether the game is over, and who has won."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from engine.events import Event
from engine.goals import met, own_goal
from engine.setup import Setup
from engine.state import State, altered


def must_wait(state: State) -> bool:
    """Whether a twilight must come before the game can end. One in which nobody can choose has nothing left to hide."""
    return state.due is not None if state.edition == 1 else bool(state.due)


def settle(setup: Setup, state: State) -> tuple[State, list[Event]]:
    """Crown whoever has won by now, and end the game if it is over."""
    hopefuls = [i for i, seat in enumerate(state.seats) if seat.role in setup.early_winners and not seat.won]
    state = _crown(state, [i for i in hopefuls if met(setup, state, i, own_goal(setup, state.seats[i]))])
    spokesmen = {seat.faction: i for i, seat in enumerate(state.seats)}
    victors = [name for name, i in spokesmen.items() if met(setup, state, i, setup.factions[name].goal)]
    if not victors and len(setup.hostile.intersection([state.seats[i].faction for i in state.in_play])) > 1:
        return state, []
    teams = [i for i, seat in enumerate(state.seats) if seat.faction in victors and not own_goal(setup, seat)]
    return close(_crown(state, [*teams, *_survivors(setup, state)]), "")


def close(state: State, why: str) -> tuple[State, list[Event]]:
    return state.but(over=True), [Event("game_over", names=tuple(state.winners), text=why)]


def _crown(state: State, seats: Collection[int]) -> State:
    if not seats:
        return state
    return state.but(seats=tuple(altered(s, won=True) if i in seats else s for i, s in enumerate(state.seats)))


def _survivors(setup: Setup, state: State) -> list[int]:
    if setup.rules.survivors_win == "all":
        return list(state.in_play)
    winners: list[int] = []
    found = [i for i in state.in_play if met(setup, state, i, setup.roles[state.seats[i].role].end_goal)]
    while True:
        found += [i for i in state.in_play if i not in found and met(setup, state, i, own_goal(setup, state.seats[i]))]
        winners += found
        if not found or not setup.rules.leaving:
            return winners
        # Those who win so count as having left, which may meet another's goal.
        state = replace(
            state, seats=tuple(replace(s, fate="left") if i in found else s for i, s in enumerate(state.seats))
        )
        found = []
