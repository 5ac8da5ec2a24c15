"""Load and save games, with their setups and their history."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from engine.book import final_players, missing, not_final
from engine.kits import kits, word_for
from engine.limits import shots_left
from engine.orders import Book, spelled
from engine.setup import VOCABULARY, Setup
from mailbot.errors import StoreTrouble
from mailbot.files.additions import with_addition
from mailbot.files.deals import with_deals
from mailbot.model.records import Entry, Game, Record, Resolved
from mailbot.model.words import fold
from mailbot.store import notes, people
from mailbot.store.codec import decode, encode

_setups: dict[str, Setup] = {}  # by the hash of their text, so one cache can serve any database
# Games as they were last saved, to spare parsing them again. One is handed out once, and only if the row still
# has the same text, so a rollback or another process's write cannot leave a stale one in use.
_saved: dict[int, tuple[str, Game]] = {}
_MOST_SAVED = 1000
_unwritten: dict[Database, dict[int, Game | None]] = {}  # within `written_once`; None while one is handed out


def store_setup(db: Database, setup: Setup) -> str:
    """Without its defaults, so none of those may ever change."""
    body = encode(Setup, setup, exclude_defaults=True, exclude={"deals", "odds"} if setup.lot else None)
    key = sha256(body.encode()).hexdigest()
    _setups[key] = setup
    db.table("setups").insert({"id": key, "body": body, "vocabulary": VOCABULARY}, ignore=True)
    return key


def setup_text(db: Database, key: str) -> str:
    row = db.table("setups").get(key)
    if row["vocabulary"] > VOCABULARY:
        raise StoreTrouble(f"A newer mailbot stored a setup, in vocabulary {row['vocabulary']}. Upgrade this one.")
    return str(row["body"])


def setup_of(db: Database, sealed: str, additions: Sequence[tuple[int, str]]) -> Setup:
    """The one in force: as it was sealed, with what rulings have added."""
    key = "".join([sealed, *(text for _, text in additions)])
    if key not in _setups and additions:
        _setups[key] = with_addition(setup_of(db, sealed, additions[:-1]), additions[-1][1])[0]
    elif key not in _setups:
        _setups[key] = with_deals(decode(Setup, setup_text(db, sealed)))
    return _setups[key]


@contextmanager
def written_once(db: Database) -> Iterator[None]:
    """Within one transaction: however often a game is saved, its record is written only at the end.

    A game that is loaded after a save must be saved again, or this raises LookupError, and the caller rolls back.
    """
    waiting = _unwritten[db] = {}
    try:
        yield
        for game_id in waiting:
            _write(db, _handed_out(waiting, game_id))
    finally:
        del _unwritten[db]


def _handed_out(waiting: dict[int, Game | None], game_id: int) -> Game:
    game, waiting[game_id] = waiting[game_id], None
    if game is None:
        raise LookupError(f"game {game_id} may have been changed since it was saved")
    return game


def load(db: Database, game_id: int) -> Game:
    if game_id in _unwritten.get(db, ()):
        return _handed_out(_unwritten[db], game_id)
    text = db.conn.execute("SELECT record FROM games WHERE id = ?", [game_id]).fetchone()[0]
    saved_text, saved = _saved.pop(game_id, ("", None))
    if saved and saved_text == text:
        return saved
    record = decode(Record, text)
    game = Game(**vars(record), id=game_id, setup=setup_of(db, record.setup_id, record.additions), people=[])
    people.load(db, game)
    return game


def named(db: Database, name: str) -> int | None:
    return next((row["id"] for row in db.table("games").rows_where("name = ?", [fold(name)], select="id")), None)


def folded_names(db: Database, ids: list[int]) -> dict[int, str]:
    return {key: db.execute("SELECT name FROM games WHERE id = ?", [key]).fetchone()[0] for key in ids}


def add(db: Database, game: Game) -> None:
    game.id = (
        db.execute("INSERT INTO games VALUES (NULL, ?, 0, NULL, 0, '', '', 0, '')", [fold(game.name)]).lastrowid or 0
    )
    game.last_note = notes.last_id(db)
    people.index(db, game)


def save(db: Database, game: Game) -> None:
    """The game must not be changed after this: it may be what the next `load` returns."""
    people.save(db, game)
    timer = game.timer
    falls = game.ticking and not (timer.overdue or timer.unread)
    due = min([*timer.ringing.values(), *([timer.deadline] if falls else [])], default=None)
    hurry = (game.running and timer.forced) or (game.ticking and game.ends_early)
    # Apart, and only if they differ: setting a column rewrites its index.
    query = """UPDATE games SET (over, due, hurry, waiting, thread) = (:over, :due, :hurry, :waiting, :thread)
        WHERE id = :id AND (over, due, hurry, waiting, thread) IS NOT (:over, :due, :hurry, :waiting, :thread)"""
    values = {"over": game.state.over, "due": due, "hurry": hurry, "waiting": bool(timer.waiting), "id": game.id}
    db.conn.execute(query, values | {"thread": game.thread.address if game.thread else ""})
    if db in _unwritten:
        _unwritten[db][game.id] = game
    else:
        _write(db, game)


def _write(db: Database, game: Game) -> None:
    text = encode(Record, game)
    db.conn.execute("UPDATE games SET summary = ?, record = ? WHERE id = ?", [json.dumps(summary(game)), text, game.id])
    if len(_saved) < _MOST_SAVED:
        _saved[game.id] = text, game


def summary(game: Game, *, for_a_cohost: bool = False) -> dict[str, Any]:
    """Where the host plays, it has no order but the votes, unless it is for a cohost."""
    setup, state, book = game.setup, game.state, game.book
    if veiled := game.host_plays and not for_a_cohost:
        book = Book({seat: tuple(order for order in own if order.verb == "vote") for seat, own in book.now.items()})
    deadline = datetime.fromtimestamp(game.timer.deadline, ZoneInfo(game.clock.timezone))
    return {
        "name": game.name,
        "phase": str(state.phase) if state.seats else None,
        "deadline": deadline.isoformat() if game.running else None,
        "in_play": game.players,
        "backups": state.backups,
        "orders": spelled(setup, state, book.now),
        "early": spelled(setup, state, book.early),
        "missing": [state.name(seat) for seat in missing(setup, state, book)] if game.running and not veiled else [],
        "final": [] if veiled else final_players(state, book),
        "not_final": [] if veiled or not game.running else not_final(state, book),
        "uses": {} if veiled else _uses_left(game),
        "paused": game.timer.paused is not None,
        "held": game.timer.held,
        "over": state.over,
        "winners": state.winners,
        **({"host_plays": True} if veiled else {}),
        **({"waiting": {"for": game.timer.waiting}} if game.timer.waiting else {}),
        **({"disputed": True} if game.timer.disputed and (game.timer.unread or not veiled) else {}),
        **({"thread": {"address": game.thread.address, "unread": game.timer.unread}} if game.thread else {}),
    }


def _uses_left(game: Game) -> dict[str, dict[str, int]]:
    """By player in play, for each ability that has a limit."""
    setup, state, found = game.setup, game.state, dict[str, dict[str, int]]()
    for seat in state.in_play if game.running and setup.counted_uses else ():
        kit = kits(setup, state)[seat]
        for key in (*kit.own, *kit.shared):
            if (left := shots_left(setup, state, seat, key)) is not None:
                own = found.setdefault(state.name(seat), {})
                word = word_for(setup, key, kit.part_of) if setup.rule[key].automatic else kit.verbs[key]
                own[word] = own.get(word, 0) + left
    return found


def every(db: Database) -> list[int]:
    return [row["id"] for row in db.table("games").rows_where(select="id", order_by="id")]


def overdue(db: Database, moment: float) -> list[tuple[int, str]]:
    """Since when, and the game's name."""
    return db.execute(
        "SELECT due, json_extract(summary, '$.name') FROM games WHERE due < ? ORDER BY due", [moment]
    ).fetchall()


def cycles(db: Database) -> dict[int, int]:
    """The seconds that a night and a day take, in each game that is not over."""
    query = """SELECT id, json_extract(record, '$.clock.night') + json_extract(record, '$.clock.day')
        FROM games WHERE NOT over"""
    return dict(db.execute(query).fetchall())


def due_by(db: Database, moment: float) -> list[int]:
    return [game for (game,) in db.execute("SELECT id FROM games WHERE due <= ? ORDER BY due, id", [moment])]


def next_due(db: Database) -> int | None:
    due: int | None = db.execute("SELECT min(due) FROM games WHERE due IS NOT NULL").fetchone()[0]
    return due


def in_a_hurry(db: Database) -> list[int]:
    return [game for (game,) in db.execute("SELECT id FROM games WHERE hurry")]


def add_entry(db: Database, game: Game, arrived: int, entry: Entry) -> int:
    values = [game.id, game.state.turn, arrived, encode(Entry, entry, exclude_defaults=True)]
    return db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values).lastrowid or 0


def entries(db: Database, game: Game, after: int = -1) -> list[tuple[int, int, Entry]]:
    """The open phase's that arrived `after` some moment, in that order, each with its id and its time."""
    query = "SELECT id, arrived, body FROM entries WHERE game = ? AND turn = ? AND arrived > ? ORDER BY arrived, id"
    return [(key, at, decode(Entry, body)) for key, at, body in db.execute(query, [game.id, game.state.turn, after])]


def last_entry(db: Database) -> int:
    return int(db.conn.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0])


def add_phase(db: Database, game: Game, phase: Resolved) -> int:
    return db.table("phases").insert({"game": game.id, "body": encode(Resolved, phase)}).last_rowid or 0


def set_phase(db: Database, phase_id: int, phase: Resolved) -> None:
    db.table("phases").update(phase_id, {"body": encode(Resolved, phase)})


def last_phase_id(db: Database) -> int:
    return int(db.conn.execute("SELECT coalesce(max(id), 0) FROM phases").fetchone()[0])


def undo_phase(db: Database, game: Game, turn: int) -> None:
    db.execute(
        "UPDATE phases SET undone = 1 WHERE id = (SELECT max(id) FROM phases WHERE game = ? AND NOT undone)", [game.id]
    )
    db.table("entries").delete_where("game = ? AND turn >= ?", [game.id, turn])


def history(db: Database, game: Game, *, undone: bool = False) -> list[Resolved]:
    """The phases that stand, or else those that were undone."""
    rows = db.table("phases").rows_where("game = ? AND undone = ?", [game.id, undone], order_by="id")
    return [decode(Resolved, row["body"]) for row in rows]
