"""What the mailbox's own provider says of a mail, in its Authentication-Results headers (RFC 8601).

A sender can forge these headers. They survive delivery below the provider's, and are the topmost if the provider adds
none, as it may for mail that never left it. So a header is trusted only if it stands where the provider puts its own,
and no more of them are read than the provider writes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from mailbot.model.values import in_punycode, is_under
from mailbot.read.mail import Mail

Verdict = Literal["pass", "fail"] | None
Result = tuple[str, str, dict[str, str]]  # method, outcome, properties
Header = tuple[int, str, str]  # its place among all headers, the server's id, and its results

_LONGEST = 8000
_FAILURE = re.compile(r"[;\s]dmarc=fail\b([^;]*)")
_POLICY = re.compile(r"\b(?:p|policy\.published-domain-policy|action)=([a-z.]+)")
_SENDERS_HEADERS = frozenset(
    {"from", "sender", "to", "cc", "reply-to", "subject", "date", "message-id", "in-reply-to", "references"}
    | {"mime-version", "content-type", "dkim-signature"}
)
_PROVIDER_DOMAINS = {
    "gmail": ("google.com",),
    "microsoft": ("outlook.com", "office365.com"),
    "fastmail": ("messagingengine.com",),
    "icloud": ("icloud.com", "me.com", "apple.com"),
    "yahoo": ("yahoo.com",),
}
# These providers write their verdict just below the Received header of the hop by which a mail came in; the others
# write it above. Each has a pattern for the receiving server, and one for the headers that may stand in between.
_VERDICT_BELOW_ENTRY = {
    "gmail": (r"mx\.google\.com", r"received-spf"),
    "yahoo": (r".+\.yahoo\.com", r"received-spf|x-originating-ip|return-path"),
    "icloud": (r".+\.(?:me|icloud|apple)\.com|[^.]*icloudmta[^.]*", r"received-spf|x-.+|bimi-.+"),
}
_FROM, _BY = (re.compile(rf"{start}\s+([^\s;()]+)") for start in ("^from", r"(?:^|\s)by"))
_SUBMITTED = re.compile(r"\swith\s+(?:(?:utf8|e)?smtps?a|asmtp|mapi|httprest)\b")
_IPV4 = re.compile(r"[\[(]\s*(\d{1,3}(?:\.\d{1,3}){3})\s*[\])]")
_INTERNAL = re.compile(r"\[?(?:10\.|127\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)[\d.]+\]?|.*\.internal|[^.]*")


def _count_trusted(headers: Sequence[tuple[str, str]], provider: str) -> int:
    """How many headers, from the top, only the provider can have written. The sender's come below the entry hop."""
    came_in, (entry_server, between) = False, _VERDICT_BELOW_ENTRY.get(provider, ("(?!)", ""))
    for place, (name, value) in enumerate(headers):
        if name in _SENDERS_HEADERS or (came_in and not re.fullmatch(f"authentication-results|{between}", name)):
            return place
        if name == "received":
            hop = value[:2000].lower()
            receiver = found[1] if (found := _BY.search(hop)) else ""
            if _SUBMITTED.search(hop):
                return place
            if not _is_internal_hop(hop, receiver, _PROVIDER_DOMAINS[provider]):
                if not re.fullmatch(entry_server, receiver):
                    return place
                came_in = True
    return len(headers)


def _is_internal_hop(hop: str, receiver: str, domains: Sequence[str]) -> bool:
    """Whether a Received header shows a hop from one of the provider's machines to another."""

    def is_named(host: str) -> bool:
        return any(is_under(host, domain) for domain in domains)

    origin = found[1] if (found := _FROM.search(hop)) else ""
    from_inside = all(map(_INTERNAL.fullmatch, [origin, *_IPV4.findall(hop.partition(" by ")[0])]))
    return (is_named(receiver) or bool(_INTERNAL.fullmatch(receiver))) and (is_named(origin) or from_inside)


def _without_comments(value: str) -> str | None:
    """Drop comments and mask quoted strings, which may repeat the sender's text. None if they are unbalanced."""
    kept, depth, quoted, escaped = [], 0, False, False
    for char in value:
        if escaped or char == "\\":
            escaped = not escaped
        elif char == '"':
            quoted = not quoted
        elif quoted:
            # Keep a quoted domain, but mask other characters, so that quoted text cannot pass for a result.
            if not depth:
                kept.append(char if char.isalnum() or char in ".-" else "_")
        elif char in "()":
            depth += 1 if char == "(" else -1
            kept.append(" ")
            if depth < 0:
                return None
        elif not depth:
            kept.append(char)
    return None if depth or quoted else "".join(kept).lower()


def _headers(mail: Mail, provider: str) -> Iterator[Header]:
    for place, (name, value) in enumerate(mail.headers[: _count_trusted(mail.headers, provider)]):
        if name == "authentication-results":
            bare = (_without_comments(value) if len(value) <= _LONGEST else None) or "unreadable;"
            first, _, rest = bare.partition(";")
            yield (place, "", bare) if "=" in first else (place, (first.split() or ["?"])[0], rest)


def _first(pattern: str) -> Callable[[list[Header]], list[Header]]:
    return lambda headers: [header for header in headers[:1] if re.fullmatch(pattern, header[1])]


def _fastmail(headers: list[Header]) -> list[Header]:
    """Fastmail writes four headers in a row, all from one server."""
    top = _first(r"[a-z0-9.-]*mx[a-z0-9-]*\.messagingengine\.com")(headers)
    return [header for n, header in enumerate(headers[:4]) if top and header[:2] == (top[0][0] + n, top[0][1])]


def _icloud(headers: list[Header]) -> list[Header]:
    """iCloud writes one header per check, and one per DKIM signature. The DKIM ones are adjacent, above SPF's."""
    own: list[Header] = []
    for place, server, results in headers:
        seen = [header[1] for header in own]
        more_signatures = (
            server == "dkim-verifier.icloud.com" and seen[-1:] == [server] and "spf.icloud.com" not in seen
        )
        if not server.endswith(".icloud.com") or (server in seen and not more_signatures):
            break
        own.append((place, server, results))
    return [header for header in own if header[1] in ("dmarc.icloud.com", "dkim-verifier.icloud.com")]


_OWN_HEADERS = {
    "gmail": _first(r"mx\.google\.com"),
    "microsoft": _first(r"|mx\.microsoft\.com"),
    "fastmail": _fastmail,
    "icloud": _icloud,
    "yahoo": _first(r"[a-z0-9.-]+\.yahoo\.com"),
}


def _trusted_headers(mail: Mail, provider: str | None) -> list[Header]:
    return _OWN_HEADERS[provider](list(_headers(mail, provider))) if provider else []


def results(mail: Mail, provider: str | None) -> list[Result]:
    return [result for _, _, text in _trusted_headers(mail, provider) for result in _results_of(text)]


def results_in(header: str) -> list[Result]:
    """The results in one header, whoever wrote it."""
    bare = _without_comments(header[:_LONGEST]) or ""
    # Drop a result that was cut off, since it could name another domain: "example.org" for "example.org.evil.example".
    return _results_of(bare.rpartition(";")[0] if len(header) > _LONGEST else bare)


def _results_of(bare: str) -> list[Result]:
    found = []
    for clause in bare.split(";"):
        pairs = [word.partition("=")[::2] for word in clause.split() if "=" in word]
        if pairs:
            found.append((*pairs[0], dict(reversed(pairs[1:]))))
    return found


def verdict(mail: Mail, provider: str | None) -> Verdict:
    """Whether the provider vouches for the From domain, says that it is forged, or does neither."""
    return verdict_on((mail.sender or "").rpartition("@")[2], results(mail, provider))


def verdict_on(domain: str, found: list[Result]) -> Verdict:
    dmarc = [
        (outcome, in_punycode(about.get("header.from", ""))) for method, outcome, about in found if method == "dmarc"
    ]
    if any(outcome == "fail" for outcome, _ in dmarc):
        return "fail"
    return "pass" if dmarc == [("pass", domain)] or is_signed_for(domain, found) else None


def vouches_for(mail: Mail, provider: str | None, domain: str) -> bool:
    """Whether a mail has come through a domain's own servers, whoever its From names."""
    found = results(mail, provider)
    passed = [
        in_punycode(about.get("header.from" if method == "dmarc" else "smtp.mailfrom", "")).rpartition("@")[2]
        for method, outcome, about in found
        if method in ("dmarc", "spf") and outcome == "pass"
    ]
    return domain in passed or is_signed_for(domain, found)


def is_signed_for(domain: str, found: list[Result]) -> bool:
    signers = [
        in_punycode(properties.get("header.d") or properties.get("header.i", "")).rpartition("@")[2]
        for method, outcome, properties in found
        if (method, outcome) == ("dkim", "pass")
    ]
    return any("." in signer and is_under(domain, signer) for signer in signers)


def asks_no_action(mail: Mail, provider: str | None) -> bool:
    """Whether a mail fails DMARC for a domain with `p=none`. Genuine mail from such domains often fails."""
    policies = []
    for place, server, _ in _trusted_headers(mail, provider):
        for said in _FAILURE.findall(mail.headers[place][1].lower()):
            # iCloud copies the domain's record into a header of its own.
            below = mail.headers[place + 1 : place + 4] if server == "dmarc.icloud.com" else ()
            record = next((value.lower() for name, value in below if name == "x-dmarc-policy"), "")
            policies += _POLICY.findall(f"{said} {record}") or ["unknown"]
    return set(policies) == {"none"}
