"""What a game has to tell. A notice has one audience, and holds only what that audience may know.

Each kind of news names its template under mail/, to which its fields are handed by name.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from engine.events import Event
from engine.orders import Refusal, Request
from engine.setup import Setup
from engine.state import Phase
from mailbot.model.answers import Done, History, Receipt, Worded
from mailbot.model.commands import AnyHostCommand, Part
from mailbot.model.contacts import Contact
from mailbot.model.notes import Note
from mailbot.model.questions import Question
from mailbot.model.readings import Accept, PostRef
from mailbot.model.records import Game, Remark, Resolved
from mailbot.model.views import Card, Digest, GoalLine, Outlook, PhasePost, SeatView, Table, Transcript


class News(Worded):
    is_passed_on: ClassVar[bool] = False  # its reader is meant to show it to others, so it holds no key

    @property
    def question(self) -> Question | None:
        """The question that this news asks, if any."""
        return getattr(self, "asks", None)


class MinorNews(News):
    """News that one message can cause at will. Under a sending limit it waits behind results."""


@dataclass(frozen=True)
class Audience:
    """One person, or the game's public room."""

    kind: Literal["person", "host", "room"]
    contacts: tuple[Contact, ...] = ()  # as they were when the news was told
    zone: str = "UTC"
    name: str = ""
    seat: SeatView | None = None
    heads: int = 1  # news goes to this many of the first contacts


@dataclass(frozen=True, eq=False)
class Notice:
    """News for one audience, with the game as it stood at that time, whatever has happened since."""

    audience: Audience
    news: News
    game: int | None = None
    table: Table | None = None
    setup: Setup | None = None
    choices: Callable[[], list[tuple[Request, str]]] = list  # the audience's legal orders, worked out only if wanted
    reply: bool = False  # it answers what its audience has just sent
    link: str = ""  # to a page of the site. It is added as the notice is queued, and not stored with it.


class SignupsOpen(News, template="signups_open"):
    is_passed_on = True

    seats: int
    bot: str  # its mail address, if it has one
    on_a_forum: bool = False  # whether it is a member of one
    unclaimed: tuple[str, ...] = ()  # who has yet to claim their place on the site


class Welcome(News, template="welcome"):
    part: Part
    seats: int
    backups_wanted: int
    commitment: str


class CalledOff(News, template="called_off"):
    pass


class Opening(News, template="opening"):
    commitment: str
    news: tuple[Event, ...] = ()


class HostOpening(News, template="host_opening"):
    commitment: str
    digest: Digest


class RoleCard(News, template="card"):
    card: Card
    replaces: str
    history: History
    remarks: list[Remark]
    changes: tuple[Event, ...] = ()  # the events of the ruling that caused a new card, if one did


class Received(MinorNews, template="receipt"):
    answer: Receipt
    by_host: bool = False
    last_answer: bool = False

    @property
    def question(self) -> Question | None:
        return self.answer.asks


class ConfirmVote(MinorNews, template="confirm_vote"):
    """A vote on a list is part of a majority, and nothing proves who posted it."""

    target: str
    mark: PostRef
    asks: Question


class DeskAnswer(News, template="desk"):
    done: list[Done]
    refused: list[Refusal]
    asks: Question | None = None
    as_a_player: bool = False  # its reader plays


class HostPlays(News, template="host_plays"):
    """Sent instead of the deal to a host who plays."""


@dataclass(frozen=True)
class CommandUse:
    words: str
    outcome: Literal["done", "refused", "asked", "agreed", "declined"]
    who: str = ""  # the player who was asked or has answered; empty if a cohost answered


class HostActed(MinorNews, template="host_acted"):
    """The commands of one message of a host who plays."""

    uses: list[CommandUse]


class ConsentAsked(MinorNews, template="consent"):
    command: AnyHostCommand
    asks: Question


class TeamOrder(MinorNews, template="team_order"):
    sender: str
    order: bool
    group: str = ""


class Conceding(MinorNews, template="conceding"):
    """A teammate has offered to concede, or has taken that back."""

    who: str
    group: str
    waiting: tuple[str, ...]  # who has yet to agree
    withdrawn: bool = False


class Relay(News, template="talk"):
    remarks: list[Remark]
    to_team: bool
    votes: list[Event]


class Asked(MinorNews, template="ask"):
    who: str
    text: str
    parts: tuple[str, ...] = ()  # if the text is several questions, each of them
    posted: bool = False  # it was written in public
    links: tuple[str, ...] = ()  # to those posts


class FromHost(MinorNews, template="from_host"):
    kind: Literal["announce", "tell", "address", "thread"]
    text: str = ""
    shared: bool = False  # others are told the same in private


class OrderForHost(MinorNews, template="order_for_host"):
    """An order that is the host's to resolve, and may not be able to wait for the night's sheet."""

    who: str
    role: str
    order: str
    waits: bool  # it is on the next night's sheet too


class RulingMade(News, template="ruling"):
    news: list[Event]
    events: list[Event]


class Reminder(MinorNews, template="reminder"):
    at_risk: bool
    proposals: tuple[Accept, ...] = ()
    asks: Question | None = None  # the question about the last proposal
    prodded: bool = False  # by the host


class Prodded(MinorNews, template="prod"):
    at_risk: bool


class PostLimit(MinorNews, template="post_limit"):
    """A player has too few posts today, or has reached or passed the most."""

    posts: int


class StillFree(MinorNews, template="still_free"):
    asks: Question


Why = Literal["too_few", "doubled", "paused", "resumed", "host", "undone", "late", "site_down"]


class DeadlineMoved(News, template="extended"):
    why: Why


class Closing(News, template="closing"):
    """The game is over, so everyone may know everything. The fields with `compare=False` are not stored."""

    seats: list[GoalLine]
    former: list[tuple[str, str]]
    seed: int
    salt: str
    commitment: str
    game: Game = field(compare=False)
    history: list[Resolved] = field(compare=False)
    undone: list[Resolved] = field(compare=False)
    sealed_setup: str = field(compare=False)  # as the commitment hashed it


class ChatsReleased(News, template="chats"):
    chats: tuple[Transcript, ...]  # without their talk, if the thread has that
    closing: Closing = field(compare=False)  # this and the next are for the story's page
    released: list[Transcript] = field(compare=False)


About = Literal["roster", "opening", "result", "count", "news", "deadline", "announce", "chats"]


class Bulletin(News, template="bulletin"):
    """A post for the game's thread, which anyone can read."""

    about: About
    outlook: Outlook
    ended: PhasePost | None = None
    news: tuple[Event, ...] = ()
    remarks: tuple[Remark, ...] = ()
    text: str = ""  # the host's words, or in the opening the commitment
    why: Why | None = None
    seats: int = 0  # this and the next are for a roster
    backups_wanted: int = 0
    reveal: Closing | None = field(default=None, compare=False)  # with the game's last result
    chats: tuple[Transcript, ...] = ()


class PhaseEnded(News, template="phase"):
    ended: Phase
    post: PhasePost
    events: list[Event]
    fate: str | None
    news: tuple[Event, ...]
    at_risk: bool
    remarks: list[Remark]


class HostDigest(News, template="digest"):
    digest: Digest
    remarks: list[Remark]


class Approval(News, template="approval"):
    digest: Digest
    release: int  # when it goes out by itself, or 0 for never
    since: int = 0  # in a reminder, since when the night has waited


class Trouble(MinorNews, template="trouble"):
    n: Note


class ProofsVoid(News):
    """Tells each of a person's channels that the keys which it has sent them no longer prove who they are."""

    retired: tuple[Contact, ...] = ()  # contacts that are theirs no more, to which nothing else may be sent
    corrected: Contact | None = field(default=None, compare=False)  # where to send results that have not arrived
    new_card: bool = field(default=False, compare=False)  # a new card follows, and replaces any that is still unsent
