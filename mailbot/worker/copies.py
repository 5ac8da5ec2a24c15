"""Copy the database before a resolution, and again once its mails have left."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from mailbot.channels import outages
from mailbot.channels.hub import Hub
from mailbot.errors import StoreTrouble
from mailbot.store import backups, games
from mailbot.store.db import mark, set_mark, transaction

log = logging.getLogger(__name__)


class Copier:
    """Copies are taken under the write lock, so that none is half made while a game is erased."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.config = hub, hub.config
        self._copied = False

    @contextmanager
    def transaction(self, now: float) -> Iterator[None]:
        """A transaction. If it resolves a phase, the database is copied before the commit."""
        db, tried, failure = self.hub.db, False, None
        with transaction(db):
            last_phase = games.last_phase_id(db)
            yield
            if not self._copied and games.last_phase_id(db) != last_phase:
                self._copied = tried = True
                try:
                    backups.sweep(self.config.database)
                    backups.take(self.config.database, "resolution", now, self.config.copies)
                except StoreTrouble as trouble:
                    failure = trouble
        if tried:
            self._report(failure)

    @contextmanager
    def once(self) -> Iterator[None]:
        """Wraps a pass, which takes one copy before its first resolution and one at its end.

        The second has the keys that were sent with the results, which matters if the database is lost.
        """
        db, self._copied = self.hub.db, False
        try:
            yield
        finally:
            self._copied = False
        # The phase may have been resolved by a shell command, or by an earlier pass that failed before this point.
        if (last_phase := games.last_phase_id(db)) != (mark(db, "copied") or 0):
            try:
                with transaction(db):
                    database = self.config.database
                    backups.write_copy(database, backups.private_folder(database) / backups.LATEST)
            except StoreTrouble as trouble:
                self._report(trouble)
            set_mark(db, "copied", last_phase)

    def _report(self, failure: StoreTrouble | None) -> None:
        if failure:
            log.error("%s The games go on.", failure)
            outages.begin(self.hub, "copy", str(failure), will_last=True)  # until the next resolution
        else:
            outages.end(self.hub.db, "copy")
