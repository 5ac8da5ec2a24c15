"""What players, newcomers and the bot itself can tell a game to do. The host's commands are in `desk.py`.

A command holds exact names and values: whatever had to be read or guessed was settled by the channel that took it.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, dataclass_transform

from engine.orders import Refusal, Request
from mailbot.model.notes import Note

Part = Literal["join", "backup", "spectate"]
Audience = Literal["everyone", "team", "host"]
# A part reads as a secret order, is addressed to someone in private, or repeats a private mail of the bot's.
Secrecy = Literal["order", "aside", "pasted"]
Awaited = Literal["opening", "deadline"]  # a phase's first news, or word of a new deadline
LONGEST_TALK = 4000
DEAD = "#dead"  # the chat of those who are out of play; no group can be called so
COHOST = "cohost"  # the name of an actor at the desk who is not the host


@dataclass(frozen=True)
class Actor:
    """Who gives a command, and in which game. "bot" is the clock, or a channel with something to report."""

    kind: Literal["host", "player", "newcomer", "bot"]
    game: int | None
    name: str = ""


COMMANDS: dict[tuple[str, str], type["Command"]] = {}  # by actor and kind, as the journal stores them


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Stored:
    actor: ClassVar[str]
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", actor: str = "") -> None:
        cls.actor = actor or getattr(cls, "actor", "")
        if kind:  # a field too, by which a stored union is told apart
            tagged: Any = cls
            tagged.__annotations__["kind"], tagged.kind = Literal[kind], field(default=kind, kw_only=True)
            COMMANDS[cls.actor, kind] = tagged
        dataclass(frozen=True)(cls)


class Command(_Stored):
    source: str = field(default="", kw_only=True, compare=False)  # the words, to be quoted and never read again


class PlayerCommand(Command, actor="player"):
    """Also that of a backup, a spectator or someone who is out."""


@dataclass(frozen=True)
class Choice:
    """A player who is chosen with no verb. What can be done to them is for the game to say."""

    target: str
    role: str | None = None  # that they are taken for
    corrects: bool = False  # in the place of an earlier target
    together: bool = False  # by "us"
    tonight: bool = False
    beside: bool = False  # the writer's own orders, so it can only be for their group
    instead_of: str | None = None  # "Jade instead of Alf" is sure, if just one standing order names Alf


@dataclass(frozen=True)
class Mark:
    """Where a vote was posted."""

    at: int
    post: str = ""  # its number, which a list's posts lack
    link: str = ""
    proven: bool = True  # false if a list has carried the post, but nothing shows who wrote it

    @property
    def place(self) -> str:
        """The post's link if it has one, since two topics may each have a post of one number."""
        return self.link or self.post


@dataclass(frozen=True)
class Uncounted:
    """A post that seems to hold its author's vote, which does not count as it stands."""

    name: str
    mark: Mark
    likely: Request | None = None


@dataclass(frozen=True)
class Edit:
    """A player's post whose vote has changed since it was first read, or which has been deleted."""

    name: str
    mark: Mark
    votes: tuple[Request, ...] = ()  # as it reads now
    deleted: bool = False


@dataclass(frozen=True)
class Proposal:
    """What a player seemed to mean, which waits for their yes."""

    at: int  # when they wrote it
    requests: tuple[Request, ...]
    orders: tuple[str, ...]  # the same, spelled
    early: tuple[str, ...] = ()  # those of them that would wait for the night
    mark: Mark | None = None  # the post that stated this vote, if one did


class Orders(PlayerCommand, kind="orders"):
    requests: tuple[Request, ...]
    unclear: tuple[Refusal, ...] = ()
    red: bool = False
    likely: tuple[Request, ...] = ()  # to be proposed, where the rules allow them
    choice: Choice | None = None
    answers: int | None = None  # the turn of the message to which these reply
    unaware: bool = False  # the open phase's opening has not left for their writer


class Posted(PlayerCommand, kind="posted"):
    """A post in the game's thread, and the votes in it."""

    mark: Mark
    votes: tuple[Request, ...] = ()
    unclear: tuple[Refusal, ...] = ()
    likely: Request | None = None  # a vote that is stated in a form that does not count
    account: str = ""  # on a forum, the author's user name


class Accept(PlayerCommand, kind="accept"):
    proposal: Proposal


class NoOrder(PlayerCommand, kind="no_order"):
    why: Literal["size", "nesting", "lines", "talk", "nothing_new", "courtesy", "unasked"]
    skipped: tuple[str, ...] = ()  # the kinds of text that were not read


class Declined(PlayerCommand, kind="declined"):
    """What the channel would not take."""

    refusal: Refusal


class Dropped(PlayerCommand, kind="dropped"):
    """A "no" to a question."""

    proposal: Proposal | None = None


class Confirm(PlayerCommand, kind="confirm"):
    """They have their card, and are there."""


class Show(PlayerCommand, kind="show"):
    what: Literal["help", "rules", "status", "count"]


class Rekey(PlayerCommand, kind="rekey"):
    """Void the keys that this player has been sent."""


class Talk(PlayerCommand, kind="talk"):
    to: Audience
    text: str
    has_orders: bool = False  # part of it reads as an order, which its writer should know was not taken
    secret: tuple[str, ...] = ()  # the parts that must not be passed on unless their writer confirms it
    why: Secrecy = "order"
    offered: bool = False  # its writer did not say that it is talk, and is asked
    left_out: tuple[str, ...] = ()  # the kinds of text that were taken out of it
    chat: str = ""  # the group, where its writer has named or answered one


class SetZone(PlayerCommand, kind="timezone"):
    zone: str


class Quit(PlayerCommand, kind="quit"):
    """Give up a seat, or with none, get no more mail."""


class Consent(PlayerCommand, kind="consent"):
    """Their answer to a host who plays, and wants to send their card elsewhere."""

    terms: str
    agreed: bool


AnyPlayers = Orders | Declined | Confirm | Show | Rekey | Talk | SetZone | Quit


class Join(Command, kind="join", actor="newcomer"):
    part: Part
    name: str
    address: str


class Tick(Command, kind="tick", actor="bot"):
    """The mailbox has been read up to this command's time."""


class ThreadRead(Command, kind="thread_read", actor="bot"):
    """The game's forum has been read up to this command's time. By day, all of the day's pages were read again."""

    edits: tuple[Edit, ...] = ()


class PassOn(Command, kind="pass_on", actor="bot"):
    """A channel can afford to send this room's talk now."""

    room: str


class HoldTalk(Command, kind="hold_talk", actor="bot"):
    """The channel has no room for a batch, so the talk gathers until it has, or goes with the phase's result."""

    room: str


class CaughtUp(Command, kind="caught_up", actor="bot"):
    """Every channel has been read to its end, so a phase that need not wait for its deadline may close."""


class Delayed(Command, kind="delayed", actor="bot"):
    """A channel holds news of the open phase that has not left for the players."""

    news: Awaited


class Announced(Command, kind="announced", actor="bot"):
    """That news had left by this command's time."""


class Unreached(Command, kind="unreached", actor="bot"):
    """A channel could not reach these players, or hear them, for part of the open phase."""

    names: tuple[str, ...]


class Unproven(Command, kind="unproven", actor="bot"):
    """A player's mail for the open phase waits for their yes, since a restore has lost the key that proved it."""

    name: str
    answered: bool = False  # the player has now answered, so the mail waits no longer


class Recognised(Command, kind="recognised", actor="bot"):
    """Someone has confirmed that they wrote from an address which the game does not know."""

    name: str  # a person, or else the host
    address: str
    keep: bool  # it is theirs from now on
    known_as: str = ""  # a cohost's address


class Report(Command, kind="report", actor="bot"):
    note: Note
    urgent: bool = False  # the host hears of it now, as well as in the next digest


class Reply(Command, kind="reply", actor="bot"):
    """A channel asks for the one answer to the commands of a message."""

    to: str = ""  # a person, or else the host
    cohost: bool = False
