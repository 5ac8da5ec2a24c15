"""What the mailbox's own provider says of a mail, in its Authentication-Results headers (RFC 8601).

A sender's own such headers survive delivery, below the provider's. So only those are read that stand where the
provider puts its own, and no more of them than it writes.
"""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from mailbot.channels.mail.identity.position import providers_own
from mailbot.model.values import in_punycode, is_under
from mailbot.read.mail import Mail

Verdict = Literal["pass", "fail"] | None
Result = tuple[str, str, dict[str, str]]  # method, outcome, properties
Header = tuple[int, str, str]  # its place among all headers, the server's id, and its results

_LONGEST = 8000
_FAILURE = re.compile(r"[;\s]dmarc=fail\b([^;]*)")
_POLICY = re.compile(r"\b(?:p|policy\.published-domain-policy|action)=([a-z.]+)")


def _bare(value: str) -> str | None:
    """A header without its comments and quoted strings, which may repeat what the sender wrote."""
    kept, depth, quoted, escaped = [], 0, False, False
    for char in value:
        if escaped or char == "\\":
            escaped = not escaped
        elif char == '"':
            quoted = not quoted
        elif quoted:
            # A domain may be quoted. Whatever else is inside can then pass for nothing.
            kept.append("" if depth else char if char.isalnum() or char in ".-" else "_")
        elif char in "()":
            depth += 1 if char == "(" else -1
            kept.append(" ")
            if depth < 0:
                return None
        elif not depth:
            kept.append(char)
    return None if depth or quoted else "".join(kept).lower()


def _headers(mail: Mail, provider: str) -> Iterator[Header]:
    for place, (name, value) in enumerate(mail.headers[: providers_own(mail.headers, provider)]):
        if name == "authentication-results":
            bare = (_bare(value) if len(value) <= _LONGEST else None) or "unreadable;"
            first, _, rest = bare.partition(";")
            yield (place, "", bare) if "=" in first else (place, (first.split() or ["?"])[0], rest)


def _first(pattern: str) -> Callable[[list[Header]], list[Header]]:
    return lambda headers: [header for header in headers[:1] if re.fullmatch(pattern, header[1])]


def _fastmail(headers: list[Header]) -> list[Header]:
    """Four in a row from one server."""
    top = _first(r"[a-z0-9.-]*mx[a-z0-9-]*\.messagingengine\.com")(headers)
    return [header for n, header in enumerate(headers[:4]) if top and header[:2] == (top[0][0] + n, top[0][1])]


def _icloud(headers: list[Header]) -> list[Header]:
    """One for each check, but one for each signature; those come together, before the one for SPF."""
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


def _believed(mail: Mail, provider: str | None) -> list[Header]:
    return _OWN_HEADERS[provider](list(_headers(mail, provider))) if provider else []


def results(mail: Mail, provider: str | None) -> list[Result]:
    return [result for _, _, text in _believed(mail, provider) for result in _results_of(text)]


def results_in(header: str) -> list[Result]:
    """The results in one header, whoever wrote it."""
    bare = _bare(header[:_LONGEST]) or ""
    # A result that the limit has cut could name another domain: "example.org" for "example.org.evil.example".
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
    """Whether the domain of a mail that fails DMARC has `p=none`, as many have whose own mail fails."""
    policies = []
    for place, server, _ in _believed(mail, provider):
        for said in _FAILURE.findall(mail.headers[place][1].lower()):
            # iCloud copies the domain's record into a header of its own.
            below = mail.headers[place + 1 : place + 4] if server == "dmarc.icloud.com" else ()
            record = next((value.lower() for name, value in below if name == "x-dmarc-policy"), "")
            policies += _POLICY.findall(f"{said} {record}") or ["unknown"]
    return set(policies) == {"none"}
