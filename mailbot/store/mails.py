"""The mail that came in, and how far each folder has been read."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlite_utils import Database

from mailbot.store.db import mark, marks_under, set_mark

# The fate of a mail whose game also uses a channel that is broken. An earlier order may lie unread there.
PARKED = "parked"
_UNFETCHED = "unfetched:"


@dataclass(frozen=True)
class Position:
    name: str
    validity: int
    last_uid: int
    since: int  # the arrival time of the newest mail from before the first game
    rereading: bool = False  # the UIDs have changed, so only `since` tells old mail from new


def positions(db: Database) -> dict[str, Position]:
    return {row[0]: Position(*row) for row in db.execute("SELECT * FROM folders")}


def set_position(db: Database, position: Position) -> None:
    query = """INSERT INTO folders VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET validity = excluded.validity,
        last_uid = excluded.last_uid, since = excluded.since, rereading = excluded.rereading"""
    db.conn.execute(query, tuple(vars(position).values()))


def remember_old(db: Database, keys: Iterable[str]) -> None:
    """Mail from before the first game gets a new UID when it is moved, and must still be known as old."""
    db.conn.executemany("INSERT OR IGNORE INTO marks VALUES (?, 1)", [(f"old:{key}",) for key in keys])


def is_old(db: Database, key: str) -> bool:
    return mark(db, f"old:{key}") is not None


def failed_fetches(db: Database) -> dict[str, int]:
    """How many times in a row the fetch of each mail has failed, keyed by its folder and UID."""
    return marks_under(db, _UNFETCHED)


def set_failed_fetches(db: Database, place: str, tries: int | None) -> None:
    set_mark(db, _UNFETCHED + place, tries)


def is_known(db: Database, fingerprint: str) -> bool:
    return db.execute("SELECT 1 FROM mails WHERE fingerprint = ?", [fingerprint]).fetchone() is not None


def add(db: Database, fingerprint: str, arrived: int, sender: str, game: int | None, fate: str, raw: bytes) -> int:
    values = [fingerprint, arrived, sender, game, fate, raw]
    return db.execute("INSERT INTO mails VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def stored(db: Database, mail: int) -> tuple[str, bytes]:
    """A stored mail's sender and bytes."""
    row = db.table("mails").get(mail)
    return row["sender"], row["raw"]


def parked(db: Database) -> list[tuple[int, int, int]]:
    """The id, the game and the arrival time of each parked mail, the oldest first."""
    return db.execute(f"SELECT id, game, arrived FROM mails WHERE fate = '{PARKED}' ORDER BY arrived, id").fetchall()


def set_fate(db: Database, mail: int, fate: str) -> None:
    db.execute("UPDATE mails SET fate = ? WHERE id = ?", [fate, mail])
