"""Each game's people, and an index of the addresses that have a part in it."""

import secrets
from dataclasses import replace

from sqlite_utils import Database

from mailbot.model.records import Game, Person


def _copy(person: Person) -> Person:
    return replace(person, addresses=list(person.addresses))


def load(db: Database, game: Game) -> None:
    rows = db.conn.execute("SELECT * FROM people WHERE game = ? ORDER BY place", [game.id])
    game.people = [
        Person(name, addresses.split(), zone, history_from, heard, last_order, *map(bool, flags))
        for _, _, name, addresses, zone, history_from, heard, last_order, *flags in rows
    ]
    game.stored_people = list(map(_copy, game.people))


def save(db: Database, game: Game) -> None:
    """Only the rows that have changed, which after most mails is one."""
    stored = game.stored_people
    for place, person in enumerate(game.people):
        if place >= len(stored) or vars(stored[place]) != vars(person):
            row = [game.id, place, *(vars(person) | {"addresses": " ".join(person.addresses)}).values()]
            db.conn.execute("INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            stored[place : place + 1], game.people_stamp = [_copy(person)], secrets.randbits(62)
    if len(game.people) < len(stored):
        db.table("people").delete_where("game = ? AND place >= ?", [game.id, len(game.people)])
        game.stored_people, game.people_stamp = stored[: len(game.people)], secrets.randbits(62)


def index(db: Database, game: Game) -> None:
    db.execute("DELETE FROM members WHERE game = ?", [game.id])
    addresses = {address for own in (game.host, *game.cohosts, *(p.addresses for p in game.people)) for address in own}
    if game.signup:
        addresses.add("")  # anyone may write to it
    db.conn.executemany("INSERT INTO members VALUES (?, ?)", [(address, game.id) for address in addresses])


def games_of(db: Database, address: str) -> list[int]:
    """The games that an address has a part in: those that are not over, or else the latest."""
    query = "SELECT id, over FROM members JOIN games ON id = game WHERE address = ? ORDER BY id"
    rows = db.execute(query, [address]).fetchall()
    return [game for game, over in rows if not over] or [game for game, _ in rows[-1:]]


def every_game_of(db: Database, address: str) -> dict[int, str]:
    """The same with those that are over, each with its folded name."""
    query = "SELECT id, name FROM members JOIN games ON id = game WHERE address = ? ORDER BY id"
    return dict(db.conn.execute(query, [address]).fetchall())


def is_playing(db: Database, address: str) -> bool:
    query = "SELECT 1 FROM members JOIN games ON id = game WHERE address = ? AND NOT over"
    return db.execute(query, [address]).fetchone() is not None


def taking_signups(db: Database) -> list[int]:
    return [
        game for (game,) in db.execute("SELECT id FROM members JOIN games ON id = game WHERE address = '' AND NOT over")
    ]
