"""Lay out the picture of a night: a row for each action, with an arrow from its actor to its target."""

import unicodedata
from dataclasses import dataclass
from statistics import median_low

from engine.events import Event
from engine.setup import Setup
from engine.state import State
from mailbot.model.records import Resolved

_FAILED = {"stopped", "actor_gone", "protected", "guarded", "foiled", "missed", "already_dead", "no_backup", "cured"}
_FAILED |= {"undelivered", "forged", "failed", "unmet"}


@dataclass(frozen=True)
class Figure:
    name: str
    role: str = ""
    fate: str = ""  # "died" or "replaced", if that came of this night


@dataclass(frozen=True)
class ActionRow:
    event: Event
    kind: str
    failed: bool
    actor: Figure
    target: Figure
    lands: int  # the row in which its target is drawn


def rows_of(setup: Setup, phase: Resolved) -> list[ActionRow]:
    actions = [event for event in phase.events if event.kind == "action"]
    caused = (
        e for n, e in enumerate(phase.events) if n >= phase.ruled or (e.kind == "died" and e.names != ("modkill",))
    )
    fates = {event.target: event.kind for event in caused if event.kind in ("died", "replaced")}
    roles = {name: phase.state.seats[i].role for name, i in (phase.state.former | phase.state.seat_of).items()}
    # The actions on one target are drawn together, with it in the middle, so that no two arrows cross.
    first_aims = [_aim(phase.state, event) for event in actions]
    actions.sort(key=lambda event: first_aims.index(_aim(phase.state, event)))
    aims = [_aim(phase.state, event) for event in actions]
    places = {aim: median_low(i for i, other in enumerate(aims) if other == aim) for aim in aims}
    return [
        ActionRow(
            event,
            _kind(setup, event),
            event.outcome in _FAILED,
            Figure(event.player, roles[event.player]),
            Figure(aim, roles.get(aim, ""), fates.get(aim, "")),
            places[aim],
        )
        for event, aim in zip(actions, aims, strict=True)
    ]


def _aim(state: State, event: Event) -> str:
    """The player whom an action reached. If it named a role that has no single holder, that role."""
    if event.target or not event.role:
        return event.target or event.player
    holders = [seat.player for seat in state.seats if seat.holds(event.role)]
    return holders[0] if len(holders) == 1 else event.role


def _kind(setup: Setup, event: Event) -> str:
    for key, ability in setup.abilities.items():
        if (ability.verb or ability.label or key, ability.step or "") == (event.verb, event.step):
            tones = {effect.spec.tone for effect in ability.effects}
            return next((tone for tone in ("harm", "hinder", "help", "learn") if tone in tones), "other")
    return "other"


def clip(text: str, ems: float) -> str:
    """Shorten a label to about this width, since text in SVG does not wrap."""
    if sum(map(_width, text)) <= ems:
        return text
    while text and sum(map(_width, text)) > ems - 1:
        text = text[:-1]
    return f"{text}…"


def _width(char: str) -> float:
    if unicodedata.combining(char):
        return 0
    if char in "mwMW@%" or ord(char) > 0x24F:
        return 1.1
    return 0.35 if char in "fijlrt .,'I" else 0.78 if char.isupper() else 0.64
