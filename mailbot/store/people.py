"""An index of the contacts that have a part in each game."""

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
