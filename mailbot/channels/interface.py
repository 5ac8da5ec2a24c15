"""What the worker knows of a channel."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from mailbot.channels.private_quotes import Told
from mailbot.files.plan import Plan
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import Contact, Medium
from mailbot.model.notices import Notice
from mailbot.model.records import Awaited, Game
from mailbot.store.journal import Journalled, Work


@dataclass(frozen=True)
class Arrival:
    """A message or a post that waits to be applied to its game."""

    at: int
    take: Callable[[], None]  # applies it, in a unit of work of its own
    senders: tuple[Contact, ...] = ()  # whom a private message claims to be from
    game: int | None = None  # whose thread a post is in


@dataclass(frozen=True)
class Backlog:
    """The unsent news of a game's open phase, on one channel."""

    holding: Awaited | None = None  # news that has not left, and that the clock must wait for
    left_at: float = math.inf  # when the last of that news left; if the channel does not say, just now
    unreached: frozenset[str] = frozenset()  # players whom the channel has failed to reach


@dataclass(frozen=True)
class Pace:
    """How often a channel can afford to send a batch of one room's talk."""

    pause: float = 0  # seconds between batches
    last_hour: float = 270  # the same in a day's last hour; this leaves a pass time to send one within five minutes
    must_hold: bool = False  # there is no room even for the batch that the game's own alarm would send


@dataclass(frozen=True)
class Ailment:
    """One finding of `mailbot health`."""

    kind: str
    minutes: int | None = None  # for how long
    name: str = ""
    mails: int = 0  # 0 where a host plays, since the number could show what happens in private
    cause: str = ""
    who: str = ""  # a person, or else the host
    address: str = ""
    game: dict[str, Any] | None = None  # as `status --json` gives it


class ReadAgain(Exception):
    """What a channel has listed is out of date, so the worker reads all channels again. Raise it only a few times."""


class Channel:
    """A way in and out of the games. Proof of the sender, quotes, markup and rate limits are its own business.

    It does four things: it gives what has arrived, queues notices, sends them, and says whom it has not reached. Each
    method's default suits a channel that has nothing to add. To say that it is broken, a channel raises a Problem.
    """

    name: str  # as in a contact
    medium = Medium()
    is_private = True  # people can have a contact on it

    def identify(self, contact: Contact) -> Contact:
        """The account that a contact names just now, as a contact that will always be its own. Raises ValueError."""
        return contact

    # What has arrived

    def look(self, now: float) -> None:
        """Find what is new. A pass begins with this."""

    def oldest(self) -> Arrival | None:
        """The oldest arrival not yet taken. If possible, skip those for a game that `Hub.is_held`."""
        return None

    def read_until(self) -> float:
        """The time up to which `oldest` has missed nothing. A game's clock waits for each channel that it uses."""
        return math.inf

    def replay(self, unit: Unit, work: Work, commands: Journalled | None) -> None:
        """After a restore, do this channel's unit of work again. `commands` is None if format 1 journalled it."""
        for actor, command, at in commands or ():
            handle(unit, actor, command, at)

    # Queueing and sending

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> int | None:
        """Queue a notice inside the unit's transaction, and return an id for `withdraw`. `number` is the notice's."""
        raise NotImplementedError

    def link_for(self, unit: Unit, notice: Notice, to: Contact) -> str:
        """A link to this channel that is to go with a notice on another, or ""."""
        return ""

    def mirror(self, unit: Unit, notice: Notice) -> int | None:
        """See each notice once it is queued, on whatever channel. If this one shows it too, return an id as `queue`."""
        return None

    def withdraw(self, item: int) -> bool:
        """Remove a queued item, since a restore has undone its cause. Return False if it was sent already."""
        return False

    def send(self) -> None:
        """Send what is queued, as far as the channel's limits allow."""

    def send_unqueued(self, notices: Sequence[Notice]) -> bool:
        """Send these without the database, which cannot be written. Return whether any was sent."""
        return False

    def told(self, game: Game, contacts: Sequence[Contact]) -> Iterable[Told]:
        """What has been sent to these contacts, so that quotes of it can be kept out of their talk."""
        return ()

    def pace(self, game: Game, room: str) -> Pace:
        return Pace()

    # Whom it has not reached

    def owing(self, only: int | None = None) -> Iterable[int]:
        """The games, or `only` this one, that may have a `backlog`."""
        return ()

    def backlog(self, game: Game) -> Backlog:
        return Backlog()

    def ailments(self) -> Iterable[Ailment]:
        """What is wrong with the channel, from the database alone."""
        return ()

    # For a channel whose posts can be edited, or whose pages are read only now and then

    def refresh(self, until: float, arrival: Arrival | None) -> bool:
        """Read again whatever must be fresh before time moves on to `until`. Return whether anything was read."""
        return False

    def vouch(self, unit: Unit, game: int, until: float) -> None:
        """Tell a game how far this channel has been read for it, before its clock moves."""

    def release(self, until: float, arrival: Arrival | None) -> bool:
        """Call `vouch` for each game whose deadline or hammer waits for it. Return whether there was one."""
        return False

    def may_close(self, game: int) -> bool:
        """Whether a phase may end before its deadline."""
        return True

    def before_shell(self) -> None:
        """Apply what has been posted so far, before a command that is typed in the shell."""

    # The worker's life

    def starting(self, plans: Sequence[Plan]) -> AbstractContextManager[None]:
        """A context around the start of these games. Messages from before a channel's first game are ignored."""
        return nullcontext()

    def due(self) -> float:
        """When the channel next has something to do."""
        return math.inf

    def listen(self, wake: Callable[[], None]) -> float:
        """Call `wake` when something arrives. Returns how many seconds the worker may sleep if it is not woken."""
        return math.inf

    def close(self) -> None:
        pass
