"""The commands with which the host adds to the result of the open phase."""

from functools import partial

from engine import rulings
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.rulings import add_to_phase, seat_in_play
from engine.state import HostAction
from mailbot.model.commands import NAME, Flag, Form, Seated
from mailbot.model.records import Game
from mailbot.model.rulings import Retract, Undoable

_form = partial(Form, topic="result")
_KILL = r"(?P<name>.+?)(?:,? (?P<at_once>at once))?(?:,? \(?cause ?: ?(?P<cause>[^()]{1,60})\)?)?"


class Kill(Undoable, form=_form("kill NAME", _KILL, remark=' or "kill NAME at once"')):
    """Have a player die in this phase. It is told with the result."""

    name: Seated
    at_once: Flag = False
    cause: str = ""  # for the public post

    @property
    def with_result(self) -> bool:
        return not self.at_once

    @property
    def words(self) -> str:
        return f"kill {self.name}{' at once' if self.at_once else ''}{', cause: ' if self.cause else ''}{self.cause}"

    def apply(self, game: Game, book: Book) -> Outcome:
        if self.at_once:
            return rulings.kill_at_once(game.setup, game.state, book, self.name, self.cause, game.chance)
        return add_to_phase(game.state, book, HostAction("kill", seat_in_play(game.state, self.name), text=self.cause))


class _WithResult(Undoable):
    @property
    def with_result(self) -> bool:
        return True


class Protect(_WithResult, form=_form("protect NAME", NAME)):
    """Let no kill take a player tonight."""

    name: Seated

    def apply(self, game: Game, book: Book) -> Outcome:
        return add_to_phase(game.state, book, HostAction("protect", seat_in_play(game.state, self.name)))


class Block(_WithResult, form=_form("block NAME", NAME, synonyms="roleblock")):
    """Stop whatever a player does tonight."""

    name: Seated

    def apply(self, game: Game, book: Book) -> Outcome:
        return add_to_phase(game.state, book, HostAction("block", seat_in_play(game.state, self.name)))


class Redirect(_WithResult, form=_form("redirect NAME to NAME", r"(?P<name>.+?) (?:to|onto|->) (?P<to>.+)")):
    """Send whatever one player does tonight to another."""

    name: Seated
    to: Seated

    @property
    def words(self) -> str:
        return f"redirect {self.name} to {self.to}"

    def apply(self, game: Game, book: Book) -> Outcome:
        seats = (seat_in_play(game.state, name) for name in (self.name, self.to))
        return add_to_phase(game.state, book, HostAction("redirect", next(seats), next(seats)))


class Told(_WithResult, kind="told"):
    """The record of a `tell` that is part of a result, for one of its readers."""

    name: str
    text: str

    @property
    def retraction(self) -> Retract:
        return Retract("tell", self.name)

    @property
    def words(self) -> str:
        return f"tell {self.name} with the result: {self.text}"

    def apply(self, game: Game, book: Book) -> Outcome:
        if (seat := game.state.seat_of.get(self.name)) is None:
            raise Refused(Refusal("not_in_play", name=self.name))
        return add_to_phase(game.state, book, HostAction("tell", seat, text=self.text))
