"""Keep within the sending limits: so many in a rolling day, and so many in a minute."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from mailbot.files.config import Mailbox
from mailbot.model.providers import PROVIDERS
from mailbot.store import outbox
from mailbot.store.outbox import Rank, Waiting

MINUTE, DAY = 60, 86_400
_WARN_AT = 0.8
_MOST_RESERVED = 0.75  # or games too large for their limit would never send a receipt


@dataclass(frozen=True)
class Limits:
    daily: int | None
    per_minute: int | None


@dataclass(frozen=True)
class Usage:
    """How the rolling day stands."""

    limit: int
    sent: int
    waiting: int
    reserve: int

    @property
    def near(self) -> bool:
        return self.sent + self.waiting >= _WARN_AT * (self.limit - self.reserve)


def limits(mail: Mailbox) -> Limits:
    known = PROVIDERS.get(mail.sending_provider or "")
    daily = known.daily_limit if known and mail.daily_limit is None else mail.daily_limit
    per_minute = known.per_minute if known and mail.per_minute is None else mail.per_minute
    return Limits(daily or None, per_minute or None)


class Quota:
    """The room that is left at one moment. With no limit, it asks the database nothing."""

    def __init__(self, db: Database, mail: Mailbox, now: float) -> None:
        self.limits = found = limits(mail)
        self._day = outbox.sent_within(db, now, DAY) if found.daily else []
        self._minute = outbox.sent_within(db, now, MINUTE) if found.per_minute else []
        self.reserve = 0
        if found.daily:
            self.reserve = min(sum(outbox.running_games(db).values()), int(found.daily * _MOST_RESERVED))

    def _windows(self, rank: int) -> list[tuple[int, list[int], int]]:
        """Each limit as it holds for this rank, with what has left within its span, and that span."""
        windows = [(self.limits.per_minute, self._minute, MINUTE)] if self.limits.per_minute else []
        if self.limits.daily:
            windows.append((self.limits.daily - self.reserve * (rank != Rank.RESULT), self._day, DAY))
        return windows

    def allows(self, rank: int, sent_since: int) -> bool:
        return all(len(sent) + sent_since < most for most, sent, _ in self._windows(rank))

    def binds(self, waiting: Sequence[Waiting]) -> bool:
        return not self.allows(max(item.rank for item in waiting), len(waiting) - 1)

    def opens(self, rank: int) -> int:
        """When there is next room for a mail of this rank; 0 if there is now."""
        return max((sent[most - 1] + span for most, sent, span in self._windows(rank) if len(sent) >= most), default=0)

    def usage(self, waiting: int) -> Usage | None:
        return Usage(self.limits.daily, len(self._day), waiting, self.reserve) if self.limits.daily else None


def next_chance(db: Database, mail: Mailbox, now: float) -> int | None:
    """When the first of the waiting mails may leave, if any is waiting."""
    if not (retries := outbox.next_retries(db)):
        return None
    quota = Quota(db, mail, now)
    return min(max(retry, quota.opens(rank)) for rank, retry in retries.items())
