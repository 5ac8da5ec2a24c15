"""Read a time as a host writes it."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from mailbot.model.values import hour

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def moment(text: str, zone: str, now: float) -> int:
    """Read an ISO time, or "9pm" after "today", "tomorrow", a weekday, a date or nothing. Else raise ValueError."""
    local, written = datetime.fromtimestamp(now, ZoneInfo(zone)), text.strip().lower().replace("noon", "12:00")
    if written == "midnight":  # with a day beside it, it could mean either end of that day
        written = "00:00"
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[0-9:.]*(z|[+-][0-9:]+)?", written):
        exact = datetime.fromisoformat(written.upper())
        return int((exact if exact.tzinfo else exact.replace(tzinfo=local.tzinfo)).timestamp())
    found = re.fullmatch(
        r"(?:([a-z]{3,9}|\d{4}-\d\d-\d\d),? )?(?:at )?(\d.*(?:[:.]\d\d|m))", written.removeprefix("at ")
    )
    if not found:
        raise ValueError(text)
    hours, minutes = map(int, hour(found[2]).split(":"))
    today, day = local.replace(hour=hours, minute=minutes, second=0, microsecond=0, fold=0), found[1] or ""
    if day[:1].isdigit():
        return int(datetime.fromisoformat(f"{day}T{hours:02}:{minutes:02}").replace(tzinfo=local.tzinfo).timestamp())
    if day in ("today", "tomorrow"):
        return int((today + timedelta(days=1 if day == "tomorrow" else 0)).timestamp())
    for coming in (today + timedelta(days) for days in range(8)):
        if coming.timestamp() > now and _WEEKDAYS[coming.weekday()].startswith(day):
            return int(coming.timestamp())
    raise ValueError(text)
