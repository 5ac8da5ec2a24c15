"""How often one link or one visitor may have the server do each kind of work."""

from typing import Literal

from limits import parse_many
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

Work = Literal["form", "signup", "public", "heavy"]
RATES: dict[Work, str] = {
    "form": "120/minute; 2000/day",  # from one link
    "signup": "60/minute; 400/day",  # from one address
    "public": "600/minute",  # from one address
    "heavy": "20/minute; 500/day",  # from one organiser: a simulation, a connection's test or a game's start
}


class Rates:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._limits = {work: parse_many(rate) for work, rate in RATES.items()}

    def count(self, work: Work, who: str) -> None:
        """Count one request. Raises TooManyRequests if it is over a limit."""
        for limit in self._limits[work]:
            if not self._limiter.hit(limit, work, who):
                raise TooManyRequests(retry_after=limit.get_expiry())
