"""Limits on mail to and from one address, so that a responder which ignores every convention runs dry."""

from __future__ import annotations

from typing import Literal

from mailbot.hosting.unit import Step
from mailbot.model.records import Game, Note
from mailbot.store import keys

MOST_IN_A_ROW = 20  # answers that change nothing, or questions, in a day
MOST_MAILS = 1000  # from one address in a day

Kind = Literal["answers", "questions"]


def allowance(step: Step, game: Game | None, address: str, kind: Kind) -> int:
    """Count one more, and say how many may follow it. Below zero, it must not be sent."""
    left = MOST_IN_A_ROW - keys.count(step.db, address, kind, step.now)
    if left == -1:
        step.note(game, Note("capped", address))
    return left


def is_capped(step: Step, address: str) -> bool:
    return keys.counted(step.db, address, "answers", step.now) >= MOST_IN_A_ROW


def answer_allowance(step: Step, game: Game, address: str, *, changed: bool) -> int:
    if changed:
        keys.reset(step.db, address, "answers")
        return MOST_IN_A_ROW
    return allowance(step, game, address, "answers")
