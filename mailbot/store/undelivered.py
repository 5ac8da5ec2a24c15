"""Mail that has not reached its reader: what a game's clock waits for, what has bounced, and what is still owed."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from sqlite_utils import Database

from mailbot.store import letters
from mailbot.store.db import mark
from mailbot.store.outbox import COLUMNS, Owed, Rank, Waiting

ACCOUNT = ""  # used as the address in the row for the account itself


@dataclass(frozen=True)
class Failing:
    address: str
    since: int
    attempts: int
    error: str
    proven: bool = False  # the server has accepted other mail, so a permanent refusal of this address is believed


def failing_addresses(db: Database) -> dict[str, Failing]:
    return {row[0]: Failing(*row) for row in db.execute("SELECT * FROM failing")}


def set_failing(db: Database, failing: Failing) -> None:
    db.execute("INSERT OR REPLACE INTO failing VALUES (?, ?, ?, ?, ?)", astuple(failing))


def clear_failing(db: Database, address: str) -> None:
    db.execute("DELETE FROM failing WHERE address = ?", [address])


_RECENT = 20_000  # a bounced mail is looked for among this many of the latest mails
# Each index holds only a few rows, however many mails there have been.
_UNSENT = """(SELECT {0} FROM outbox INDEXED BY outbox_retry WHERE retry IS NOT NULL
    UNION ALL SELECT {0} FROM outbox INDEXED BY outbox_owed WHERE owed)"""


def games_concerned(db: Database, only: int | None = None) -> list[int]:
    """The games whose clock is waiting for mail to leave, or that have unsent mail for which it may have to wait."""
    waiting = f"""SELECT id AS game FROM games WHERE waiting UNION ALL SELECT game FROM {_UNSENT.format("game, tells")}
        WHERE tells AND NOT (SELECT over FROM games WHERE id = game)"""
    query = f"SELECT DISTINCT game FROM ({waiting}) {'WHERE game = ?' if only else 'ORDER BY game'}"
    return [game for (game,) in db.conn.execute(query, [only] if only else [])]


def of_game(db: Database, game: int) -> list[Waiting]:
    rows = db.execute(f"SELECT * FROM {_UNSENT.format(COLUMNS)} WHERE game = ? ORDER BY id", [game])
    return [Waiting(*row) for row in rows]


def told_since(db: Database, game: int, moment: float) -> list[tuple[Waiting, int]]:
    """The mails sent since `moment` that announce a phase or a deadline of this game, each with its time of sending."""
    query = f"SELECT {COLUMNS}, sent FROM outbox INDEXED BY outbox_tells WHERE sent >= ? AND game = ? AND tells"
    return [(Waiting(*row), sent) for *row, sent in db.execute(query, [int(moment), game])]


def explained(db: Database, game: int, summary: dict[str, Any]) -> dict[str, Any]:
    """If a game's clock is waiting, add the reason and any error from the server to its summary."""
    return summary | {"waiting": summary["waiting"] | _why_waiting(db, game)} if "waiting" in summary else summary


def _why_waiting(db: Database, game: int) -> dict[str, str]:
    mails = [mail for mail in of_game(db, game) if mail.tells]
    if not mails and (own := [letter for letter in letters.unsent(db, game) if letter.tells]):
        return {"why": "forum", "cause": own[0].error}
    if account := failing_addresses(db).get(ACCOUNT):
        return {"why": "account", "cause": account.error}
    if any(not mail.blamed and not mail.bounces for mail in mails):
        return {"why": "limit" if mark(db, "limited") else "queued", "cause": ""}
    refused = [mail for mail in mails if mail.blamed]
    if len(refused) > len(mails) - len(refused):
        return {"why": "addresses", "cause": refused[0].error or ""}
    return {"why": "bounces", "cause": ""}


def owed(db: Database) -> list[Waiting]:
    """The cards and results that failed through their address's fault, whether given up or still being retried."""
    mails = (Waiting(*row) for row in db.execute(f"SELECT * FROM {_UNSENT.format(COLUMNS)} WHERE blamed ORDER BY id"))
    return [mail for mail in mails if mail.is_vital]


def resting(db: Database) -> int:
    """How many mails have bounced, and wait to be sent again."""
    return int(db.execute("SELECT count(*) FROM outbox WHERE retry IS NOT NULL AND bounces").fetchone()[0])


def sent_as(db: Database, message_ids: Sequence[str]) -> tuple[Waiting, bytes] | None:
    """The latest mail with one of these ids, and its bytes. None if it is unsent, or its address has left the game."""
    query = f"""SELECT {COLUMNS},
            sent IS NOT NULL AND (game IS NULL OR (recipient, game) IN (SELECT address, game FROM members)), raw
        FROM outbox WHERE id > (SELECT max(id) FROM outbox) - ? AND message_id IN (SELECT value FROM json_each(?))
        ORDER BY id DESC LIMIT 1"""
    row = db.execute(query, [_RECENT, json.dumps(list(message_ids))]).fetchone()
    return (Waiting(*row[:-2]), row[-1]) if row and row[-2] else None


def again(db: Database, mail: Waiting, retry: float | None) -> None:
    """Queue a copy of a bounced mail, or with no `retry` store it as owed. The original still counts against the limit.

    The recipient could have forged the bounce, so the copy uses their share of the limit, not the results' reserve.
    """
    query = """INSERT INTO outbox
        (game, recipient, rank, message_id, queued, retry, error, raw, kind, tells, cause, blamed, bounces, owed)
        SELECT game, recipient, max(rank, :rank), message_id, queued, :retry, 'it bounced', raw, kind, tells, recipient,
            blamed OR :retry IS NULL, bounces + 1, iif(:retry IS NULL, :owed, 0) FROM outbox WHERE id = :id"""
    db.execute(query, {"rank": Rank.ANSWER, "retry": retry and int(retry), "owed": Owed.BOUNCED, "id": mail.id})


def revive(db: Database, address: str) -> None:
    """Queue the mail that an address is owed, now that the address has shown that it works."""
    db.execute("UPDATE outbox INDEXED BY outbox_owed SET retry = 0, owed = 0 WHERE owed AND recipient = ?", [address])


def revive_game(db: Database, game: int) -> None:
    db.execute("UPDATE outbox INDEXED BY outbox_owed SET retry = 0, owed = 0 WHERE owed AND game = ?", [game])


def retry_for_clocks(db: Database, retry: float) -> None:
    """Queue the refused announcements of waiting games. Such a game sends no new mail that would trigger a retry."""
    query = f"""UPDATE outbox INDEXED BY outbox_owed SET retry = ?, owed = 0
        WHERE owed AND owed = {Owed.REFUSED:d} AND tells AND game IN (SELECT id FROM games WHERE waiting)"""
    if db.conn.execute("SELECT 1 FROM outbox INDEXED BY outbox_owed WHERE owed LIMIT 1").fetchone():
        db.execute(query, [int(retry)])


def acquit(db: Database, mail: Waiting, retry: float) -> None:
    """Queue a bounced mail again, because its address was not at fault after all."""
    db.execute("UPDATE outbox SET retry = ?, owed = 0, blamed = 0 WHERE id = ?", [int(retry), mail.id])


def content(db: Database, mail: Waiting) -> tuple[str, bytes]:
    """A mail's Message-ID and bytes."""
    message_id, raw = db.execute("SELECT message_id, raw FROM outbox WHERE id = ?", [mail.id]).fetchone()
    return message_id, raw


def redirect(db: Database, mail: Waiting, address: str, raw: bytes) -> None:
    query = "UPDATE outbox SET recipient = ?, raw = ?, retry = 0, owed = 0, error = NULL WHERE id = ?"
    db.execute(query, [address, raw, mail.id])


def forget(db: Database, mail: Waiting, why: str) -> None:
    db.execute("UPDATE outbox SET retry = NULL, owed = 0, error = ? WHERE id = ?", [why, mail.id])
