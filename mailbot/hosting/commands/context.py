"""What a command's handler is given, and how a command finds its handler."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import note_activity
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Receipt
from mailbot.model.commands import Command, HostCommand, PlayerCommand
from mailbot.model.readings import Posted
from mailbot.model.records import Game, Person


@dataclass(frozen=True)
class Context:
    unit: Unit
    game: Game
    at: int  # when the command was given


@dataclass(frozen=True)
class PlayerContext(Context):
    person: Person
    receipt: Receipt
    by_host: bool = False  # the host gives the command for the player

    @property
    def seat(self) -> int | None:
        return self.game.state.seat_of.get(self.person.name)

    def seat_in_play(self) -> int:
        """The player's seat. Raises Refused unless it is in play in a running game."""
        state, seat = self.game.state, self.seat
        if not self.game.running or seat is None or seat not in state.in_play:
            raise Refused(Refusal("game_over" if state.over else "no_seat" if seat is None else "out_of_play"))
        return seat


@dataclass(frozen=True)
class HostContext(Context):
    by_cohost: bool = False

    @property
    def host_plays(self) -> bool:
        """Whether the host who gives the command plays, and so may learn no secret."""
        return self.game.host_plays and not self.by_cohost


class Postponed(Exception):
    """A host's command would work, but must wait for a "yes". Its changes are rolled back, as after a refusal."""

    def __init__(self, command: HostCommand, warning: Refusal | None = None) -> None:
        super().__init__(command.kind)
        self.command, self.warning = command, warning


@contextmanager
def refusing(refusal: Refusal, errors: tuple[type[Exception], ...] = (ValueError,)) -> Iterator[None]:
    """Turn an error in reading someone's words into this refusal."""
    try:
        yield
    except errors:
        raise Refused(refusal) from None


@singledispatch
def execute(command: Command, context: Any) -> Any:
    """Run a command's handler, which raises Refused if the command cannot be obeyed.

    A player's handler adds to the receipt. A host's handler may return values for its entry in `words/desk.toml`.
    """
    raise NotImplementedError(command.kind)


handler = execute.register  # a decorator: it registers a function for the type, or the union, of its first parameter


def execute_for_player(command: PlayerCommand, context: PlayerContext) -> None:
    if not isinstance(command, Posted):  # a post may be from an earlier phase
        note_activity(context.game, context.person, context.at)
    try:
        execute(command, context)
    except Refused as refused:
        context.receipt.refused.append(replace(refused.refusal, source=command.source))
