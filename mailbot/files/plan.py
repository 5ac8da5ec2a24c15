"""The keys of a game file, and the plan that is made of them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from engine.limits import backups_for
from engine.orders import Request
from engine.rule import Count
from engine.setup import VOCABULARY, Setup
from engine.state import EDITION
from mailbot.files.cards import OwnCard
from mailbot.files.own_words import OwnWords
from mailbot.files.shape import adapter
from mailbot.model.contacts import MAIL, WEB, read_contact
from mailbot.model.rulings import AnyRuling
from mailbot.model.values import OWNER, Clock, Hosting, Name, Organiser, Signup, Venue, Zone
from mailbot.model.views import Undone
from mailbot.model.words import find, fold

_LAST_PHASE = 999


def _phase(text: str) -> str:
    found = re.fullmatch(r"(n|d|t)(?:ight|ay|wilight)?0*(\d{1,9})", "n0" if fold(text) == "pregame" else fold(text))
    if not found or int(found[2]) > _LAST_PHASE or (int(found[2]) == 0 and found[1] != "n"):
        raise ValueError(f'"{text}" is not a phase. Write it like N1, D2 or T1.')
    return found[1].upper() + found[2]


def _mails(value: Any) -> list[str]:
    mails = value.split("\n") if isinstance(value, str) else value
    if not isinstance(mails, list) or not all(isinstance(mail, str) for mail in mails):
        raise ValueError(
            'this must be a list of mails, like ["Rudi: spy Japan"], or one text with a mail on each line.'
        )
    return [mail.strip() for mail in mails if mail.strip()]


def _vocabulary(version: int) -> int:
    if version > VOCABULARY:
        raise ValueError(
            f"a newer mailbot wrote this, in vocabulary {version}; this one knows {VOCABULARY}. Upgrade it."
        )
    return version


def _recorded_commands(phases: Any) -> Any:
    try:
        return adapter(dict[str, Given]).validate_python(phases, extra="forbid")
    except ValueError:
        raise ValueError("these have been changed, or a newer mailbot wrote them. Export the game again.") from None


def _contact(text: str) -> str:
    """Accept a contact on any channel. `channel_faults` later refuses the channels that are not configured."""
    channel, colon, _ = text.strip().lower().partition(":")
    if not colon and "@" not in text and channel not in ("", WEB):
        raise ValueError(f'"{text}" is not a mail address. Write it like "rudi@example.org", "forum:{text}" or "web".')
    return str(read_contact(text, {MAIL, channel} - {"mailto"}))


PhaseKey = Annotated[str, _phase]
ContactText = Annotated[str, _contact]


@dataclass(frozen=True)
class Listing:
    """A person's entry under [players], [backups] or [spectators]."""

    SHORT: ClassVar[str] = "address"
    address: tuple[ContactText, ...] = ()
    timezone: Zone | None = None
    heads: tuple[ContactText, ...] = ()  # a hydra's, each of whom gets everything

    @property
    def contacts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.heads, *self.address)))


@dataclass(frozen=True)
class Given:
    """The commands that made one phase of an exported game. The export's [orders] table spells them for people."""

    rulings: tuple[AnyRuling, ...] = ()
    orders: dict[str, tuple[Request, ...]] = field(default_factory=dict)
    edition: Annotated[int, Field(ge=1, le=EDITION)] = 1  # of the rules under which it was played


@dataclass(frozen=True)
class GameRecord:
    """The [record] table, which an export adds to a game file."""

    commitment: str
    salt: str
    setup: str
    fixed: dict[str, str] = field(default_factory=dict)
    winners: tuple[str, ...] = ()
    dice: dict[str, tuple[int, ...]] = field(default_factory=dict)
    phases: dict[str, Any] = field(default_factory=dict)
    vocabulary: Annotated[int, _vocabulary] = 1  # of its setup
    commands: Annotated[Any, _recorded_commands] = None  # for each phase; the first release's exports have none
    conditional: dict[str, tuple[str, ...]] = field(default_factory=dict)  # for people to read; a replay needs none
    undone: tuple[Undone, ...] = ()


@dataclass(frozen=True)
class GameFile:
    """The keys of the file, as written."""

    setup: str
    name: Name = ""
    host: tuple[ContactText, ...] = ()
    seed: int | None = None
    clock: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)
    players: dict[Name, Listing] = field(default_factory=dict)
    backups: dict[Name, Listing] = field(default_factory=dict)
    spectators: dict[Name, Listing] = field(default_factory=dict)
    aliases: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    signup: Signup | None = None
    hosting: Hosting = field(default_factory=Hosting)
    record: GameRecord | None = None
    roles: dict[Name, str] = field(default_factory=dict)
    deal: dict[str, Count] = field(default_factory=dict)
    cards: dict[Name, OwnCard] = field(default_factory=dict)  # by player
    by_hand: dict[Name, OwnCard] = field(default_factory=dict)  # by the name under which [roles] and [deal] deal it
    story: dict[str, tuple[str, ...]] = field(default_factory=dict)
    wording: OwnWords = field(default_factory=OwnWords)
    goals: dict[str, Any] = field(default_factory=dict)
    orders: dict[PhaseKey, Annotated[Any, _mails]] = field(default_factory=dict)
    rolls: dict[PhaseKey, Count] = field(default_factory=dict)
    thread: Venue | None = None
    cohosts: tuple[ContactText, ...] = ()

    @property
    def seated(self) -> tuple[str, ...]:
        """The players. A rehearsal may name them only by giving them roles."""
        return tuple(self.players or dict.fromkeys((*self.roles, *self.cards)))

    @property
    def contacts(self) -> dict[str, tuple[str, ...]]:
        """The contacts of each player, backup and spectator, by the place of their entry, such as "players.Rudi"."""
        tables = {"players": self.players, "backups": self.backups, "spectators": self.spectators}
        return {f"{key}.{name}": entry.contacts for key, people in tables.items() for name, entry in people.items()}

    @property
    def every_contact(self) -> list[tuple[str, str]]:
        """Each contact in the file, the hosts' too, after the place of its entry."""
        places = {"host": self.host, "cohosts": self.cohosts} | self.contacts
        return [(place, written) for place, contacts in places.items() for written in contacts]


@dataclass(frozen=True)
class Plan:
    """A loaded game file. Its setup has the file's rules, goals and deal applied."""

    path: Path
    file: GameFile
    setup: Setup
    clock: Clock
    players: tuple[str, ...]
    fixed: dict[str, str]
    organiser: Organiser = OWNER

    @property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """The aliases, by each name as [players] or [backups] spells it. With sign-ups, a name may be in neither."""
        people = (*self.players, *self.file.backups)
        return {find(name, people) or name: aliases for name, aliases in self.file.aliases.items()}

    @property
    def setup_name(self) -> str:
        """The setup's file name. Its folder is left out, since players should not see the host's paths."""
        return Path(self.file.setup.replace("\\", "/")).name


def seating(plan: Plan) -> tuple[list[str], list[str]]:
    """The players and backups, with stand-ins for those that a rehearsal does not name."""
    size = sum(plan.setup.deals[0].values()) if plan.setup.deals else 0
    players = list(plan.players) or [f"Player {n + 1}" for n in range(size)]
    spare = range(len(plan.file.backups), backups_needed(plan.setup, plan.fixed))
    return players, [*plan.file.backups, *(f"Backup {n + 1}" for n in spare)]


def backups_needed(setup: Setup, fixed: dict[str, str]) -> int:
    return max(backups_for(setup, deal) for deal in setup.deals or (Counter(fixed.values()),))
