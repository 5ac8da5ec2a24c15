"""Connect to the SMTP server, and hand it one mail."""

import base64
import re
import smtplib
import socket
from contextlib import suppress
from dataclasses import dataclass, replace

from mailbot.channels.mail.connections import TlsTrouble, busy, refused_login, tls_context, trouble
from mailbot.channels.mail.oauth import logged_in
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox, Server, password

_CODES = re.compile(r"\d{3}(?: [245]\.\d{1,3}\.\d{1,3})?")
# The account may send no more for now.
_ACCOUNT_FULL = ("5.4.5", "sending limit", "sending quota", "submissionquota", "submission rate", "daily limit")
# These may be about the account or about one recipient, but they are temporary.
_THROTTLED = ("quota", "rate limit", "ratelimit", "too many", "limit exceeded", "try again later")
# The account's settings are wrong. The mail is kept, so that it can be sent once they are fixed.
_OUR_FAULT = (
    "authentication required",
    "relay access denied",
    "relaying denied",
    "unable to relay",
    "sendasdenied",
    "outboundspam",
)


@dataclass(frozen=True)
class Rejection:
    text: str
    permanent: bool
    quota: bool = False  # the reply mentions the account's sending limit
    broken: MailboxTrouble | None = None  # set if the connection was lost while this mail was sent
    of_any_mail: bool = True  # the server refused before it saw the content, so any mail to this address would fail


def codes_of(refusal: str) -> str:
    """A refusal's status codes. Refusals are compared by these, since the text may hold an address or a serial."""
    found = _CODES.match(refusal)
    return found[0] if found else refusal


def connect(mail: Mailbox) -> smtplib.SMTP:
    return logged_in(mail, _connect)


def _connect(mail: Mailbox, token: str | None) -> smtplib.SMTP:
    server, domain = Server.at(mail.smtp), mail.address.partition("@")[2]
    client: smtplib.SMTP | None = None
    try:
        if server.tls:
            client = smtplib.SMTP_SSL(server.host, server.port, domain, timeout=mail.timeout, context=tls_context(mail))
        else:
            client = smtplib.SMTP(server.host, server.port, domain, timeout=mail.timeout)
        _secure(client, mail, server)
        if client.has_extn("auth"):
            _log_in(client, mail, token)
    except BaseException as error:
        if client:
            client.close()
        if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 500:
            raise busy("SMTP", server) from None
        if isinstance(error, smtplib.SMTPAuthenticationError) and error.smtp_code >= 500:
            raise refused_login("SMTP", server, mail, str(error.smtp_error)) from None
        if isinstance(error, OSError | ValueError):
            raise trouble("SMTP", server, error) from None
        raise
    return client


def _secure(client: smtplib.SMTP, mail: Mailbox, server: Server) -> None:
    client.ehlo_or_helo_if_needed()
    if not server.tls and client.has_extn("starttls"):
        client.starttls(context=tls_context(mail))
        client.ehlo()
    elif not server.tls and not server.loopback:
        raise TlsTrouble(f"The SMTP server {server} offers no STARTTLS, so nothing was sent to it. Use smtps://.")
    if client.sock:
        client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _log_in(client: smtplib.SMTP, mail: Mailbox, token: str | None) -> None:
    if token:
        _authenticate(client, "XOAUTH2", f"user={mail.login}\1auth=Bearer {token}\1\1")
    elif not {"PLAIN", "LOGIN", "CRAM-MD5"} & set(client.esmtp_features["auth"].upper().split()):
        raise smtplib.SMTPAuthenticationError(504, "no way to give a password")
    elif ((secret := password(mail)) + mail.login).isascii():
        client.login(mail.login, secret)
    else:  # smtplib can send only ASCII
        _authenticate(client, "PLAIN", f"\0{mail.login}\0{secret}")


def _authenticate(client: smtplib.SMTP, mechanism: str, proof: str) -> None:
    code, reply = client.docmd("AUTH", f"{mechanism} {base64.b64encode(proof.encode()).decode()}")
    if code == 334:  # the server refuses a token with a challenge, and expects an empty answer
        code, reply = client.docmd("")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)


def hand_over(client: smtplib.SMTP, mail: Mailbox, recipient: str, raw: bytes) -> Rejection | None:
    """Send one mail, and return any rejection. Raises MailboxTrouble if the bot's own address is refused for good."""
    try:
        client.sendmail(mail.address, [recipient], raw)
    except smtplib.SMTPRecipientsRefused as refused:
        return _rejection(*refused.recipients[recipient])
    except smtplib.SMTPDataError as refused:
        _reset(client, refused.smtp_code)
        return replace(_rejection(refused.smtp_code, refused.smtp_error), of_any_mail=False)
    except smtplib.SMTPSenderRefused as refused:
        rejection = _rejection(refused.smtp_code, refused.smtp_error, of_sender=True)
        if refused.smtp_code >= 500 and refused.smtp_code != 552 and not rejection.quota:  # 552 is this mail's size
            raise MailboxTrouble(
                f"The SMTP server will not send as {mail.address} ({rejection.text}). Check the login."
            ) from None
        return replace(rejection, of_any_mail=False)
    except OSError as error:
        client.close()
        return Rejection("no answer", permanent=False, broken=trouble("SMTP", Server.at(mail.smtp), error))
    return None


def _reset(client: smtplib.SMTP, code: int) -> None:
    """When DATA itself is refused, smtplib sends no RSET, and the server would then refuse the next mail too."""
    with suppress(OSError):
        if code != 421 and client.rset()[0] == 250:
            return
    client.close()


def _rejection(code: int, reply: bytes | str, *, of_sender: bool = False) -> Rejection:
    text = " ".join((reply.decode(errors="replace") if isinstance(reply, bytes) else reply).split())

    def says(signs: tuple[str, ...]) -> bool:
        return any(sign in text.lower() for sign in signs)

    quota = says(_ACCOUNT_FULL) or (of_sender and says(_THROTTLED))
    passing = code < 500 or code == 530 or quota or says(_THROTTLED + _OUR_FAULT)
    return Rejection(f"{code} {text[:200]}", permanent=not passing, quota=quota)
