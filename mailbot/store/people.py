"""What is stored by contact: the games that each has a part in, and its daily counts of messages."""

from sqlite_utils import Database

from mailbot.model.contacts import Contact, thread_contact
from mailbot.model.records import Game

_ANYONE = Contact("", "")  # listed for a game that takes sign-ups
_GAMES_OF = "FROM members JOIN games ON id = game WHERE (channel, address) = (?, ?)"


def index(db: Database, game: Game) -> None:
    """Call this whenever a game's people or their contacts change."""
    contacts = {*game.contacts, *([_ANYONE] if game.signup else [])}
    db.execute("DELETE FROM members WHERE game = ?", [game.id])
    db.conn.executemany("INSERT INTO members VALUES (?, ?, ?)", [(*contact, game.id) for contact in contacts])


def games_of(db: Database, contact: Contact) -> list[int]:
    """The games that a contact has a part in: those that are not over, or else the latest."""
    rows = db.execute(f"SELECT id, over {_GAMES_OF} ORDER BY id", contact).fetchall()
    return [game for game, over in rows if not over] or [game for game, _ in rows[-1:]]


def every_game_of(db: Database, contact: Contact) -> dict[int, str]:
    """All of a contact's games, finished ones too, each with its folded name."""
    return dict(db.execute(f"SELECT id, name {_GAMES_OF} ORDER BY id", contact).fetchall())


def is_playing(db: Database, contact: Contact) -> bool:
    return db.execute(f"SELECT 1 {_GAMES_OF} AND NOT over", contact).fetchone() is not None


def taking_signups(db: Database) -> dict[int, str]:
    """The games that take sign-ups, each with its folded name."""
    return dict(db.execute(f"SELECT id, name {_GAMES_OF} AND NOT over", _ANYONE).fetchall())


def channels_of(db: Database, game: int) -> set[str]:
    """The channels that a game uses: those of its people, and that of its thread."""
    used = {name for (name,) in db.execute("SELECT channel FROM members WHERE game = ? AND channel != ''", [game])}
    (thread,) = db.execute("SELECT thread FROM games WHERE id = ?", [game]).fetchone()
    return used | {thread_contact(thread).channel} if thread else used


_DAY = 86_400


def count_message(db: Database, contact: Contact | str, kind: str, now: float) -> int:
    """Count one more, and return the total for the day that began with the first."""
    query = """
        INSERT INTO counts VALUES (:address, :kind, 1, :now) ON CONFLICT DO UPDATE SET
        total = CASE WHEN abs(:now - since) < :day THEN total + 1 ELSE 1 END,
        since = CASE WHEN abs(:now - since) < :day THEN since ELSE :now END
        RETURNING total"""
    values = {"address": str(contact), "kind": kind, "now": int(now), "day": _DAY}
    return int(db.conn.execute(query, values).fetchall()[0][0])


def reset_count(db: Database, contact: Contact | str, kind: str) -> None:
    db.execute("DELETE FROM counts WHERE address = ? AND kind = ?", [str(contact), kind])
