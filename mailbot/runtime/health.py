"""Whether games are being served, from the database alone."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.store import games, outbox
from mailbot.store.db import mark, open_database


@dataclass(frozen=True)
class Ailment:
    kind: str
    minutes: int | None = None  # for how long
    name: str = ""
    mails: int = 0


def examine(config: Config, now: float) -> list[Ailment] | None:
    """None if there is no game yet, and so nothing that could be wrong."""
    if not Path(config.database).exists():
        return None
    with closing(open_database(config.database)) as db:
        if not games.every(db):
            return None
        found = [*_inbox(db, config, now), *_deadlines(db, config, now), *_outbox(db, config, now)]
        return found + [Ailment(kind) for kind in ("copy", "clock") if mark(db, f"trouble:{kind}") is not None]


def _minutes(seconds: float) -> int:
    return int(seconds // 60)


def _inbox(db: Database, config: Config, now: float) -> list[Ailment]:
    if (read := mark(db, "read")) is None:
        return [Ailment("never_read")]
    # A time in the future was noted before the clock jumped back, and says nothing of now.
    if abs(now - read) > max(config.patience, 3 * config.mail.poll):
        return [Ailment("unread", _minutes(now - read)) if now > read else Ailment("read_ahead")]
    return []


def _deadlines(db: Database, config: Config, now: float) -> list[Ailment]:
    return [Ailment("overdue", _minutes(now - due), name) for due, name in games.overdue(db, now - config.patience)]


def _outbox(db: Database, config: Config, now: float) -> list[Ailment]:
    mails, oldest = outbox.unsent(db, now - config.patience)
    return [Ailment("stuck", _minutes(now - oldest), mails=mails)] if mails else []
