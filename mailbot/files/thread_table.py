"""Check a game file's [thread] table, and read the cookie and API key files that it names."""

import os
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from tinycss2 import parse_component_value_list

from mailbot.errors import BadFile
from mailbot.files.config import LEAST_BETWEEN_LOOKS, is_loopback, may_hold_secrets
from mailbot.files.rule_checks import Faults
from mailbot.files.shape import Shaper
from mailbot.files.text import beside, read_text
from mailbot.model.values import NO_SELECTORS, Venue, is_same_mailbox, is_under

DISCOURSE_TOPIC = re.compile(
    r"(?P<root>https?://[^?]+?)/t/(?:[^/?]*[^/?\d][^/?]*/)?(?P<id>\d+)(?:/\d+|/last|/posts)?(?:\.json)?/?(?:\?.*)?"
)
# Domain, subdomains too, path, secure, expiry, name and value. Some programs leave a session cookie's expiry empty.
_COOKIES_TXT = re.compile(r"\.?(\S+)\s+(?i:true|false)\s+\S+\s+\S+\s+(?:-?[\d.]+\s+)?(\S+)\s*(.*)")
_FORUM_KEYS = ("cookie_file", "api_key_file", "close_at_night")


def checked_venue(
    shaper: Shaper, venue: Venue, path: Path, taken: Iterable[str], *, by_mail: bool, has_account: bool
) -> Venue:
    """Report the table's faults, and return it with absolute paths, since the worker may run in another folder.

    `taken` are the addresses of the bot and of the game's people, which a list may not have. `has_account` says that
    the bot is a member of a forum.
    """
    if shaper.has_fault_in("thread"):
        return venue
    files = {key: getattr(venue, key) for key in ("cookie_file", "api_key_file")}
    venue = replace(venue, **{key: os.path.abspath(beside(path, name)) for key, name in files.items() if name})  # type: ignore[arg-type]
    if bool(venue.list) == bool(venue.url):
        shaper.fault("thread", 'write one of list = "game@lists.example.org" and url = "https://...".')
    elif venue.list:
        for key in (key for key in _FORUM_KEYS if getattr(venue, key)):
            shaper.fault(f"thread.{key}", "this is for a forum, and the thread is a list. Remove it.")
        if venue.selectors != NO_SELECTORS:
            shaper.fault("thread.selectors", "these are for a forum, and the thread is a list. Remove them.")
        if is_same_mailbox(venue.list, taken):
            shaper.fault("thread.list", f"{venue.list} is the bot's or a person's address. Give the list's own.")
    else:
        shaper.report((*_forum_faults(venue, by_mail), *_selector_faults(venue)))
        if venue.close_at_night and not (venue.api_key_file or has_account):
            shaper.fault("thread.close_at_night", "for that the bot needs [forum], or on Discourse an `api_key_file`.")
    return venue


def _forum_faults(venue: Venue, by_mail: bool) -> Faults:
    if venue.look_every < LEAST_BETWEEN_LOOKS and not is_loopback(urlsplit(venue.url).hostname or ""):
        yield "thread.look_every", 'that would burden the forum. Write "1m" or more.'
    if (venue.cookie_file or venue.api_key_file) and not may_hold_secrets(venue.url):
        yield "thread.url", 'a cookie or a key travels only over TLS. Begin the address with "https://".'
    if venue.api_key_file and not DISCOURSE_TOPIC.fullmatch(venue.url):
        yield "thread.api_key_file", "a key is for Discourse, where a topic's address holds /t/."
    if not re.fullmatch("[!-~]+", venue.api_user):
        yield "thread.api_user", "write the bot's user name on the forum, in ASCII and with no space."
    try:
        if by_mail:
            key_headers(venue)
            cookies_of(venue)
    except BadFile as bad:
        yield "thread", str(bad)


def _selector_faults(venue: Venue) -> Faults:
    given = {key: css for key, css in asdict(venue.selectors).items() if css}
    if given and DISCOURSE_TOPIC.fullmatch(venue.url):
        yield "thread.selectors", "an address with /t/ is Discourse's, which is read as JSON. Remove them."
        return
    for key in (key for key, css in given.items() if not _is_selector(css)):
        example = 'Write a CSS selector, such as "div.entry" or "article[data-id] > .text", and close each bracket.'
        yield f"thread.selectors.{key}", f"{given[key]!r} is not CSS that I can use. {example}"
    for key in ("quote", "signature"):
        if key in given and given[key] in (given.get("post"), given.get("body")):
            fix = f"Give the selector of a {key} alone, or remove this key."
            yield f"thread.selectors.{key}", f"this would leave out the whole of each post. {fix}"


def _is_selector(css: str) -> bool:
    try:
        LexborHTMLParser("").css(css)
    except SelectolaxError:
        return False
    # Lexbor forgives an unclosed bracket or comment, but that would swallow any selector that is appended to this one.
    return bool(parse_component_value_list(f"{css};")[-1] == ";")


def key_headers(venue: Venue) -> dict[str, str]:
    """The headers with the API key. The file is read at each use, so it can be renewed while the worker runs."""
    if not venue.api_key_file:
        return {}
    return {"Api-Key": api_key(venue.api_key_file), "Api-Username": venue.api_user}


def api_key(file: str) -> str:
    if not re.fullmatch("[!-~]+", key := read_text(Path(file)).strip()):
        raise BadFile(file, ["this holds no API key. Put the key in it, and nothing else."])
    return key


def cookies_of(venue: Venue) -> dict[str, str]:
    """Read the forum's cookies. The file may hold a Cookie header, a pair on each line, or a browser's cookies.txt."""
    if not venue.cookie_file:
        return {}
    path, site, pairs = Path(venue.cookie_file), urlsplit(venue.url).hostname or "", list[str]()
    for line in map(str.strip, read_text(path).replace("#HttpOnly_", "").split("\n")):
        if fields := _COOKIES_TXT.fullmatch(line):
            if is_under(site, fields[1]):  # other sites' cookies must not be sent
                pairs.append(f"{fields[2]}={fields[3]}")
        elif "=" in line and not line.startswith("#"):
            pairs += [pair.strip() for pair in re.sub(r"(?i)^cookie:\s*", "", line).split(";") if "=" in pair]
    if not re.fullmatch("[ -~]+", "".join(pairs)):
        raise BadFile(path, [f'this holds no cookie for {site}. Write it like "name=value; other=value".'])
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs)}
