"""What a mail's headers say of the list that it came through, and of who wrote it."""

import re
from collections.abc import Collection
from functools import partial
from typing import Literal

from mailbot.channels.mail.identity import provider
from mailbot.channels.mail.identity.provider import Verdict
from mailbot.channels.mail.identity.sender import is_for
from mailbot.files.config import Mailbox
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


# A "carried" post is only known to have come through the list: its vote counts, but cannot hammer.
# An "unproven" vote counts only once its author has confirmed it.
Proof = Literal["proven", "carried", "unproven"]

_GOOGLES_VERDICT = "x-original-authentication-results"


def proof_of(mailbox: Mailbox, mail: Mail, arrived: int, address: str) -> Proof:
    """How sure it is that a post was written by the author that it names.

    Most lists take any mail with a member's address in From, so a list's signature shows only that a post came through
    it. The author is proven by the provider's verdict on them, or by the list's own verdict, if the list signed that.
    """
    if mailbox.trust == "from":
        return "proven"
    known, domain = mailbox.known_provider, address.partition("@")[2]
    by_provider = provider.verdict(mail, known) if authors_of(mail, address) == [mail.sender] else None
    # An author's signature is valid on any mail of theirs, so a rival could pass off a private one as a post.
    is_meant = is_for(mail, address, arrived) or is_for(mail, mailbox.address, arrived)
    if by_provider == "pass" and is_meant:
        return "proven"
    if not (came_by_a_list(mail) and provider.vouches_for(mail, known, domain)):
        return "unproven"
    if (by_list := _lists_verdict(mail, known, address)) == "pass" and is_meant:
        return "proven"
    # A list's footer breaks its authors' signatures, so our provider's "fail" counts only if the domain enforces DMARC.
    is_disowned = by_list == "fail" or (by_provider == "fail" and not provider.asks_no_action(mail, known))
    return "unproven" if is_disowned else "carried"


def _lists_verdict(mail: Mail, known: str | None, address: str) -> Verdict:
    domain, checked = address.partition("@")[2], provider.results(mail, known)
    header = _signed_verdict(mail, domain) if provider.is_signed_for(domain, checked) else None
    if header is None and ("arc", "pass") in [result[:2] for result in checked]:
        header = _sealed_verdict(mail, domain)
    found = provider.results_in(header or "")
    verdicts = {provider.verdict_on(author.rpartition("@")[2], found) for author in authors_of(mail, address)}
    if "fail" in verdicts:
        return "fail"
    return "pass" if verdicts == {"pass"} and has_one_author(mail, address) else None


def _signed_verdict(mail: Mail, domain: str) -> str | None:
    """Google Groups writes its verdict in a header that it signs. Other lists pass on whatever a sender put there."""
    headers = values_of(mail, _GOOGLES_VERDICT)
    signatures = [tags for tags in map(_tags, values_of(mail, "dkim-signature")) if _is_by(tags, domain)]
    covered = [_GOOGLES_VERDICT in tags.get("h", "").split(":") for tags in signatures]
    is_signed = all(covered) and (bool(covered) or domain == "googlegroups.com")
    return headers[0] if len(headers) == 1 and is_signed else None


def _sealed_verdict(mail: Mail, domain: str) -> str | None:
    """The results in the list's last ARC set (RFC 8617). The provider has checked every seal of the chain."""
    seals = [tags.get("i", "") for tags in map(_tags, values_of(mail, "arc-seal")) if _is_by(tags, domain)]
    last = max((number for number in seals if re.fullmatch("[0-9]{1,2}", number)), key=int, default=None)
    headers = [own for own in values_of(mail, "arc-authentication-results") if _tags(own).get("i") == last]
    return headers[0] if last and len(headers) == 1 else None


def _tags(header: str) -> dict[str, str]:
    return dict(tag.partition("=")[::2] for tag in "".join(header.lower().split()).split(";"))


def _is_by(tags: dict[str, str], domain: str) -> bool:
    return "." in (signer := tags.get("d", "")) and is_under(domain, signer)
