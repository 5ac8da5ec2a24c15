"""The filters that templates can use, beside Jinja's own."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import pass_context
from jinja2.runtime import Context

from engine.knowledge import as_published
from engine.rule import own_condition
from engine.setup import Setup
from mailbot.files.role_builder import dealt_role
from mailbot.read.markup import without_colours, without_emphasis
from mailbot.render.blocks import OWN, bbcode, markdown, spans
from mailbot.render.html import prose, said
from mailbot.render.story import tale

_SECONDS_MATTER = 600  # a time that is at most this far ahead is shown with its seconds
_VOWEL = re.compile(r"(?i)[aeio8]|u(?!ni|s[eu])|1[18]-|hon(?:est|ou?r)|heir|hour")
_ADJECTIVE = re.compile(r"(?:[a-z]{3}ed|proof|ful|ous|^Vanilla|^Ascetic|^Macho|^Innocent|^Town|^Mafia)$")


def with_article(role: str, setup: Setup) -> str:
    """A role's name in a sentence: "a Cop" and "an Oracle", but "Russia" and "the USA"."""
    if setup.rules.named_roles or setup.role_word != "role":
        return f"the {role}" if role.isupper() and role.isalpha() and len(role) > 1 else role
    if _ADJECTIVE.search(role) or re.match(r"(?i)(?:the|an?) ", role) or setup.by_hand:  # a card may name a person
        return role
    return f"an {role}" if _VOWEL.match(role) else f"a {role}"


def listed(items: Iterable[Any], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def phase(name: Any) -> str:
    return {"N": "Night ", "D": "Day ", "T": "Twilight "}[str(name)[0]] + str(name)[1:]


def time(moment: float, zone: str, this_year: int | None = None, *, exact: bool = True) -> str:
    local = datetime.fromtimestamp(moment, ZoneInfo(zone))
    year = f" {local.year}" if this_year not in (None, local.year) else ""
    seconds = f":{local.second:02}" if local.second and exact else ""
    # People take "Tuesday at 00:00" for Tuesday night.
    eve = f" (midnight on {local - timedelta(days=1):%A} night)" if local.time() == local.time().min else ""
    return f"{local:%A} {local.day} {local:%B}{year} at {local:%H:%M}{seconds} {local.tzname()}{eve}"


@pass_context
def _time_as_of_now(context: Context, moment: float, zone: str) -> str:
    """Leave out the year if it is the current one. A web page has no `now`, so it always shows the year."""
    now = context.get("now")
    year = datetime.fromtimestamp(now, ZoneInfo(zone)).year if now else 0
    return time(moment, zone, year, exact=bool(now) and 0 <= moment - now <= _SECONDS_MATTER)


def written_time(iso: str, zone: str | None) -> str:
    """A time from a game's summary. One that an earlier release stored does not name its zone."""
    moment = datetime.fromisoformat(iso)
    return time(moment.timestamp(), zone or "UTC")


def short_time(moment: float, zone: str) -> str:
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%a %H:%M}"


def date(moment: float, zone: str) -> str:
    local = datetime.fromtimestamp(moment, ZoneInfo(zone))
    return f"{local:%A} {local.day} {local:%B}"


def _units(seconds: float) -> list[tuple[int, str]]:
    """People say "48 hours", but "3 days"."""
    return [(86_400, "day")] * (seconds >= 3 * 86_400) + [(3600, "hour"), (60, "minute"), (1, "second")]


def length_of_time(seconds: int) -> str:
    size, unit = next(pair for pair in _units(seconds) if seconds % pair[0] == 0)
    return count(seconds // size, unit)


def roughly(seconds: float) -> str:
    size, unit = next((pair for pair in _units(seconds) if seconds >= pair[0]), (1, "second"))
    return count(max(1, int(seconds // size)), unit)


def quote(text: str) -> str:
    """Set someone's words apart, so that none of them can pass for the bot's."""
    return "\n".join(f"| {line}".rstrip() for line in text.splitlines())


@pass_context
def hosts_text(context: Context, paragraphs: Sequence[str]) -> str:
    """The host's opening story or house rules. A forum's post keeps their markup, and other readers get plain text."""
    text = "\n\n".join(paragraphs)
    if context.get("keeps_markup"):
        return "\n".join(line and OWN + line for line in text.split("\n"))
    return without_emphasis(without_colours(text))


def with_role(setup: Setup, written: str) -> tuple[Setup, str]:
    """The setup in its public words with this role in it, and the role's name there."""
    return dealt_role(as_published(setup), written)


def contact(text: str) -> str:
    """Word the contacts in a text. The id of one on the web means nothing to a reader."""
    return re.sub(r"\bweb:[0-9a-f]{16}\b", "a private link", text)


def lookup(keys: Iterable[str], words: Mapping[str, str]) -> list[str]:
    return [words[key] for key in keys]


FILTERS: dict[str, Callable[..., Any]] = {
    "and": listed,
    "time": _time_as_of_now,
    "or": lambda items: listed(items, "or"),
    "sentence": lambda text: f"{text[:1].upper()}{text[1:]}.",
    **{own.__name__: own for own in (count, with_article, phase, quote, contact, lookup, hosts_text, with_role)},
    **{own.__name__: own for own in (date, written_time, short_time, length_of_time, roughly)},
    **{
        imported.__name__: imported
        for imported in (spans, bbcode, markdown, tale, own_condition, as_published, prose, said)
    },
}
