"""Limits on mail to and from one address, so that a responder which ignores every convention runs dry."""

from typing import Literal

from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import keys

MOST_IN_A_ROW = 20  # answers that change nothing, or questions, in a day
MOST_MAILS = 1000  # from one address in a day

Kind = Literal["answers", "questions", "others"]  # the last are about replies from other addresses


def allowance(unit: Unit, game: Game | None, address: str, kind: Kind) -> int:
    """Count one more, and say how many may follow it. Below zero, it must not be sent."""
    left = MOST_IN_A_ROW - keys.count(unit.db, address, kind, unit.now)
    if left == -1:
        report(unit, game, Note("capped", address))
    return left


def answer_allowance(unit: Unit, game: Game, address: str, *, changed: bool) -> int:
    if changed:
        keys.reset(unit.db, address, "answers")
        return MOST_IN_A_ROW
    return allowance(unit, game, address, "answers")
