"""Daily caps on the messages to and from one contact. They end a loop with an auto-responder."""

from typing import Literal

from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import Contact
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import counts

MOST_IN_A_ROW = 20  # answers that change nothing, or questions, in a day
MOST_MAILS = 1000  # from one address in a day

Kind = Literal["answers", "questions", "others"]  # "others" are questions about a reply from an unknown address


def allowance(unit: Unit, game: Game | None, contact: Contact, kind: Kind) -> int:
    """Count one more message, and return how many may follow it. If that is negative, do not send this one."""
    left = MOST_IN_A_ROW - counts.count(unit.db, contact, kind, unit.now)
    if left == -1:
        report(unit, game, Note("capped", str(contact)))
    return left
