"""What happened, and who may know it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal[
    # Public
    "died", "lynched", "no_lynch", "left", "votes", "shown", "replaced", "revealed", "game_over", "hint", "adjourned",
    "revived", "unrevived", "took_up", "gave_up",
    # Results
    "learned_role", "learned_faction", "learned_aims", "learned_aimed_roles", "learned_visits", "learned_visitors",
    "learned_deeds", "learned_by_role", "guessed", "no_result", "alert", "message", "intercepted",
    "nothing_intercepted", "restricted", "leaving", "leave_void", "cannot_leave", "inherited", "rolled", "lapsed",
    "outed", "recruited", "joined", "learned_power", "learned_modifiers", "learned_kinds", "learned_visitor_kinds",
    "learned_visitor_powers", "answered", "told", "gained", "lost", "became", "entered", "unclaimed", "compelled",
    "recast", "granted", "withdrawn", "acquitted", "parted", "mate_recast", "reinstated", "decided", "counted",
    # For the host
    "action", "tally", "vote_changed", "lot", "stalemate", "pardoned", "stood_in", "one_side",
]  # fmt: skip


@dataclass(frozen=True, order=True)
class Event:
    """One fact. It holds players' names, not seats, because a seat can change hands."""

    kind: Kind
    audience: Literal["everyone", "seats", "host"] = "everyone"
    seats: tuple[int, ...] = ()  # who reads it, if it is private
    player: str = ""
    target: str = ""
    second: str = ""  # in a result, the player or role that the reader's order named
    role: str = ""
    faction: str = ""
    verb: str = ""
    text: str = ""
    names: tuple[str, ...] = ()
    number: int = 0  # in a result, its sort number among the reader's results
    outcome: str = ""
    step: str = ""


def public(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.audience == "everyone"]


def private(events: Iterable[Event], seat: int) -> list[Event]:
    return [event for event in events if seat in event.seats]


def heard_in_play(events: Iterable[Event], living: Collection[int]) -> list[Event]:
    """Remove the dead from the readers of private events, however late in the phase they died."""
    kept = ((event, tuple(seat for seat in event.seats if seat in living)) for event in events)
    return [replace(e, seats=seats) if seats != e.seats else e for e, seats in kept if seats or not e.seats]
