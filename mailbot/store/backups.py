"""Backups of the database: the automatic copies, and those that the host asks for."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from mailbot.errors import StoreTrouble
from mailbot.store.db import check_format, migrate

LATEST = "latest.db"
SIDE_FILES = ("-wal", "-shm", "-journal")
_SPARE_BYTES = 5_000_000  # disk space that a copy must leave free, so that it cannot itself stop the games


def folder_of(database: Path | str) -> Path:
    path = Path(database)
    return path.with_name(f"{path.name}-copies")


def copies(database: Path | str, reason: str = "*") -> list[Path]:
    """The copies, oldest first. They are sorted by number and not by time, since the system clock may jump."""
    return sorted(folder_of(database).glob(f"[0-9]*-{reason}.db"), key=_number)


def _number(copy: Path) -> int:
    digits = copy.name.partition("-")[0]
    return int(digits) if digits.isdecimal() else 0


def next_name(database: Path | str, reason: str, now: float) -> Path:
    number = max(map(_number, copies(database)), default=0) + 1
    return private_folder(database) / f"{number:04}-{datetime.fromtimestamp(now, UTC):%Y%m%dT%H%M%SZ}-{reason}.db"


def private_folder(database: Path | str) -> Path:
    folder = folder_of(database)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise StoreTrouble(f"The folder {folder} cannot be made ({error.strerror}). Make room for it there.") from None
    return folder


def take(database: Path | str, reason: str, now: float, keep: int) -> Path:
    """Copy the database, and keep the newest `keep` of the copies taken for this reason."""
    target = next_name(database, reason, now)
    write_copy(database, target)
    for old in copies(database, reason)[:-keep]:
        remove(old)
    return target


def write_copy(database: Path | str, target: Path) -> None:
    """Write a copy atomically. It reads through its own connection, so the copy holds only committed data."""
    part = None
    try:
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".part")
        os.close(handle)
        part = Path(name)
        with closing(read_only(database)) as source, closing(sqlite3.connect(part)) as copy:
            size = source.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
            if shutil.disk_usage(part).free < size[0] + _SPARE_BYTES:
                raise sqlite3.OperationalError("too little room on the disk")
            copy.execute("PRAGMA synchronous = OFF")  # it is synced once, when it is whole
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # so that the copy is a single file
        put_in_place(part, target)
    except (OSError, sqlite3.DatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreTrouble(
            f"{database} could not be copied to {target} ({cause}). Check the folder, its owner and the disk's space."
        ) from None
    finally:
        if part:
            remove(part)


def read_only(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=30)


def verdict_on(path: Path) -> tuple[int, bool]:
    """Return a file's format (0 if it is no mailbot database), and whether it passes SQLite's integrity check."""
    with closing(read_only(path)) as copy:
        version = check_format(copy, path)
        ours = copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'outbox'").fetchone()
        return version if ours else 0, copy.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"


def overwrite(db: Database, live: Path) -> bool:
    """Copy `db` over `live` in one transaction, which is safe while a command has it open. Return False on failure."""
    try:
        with closing(sqlite3.connect(live, timeout=30)) as target:
            target.execute("PRAGMA synchronous = FULL")
            db.conn.backup(target)
            target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.DatabaseError:
        return False
    return True


def open_copy(path: Path) -> Database:
    """Open a copy to change it in place. An older format is migrated, without taking another copy first."""
    db = Database(sqlite3.connect(path, isolation_level=None), execute_plugins=False)
    db.execute("PRAGMA foreign_keys = ON")
    migrate(db, path, copy=False)
    return db


def put_in_place(part: Path, target: Path) -> None:
    """Rename a finished file so that a power cut leaves the old one or the new."""
    with part.open("rb+") as file:
        os.fsync(file.fileno())
    part.replace(target)
    with suppress(OSError):  # not every system can sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def remove(copy: Path) -> None:
    for ending in ("", *SIDE_FILES):
        with suppress(OSError):
            Path(f"{copy}{ending}").unlink()


def sweep(database: Path | str) -> None:
    """Remove the unfinished copies that a crash has left. Call this only while no copy is being written."""
    for part in folder_of(database).glob(".*.part*"):
        remove(part)
