"""What is read from a message or a post: the commands that have no fixed spelling, and where a vote was posted."""

from dataclasses import dataclass, field
from typing import Literal

from engine.orders import Refusal, Request
from mailbot.model.absences import Span
from mailbot.model.commands import AnyHostCommand, BotCommand, HostCommand, PlayerCommand, Readers, Secrecy
from mailbot.model.notes import Note


@dataclass(frozen=True)
class PostRef:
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
    """A post that seems to hold a vote, but in a form that does not count."""

    name: str
    mark: PostRef
    likely: Request | None = None


@dataclass(frozen=True)
class Edit:
    """A player's post whose vote has changed since it was first read, or which has been deleted."""

    name: str
    mark: PostRef
    votes: tuple[Request, ...] = ()  # as it reads now
    deleted: bool = False


@dataclass(frozen=True)
class CountLine:
    """One line of a pasted count."""

    source: str
    votes: tuple[tuple[str, str | None], ...] = ()  # each voter and their target; with none, they are not voting
    refusal: Refusal | None = None
    mark: PostRef | None = None


@dataclass(frozen=True)
class Asides:
    """What a public post has for the host or the bot, apart from votes."""

    to_host: tuple[str, ...] = ()  # the lines that are addressed to the host
    away: Span | None = None
    back: bool = False

    def __bool__(self) -> bool:
        return bool(self.to_host or self.away or self.back)


class Orders(PlayerCommand, kind="orders"):
    requests: tuple[Request, ...]
    unclear: tuple[Refusal, ...] = ()
    red: bool = False
    likely: tuple[Request, ...] = ()  # the player is asked about these, where the rules allow them
    alternatives: tuple[tuple[Request, ...], ...] = ()  # what may be meant in place of the likely orders
    unused: tuple[str, ...] = ()  # the sentences with a name or a verb of which nothing has come
    answers: int | None = None  # the turn of the message to which these reply
    unaware: bool = False  # the writer has not yet been sent the news of the open phase


class Posted(PlayerCommand, kind="posted"):
    """A post in the game's thread, and the votes in it."""

    mark: PostRef
    votes: tuple[Request, ...] = ()
    unclear: tuple[Refusal, ...] = ()
    likely: Request | None = None  # a vote that is stated in a form that does not count
    account: str = ""  # on a forum, the author's user name
    is_new: bool = False  # it adds to its author's number of posts, which a second copy does not
    asides: Asides | None = None


class Talk(PlayerCommand, kind="talk"):
    to: Readers
    text: str
    has_orders: bool = False  # part of it reads as an order, which its writer should know was not taken
    secret: tuple[str, ...] = ()  # the parts that must not be passed on unless their writer confirms it
    why: Secrecy = "order"
    offered: bool = False  # its writer did not say that it is talk, and is asked
    left_out: tuple[str, ...] = ()  # the kinds of text that were taken out of it
    chat: str = ""  # the group, if the writer named one or replied to its talk
    asides: Asides | None = None  # in talk to everyone


class NoOrder(PlayerCommand, kind="no_order"):
    why: Literal["size", "nesting", "lines", "talk", "nothing_new", "courtesy", "unasked"]
    skipped: tuple[str, ...] = ()  # the kinds of text that were not read


class Declined(PlayerCommand, kind="declined"):
    """Words that were refused before they reached the game."""

    refusal: Refusal


class Accept(PlayerCommand, kind="accept"):
    """The "yes" to orders that a player seemed to mean."""

    source: str = field(default="yes", kw_only=True, compare=False)
    at: int  # when the player wrote the orders
    requests: tuple[Request, ...]
    orders: tuple[str, ...]  # the same, spelled
    early: tuple[str, ...] = ()  # those of them that would wait for the night
    mark: PostRef | None = None  # the post that stated this vote, if one did
    others: "tuple[Accept, ...]" = ()  # the second and third choice, where the words fit those nearly as well


class Dropped(PlayerCommand, kind="dropped"):
    """A player's "no" to a question."""

    proposal: Accept | None = None


class Unclear(HostCommand, kind="unclear"):
    """A host's words that cannot be read as a command. An empty `source` means the whole message."""

    refusal: Refusal
    meant: str = ""  # the command, if only its arguments were at fault


class Unsure(HostCommand, kind="propose"):
    """Commands that a host seems to mean. The answer to the message asks about them."""

    commands: tuple[AnyHostCommand, ...]
    lines: tuple[str, ...] = ()  # lines within the command's text that look like commands themselves
    otherwise: tuple[AnyHostCommand, ...] = ()  # what to do instead, if the host says that those lines are commands


class Report(BotCommand, kind="report"):
    """Something for the host's next digest."""

    note: Note
    urgent: bool = False  # the host hears of it now as well
