"""Where a mail's headers stop being the receiving provider's, and may be the sender's own.

A provider does not check every mail: one that never left it may get no Authentication-Results, and then the sender's
would be the topmost. But each server adds its headers on top, so the sender's come below the hop that took the mail in.
"""

import re
from collections.abc import Sequence

from mailbot.model.values import is_under

_SENDERS_OWN = frozenset(
    {"from", "sender", "to", "cc", "reply-to", "subject", "date", "message-id", "in-reply-to", "references"}
    | {"mime-version", "content-type", "dkim-signature"}
)
_DOMAINS = {
    "gmail": ("google.com",),
    "microsoft": ("outlook.com", "office365.com"),
    "fastmail": ("messagingengine.com",),
    "icloud": ("icloud.com", "me.com", "apple.com"),
    "yahoo": ("yahoo.com",),
}
# These write their verdict just below the hop by which a mail came in: who takes it in, and what may stand between.
# The others write it above that hop.
_BELOW_THE_WAY_IN = {
    "gmail": (r"mx\.google\.com", r"received-spf"),
    "yahoo": (r".+\.yahoo\.com", r"received-spf|x-originating-ip|return-path"),
    "icloud": (r".+\.(?:me|icloud|apple)\.com|[^.]*icloudmta[^.]*", r"received-spf|x-.+|bimi-.+"),
}
_FROM, _BY = (re.compile(rf"{start}\s+([^\s;()]+)") for start in ("^from", r"(?:^|\s)by"))
_SUBMITTED = re.compile(r"\swith\s+(?:(?:utf8|e)?smtps?a|asmtp|mapi|httprest)\b")
_IPV4 = re.compile(r"[\[(]\s*(\d{1,3}(?:\.\d{1,3}){3})\s*[\])]")
_INTERNAL = re.compile(r"\[?(?:10\.|127\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)[\d.]+\]?|.*\.internal|[^.]*")


def providers_own(headers: Sequence[tuple[str, str]], provider: str) -> int:
    """How many headers, from the top, only the provider can have written."""
    came_in, (way_in, between) = False, _BELOW_THE_WAY_IN.get(provider, ("(?!)", ""))
    for place, (name, value) in enumerate(headers):
        if name in _SENDERS_OWN or (came_in and not re.fullmatch(f"authentication-results|{between}", name)):
            return place
        if name == "received":
            hop = value[:2000].lower()
            taker = found[1] if (found := _BY.search(hop)) else ""
            if _SUBMITTED.search(hop):
                return place
            if not _is_inner(hop, taker, _DOMAINS[provider]):
                if not re.fullmatch(way_in, taker):
                    return place
                came_in = True
    return len(headers)


def _is_inner(hop: str, taker: str, domains: Sequence[str]) -> bool:
    """Whether it goes from one of the provider's machines to another."""

    def is_named(host: str) -> bool:
        return any(is_under(host, domain) for domain in domains)

    giver = found[1] if (found := _FROM.search(hop)) else ""
    from_inside = all(map(_INTERNAL.fullmatch, [giver, *_IPV4.findall(hop.partition(" by ")[0])]))
    return (is_named(taker) or bool(_INTERNAL.fullmatch(taker))) and (is_named(giver) or from_inside)
