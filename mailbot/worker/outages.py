"""Remember since when something has been failing, and mail each host once if it lasts."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from sqlite_utils import Database

from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.letters import LastingOutage, Outage
from mailbot.channels.mail.mailer import unqueued
from mailbot.channels.mail.send import smtp
from mailbot.errors import Problem
from mailbot.files.config import Config
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import host_notices
from mailbot.model.commands import Actor, Unreached
from mailbot.store import games, outbox
from mailbot.store.db import mark, set_mark, transaction
from mailbot.store.journal import Work
from mailbot.worker.work import working

LASTING = 3  # times `patience`


def begin(db: Database, config: Config, now: float, kind: Outage, cause: str = "") -> None:
    """Called each time that it is seen."""
    since = mark(db, f"trouble:{kind}")
    if since is None or since > now:
        set_mark(db, f"trouble:{kind}", since := int(now))
    # The next copy is not tried until the next resolution, so that trouble is sure to last.
    if (kind == "copy" or now - since >= LASTING * config.patience) and not mark(db, f"trouble:{kind}:told"):
        with transaction(db), working(db, config, Work("bot", now)) as mailer:
            running = [mailer.unit.game(game) for game in outbox.running_games(db)]
            notices = (
                n for game in running for n in host_notices(game, LastingOutage(kind, since, cause), public=True)
            )
            for notice in {notice.audience.addresses[0]: notice for notice in notices}.values():
                mailer.queue(notice)
            for game in running if kind in ("inbox", "sending") else ():
                # A reminder or a question may never have reached them in time.
                if game.running:
                    handle(mailer.unit, Actor("bot", game.id), Unreached(tuple(game.players)), int(now))
            set_mark(db, f"trouble:{kind}:told", 1)


def end(db: Database, kind: Outage) -> None:
    if mark(db, f"trouble:{kind}") is not None:
        set_mark(db, f"trouble:{kind}:told", None)
        set_mark(db, f"trouble:{kind}", None)


class DiskWatch:
    """Trouble with the database itself, which can be remembered only for as long as the worker runs."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._since: float | None = None
        self._told = False

    @contextmanager
    def watching(self, db: Database, clock: Callable[[], float]) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            now = clock()
            self._since = min(self._since or now, now)
            if not self._told and now - self._since >= LASTING * self.config.patience:
                self._told = _tell_of_disk(db, self.config, now, self._since, str(error))
            raise
        self._since, self._told = None, False


def _tell_of_disk(db: Database, config: Config, now: float, since: float, cause: str) -> bool:
    """Nothing can be queued in a database that cannot be written, so this leaves at once. Says whether it did."""
    with suppress(Problem, sqlite3.DatabaseError):
        running = [games.load(db, game) for game in outbox.running_games(db)]
        zones = {own[0]: game.clock.timezone for game in running for own in (game.host, *game.cohosts)}
        with closing(smtp.connect(config.mail)) as client:
            refusals = []
            for host, zone in zones.items():
                raw = unqueued(config, host, LastingOutage("disk", since, cause), tokens.new_token(), now, zone)
                refusals.append(smtp.hand_over(client, config.mail, host, raw))
            return not all(refusals)
    return False
