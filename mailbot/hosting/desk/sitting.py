"""What a host's command is given, and how it finds its function."""

from dataclasses import dataclass
from functools import singledispatch

from engine.orders import Refusal, Refused
from mailbot.hosting.unit import Unit
from mailbot.model.desk import Address, HostCommand, Replace, Revive, Unclear, Undo
from mailbot.model.records import Game


@dataclass(frozen=True)
class Sitting:
    unit: Unit
    game: Game
    arrived: int
    by_cohost: bool = False

    @property
    def veiled(self) -> bool:
        """Whether whoever sits here plays, and so may learn no secret."""
        return self.game.host_plays and not self.by_cohost


class Halted(Exception):
    """A command that would work is not carried out yet. It leaves no more behind than a refused one."""

    def __init__(self, command: Address | Replace | Revive | Undo, refusal: Refusal | None = None) -> None:
        super().__init__(command.kind)
        self.command, self.refusal = command, refusal  # as it is to be given later; and a warning


@singledispatch
def obey(command: HostCommand, at: Sitting) -> object:
    """Raise Refused, or return what the answer needs beyond the command itself."""
    raise NotImplementedError(command.kind)


@obey.register
def _unclear(command: Unclear, at: Sitting) -> None:
    raise Refused(command.refusal)
