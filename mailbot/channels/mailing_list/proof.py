"""How sure it is that a post on a list was written by the author that it names.

Most lists take any mail that has a member's address in From. So a list's signature shows only that a post came through
it. The author is proven by the provider's verdict on them, or by the list's own verdict, if the list has signed that.
"""

import re
from typing import Literal

from mailbot.channels.mail.identity import provider
from mailbot.channels.mail.identity.provider import Verdict
from mailbot.channels.mail.identity.sender import is_for
from mailbot.channels.mailing_list.headers import authors_of, came_by_a_list, has_one_author, values_of
from mailbot.files.config import Mailbox
from mailbot.model.values import is_under
from mailbot.read.mail import Mail

# A "carried" post is only known to have come through the list: its vote counts, but cannot hammer.
# An "unproven" vote counts only once its author has confirmed it.
Proof = Literal["proven", "carried", "unproven"]

_GOOGLES_VERDICT = "x-original-authentication-results"


def proof_of(mailbox: Mailbox, mail: Mail, arrived: int, address: str) -> Proof:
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
