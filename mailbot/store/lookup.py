"""Find the game that a command means."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from mailbot.errors import Problem
from mailbot.model.records import Game
from mailbot.model.words import suggest
from mailbot.store import games
from mailbot.store.db import open_database, snapshot

_NO_GAME = "There is no game yet. Begin one with `mailbot start GAME.toml`."


def choose(db: Database, name: str | None, *, prefer_over: bool = False) -> Game:
    """The game with this name; or with no name, the only one that could be meant."""
    if name is not None and (found := games.named(db, name)) is not None:
        return games.load(db, found)
    rows = db.execute("SELECT id, over, json_extract(summary, '$.name') FROM games ORDER BY id").fetchall()
    if not rows:
        raise Problem(_NO_GAME)
    if name is not None:
        raise Problem(f'There is no game called "{name}". {suggest(name, [row[2] for row in rows])}')
    likely = [row for row in rows if row[1] == prefer_over] or rows
    if len(likely) > 1:
        raise Problem(f"There are several games. Name one of: {', '.join(row[2] for row in likely)}. See --help.")
    return games.load(db, likely[0][0])


@contextmanager
def opened(database: str, name: str | None, *, prefer_over: bool = False) -> Iterator[tuple[Database, Game]]:
    """A game to read, with a view of the database that a running worker cannot change meanwhile."""
    if not Path(database).exists():
        raise Problem(_NO_GAME)
    with closing(open_database(database)) as db, snapshot(db):
        yield db, choose(db, name, prefer_over=prefer_over)
