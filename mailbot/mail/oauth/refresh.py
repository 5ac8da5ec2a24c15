"""Plain OAuth 2, as Google speaks it: consent once in a browser, then a refresh token."""

from __future__ import annotations

import base64
import secrets
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from mailbot.files.config import Mailbox, OAuth
from mailbot.mail.oauth.tokens import must_log_in, opened, settings
from mailbot.mail.oauth.web import Web, error_code
from mailbot.model.errors import MailboxTrouble, Problem

_GOOGLE = OAuth(
    token_url="https://oauth2.googleapis.com/token",
    auth_url="https://accounts.google.com/o/oauth2/v2/auth",
    scope="https://mail.google.com/",
)
# Nothing listens there. The host pastes the address back, which also works when the browser is on another machine.
_REDIRECT = "http://127.0.0.1:8975/"
_MARGIN = 120


def _endpoints(mail: Mailbox) -> OAuth:
    oauth = settings(mail)
    if oauth.token_url:
        return oauth
    if mail.known_provider != "gmail":
        raise Problem("This provider's token server is not known. Set token_url under [mail.oauth].")
    return replace(oauth, token_url=_GOOGLE.token_url, auth_url=_GOOGLE.auth_url, scope=oauth.scope or _GOOGLE.scope)


def access_token(mail: Mailbox, now: float, rejected: str | None) -> str:
    with opened(mail) as tokens:
        expires = tokens.get("expires")
        fresh = isinstance(expires, int | float) and now < expires - _MARGIN
        if not fresh or tokens.get("access_token") in (None, rejected):
            if not tokens.get("refresh_token"):
                raise must_log_in(f"{settings(mail).token_file} holds no token.")
            _redeem(mail, tokens, now, grant_type="refresh_token", refresh_token=tokens["refresh_token"])
        return str(tokens["access_token"])


def _redeem(mail: Mailbox, tokens: dict[str, Any], now: float, **grant: str) -> None:
    oauth = _endpoints(mail)
    form = {"client_id": oauth.client_id, "client_secret": tokens.get("client_secret") or None, **grant}
    response = Web(mail).post(oauth.token_url, data=form, headers={"Accept": "application/json"})
    answer = response.json()
    if response.status_code in (400, 401):
        raise must_log_in(f"The token server refused the login ({error_code(answer)}): it has lapsed, or is wrong.")
    if response.status_code != 200 or not answer.get("access_token"):
        raise MailboxTrouble(
            f"The token server gave no token (status {response.status_code}). If it lasts, check mail.oauth.token_url."
        )
    life = str(answer.get("expires_in"))
    tokens.update(access_token=answer["access_token"], expires=now + (int(life) if life.isdecimal() else 3600))
    if answer.get("refresh_token"):
        tokens["refresh_token"] = answer["refresh_token"]


def adopt(mail: Mailbox, client_secret: str, refresh_token: str, now: float) -> None:
    """Log in with a refresh token that was got elsewhere."""
    new = {"client_secret": client_secret, "refresh_token": refresh_token}
    _redeem(mail, new, now, grant_type="refresh_token", refresh_token=refresh_token)
    _keep(mail, new)


def _keep(mail: Mailbox, new: dict[str, Any]) -> None:
    with opened(mail) as tokens:
        tokens.clear()
        tokens.update(new)


@dataclass(frozen=True)
class Consent:
    """One visit to the provider's consent page, with PKCE."""

    mail: Mailbox
    state: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48), repr=False)

    @property
    def url(self) -> str:
        oauth = _endpoints(self.mail)
        if not oauth.auth_url:
            raise Problem("Set auth_url and scope under [mail.oauth], or run `mailbot login --refresh-token`.")
        query = {
            "client_id": oauth.client_id,
            "redirect_uri": _REDIRECT,
            "response_type": "code",
            "scope": oauth.scope,
            "state": self.state,
            "code_challenge": base64.urlsafe_b64encode(sha256(self.verifier.encode()).digest()).rstrip(b"="),
            "code_challenge_method": "S256",
            "login_hint": self.mail.login,
            # Google gives a refresh token only with these two.
            "access_type": "offline",
            "prompt": "consent",
        }
        return oauth.auth_url + ("&" if "?" in oauth.auth_url else "?") + urlencode(query)

    def finish(self, client_secret: str, landed_at: str, now: float) -> None:
        query = {key: values[0] for key, values in parse_qs(urlsplit("?" + landed_at.partition("?")[2]).query).items()}
        if "error" in query:
            raise must_log_in(f"The provider did not grant access ({error_code(query)}).")
        if "code" not in query or query.get("state") != self.state:
            raise must_log_in("That is not the whole address at which this login ended.")
        new = {"client_secret": client_secret}
        grant = {"code": query["code"], "redirect_uri": _REDIRECT, "code_verifier": self.verifier}
        _redeem(self.mail, new, now, grant_type="authorization_code", **grant)
        if "refresh_token" not in new:
            raise Problem("The provider gave no refresh token. Add its scope for offline access to mail.oauth.scope.")
        _keep(self.mail, new)
