"""Rulings: the commands that change the game itself, and so are kept in its record and its export."""

from dataclasses import field, replace
from typing import TYPE_CHECKING, Annotated, Self

from engine.orders import Book, Refusal, Refused, Request
from engine.phases import Outcome
from mailbot.model.commands import AnySubclass, HostCommand

if TYPE_CHECKING:
    from mailbot.model.records import Game


class Ruling(HostCommand):
    @property
    def words(self) -> str:
        """The ruling as a host would write it."""
        return self.kind

    @property
    def is_hosts_own(self) -> bool:
        """False if a player's order, a `quit` or a player's silence caused this ruling."""
        return True

    @property
    def with_result(self) -> bool:
        """Whether it belongs to the open phase's result. If so, it changes nothing and tells nobody until then."""
        return False

    def prepare(self, game: "Game") -> Self:
        """Fill in what the host's words left open. The game's record keeps the result."""
        return self

    def apply(self, game: "Game", book: Book) -> Outcome:
        """Return the state and the book after this ruling, or raise Refused. The game itself is not changed."""
        raise Refused(Refusal("phase_gone"))  # an `Act` or a `Reopen` belongs to a phase that has been undone


class Retract(Ruling, kind="retract"):
    """The record of an `undo` of one ruling. It takes back the latest ruling with these words."""

    word: str
    name: str
    detail: str = ""

    @property
    def words(self) -> str:
        link = " with " if self.word == "replace" else ": "
        return f"undo {self.word} {self.name}{link if self.detail else ''}{self.detail}"


class Undoable(Ruling):
    """A ruling on one player, which `undo` can take back by itself."""

    name: str

    @property
    def detail(self) -> str:
        """The words after the name."""
        return ""

    @property
    def retraction(self) -> Retract:
        return Retract(self.kind, self.name, self.detail)

    @property
    def words(self) -> str:
        return self.retraction.words.removeprefix("undo ")


class Deferrable(Undoable):
    """A ruling that acts at once, unless a night waits for the host. Then it is a part of that night's result."""

    later: bool | None = field(default=None, kw_only=True)  # `prepare` settles this in a game whose nights wait

    @property
    def with_result(self) -> bool:
        return bool(self.later)

    def prepare(self, game: "Game") -> Self:
        return replace(self, later=game.awaits_host) if self.later is None and game.night_waits else self


class Act(Ruling, kind="act"):
    """A player's order that acted at once. It is recorded among the rulings, so that a replay keeps their order."""

    name: str
    request: Request
    order: str  # spelled

    @property
    def words(self) -> str:
        return f"as {self.name}: {self.order}"

    @property
    def is_hosts_own(self) -> bool:
        return False


class Reopen(Ruling, kind="reopen"):
    """The record of an `undo` of a phase in which an order had ended the game. It lets a replay go on."""

    phase: str

    @property
    def words(self) -> str:
        return f"undo {self.phase}"


AnyRuling = Annotated[Ruling, AnySubclass()]
