"""Decide when the worker makes a pass. All deadlines are in the database; APScheduler only wakes the worker."""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.events import EVENT_SCHEDULER_STARTED
from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.blocking import BlockingScheduler
from apscheduler.triggers.base import BaseTrigger

from mailbot.channels.mail.inbox.idle import Watch
from mailbot.channels.mail.send.quota import next_chance
from mailbot.errors import MailboxTrouble
from mailbot.store import games
from mailbot.store.db import data_version
from mailbot.worker import Worker

log = logging.getLogger(__name__)
_GLANCE, _FIRST_BACK_OFF, _LONGEST_BACK_OFF = 0.5, 2, 300
_POLL_WITHOUT_IDLE, _BETWEEN_RETRIES, _BETWEEN_FETCHES = 5, 1, 5


class _After(BaseTrigger):  # type: ignore[misc]
    """Fires `wait()` seconds after the job has ended. APScheduler would drop a job that rescheduled itself."""

    def __init__(self, wait: Callable[[], float]) -> None:
        self.wait = wait

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        return max(now, datetime.now(UTC)) + timedelta(seconds=self.wait())


class _Jobs(MemoryJobStore):  # type: ignore[misc]
    """Makes every job due when the wall clock jumps back. Otherwise none would run until the clock had caught up."""

    _latest = datetime.min.replace(tzinfo=UTC)

    def get_due_jobs(self, now: datetime) -> Any:
        for job in self.get_all_jobs() if now < self._latest else ():
            job.modify(next_run_time=now)
        self._latest = now
        return super().get_due_jobs(now)

    def shutdown(self) -> None:
        """Keep the jobs: the scheduler is stopped from inside one, and updates that job after it returns."""


def _keep_awake(scheduler: BlockingScheduler) -> None:
    """If the wall clock jumps back just as APScheduler works out its next wait, that wait could last for hours."""
    while scheduler.running:
        scheduler.wakeup()
        time.sleep(_GLANCE)


class _Schedule:
    """Jobs run in the scheduler's own thread, so no two overlap, and the worker keeps its connections and signals."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.watch = worker, Watch(worker.config.mail, self.wake)
        self.wait, self.failures, self.version = _GLANCE, 0, 0
        self.fatal: BaseException | None = None
        self.scheduler = BlockingScheduler(
            timezone=UTC,
            jobstores={"default": _Jobs()},
            executors={"default": DebugExecutor()},
            job_defaults={"misfire_grace_time": None, "coalesce": True},  # none is dropped for being late
        )
        waker = threading.Thread(target=_keep_awake, args=[self.scheduler], daemon=True)
        self.scheduler.add_listener(lambda _: waker.start(), EVENT_SCHEDULER_STARTED)
        now = datetime.now(UTC)
        self.job = self.scheduler.add_job(self._run, _After(lambda: self.wait), [self._pass], next_run_time=now)
        self.scheduler.add_job(self._run, _After(lambda: _GLANCE), [self._glance])

    def wake(self) -> None:
        with suppress(JobLookupError):  # a listener may call after the scheduler has stopped
            if not self.failures:
                self.job.modify(next_run_time=datetime.now(UTC))

    def _run(self, job: Callable[[], None]) -> None:
        try:
            if not self.worker.stopping:
                job()
        except (MailboxTrouble, sqlite3.OperationalError) as trouble:
            self.wait = min(_FIRST_BACK_OFF * 2**self.failures, _LONGEST_BACK_OFF)
            self.failures += 1
            log.warning("%s Trying again in %d s.", str(trouble).rstrip(".") + ".", self.wait)
        except BaseException as error:  # the scheduler would only log it, so `keep_going` raises it
            self.fatal, self.worker.stopping = error, True
        if self.worker.stopping and self.scheduler.running:
            self.scheduler.shutdown(wait=False)

    def _pass(self) -> None:
        worker, poll = self.worker, self.worker.config.mail.poll
        self.version = data_version(worker.db)
        worker.run_pass()
        self.failures = 0
        self.watch.follow(worker.inbox.folders if worker.inbox.offers_idle else [])
        self.wait = min(poll, next_wait(worker) or poll, poll if self.watch.listening else _POLL_WITHOUT_IDLE)

    def _glance(self) -> None:
        """Start a pass if another process wrote to the database, so that a host's command sends its mail at once."""
        if not self.failures and data_version(self.worker.db) != self.version:
            self.wake()


def keep_going(worker: Worker) -> None:
    """Make a pass whenever there may be something to do, until `worker.stopping`."""
    schedule = _Schedule(worker)
    log.info("Reading %s. Stop with Ctrl-C.", worker.config.mail.address)
    with closing(schedule.watch):
        schedule.scheduler.start()
    if schedule.fatal:
        raise schedule.fatal


def next_wait(worker: Worker) -> float | None:
    """The seconds until a game is due or a waiting mail may leave, if either is in sight."""
    if worker.retrying:  # nothing else can happen first, and a moment's trouble should not use up its tries
        return _BETWEEN_FETCHES
    now, waits = worker.clock(), list[float]()
    if due := games.next_due(worker.db):
        waits.append(max(due - now, _GLANCE))
    if (chance := next_chance(worker.db, worker.config.mail, now)) is not None:
        waits.append(max(chance - now, _BETWEEN_RETRIES))
    if (other := min(worker.next_talk, worker.forums.soonest)) < math.inf:
        waits.append(max(other - now, _BETWEEN_RETRIES))
    return min(waits, default=None)
