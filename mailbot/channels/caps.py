"""Limits on messages to and from one contact, so that an auto-responder which ignores every convention runs dry."""

from typing import Literal

from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import Contact
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import counts

MOST_IN_A_ROW = 20  # answers that change nothing, or questions, in a day
MOST_MAILS = 1000  # from one address in a day

Kind = Literal["answers", "questions", "others"]  # the last are about replies from other addresses


def allowance(unit: Unit, game: Game | None, contact: Contact, kind: Kind) -> int:
    """Count one more, and say how many may follow it. Below zero, it must not be sent."""
    left = MOST_IN_A_ROW - counts.count(unit.db, contact, kind, unit.now)
    if left == -1:
        report(unit, game, Note("capped", str(contact)))
    return left
