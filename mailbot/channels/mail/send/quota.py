"""Keep within the sending limits for a rolling day and for a minute, and share them fairly among the players."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from mailbot.files.config import Mailbox
from mailbot.model.providers import PROVIDERS
from mailbot.store import games, outbox
from mailbot.store.outbox import Rank, Waiting

MINUTE, DAY = 60, 86_400
_WARN_AT = 0.8
_MOST_RESERVED = 0.75  # of the daily limit; otherwise games too large for the limit would never send a receipt
_SPARE_ROUNDS = 2  # mails reserved for each person beside a day's results: a card, a new deadline or the game's end
FLOOD = 20  # more waiting mails than this, caused by one person, are a flood


@dataclass(frozen=True)
class Limits:
    daily: int | None
    per_minute: int | None


@dataclass(frozen=True)
class Usage:
    """How much of the daily limit is in use."""

    limit: int
    sent: int
    waiting: int
    reserve: int


def limits(mail: Mailbox) -> Limits:
    known = PROVIDERS.get(mail.sending_provider or "")
    daily = known.daily_limit if known and mail.daily_limit is None else mail.daily_limit
    per_minute = known.per_minute if known and mail.per_minute is None else mail.per_minute
    return Limits(daily or None, per_minute or None)


class Quota:
    """How much mail may still be sent, counted from `now`. With no limits, it makes no queries.

    Part of the daily limit is reserved for results. Of the rest, each person may use only half as much as is still
    free, so that someone who floods the bot leaves two thirds for the others.
    """

    def __init__(self, db: Database, mail: Mailbox, now: float) -> None:
        self.limits, self._now = limits(mail), math.ceil(now)
        daily = self.limits.daily or 0
        day = outbox.sent_within(db, now, DAY) if daily else []
        minute = outbox.sent_within(db, now, MINUTE) if self.limits.per_minute else []
        self._day = [sent for sent, _, _ in reversed(day)]
        self._minute = [sent for sent, _, _ in reversed(minute)]
        self._used = Counter(cause for _, rank, cause in day if rank != Rank.RESULT)
        people, cycles = (outbox.running_games(db), games.cycles(db)) if daily else ({}, {})
        results = sum(people.get(game, 0) * (_SPARE_ROUNDS + math.ceil(2 * DAY / cycles[game])) for game in cycles)
        self._next_results = min(sum(people.values()), int(daily * _MOST_RESERVED))
        self._reserve = min(results, int(daily * _MOST_RESERVED))
        self.shared = daily - self._reserve  # what answers and talk may use
        self.free = self.shared - self._used.total()

    def spend(self, rank: int, cause: str) -> None:
        self._day.append(self._now)
        self._minute.append(self._now)
        if rank != Rank.RESULT:
            self._used[cause] += 1
            self.free -= 1

    def used_by(self, beginning: str) -> int:
        return sum(count for cause, count in self._used.items() if cause.startswith(beginning))

    def has_room_today(self, rank: int, cause: str) -> bool:
        if not (daily := self.limits.daily) or rank == Rank.RESULT:
            return not daily or len(self._day) < daily
        return len(self._day) < daily - self._next_results and 2 * self._used[cause] < self.free

    def allows(self, rank: int, cause: str) -> bool:
        return len(self._minute) < (self.limits.per_minute or math.inf) and self.has_room_today(rank, cause)

    def binds(self, count: int) -> bool:
        """Whether sending `count` more mails might run into a limit."""
        if len(self._minute) + count > (self.limits.per_minute or math.inf):
            return True
        daily = self.limits.daily
        return daily is not None and count > min(self.free, daily - self._next_results - len(self._day))

    def opens(self, rank: int, cause: str) -> int:
        """The earliest time at which the limits may allow such a mail, or 0 if they allow it now."""
        most = self.limits.per_minute
        by_minute = self._minute[-most] + MINUTE if most and len(self._minute) >= most else 0
        by_day = 0 if self.has_room_today(rank, cause) else min(self._day, default=self._now) + DAY
        return max(by_minute, by_day)

    def warning(self, waiting: Sequence[Waiting]) -> Usage | None:
        """The day's usage, if the share of the limit that answers may use is nearly spent."""
        if not (daily := self.limits.daily):
            return None
        answers = self._used.total() + sum(mail.rank != Rank.RESULT for mail in waiting)
        near = len(self._day) + len(waiting) >= _WARN_AT * (daily - self._next_results)
        near |= answers >= _WARN_AT * (daily - self._reserve)
        return Usage(daily, len(self._day), len(waiting), self._reserve) if near else None


def in_order(waiting: Sequence[Waiting], quota: Quota) -> list[Waiting]:
    """Keep the queue's order, so that a receipt arrives before the next result.

    If some mail may be delayed, sort by rank instead, and let each person's answers take turns with the others'.
    """
    seen, turns = Counter[tuple[int, str]](), {}
    for mail in waiting:
        seen[mail.rank, mail.cause] += 1
        turns[mail.id] = seen[mail.rank, mail.cause] if mail.rank == Rank.ANSWER else 0
    is_a_flood = any(count > FLOOD for (rank, _), count in seen.items() if rank != Rank.RESULT)
    if quota.binds(len(waiting)) or is_a_flood or any(mail.attempts for mail in waiting):
        return sorted(waiting, key=lambda mail: (mail.rank, turns[mail.id]))
    return list(waiting)


def next_chance(db: Database, mail: Mailbox, now: float) -> float:
    """When the first of the waiting mails may leave."""
    if not (retries := outbox.next_retries(db)):
        return math.inf
    quota = Quota(db, mail, now)
    return min(max(retry, quota.opens(rank, cause)) for rank, cause, retry in retries)
