"""What happened, and who may know it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    # Public
    "died", "lynched", "no_lynch", "left", "votes", "shown", "replaced", "revealed", "game_over",
    # Results
    "learned_role", "learned_faction", "learned_aims", "learned_aimed_roles", "learned_visits", "learned_visitors",
    "learned_deeds", "learned_by_role", "guessed", "no_result", "alert", "message", "intercepted",
    "nothing_intercepted", "restricted", "leaving", "leave_void", "cannot_leave", "inherited", "rolled", "lapsed",
    "outed", "recruited", "joined",
    # For the host
    "action", "tally", "vote_changed", "lot", "stalemate",
]  # fmt: skip


@dataclass(frozen=True, order=True)
class Event:
    """One fact. It holds players' names, not seats, because a seat can change hands."""

    kind: Kind
    audience: Literal["everyone", "seats", "host"] = "everyone"
    seats: tuple[int, ...] = ()  # the readers, for one player or a faction
    player: str = ""
    target: str = ""
    second: str = ""
    role: str = ""
    faction: str = ""
    verb: str = ""
    text: str = ""
    names: tuple[str, ...] = ()
    number: int = 0
    outcome: str = ""
    step: str = ""


def public(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.audience == "everyone"]


def private(events: Iterable[Event], seat: int) -> list[Event]:
    return [event for event in events if seat in event.seats]


def hosts_only(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.audience == "host"]
