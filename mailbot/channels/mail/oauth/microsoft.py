"""Microsoft's device flow and refresh, through its own library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msal
import requests

from mailbot.channels.mail.oauth.tokens import keep, must_log_in, opened, settings
from mailbot.channels.mail.oauth.web import error_code, guarded, refusal
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox

_AUTHORITY = "https://login.microsoftonline.com/common"
_SCOPE = "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send"
_BLOCKED_ADVICE = (
    "On a work account, Entra's security defaults or a Conditional Access policy can block signing in by code; "
    "an administrator can lift that."
)


def _scopes(mail: Mailbox) -> list[str]:
    # msal adds these scopes itself, and raises if they are passed in.
    return sorted(set((settings(mail).scope or _SCOPE).split()) - {"offline_access", "openid", "profile"})


@contextmanager
def _application(mail: Mailbox, tokens: dict[str, Any]) -> Iterator[Any]:
    oauth, cache = settings(mail), msal.SerializableTokenCache()
    web = guarded(requests.Session(), mail)
    with suppress(ValueError, TypeError):
        cache.deserialize(tokens.get("msal"))
    try:
        yield msal.PublicClientApplication(
            oauth.client_id,
            authority=oauth.authority or _AUTHORITY,
            token_cache=cache,
            http_client=web,
            instance_discovery=False,  # contact only the configured authority
        )
    except (ValueError, RuntimeError, KeyError, TypeError, AttributeError, OSError, msal.exceptions.MsalError) as error:
        # msal's messages quote whole responses, which may hold secrets.
        raise MailboxTrouble(
            f"Microsoft's login gave an answer that cannot be used ({type(error).__name__}). "
            "If it lasts, check client_id and authority under [mail.oauth]."
        ) from None
    finally:
        web.close()
        if cache.has_state_changed:
            tokens["msal"] = cache.serialize()


def access_token(mail: Mailbox, rejected: str | None) -> str:
    with opened(mail) as tokens:
        if not tokens.get("msal"):
            raise must_log_in(f"{settings(mail).token_file} holds no token.")
        with _application(mail, tokens) as application:
            account = next(iter(application.get_accounts()), None)
            answer = application.acquire_token_silent_with_error(_scopes(mail), account) or {}
            if rejected and answer.get("access_token") == rejected:
                answer = application.acquire_token_silent_with_error(_scopes(mail), account, force_refresh=True) or {}
    if "access_token" not in answer:
        raise refusal("Microsoft did not renew the login ({code}).", answer.get("error"))
    return str(answer["access_token"])


def log_in(mail: Mailbox, show: Callable[[str, str], None]) -> None:
    """`show` gets the page to open and the code to type there. This returns once that has been done."""
    new: dict[str, Any] = {}
    with _application(mail, new) as application:
        flow = application.initiate_device_flow(_scopes(mail))
        if "user_code" not in flow:
            raise MailboxTrouble(
                f"Microsoft would not begin the login ({error_code(flow.get('error'))}). Check mail.oauth.client_id, "
                f'and that the application has "Allow public client flows" switched on. {_BLOCKED_ADVICE}'
            )
        show(flow["verification_uri"], flow["user_code"])
        answer = application.acquire_token_by_device_flow(flow)
    if "access_token" not in answer:
        raise must_log_in(f"The login was not completed ({error_code(answer.get('error'))}). {_BLOCKED_ADVICE}")
    keep(mail, new)
