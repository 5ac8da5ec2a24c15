"""HTTP requests to a forum: under the bot's own name, to that site only, within limits, and past its caches."""

import math
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import requests
import webencodings
from urllib3.exceptions import HTTPError

from mailbot.channels.forum.topic.cookies import Jar
from mailbot.channels.forum.topic.markup import joined
from mailbot.channels.forum.topic.public_only import PublicOnly
from mailbot.channels.forum.topic.refusals import CHALLENGE, LOGIN, MOVED, is_challenge
from mailbot.errors import ForumTrouble, Problem, TooSoon
from mailbot.files.config import is_loopback, may_hold_secrets
from mailbot.files.thread_table import key_headers
from mailbot.model.values import Venue, is_same_site

LARGEST_PAGE = 10_000_000  # bytes, after decompression
PAUSE = 1  # seconds between two requests
_TIMEOUT, _SLOWEST_PAGE = 20, 60
_MOST_REDIRECTS = 5
_USUAL_WAIT, _LONGEST_WAIT = 60, 86_400
_NO_CACHE = {"Cache-Control": "no-cache", "Pragma": "no-cache"}
_CACHE_BUSTER = re.compile(r"(?<=[?&])_fresh=[0-9a-f]+(?:&|$)")
_FROM_A_CACHE = re.compile(r"(?i)cach.*: .*(?:\b|_)(?:hit|stale|updating)\b|cached: true")
_UNKNOWN_AGE = 300  # seconds, which is how long XenForo and Invision's cloud keep a page


KEY_REFUSED = ". Check the API key and its user, and what that user may do there."

Fields = Sequence[tuple[str, str]]


class Forbidden(ForumTrouble):
    """The forum has answered 401 or 403."""


@dataclass(frozen=True)
class Fetched:
    url: str
    status: int
    text: str


class Site:
    def __init__(
        self, venue: Venue, clock: Callable[[], float] = time.time, database: str = "", member: str = ""
    ) -> None:
        """Cookies are kept beside the `database`, unless they can be kept beside their own file.

        `member` names the bot's own account, for a subclass that logs in.
        """
        self.oldest = math.inf  # when the oldest of the pages so far was made
        self.date = 0.0  # by the forum's own clock, at its latest answer
        self.venue, self.clock, self.name = venue, clock, urlsplit(venue.url).hostname or ""
        self._local, self._last_request, self._member = is_loopback(self.name), -math.inf, member
        if (venue.cookie_file or venue.api_key_file or member) and not may_hold_secrets(venue.url):
            raise ForumTrouble('A cookie or a key travels only over TLS. Begin the address with "https://".')
        with as_trouble():
            self._jar, key = Jar(venue, database, member), key_headers(venue)
        self._session = requests.Session()
        self._session.cookies = self._jar.cookies
        self._session.headers.update(_NO_CACHE | key)
        is_confined = venue.public_only and not member
        self._session.trust_env = not (self._local or is_confined)
        for scheme in ("http://", "https://") if is_confined else ():
            self._session.mount(scheme, PublicOnly())
        self._session.headers["User-Agent"] = f"mailbot/{version('mailbot')} (hosts a Mafia game)"

    def close(self) -> None:
        self._session.close()

    def cookie(self, ending: str) -> str:
        """The value of the cookie whose name ends so."""
        return next((own.value or "" for own in self._jar.cookies if own.name.endswith(ending)), "")

    def get(self, url: str) -> Fetched:
        return self.request("GET", url)

    def request(self, method: str, url: str, json: dict[str, Any] | None = None, form: Fields = ()) -> Fetched:
        """Raises ForumTrouble unless it succeeds. A 422 to a POST is returned: Discourse's says why it refused.

        So is the redirect with which a forum accepts a `form`.
        """
        is_unique, url = method == "GET", _without_cache_buster(url)
        for _ in range(_MOST_REDIRECTS):
            if not is_same_site(self.venue.url, url):
                fix = (
                    "Check its address under [forum]."
                    if self._member
                    else f"{MOVED} If that is a login page, it {LOGIN}"
                )
                raise ForumTrouble(f"{self.name} leads to another site, where I do not follow. {fix}")
            asked_at = self.clock()
            response, text = self._exchange(method, _with_cache_buster(url) if is_unique else url, json, form)
            if response.is_redirect and form:
                return Fetched(joined(url, response.headers["Location"]), response.status_code, "")
            if not (response.is_redirect and method == "GET"):
                self._check(response, text)
                with suppress(ValueError, OverflowError):
                    self.date = parsedate_to_datetime(response.headers.get("Date", "")).timestamp()
                self.oldest = min(self.oldest, _made_at(response.headers, asked_at), self.date or math.inf)
                return Fetched(url, response.status_code, text)
            asked, url = url, _without_cache_buster(joined(url, response.headers["Location"]))
            is_unique &= url != asked  # some forums redirect to drop any parameter that they do not know
        raise ForumTrouble(f"{self.name} redirects without end. {MOVED}")

    def _exchange(
        self, method: str, url: str, json: dict[str, Any] | None, form: Fields
    ) -> tuple[requests.Response, str]:
        if not self._local and time.monotonic() - self._last_request < PAUSE:
            time.sleep(PAUSE)
        content, began = bytearray(), time.monotonic()
        try:
            with self._session.request(
                method, url, data=list(form), json=json, timeout=_TIMEOUT, allow_redirects=False, stream=True
            ) as response:
                with as_trouble():
                    self._jar.save()
                while chunk := response.raw.read1(65_536, decode_content=True):
                    content += chunk
                    if len(content) > LARGEST_PAGE:
                        limit = f"{LARGEST_PAGE // 10**6} MB"
                        raise ForumTrouble(f"{self.name} sent a page of over {limit}. Ask for fewer posts on a page.")
                    if time.monotonic() - began > _SLOWEST_PAGE:
                        raise requests.Timeout
        except requests.exceptions.SSLError:
            raise ForumTrouble(f"{self.name} has a certificate that is not trusted. Check the address.") from None
        except (OSError, ValueError, HTTPError) as error:  # its text is not shown, since it may hold the cookie
            cause = f"{self.name} cannot be reached ({type(error).__name__})"
            raise ForumTrouble(f"{cause}. If that lasts, check the address and the network.", passing=True) from None
        finally:
            self._last_request = time.monotonic()
        label = re.search(r"charset=\W?([\w-]+)", response.headers.get("Content-Type", ""), re.I)
        encoding = webencodings.lookup(label[1] if label else "") or "utf-8"
        return response, webencodings.decode(bytes(content), encoding)[0]

    def _check(self, response: requests.Response, text: str) -> None:
        status, said = response.status_code, f"{self.name} answered {response.status_code}"
        if status == 200 or (status == 422 and response.request.method == "POST"):
            return
        wait = self._retry_after(response.headers.get("Retry-After", "")) or (_USUAL_WAIT if status == 429 else 0)
        if "cf-mitigated" in response.headers or is_challenge(text):
            raise ForumTrouble(f"{self.name} {CHALLENGE}", wait=wait)
        if status == 429 and response.request.method != "GET":
            raise TooSoon(f"{said}: it limits how often that account may post.", passing=True, wait=wait)
        if status == 429 and "Discourse-Rate-Limit-Error-Code" in response.headers:
            raise ForumTrouble(f"{said}: it limits how many requests I may make just now.", passing=True, wait=wait)
        if status in (408, 429) or status >= 500:
            raise ForumTrouble(f"{said}: it is busy or down. That usually passes.", passing=True, wait=wait)
        if status in (401, 403):
            raise Forbidden(said + self._why_forbidden(text), wait=wait)
        raise ForumTrouble(f"{said}. {MOVED}", gone=status in (404, 410), wait=wait)

    def _why_forbidden(self, page: str) -> str:
        return KEY_REFUSED if self.venue.api_key_file else f": it lets no program in, or it {LOGIN}"

    def _retry_after(self, asked: str) -> int:
        try:
            in_seconds = asked.strip().isdecimal()
            wait = int(asked) if in_seconds else parsedate_to_datetime(asked).timestamp() - self.clock() + 1
        except (ValueError, OverflowError):
            return 0
        return int(min(max(wait, 0), _LONGEST_WAIT))


@contextmanager
def as_trouble() -> Iterator[None]:
    """A missing key, password or cookie is the forum's trouble, and must hold up no other channel."""
    try:
        yield
    except Problem as problem:
        raise ForumTrouble(str(problem)) from None


def _with_cache_buster(url: str) -> str:
    """Add a random parameter. Most caches ignore a request's headers, but none has seen this address."""
    return f"{url}{'&' if '?' in url else '?'}_fresh={secrets.token_hex(4)}"


def _without_cache_buster(url: str) -> str:
    """Remove that parameter, which a forum may copy into its links and redirects."""
    return _CACHE_BUSTER.sub("", url).rstrip("?&")


def _made_at(headers: Mapping[str, str], asked_at: float) -> float:
    """The latest time at which a cache's page is known to have been current."""
    age = headers.get("Age", "").strip()
    lines = (f"{name}: {value[:200]}" for name, value in headers.items() if name.lower() != "cache-control")
    assumed_age = _UNKNOWN_AGE if any(map(_FROM_A_CACHE.search, lines)) else 0
    return asked_at - (int(age[:9]) if age.isdecimal() else assumed_age)
