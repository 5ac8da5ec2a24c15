"""Whether a chat is open."""

from __future__ import annotations

from engine import groups, limits
from engine.conditions import Scene, holds
from engine.kits import kits
from engine.setup import Setup
from engine.state import State


def is_open(setup: Setup, state: State, group: str) -> bool:
    """A member in play can keep it open outside its hours. Any member, even a dead one, can keep it shut."""
    if any(_does(setup, state, seat, "open") for seat in groups.playing(setup, state, group)):
        return True
    shut = any(_does(setup, state, seat, "close") for seat in groups.members(setup, state, group))
    return state.phase.when in setup.hours_of(group) and not shut


def _does(setup: Setup, state: State, seat: int, do: str) -> bool:
    scene = Scene(setup, state, seat, seat)
    return any(
        effect.do == do and all(holds(scene, test) for test in (rule.if_, effect.if_) if test)
        for key in kits(setup, state)[seat].automatic
        if state.phase.when in (rule := setup.rule[key]).phases and not limits.obstacle(setup, state, seat, key)
        for effect in rule.effects
    )
