"""What phpBB and Discourse both do for a member. This package knows no games, and runs no queries."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from mailbot.channels.forum.topic.posting import Writable
from mailbot.channels.forum.topic.web import Site
from mailbot.model.contacts import Account
from mailbot.model.values import Venue
from mailbot.store.messages import Incoming, Progress


@dataclass(frozen=True)
class Draft:
    to: Account
    subject: str
    text: str  # plain, as `render.blocks` reads it
    title: str = ""  # of a new conversation, on a forum that has conversations; by default the subject
    conversations: Sequence[int] = ()  # in which to send it, by preference
    may_begin: bool = True  # a new conversation, if none of those is fit
    leaving: Callable[[], None] = lambda: None  # called just before the request that may send it


@dataclass(frozen=True)
class Sent:
    number: int  # phpBB's id of the message, or on Discourse its number within the conversation
    conversation: int = 0


class Shelf(Protocol):
    """Where a board puts the messages that it fetches."""

    since: int  # older messages are not meant for any game
    read: int  # every message up to this time has been fetched

    def keep(self, messages: Sequence[Incoming], progress: Progress | None = None) -> None:
        """Store those that are new, and how far their conversation has been read, in one transaction."""

    def old(self) -> Collection[int]:
        """The ids of the stored messages from before `since`."""

    def progress(self, conversation: int) -> Progress: ...

    def flush(self) -> None:
        """Make sure that what is stored would survive a power cut."""

    def is_time_up(self) -> bool: ...


class Board(Protocol):
    """Each method raises ForumTrouble if it fails."""

    engine: str
    lead: float  # seconds by which a sending begins before the moment of sending itself
    empties_the_inbox: bool

    @property
    def is_rationed(self) -> bool:
        """Whether the account may make only a few thousand requests in a day."""

    @property
    def own(self) -> Site:
        """The site that the board itself uses."""

    def me(self) -> Account:
        """Log in if need be, and return the bot's own account."""

    def find(self, name: str) -> Account | None: ...

    def fetch(self, shelf: Shelf, again: Collection[int] = ()) -> bool:
        """Store all new messages, and any edits in the conversations to read `again`. False if time ran out."""

    def least_gap(self, *, opens_a_conversation: bool) -> float:
        """The seconds that the forum is known to want between two sendings."""

    def send(self, draft: Draft, not_before: float = 0) -> Sent:
        """Raises TooSoon or Undeliverable if it has surely not gone. After other trouble, ask `find_sent`."""

    def find_sent(self, to: Account, token: str) -> Sent | None:
        """Look among the latest messages for the one that has this token in its text."""

    def uncollected(self, numbers: Collection[int]) -> dict[int, bool]:
        """Whether each sent message has yet to reach its reader's inbox, as far as one request shows."""

    def site(self, venue: Venue) -> Site:
        """A topic's site, as the bot's account sees it. The caller closes it."""

    def topic(self, site: Site) -> Writable: ...

    def close(self) -> None: ...
