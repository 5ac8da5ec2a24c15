"""Put a copy in the database's place, without losing what has happened since or telling it twice."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.model.errors import Problem, StoreTrouble
from mailbot.store import backups, journal
from mailbot.store.db import check_format, create_private, mark, open_database, set_mark, sole_worker
from mailbot.store.erasing import compact
from mailbot.store.merge import beside, carry_over
from mailbot.store.schema import new_lineage


@dataclass
class Restored:
    kept: Path | None = None  # the replaced database
    blind: str = ""  # why nothing could be learnt from that: "missing", "unreadable" or "unrelated"
    steps: int = 0  # that the next pass takes again
    commands: list[str] = field(default_factory=list)  # given on the command line since the copy
    unsent: int = 0  # of the copy's mails, those of which nobody knows whether they left


def restore(config: Config, file: Path, now: float, *, commands: bool = True, send_unsent: bool = False) -> Restored:
    live = Path(config.database).resolve()
    _check(file, live)
    result = Restored(blind="" if live.exists() and live.stat().st_size else "missing")
    try:
        with sole_worker(config.database), tempfile.TemporaryDirectory(prefix=".restoring", dir=live.parent) as scratch:
            new = Path(scratch, "new.db")
            backups.write_copy(file, new)
            if not result.blind:
                result.kept = backups.next_name(config.database, "replaced", now)
                _keep(live, result.kept)
            with closing(open_database(new)) as db:
                if result.kept:
                    result.blind = _learn(db, result.kept, Path(scratch, "old.db"), commands)
                _prepare(db, result, send_unsent)
                if result.blind in ("", "unrelated") and _overwrite(db, live):
                    return result
            # The old log must never be read into the new file.
            for ending in backups.SIDE_FILES:
                Path(f"{live}{ending}").unlink(missing_ok=True)
            backups.put_in_place(new, live)
    except OSError as error:
        raise StoreTrouble(
            f"{live} could not be restored ({error.strerror}). Check its folder's owner and the disk's space."
        ) from None
    return result


def _check(file: Path, live: Path) -> None:
    fix = f"Nothing was changed. Name a copy that `mailbot backup` made, or one in {backups.folder_of(live)}."
    if not file.is_file():
        raise Problem(f"{file} is not a file. {fix}")
    if live.exists() and file.samefile(live):
        raise Problem(f"{file} is the database itself. {fix}")
    try:
        with closing(backups.read_only(file)) as copy:
            version = check_format(copy, file)
            ours = version and copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'outbox'").fetchone()
            verdict = copy.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        raise Problem(f"{file} cannot be read as a database ({error}). {fix}") from None
    if not ours or verdict != "ok":
        raise Problem(f"{file} is {'damaged' if ours else 'no database of mailbot'}. {fix}")


def _keep(live: Path, kept: Path) -> None:
    try:
        backups.write_copy(live, kept)
    except StoreTrouble:  # SQLite cannot read it, so it is kept byte for byte
        for ending in ("", "-wal"):
            if Path(f"{live}{ending}").exists():
                create_private(Path(f"{kept}{ending}"))
                shutil.copyfile(f"{live}{ending}", f"{kept}{ending}")


def _learn(db: Database, replaced: Path, scratch: Path, commands: bool) -> str:
    """Carry over all that the replaced database knows, or nothing and say why."""
    try:
        backups.write_copy(replaced, scratch)  # which may be migrated, while the kept one stays as it was
        with closing(open_database(scratch)) as old:
            if mark(old, "lineage") != mark(db, "lineage"):
                return "unrelated"
        with beside(db, scratch):
            carry_over(db, commands=commands)
    except (StoreTrouble, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise
        return "unreadable"
    return ""


def _prepare(db: Database, result: Restored, send_unsent: bool) -> None:
    if result.blind:
        # From here on its steps are not those of any other copy.
        set_mark(db, "lineage", new_lineage())
        result.unsent = db.execute("SELECT count(*) FROM outbox WHERE retry IS NOT NULL").fetchone()[0]
        if not send_unsent:
            db.execute("UPDATE outbox SET retry = NULL, error = 'restored' WHERE retry IS NOT NULL")
    pending = journal.pending(db)
    result.steps = sum(taken.kind not in ("start", "dropped") for taken in pending)
    result.commands = [taken.text for taken in pending if taken.kind in ("command", "dropped")]
    compact(db)  # or a game erased since the copy would live on in its free pages


def _overwrite(db: Database, live: Path) -> bool:
    """In one transaction of SQLite's own, so that a command that has the database open comes to no harm."""
    try:
        with closing(sqlite3.connect(live, timeout=30)) as target:
            target.execute("PRAGMA synchronous = FULL")
            db.conn.backup(target)
            target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.DatabaseError:
        return False
    return True
