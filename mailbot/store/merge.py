"""For a restore or an erasure: merge data from a later state of the database into a backup copy."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from mailbot.store import games, journal, notes
from mailbot.store.db import transaction
from mailbot.store.erasure import scrub

_OF_A_GAME = ("members", "entries", "phases", "talk", "notes", "questions", "ballots")
_OF_THREADS = ("topics", "posts", "bulletins")
_OF_A_FORUM = ("forums", "accounts", "conversations", "messages", "letters")
_OF_THE_SITE = ("links", "submissions", "shelf", "invited", "drafts")


@contextmanager
def beside(db: Database, later: Path | str) -> Iterator[None]:
    """Run one transaction with the other database attached under the name `later`."""
    db.execute("ATTACH ? AS later", [str(later)])
    try:
        with transaction(db):
            db.execute("PRAGMA defer_foreign_keys = ON")
            yield
    finally:
        db.execute("DETACH later")


def _replace(db: Database, *tables: str) -> None:
    for table in tables:
        db.execute(f"DELETE FROM main.{table}")
        db.execute(f"INSERT INTO main.{table} SELECT * FROM later.{table}")


def carry_over(db: Database, *, commands: bool) -> None:
    """Take the mail, the messages and the journal from `later`, and mark the work since the copy to be replayed."""
    known, last, waiting = games.every(db), journal.last_id(db), [work.id for work in journal.pending(db)]
    found = [game for (game,) in db.execute("SELECT id FROM later.games")]
    marks = {name for (name,) in db.execute("SELECT name FROM later.marks WHERE name GLOB 'erased:*'")}
    erased = [game for game in known if f"erased:{game}" in marks]
    for game in erased:
        scrub(db, game, set())  # while the copy still knows whose addresses they were
    whole = [game for game in found if game in erased or game not in known]
    for game in whole:
        transplant(db, game)
    db.execute("INSERT OR REPLACE INTO main.marks SELECT * FROM later.marks")
    db.execute("""INSERT OR REPLACE INTO main.marks SELECT 'unclaimed', id FROM later.outbox
        WHERE message_id != '' AND message_id NOT IN (SELECT message_id FROM main.outbox) ORDER BY id LIMIT 1""")
    _replace(db, "mails", "outbox", "failing", "folders", "journal", "commands", "notices", "deliveries", *_OF_THREADS)
    _replace(db, *_OF_A_FORUM, *_OF_THE_SITE)
    db.execute("INSERT OR IGNORE INTO main.keys SELECT * FROM later.keys")
    # Either database may itself have been restored, and have work pending.
    query = """UPDATE main.journal SET pending = CASE
        WHEN game IN (SELECT value FROM json_each(:whole)) THEN pending OR origin = 'start' AND id > :last
        ELSE id > :last OR id IN (SELECT value FROM json_each(:waiting)) END"""
    db.execute(query, {"whole": json.dumps(whole), "last": last, "waiting": json.dumps(waiting)})
    if not commands:
        db.execute("UPDATE main.journal SET origin = 'dropped' WHERE pending AND origin = 'shell'")


def carry_proofs(db: Database) -> None:
    """Take the keys, and the questions that channels have asked. The replay asks the other questions again.

    This comes last, since reading format 1's mail again needs the keys and questions of its own time.
    """
    _replace(db, "keys", "counts")
    columns = ", ".join(column for column in db.table("questions").columns_dict if column != "id")
    db.execute("DELETE FROM main.questions WHERE by_channel")
    db.execute(f"INSERT INTO main.questions ({columns}) SELECT {columns} FROM later.questions WHERE by_channel")


def transplant(db: Database, game_id: int) -> None:
    """Replace one game with its state in the later database."""
    db.execute("INSERT OR IGNORE INTO main.setups SELECT * FROM later.setups")
    db.execute("INSERT OR REPLACE INTO main.games SELECT * FROM later.games WHERE id = ?", [game_id])
    for table in _OF_A_GAME:
        # These rows get new ids, since the replay of the copy's other games may need the old ones.
        every = list(db.table(table).columns_dict)
        columns, order = ", ".join(column for column in every if column != "id"), "id" if "id" in every else "game"
        db.table(table).delete_where("game = ?", [game_id])
        query = f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM later.{table} WHERE game = ?"
        db.execute(f"{query} ORDER BY {order}", [game_id])
    game = games.load(db, game_id)  # its digests go on from the same note, under that note's new id
    unread = db.execute("SELECT count(*) FROM later.notes WHERE game = ? AND id > ?", [game_id, game.last_note])
    game.last_note = notes.last_id(db) - unread.fetchone()[0]
    games.save(db, game)


def is_same_game(db: Database, game_id: int) -> bool | None:
    """Whether the copy's game with this id or name is the same as in `later`. None if the copy has no such game."""
    query = """SELECT min(own.id = live.id AND own.name = live.name) FROM main.games AS own, later.games AS live
        WHERE live.id = ? AND (own.id = live.id OR own.name = live.name)"""
    same = db.execute(query, [game_id]).fetchone()[0]
    return None if same is None else bool(same)
