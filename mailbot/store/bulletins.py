"""The bot's own posts. A post is open until the forum has accepted it, or the list has sent it back."""

from dataclasses import astuple, dataclass

from sqlite_utils import Database

from mailbot.model.values import Venue
from mailbot.store.codec import decode, encode


@dataclass(frozen=True)
class Outgoing:
    game: int
    notice: int
    turn: int
    token: str  # identifies the post when it is read back; it is public, and proves nothing
    queued: int
    venue: Venue
    subject: str = ""
    text: str = ""
    mail: int | None = None  # for a list, the id of its mail in the outbox
    about: str = ""  # as in its bulletin, or "talk" for a count that has players' words in it
    after: int | None = None  # set once it has been tried: if it arrived, it comes after the post with this number
    retry: int = 0


_COLUMNS = "game, notice, turn, token, queued, venue, subject, text, mail, about, after, retry"


def add(db: Database, post: Outgoing) -> None:
    values = list(astuple(post))
    values[5] = encode(Venue, post.venue)
    db.execute(f"INSERT INTO bulletins ({_COLUMNS}, open) VALUES ({', '.join('?' * len(values))}, 1)", values)


def _where(db: Database, condition: str, *values: object) -> list[Outgoing]:
    query = f"SELECT {_COLUMNS} FROM bulletins WHERE {condition} ORDER BY id"
    rows = db.conn.execute(query, values).fetchall()
    return [Outgoing(*row[:5], decode(Venue, row[5]), *row[6:]) for row in rows]  # type: ignore[call-arg]


def for_forums(db: Database) -> list[Outgoing]:
    return _where(db, "open AND mail IS NULL")


def not_back(db: Database, sent_by: float) -> list[Outgoing]:
    """The list posts that have not come back, although their mail was sent by `sent_by` or has been given up."""
    gone = "SELECT 1 FROM outbox WHERE outbox.id = mail AND retry IS NULL AND coalesce(sent, 0) <= ?"
    return _where(db, f"open AND EXISTS ({gone})", sent_by)


def first_of_phase(db: Database, game: int, turn: int, venue: Venue) -> Outgoing | None:
    return next((post for post in _where(db, "game = ? AND turn = ?", game, turn) if post.venue == venue), None)


def note_try(db: Database, post: Outgoing, after: int | None) -> None:
    db.execute("UPDATE bulletins SET after = ? WHERE open AND token = ?", [after, post.token])


def put_off(db: Database, post: Outgoing, retry: float) -> None:
    db.execute("UPDATE bulletins SET retry = ? WHERE open AND token = ?", [int(retry), post.token])


def close(db: Database, token: str) -> None:
    db.execute("UPDATE bulletins SET open = 0, text = '' WHERE open AND token = ?", [token])


def drop_outdated(db: Database, game: int) -> None:
    """Delete a game's counts and rosters that have not been tried, since a newer one follows."""
    query = "DELETE FROM bulletins WHERE open AND game = ? AND about IN ('count', 'roster') AND after IS NULL"
    db.execute(query, [game])


def doubt_all(db: Database) -> None:
    """Mark every open post as tried, so that the forum is searched for it before it is sent."""
    db.execute("UPDATE bulletins SET after = 0 WHERE open AND after IS NULL")


def withdraw(db: Database, notice: int) -> bool:
    """Delete those of a notice's posts that have not left. Return whether there were any."""
    unsent = "DELETE FROM outbox WHERE retry IS NOT NULL AND id IN (SELECT mail FROM bulletins WHERE notice = ?)"
    db.execute(unsent, [notice])
    query = """DELETE FROM bulletins WHERE notice = ? AND open AND after IS NULL
        AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.id = mail)"""
    return db.execute(query, [notice]).rowcount > 0
