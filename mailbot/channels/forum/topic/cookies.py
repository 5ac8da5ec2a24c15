"""Keep a forum's cookies on disk between requests and runs. Some forums replace a member's cookie at each use."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

from requests.cookies import RequestsCookieJar

from mailbot.errors import BadFile
from mailbot.files.thread_table import cookies_of
from mailbot.model.values import Venue

_STORED = ("name", "value", "domain", "path", "secure", "expires")


def jar_path(venue: Venue, database: str, member: str = "") -> Path | None:
    """Beside the cookie file, so that the worker, `doctor` and `count` share one login; else beside the database."""
    site = sha256(urlsplit(venue.url).netloc.removeprefix("www.").encode()).hexdigest()[:8]
    if venue.cookie_file and os.access(Path(venue.cookie_file).absolute().parent, os.W_OK):
        return Path(f"{venue.cookie_file}.{site}.jar")
    visitor = sha256(own.encode()).hexdigest()[:8] if (own := venue.cookie_file or member) else "guest"
    return Path(f"{database}-cookies", f"{site}-{visitor}.jar") if database else None


class Jar:
    """A forum's cookies. They are first taken from the host's cookie file, and again whenever that file is saved."""

    def __init__(self, venue: Venue, database: str, member: str = "") -> None:
        """`member` names the bot's own account, if the cookies are to be those of its login."""
        given = cookies_of(venue)
        saved_at = os.stat(venue.cookie_file).st_mtime_ns if given else 0
        self.path, self.cookies = jar_path(venue, database, member), RequestsCookieJar()
        self._origin = sha256(json.dumps([given, saved_at]).encode()).hexdigest()
        stored = [{"name": name, "value": value} for name, value in given.items()]
        with suppress(OSError, ValueError, LookupError, TypeError):
            found = json.loads(self.path.read_text(encoding="utf-8")) if self.path else {}
            stored = found["cookies"] if found["origin"] == self._origin else stored
        for cookie in stored:
            self.cookies.set(**cookie)
        self._saved = self._as_text()

    def save(self) -> None:
        """Store the cookies. Call this after each response, since the cookie that was sent may no longer work."""
        renewed = {cookie.name for cookie in self.cookies if cookie.domain}
        for cookie in [own for own in self.cookies if not own.domain and own.name in renewed]:
            self.cookies.clear(cookie.domain, cookie.path, cookie.name)  # one from the file, which names no domain
        if self.path is None or (text := self._as_text()) == self._saved:
            return
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only its owner can read a temporary file, and renaming it keeps that.
            with NamedTemporaryFile("w", encoding="utf-8", dir=self.path.parent, suffix=".jar", delete=False) as file:
                file.write(text)
            os.replace(file.name, self.path)
        except OSError as error:
            fault = f"cannot be written ({error.strerror}). The forum's cookies are kept there."
            raise BadFile(self.path, [fault]) from None
        self._saved = text

    def _as_text(self) -> str:
        cookies = [{key: getattr(cookie, key) for key in _STORED} for cookie in self.cookies]
        return json.dumps({"origin": self._origin, "cookies": cookies})
