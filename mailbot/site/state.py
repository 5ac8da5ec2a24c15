"""What all requests share: the configuration, the database, and the way to the worker."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from zlib import crc32

from flask import current_app
from markupsafe import Markup
from sqlite_utils import Database

from mailbot.channels.web.doorway import Doorway
from mailbot.files.config import Config
from mailbot.hosting.views import conduct_of
from mailbot.model.contacts import Medium
from mailbot.model.records import Game
from mailbot.render.html import prose
from mailbot.render.templates import render
from mailbot.site.rates import Rates
from mailbot.site.snapshots import Snapshots
from mailbot.store import submissions
from mailbot.store.db import open_database, transaction
from mailbot.store.links import Holder
from mailbot.store.submissions import Submission

if TYPE_CHECKING:
    from mailbot.channels.forum.member.user_key import KeyRequest

THREADS = 16
ASSETS = {"site.css": "text/css", "story.css": "text/css", "site.js": "text/javascript", "icon.svg": "image/svg+xml"}
_VIA = Medium()
_PATIENCE = 3  # seconds for which a form waits for its answer; after that its page says that it is waiting


class Site:
    def __init__(self, config: Config, config_path: Path, doorway: Doorway) -> None:
        self.config, self.config_path, self.doorway = config, config_path, doorway
        self.reconfigure: Callable[[Config], None] = lambda config: None  # tells the worker
        self.snapshots, self.rates = Snapshots(), Rates()
        self.starting = threading.Lock()  # so that a second tap finds the game that the first has started
        self.key_request: KeyRequest | None = None  # while the owner is fetching a key from Discourse
        self._local, self._writing = threading.local(), threading.Lock()
        # Most threads must stay free to give arriving forms their time, however slow the worker is.
        self._waiters = threading.BoundedSemaphore(THREADS // 4)

    def now(self) -> float:
        return self.doorway.clock()

    @property
    def db(self) -> Database:
        """This thread's connection. It syncs each commit, since no mailbox has a copy of what a form has sent."""
        if not hasattr(self._local, "db"):
            self._local.db = open_database(self.config.database, durable=True)
        return cast(Database, self._local.db)

    def close(self) -> None:
        if db := vars(self._local).pop("db", None):
            db.close()

    @contextmanager
    def writing(self) -> Iterator[Database]:
        with self._writing, transaction(self.db):  # SQLite's own waiting is neither fair nor prompt
            yield self.db

    def send(self, sender: Holder, link: str, submission: Submission) -> str:
        """Store a submission for the worker, wait a moment for its answer, and return its fate."""
        with self.doorway.arrival() as at, self.writing() as db:
            number = submissions.add(db, sender, link, at, submission)
        return self.wait_for(number)

    def wait_for(self, number: int) -> str:
        """Wait a moment for the worker to take a submission and end any phase that it closes. Return its fate."""
        if self._waiters.acquire(blocking=False):
            try:
                self.doorway.wait_until(lambda: submissions.has_had_effect(self.db, number), _PATIENCE)
            finally:
                self._waiters.release()
        return submissions.fate_of(self.db, number)

    def adopt(self, config: Config) -> None:
        self.config = config
        self.reconfigure(config)
        self.doorway.wake_worker()

    @cached_property
    def assets(self) -> dict[str, str]:
        return {name: render(f"site/{name}", self.config.templates) for name in ASSETS}

    @cached_property
    def _version(self) -> str:
        return f"{crc32(''.join(self.assets.values()).encode()):x}"

    def words(self, template: str, /, **values: Any) -> str:
        return render(template, self.config.templates, via=_VIA, **values)

    def rules_of(self, game: Game) -> Markup:
        conduct = conduct_of(game.hosting)
        return prose(self.words("parts/rules.txt", setup=game.known_to(), clock=game.clock, conduct=conduct))

    def page(self, name: str, /, **values: Any) -> str:
        return self.words(f"site/{name}.html", root=self.config.site.prefix, version=self._version, **values)


def current_site() -> Site:
    return cast(Site, current_app.extensions["mailbot"])
