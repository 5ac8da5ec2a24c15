"""Load mailbot.toml, which names the bot's mailbox, its account on a forum, its site, and the database of games."""

from __future__ import annotations

import ipaddress
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from mailbot.errors import BadFile, MailboxTrouble, Problem
from mailbot.files.shape import Shaper
from mailbot.files.text import beside, read_text, read_toml
from mailbot.model.contacts import FORUM, MAIL, WEB
from mailbot.model.providers import provider_of_address, provider_of_server
from mailbot.model.values import Address, Seconds, Venue, is_same_site, web_address

_WINDOWS_PATH = re.compile(r"""(?:^|[\s"'=])(?:[A-Za-z]:\\|\.\.?\\|\\\\\w)""")
NO_CHANNEL = (
    "The configuration has no [mail], [forum] or [web] table, so nobody can be reached. "
    "Add one, or run `mailbot init` or `mailbot web`."
)
LEAST_BETWEEN_LOOKS = 60  # seconds, at a forum that is not on this machine
_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}


@cache  # it is asked for every mail, and parsing an address is slow
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: bool  # the connection is encrypted from its first byte; otherwise it is upgraded with STARTTLS

    @classmethod
    def at(cls, url: str) -> Server:
        parts = urlsplit(url)
        return cls(parts.hostname or "", parts.port or _PORTS[parts.scheme], parts.scheme.endswith("s"))

    @property
    def loopback(self) -> bool:
        return is_loopback(self.host)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def _server_url(protocol: str, url: str) -> str:
    # The error does not quote the URL, since someone may have put a password in it.
    fix = f'Write it like "{protocol}s://{protocol}.example.org", or "{protocol}://host:port" for STARTTLS.'
    try:
        parts = urlsplit(url)
        fits = parts.scheme in (protocol, f"{protocol}s") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if not fits or parts.username or parts.path.strip("/"):
        raise ValueError(f"this is not a server's URL, or has a login in it. {fix}")
    return url


def _web_url(url: str) -> str:
    parts = urlsplit(url)
    safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname or ""))
    if not safe or not parts.hostname or parts.username:
        raise ValueError('tokens travel only over TLS. Write a URL that begins with "https://" and has no login in it.')
    return url


imap_url, smtp_url = partial(_server_url, "imap"), partial(_server_url, "smtp")
WebUrl = Annotated[str, _web_url]
Limit = Annotated[int, range(1_000_001)]  # 0 is no limit


@dataclass(frozen=True)
class OAuth:
    """The [mail.oauth] table. A key that is left out takes the provider's default."""

    client_id: str = ""
    token_file: str = "mailbot.tokens"
    token_url: WebUrl = ""
    auth_url: WebUrl = ""
    scope: str = ""
    authority: WebUrl = ""


@dataclass(frozen=True)
class Mailbox:
    address: Address
    imap: Annotated[str, imap_url]
    smtp: Annotated[str, smtp_url]
    user: str = ""
    trust: Literal["verified", "from"] = "verified"
    provider: Literal["gmail", "microsoft", "fastmail", "icloud", "yahoo", "none"] | None = None
    plus_addressing: bool = False
    password_file: str = ""
    password_command: str = ""
    ca_file: str = ""
    timeout: Seconds = 60
    poll: Seconds = 30
    spam_folder: str = ""  # detected if empty; with "none", no spam folder is read
    daily_limit: Limit | None = None
    per_minute: Limit | None = None
    oauth: OAuth | None = None

    @property
    def login(self) -> str:
        return self.user or self.address

    @property
    def known_provider(self) -> str | None:
        """The provider that holds the mailbox. It is told by the IMAP server or, if that is local, by the address."""
        if self.provider:
            return None if self.provider == "none" else self.provider
        server = Server.at(self.imap)
        return provider_of_address(self.address) if server.loopback else provider_of_server(server.host)

    @property
    def sending_provider(self) -> str | None:
        """The provider whose sending limits apply. Mail may leave by another server than the mailbox's."""
        server = Server.at(self.smtp)
        return self.known_provider if server.loopback else provider_of_server(server.host)


def may_hold_secrets(url: str) -> bool:
    return url.startswith("https:") or is_loopback(urlsplit(url).hostname or "")


def forum_root(text: str) -> str:
    """A forum's own address, from that of its front page or of a topic. It ends with a slash."""
    if not may_hold_secrets(url := web_address(text)):
        raise ValueError('a password or a key travels only over TLS. Begin the address with "https://".')
    parts = urlsplit(url)
    folder = re.sub(r"/(?:t/.*|[^/]*\.php.*|latest|categories)?$", "", parts.path)
    return f"{parts.scheme}://{parts.netloc.lower()}{folder}/"


@dataclass(frozen=True)
class ForumLogin:
    """The [forum] table: the bot's own account on phpBB or Discourse."""

    url: Annotated[str, forum_root]
    user: Annotated[str, str.strip] = "mailbot"
    password_file: str = ""
    password_command: str = ""
    api_key_file: str = "forum.key"  # on Discourse
    look_every: Seconds = 60

    @property
    def site(self) -> str:
        """Names the forum in the database, where its members' ids mean nothing without it."""
        return self.url.partition("://")[2].removeprefix("www.")

    def has(self, url: str) -> bool:
        """Whether an address is on this forum."""
        own, other = urlsplit(self.url), urlsplit(url)
        return is_same_site(self.url, url) and own.hostname == other.hostname and other.path.startswith(own.path)

    def is_member_at(self, venue: Venue) -> bool:
        return self.has(venue.url) and not venue.as_guest

    def posts_in(self, venue: Venue) -> bool:
        """Whether this account is the one that posts in a topic. A game's own key comes first."""
        return self.is_member_at(venue) and not venue.api_key_file


def listen_address(text: str) -> str:
    """Tidy "host:port", or a port alone, which means this machine."""
    found = re.fullmatch(r"(?:(\[[0-9a-f:]+\]|[\w.-]+)?:)?(\d{1,5})", text.strip().lower().removeprefix("http://"))
    if not found or not 0 < int(found[2]) < 65_536:
        raise ValueError(f'"{text}" is no address and port. Write it like "127.0.0.1:8025".')
    return f"{found[1] or '127.0.0.1'}:{int(found[2])}"


def site_url(text: str) -> str:
    """The site's public address, with no slash at its end."""
    parts = urlsplit(web_address(text))
    try:
        is_near = not ipaddress.ip_address(parts.hostname or "").is_global
    except ValueError:
        is_near = parts.hostname == "localhost" or (parts.hostname or "").endswith(".local")
    if parts.scheme != "https" and not is_near:
        raise ValueError('private links travel only over TLS. Begin the address with "https://".')
    if parts.query or not re.fullmatch(r"(?:/[\w~-][\w.~-]*)*/?", parts.path, re.ASCII):
        raise ValueError('this has more than a site and a plain path. Write it like "https://example.org/mafia".')
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


@dataclass(frozen=True)
class WebSite:
    """The [web] table."""

    listen: Annotated[str, listen_address] = "127.0.0.1:8025"
    url: Annotated[str, site_url] = ""

    @property
    def local(self) -> str:
        """The site's address on this machine."""
        return "http://" + re.sub(r"^(?:0\.0\.0\.0|\[::\]):", "127.0.0.1:", self.listen) + self.prefix

    @property
    def address(self) -> str:
        """The site's address as the players reach it."""
        return self.url or self.local

    @property
    def prefix(self) -> str:
        return urlsplit(self.url).path

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.address).hostname or "")


@dataclass(frozen=True)
class Config:
    mail: Mailbox | None = None
    database: str = "mailbot.db"
    templates: str = ""
    pages: str = ""  # a folder in which the worker keeps each game's web pages
    copies: Annotated[int, range(1, 10_001)] = 10  # how many backup copies of each kind are kept
    patience: Seconds = 600  # how late something may be before it is reported as trouble
    forum: ForumLogin | None = None
    web: WebSite | None = None

    @property
    def channels(self) -> list[str]:
        """The channels on which people can have contacts."""
        return [channel for channel, table in ((MAIL, self.mail), (FORUM, self.forum), (WEB, self.web)) if table]

    @property
    def site(self) -> WebSite:
        """The site, for a command that needs one. Raises Problem if none is configured."""
        if self.web is None:
            raise Problem("This needs the site, and the configuration has no [web] table. Run `mailbot web`.")
        return self.web

    @property
    def mailbox(self) -> Mailbox:
        """The mailbox, for a command that needs one. Raises Problem if none is configured."""
        if self.mail is None:
            raise Problem("This needs a mailbox, and the configuration has no [mail] table. Add one.")
        return self.mail

    @property
    def bot(self) -> str:
        """The bot's own mail address, if it has one."""
        return self.mail.address if self.mail else ""


def load_config(path: Path) -> Config:
    """Read the configuration, with its paths resolved against its folder. Raises BadFile with its faults."""
    if not path.exists():
        raise BadFile(path, ["there is no such file. Run `mailbot init` to write it, or name it with --config."])
    shaper, placed = Shaper(), partial(beside, path)
    config = shaper.build(Config, read_toml(path))
    if config is None or shaper.faults:
        raise BadFile(path, shaper.faults)
    if mail := config.mail:
        oauth = mail.oauth and replace(mail.oauth, token_file=placed(mail.oauth.token_file or OAuth.token_file))
        mail = replace(mail, password_file=placed(mail.password_file), ca_file=placed(mail.ca_file), oauth=oauth)
    if forum := config.forum:
        key_file = placed(forum.api_key_file or ForumLogin.api_key_file)
        forum = replace(forum, password_file=placed(forum.password_file), api_key_file=key_file)
        if forum.look_every < LEAST_BETWEEN_LOOKS and not is_loopback(urlsplit(forum.url).hostname or ""):
            shaper.fault("forum.look_every", 'that would burden the forum. Write "1m" or more.')
        if not forum.user or not forum.user.isprintable():
            shaper.fault("forum.user", "write the bot's user name on the forum.")
    database, templates = placed(config.database or Config.database), placed(config.templates)
    for key, name in (("templates", templates), ("mail.ca_file", mail.ca_file if mail else "")):
        if name and not Path(name).exists():
            shaper.fault(key, f"{name} does not exist. Correct the path, or remove the key.")
    if shaper.faults:
        raise BadFile(path, shaper.faults)
    return replace(config, mail=mail, forum=forum, database=database, templates=templates, pages=placed(config.pages))


def password(login: Mailbox | ForumLogin) -> str:
    """Fetch a password. It is read at each use and never kept, so that no log or traceback can hold it."""
    table, name = ("mail", "MAILBOT_PASSWORD") if isinstance(login, Mailbox) else ("forum", "MAILBOT_FORUM_PASSWORD")
    if login.password_file:
        return read_text(Path(login.password_file)).strip()
    if not login.password_command:
        if secret := os.environ.get(name):
            return secret
        raise Problem(f"There is no password. Set {name}, or `password_file` or `password_command` under [{table}].")
    try:
        done = subprocess.run(_split(login.password_command), capture_output=True, text=True, timeout=60, check=True)
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        # A keyring that is locked just now must not end the worker.
        raise MailboxTrouble(
            f"{table}.password_command failed. Run it by hand: it must print the password and end."
        ) from None
    return done.stdout.partition("\n")[0].strip()


def _split(command: str) -> list[str]:
    """Split a command as a shell would, except that a backslash in a Windows path escapes nothing."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt" or _WINDOWS_PATH.search(command):
        lexer.escape = ""
    return list(lexer)
