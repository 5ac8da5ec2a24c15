"""`replace`. It stands apart from the other rulings because the bot gives it too, when a player quits or goes quiet."""

from dataclasses import replace
from typing import Literal, Self

from engine import rulings
from engine.limits import reserved_backups
from engine.orders import Book
from engine.phases import Outcome
from mailbot.model.commands import Form, Seated
from mailbot.model.records import Game
from mailbot.model.rulings import Undoable

_PATTERN = r"(?P<name>.+?)(?: (?:with|by) (?P<backup>.+))?"
_REPLACE = Form("replace NAME with BACKUP", _PATTERN, "rulings", secretless=True, hints="sub swap substitute seat spot")


class Replace(Undoable, form=_REPLACE):
    """Give a seat to a backup."""

    name: Seated
    backup: Seated = ""  # the next, if none is named
    why: Literal["host", "quit", "inactive"] = "host"

    @property
    def detail(self) -> str:
        return self.backup

    @property
    def is_hosts_own(self) -> bool:
        return self.why == "host"

    def prepare(self, game: Game) -> Self:
        """Name the backup in the record, since the next backup may be someone else after an undo."""
        return replace(self, backup=self.backup or next(iter(spare_backups(game) or game.state.backups), ""))

    def apply(self, game: Game, book: Book) -> Outcome:
        state = game.state
        if state.former.get(self.backup, -1) == state.seat_of.get(self.name):
            # Someone who has left a seat knows its secrets, so they may return to that seat and to no other.
            former = {name: seat for name, seat in state.former.items() if name != self.backup}
            state = replace(state, former=former, backups=(self.backup, *state.backups))
        return rulings.substitute(state, book, self.name, self.backup or None, self.why)


def spare_backups(game: Game) -> list[str]:
    """The backups who may be given a seat automatically, since the setup does not reserve them."""
    setup, waiting = game.setup, game.state.backups
    if setup.rules.special_backup:
        return [name for name in waiting if name not in game.first_backups[:1]]
    return list(waiting[: max(0, len(waiting) - reserved_backups(setup, game.state))])
