"""The worker, which keeps games going: it reads the channels, does what is due, and sends."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace

from mailbot.channels import outages
from mailbot.channels.clock import Timekeeper
from mailbot.channels.hub import Hub, OpenChannels
from mailbot.channels.interface import Channel
from mailbot.channels.outages import LastingOutage
from mailbot.channels.registry import configured_channels
from mailbot.errors import Problem
from mailbot.files.config import NO_CHANNEL, Config
from mailbot.files.plan import Plan
from mailbot.hosting.creation import create
from mailbot.hosting.unit import Unit
from mailbot.model.commands import HOST
from mailbot.model.contacts import SHELL
from mailbot.store import games, outbox
from mailbot.store.db import transaction
from mailbot.store.journal import Work
from mailbot.worker.copies import Copier
from mailbot.worker.pages import keep_current
from mailbot.worker.replay import replay
from mailbot.worker.timeline import pass_talk_on, read_channels, tend_clocks

_LEAST_WAIT, _BETWEEN_RETRIES = 0.5, 1  # seconds


class Worker(Hub):
    """Uses its channels only through `Channel`. By default they are the ones that the configuration names."""

    def __init__(
        self, config: Config, clock: Callable[[], float], channels: OpenChannels = configured_channels
    ) -> None:
        super().__init__(config, clock, channels)
        if not self.private_channels:
            raise Problem(NO_CHANNEL)
        self._copier = Copier(self)
        self.next_config: Config | None = None  # another thread may set this, for the next pass to take up
        self._unread: dict[str, Problem] = {}  # the troubles of the last pass, by channel
        self._unsent: dict[str, Problem] = {}
        self._next_talk = math.inf  # when some talk that waits may go
        self._disk_failed: float | None = None  # since when; a failing database cannot remember this itself
        self._told_of_disk = False

    def transaction(self, now: float) -> AbstractContextManager[None]:
        return self._copier.transaction(now)

    def start(self, plans: Sequence[Plan]) -> None:
        """Start all of these games or none."""
        with ExitStack() as stack:
            for channel in self.channels.values():
                stack.enter_context(channel.starting(plans))
            replay(self)
            with transaction(self.db):
                for plan in plans:
                    with self.unit(work := Work("start", self.clock())) as unit:
                        work.game = create(unit, plan).id
            tend_clocks(self)

    @contextmanager
    def step(self, command: str = "") -> Iterator[Unit]:
        """A unit of work for the shell. `command` is what was typed, for a restore to show."""
        replay(self)
        for channel in self.channels.values():
            channel.before_shell()
        with self.unit(work := Work(SHELL, self.clock(), sender=HOST)) as unit:
            yield unit
            if obeyed := [done.source for done in unit.done if not done.refusal]:
                work.text = command or "\n".join(obeyed)

    @property
    def working(self) -> list[Channel]:
        """The channels that did not fail in the last pass."""
        return [channel for name, channel in self.channels.items() if name not in self._unread | self._unsent]

    def run_pass(self, *, retry: bool = True) -> None:
        """Read, resolve and send once. If a channel fails, do all that can be done without it, and then raise.

        Without `retry`, what failed in the last pass is left alone, and its trouble is not raised again.
        """
        if config := self.next_config:
            self.next_config, retry = None, True
            self.reconfigure(config)
        unread, unsent = ({} if retry else own for own in (self._unread, self._unsent))
        with self._watching_the_disk(), self._copier.once():
            replay(self)
            if isinstance(self.clock, Timekeeper) and self.clock() and self.clock.doubted:
                outages.begin(self, "clock")
            else:
                outages.end(self.db, "clock")
            self._unread = read_channels(self, {name: own for name, own in unread.items() if name in self.channels})
            if not self.stopping:
                self._next_talk = pass_talk_on(self)
            self._unsent = self.send(unsent)
            if self.config.pages:
                keep_current(self.db, self.config, self.clock())
            for name, trouble in (self._unsent | self._unread).items():
                if name not in unread | unsent:
                    raise trouble

    def send(self, broken: dict[str, Problem] | None = None) -> dict[str, Problem]:
        """Send what is queued, except on the `broken` channels. Returns the trouble of each that did not send."""
        troubles = dict(broken or {})
        tend_clocks(self)
        for _ in range(2):  # sending may restart a clock, and then its new deadline is sent too
            for name, channel in self.channels.items():
                try:
                    if name not in troubles:
                        channel.send()
                except Problem as trouble:
                    troubles[name] = trouble
            if not tend_clocks(self):
                break
        return troubles

    def next_wait(self) -> float | None:
        """The seconds until a game or a channel has something to do, or None if nothing is scheduled."""
        now = self.clock()
        # A deadline that waits for a broken channel is no reason for another pass.
        deadline = games.next_due(self.db, now if self.behind else 0)
        other = min([self._next_talk, *(channel.due() for channel in self.working)])
        wait = min(max(deadline - now, _LEAST_WAIT), max(other - now, _BETWEEN_RETRIES))
        return wait if wait < math.inf else None

    @contextmanager
    def _watching_the_disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            now = self.clock()
            since = self._disk_failed = min(self._disk_failed or now, now)
            if not self._told_of_disk and now - since >= outages.LASTING * self.config.patience:
                self._told_of_disk = self._tell_of_disk(LastingOutage("disk", since, str(error)))
            raise
        self._disk_failed, self._told_of_disk = None, False

    def _tell_of_disk(self, news: LastingOutage) -> bool:
        """Warn the hosts without the outbox, since the database cannot be written. Return whether anything was sent."""
        told = False
        with suppress(Problem, sqlite3.DatabaseError):
            notices = outages.notices_of((games.load(self.db, game) for game in outbox.running_games(self.db)), news)
            for name, channel in self.channels.items():
                if own := [notice for notice in notices if notice.audience.contacts[0].channel == name]:
                    told |= channel.send_unqueued([replace(notice, table=None) for notice in own])
        return told
