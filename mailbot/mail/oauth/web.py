"""Talk to a token server, with the same check of certificates as for mail. It also serves as msal's HTTP client."""

from __future__ import annotations

import json
import re
import ssl
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from mailbot.files.config import Mailbox, is_loopback
from mailbot.mail.connect import TlsTrouble, tls_context
from mailbot.model.errors import MailboxTrouble

_LONGEST = 1_000_000


@dataclass(frozen=True)
class Response:
    status_code: int
    text: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    def json(self) -> dict[str, Any]:
        try:
            found = json.loads(self.text)
        except ValueError:
            return {}
        return found if isinstance(found, dict) else {}

    def raise_for_status(self) -> None:
        if self.status_code >= 400:
            raise MailboxTrouble(f"The token server answered {self.status_code}. If it lasts, check [mail.oauth].")


def error_code(answer: dict[str, Any]) -> str:
    """Only the code is ever shown. A description may repeat what was sent."""
    code = str(answer.get("error"))
    return code if re.fullmatch(r"[a-z_]{1,40}", code) else "no reason given"


@dataclass(frozen=True)
class Web:
    mail: Mailbox

    def get(self, url: str, params: Any = None, headers: Any = None, **_: Any) -> Response:
        return self._ask(url, params, None, headers)

    def post(self, url: str, params: Any = None, data: Any = None, headers: Any = None, **_: Any) -> Response:
        form = {key: value for key, value in (data or {}).items() if value is not None}
        return self._ask(url, params, urlencode(form).encode(), headers)

    def close(self) -> None:
        """No connection is kept."""

    def _ask(self, url: str, params: Any, body: bytes | None, headers: Any) -> Response:
        parts = urlsplit(url)
        host, local = parts.hostname, is_loopback(parts.hostname or "")
        if parts.scheme != "https" and not local:
            raise TlsTrouble(f"The token server {host} is named without TLS, so nothing was sent. Check [mail.oauth].")
        # Built by hand, so that it follows no redirect.
        opener, secure = OpenerDirector(), HTTPSHandler(context=tls_context(self.mail))
        for handler in (ProxyHandler({} if local else None), HTTPHandler(), secure):
            opener.add_handler(handler)
        if params:
            url += ("&" if parts.query else "?") + urlencode(params)
        try:
            with opener.open(Request(url, body, headers or {}), timeout=self.mail.timeout) as answer:
                return Response(answer.status, answer.read(_LONGEST).decode(errors="replace"), dict(answer.headers))
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise TlsTrouble(
                    f"The token server {host} has a certificate that is not trusted ({cause.verify_message}). "
                    "Check its name, or set mail.ca_file."
                ) from None
            raise MailboxTrouble(
                f"The token server {host} cannot be reached ({type(cause).__name__}). Check the network."
            ) from None
