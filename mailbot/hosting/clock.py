"""When a phase ends. Times are seconds since the epoch."""

import math
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from engine.state import Phase
from mailbot.model.records import Game
from mailbot.model.values import Clock

DAY = 86_400


def phase_length(game: Game) -> int:
    return length_of(game.clock, game.state.phase)


def length_of(clock: Clock, phase: Phase) -> int:
    if phase.kind == "T":
        return int(clock.twilight or max(1, clock.day // 2))
    return int(clock.night if phase.is_night else clock.day)


def _hour_from(clock: Clock, moment: float) -> int:
    """The first time of day `clock.ends_at` that is at or after `moment`."""
    hour, minute = map(int, clock.ends_at.split(":"))
    day = datetime.fromtimestamp(moment, ZoneInfo(clock.timezone)).replace(
        hour=hour, minute=minute, second=0, microsecond=0, fold=0
    )
    return int(next(stamp for days in range(3) if (stamp := (day + timedelta(days)).timestamp()) >= moment))


def later(clock: Clock, moment: int, length: int) -> int:
    """Add `length` to `moment`. If phases end at a fixed hour, whole days keep that hour across daylight saving."""
    if clock.ends_at == "any" or length % DAY:
        return moment + length
    plain = int((datetime.fromtimestamp(moment, ZoneInfo(clock.timezone)) + timedelta(seconds=length)).timestamp())
    # If daylight saving skipped the usual hour, `moment` is an hour late. Later days go back to the usual hour.
    usual = _hour_from(clock, plain - 3600)
    return usual if usual <= plain and _hour_from(clock, moment) == moment else plain


def on_the_hour(clock: Clock, moment: int) -> int:
    """The first moment, from this one on, at which a phase may end."""
    return moment if clock.ends_at == "any" else _hour_from(clock, moment)


def first_deadline(clock: Clock, now: float, length: int) -> int:
    """The deadline of a phase that follows no other. It lasts at least its full length."""
    return on_the_hour(clock, math.ceil(now) + length)


def next_deadline(clock: Clock, previous: int, now: float, length: int) -> int:
    """The deadline of a phase or an extension that is announced `now`, after the deadline `previous`.

    If phases end at a fixed hour, players get at least three quarters of `length`. With 24 hours that end at 23:00,
    a phase announced on Tuesday at 04:00 ends that day at 23:00, but one announced at 06:00 ends on Wednesday.
    """
    if clock.ends_at == "any":
        return max(previous, math.ceil(now)) + length
    earliest = now + length * 3 / 4
    end = later(clock, previous, length)
    if length % DAY:
        return end if end >= earliest else math.ceil(now) + length
    return _hour_from(clock, max(earliest, min(end, previous + length * 3 / 4)))
