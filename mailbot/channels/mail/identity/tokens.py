"""Write and find the token of a mail's key: in its Message-ID, in its reply address, or in a button's subject."""

import hmac
import re
import secrets

from engine.orders import Request
from mailbot.read.mail import Mail

_TOKEN = re.compile(r"\bmb\.([0-9a-f]{32})\b", re.I)
_BUTTON = re.compile(r"\bmb\.([0-9a-f]{36})\b", re.I)
BUTTON_PREFIX = 12  # digits of the mail's token that a button shows, to find its key; the other twenty stay secret
_MOST_TRIED = 30
ANSWERS = ("yes", "2", "3")  # what the buttons under a question send


def new_token() -> str:
    return secrets.token_hex(16)


def message_id(token: str, bot: str) -> str:
    return f"<mb.{token}@{bot.partition('@')[2]}>"


def reply_address(token: str, bot: str) -> str:
    return bot.replace("@", f"+mb.{token}@")


def tokens_in(mail: Mail) -> list[str]:
    """The tokens in a mail's references and recipients. The token of the mail that it answers comes first."""
    places = (*reversed(mail.references[-_MOST_TRIED:]), *mail.recipients[:_MOST_TRIED])
    return list(dict.fromkeys(found[1].lower() for place in places if (found := _TOKEN.search(place))))


def token_of(message_id: str) -> str:
    found = _TOKEN.search(message_id)
    return found[1] if found else ""


def button_token(token: str, request: Request) -> str:
    """A token for one order. It is derived from the mail's token, so it is not stored, and expires with that key."""
    order = ascii((request.word, request.target, request.second, request.role, request.text, request.number))
    return token[:BUTTON_PREFIX] + hmac.digest(token.encode(), order.encode(), "sha256").hex()[:24]


def button_in(mail: Mail) -> str | None:
    found = _BUTTON.search(mail.subject)
    return found[1].lower() if found else None
