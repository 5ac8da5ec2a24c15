"""What IMAP and SMTP connections share: certificate checks, and the error messages for when they fail."""

import re
import socket
import ssl
from imaplib import IMAP4

from mailbot.errors import MailboxTrouble, Problem
from mailbot.files.config import Mailbox, Server

_TEMPORARY = re.compile(
    r"\[(?:LIMIT|UNAVAILABLE|INUSE|SERVERBUG|THROTTLED)\]|too many|throttl|temporar|try again later|\bunavailable"
    r"|system error|exceeded (?:command|bandwidth)|maximum number of connections",
    re.I,
)
_MICROSOFTS_SWITCH = {
    "IMAP": 'IMAP may be off: on Outlook.com, switch on "Let devices and apps use IMAP" under Settings, Mail, '
    'Forwarding and IMAP; on Microsoft 365, an administrator ticks IMAP under "Manage email apps".',
    "SMTP": 'SMTP AUTH may be off: on Microsoft 365, an administrator ticks "Authenticated SMTP" under "Manage email '
    'apps". A personal account has no such switch; if it is off there, use another provider.',
}


def tls_context(mail: Mailbox) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=mail.ca_file or None)
    except OSError:
        raise Problem(f"mail.ca_file: {mail.ca_file} holds no certificate that can be read. Name a PEM file.") from None


class TlsTrouble(MailboxTrouble):
    """The connection could not be made private, so no secret was sent over it."""


class LoginRefused(MailboxTrouble):
    """The server was reached, and did not take the password or the token."""


def busy(protocol: str, server: Server) -> MailboxTrouble:
    return MailboxTrouble(f"The {protocol} server {server} is busy or unavailable just now. That usually passes.")


def refused_login(protocol: str, server: Server, mail: Mailbox, reply: str) -> MailboxTrouble:
    """The server's `reply` selects the advice. It is never shown, since it may repeat the password."""
    if _TEMPORARY.search(reply):
        return busy(protocol, server)
    if "smtpclientauthentication is disabled" in reply.lower():
        fix = _MICROSOFTS_SWITCH["SMTP"]
    elif "authenticated but not connected" in reply.lower():
        fix = f"It took the token. {_MICROSOFTS_SWITCH['IMAP']} If that is on already, this usually passes."
    elif mail.oauth and mail.known_provider == "microsoft":
        fix = f"{_MICROSOFTS_SWITCH[protocol]} If that is on, run `mailbot login` and sign in as {mail.login}."
    elif mail.oauth:
        fix = f"Run `mailbot login` and sign in as {mail.login}; check that the account allows {protocol}."
    elif mail.known_provider == "microsoft":
        fix = "Microsoft takes no passwords here. Add a [mail.oauth] table with a client_id, and run `mailbot login`."
    else:
        fix = "Check the user and the password; most providers want an app password."
    return LoginRefused(f"The {protocol} server {server} refused the login. {fix}")


def trouble(protocol: str, server: Server, error: BaseException) -> MailboxTrouble:
    """Word a connection error. The server's text is left out, since some repeat a refused command with its password."""
    key = f"mail.{protocol.lower()}"
    if isinstance(error, IMAP4.error) and _TEMPORARY.search(str(error)):
        return busy(protocol, server)
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = f"has a certificate that is not trusted ({error.verify_message}). Check its name, or set mail.ca_file."
    elif isinstance(error, ssl.SSLError):
        cause = f"failed in TLS. Check that the scheme and the port in {key} go together."
    elif isinstance(error, socket.gaierror):
        cause = f"cannot be found. Check {key} and the network."
    elif isinstance(error, TimeoutError) or "timed out" in str(error):
        cause = f"did not answer in time. Check {key} and the network."
    elif isinstance(error, ConnectionRefusedError):
        cause = f"refused the connection. Check {key}, and that the server is up."
    else:
        cause = f"broke off or could not be reached ({type(error).__name__}). If it lasts, check {key} and the network."
    kind = TlsTrouble if isinstance(error, ssl.SSLError) else MailboxTrouble
    return kind(f"The {protocol} server {server} {cause}")
