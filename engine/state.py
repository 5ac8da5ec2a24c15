"""Where a game stands. Seats are referred to by their place in the roster."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine.rule import Ban, When, derive
from engine.setup import Setup

# The edition of the rules. A phase that has been played is replayed by the edition that it was played under.
# In edition 1, a shared budget could be overspent within a phase, an ability for day and night acted at once at night,
# and a twilight, a night's extension and a silent player's replacement could depend on hidden roles.
EDITION = 2
THE_HOST = -1  # in place of a seat, as the one who has stopped or moved an action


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

    @property
    def when(self) -> When:
        return "day" if self.kind == "D" else "twilight" if self.kind == "T" else "night" if self.number else "pregame"

    def next(self, setup: Setup) -> Phase:
        """The night or day after this one. Twilights are ignored."""
        rules = setup.rules
        if not rules.nights or not self.number:
            return Phase("N" if rules.nights and rules.first_phase == "night" else "D", self.number + 1)
        closes_cycle = self.is_night == (rules.first_phase == "day")
        return Phase("D" if self.is_night else "N", self.number + 1 if closes_cycle else self.number)

    def previous(self, setup: Setup) -> Phase:
        """The night or day before this one. Twilights are ignored."""
        opens_cycle = not setup.rules.nights or self.is_night == (setup.rules.first_phase == "night")
        number = self.number - 1 if opens_cycle else self.number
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
    linked: int | None = None  # the seat that gave it or, if its holder did, the target of that action
    lasts: When | None = None  # it ends with the next phase of this kind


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
    groups: tuple[str, ...] = ()  # the groups that it has joined during the game
    shown: str = ""  # the role that its death showed, if not its own
    flip: str = ""  # the faction that its death showed, unless its published role says so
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
    """One use of an ability. Limits on shots and on repeated targets count these."""

    seat: int
    ability: str
    night: int
    target: int | None
    turn: int = -1


@dataclass(frozen=True)
class Change:
    """A change to a seat's faction, role, statuses or groups. It counts from the next phase."""

    do: Literal["recruit", "become", "give", "take", "withhold", "copy", "join"]
    seat: int
    by: int
    name: str = ""  # a role, a status or a group; or the word for what the host withholds
    faction: str = ""
    linked: int | None = None
    lasts: When | None = None


@dataclass(frozen=True)
class HostAction:
    """Something that the host has added to the open phase. It is played, and told, with the rest of that phase."""

    kind: Literal["kill", "protect", "block", "redirect", "tell", "add"]
    seat: int
    second: int | None = None  # where a redirect leads
    text: str = ""  # the cause of a death, what is told, or a counter
    number: int = 0


Choosers = dict[int, tuple[str, ...]]  # the abilities that each seat may use in a twilight


class _StateFacts:
    """What follows from the seats. It is worked out when the state is built."""

    seat_of: dict[str, int]
    in_play: tuple[int, ...]


@dataclass(frozen=True)
class State(_StateFacts):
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
    stood: tuple[dict[int, tuple[str, ...]], ...] = ()  # for each past night, the verbs of each seat's own orders
    rolls: dict[int, int] = field(default_factory=dict)
    bans: dict[int, tuple[Ban, ...]] = field(default_factory=dict)  # the bans that hold in this phase
    weights: dict[int, int] = field(default_factory=dict)
    leaving: tuple[int, ...] = ()
    restricted: dict[int, tuple[Ban, ...]] = field(default_factory=dict)  # last night's bans, for the coming day
    spare: tuple[str, ...] = ()  # the roles of a pile that were not dealt
    pending: tuple[Change, ...] = ()  # changes that wait for the end of this phase
    due: Choosers | None = None  # if a twilight follows this phase, who may choose in it
    choosing: Choosers = field(default_factory=dict)  # who may choose in this twilight
    twilights: tuple[Phase, ...] = ()  # for each twilight so far, the night or day before it
    after_twilight: bool = False
    verdict: tuple[int, ...] | None = None  # the seats that this day lynches by the host's ruling
    counts: dict[str, int] = field(default_factory=dict)  # each counter that has moved; see engine/counters.py
    successes: tuple[Use, ...] = ()
    host_actions: tuple[HostAction, ...] = ()
    ending: tuple[int, ...] | None = None  # the host ends the game with this phase, and these seats win
    edition: int = 1  # a state that was stored without one is of the first

    def __post_init__(self) -> None:
        in_play = tuple([i for i, seat in enumerate(self.seats) if seat.fate is None])
        derive(self, seat_of={seat.player: i for i, seat in enumerate(self.seats)}, in_play=in_play)

    def former_holders(self, seat: int | None) -> list[str]:
        """The players who have been replaced in this seat."""
        return [name for name, had in self.former.items() if had == seat]

    @property
    def winners(self) -> list[str]:
        return [seat.player for seat in self.seats if seat.won]

    @property
    def in_cycle(self) -> Phase:
        """This night or day, or the one that this twilight follows."""
        return self.twilights[-1] if self.phase.kind == "T" else self.phase

    def but(self, **changes: Any) -> State:
        return replace(self, **changes)

    def with_seat(self, i: int, seat: Seat) -> State:
        return replace(self, seats=(*self.seats[:i], seat, *self.seats[i + 1 :]))

    def name(self, seat: int | None) -> str:
        return "" if seat is None else self.seats[seat].player

    def banned(self, seat: int, ban: Ban) -> bool:
        return ban in self.bans.get(seat, ())

    def by_host(self, kind: str) -> list[HostAction]:
        """What the host has added to this phase, of one kind."""
        return [action for action in self.host_actions if action.kind == kind]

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
            return Phase("T", len(self.twilights) - 1 if self.phase.kind == "T" else len(self.twilights))
        return self.in_cycle if self.phase.kind == "T" else self.phase.previous(setup)
