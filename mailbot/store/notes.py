"""Notes for the host, which are collected into the next digest."""

from sqlite_utils import Database

from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store.codec import decode, encode


def add(db: Database, game_id: int | None, at: float, note: Note) -> None:
    db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?)", [game_id, int(at), encode(Note, note)])


def last_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM main.notes").fetchone()[0])


def of_commands(db: Database, game: Game) -> list[tuple[int, Note]]:
    rows = db.table("notes").rows_where("game = ?", [game.id], order_by="id")
    return [(row["at"], note) for row in rows if (note := decode(Note, row["body"])).kind == "command"]


def since_digest(db: Database, game: Game) -> tuple[list[Note], int]:
    """The notes after `game.last_note`, without repeats, and the id of the last one."""
    query = "SELECT id, body FROM notes WHERE id > ? AND (game = ? OR game IS NULL AND ?) ORDER BY id"
    # The notes of no game name the strangers who write to the bot, which is no business of an invited host's.
    rows = db.execute(query, [game.last_note, game.id, not game.organiser.is_invited]).fetchall()
    notes = [decode(Note, body) for body in dict.fromkeys(body for _, body in rows)]
    return notes, rows[-1][0] if rows else game.last_note


def is_since_digest(db: Database, game: Game, note: Note) -> bool:
    query = """SELECT body FROM notes WHERE id > ? AND (game = ? OR game IS NULL)
        AND json_extract(body, '$.kind') = ? AND json_extract(body, '$.who') = ?"""
    rows = db.execute(query, [game.last_note, game.id, note.kind, note.who])
    return any(decode(Note, body) == note for (body,) in rows)
