"""`replace`. It stands apart from the other rulings because the bot gives it too, when a player quits or goes quiet."""

from dataclasses import replace
from typing import Literal

from engine import rulings
from engine.limits import reserved_backups
from engine.orders import Book
from engine.phases import Outcome
from mailbot.hosting.rulings import Prepared, outcome_of, prepare
from mailbot.model.commands import Form, Seated
from mailbot.model.records import Game
from mailbot.model.rulings import Undoable

_REPLACE = Form(
    "replace NAME with BACKUP",
    r"(?P<name>.+?)(?: (?:with|by) (?P<backup>.+))?",
    "rulings",
    secretless=True,
    hints="sub swap substitute seat spot",
)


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


@prepare.register
def _name_the_backup(ruling: Replace, game: Game) -> Prepared:
    """The record names them, since the next backup may be someone else after an undo."""
    backup = ruling.backup or next(iter(spare_backups(game) or game.state.backups), "")
    return Prepared(replace(ruling, backup=backup), game.setup)


@outcome_of.register
def _replace(ruling: Replace, game: Game, book: Book, prepared: Prepared) -> Outcome:
    state, name, backup = game.state, ruling.name, ruling.backup
    if state.former.get(backup, -1) == state.seat_of.get(name):
        # Someone who has left a seat knows its secrets, so that seat alone can be theirs again.
        former = {other: seat for other, seat in state.former.items() if other != backup}
        state = replace(state, former=former, backups=(backup, *state.backups))
    return rulings.substitute(state, book, name, backup or None, ruling.why)


def spare_backups(game: Game) -> list[str]:
    """Those who may be given a seat without the host's word."""
    setup, waiting = game.setup, game.state.backups
    if setup.rules.special_backup:
        return [name for name in waiting if name not in game.first_backups[:1]]
    return list(waiting[: max(0, len(waiting) - reserved_backups(setup, game.state))])
