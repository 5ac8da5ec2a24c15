"""Run the real worker against the embedded mail servers, with a clock that the demo moves."""

import email
import email.policy
import re
import secrets
import smtplib
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from sqlite_utils import Database

from mailbot.demo.server import MailServer
from mailbot.errors import Problem
from mailbot.files.config import Config, Mailbox
from mailbot.files.plan import Plan
from mailbot.model.contacts import by_mail
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.store import games
from mailbot.worker import Worker

BOT = "mailbot@example.org"
LIST, THE_LIST = "mafia@lists.example.org", "the list"
_LIST_HEADERS = (
    f"Authentication-Results: mx.google.com; dkim=pass header.i=@lists.example.org\r\nList-Post: <mailto:{LIST}>\r\n"
    "List-Id: <mafia.lists.example.org>\r\nPrecedence: list\r\n"
)
_MARK = ".mailbot-demo"


@dataclass(frozen=True)
class Delivered:
    name: str
    subject: str
    text: str


@dataclass
class Stage:
    out: Path
    now: float = field(default_factory=time.time)
    mails: int = 0
    latest: dict[str, EmailMessage] = field(default_factory=dict)  # what each person would reply to
    server: MailServer = field(init=False)
    worker: Worker = field(init=False)

    @property
    def db(self) -> Database:
        return self.worker.db

    @property
    def game(self) -> Game:
        return games.load(self.worker.db, 1)

    def start(self, plan: Plan) -> list[Delivered]:
        self.worker.start([plan])
        return self.run()

    def write(self, name: str, text: str, to: str = BOT) -> list[Delivered]:
        """Reply to the bot or on the list as this person, and return what the bot then sends."""
        game, parent, message = self.game, self.latest[name if to == BOT else THE_LIST], EmailMessage()
        message["From"] = (game.host if name == "host" else game.person(name)).contacts[0].id
        message["To"], message["Subject"] = to, "Re: " + parent["Subject"].removeprefix("Re: ")
        message["Date"], message["Message-ID"] = formatdate(self.now), make_msgid(domain="example.org")
        message["In-Reply-To"] = parent["Message-ID"]
        message.set_content(text)
        self.now += 60
        with smtplib.SMTP("127.0.0.1", self.server.smtp_port, "localhost", timeout=30) as smtp:
            smtp.send_message(message)
        if to == BOT:
            self._save(name, "sent", message)
        return self.run()

    def wait_for_deadline(self) -> list[Delivered]:
        self.now = max(self.now, self.game.timer.deadline + 1)
        return self.run()

    def run(self) -> list[Delivered]:
        self._carry_posts()
        self.worker.run_pass()
        game, delivered = self.game, self._carry_posts()
        for address, raw in self.server.sent:
            person = game.person_at(by_mail(address))
            name = person.name if person else "host"
            self.latest[name] = message = email.message_from_bytes(raw, policy=email.policy.default)
            delivered.append(Delivered(name, message["Subject"], self._save(name, "got", message)))
        self.server.sent.clear()
        return delivered

    def _carry_posts(self) -> list[Delivered]:
        """Act as the mailing list: deliver its posts to the bot with a list's headers. Return the bot's own posts."""
        delivered = []
        for raw in [raw for address, raw in self.server.sent if address == LIST]:
            self.server.sent.remove((LIST, raw))
            self.server.deliver(_LIST_HEADERS.encode() + raw)
            message = email.message_from_bytes(raw, policy=email.policy.default)
            text = self._save(THE_LIST, "post", message)
            if BOT in message["From"]:
                self.latest[THE_LIST] = message
                delivered.append(Delivered(THE_LIST, message["Subject"], text))
        return delivered

    def _save(self, name: str, way: str, message: EmailMessage) -> str:
        self.mails += 1
        title = "-".join(re.findall(r"\w+", message["Subject"].rpartition("]")[2].lower()))[:50]
        path = self.out / fold(name) / f"{self.mails:03}-{way}-{title}.eml"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bytes(message))
        texts = {kind: part.get_content() for kind in ("plain", "html") if (part := message.get_body((kind,)))}
        for kind, text in texts.items():
            path.with_suffix(".txt" if kind == "plain" else ".html").write_text(text, encoding="utf-8")
        return str(texts["plain"]).replace("\r\n", "\n").strip()


def _clear(out: Path) -> None:
    """Make room for the mails, touching nothing but what an earlier demo left."""
    if out.exists() and not (out / _MARK).exists() and (out.is_file() or any(out.iterdir())):
        raise Problem(f"{out} holds files that no demo made. Name an empty or new folder with --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / _MARK).touch()
        for old in out.glob("*/[0-9][0-9][0-9]*-*.*"):
            old.unlink()
    except OSError as error:
        raise Problem(f"{out} cannot be written ({error.strerror}). Name another folder with --out.") from None


@contextmanager
def staged(out: Path, *, thread: bool = False) -> Iterator[Stage]:
    _clear(out)
    stage, secret = Stage(out), secrets.token_hex()
    with tempfile.TemporaryDirectory() as folder, MailServer(BOT, secret, lambda: stage.now) as stage.server:
        Path(folder, "password").write_text(secret)
        imap, smtp = f"imap://127.0.0.1:{stage.server.imap_port}", f"smtp://127.0.0.1:{stage.server.smtp_port}"
        mailbox = Mailbox(BOT, imap, smtp, password_file=f"{folder}/password")
        mailbox = replace(mailbox, provider="gmail", daily_limit=0) if thread else mailbox
        with Worker(Config(mailbox, f"{folder}/demo.db"), lambda: stage.now) as stage.worker:
            yield stage
