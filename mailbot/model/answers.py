"""What whoever gave commands is told of them: a player in one receipt, the host command by command."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, dataclass_transform

from engine.events import Event
from engine.orders import Refusal
from mailbot.model.commands import Audience, Mark, Proposal, Secrecy
from mailbot.model.desk import CountLine
from mailbot.model.notes import Note
from mailbot.model.records import Question
from mailbot.model.views import Card, Digest

History = list[tuple[str, list[Event]]]  # what a seat has been told, phase by phase


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Worded:
    """A frozen dataclass whose fields are what one template is told. An answer's template gets it as `values`."""

    template: ClassVar[str]

    def __init_subclass__(cls, template: str = "") -> None:
        cls.template = template
        dataclass(frozen=True)(cls)


class Plain(Worded):
    """An answer with no values, of which `name` is the template."""

    name: Literal["help", "rules", "keys", "zone", "dropped", "count", "noted", "unasked", "agreed"]


class Standing(Worded, template="status"):
    card: Card | None
    history: History


class Said(Worded, template="said"):
    text: str
    to: Audience
    has_orders: bool
    left_out: tuple[str, ...] = ()
    chat: str = ""


class Unsaid(Worded, template="unsaid"):
    text: str
    lines: tuple[str, ...]  # that held it back; with none, it is only offered
    to: Audience = "everyone"
    why: Secrecy = "order"
    left_out: tuple[str, ...] = ()
    to_the_dead: bool = False


class Proposed(Worded, template="proposed"):
    proposal: Proposal


class Gone(Worded, template="quit"):
    outcome: Literal["gone", "replaced", "idle"]


Answer = Plain | Standing | Said | Unsaid | Proposed | Gone


@dataclass(frozen=True)
class Recorded:
    word: str
    phase: str
    order: str = ""
    text: str | None = None
    by_role: bool = False
    at_once: bool = False


@dataclass
class Receipt:
    recorded: list[Recorded] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    empty: str = ""  # why there was nothing to take
    skipped: tuple[str, ...] = ()
    changed: bool = False
    votes: list[Event] = field(default_factory=list)
    found_late: bool = False  # it arrived before something that has been announced, and counts from after that
    asks: Question | None = None  # what a yes in reply to it would release
    still_asking: bool = False  # this and the next are for the channel to say
    from_subject: bool = False
    new_address: str = ""
    post: Mark | None = None  # it is about a post in the thread

    @property
    def parts(self) -> list[tuple[str, Answer]]:
        """Each answer with its template under answers/."""
        return [(answer.name if isinstance(answer, Plain) else answer.template, answer) for answer in self.answers]


class Summarised(Worded):
    summary: dict[str, Any]  # as `status --json` gives it


class Digested(Worded):
    digest: Digest


class Logged(Worded):
    commands: list[tuple[int, Note]]


class Closed(Worded):
    phase: str
    ends_pause: bool = False
    unseen: bool = False  # results usually wait for approval, and this one will not


class Reopened(Worded):
    phase: str
    lost: list[str]  # the rulings that no longer apply
    informed: list[str]  # backups again, who have seen a card


class Entered(Worded):
    name: str
    receipt: Receipt


class Counted(Worded):
    """For each line of a pasted count, what became of each vote in it."""

    lines: list[tuple[CountLine, list[tuple[str, str | None, Refusal | bool]]]]  # a bool says whether it changed
    hammered: bool
    awaits_forum: bool = False  # there is a majority, and the hammer waits for the forum to be read again


class Ruled(Worded):
    ruling: str
    events: tuple[Event, ...] = ()
    told: tuple[tuple[list[str], Event], ...] = ()  # in private, and to whom
    winners: tuple[str, ...] | None = None  # if it decides the game
    took_the_reserve: bool = False  # a backup who was kept for an ability has a seat now
    shared_with: tuple[str, ...] = ()  # who else in play has the new role, where each is meant to be dealt once
    vacant: str = ""  # and the old one, if nobody has it now


class Awaiting(Worded):
    """It is done once this player or a cohost agrees."""

    name: str


@dataclass(frozen=True)
class Done:
    """A host's command, and what came of it."""

    source: str
    word: str = ""
    result: Any = None  # one of the classes above; or where there is nothing to add, the command as it was obeyed
    refusal: Refusal | None = None
    changed: bool = False
