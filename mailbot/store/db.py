"""Open and lock the database, run transactions, and keep marks: named integers, such as the time of the last read."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from mailbot.errors import Problem, StoreTrouble
from mailbot.store.migrations import schema

_MIGRATION_COPIES = 3
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "wal_autocheckpoint = 8000",
    "cache_size = -16000",  # KiB, so that a backlog's receipts are still in memory when they are sent
)


def create_private(path: Path) -> None:
    """Make sure that a file exists, readable by its owner alone. SQLite gives its side files the same mode."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        elif path.stat().st_mode & 0o077:
            path.chmod(0o600)
    except OSError as error:
        raise StoreTrouble(f"{path} cannot be written ({error.strerror}). Name a place that this user owns.") from None


@contextmanager
def sole_worker(database: str) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and most commands need no lock

    path = Path(database).resolve()
    create_private(path)
    try:
        held = FileLock(path.with_name(f"{path.name}.lock"), mode=0o600).acquire(blocking=False)
    except Timeout:
        raise Problem(f"Another worker is already running on {database}. Stop it first; one is enough.") from None
    with held:
        yield


def existing(database: str) -> Path:
    path = Path(database)
    if not path.is_file() or not path.stat().st_size:
        raise Problem(f"There is no database at {path} yet. Begin a game with `mailbot start GAME.toml`.")
    return path


def check_format(connection: sqlite3.Connection, path: Path | str) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > schema.FORMAT:
        raise StoreTrouble(
            f"{path} has format {version}, written by a newer mailbot; this one knows format {schema.FORMAT}. "
            "Upgrade mailbot. The file has not been changed."
        )
    return version


def open_database(path: Path | str, *, durable: bool = False) -> Database:
    """With `durable`, each commit is synced to disk."""
    create_private(Path(path))
    connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    try:
        db = Database(connection, execute_plugins=False)
        version = check_format(connection, path)
        for pragma in (*_PRAGMAS, "synchronous = FULL") if durable else _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        if version < schema.FORMAT:
            migrate(db, path, copy=True)
    except BaseException:
        connection.close()
        raise
    return db


def open_in_memory() -> Database:
    db = Database(sqlite3.connect(":memory:", isolation_level=None), execute_plugins=False)
    schema.migrations.apply(db)
    return db


def migrate(db: Database, path: Path | str, *, copy: bool) -> None:
    """Apply all the missing migrations in one transaction. With `copy`, back up the old format first."""
    from mailbot.store import backups

    with transaction(db):
        version = check_format(db.conn, path)  # another process may have been quicker
        if copy and 0 < version < schema.FORMAT:
            backups.take(path, f"format{version}", time.time(), _MIGRATION_COPIES)
        schema.migrations.apply(db)
        db.execute(f"PRAGMA user_version = {schema.FORMAT}")


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    # A deferred transaction would fail at once, instead of waiting, beside another writer.
    db.conn.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.conn.execute("COMMIT")
    except BaseException:
        db.conn.rollback()
        raise


@contextmanager
def snapshot(db: Database) -> Iterator[None]:
    """A read transaction, which does not see what another process writes meanwhile."""
    db.conn.execute("BEGIN")
    try:
        yield
    finally:
        db.conn.rollback()


def data_version(db: Database) -> int:
    """A number that changes when another process, such as a host's command, writes to the database."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def sync(db: Database) -> None:
    """Flush every commit so far to disk. One commit with full sync also flushes the write-ahead log before it."""
    db.execute("PRAGMA synchronous = FULL")
    try:
        set_mark(db, "syncs", (mark(db, "syncs") or 0) + 1)
    finally:
        db.execute("PRAGMA synchronous = NORMAL")


def mark(db: Database, name: str) -> int | None:
    row = db.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
    return int(row[0]) if row else None


def marks_under(db: Database, prefix: str) -> dict[str, int]:
    rows = db.execute("SELECT name, value FROM marks WHERE name GLOB ?", [f"{prefix}*"])
    return {name.removeprefix(prefix): value for name, value in rows}


def set_mark(db: Database, name: str, value: float | None) -> None:
    if value is None:
        db.execute("DELETE FROM marks WHERE name = ?", [name])
    else:
        db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", [name, int(value)])
