"""Log in by XOAUTH2. Tokens live in one owner-only file, and are kept nowhere else."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from mailbot.channels.mail.connections import LoginRefused
from mailbot.files.config import Mailbox, OAuth

T = TypeVar("T")


def uses_microsoft(mail: Mailbox) -> bool:
    oauth = mail.oauth or OAuth()
    return bool(oauth.authority) or (mail.known_provider == "microsoft" and not oauth.token_url)


def access_token(mail: Mailbox, now: float, rejected: str | None = None) -> str:
    """A token that should work, refreshed if it has expired or is the one that a server has just `rejected`."""
    if uses_microsoft(mail):  # each library is slow to load, and a mailbox with a password needs neither
        from mailbot.channels.mail.oauth import microsoft

        return microsoft.access_token(mail, rejected)
    from mailbot.channels.mail.oauth import refresh

    return refresh.access_token(mail, now, rejected)


def logged_in(mail: Mailbox, connect: Callable[[Mailbox, str | None], T]) -> T:
    """Call `connect` with a token, or with None if the mailbox has a password."""
    if not mail.oauth:
        return connect(mail, None)
    token = access_token(mail, time.time())
    with suppress(LoginRefused):  # a token can be revoked before it expires, so a new one is tried once
        return connect(mail, token)
    return connect(mail, access_token(mail, time.time(), rejected=token))
