"""A clock that does not follow a jump forward until a server has confirmed it."""

import threading
from collections.abc import Callable

_SLACK = 120  # seconds; a smaller step is an ordinary correction


class Timekeeper:
    """The wall clock, checked against a monotonic one.

    When the wall clock leaps ahead, either it is wrong or the machine has slept. Time then follows the monotonic
    clock, until the mail server's timestamp on a new mail, or the forum's own time, shows which it was.
    """

    def __init__(self, wall: Callable[[], float], steady: Callable[[], float]) -> None:
        self._wall, self._steady = wall, steady
        self._offset = wall() - steady()
        self._lock = threading.Lock()
        self.doubted = 0.0  # how far the wall clock is ahead of the time that this clock gives

    def __call__(self) -> float:
        with self._lock:
            wall, steady = self._wall(), self._steady()
            ahead = wall - steady - self._offset
            if ahead > _SLACK:
                self.doubted = ahead
                return steady + self._offset
            self._offset, self.doubted = wall - steady, 0.0
            return wall

    def witness(self, arrived: float) -> bool:
        """If a jump is in doubt, move the time on to one that a server has shown. Return whether it has moved."""
        behind = arrived - self()
        if not self.doubted or behind < 1:
            return False
        self._offset += behind
        return True
