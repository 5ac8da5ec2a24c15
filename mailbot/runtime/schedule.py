"""Keep a worker going. The database is the clock; the scheduler only wakes it."""

from __future__ import annotations

import gc
import logging
import signal
import sqlite3
import threading
import time
from datetime import UTC, datetime

from mailbot.mail.inbox.idle import Watch
from mailbot.mail.send.quota import next_chance
from mailbot.model.errors import MailboxTrouble
from mailbot.runtime.timekeeping import Timekeeper
from mailbot.runtime.worker import Worker
from mailbot.store import games
from mailbot.store.db import sole_worker

log = logging.getLogger(__name__)
_GLANCE, _FIRST_BACK_OFF, _LONGEST_BACK_OFF = 0.5, 2, 300
_POLL_WITHOUT_IDLE, _BETWEEN_RETRIES = 5, 1
_GRACE = 3  # seconds for the step in hand, once told to stop


class _Overdue(BaseException):
    """A server has kept us waiting after we were told to stop. No handler for a fault may swallow this."""


def serve(worker: Worker, *, once: bool) -> None:
    def give_up(*_: object) -> None:
        raise _Overdue

    def stop(*_: object) -> None:
        if not worker.stopping and hasattr(signal, "alarm"):
            signal.signal(signal.SIGALRM, give_up)
            signal.alarm(_GRACE)
        worker.stopping = True

    # What is loaded by now stays for good, and need not be searched for garbage after every few mails.
    gc.freeze()
    gc.set_threshold(20_000)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    try:
        with sole_worker(worker.config.database):
            if once:
                worker.run_pass()
            else:
                worker.clock = Timekeeper(worker.clock, time.monotonic)
                keep_going(worker)
    except _Overdue:
        log.warning("Stopped without waiting any longer for the mail server. Nothing is lost.")
    finally:
        if worker.stopping and hasattr(signal, "alarm"):
            signal.alarm(0)


def keep_going(worker: Worker) -> None:
    """Make a pass whenever there may be something to do, until `worker.stopping`."""
    from apscheduler.schedulers.background import BackgroundScheduler

    mail, wake = worker.config.mail, threading.Event()
    watch = Watch(mail, wake.set)
    # Its jobs only set a flag, so none can raise or overlap; and none is dropped for being late.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    scheduler.add_job(wake.set, "interval", seconds=mail.poll)
    scheduler.start()
    log.info("Reading %s. Stop with Ctrl-C.", mail.address)
    failures = 0
    try:
        while not worker.stopping:
            wake.clear()
            try:
                version = _data_version(worker)
                worker.run_pass()
                watch.follow(worker.inbox.folders if worker.inbox.offers_idle else [])
                wait = next_wait(worker)
            except (MailboxTrouble, sqlite3.OperationalError) as trouble:
                wait, failures = min(_FIRST_BACK_OFF * 2**failures, _LONGEST_BACK_OFF), failures + 1
                log.warning("%s Trying again in %d s.", str(trouble).rstrip(".") + ".", wait)
                _rest(worker, threading.Event(), wait, None)
                continue
            failures = 0
            if wait is not None:
                at = datetime.fromtimestamp(time.time() + wait, UTC)
                scheduler.add_job(wake.set, "date", run_date=at, id="due", replace_existing=True)
            _rest(worker, wake, 2 * mail.poll if watch.listening else min(mail.poll, _POLL_WITHOUT_IDLE), version)
    finally:
        watch.close()
        scheduler.shutdown(wait=False)


def next_wait(worker: Worker) -> float | None:
    """The seconds until a game is due or a waiting mail may leave, if either is in sight."""
    now, waits = worker.clock(), []
    if due := games.next_due(worker.db):
        waits.append(max(due - now, _GLANCE))
    if (chance := next_chance(worker.db, worker.config.mail, now)) is not None:
        waits.append(max(chance - now, _BETWEEN_RETRIES))
    return min(waits, default=None)


def _data_version(worker: Worker) -> int:
    """It changes when another process, such as a host's command, writes to the database."""
    return int(worker.db.execute("PRAGMA data_version").fetchone()[0])


def _rest(worker: Worker, wake: threading.Event, longest: float, version: int | None) -> None:
    """`longest` is counted on a steady clock, for the scheduler oversleeps when the wall clock jumps back."""
    end = time.monotonic() + longest
    while not worker.stopping and time.monotonic() < end and not wake.wait(_GLANCE):
        if version is not None and _data_version(worker) != version:
            return
