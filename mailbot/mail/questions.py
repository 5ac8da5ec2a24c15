"""Hold a mail, and ask the address that it claims to be from."""

from __future__ import annotations

from typing import Any, Literal

from mailbot.hosting.unit import Step
from mailbot.mail.caps import allowance
from mailbot.mail.read.mail import Mail
from mailbot.model.records import Game
from mailbot.store import keys
from mailbot.store.keys import Question
from mailbot.store.outbox import Rank

_QUOTED = 2000


def hold(
    step: Step, game: Game | None, mail: Mail, arrived: int, kind: Literal["sender", "game", "join"], **values: Any
) -> None:
    address = mail.sender or ""
    if allowance(step, game, address, "questions") < 0:
        return
    # All that a `yes` would set going must be shown, so a long mail is not held at all.
    values |= {"written": mail.text[:_QUOTED], "subject": mail.subject, "too_long": len(mail.text) > _QUOTED}
    token = step.post(game, address, f"question_{kind}", Rank.ANSWER, mail, values | {"over_limit": mail.over_limit})
    if not values["too_long"] and not mail.over_limit:
        keys.ask(step.db, Question(token, kind, arrived, mail.stored))
