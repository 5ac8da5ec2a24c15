"""Give a copy what a later state of the same database knows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from mailbot.store.db import transaction
from mailbot.store.echoes import gist
from mailbot.store.erasing import is_erased, scrub

_OUTBOX = "game, recipient, rank, message_id, queued, retry, attempts, sent, error, raw, gist"


@contextmanager
def beside(db: Database, later: Path | str) -> Iterator[None]:
    """One transaction, in which the other database is known as `later`."""
    db.execute("ATTACH ? AS later", [str(later)])
    try:
        with transaction(db):
            db.execute("PRAGMA defer_foreign_keys = ON")
            yield
    finally:
        db.execute("DETACH later")


def carry_over(db: Database, *, commands: bool) -> None:
    """Leave the copy's games as they are, with the steps taken since to be taken again."""
    db.conn.create_function("gist_of", 1, gist)
    query = "SELECT id, id IN (SELECT id FROM main.games) FROM later.games"
    found = dict(db.execute(query).fetchall())
    erased = [game for game in found if is_erased(db, game, "later")]
    whole = [game for game, known in found.items() if not known or game in erased]
    _carry_mail(db, whole)
    _carry_steps(db, whole, commands)
    for game in whole:
        if game in erased and found[game]:
            scrub(db, game, set())  # while the copy still knows whose addresses they were
        transplant(db, game)
    # A later game must not make mail ambiguous that came before it.
    db.execute("DELETE FROM main.members WHERE game IN (SELECT game FROM main.steps WHERE pending AND kind = 'start')")
    db.execute("INSERT OR IGNORE INTO main.keys SELECT * FROM later.keys")
    db.execute("INSERT OR REPLACE INTO main.folders SELECT * FROM later.folders")
    db.execute("INSERT OR REPLACE INTO main.marks SELECT * FROM later.marks")


def _carry_mail(db: Database, whole: list[int]) -> None:
    taken_whole = f"coalesce(game, 0) IN ({', '.join(map(str, whole))})"
    for statement in (
        "INSERT OR IGNORE INTO main.mails SELECT * FROM later.mails",
        """UPDATE main.outbox SET (retry, attempts, sent, error, raw, gist) =
            (since.retry, since.attempts, since.sent, since.error, since.raw, since.gist)
            FROM later.outbox AS since WHERE outbox.retry IS NOT NULL AND since.message_id = outbox.message_id""",
        f"""INSERT INTO main.outbox ({_OUTBOX}, echo) SELECT {_OUTBOX}, NOT {taken_whole} FROM later.outbox
            WHERE message_id != '' AND message_id NOT IN (SELECT message_id FROM main.outbox) ORDER BY id""",
        "UPDATE main.outbox SET gist = gist_of(raw) WHERE echo AND gist IS NULL",
    ):
        db.execute(statement)


def _carry_steps(db: Database, whole: list[int], commands: bool) -> None:
    db.execute(
        f"""INSERT INTO main.steps SELECT id, kind, at, game, moment, mail, text,
        kind = 'start' OR coalesce(game, 0) NOT IN ({", ".join(map(str, whole))})
        FROM later.steps WHERE id > (SELECT coalesce(max(id), 0) FROM main.steps)"""
    )
    if not commands:
        db.execute("UPDATE main.steps SET kind = 'dropped' WHERE pending AND kind = 'command'")


def transplant(db: Database, game: int) -> None:
    """Take one game as the later database has it."""
    db.execute("INSERT OR IGNORE INTO main.setups SELECT * FROM later.setups")
    db.execute("INSERT OR REPLACE INTO main.games SELECT * FROM later.games WHERE id = ?", [game])
    for table in ("members", "keys", "entries", "phases", "talk", "notes"):
        # The copy's own games will want the same ids again, so these get new ones.
        columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})") if row[1] != "id")
        db.execute(f"DELETE FROM main.{table} WHERE game = ?", [game])
        db.execute(
            f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM later.{table} WHERE game = ?"
            + " ORDER BY id" * (table not in ("members", "keys")),
            [game],
        )
    db.execute(
        """INSERT OR IGNORE INTO main.questions
        SELECT questions.* FROM later.questions JOIN later.keys USING (token) WHERE game = ?""",
        [game],
    )
    # Its digests go on from the same note, under that note's new id.
    db.execute(
        """UPDATE main.games SET record = json_set(record, '$.last_note', (SELECT coalesce(max(id), 0) FROM main.notes)
        - (SELECT count(*) FROM later.notes WHERE game = :game AND id > json_extract(record, '$.last_note')))
        WHERE id = :game""",
        {"game": game},
    )
