"""Mail that is ready to leave. It is queued in the transaction that causes it, and sent later."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

from sqlite_utils import Database

from mailbot.store.echoes import gist

ERASED = "nobody@erased.invalid"  # stands for every address of an erased game
_OVER_QUOTA = "over the sending limit"


class Rank(IntEnum):
    """What goes first when not everything can."""

    RESULT = 0
    ANSWER = 1
    CHATTER = 2


@dataclass(frozen=True)
class Waiting:
    id: int
    game: int | None
    recipient: str
    rank: int
    queued: int
    attempts: int


def queue(db: Database, game: int | None, recipient: str, rank: Rank, message_id: str, now: float, raw: bytes) -> None:
    if recipient == ERASED:
        return
    db.execute(
        "INSERT INTO outbox (game, recipient, rank, message_id, queued, retry, raw) VALUES (?, ?, ?, ?, ?, 0, ?)",
        [game, recipient, rank, message_id, int(now), raw],
    )


def ready(db: Database, now: float, longest_wait: int) -> list[Waiting]:
    """A retry further off than any wait was set before the clock jumped back, and is due too.

    Mail that the provider's limit stopped is ready whenever any is, so that nothing newer takes its place.
    """
    query = """SELECT id, game, recipient, rank, queued, attempts, retry <= ? OR retry > ?, error = ?
        FROM outbox WHERE retry IS NOT NULL"""
    rows = sorted(db.execute(query, [now, now + longest_wait, _OVER_QUOTA]))
    return [Waiting(*row[:6]) for row in rows if row[6] or row[7]] if any(row[6] for row in rows) else []


def next_retries(db: Database) -> dict[int, int]:
    """For each rank that has mail waiting, when the first of it may be tried."""
    return dict(db.execute("SELECT rank, min(retry) FROM outbox WHERE retry IS NOT NULL GROUP BY rank").fetchall())


def sent_within(db: Database, now: float, span: int) -> list[int]:
    """When each mail left that still counts against a limit, the latest first."""
    # Those far in the future left before the clock jumped back.
    query = "SELECT sent FROM outbox WHERE sent > ? AND sent <= ? ORDER BY sent DESC"
    return [sent for (sent,) in db.execute(query, [now - span, now + span])]


def running_games(db: Database) -> dict[int, int]:
    """Each game that is not over, and the most mails that the end of a phase takes."""
    query = "SELECT id, (SELECT count(*) FROM members WHERE game = games.id) FROM games WHERE NOT over"
    return dict(db.execute(query).fetchall())


def raw(db: Database, mail: Waiting) -> bytes | None:
    row = db.execute("SELECT raw FROM outbox WHERE id = ? AND retry IS NOT NULL", [mail.id]).fetchone()
    return bytes(row[0]) if row else None


def record_sent(db: Database, mail: Waiting, raw: bytes, now: float) -> None:
    values = [math.ceil(now), gist(raw), mail.id]  # rounded up, so that no limit is overstepped by part of a second
    db.execute("UPDATE outbox SET retry = NULL, sent = ?, gist = ?, error = NULL, raw = x'' WHERE id = ?", values)


def hold_all(db: Database, retry: float) -> None:
    """The provider takes no more for now, from anyone's mail."""
    db.execute("UPDATE outbox SET retry = ?, error = ? WHERE retry IS NOT NULL", [int(retry), _OVER_QUOTA])


def record_failure(db: Database, mail: Waiting, error: str, retry: float | None) -> None:
    values = [retry and int(retry), error, mail.id]
    db.execute("UPDATE outbox SET retry = ?, error = ?, attempts = attempts + 1 WHERE id = ?", values)
