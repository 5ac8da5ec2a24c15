"""Connect and log in to the IMAP server, and find its spam folders, where real mail lands too."""

import imaplib
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from mailbot.channels.mail.connections import TlsTrouble, refused_login, tls_context, trouble
from mailbot.channels.mail.oauth import logged_in
from mailbot.files.config import Mailbox, Server, password
from mailbot.model.words import fold

# At DEBUG this logger records all the traffic: private mail, and any password that a server repeats in a refusal.
logging.getLogger("imapclient.imaplib").setLevel(logging.INFO)
# imapclient raises the last four when a response is garbled or incomplete.
FAILURES = (OSError, imaplib.IMAP4.error, EOFError, ValueError, LookupError, AssertionError, TypeError)
_SPAM_NAMES = frozenset(
    fold(name)
    for name in (
        *("Junk", "Junk E-mail", "Junk Mail", "Spam", "Bulk", "Bulk Mail", "Spamverdacht", "Courrier indésirable"),
        *("Indésirables", "Correo no deseado", "Posta indesiderata", "Lixo Eletrônico", "Ongewenste e-mail"),
        *("Skräppost", "Uønsket post", "Roskaposti", "Wiadomości-śmieci", "Спам", "迷惑メール", "垃圾邮件"),
    )
)
_SPAM_PARENTS = ("inbox", "gmail", "googlemail")


@contextmanager
def translated(mail: Mailbox) -> Iterator[None]:
    """Turn the library's errors into MailboxTrouble."""
    try:
        yield
    except FAILURES as error:
        raise trouble("IMAP", Server.at(mail.imap), error) from None


def connect(mail: Mailbox) -> Any:
    return logged_in(mail, _connect)


def _connect(mail: Mailbox, token: str | None) -> Any:
    server = Server.at(mail.imap)
    with translated(mail):
        context = tls_context(mail) if server.tls else None
        client = IMAPClient(server.host, server.port, ssl=server.tls, ssl_context=context, timeout=mail.timeout)
        try:
            client.normalise_times = False
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if not server.tls and client.has_capability("STARTTLS"):
                client.starttls(tls_context(mail))
            elif not server.tls and not server.loopback:
                raise TlsTrouble(
                    f"The IMAP server {server} offers no STARTTLS, so no password was sent to it. Use imaps://."
                )
            _log_in(client, mail, token)
        except BaseException:
            hang_up(client)
            raise
    return client


def _log_in(client: Any, mail: Mailbox, token: str | None) -> None:
    try:
        if token:
            # The server refuses a token with a second challenge, and expects an empty answer.
            answers = iter([f"user={mail.login}\1auth=Bearer {token}\1\1"])
            client.sasl_login("XOAUTH2", lambda challenge: next(answers, ""))
        elif ((secret := password(mail)) + mail.login).isascii():
            client.login(mail.login, secret)
        else:
            client.plain_login(mail.login, secret)
    except LoginError as error:
        if isinstance(error.__context__, imaplib.IMAP4.abort):  # a lost connection is raised as LoginError too
            raise trouble("IMAP", Server.at(mail.imap), error.__context__) from None
        raise refused_login("IMAP", Server.at(mail.imap), mail, str(error)) from None


def hang_up(client: Any) -> None:
    with suppress(OSError, imaplib.IMAP4.error):
        client.shutdown()


def spam_folders(client: Any, mail: Mailbox) -> list[str]:
    """The folder that the configuration names, or else those flagged \\Junk, or else those with a usual name."""
    if mail.spam_folder.lower() == "none":
        return []
    names, flagged, usual = [], [], []
    for raw_flags, separator, name in client.list_folders():
        flags = {flag.lower() for flag in raw_flags}
        if flags & {b"\\noselect", b"\\nonexistent"} or name.upper() == "INBOX":
            continue
        names.append(name)
        if flags & {b"\\junk", b"\\spam"}:
            flagged.append(name)
        parent, _, last = name.rpartition(separator.decode()) if separator else ("", "", name)
        if fold(last) in _SPAM_NAMES and (not parent or fold(parent) in _SPAM_PARENTS):
            usual.append(name)
    if mail.spam_folder:
        return [name for name in names if name.casefold() == mail.spam_folder.casefold()]
    return sorted(flagged or usual)
