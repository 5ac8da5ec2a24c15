"""What the site's threads and the worker tell each other, beside the database."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_BEAT = 5  # seconds between heartbeats
LEAST_OUTAGE = 120  # seconds without a heartbeat, after which the site counts as having been down


class Doorway:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.wake: Callable[[], None] = lambda: None  # starts a pass, and may block while one is running
        self.is_open = False  # the site is being served
        self._changed, self._wake_wanted = threading.Condition(), threading.Event()
        self._arriving: list[float] = []
        self._last_beat, self._was_down = math.inf, False

    @contextmanager
    def arrival(self) -> Iterator[int]:
        """Give a form its time. The worker waits until the form is stored, so no deadline can overtake it."""
        with self._changed:
            self._arriving.append(now := self.clock())
        try:
            yield int(now)
        finally:
            with self._changed:
                self._arriving.remove(now)
                self._changed.notify_all()
            self.wake_worker()

    def wake_worker(self) -> None:
        """Ask for a pass, without waiting for one that is running."""
        self._wake_wanted.set()

    def wait_for_arrivals(self, until: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: all(at > until for at in self._arriving))

    def note_progress(self) -> None:
        """Have the requests in `wait_until` check their conditions again."""
        with self._changed:
            self._changed.notify_all()

    def wait_until(self, is_done: Callable[[], bool], seconds: float) -> None:
        """Wait for the worker, if one runs beside the site."""
        with self._changed:
            self._changed.wait_for(is_done, seconds if self.is_open else 0)

    @contextmanager
    def opened(self, last_served: float | None) -> Iterator[None]:
        """Mark the site as served. Meanwhile one thread wakes the worker, and one notices if the machine sleeps."""
        self.is_open, self._last_beat = True, last_served or math.inf
        for target in (self._wake_when_wanted, self._keep_beating):
            threading.Thread(target=target, daemon=True).start()
        try:
            yield
        finally:
            self.is_open = False
            self._wake_wanted.set()

    def _wake_when_wanted(self) -> None:
        while self._wake_wanted.wait() and self.is_open:
            self._wake_wanted.clear()
            self.wake()

    def _keep_beating(self) -> None:
        while self.is_open:
            self._beat()
            time.sleep(_BEAT)

    def _beat(self) -> None:
        with self._changed:
            now = self.clock()
            self._was_down, self._last_beat = self._was_down or now - self._last_beat > LEAST_OUTAGE, now

    def was_down(self) -> bool:
        """Whether the site has been down since the last `forget_outage`."""
        self._beat()
        return self._was_down

    def forget_outage(self) -> None:
        self._was_down = False
