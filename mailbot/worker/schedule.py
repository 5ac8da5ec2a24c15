"""Run the worker until it is told to stop. All deadlines are in the database; APScheduler only wakes the worker."""

import logging
import math
import signal
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.events import EVENT_SCHEDULER_STARTED
from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.blocking import BlockingScheduler
from apscheduler.triggers.base import BaseTrigger

from mailbot.channels.clock import Timekeeper
from mailbot.errors import ChannelTrouble
from mailbot.store.db import data_version, sole_worker
from mailbot.worker import Worker

log = logging.getLogger(__name__)
_LONGEST_SLEEP = 86_400
_POLL, _FIRST_BACK_OFF, _LONGEST_BACK_OFF = 0.5, 2, 300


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
        time.sleep(_POLL)


class _Schedule:
    """Jobs run in the scheduler's own thread, so no two overlap, and the worker keeps its connections and signals."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.wait, self.failures, self.version = _POLL, 0, 0
        self.retry_at = 0.0  # on the monotonic clock; until then a broken channel rests, while the others go on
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
        self.scheduler.add_job(self._run, _After(lambda: _POLL), [self._poll_database])

    @property
    def _may_wake(self) -> bool:
        return not self.failures or time.monotonic() < self.retry_at

    def wake(self) -> None:
        with suppress(JobLookupError):  # a listener may call after the scheduler has stopped
            if self._may_wake:
                self.job.modify(next_run_time=datetime.now(UTC))

    def _run(self, job: Callable[[], None]) -> None:
        try:
            if not self.worker.stopping:
                job()
        except (ChannelTrouble, sqlite3.OperationalError) as trouble:
            self.wait = min(_FIRST_BACK_OFF * 2**self.failures, _LONGEST_BACK_OFF)
            self.failures, self.retry_at = self.failures + 1, 0
            if isinstance(trouble, ChannelTrouble):  # the games on other channels keep their deadlines
                self.retry_at = time.monotonic() + self.wait
                self.wait = min(self.wait, self.worker.next_wait() or math.inf)
            log.warning("%s Trying again in %d s.", str(trouble).rstrip(".") + ".", self.wait)
        except BaseException as error:  # the scheduler would only log it, so `keep_going` raises it
            self.fatal, self.worker.stopping = error, True
        if self.worker.stopping and self.scheduler.running:
            self.scheduler.shutdown(wait=False)

    def _pass(self) -> None:
        worker = self.worker
        self.version = data_version(worker.db)
        worker.run_pass(retry=time.monotonic() >= self.retry_at)
        waits = [channel.listen(self.wake) for channel in worker.working]
        if len(waits) == len(worker.channels):
            self.failures, self.retry_at = 0, 0
        else:
            waits.append(max(self.retry_at - time.monotonic(), 0))
        self.wait = min(*waits, worker.next_wait() or math.inf, _LONGEST_SLEEP)

    def _poll_database(self) -> None:
        """Start a pass if another process wrote to the database, so that a host's command sends its mail at once."""
        if self._may_wake and data_version(self.worker.db) != self.version:
            self.wake()


def keep_going(worker: Worker) -> None:
    """Make a pass whenever there may be something to do, until `worker.stopping`."""
    schedule = _Schedule(worker)
    config = worker.config
    places = filter(
        None, (config.bot, config.forum.url if config.forum else "", config.web.address if config.web else "")
    )
    log.info("Reading %s. Stop with Ctrl-C.", " and ".join(places) or "the channels")
    schedule.scheduler.start()
    if schedule.fatal:
        raise schedule.fatal


log = logging.getLogger(__name__)
_GRACE = 3  # seconds in which to finish the current work, once told to stop


class _Overdue(BaseException):
    """A server is still blocking after the signal to stop. It is no Exception, so that no handler swallows it."""


def serve(worker: Worker, *, once: bool, beside: AbstractContextManager[object] | None = None) -> None:
    """`beside` is entered once this is the only worker, and left when it stops."""

    def give_up(*_: object) -> None:
        raise _Overdue

    def stop(*_: object) -> None:
        if not worker.stopping and hasattr(signal, "alarm"):
            signal.signal(signal.SIGALRM, give_up)
            signal.alarm(_GRACE)
        worker.stopping = True

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    try:
        with sole_worker(worker.config.database):
            if once:
                worker.run_pass()
            else:
                worker.clock = Timekeeper(worker.clock, time.monotonic)

                with beside or nullcontext():
                    keep_going(worker)
    except _Overdue:
        log.warning("Stopped without waiting any longer for the server. Nothing is lost.")
    finally:
        if worker.stopping and hasattr(signal, "alarm"):
            signal.alarm(0)
