"""What a host's command is given, and how it makes itself known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.orders import Refusal
from mailbot.hosting.unit import Step
from mailbot.model.records import Game, Person
from mailbot.model.words import fold
from mailbot.parse.host import HostCommand, person_named

Values = dict[str, Any]


@dataclass(frozen=True)
class Sitting:
    step: Step
    game: Game
    arrived: int

    def person(self, written: str) -> Person:
        return self.game.person(person_named(written, {fold(person.name): person.name for person in self.game.people}))


@dataclass(frozen=True)
class Done:
    source: str
    word: str = ""
    result: Values = field(default_factory=dict)  # for the template that answers it
    refusal: Refusal | None = None
    changed: bool = False


Run = Callable[[Sitting, HostCommand], Values | None]


@dataclass(frozen=True)
class Handler:
    run: Run
    needs_play: bool
    changes: bool


COMMANDS: dict[str, Handler] = {}


def command(*words: str, needs_play: bool = True, changes: bool = True) -> Callable[[Run], Run]:
    def add(run: Run) -> Run:
        COMMANDS.update(dict.fromkeys(words, Handler(run, needs_play, changes)))
        return run

    return add
