"""Test a mailbox. The only change to it is one mail from the bot to itself."""

import secrets
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any

from mailbot.channels.mail.connections import LoginRefused, TlsTrouble
from mailbot.channels.mail.identity.provider import results
from mailbot.channels.mail.inbox import imap
from mailbot.channels.mail.inbox.folders import FetchedMail, Inbox
from mailbot.channels.mail.inbox.session import Moved
from mailbot.channels.mail.send import smtp
from mailbot.channels.mail.send.quota import limits
from mailbot.doctor.diagnosis import Diagnosis
from mailbot.errors import Problem
from mailbot.files.config import Config, Mailbox, Server
from mailbot.read import read_headers
from mailbot.render.templates import render
from mailbot.store.mails import Position

MOST_SKEW, _MAILS_SAMPLED = 30, 20


@dataclass(frozen=True)
class Doctor:
    config: Config
    clock: Callable[[], float]
    sleep: Callable[[float], None]
    patience: int = 60  # seconds to wait for a test mail to arrive, or for a forum to take a message

    @property
    def mail(self) -> Mailbox:
        return self.config.mailbox

    def examine(self) -> Iterator[Diagnosis]:
        reading, sending = list(self._connection("IMAP")), list(self._connection("SMTP"))
        yield from reading + sending
        yield Diagnosis("ok", "limits", {"limits": limits(self.mail)})
        if reading[-1].state == "fail":
            yield Diagnosis("note", "untested", {"header": True})
            return
        with closing(Inbox(self.mail)) as inbox:
            try:
                positions = {position.name: position for position in inbox.present()[0]}
                yield self._spam(inbox.folders[:-1])
                yield Diagnosis("ok", "idle") if inbox.offers_idle else Diagnosis("note", "no_idle")
                if sending[-1].state == "fail":
                    yield Diagnosis("note", "untested", {"header": False})
                else:
                    yield from self._round_trip(inbox, positions)
                yield self._header(inbox)
            except (Problem, Moved) as problem:
                yield Diagnosis("fail", "broke_off", {"problem": str(problem)})

    def _connection(self, protocol: str) -> Iterator[Diagnosis]:
        server = Server.at(self.mail.imap if protocol == "IMAP" else self.mail.smtp)
        facts: dict[str, Any] = {"protocol": protocol, "server": server}
        try:
            version, logged_in = self._try_imap() if protocol == "IMAP" else self._try_smtp()
        except Problem as problem:
            kind = "bad_login" if isinstance(problem, LoginRefused) else "no_connection"
            kind = "bad_tls" if isinstance(problem, TlsTrouble) else kind
            yield Diagnosis("fail", kind, facts | {"problem": str(problem)})
            return
        yield Diagnosis("ok", "tls", facts | {"version": version}) if version else Diagnosis("note", "no_tls", facts)
        yield Diagnosis("ok", "login" if logged_in else "no_login", facts)

    def _try_imap(self) -> tuple[str | None, bool]:
        client = imap.connect(self.mail)
        try:
            return _tls_version(client.socket()), True
        finally:
            imap.hang_up(client)

    def _try_smtp(self) -> tuple[str | None, bool]:
        with closing(smtp.connect(self.mail)) as client:
            return _tls_version(client.sock), client.has_extn("auth")

    def _spam(self, folders: list[str]) -> Diagnosis:
        if folders:
            return Diagnosis("ok", "spam", {"folders": folders})
        named = self.mail.spam_folder.lower() not in ("", "none")
        return Diagnosis("fail", "wrong_spam") if named else Diagnosis("note", "no_spam")

    def _probe(self, tag: str) -> bytes:
        """The test mail. The worker will ignore it, since it is from the bot's own address and marked as automatic."""
        subject, _, text = render("mail/probe.txt", self.config.templates, tag=tag).partition("\n")
        headers = {
            "From": self.mail.address,
            "To": self.mail.address,
            "Subject": subject.encode("ascii", "replace").decode(),
            "Date": formatdate(self.clock(), usegmt=True),
            "Message-ID": f"<doctor.{tag}@{self.mail.address.partition('@')[2]}>",
            "Auto-Submitted": "auto-generated",
            "Content-Type": "text/plain; charset=utf-8",
        }
        lines = [*(f"{name}: {value}" for name, value in headers.items()), "", *text.splitlines(), ""]
        return "\r\n".join(lines).encode()

    def _round_trip(self, inbox: Inbox, positions: dict[str, Position]) -> Iterator[Diagnosis]:
        tag = secrets.token_hex(8)
        with closing(smtp.connect(self.mail)) as client:
            left = self.clock()
            rejection = smtp.hand_over(client, self.mail, self.mail.address, self._probe(tag))
        if rejection:
            yield Diagnosis("fail", "probe_refused", {"rejection": rejection})
            return
        while not (arrival := _look_for(tag, inbox, positions)):
            if self.clock() - left >= self.patience:
                yield Diagnosis("fail", "probe_lost", {"seconds": self.patience})
                return
            self.sleep(1)
        seen = self.clock()
        yield Diagnosis("ok", "round_trip", {"seconds": seen - left, "folder": arrival.position.name})
        # It truly arrived between those two moments, so whatever lies outside them is skew.
        behind = round(arrival.arrived - min(max(arrival.arrived, int(left)), seen))
        yield Diagnosis("fail", "skew", {"behind": behind}) if abs(behind) > MOST_SKEW else Diagnosis("ok", "clock")

    def _header(self, inbox: Inbox) -> Diagnosis:
        provider = self.mail.known_provider
        if self.mail.trust == "from":
            return Diagnosis("note", "trusts_from")
        if not provider:
            return Diagnosis("note", "no_provider")
        # The probe alone cannot tell: a provider need not check mail that never left it.
        latest = [read_headers(raw) for raw in inbox.latest_headers(_MAILS_SAMPLED)]
        if any(results(mail, provider) for mail in latest):
            return Diagnosis("ok", "header")
        domain = self.mail.address.partition("@")[2]
        outside = sum(not (mail.sender or "").endswith(f"@{domain}") for mail in latest)
        return Diagnosis("fail", "no_header", {"mails": outside}) if outside else Diagnosis("note", "header_unseen")


def _tls_version(connection: object) -> str | None:
    return connection.version() if isinstance(connection, ssl.SSLSocket) else None


def _look_for(tag: str, inbox: Inbox, positions: dict[str, Position]) -> FetchedMail | None:
    """Find the test mail by the tag in its text, since Microsoft replaces the Message-ID."""
    with suppress(Moved):
        found, listed = inbox.survey(positions)
        positions.update(found)
        for arrival in inbox.fetch(found, listed):
            positions[arrival.position.name] = arrival.position
            if tag.encode() in arrival.raw and read_headers(arrival.raw).automatic != "bounce":
                return arrival
    return None
