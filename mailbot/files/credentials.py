"""The files that hold a forum member's cookie and a Discourse API key."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from mailbot.files.config import is_loopback
from mailbot.files.text import read_text
from mailbot.model.errors import BadFile
from mailbot.model.values import Venue


def may_hold_secrets(url: str) -> bool:
    return url.startswith("https:") or is_loopback(urlsplit(url).hostname or "")


def credentials(venue: Venue) -> dict[str, str]:
    """As headers. They are read when they are needed, so that a file can be renewed while the worker runs."""
    headers = {}
    if venue.cookie_file:
        headers["Cookie"] = _cookie(Path(venue.cookie_file), urlsplit(venue.url).hostname or "")
    if venue.api_key_file:
        headers |= {"Api-Key": read_text(Path(venue.api_key_file)).strip(), "Api-Username": venue.api_user}
        if not re.fullmatch("[!-~]+", headers["Api-Key"]):
            raise BadFile(venue.api_key_file, ["this holds no API key. Put the key in it, and nothing else."])
    return headers


def _cookie(path: Path, site: str) -> str:
    """From the header as a browser shows it, a pair on each line, or a cookies.txt, of which only this site's go."""
    pairs = []
    for line in map(str.strip, read_text(path).replace("#HttpOnly_", "").split("\n")):
        if fields := re.fullmatch(r"\.?(\S+)\s+(?:TRUE|FALSE)\s+\S+\s+\S+\s+\S+\s+(\S+)\s*(.*)", line):
            pairs += [f"{fields[2]}={fields[3]}"] * f".{site}".endswith(f".{fields[1]}")
        elif "=" in line and not line.startswith("#"):
            pairs.append(re.sub(r"(?i)^cookie:\s*", "", line).rstrip(";"))
    if not re.fullmatch("[ -~]+", cookie := "; ".join(pairs)):
        raise BadFile(path, [f'this holds no cookie for {site}. Write it like "name=value; other=value".'])
    return cookie
