"""Load and save games, their history and the host's notes."""

from __future__ import annotations

import json
from datetime import datetime
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from engine.book import all_final, missing
from engine.orders import spelled
from engine.setup import Setup
from mailbot.files.shape import adapter
from mailbot.model.records import Entry, Game, Note, Record, Resolved
from mailbot.model.words import fold

_setups: dict[str, Setup] = {}  # by the hash of their text, so one cache can serve any database
# Games as they were last saved, to spare parsing them again. One is handed out once, and only if the row still
# has the same text, so a rollback or another process's write cannot leave a stale one in use.
_saved: dict[int, tuple[str, Game]] = {}
_MOST_SAVED = 1000


def store_setup(db: Database, setup: Setup) -> str:
    body = adapter(Setup).dump_json(setup)
    key = sha256(body).hexdigest()
    db.execute("INSERT OR IGNORE INTO setups VALUES (?, ?)", [key, body.decode()])
    return key


def setup_text(db: Database, key: str) -> str:
    return str(db.execute("SELECT body FROM setups WHERE id = ?", [key]).fetchone()[0])


def load(db: Database, game_id: int) -> Game:
    text = db.conn.execute("SELECT record FROM games WHERE id = ?", [game_id]).fetchone()[0]
    saved_text, saved = _saved.pop(game_id, ("", None))
    if saved and saved_text == text:
        return saved
    record = adapter(Record).validate_json(text)
    if record.setup_id not in _setups:
        _setups[record.setup_id] = adapter(Setup).validate_json(setup_text(db, record.setup_id))
    return Game(**vars(record), id=game_id, setup=_setups[record.setup_id])


def named(db: Database, name: str) -> int | None:
    row = db.execute("SELECT id FROM games WHERE name = ?", [fold(name)]).fetchone()
    return int(row[0]) if row else None


def folded_names(db: Database, ids: list[int]) -> dict[int, str]:
    return {key: db.execute("SELECT name FROM games WHERE id = ?", [key]).fetchone()[0] for key in ids}


def names(db: Database, ids: list[int]) -> list[str]:
    return [load(db, key).name for key in ids]


def add(db: Database, game: Game) -> None:
    game.id = db.execute("INSERT INTO games VALUES (NULL, ?, 0, NULL, 0, '', '')", [fold(game.name)]).lastrowid or 0
    game.last_note = db.execute("SELECT coalesce(max(id), 0) FROM notes").fetchone()[0]
    index_addresses(db, game)


def index_addresses(db: Database, game: Game) -> None:
    db.execute("DELETE FROM members WHERE game = ?", [game.id])
    addresses = {*game.host, *(address for person in game.people for address in person.addresses)}
    if game.signup:
        addresses.add("")  # anyone may write to it
    db.conn.executemany("INSERT INTO members VALUES (?, ?)", [(address, game.id) for address in addresses])


def save(db: Database, game: Game) -> None:
    """The game must not be changed after this: it may be what the next `load` returns."""
    text = adapter(Record).dump_json(game).decode()
    due = min([*game.timer.alarms.values(), *[game.timer.deadline] * game.ticking], default=None)
    hurry = (game.running and game.timer.forced) or (game.ticking and all_final(game.state, game.book))
    db.conn.execute(
        "UPDATE games SET over = ?, due = ?, hurry = ?, summary = ?, record = ? WHERE id = ?",
        [game.state.over, due, hurry, json.dumps(summary(game)), text, game.id],
    )
    if len(_saved) < _MOST_SAVED:
        _saved[game.id] = text, game


def summary(game: Game) -> dict[str, Any]:
    setup, state, book = game.setup, game.state, game.book
    deadline = datetime.fromtimestamp(game.timer.deadline, ZoneInfo(game.clock.timezone))
    return {
        "name": game.name,
        "phase": str(state.phase) if state.seats else None,
        "deadline": deadline.isoformat() if game.running else None,
        "in_play": game.players,
        "backups": state.backups,
        "orders": spelled(setup, state, book.now),
        "early": spelled(setup, state, book.early),
        "missing": [state.name(seat) for seat in missing(setup, state, book)] if game.running else [],
        "paused": game.timer.paused is not None,
        "held": game.timer.held,
        "over": state.over,
        "winners": state.winners,
    }


def of_address(db: Database, address: str) -> list[int]:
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


def readdress(db: Database, game: Game, old: list[str]) -> None:
    """Send nothing more to addresses that are no longer a player's."""
    query = (
        "UPDATE outbox SET retry = NULL, error = 'readdressed' WHERE retry IS NOT NULL AND game = ? AND recipient = ?"
    )
    db.conn.executemany(query, [(game.id, address) for address in old])


def due_by(db: Database, moment: float) -> list[int]:
    return [game for (game,) in db.execute("SELECT id FROM games WHERE due <= ? ORDER BY due, id", [moment])]


def next_due(db: Database) -> int | None:
    due: int | None = db.execute("SELECT min(due) FROM games WHERE due IS NOT NULL").fetchone()[0]
    return due


def in_a_hurry(db: Database) -> list[int]:
    return [game for (game,) in db.execute("SELECT id FROM games WHERE hurry")]


def add_entry(db: Database, game: Game, arrived: int, entry: Entry) -> int:
    values = [game.id, game.state.turn, arrived, adapter(Entry).dump_json(entry, exclude_defaults=True).decode()]
    return db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values).lastrowid or 0


def entries(db: Database, game: Game) -> list[tuple[int, Entry]]:
    rows = db.execute(
        "SELECT id, body FROM entries WHERE game = ? AND turn = ? ORDER BY arrived, id", [game.id, game.state.turn]
    )
    return [(key, adapter(Entry).validate_json(body)) for key, body in rows]


def add_phase(db: Database, game: Game, phase: Resolved) -> None:
    db.execute("INSERT INTO phases (game, body) VALUES (?, ?)", [game.id, adapter(Resolved).dump_json(phase).decode()])


def undo_phase(db: Database, game: Game, turn: int) -> None:
    db.execute(
        "UPDATE phases SET undone = 1 WHERE id = (SELECT max(id) FROM phases WHERE game = ? AND NOT undone)", [game.id]
    )
    db.execute("DELETE FROM entries WHERE game = ? AND turn >= ?", [game.id, turn])


def history(db: Database, game: Game) -> list[Resolved]:
    rows = db.execute("SELECT body FROM phases WHERE game = ? AND NOT undone ORDER BY id", [game.id])
    return [adapter(Resolved).validate_json(body) for (body,) in rows]


def add_note(db: Database, game_id: int | None, at: float, note: Note) -> None:
    """A note of no game is for every host."""
    db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?)", [game_id, int(at), adapter(Note).dump_json(note).decode()])


def commands(db: Database, game: Game) -> list[tuple[int, Note]]:
    rows = db.execute("SELECT at, body FROM notes WHERE game = ? ORDER BY id", [game.id])
    return [(at, note) for at, body in rows if (note := adapter(Note).validate_json(body)).kind == "command"]


def new_notes(db: Database, game: Game) -> tuple[list[Note], int]:
    """The notes that no digest has closed yet, without repeats, and the id of the last."""
    query = "SELECT id, body FROM notes WHERE id > ? AND (game = ? OR game IS NULL) ORDER BY id"
    rows = db.execute(query, [game.last_note, game.id]).fetchall()
    notes = [adapter(Note).validate_json(body) for body in dict.fromkeys(body for _, body in rows)]
    return notes, rows[-1][0] if rows else game.last_note
