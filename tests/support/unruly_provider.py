"""A provider that misbehaves on demand, in the ways that real ones are known to."""

import re
import socket
import threading
from contextlib import suppress
from email.utils import make_msgid

from aiosmtpd.smtp import SMTP

from tests.support.club import BOT
from tests.support.servers import Provider

CURSE = "X-Cursed"  # a mail that holds this word cannot be fetched
_LITERAL = re.compile(rb"\{(\d+)\}\r\n")


def header(raw, name):
    return re.search(rb"(?m)^%b: (.*)\r" % name.encode(), raw)[1].decode()


def gmails_limit(recipient, raw):
    """It names no address, and has no code."""
    head = f"Return-Path: <>\r\nFrom: Mail Delivery Subsystem <mailer-daemon@googlemail.com>\r\nTo: {BOT}\r\n"
    head += f"Subject: Re: {header(raw, 'Subject')}\r\nIn-Reply-To: {header(raw, 'Message-ID')}\r\n"
    text = "You have reached a limit for sending mail. Your message was not sent."
    return f"{head}Message-ID: {make_msgid(domain='example.org')}\r\n\r\n{text}\r\n".encode()


def report(status, words, action="failed"):
    """A delivery report that returns the mail's headers, with the Message-ID replaced as Microsoft does."""

    def bounce(recipient, raw):
        returned = re.sub(
            rb"(?m)^Message-ID: .*", b"Message-ID: <new@outlook.example>\r", raw.partition(b"\r\n\r\n")[0]
        )
        return (
            f"Return-Path: <>\r\nFrom: postmaster@example.org\r\nTo: {BOT}\r\nSubject: Undeliverable\r\n"
            f"Message-ID: {make_msgid(domain='example.org')}\r\n"
            'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\r\n\r\n'
            "--b\r\nContent-Type: text/plain\r\n\r\nYour message could not be delivered.\r\n"
            "--b\r\nContent-Type: message/delivery-status\r\n\r\nReporting-MTA: dns; example.org\r\n\r\n"
            f"Final-Recipient: rfc822; {recipient}\r\nAction: {action}\r\nStatus: {status}\r\n"
            f"Diagnostic-Code: smtp; 550 {status} {words}\r\n\r\n"
            f"--b\r\nContent-Type: text/rfc822-headers\r\n\r\n{returned.decode()}\r\n\r\n--b--\r\n"
        ).encode()

    return bounce


NO_SUCH_USER = report("5.1.1", "User unknown")
TENANTS_LIMIT = report("5.7.236", "Your tenant has exceeded its allowance of external recipients")


class _Smtp(SMTP):
    async def smtp_DATA(self, arg):
        if refusal := self.event_handler.refuse_command(self.envelope.rcpt_tos[0]):
            return await self.push(refusal)
        return await super().smtp_DATA(arg)

    async def smtp_EHLO(self, hostname):
        if refusal := self.event_handler.smtp_busy:
            return await self.push(refusal)
        return await super().smtp_EHLO(hostname)

    smtp_HELO = smtp_EHLO


class Unruly(Provider):
    """Each `refuse…` and `bounce` takes a recipient. `failed` has the mails that were seen and not delivered."""

    def __init__(self, *account):
        super().__init__(*account)
        self.times, self.failed = [], []
        self.fetch_fault, self.cursed_fetches = "refuse", []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.calm_down()

    def calm_down(self):
        self.refuse = self.refuse_command = self.refuse_data = self.bounce = lambda recipient: None
        self.smtp_busy, self.imap_refusal = None, None  # the second is a command, and its answer or "drop"

    def new_smtp(self):
        return _Smtp(self, hostname="localhost")

    async def handle_DATA(self, server, session, envelope):
        (recipient,), raw = envelope.rcpt_tos, envelope.original_content
        if refusal := self.refuse_data(recipient):
            self.failed.append((recipient, raw))
            return refusal
        if recipient != BOT and (bounce := self.bounce(recipient)):
            self.failed.append((recipient, raw))
            await self._append(bounce(recipient, raw), self.clock(), "INBOX")
            return "250 OK"
        self.times += [self.clock()] * (recipient != BOT)
        return await super().handle_DATA(server, session, envelope)

    def __enter__(self):
        super().__enter__()
        self._behind, self.imap_port = self.imap_port, self._listener.getsockname()[1]
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        super().__exit__(*error)

    def _serve(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._behind)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with client.makefile("rb") as commands, server.makefile("rb") as answers:
                client.sendall(answers.readline())
                while (command := commands.readline()) and (answer := self._answer(command, server, answers)):
                    client.sendall(answer)

    def _answer(self, command, server, answers):
        tag = command.split()[0]
        word, refusal = self.imap_refusal or (None, None)
        if word and f" {word}".encode() in command:
            return None if refusal == "drop" else b"%b %b\r\n" % (tag, refusal.encode())
        server.sendall(command)
        pieces, cursed = [], False
        while line := answers.readline():
            if size := _LITERAL.search(line):
                literal = answers.read(int(size[1]))
                cursed |= (own := CURSE.encode() in literal)
                line = line[: size.start()] + b"NIL" if own else line + literal
            pieces.append(line)
            if line.startswith(tag + b" "):
                break
        self.cursed_fetches += [command] * cursed
        if cursed and self.fetch_fault != "nil":
            return None if self.fetch_fault == "drop" else tag + b" NO [UNAVAILABLE] UID FETCH Server error\r\n"
        return b"".join(pieces)
