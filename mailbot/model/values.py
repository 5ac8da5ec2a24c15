"""Small values that files and mail commands share: lengths of time, zones, addresses, names."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

from mailbot.model.words import fold
from mailbot.model.zones import zone

_UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,3})?)\s*(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of some emoji
_LONGEST = 366 * 86_400
_ADDRESS = re.compile(r"[a-z0-9!#$%&'*+/=?^_`{|}~.-]{1,64}@[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*")
_MEMBERS_PAGE = re.compile(
    r"(?i)/(?:ucp|mcp|posting|memberlist|search|private)\.php|[?;&]action=pm\b"
    r"|[/?](?:conversations|direct-messages|messenger)/"
)
_SAME_DOMAIN = {"googlemail.com": "gmail.com", "me.com": "icloud.com", "mac.com": "icloud.com"}


def seconds(text: Any) -> int:
    """A length of time such as "24h", "90m" or "1h 30m"."""
    written = str(text).strip().lower()
    total = sum(float(n) * _UNITS[unit[0]] for n, unit in re.findall(_PART, written))
    if not re.fullmatch(f"(?:{_PART})+", written) or not 1 <= total <= _LONGEST:
        raise ValueError(
            f'"{text}" is not a length of time from a second to a year. Write it like "24h", "90m" or "10s".'
        )
    return round(total)


def seconds_or_off(text: Any) -> int:
    return 0 if str(text).strip().lower() in ("off", "never", "false", "no", "0") else seconds(text)


def hour(text: str) -> str:
    """A time of day as "HH:MM", or "any"."""
    written = {"midnight": "0:00", "noon": "12:00", "24:00": "0:00"}.get(text.lower(), text.lower())
    if written == "any":
        return written
    if found := re.fullmatch(r"(\d\d?)(?:[:.]([0-5]\d)(?::00)?)?\s*([ap]m)?", written):
        hours = int(found[1]) % 12 + (12 if found[3] == "pm" else 0) if found[3] else int(found[1])
        if int(found[1]) < (13 if found[3] else 24):
            return f"{hours:02}:{found[2] or '00'}"
    raise ValueError(f'"{text}" is not a time of day. Write it like "23:00", or write "any".')


def in_punycode(written: str) -> str:
    """Convert an address's domain, or a bare domain, to punycode for comparison. An invalid one is left as it is."""
    local, at, domain = written.rpartition("@")
    if domain.isascii():
        return written
    import idna  # the standard library's older rules turn straße.example into strasse.example, another domain

    try:
        return f"{local}{at}{idna.encode(domain, uts46=True).decode()}"
    except UnicodeError:
        return written


def address(text: str) -> str:
    written = re.sub(r"^.*<(.*)>$|^mailto:(.*)$", r"\1\2", text.strip().lower()).strip()
    written = in_punycode(written)
    if len(written) > 254 or not _ADDRESS.fullmatch(written):
        raise ValueError(f'"{text}" is not a mail address. Write it like "rudi@example.org".')
    return written


def name(text: str) -> str:
    written = " ".join(text.split())
    hidden = any(unicodedata.category(char) in ("Cc", "Cf", "Co", "Cs") for char in written if char not in _JOINERS)
    if hidden or not fold(written) or len(written) > 60:
        raise ValueError(f"{text!r} cannot be a name. Use up to 60 visible characters, with a letter or a digit.")
    return written


def web_address(text: str) -> str:
    """Tidy a URL, or raise ValueError. The error does not quote the URL, since it may contain a password."""
    written = text.strip().removeprefix("<").removesuffix(">").partition("#")[0]
    written = written if "://" in written else f"https://{written}"
    try:
        parts = urlsplit(written)
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        fits = False
    if not fits or len(written.split()) > 1 or not written.isprintable():
        raise ValueError('this is not a web address, or has a login in it. Copy it from the browser: "https://...".')
    return written


def topic_address(text: str) -> str:
    """A web address, unless it is plainly that of a page which only a login opens."""
    if _MEMBERS_PAGE.search(unquote(url := web_address(text))):
        raise ValueError("this is a private message or a member's page. Give the address of an ordinary topic.")
    return url


def is_under(host: str, domain: str) -> bool:
    """Whether a host is this domain or one of its subdomains."""
    return f".{host}".endswith(f".{domain}")


def is_same_mailbox(address: str, known: Iterable[str]) -> bool:
    """Whether an address is one of the known ones, or only another spelling of one."""
    return _mailbox(address) in map(_mailbox, known)


def _mailbox(address: str) -> tuple[str, str]:
    local, _, domain = address.rpartition("@")
    local, domain = local.partition("+")[0], _SAME_DOMAIN.get(domain, domain)
    return local.replace(".", "") if domain == "gmail.com" else local, domain


def is_same_site(home: str, url: str) -> bool:
    """Whether `url` is on the same site as `home`. A site may add or drop its "www", and move to TLS."""
    try:
        old, new = urlsplit(home), urlsplit(url)
        hosts = {(parts.hostname or "").removeprefix("www.") for parts in (old, new)}
        plain = "@" not in new.netloc and new.scheme in (old.scheme, "https")
        return len(hosts) == 1 and old.port == new.port and plain
    except ValueError:
        return False


Seconds = Annotated[Any, seconds]
SecondsOrOff = Annotated[Any, seconds_or_off]
Zone = Annotated[str, zone]
Address = Annotated[str, address]
Name = Annotated[str, name]


@dataclass(frozen=True)
class Clock:
    night: Seconds = 86_400
    day: Seconds = 86_400
    twilight: Seconds = None  # by default, half as long as a day
    extension: Seconds = 86_400
    ends_at: Annotated[str, hour] = "any"
    timezone: Zone = "UTC"


def _allowed(text: str) -> str:
    if member := re.fullmatch(r"forum: ?(\S.*)", text.strip().casefold()):
        return f"forum:{member[1]}"
    return address(text) if text.find("@") > 0 else address(f"x@{text.lstrip('*@')}")[1:]


@dataclass(frozen=True)
class Signup:
    allow: tuple[Annotated[str, _allowed], ...] = ()  # addresses, domains and members of the forum; none means anyone


@dataclass(frozen=True)
class Hosting:
    reminder: SecondsOrOff = None  # before the deadline
    digest: SecondsOrOff = None
    approve: SecondsOrOff = None  # how long a result waits for the host
    talk_every: Seconds = None
    host_plays: bool = False
    prod_after: SecondsOrOff = None  # of silence by day
    min_posts: Annotated[int, range(0, 10_000)] = 0  # by each player in a day; 0 sets no limit
    max_posts: Annotated[int, range(0, 10_000)] = 0


@dataclass(frozen=True)
class Selectors:
    """CSS for a forum's engine or theme that is not built in. Each one that is given replaces the built-in one."""

    post: str = ""
    id: str = ""  # this selector and those down to `time` apply within a post
    author: str = ""
    body: str = ""
    quote: str = ""
    signature: str = ""
    time: str = ""
    next: str = ""


NO_SELECTORS = Selectors()


@dataclass(frozen=True)
class Venue:
    """A game's public thread: a mailing list, or a forum's topic."""

    list: Annotated[str, address] = ""
    url: Annotated[str, topic_address] = ""
    look_every: Seconds = 180
    cookie_file: str = ""
    api_key_file: str = ""  # with this and the next, the bot posts on Discourse
    api_user: str = "mailbot"
    close_at_night: bool | None = None  # by default, only the [forum] account does, and only if it may
    selectors: Selectors = NO_SELECTORS
    show_posts: bool | None = None  # on the public page; by default, only those of a topic that guests can read
    as_guest: bool = False  # the [forum] account is not used for it
    public_only: bool = False  # no request goes to a private network address, except as the [forum] account

    @property
    def address(self) -> str:
        return self.list or self.url


def venue_at(text: str) -> Venue:
    if "@" in text and "/" not in text:
        return Venue(list=address(text))
    if "." not in text and "/" not in text:
        raise ValueError(f'"{text}" is neither a list nor a topic. Write "game@lists.example.org" or "https://...".')
    return Venue(url=topic_address(text))


@dataclass(frozen=True)
class Organiser:
    """Who made a game on the site. The default is whoever runs it, to whom nothing is forbidden."""

    id: int = 0
    may_use_forum: bool = True

    @property
    def is_invited(self) -> bool:
        return self.id != 0

    def confine(self, venue: Venue) -> Venue:
        return replace(venue, public_only=True, as_guest=not self.may_use_forum) if self.is_invited else venue


OWNER = Organiser()
