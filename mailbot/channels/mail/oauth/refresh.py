"""Plain OAuth 2, as Google speaks it: consent once in a browser, then a refresh token."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from authlib.integrations.requests_client import OAuth2Session, OAuthError

from mailbot.channels.mail.oauth.tokens import keep, must_log_in, opened, settings
from mailbot.channels.mail.oauth.web import error_code, guarded, refusal
from mailbot.errors import MailboxTrouble, Problem
from mailbot.files.config import Mailbox, OAuth

_GOOGLE = OAuth(
    token_url="https://oauth2.googleapis.com/token",
    auth_url="https://accounts.google.com/o/oauth2/v2/auth",
    scope="https://mail.google.com/",
)
# Nothing listens there. The host pastes the address back, which also works when the browser is on another machine.
_REDIRECT = "http://127.0.0.1:8975/"
_MARGIN = 120  # a token is refreshed this many seconds before it expires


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


def _client(mail: Mailbox, secret: str | None = None) -> Any:
    method = "client_secret_post" if secret else "none"
    return guarded(OAuth2Session(settings(mail).client_id, secret, method, code_challenge_method="S256"), mail)


def _redeem(mail: Mailbox, tokens: dict[str, Any], now: float, **grant: str) -> None:
    try:
        with _client(mail, tokens.get("client_secret")) as client:
            answer = client.fetch_token(_endpoints(mail).token_url, **grant)
        tokens.update(access_token=answer["access_token"], expires=now + int(answer.get("expires_in") or 3600))
    except OAuthError as error:
        raise refusal("The token server refused the login ({code}): it has lapsed, or is wrong.", error.error) from None
    except (ValueError, TypeError, KeyError, AttributeError, OSError):
        raise MailboxTrouble("The token server gave no token. If it lasts, check mail.oauth.token_url.") from None
    if answer.get("refresh_token"):
        tokens["refresh_token"] = answer["refresh_token"]


def adopt(mail: Mailbox, client_secret: str, refresh_token: str, now: float) -> None:
    """Log in with a refresh token that was obtained elsewhere."""
    new = {"client_secret": client_secret, "refresh_token": refresh_token}
    _redeem(mail, new, now, grant_type="refresh_token", refresh_token=refresh_token)
    keep(mail, new)


@dataclass(frozen=True)
class Authorization:
    """One visit to the provider's consent page, with PKCE."""

    mail: Mailbox
    state: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48), repr=False)

    @property
    def url(self) -> str:
        oauth = _endpoints(self.mail)
        if not oauth.auth_url:
            raise Problem("Set auth_url and scope under [mail.oauth], or run `mailbot login --refresh-token`.")
        # Google gives a refresh token only with the last two.
        more = {"login_hint": self.mail.login, "access_type": "offline", "prompt": "consent"}
        url, _ = _client(self.mail).create_authorization_url(
            oauth.auth_url, self.state, self.verifier, redirect_uri=_REDIRECT, scope=oauth.scope, **more
        )
        return str(url)

    def finish(self, client_secret: str, landed_at: str, now: float) -> None:
        query = dict(parse_qsl(urlsplit("?" + landed_at.partition("?")[2]).query))
        if "error" in query:
            raise must_log_in(f"The provider did not grant access ({error_code(query['error'])}).")
        if "code" not in query or query.get("state") != self.state:
            raise must_log_in("That is not the whole address at which this login ended.")
        new = {"client_secret": client_secret}
        grant = {"code": query["code"], "redirect_uri": _REDIRECT, "code_verifier": self.verifier}
        _redeem(self.mail, new, now, grant_type="authorization_code", **grant)
        if "refresh_token" not in new:
            raise Problem("The provider gave no refresh token. Add its scope for offline access to mail.oauth.scope.")
        keep(self.mail, new)
