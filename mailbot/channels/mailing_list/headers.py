"""What a mail's headers say of the list that it came through, and of who wrote it."""

import re
from collections.abc import Collection
from functools import partial

from mailbot.model.values import is_under
from mailbot.read.headers import addresses
from mailbot.read.mail import Mail

_LIST_ADDRESS_HEADERS = ("list-post", "mailing-list", "x-beenthere")
_ADDRESS = re.compile(r"[\w.+=-]{1,64}@[\w.-]{1,200}")
_OWN_POST_ID = re.compile(r"<post\.([0-9a-f]{12})@")


def message_id(token: str, bot: str) -> str:
    return f"<post.{token}@{bot.partition('@')[2]}>"


def values_of(mail: Mail, *names: str) -> list[str]:
    return [value for name, value in mail.headers if name in names]


def came_by_a_list(mail: Mail) -> bool:
    return bool(values_of(mail, "list-id", *_LIST_ADDRESS_HEADERS))


def list_of(mail: Mail, lists: Collection[str]) -> str | None:
    """Which of `lists` relayed the mail, or else was sent it: a list sends no copy to a direct recipient."""
    if not came_by_a_list(mail):
        return next((address for address in mail.recipients if address in lists), None)
    values = list(filter(_ADDRESS.search, values_of(mail, "list-post"))) or values_of(mail, *_LIST_ADDRESS_HEADERS)
    named = [found[0].lower() for value in values if (found := _ADDRESS.search(value))]
    ids = {value.rpartition("<")[2].strip("> ").lower() for value in values_of(mail, "list-id")}
    if named:  # all must agree: the owner of another list at this provider can add a header, but cannot remove one
        return named[0] if set(named) == {named[0]} and named[0] in lists else None
    return next((own for own in lists if ids == {own.replace("@", ".")} or own in mail.recipients), None)


def authors_of(mail: Mail, list_address: str) -> list[str]:
    """The possible authors. If the list rewrote From there may be several, since a sender can add headers too."""
    local, _, domain = (sender := mail.sender or "").rpartition("@")
    # groups.io rewrites From as "rudi=example.org@groups.io", even for a group on a subdomain.
    if "=" in local and "." in domain and is_under(list_address.partition("@")[2], domain):
        return ["@".join(local.rsplit("=", 1))]
    if sender != list_address:
        return [sender] if sender else []
    named = partial(_named, mail, list_address)
    stamped, envelope = named("x-original-from", "x-original-sender"), named("x-mailfrom")[-1:]
    if stamped and not envelope:  # Google Groups
        return list(dict.fromkeys(stamped))
    claimed = list(dict.fromkeys((*named("reply-to", "cc"), *stamped)))
    if envelope and envelope[0] in claimed and set(stamped) <= set(envelope):  # Mailman 3
        return envelope
    return list(dict.fromkeys((*(named("reply-to") or named("cc")), *stamped)))


def has_one_author(mail: Mail, list_address: str) -> bool:
    """Whether a domain's verdict can only be about the author. Mailman adds the author to any existing Reply-To."""
    if mail.sender != list_address or (values_of(mail, "x-original-sender") and not values_of(mail, "x-mailfrom")):
        return True
    return len(set(_named(mail, list_address, "reply-to") or _named(mail, list_address, "cc"))) == 1


def _named(mail: Mail, list_address: str, *names: str) -> list[str]:
    return [own for value in values_of(mail, *names) for own in addresses(value) if own != list_address]


def own_token(mail: Mail, bot: str) -> str | None:
    """The token, if this is the bot's own post coming back. Microsoft and some lists replace its Message-ID."""
    is_ours = bot in (*mail.senders, *(own for value in values_of(mail, "reply-to") for own in addresses(value)))
    is_ours |= any(sender.startswith(bot.replace("@", "=") + "@") for sender in mail.senders)
    last_references = [own for value in values_of(mail, "references") for own in value.split()[-1:]]
    ids = (mail.message_id, *values_of(mail, "x-orig-message-id"), *(last_references if is_ours else ()))
    return next((found[1] for own in ids if (found := _OWN_POST_ID.search(own))), None)
