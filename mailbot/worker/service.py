"""`mailbot run`: be the only worker, and stop cleanly when told to."""

import logging
import signal
import time

from mailbot.channels.clock import Timekeeper
from mailbot.store.db import sole_worker
from mailbot.worker import Worker

log = logging.getLogger(__name__)
_GRACE = 3  # seconds in which to finish the current work, once told to stop


class _Overdue(BaseException):
    """A server is still blocking after the signal to stop. It is no Exception, so that no handler swallows it."""


def serve(worker: Worker, *, once: bool) -> None:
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
                from mailbot.worker.schedule import keep_going

                keep_going(worker)
    except _Overdue:
        log.warning("Stopped without waiting any longer for the server. Nothing is lost.")
    finally:
        if worker.stopping and hasattr(signal, "alarm"):
            signal.alarm(0)
