"""A game file's [thread] table."""

import os
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from tinycss2 import parse_component_value_list

from mailbot.errors import BadFile
from mailbot.files.config import is_loopback
from mailbot.files.shape import Shaper
from mailbot.files.text import beside, read_text
from mailbot.model.values import NO_SELECTORS, Venue, is_same_mailbox, is_under

DISCOURSE_TOPIC = re.compile(
    r"(?P<root>https?://[^?]+?)/t/(?:[^/?]*[^/?\d][^/?]*/)?(?P<id>\d+)(?:/\d+|/last|/posts)?(?:\.json)?/?(?:\?.*)?"
)
_LEAST_BETWEEN_LOOKS = 60  # seconds
_OF_A_FORUM = ("cookie_file", "api_key_file", "close_at_night")


def checked_venue(shaper: Shaper, venue: Venue, path: Path, taken: Iterable[str], *, by_mail: bool) -> Venue:
    """With its files' whole paths, since the worker may run in another folder. `taken` are people's addresses."""
    if any(fault.startswith("thread") for fault in shaper.faults):
        return venue
    files = {key: getattr(venue, key) for key in ("cookie_file", "api_key_file")}
    venue = replace(venue, **{key: os.path.abspath(beside(path, name)) for key, name in files.items() if name})  # type: ignore[arg-type]
    if bool(venue.list) == bool(venue.url):
        shaper.fault("thread", 'write one of list = "game@lists.example.org" and url = "https://...".')
    elif venue.list:
        for key in (key for key in _OF_A_FORUM if getattr(venue, key)):
            shaper.fault(f"thread.{key}", "this is for a forum, and the thread is a list. Remove it.")
        if venue.selectors != NO_SELECTORS:
            shaper.fault("thread.selectors", "these are for a forum, and the thread is a list. Remove them.")
        if is_same_mailbox(venue.list, taken):
            shaper.fault("thread.list", f"{venue.list} is the bot's or a person's address. Give the list's own.")
    else:
        _check_forum(shaper, venue, by_mail)
        _check_selectors(shaper, venue)
    return venue


def _check_forum(shaper: Shaper, venue: Venue, by_mail: bool) -> None:
    site = urlsplit(venue.url).hostname or ""
    if venue.look_every < _LEAST_BETWEEN_LOOKS and not is_loopback(site):
        shaper.fault("thread.look_every", 'that would burden the forum. Write "1m" or more.')
    if (venue.cookie_file or venue.api_key_file) and not may_hold_secrets(venue.url):
        shaper.fault("thread.url", 'a cookie or a key travels only over TLS. Begin the address with "https://".')
    if venue.api_key_file and not DISCOURSE_TOPIC.fullmatch(venue.url):
        shaper.fault("thread.api_key_file", "the bot posts only on Discourse, where a topic's address holds /t/.")
    if not re.fullmatch("[!-~]+", venue.api_user):
        shaper.fault("thread.api_user", "write the bot's user name on the forum, in ASCII and with no space.")
    if venue.close_at_night and not venue.api_key_file:
        shaper.fault("thread.close_at_night", "the bot can do that only on Discourse, with an `api_key_file`.")
    try:
        if by_mail:
            key_headers(venue)
            cookies_of(venue)
    except BadFile as bad:
        shaper.fault("thread", str(bad))


def _check_selectors(shaper: Shaper, venue: Venue) -> None:
    given = {key: css for key, css in asdict(venue.selectors).items() if css}
    if given and DISCOURSE_TOPIC.fullmatch(venue.url):
        shaper.fault("thread.selectors", "an address with /t/ is Discourse's, which is read as JSON. Remove them.")
        return
    for key in (key for key, css in given.items() if not _is_selector(css)):
        example = 'Write a CSS selector, such as "div.entry" or "article[data-id] > .text", and close each bracket.'
        shaper.fault(f"thread.selectors.{key}", f"{given[key]!r} is not CSS that I can use. {example}")
    for key in ("quote", "signature"):
        if key in given and given[key] in (given.get("post"), given.get("body")):
            fix = f"Give the selector of a {key} alone, or remove this key."
            shaper.fault(f"thread.selectors.{key}", f"this would leave out the whole of each post. {fix}")


def _is_selector(css: str) -> bool:
    """The HTML parser forgives a bracket or a comment that is left open, which would swallow what is added to it."""
    try:
        LexborHTMLParser("").css(css)
    except SelectolaxError:
        return False
    return bool(parse_component_value_list(f"{css};")[-1] == ";")


# Domain, subdomains too, path, secure, expiry, name and value. Some programs leave a session cookie's expiry empty.
_COOKIES_TXT = re.compile(r"\.?(\S+)\s+(?i:true|false)\s+\S+\s+\S+\s+(?:-?[\d.]+\s+)?(\S+)\s*(.*)")


def may_hold_secrets(url: str) -> bool:
    return url.startswith("https:") or is_loopback(urlsplit(url).hostname or "")


def key_headers(venue: Venue) -> dict[str, str]:
    """The headers with the API key. The file is read at each use, so it can be renewed while the worker runs."""
    if not venue.api_key_file:
        return {}
    if not re.fullmatch("[!-~]+", key := read_text(Path(venue.api_key_file)).strip()):
        raise BadFile(venue.api_key_file, ["this holds no API key. Put the key in it, and nothing else."])
    return {"Api-Key": key, "Api-Username": venue.api_user}


def cookies_of(venue: Venue) -> dict[str, str]:
    """From the header as a browser shows it, a pair on each line, or a cookies.txt, of which only this site's go."""
    if not venue.cookie_file:
        return {}
    path, site, pairs = Path(venue.cookie_file), urlsplit(venue.url).hostname or "", list[str]()
    for line in map(str.strip, read_text(path).replace("#HttpOnly_", "").split("\n")):
        if fields := _COOKIES_TXT.fullmatch(line):
            pairs += [f"{fields[2]}={fields[3]}"] * is_under(site, fields[1])
        elif "=" in line and not line.startswith("#"):
            pairs += [pair.strip() for pair in re.sub(r"(?i)^cookie:\s*", "", line).split(";") if "=" in pair]
    if not re.fullmatch("[ -~]+", "".join(pairs)):
        raise BadFile(path, [f'this holds no cookie for {site}. Write it like "name=value; other=value".'])
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs)}
