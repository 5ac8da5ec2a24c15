"""Mail that is ready to leave. It is queued in the transaction that causes it, and sent later.

A mail is waiting while its row has a `retry` time. With neither `retry` nor `sent`, it has been given up. A card or
result that was given up is `owed`: it is kept, and sent if its address works again.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from sqlite_utils import Database

from mailbot.store.db import mark, set_mark

LONGEST_REST = 12 * 3600  # the longest wait before a bounced mail is sent again


class Rank(IntEnum):
    """A mail's priority when not all mail can be sent at once. The lowest goes first."""

    RESULT = 0
    ANSWER = 1
    CHATTER = 2


class Tells(IntEnum):
    """What a mail announces. The game's clock waits until a new deadline or a phase's opening has been sent."""

    NOTHING = 0
    DEADLINE = 1
    OPENING = 2


class Owed(IntEnum):
    """Why a card or a result was given up."""

    NO = 0
    REFUSED = 1  # it is tried again with each later mail to its address
    BOUNCED = 2  # it is not retried: the server would accept it again, whether or not the address works


@dataclass(frozen=True)
class Label:
    kind: str = ""  # its template
    tells: int = Tells.NOTHING
    cause: str = ""  # whose share of a sending limit it uses


@dataclass(frozen=True)
class Waiting:
    id: int
    game: int | None
    recipient: str
    rank: int
    queued: int
    attempts: int
    kind: str
    tells: int
    cause: str
    blamed: bool  # it has failed through its address's fault, and so holds up no clock
    bounces: int
    owed: int
    error: str | None

    @property
    def is_vital(self) -> bool:
        return self.tells == Tells.OPENING or self.kind in _VITAL


_VITAL = ("opening", "card", "phase", "ruling", "closing", "host_opening", "digest")
COLUMNS = "id, game, recipient, rank, queued, attempts, kind, tells, cause, blamed, bounces, owed, error"


def queue(
    db: Database, game: int | None, to: str, rank: Rank, message_id: str, now: float, raw: bytes, label: Label
) -> int:
    query = """INSERT INTO outbox (game, recipient, rank, message_id, queued, retry, raw, kind, tells, cause)
        VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?, ?)"""
    values = [game, to, rank, message_id, int(now), raw, label.kind, label.tells, label.cause]
    return db.conn.execute(query, values).lastrowid or 0


def unsent(db: Database, before: float = math.inf, game: int | None = None) -> tuple[int, int]:
    """The number of waiting mails that were queued before `before`, and when the oldest was queued."""
    query = """SELECT count(*), min(queued) FROM outbox
        WHERE retry IS NOT NULL AND queued < ? AND (? IS NULL OR game = ?)"""
    count, oldest = db.execute(query, [before, game, game]).fetchone()
    return count, oldest or 0


def give_up(db: Database, why: str, game: int | None = None, recipient: str = "") -> None:
    """Give up for good on every unsent mail, or only on one game's mail to one address."""
    query = """UPDATE outbox SET retry = NULL, owed = 0, error = ?
        WHERE (retry IS NOT NULL OR owed) AND (? IS NULL OR game = ? AND recipient = ?)"""
    db.execute(query, [why, game, game, recipient])


def ready(db: Database, now: float, longest_wait: int, *, together: bool = False) -> list[Waiting]:
    """The mails that are due. A retry beyond the longest wait was set before the clock jumped back, and is due too.

    When one mail to an address is due, all its mail is, to keep the order. With `together`, everyone's mail is, so that
    newer mail cannot displace what the account could not send. A bounced mail always waits for its own retry time.
    """
    query = f"""SELECT {COLUMNS}, retry <= :now OR retry > :now + iif(bounces, :rest, :wait)
        FROM outbox WHERE retry IS NOT NULL"""
    rows = db.execute(query, {"now": now, "rest": LONGEST_REST, "wait": longest_wait})
    mails = [(Waiting(*row), due) for *row, due in rows]
    if not (addresses := {mail.recipient for mail, due in mails if due}):
        return []
    found = [mail for mail, due in mails if due or (not mail.bounces and (together or mail.recipient in addresses))]
    query = f"SELECT {COLUMNS} FROM outbox INDEXED BY outbox_owed WHERE owed AND owed = {Owed.REFUSED:d}"
    found += [Waiting(*row) for row in db.execute(query) if row[2] in addresses]
    return sorted(found, key=lambda mail: mail.id)


def next_retries(db: Database) -> list[tuple[int, str, int]]:
    """For each rank and cause that has mail waiting, when the first of it may be tried."""
    query = "SELECT rank, cause, min(retry) FROM outbox WHERE retry IS NOT NULL GROUP BY rank, cause"
    return db.execute(query).fetchall()


def sent_within(db: Database, now: float, span: int) -> list[tuple[int, int, str]]:
    """The time, rank and cause of each mail that still counts against a limit, the latest first."""
    # Those far in the future left before the clock jumped back.
    query = "SELECT sent, rank, cause FROM outbox WHERE sent > ? AND sent <= ? ORDER BY sent DESC"
    return db.execute(query, [now - span, now + span]).fetchall()


def running_games(db: Database) -> dict[int, int]:
    """For each game that is not over, its number of contacts, which is the most mails that a phase's end needs."""
    query = "SELECT id, (SELECT count(*) FROM members WHERE game = games.id) FROM games WHERE NOT over"
    return dict(db.execute(query).fetchall())


def raw(db: Database, mail: Waiting) -> bytes | None:
    row = db.conn.execute("SELECT raw FROM outbox WHERE id = ? AND (retry IS NOT NULL OR owed)", [mail.id]).fetchone()
    return bytes(row[0]) if row else None


def sent_to(db: Database, addresses: Sequence[str], most: int) -> list[tuple[int | None, str, bytes]]:
    """The game, Message-ID and stored bytes of each mail to these addresses, the latest first."""
    query = """SELECT game, message_id, raw FROM outbox
        WHERE recipient IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?"""
    return db.execute(query, [json.dumps(list(addresses)), most]).fetchall()


def kept_of(db: Database, token: str) -> bytes:
    """The stored bytes of the mail whose Message-ID holds this token."""
    row = db.execute("SELECT raw FROM outbox WHERE instr(message_id, ?) ORDER BY id DESC LIMIT 1", [token]).fetchone()
    return bytes(row[0]) if row else b""


def record_sent(db: Database, mail_id: int, now: float) -> None:
    values = [math.ceil(now), mail_id]  # rounded up, so that no limit is overstepped by part of a second
    db.conn.execute("UPDATE outbox SET retry = NULL, sent = ?, error = NULL, owed = 0 WHERE id = ?", values)


def sent_before(db: Database, moment: float) -> Iterator[tuple[int, bytes]]:
    """The id and bytes of each mail that was sent by `moment`, except those that an earlier call has yielded."""
    query = "SELECT id, sent FROM outbox WHERE sent > ? AND sent <= ? ORDER BY sent"
    rows = db.execute(query, [mark(db, "trimmed") or 0, moment]).fetchall()
    for mail_id, _ in rows:
        yield mail_id, db.execute("SELECT raw FROM outbox WHERE id = ?", [mail_id]).fetchone()[0]
    if rows:
        set_mark(db, "trimmed", rows[-1][1])


def keep_only(db: Database, mail_id: int, kept: bytes) -> None:
    db.execute("UPDATE outbox SET raw = ? WHERE id = ?", [kept, mail_id])


def record_refusal(db: Database, mail: Waiting, error: str) -> None:
    """Count a refusal, without yet blaming the address or the account."""
    db.execute("UPDATE outbox SET error = ?, attempts = attempts + 1 WHERE id = ?", [error, mail.id])


def hold_all(db: Database, retry: float) -> None:
    """Put off every waiting mail until `retry`, because the account cannot send at all."""
    query = "UPDATE outbox SET retry = iif(bounces, max(retry, :retry), :retry) WHERE retry IS NOT NULL"
    db.execute(query, {"retry": int(retry)})


def blame(db: Database, mail: Waiting, error: str, retry: float | None) -> None:
    """Record that a mail failed through its address's fault. With no `retry`, it is given up."""
    values = [retry and int(retry), error, Owed.REFUSED if retry is None and mail.is_vital else Owed.NO, mail.id]
    query = "UPDATE outbox SET retry = ?, error = ?, owed = ?, blamed = 1 WHERE id = ? AND (retry IS NOT NULL OR owed)"
    db.execute(query, values)


def drop_superseded(db: Database, kinds: Sequence[str], kept: int) -> None:
    """Of each person's waiting mail of these kinds to each address, keep only the latest `kept`."""
    query = """UPDATE outbox SET retry = NULL, error = 'superseded' WHERE id IN (SELECT id FROM (
        SELECT id, row_number() OVER (PARTITION BY game, cause, recipient, kind ORDER BY id DESC) AS age FROM outbox
        WHERE retry IS NOT NULL AND kind IN (SELECT value FROM json_each(?))) WHERE age > ?)"""
    db.execute(query, [json.dumps(list(kinds)), kept])


def withdraw(db: Database, mail_id: int) -> bool:
    """Delete a mail unless it has left. Says whether it was deleted."""
    return db.execute("DELETE FROM outbox WHERE (retry IS NOT NULL OR owed) AND id = ?", [mail_id]).rowcount > 0
