"""The files that hold a forum member's cookie and a Discourse API key."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from mailbot.errors import BadFile
from mailbot.files.config import is_loopback
from mailbot.files.text import read_text
from mailbot.model.values import Venue, is_under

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
