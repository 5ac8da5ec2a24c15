"""Deaths and changes of seat: what they show, and whether a twilight follows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine import limits
from engine.conditions import Scene, holds, select
from engine.events import Event, Kind
from engine.kits import with_kits_of
from engine.knowledge import known_to
from engine.setup import Setup
from engine.state import Choosers, State, altered

if TYPE_CHECKING:
    from engine.night.board import Board


@dataclass(slots=True)
class Deaths:
    """Some that happen all at once."""

    causes: Mapping[int, tuple[str, ...]]
    lynch: bool = False
    secret: bool = False  # they show nothing, whatever the rules


def bury(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    setup, seats, lynch = board.setup, list(state.seats), deaths.lynch
    reveals = "nothing" if deaths.secret else setup.rules.lynch_reveals if lynch else setup.rules.night_reveals
    for i in sorted(deaths.causes):
        seat, shown = seats[i], _mask(board, i)
        role = shown or seat.role
        faction = "" if reveals == "nothing" else setup.roles[shown].faction if shown else seat.faction
        role, epitaph = (setup.title_of(role), setup.roles[role].epitaph) if reveals == "role" else ("", "")
        told = {"published": True, "shown": "" if role == seat.role else role} if role else {}
        seats[i] = altered(seat, fate="lynched" if lynch else "killed", out_turn=state.turn, **told)
        kind: Kind = "lynched" if lynch else "died"
        events.append(Event(kind, target=seat.player, role=role, faction=faction, text=epitaph, names=deaths.causes[i]))
    return with_kits_of(state, state.but(seats=tuple(seats), quiet=-1))


def _mask(board: Board, seat: int) -> str:
    """The role that a death shows, if not the true one. The latest mask is outermost."""
    for hold in reversed(board.lying("mask", seat)):
        models = [board.state.seats[model].role for model in select(board.scene(hold.action), hold.effect.instead)]
        if role := hold.effect.as_role or next(iter(models), ""):
            return role
    return ""


def offer_twilight(setup: Setup, state: State, deaths: Deaths) -> State:
    """Whether one follows must tell nothing that the deaths did not show. So one also follows where it only might."""
    choosers = _choosers(setup, state, list(deaths.causes), _offering(setup, state, deaths))
    if choosers or any(_might_choose(setup, state, seat, deaths) for seat in deaths.causes):
        return state.but(due=(state.due or {}) | choosers)
    return state


def _offering(setup: Setup, state: State, deaths: Deaths) -> list[str]:
    """The abilities that such deaths can offer in a twilight."""
    causes = ("death", "lynch") if deaths.lynch else ("death",)
    if setup.triggers.isdisjoint(causes):
        return []
    return [key for key, rule in setup.rule.items() if rule.after in causes and rule.works_on(state.in_cycle.number)]


def _might_choose(setup: Setup, state: State, seat: int, deaths: Deaths) -> bool:
    """Whether the dead could have a choice, for all that the public knows."""
    public = known_to(setup, None) if state.edition > 1 else setup
    offering = _offering(public, state, deaths)
    if not (shown := state.seats[seat].public_role):
        any_role = state.edition > 1 and setup.is_closed and setup.library
        return bool(offering) or any_role or setup.rules.twilights == "always"
    if not offering:
        return False
    alike = [name for name, role in public.roles.items() if shown in (name, role.shown_as, role.title)]
    if any(key in offering for name in alike for key in public.led_to(public.rules_of(name))):
        return True
    # Such a choice may also have been a secret gift, or lie behind another's mask.
    effects = [effect for rule in public.rule.values() for effect in rule.effects]
    given = (effect.status for effect in effects if effect.status and not effect.announce and not effect.on)
    masked = any(effect.instead for effect in effects if effect.do == "mask")
    return masked or any(key in offering for name in given for key in public.rules_of(name))


def offer_after_night(setup: Setup, state: State) -> State:
    offering = [key for key, rule in setup.rule.items() if rule.after == "night" and rule.works_on(state.phase.number)]
    choosers, due = _choosers(setup, state, list(state.in_play), offering), state.due
    return state.but(due=(due or {}) | choosers) if choosers else state


def _choosers(setup: Setup, state: State, seats: list[int], offering: list[str]) -> Choosers:
    def has(seat: int, key: str) -> bool:
        test = setup.rule[key].if_
        left = key in limits.held(setup, state, seat) and limits.shots_left(setup, state, seat, key) != 0
        return left and (test is None or holds(Scene(setup, state, seat, seat), test))

    return {seat: keys for seat in seats if (keys := tuple(key for key in offering if has(seat, key)))}


def reseat(state: State, seat: int, backup: str, why: str) -> tuple[State, Event]:
    """Give a seat to a backup."""
    old = state.seats[seat]
    state = state.but(
        seats=(*state.seats[:seat], altered(old, player=backup), *state.seats[seat + 1 :]),
        backups=tuple(name for name in state.backups if name != backup),
        former={**state.former, old.player: seat},
    )
    return state, Event("replaced", target=old.player, second=backup, text=why)
