"""Get past a forum's caches, and tell how old a page is if one answers all the same."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

NO_CACHE = {"Cache-Control": "no-cache", "Pragma": "no-cache"}
_ONCE = re.compile(r"(?<=[?&])_fresh=[0-9a-f]+(?:&|$)")
_FROM_A_CACHE = re.compile(r"(?i)cach.*: .*(?:\b|_)(?:hit|stale|updating)\b|cached: true")
_UNKNOWN_AGE = 300  # seconds, which is how long XenForo and Invision's cloud keep a page


def unique(url: str) -> str:
    """Most caches ignore a request's headers, but none has an address that was never asked for."""
    return f"{url}{'&' if '?' in url else '?'}_fresh={secrets.token_hex(4)}"


def plain(url: str) -> str:
    """A forum may copy our parameter into its links and redirects."""
    return _ONCE.sub("", url).rstrip("?&")


def made_at(headers: Mapping[str, str], asked_at: float) -> float:
    """The latest time at which the page is known to have been current."""
    age = headers.get("Age", "").strip()
    is_a_copy = any(
        _FROM_A_CACHE.search(f"{name}: {value[:200]}")
        for name, value in headers.items()
        if name.lower() != "cache-control"
    )
    made = asked_at - (int(age[:9]) if age.isdecimal() else _UNKNOWN_AGE * is_a_copy)
    with suppress(ValueError, OverflowError):
        made = min(made, parsedate_to_datetime(headers.get("Date", "")).timestamp())
    return made
