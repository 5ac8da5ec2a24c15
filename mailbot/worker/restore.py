"""Put a copy in the database's place, without losing what has happened since or telling it twice."""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from mailbot.channels.hub import Hub
from mailbot.channels.registry import configured_channels
from mailbot.errors import Problem, StoreTrouble
from mailbot.files.config import Config
from mailbot.model.contacts import SHELL
from mailbot.store import backups, bulletins, journal, letters, outbox, threads
from mailbot.store.db import create_private, mark, open_database, set_mark, sole_worker, transaction
from mailbot.store.erasure import compact
from mailbot.store.merge import beside, carry_over, carry_proofs
from mailbot.store.migrations.schema import new_lineage
from mailbot.worker.replay import find_old_commands


@dataclass
class Restored:
    kept: Path | None = None  # the replaced database
    blind: str = ""  # why that could not be merged in: "missing", "unreadable" or "unrelated"
    steps: int = 0  # units of work that the next pass replays
    commands: list[str] = field(default_factory=list)  # given on the command line since the copy
    unsent: int = 0  # mails that are unsent in the copy, but may have been sent since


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
                _keep_replaced(live, result.kept)
            with closing(open_database(new)) as db:
                if result.kept:
                    result.blind = _merge(db, config, result.kept, Path(scratch, "old.db"), commands)
                _prepare(db, result, send_unsent, now)
                if result.blind in ("", "unrelated") and backups.overwrite(db, live):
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
        ours, sound = backups.verdict_on(file)
    except sqlite3.DatabaseError as error:
        raise Problem(f"{file} cannot be read as a database ({error}). {fix}") from None
    if not ours or not sound:
        raise Problem(f"{file} is {'damaged' if ours else 'no database of mailbot'}. {fix}")


def _keep_replaced(live: Path, kept: Path) -> None:
    try:
        backups.write_copy(live, kept)
    except StoreTrouble:  # SQLite cannot read it, so it is kept byte for byte
        for ending in ("", "-wal"):
            if Path(f"{live}{ending}").exists():
                create_private(Path(f"{kept}{ending}"))
                shutil.copyfile(f"{live}{ending}", f"{kept}{ending}")


def _merge(db: Database, config: Config, replaced: Path, scratch: Path, commands: bool) -> str:
    """Carry over everything from the replaced database and return "", or carry over nothing and return why."""
    try:
        backups.write_copy(replaced, scratch)  # which may be migrated, while the kept one stays as it was
        with closing(open_database(scratch)) as old:
            if mark(old, "lineage") != mark(db, "lineage") or journal.last_id(old) < journal.last_id(db):
                return "unrelated"
            with transaction(old):
                _translate(old, config)
        with beside(db, scratch):
            carry_over(db, commands=commands)
            _translate(db, config)
            carry_proofs(db)
    except (StoreTrouble, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise
        return "unreadable"
    return ""


def _translate(db: Database, config: Config) -> None:
    hub = Hub(config, time.time, configured_channels)
    hub.db = db
    find_old_commands(hub)


def _prepare(db: Database, result: Restored, send_unsent: bool, now: float) -> None:
    if result.blind:
        # From here on its journal diverges, so no other copy may be merged with it.
        set_mark(db, "lineage", new_lineage())
        set_mark(db, "keys_lost", int(now))
        result.unsent = outbox.unsent(db)[0] + len(letters.unsent(db))
        bulletins.doubt_all(db)
        threads.doubt_locks(db)
        if not send_unsent:
            outbox.give_up(db, "restored")
            letters.update(db, letters.unsent(db), retry=None)
    pending = journal.pending(db)
    result.steps = sum(work.origin not in ("start", "dropped") for work in pending)
    result.commands = [work.text for work in pending if work.origin in (SHELL, "dropped") and work.text]
    compact(db)  # or a game erased since the copy would live on in its free pages
