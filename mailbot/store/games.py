"""Load and save games, with their setups and their history."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from engine.setup import VOCABULARY, Setup
from engine.state import State
from mailbot.errors import Problem, StoreTrouble
from mailbot.files.additions import with_addition
from mailbot.files.deals import with_deals
from mailbot.model.records import Entry, Game, Record, Resolved
from mailbot.model.words import fold, suggest
from mailbot.store import notes, people
from mailbot.store.codec import decode, encode
from mailbot.store.db import open_database, snapshot
from mailbot.store.overview import summary


def store_setup(db: Database, setup: Setup) -> str:
    """Store a setup and return its id. Default values are left out, so no default may ever change."""
    body = encode(Setup, setup, exclude_defaults=True, exclude={"deals", "odds"} if setup.lot else None)
    key = sha256(body.encode()).hexdigest()
    db.table("setups").insert({"id": key, "body": body, "vocabulary": VOCABULARY}, ignore=True)
    return key


def setup_text(db: Database, key: str) -> str:
    body, vocabulary = db.execute("SELECT body, vocabulary FROM setups WHERE id = ?", [key]).fetchone()
    if vocabulary > VOCABULARY:
        raise StoreTrouble(f"A newer mailbot stored a setup, in vocabulary {vocabulary}. Upgrade this one.")
    return str(body)


def setup_of(db: Database, sealed: str, additions: Sequence[tuple[int, str]]) -> Setup:
    """The setup in force: the sealed one, with what rulings have added to it."""
    return _parsed_setup(setup_text(db, sealed), *(text for _, text in additions))


@lru_cache(maxsize=256)  # a setup takes longer to parse than a message takes to answer
def _parsed_setup(text: str, *additions: str) -> Setup:
    if additions:
        return with_addition(_parsed_setup(text, *additions[:-1]), additions[-1])[0]
    return with_deals(decode(Setup, text))


def load(db: Database, game_id: int, just_saved: Game | None = None) -> Game:
    (text,) = db.execute("SELECT record FROM games WHERE id = ?", [game_id]).fetchone()
    if just_saved and just_saved.saved_as == text:  # decoding it again would take a tenth of a message's time
        return just_saved
    record = decode(Record, text)
    return Game(**vars(record), id=game_id, setup=setup_of(db, record.setup_id, record.additions))


def named(db: Database, name: str) -> int | None:
    return next((game for (game,) in db.conn.execute("SELECT id FROM games WHERE name = ?", [fold(name)])), None)


def add(db: Database, game: Game) -> None:
    query = "INSERT INTO games VALUES (NULL, ?, 0, NULL, 0, '', '', 0, '')"
    game.id = db.execute(query, [fold(game.name)]).lastrowid or 0
    game.last_note = notes.last_id(db)
    people.index(db, game)


def save(db: Database, game: Game) -> None:
    timer = game.timer
    deadline_counts = game.ticking and not (timer.overdue or timer.unread)
    due = min([*timer.ringing.values(), *([timer.deadline] if deadline_counts else [])], default=None)
    hurry = (game.running and timer.forced) or (game.ticking and game.ends_early)
    indexed = [game.state.over, due, hurry, bool(timer.waiting), game.thread.address if game.thread else ""]
    query = "UPDATE games SET (over, due, hurry, waiting, thread, summary, record) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?"
    game.saved_as = encode(Record, game)
    db.execute(query, [*indexed, json.dumps(summary(game)), game.saved_as, game.id])


def every(db: Database) -> list[int]:
    return [row["id"] for row in db.table("games").rows_where(select="id", order_by="id")]


def organisers_of(db: Database, ids: Iterable[int]) -> set[int]:
    query = "SELECT coalesce(json_extract(record, '$.organiser.id'), 0) FROM games WHERE id = ?"
    return {db.conn.execute(query, [game]).fetchone()[0] for game in ids}


def final_states(db: Database) -> list[State]:
    """How each game that is over stood at its end, the latest first."""
    query = "SELECT json_extract(record, '$.state') FROM games WHERE over ORDER BY id DESC"
    return [decode(State, text) for (text,) in db.execute(query)]


def overdue(db: Database, moment: float) -> list[tuple[int, str]]:
    """The due time and the name of each game in which something was due before `moment`."""
    query = "SELECT due, json_extract(summary, '$.name') FROM games WHERE due < ? ORDER BY due"
    return db.execute(query, [moment]).fetchall()


def cycles(db: Database) -> dict[int, int]:
    """The seconds that a night and a day take, in each game that is not over."""
    query = """SELECT id, json_extract(record, '$.clock.night') + json_extract(record, '$.clock.day')
        FROM games WHERE NOT over"""
    return dict(db.execute(query).fetchall())


def due_by(db: Database, moment: float) -> list[int]:
    return [game for (game,) in db.execute("SELECT id FROM games WHERE due <= ? ORDER BY due, id", [moment])]


def next_due(db: Database, after: float = 0) -> float:
    return float(db.execute("SELECT min(due) FROM games WHERE due > ?", [after]).fetchone()[0] or math.inf)


def waiting_for_news(db: Database) -> list[int]:
    """The games whose clock is stopped until their news has left."""
    return [game for (game,) in db.execute("SELECT id FROM games WHERE waiting")]


def in_a_hurry(db: Database) -> list[int]:
    """The games whose phase can close before its deadline."""
    return [game for (game,) in db.execute("SELECT id FROM games WHERE hurry")]


def add_entry(db: Database, game: Game, arrived: int, entry: Entry) -> int:
    values = [game.id, game.state.turn, arrived, encode(Entry, entry, exclude_defaults=True)]
    return db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values).lastrowid or 0


def entries(db: Database, game: Game, after: int = -1) -> list[tuple[int, int, Entry]]:
    """The open phase's entries that arrived after `after`, in order of arrival, each with its id and its time."""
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
    query = "UPDATE phases SET undone = 1 WHERE id = (SELECT max(id) FROM phases WHERE game = ? AND NOT undone)"
    db.execute(query, [game.id])
    db.table("entries").delete_where("game = ? AND turn >= ?", [game.id, turn])


def history(db: Database, game: Game, *, undone: bool = False) -> list[Resolved]:
    """A game's resolved phases. With `undone`, those that the host has undone instead."""
    rows = db.table("phases").rows_where("game = ? AND undone = ?", [game.id, undone], order_by="id")
    return [decode(Resolved, row["body"]) for row in rows]


_NO_GAME = "There is no game yet. Begin one with `mailbot start GAME.toml`."


def choose(db: Database, name: str | None, *, prefer_over: bool = False) -> Game:
    """The game with this name; or with no name, the only one that could be meant."""
    if name is not None and (found := named(db, name)) is not None:
        return load(db, found)
    rows = db.execute("SELECT id, over, json_extract(summary, '$.name') FROM games ORDER BY id").fetchall()
    if not rows:
        raise Problem(_NO_GAME)
    if name is not None:
        raise Problem(f'There is no game called "{name}". {suggest(name, [row[2] for row in rows])}')
    likely = [row for row in rows if row[1] == prefer_over] or rows
    if len(likely) > 1:
        raise Problem(f"There are several games. Name one of: {', '.join(row[2] for row in likely)}. See --help.")
    return load(db, likely[0][0])


@contextmanager
def opened(database: str, name: str | None, *, prefer_over: bool = False) -> Iterator[tuple[Database, Game]]:
    """Open a game for reading, in a snapshot that a running worker cannot change."""
    if not Path(database).exists():
        raise Problem(_NO_GAME)
    with closing(open_database(database)) as db, snapshot(db):
        yield db, choose(db, name, prefer_over=prefer_over)


class Stamp(NamedTuple):
    """Changes whenever a game, its talk or its thread does. It is much cheaper to read than they are."""

    record: str
    last_phase: int | None
    talk: tuple[object, ...]


def stamp(db: Database, game_id: int) -> Stamp:
    query = """SELECT record, (SELECT max(id) FROM phases WHERE game = ?1),
        (SELECT max(id) FROM talk WHERE game = ?1 AND waiting = 0),
        (SELECT max(id) FROM talk WHERE game = ?1 AND waiting = 1),
        (SELECT max(id) FROM posts), (SELECT sum(tried + read + checked) FROM topics WHERE game = ?1)
        FROM games WHERE id = ?1"""
    row = db.conn.execute(query, [game_id]).fetchone()
    return Stamp(row[0], row[1], row[2:])
