"""Daily counts of messages for each contact, which the caps on floods and loops use."""

from sqlite_utils import Database

from mailbot.model.contacts import Contact

_DAY = 86_400


def count(db: Database, contact: Contact | str, kind: str, now: float) -> int:
    """Count one more, and return the total for the day that began with the first."""
    query = """
        INSERT INTO counts VALUES (:address, :kind, 1, :now) ON CONFLICT DO UPDATE SET
        total = CASE WHEN abs(:now - since) < :day THEN total + 1 ELSE 1 END,
        since = CASE WHEN abs(:now - since) < :day THEN since ELSE :now END
        RETURNING total"""
    values = {"address": str(contact), "kind": kind, "now": int(now), "day": _DAY}
    return int(db.conn.execute(query, values).fetchall()[0][0])


def reset(db: Database, contact: Contact | str, kind: str) -> None:
    db.execute("DELETE FROM counts WHERE address = ? AND kind = ?", [str(contact), kind])
