"""The answer to a message: one receipt for a player, and one result for each command of a host."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, dataclass_transform

from engine.events import Event
from engine.orders import Refusal
from mailbot.model.commands import AnySubclass, Readers, Secrecy
from mailbot.model.questions import Question
from mailbot.model.readings import Accept, PostRef

History = list[tuple[str, list[Event]]]  # what a seat has been told, phase by phase


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Worded:
    """The values for one template. Each subclass is a frozen dataclass. Templates in answers/ get it as `values`."""

    template: ClassVar[str]

    def __init_subclass__(cls, template: str = "") -> None:
        cls.template = template
        dataclass(frozen=True)(cls)


class Paragraph(Worded):
    """One part of a receipt. Its template is under answers/."""


class Plain(Paragraph):
    """An answer with no values. `name` is its template."""

    name: str


class Said(Paragraph, template="said"):
    text: str
    to: Readers
    has_orders: bool
    left_out: tuple[str, ...] = ()
    chat: str = ""


class Unsaid(Paragraph, template="unsaid"):
    text: str
    lines: tuple[str, ...]  # the lines that look secret; with none, the talk is only offered
    to: Readers = "everyone"
    why: Secrecy = "order"
    left_out: tuple[str, ...] = ()
    to_the_dead: bool = False


class Proposed(Paragraph, template="proposed"):
    proposal: Accept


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
    unused: list[str] = field(default_factory=list)  # what had a name or a verb, and came to nothing
    answers: list[Annotated[Paragraph, AnySubclass()]] = field(default_factory=list)
    empty: str = ""  # if the message held no order, the reason
    skipped: tuple[str, ...] = ()
    changed: bool = False
    votes: list[Event] = field(default_factory=list)
    found_late: bool = False  # the order arrived before an announced event, but counts only from after it
    asks: Question | None = None
    still_asking: bool = False  # the channel sets this and `from_subject`
    from_subject: bool = False
    new_address: str = ""
    post: PostRef | None = None  # the post in the thread that this receipt is about

    @property
    def parts(self) -> list[tuple[str, Paragraph]]:
        """Each answer with its template under answers/."""
        return [(answer.name if isinstance(answer, Plain) else answer.template, answer) for answer in self.answers]


@dataclass(frozen=True)
class Done:
    """A host's command, and what came of it."""

    source: str
    word: str = ""
    result: Any = None  # what the handler returned, or else the command itself
    refusal: Refusal | None = None
    changed: bool = False
