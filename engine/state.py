"""Where a game stands. Seats are referred to by their place in the roster."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from engine.rule import Ban, When
from engine.setup import Setup

T = TypeVar("T")

# The edition of the rules. A phase that has been played is replayed by the edition that it was played under.
# In edition 1, a shared budget could be overspent within a phase, an ability for day and night acted at once at night,
# and a twilight, a night's extension and a silent player's replacement could depend on hidden roles.
EDITION = 2


def altered(frozen: T, **changes: Any) -> T:
    """`dataclasses.replace` at a fraction of the cost, for what caches nothing that could go stale."""
    copy = object.__new__(type(frozen))
    vars(copy).update(vars(frozen), **changes)
    return copy


@dataclass(frozen=True)
class Phase:
    """The pregame is night 0. Twilights are numbered as they happen."""

    kind: Literal["N", "D", "T"]
    number: int

    def __str__(self) -> str:
        return f"{self.kind}{self.number}"

    @property
    def is_night(self) -> bool:
        return self.kind == "N"

    @property
    def is_day(self) -> bool:
        return self.kind == "D"

    @cached_property
    def when(self) -> When:
        return "day" if self.kind == "D" else "twilight" if self.kind == "T" else "night" if self.number else "pregame"

    def next(self, setup: Setup) -> Phase:
        """Of a night or a day, and with no regard to twilights."""
        rules = setup.rules
        if not rules.nights or not self.number:
            return Phase("N" if rules.nights and rules.first_phase == "night" else "D", self.number + 1)
        closes_cycle = self.is_night == (rules.first_phase == "day")
        return Phase("D" if self.is_night else "N", self.number + closes_cycle)

    def previous(self, setup: Setup) -> Phase:
        """Likewise."""
        opens_cycle = not setup.rules.nights or self.is_night == (setup.rules.first_phase == "night")
        number = self.number - opens_cycle
        return Phase("D" if number and (self.is_night or not setup.rules.nights) else "N", number)


@dataclass(frozen=True)
class Bequest:
    ability: str
    from_night: int


@dataclass(frozen=True)
class Mark:
    """A status that a seat carries."""

    name: str
    since: int = 0  # the turn in which it was given
    linked: int | None = None  # who gave it; or if its holder did, at whom that action was aimed
    lasts: When | None = None  # to the end of the next such phase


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
    was: tuple[str, ...] = ()  # roles that it has lost: a goal that names one still means this seat
    marks: tuple[Mark, ...] = ()
    groups: tuple[str, ...] = ()  # those that it has joined
    shown: str = ""  # the role that its death showed, if not its own
    dealt: str = ""  # its first role, once the host has given it another
    withheld: tuple[str, ...] = ()  # the verbs and the roles' powers that the host has taken from it

    @property
    def in_play(self) -> bool:
        return self.fate is None

    @property
    def dead(self) -> bool:
        return self.fate in ("killed", "lynched")

    @property
    def public_role(self) -> str:
        return (self.shown or self.role) if self.published else ""

    @property
    def first_role(self) -> str:
        return self.dealt or (self.was[0] if self.was else self.role)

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
    turn: int = -1


@dataclass(frozen=True)
class Change:
    """To what a seat is or has. It counts from the next phase."""

    do: Literal["recruit", "become", "give", "take", "copy", "join"]
    seat: int
    by: int
    name: str = ""  # a role, a status or a group
    faction: str = ""
    linked: int | None = None
    lasts: When | None = None


Choosers = dict[int, tuple[str, ...]]  # the abilities that each may use in a twilight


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
    bans: dict[int, tuple[Ban, ...]] = field(default_factory=dict)  # in this phase
    weights: dict[int, int] = field(default_factory=dict)
    leaving: tuple[int, ...] = ()
    restricted: dict[int, tuple[Ban, ...]] = field(default_factory=dict)  # by last night, for the day
    spare: tuple[str, ...] = ()  # the roles of a pile that were not dealt
    pending: tuple[Change, ...] = ()  # brought about during this phase
    due: Choosers | None = None  # a twilight follows this phase
    choosing: Choosers = field(default_factory=dict)  # in this twilight
    twilights: tuple[Phase, ...] = ()  # for each so far, the night or day that it follows
    after_twilight: bool = False
    verdict: tuple[int, ...] | None = None  # whom the host has ruled that this day lynches, whatever the votes
    edition: int = 1  # a state that was stored without one is of the first

    @cached_property
    def seat_of(self) -> dict[str, int]:
        return {seat.player: i for i, seat in enumerate(self.seats)}

    @cached_property
    def in_play(self) -> tuple[int, ...]:
        return tuple([i for i, seat in enumerate(self.seats) if seat.fate is None])

    @property
    def winners(self) -> list[str]:
        return [seat.player for seat in self.seats if seat.won]

    @property
    def in_cycle(self) -> Phase:
        """This night or day, or the one that this twilight follows."""
        return self.twilights[-1] if self.phase.kind == "T" else self.phase

    def but(self, **changes: Any) -> State:
        state = altered(self, **changes)
        values = vars(state)
        values.pop("expected", None)
        if "seats" in changes:
            values.pop("seat_of", None)
            values.pop("in_play", None)
            values.pop("kits", None)
        return state

    def name(self, seat: int | None) -> str:
        return "" if seat is None else self.seats[seat].player

    def banned(self, seat: int, ban: Ban) -> bool:
        return ban in self.bans.get(seat, ())

    def may_order(self, seat: int) -> bool:
        return self.seats[seat].fate is None or seat in self.choosing

    def night_number(self, setup: Setup) -> int:
        """Tonight's number, or else the coming night's."""
        if self.phase.is_night:
            return self.phase.number
        coming = self.in_cycle.next(setup)
        return coming.number if coming.is_night else coming.next(setup).number

    def night_name(self, setup: Setup) -> str:
        return f"N{self.night_number(setup)}"

    def last_phase(self, setup: Setup) -> Phase:
        if self.after_twilight:
            return Phase("T", len(self.twilights) - (self.phase.kind == "T"))
        return self.in_cycle if self.phase.kind == "T" else self.phase.previous(setup)
