"""The one answer that a player's mail gets, as it is put together."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from engine.events import Event
from engine.orders import Refusal
from mailbot.hosting.unit import Step
from mailbot.mail.read.mail import Mail
from mailbot.model.records import Game, Person
from mailbot.store.keys import Question


@dataclass(frozen=True)
class Recorded:
    word: str
    phase: str
    order: str = ""
    text: str | None = None
    by_role: bool = False


@dataclass
class Receipt:
    recorded: list[Recorded] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    parts: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # templates under answers/, with values
    empty: str = ""  # why there was nothing to take
    skipped: list[str] = field(default_factory=list)
    from_subject: bool = False
    changed: bool = False
    asks: Question | None = None  # what a yes in reply to it would release
    still_asking: bool = False
    votes: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    """A player's mail while it is being dealt with."""

    step: Step
    game: Game
    person: Person
    mail: Mail
    arrived: int
    receipt: Receipt = field(default_factory=Receipt)
    by_host: bool = False

    @property
    def seat(self) -> int | None:
        return self.game.state.seat_of.get(self.person.name)

    def add(self, part: str, **values: Any) -> None:
        self.receipt.parts.append((part, values))
