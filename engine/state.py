"""Where a game stands. Seats are referred to by their place in the roster."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from .setup import Ban, Setup


@dataclass(frozen=True)
class Phase:
    kind: Literal["N", "D"]
    number: int

    def __str__(self) -> str:
        return f"{self.kind}{self.number}"

    @property
    def is_night(self) -> bool:
        return self.kind == "N"

    def next(self, setup: Setup) -> Phase:
        closes_cycle = self.is_night == (setup.rules.first_phase == "day")
        return Phase("D" if self.is_night else "N", self.number + closes_cycle)

    def previous(self, setup: Setup) -> Phase:
        opens_cycle = self.is_night == (setup.rules.first_phase == "night")
        return Phase("D" if self.is_night else "N", self.number - opens_cycle)


@dataclass(frozen=True)
class Bequest:
    ability: str
    from_night: int


@dataclass(frozen=True)
class Seat:
    player: str
    role: str
    faction: str
    fate: Literal["killed", "lynched", "left"] | None = None
    out_turn: int | None = None
    published: bool = False
    secret_goal: str | None = None
    inherited: tuple[Bequest, ...] = ()
    condemned: bool = False
    won: bool = False
    kind: str = ""  # the role of which this one is a variant, if any
    was: tuple[str, ...] = ()  # roles lost by being recruited: a goal that names one still means this seat

    @property
    def in_play(self) -> bool:
        return self.fate is None

    @property
    def dead(self) -> bool:
        return self.fate in ("killed", "lynched")

    def answers_to(self, who: tuple[str, ...]) -> bool:
        return self.faction in who or self.role in who or self.kind in who

    def holds(self, role: str | None) -> bool:
        return role in (self.role, self.kind)


@dataclass(frozen=True)
class Deed:
    """Something a seat achieved that a goal can count."""

    seat: int
    kind: str
    target: int | None


@dataclass(frozen=True)
class Use:
    """An ability carried out: what limits on shots and on repeated targets look back at."""

    seat: int
    ability: str
    night: int
    target: int | None


@dataclass(frozen=True)
class State:
    phase: Phase
    seats: tuple[Seat, ...]
    backups: tuple[str, ...] = ()
    former: dict[str, int] = field(default_factory=dict)  # replaced players, and the seat each had
    turn: int = 0  # phases resolved so far
    over: bool = False
    quiet: int = 0  # phases since the last death or departure
    deeds: tuple[Deed, ...] = ()
    uses: tuple[Use, ...] = ()
    delayed: tuple[Use, ...] = ()  # kills that land on a later night; `night` is when
    stood: tuple[dict[int, tuple[str, ...]], ...] = ()  # for each night, each seat's own verbs
    rolls: dict[int, int] = field(default_factory=dict)
    bans: dict[int, tuple[Ban, ...]] = field(default_factory=dict)
    weights: dict[int, int] = field(default_factory=dict)
    leaving: tuple[int, ...] = ()

    @cached_property
    def seat_of(self) -> dict[str, int]:
        return {seat.player: i for i, seat in enumerate(self.seats)}

    @cached_property
    def in_play(self) -> tuple[int, ...]:
        return tuple([i for i, seat in enumerate(self.seats) if seat.fate is None])

    @property
    def winners(self) -> list[str]:
        return [seat.player for seat in self.seats if seat.won]

    def but(self, **changes: Any) -> State:
        """`dataclasses.replace` at a fraction of the cost, which every phase pays several times."""
        state = object.__new__(State)
        values = vars(state)
        values.update(vars(self), **changes)
        values.pop("expected", None)
        if "seats" in changes:
            values.pop("seat_of", None)
            values.pop("in_play", None)
        return state

    def name(self, seat: int | None) -> str:
        return "" if seat is None else self.seats[seat].player

    def banned(self, seat: int, ban: Ban) -> bool:
        return ban in self.bans.get(seat, ())

    def night_number(self, setup: Setup) -> int:
        """Tonight's number, or by day the coming night's."""
        return self.phase.number if self.phase.is_night else self.phase.next(setup).number

    def night_name(self, setup: Setup) -> str:
        return f"N{self.night_number(setup)}"

    def fits(self, seat: int, who: tuple[str, ...], own: int) -> bool:
        """Whether a seat is among `who`, as seen from the seat `own`."""
        held = self.seats[seat]
        return held.answers_to(who) or "anyone" in who or ("self" if seat == own else "others") in who

    def members(self, faction: str) -> tuple[int, ...]:
        return tuple(i for i in self.in_play if self.seats[i].faction == faction)


def among(setup: Setup, state: State, seat: int, who: tuple[str, ...], own: int) -> bool:
    """`State.fits`, and "rivals" too, which only the setup can tell from bystanders."""
    faction = state.seats[seat].faction
    return state.fits(seat, who, own) or (
        "rivals" in who and faction in setup.hostile and faction != state.seats[own].faction
    )


def team_of(setup: Setup, seat: Seat) -> str:
    """The name of the group with which a seat may talk in private, or "" for none."""
    return seat.faction if setup.factions[seat.faction].team else setup.roles[seat.role].team


def teammates(setup: Setup, state: State, seat: int) -> tuple[int, ...]:
    """The other seats of a seat's team, in play or not."""
    team = team_of(setup, state.seats[seat])
    return tuple(i for i, other in enumerate(state.seats) if team and i != seat and team_of(setup, other) == team)
