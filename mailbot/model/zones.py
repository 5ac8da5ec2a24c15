"""Read a time zone as people write it. A suggestion that is an hour off loses deadlines, so in doubt none is made."""

import re
import zoneinfo
from difflib import get_close_matches
from functools import cache

from mailbot.model.words import find, fold

# The abbreviations that have one meaning. CST, IST and BST have several.
_SHORT = {
    "America/Los_Angeles": "pst pdt pt pacific pacifictime",
    "America/Denver": "mdt mt mountain mountaintime",
    "America/Chicago": "ct centraltime",
    "America/New_York": "edt et eastern easterntime",
    "America/Anchorage": "akst akdt",
    "Europe/Berlin": "cest mez mesz",
    "Europe/London": "uk",
    "Asia/Kolkata": "india",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Perth": "awst",
    "Australia/Sydney": "aedt",
    "Pacific/Auckland": "nzst nzdt",
}
_OFFSET = re.compile(r"(?:gmt|utc)?\s*([-+−])\s*(\d\d?)(?::?00)?")
_SHORTEST_TYPO = 5  # letters; a shorter word is an abbreviation, in which one wrong letter gives another zone


@cache
def _zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime"})


@cache
def _named() -> list[str]:
    """The zones that may be matched without punctuation. The others have digits, and the sign in Etc/GMT+1 matters."""
    return [name for name in _zones() if not re.search(r"\d", name)]


def zone_names() -> list[str]:
    """The zones to choose from in a list: those of cities, without the old aliases such as "US/Eastern"."""
    areas = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return ["UTC", *(name for name in _zones() if name.partition("/")[0] in areas)]


def zone(text: str) -> str:
    if found := next((name for name in _zones() if name.lower() == text.lower()), None) or find(text, _named()):
        return found
    meant = likely_zone(text)
    hint = f'Did you mean "{meant}"?' if meant else 'Write it like "Europe/Berlin".'
    if meant.startswith("Etc/GMT"):
        hint += ' Its sign is the other way round, and it has no summer time; a city, as in "Europe/Berlin", has.'
    raise ValueError(f'"{text}" is not a time zone. {hint}')


def likely_zone(text: str) -> str:
    """The zone to suggest for a text that names none exactly, or ""."""
    word = fold(text[:100].rpartition("/")[2])  # a continent in common would make any two cities look alike
    if offset := _OFFSET.fullmatch(text.strip().lower()):
        fixed = f"Etc/GMT{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
        return "UTC" if not int(offset[2]) else fixed if fixed in _zones() else ""
    if short := next((name for name, words in _SHORT.items() if word in words.split()), None):
        return short
    if len(word) < _SHORTEST_TYPO or any(map(str.isdigit, word)) or word == "central":
        return ""
    cities = {fold(name.rpartition("/")[2]): name for name in reversed(_named())}
    word = word if word in cities else word.removesuffix("city")
    return next((cities[close] for close in get_close_matches(word, cities, 1, 0.85)), "")
