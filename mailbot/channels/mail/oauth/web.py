"""HTTP requests to a token server, with the same certificate checks as for mail."""

import re
import ssl
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

from mailbot.channels.mail.connections import TlsTrouble
from mailbot.channels.mail.oauth.tokens import must_log_in
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox, is_loopback

Session = TypeVar("Session", bound=requests.Session)


def error_code(code: object) -> str:
    """Only an OAuth error's code is ever shown, since its description may repeat the secrets that were sent."""
    return code if isinstance(code, str) and re.fullmatch(r"[a-z_]{1,40}", code) else "no reason given"


def refusal(what: str, code: object) -> MailboxTrouble:
    """Some refusals say only that the server is in trouble, and no new login would help."""
    if code in ("temporarily_unavailable", "server_error", "internal_failure", "slow_down", "rate_limit_exceeded"):
        return MailboxTrouble(f"The token server is busy or unavailable just now ({code}). That usually passes.")
    return must_log_in(what.format(code=error_code(code)))


class _Guard(HTTPAdapter):
    def __init__(self, mail: Mailbox) -> None:
        super().__init__()
        self.mail = mail

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        url = urlsplit(request.url or "")
        server, local = f"The token server {url.hostname}", is_loopback(url.hostname or "")
        if url.scheme != "https" and not local:
            raise TlsTrouble(f"{server} is named without TLS, so nothing was sent. Check [mail.oauth].")
        trusted = self.mail.ca_file or ssl.get_default_verify_paths().cafile or True
        proxies = None if local else options.get("proxies")
        try:
            response = super().send(request, timeout=self.mail.timeout, verify=trusted, proxies=proxies)
            response.content  # noqa: B018  (read the body now, so that a broken connection is caught below)
        except requests.exceptions.SSLError:
            raise TlsTrouble(
                f"{server} is not trusted, or failed in TLS. Check its name and certificate, or set mail.ca_file."
            ) from None
        except OSError as error:
            raise MailboxTrouble(f"{server} cannot be reached ({type(error).__name__}). Check the network.") from None
        if response.status_code in (408, 429) or response.status_code >= 500:
            raise MailboxTrouble(
                f"{server} answered {response.status_code}: it is busy or unavailable. That usually passes."
            )
        # A redirect would carry the secrets to a server that the host has not named.
        if response.status_code not in (200, 400, 401):
            raise MailboxTrouble(f"{server} answered {response.status_code}. If it lasts, check [mail.oauth].")
        return response


def guarded(session: Session, mail: Mailbox) -> Session:
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Guard(mail))
    return session
