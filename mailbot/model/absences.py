"""A player's absence (V/LA): as they wrote it, and as times."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

LONGEST_ABSENCE = 30 * 86_400


@dataclass(frozen=True)
class Day:
    """A day as people name it. With no field set, it is today."""

    ahead: int = 0  # 1 for tomorrow
    weekday: int | None = None  # Monday is 0
    day: int = 0
    month: int = 0
    year: int = 0

    def first_from(self, earliest: date) -> date | None:
        """The first date that fits, within a year."""
        dates = (earliest + timedelta(days) for days in range(self.ahead, 367))
        wanted = {"day": self.day, "month": self.month, "year": self.year}
        fitting = (own for own in dates if all(value in (0, getattr(own, key)) for key, value in wanted.items()))
        return next((own for own in fitting if self.weekday in (None, own.weekday())), None)


@dataclass(frozen=True)
class Span:
    """An absence as it was written. With neither `last` nor `length`, its end was not understood."""

    first: Day | None = None
    last: Day | None = None
    length: int = 0  # seconds
    is_a_weekend: bool = False  # so its first day may have passed


@dataclass(frozen=True)
class Absence:
    since: int
    until: int
    has_begun: bool = False


def absence_of(span: Span, now: int, zone: str) -> Absence | None:
    """Work out the times, in the writer's zone. A last day counts to its end. None if a day does not exist."""
    place = ZoneInfo(zone)
    today = datetime.fromtimestamp(now, place).date()
    earliest = today - timedelta(2) if span.is_a_weekend else today
    if (first := span.first.first_from(earliest) if span.first else today) is None:
        return None
    since = max(now, int(datetime.combine(first, time.min, place).timestamp()))
    if span.last is None:
        until = since + span.length - (60 if since > now else 0)  # like a last day, it ends just before midnight
        return Absence(since, until) if span.length else None
    # On a Monday, "until Monday" means the next one. "Tomorrow" always counts from today.
    is_next_week = span.last.weekday == first.weekday() and span.first is None
    earliest = today if span.last.ahead else first + timedelta(is_next_week)
    if (last := span.last.first_from(earliest)) is None or last < first:
        return None
    return Absence(since, int(datetime.combine(last, time(23, 59), place).timestamp()))
