"""A club of players with real mail servers and a clock that a test can move on."""

import email
import email.policy
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import formatdate, make_msgid
from functools import cache, cached_property

import tomli_w
import typer.testing
from typer.testing import CliRunner

from mailbot.channels.registry import configured_channels
from mailbot.channels.shell import answer_to, type_commands
from mailbot.cli import app
from mailbot.demo.server import MailServer
from mailbot.errors import Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.model.words import fold
from mailbot.play import as_json, play
from mailbot.render.templates import render
from mailbot.store import games
from mailbot.store.overview import overview
from mailbot.worker import Worker
from mailbot.worker.health import examine
from tests.support.memory import MemoryChannel, Wire
from tests.support.tray import Tray

BOT, HOST, PASSWORD = "un@example.org", "host@example.org", "correct horse"
POLICY = email.policy.default.clone(header_factory=cache(email.policy.default.header_factory))  # each is slow to parse
HOUR, DAY = 3600, 86_400
UN1 = {
    "Chloe": "China", "Nora": "North Korea", "Alf": "Afghanistan", "Uma": "USA", "Rudi": "Russia", "Jade": "Japan",
    "Sonia": "South Korea", "Enzo": "England", "Audrey": "Australia", "Carl": "Canada", "Swati": "Sweden",
}  # fmt: skip
UN2 = {
    "Chloe": "China", "Arlo": "Argentina", "Irene": "Iran", "Uma": "USA", "Rudi": "Russia", "Gemma": "Germany",
    "Enzo": "England", "Audrey": "Australia", "Spike": "Spain", "Isaac": "Israel", "Swati": "Sweden",
}  # fmt: skip


def address(name):
    return name if "@" in name else f"{fold(name)}@example.org"


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def write_toml(path, table):
    path.write_text(tomli_w.dumps({key: value for key, value in table.items() if value is not None}), encoding="utf-8")
    return path


def game_table(roles=UN1, **changes):
    table = {
        "name": "Winter",
        "setup": "un-mafia-1",
        "host": HOST,
        "seed": 1,
        "players": {name: address(name) for name in roles},
        "backups": {name: address(name) for name in ("Bruno", "Mirela")},
        "roles": roles,
    }
    return table | changes


def referee(folder, **table):
    """What `mailbot play --json` gives for a game file with these keys."""
    return as_json(play(load_game(write_toml(folder / "game.toml", {"seed": 1} | table))))


typer.testing._get_command = cache(typer.testing._get_command)  # or each call would build every command anew


def cli(*arguments, **options):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False, **options)


def raw_mail(sender, text, subject="my move", headers=None, now=0):
    fields = {"From": address(sender), "To": BOT, "Subject": subject, "Date": formatdate(now)}
    fields |= {"Message-ID": make_msgid(domain="example.org"), "Content-Type": "text/plain; charset=utf-8"}
    fields |= headers or {}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"{head}\r\n{text}\r\n".encode()


@dataclass
class Sent:
    to: str
    raw: bytes

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=POLICY)

    @property
    def subject(self):
        return str(self.message["Subject"])

    @property
    def is_answer(self):
        return bool(self.message["In-Reply-To"])

    @cached_property
    def text(self):
        return self.message.get_body(("plain",)).get_content().replace("\r\n", "\n")


class Mails(list):
    def __add__(self, more):
        return Mails([*self, *more])

    def to(self, name):
        return Mails(mail for mail in self if mail.to == address(name))

    @property
    def text(self):
        return "\n".join(mail.text for mail in self)


class Club:
    """`server` is `Tray` where only hosting is under test. `imap` may be another server, such as Dovecot."""

    def __init__(self, folder, server=MailServer, imap=None, **mail):
        self.folder, self.now = folder, moment("2026-12-21T12:00:00-05:00")
        self.server = server(BOT, PASSWORD, lambda: self.now)
        self.imap, self.settings = imap or self.server, {"trust": "from"} | mail

    def __enter__(self):
        self.server.__enter__()
        (self.folder / "password").write_text(PASSWORD)
        self.configure()
        return self

    def __exit__(self, *error):
        self.worker.__exit__()
        self.server.__exit__()

    def configure(self, top=None, **mail):
        """Write mailbot.toml, and begin afresh with a worker that has read it."""
        self.settings |= mail
        urls = {"imap": f"imap://127.0.0.1:{self.imap.imap_port}", "smtp": f"smtp://127.0.0.1:{self.server.smtp_port}"}
        table = {"mail": {"address": BOT, "password_file": "password"} | urls | self.settings} | (top or {})
        self.config = write_toml(self.folder / "mailbot.toml", table)
        if hasattr(self, "worker"):
            self.worker.__exit__()
        channels = self.server.channels if isinstance(self.server, Tray) else configured_channels
        self.worker = Worker(load_config(self.config), lambda: self.now, channels)

    def start(self, roles=UN1, **changes):
        path = write_toml(self.folder / "game.toml", game_table(roles, **changes))
        self.worker.start([load_game(path, by_mail=True, bot=BOT, channels=self.worker.private_channels)])
        return self.run()

    def deliver(self, sender, text, at=None, folder="INBOX", **options):
        """Put a mail in the bot's mailbox, a second after the last."""
        self.now += 1
        raw = raw_mail(sender, text, now=at or self.now, **options)
        self.imap.deliver(raw, at or self.now, folder)
        return raw

    def mail(self, sender, text, **options):
        """Deliver a mail, make a pass, and return all that was sent."""
        self.deliver(sender, text, **options)
        return self.run()

    def answer(self, sender, text, **options):
        """The text of the one answer that a mail gets."""
        (reply,) = [mail for mail in self.mail(sender, text, **options).to(sender) if mail.is_answer]
        return reply.text

    def reply(self, sender, sent, text, **headers):
        """Answer one of the bot's mails as a client would, and return all that was sent."""
        parent = sent.message
        thread = {"In-Reply-To": parent["Message-ID"], "References": " ".join(parent["References"].split())}
        return self.mail(sender, text, subject=f"Re: {sent.subject}", headers=thread | headers)

    def orders(self, **texts):
        for name, text in texts.items():
            self.deliver(name, text)
        return self.run()

    def run(self):
        before = len(self.server.sent)
        self.worker.run_pass()
        return self.since(before)

    def since(self, start=0):
        return Mails(Sent(*item) for item in self.server.sent[start:])

    def wait(self, seconds):
        self.now += seconds
        return self.run()

    def deadline_passes(self):
        return self.wait(max(self.deadline - self.now, 0))

    def struggle(self, seconds, step=600):
        """Make a pass every so often, whether or not it gets through, and return all that was sent."""
        before = len(self.server.sent)
        for _ in range(seconds // step):
            with suppress(Problem):
                self.wait(step)
        return self.since(before)

    @property
    def ailments(self):
        return [ailment.kind for ailment in examine(self.worker.config, self.now)]

    @property
    def health(self):
        return render("cli/health.txt", ailments=examine(self.worker.config, self.now))

    def finish_phase(self, **texts):
        """These players send these orders, the others in play pass, and the deadline comes."""
        self.orders(**dict.fromkeys(self.status["in_play"], "pass") | texts)
        return self.deadline_passes()

    @property
    def status(self):
        return json.loads(json.dumps(overview(self.worker.config.database)))["games"][0]

    @property
    def inbox(self):
        return self.worker.channels["mail"].intake.inbox

    @property
    def deadline(self):
        return moment(self.status["deadline"])

    @property
    def game(self):
        return games.load(self.worker.db, 1)


def addresses(person):
    return [contact.id for contact in person.contacts]


class MemoryClub(Club):
    """Everyone writes on the in-memory channel, and there is no [mail]. A person's id there is their usual address.

    With `by_mail`, there is a mailbox too, for those people.
    """

    def __init__(self, folder, by_mail=(), replies=True):
        super().__init__(folder, Tray)
        self.wire, self.by_mail = Wire(replies), set(map(address, by_mail))

    def configure(self, top=None):
        if self.by_mail:
            super().configure(top)
        else:
            self.config = write_toml(self.folder / "mailbot.toml", top or {})
        if hasattr(self, "worker"):
            self.worker.__exit__()
        others = self.server.channels if self.by_mail else configured_channels
        channels = lambda hub: [*others(hub), MemoryChannel(hub, self.wire)]  # noqa: E731
        self.worker = Worker(load_config(self.config), lambda: self.now, channels)

    def start(self, roles=UN1, **changes):
        path = write_toml(self.folder / "game.toml", game_table(roles, **changes))
        as_contact = lambda found: found[0] if found[0] in self.by_mail else f"memory:{found[0]}"  # noqa: E731
        path.write_text(re.sub(r"[\w.+-]+@[\w.]+", as_contact, path.read_text("utf-8")), "utf-8")
        self.worker.start([load_game(path, by_mail=True, channels=self.worker.private_channels)])
        return self.run()

    def deliver(self, sender, text, at=None, answering=None, **mail):
        if address(sender) in self.by_mail or mail:
            assert self.by_mail, "only a mail has headers"
            super().deliver(sender, text, at, **mail)
        else:
            self.now += 1
            self.wire.unread.append((at or self.now, address(sender), text, answering))

    def reply(self, sender, sent, text):
        if address(sender) in self.by_mail:
            return Club.reply(self, sender, sent, text)
        return self.mail(sender, text, answering=sent)

    def shell(self, text):
        """The answer to a command that is typed in the shell."""
        with self.worker.step(text) as unit:
            type_commands(unit, unit.game(1), text)
        return answer_to(self.worker, unit)[0]

    def run(self):
        mails, letters = len(self.server.sent), len(self.wire.sent)
        self.worker.run_pass()
        return super().since(mails) + self.wire.sent[letters:]

    def since(self):
        return super().since() + self.wire.sent
