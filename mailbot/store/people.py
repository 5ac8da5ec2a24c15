"""Each game's people, and an index of the addresses that have a part in it."""

from typing import Any

from sqlite_utils import Database

from mailbot.model.records import Game, Person


def _rows(db: Database, game_id: int) -> list[Any]:
    return db.conn.execute("SELECT * FROM people WHERE game = ? ORDER BY place", [game_id]).fetchall()


def load(db: Database, game_id: int) -> list[Person]:
    return [_person(*row[2:]) for row in _rows(db, game_id)]


def _person(name: Any, addresses: Any, *more: Any) -> Person:
    zone, history_from, heard, last_order, spectator, quit, muted = more
    return Person(name, addresses.split(), zone, history_from, heard, last_order, spectator > 0, quit > 0, muted > 0)


def save(db: Database, game: Game) -> None:
    """Only the rows that have changed, which after most mails is one."""
    stored = _rows(db, game.id)
    rows = [(game.id, n, *(vars(p) | {"addresses": " ".join(p.addresses)}).values()) for n, p in enumerate(game.people)]
    changed = [row for n, row in enumerate(rows) if stored[n : n + 1] != [row]]
    db.conn.executemany("INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", changed)
    if len(rows) < len(stored):
        db.table("people").delete_where("game = ? AND place >= ?", [game.id, len(rows)])


def index(db: Database, game: Game) -> None:
    db.execute("DELETE FROM members WHERE game = ?", [game.id])
    addresses = {*game.host, *(address for person in game.people for address in person.addresses)}
    if game.signup:
        addresses.add("")  # anyone may write to it
    db.conn.executemany("INSERT INTO members VALUES (?, ?)", [(address, game.id) for address in addresses])


def games_of(db: Database, address: str) -> list[int]:
    """The games that an address has a part in: those that are not over, or else the latest."""
    query = "SELECT id, over FROM members JOIN games ON id = game WHERE address = ? ORDER BY id"
    rows = db.execute(query, [address]).fetchall()
    return [game for game, over in rows if not over] or [game for game, _ in rows[-1:]]


def is_playing(db: Database, address: str) -> bool:
    query = "SELECT 1 FROM members JOIN games ON id = game WHERE address = ? AND NOT over"
    return db.execute(query, [address]).fetchone() is not None


def taking_signups(db: Database) -> list[int]:
    return [
        game for (game,) in db.execute("SELECT id FROM members JOIN games ON id = game WHERE address = '' AND NOT over")
    ]
