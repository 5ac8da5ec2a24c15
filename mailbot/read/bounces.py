"""Recognises a bounce, and finds what has failed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from mailbot.model.values import in_punycode
from mailbot.read.mail import Failure, Mail
from mailbot.read.mime import Part

_ADDRESS = re.compile(r"(?<![\w.+'=-])[\w.+'=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_FAILURE_SUBJECT = re.compile(
    r"undeliver|delivery (?:status|fail|has failed|notification)|mail delivery|returned mail|failure notice"
    r"|unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar",
    re.I,
)
_DELAY = re.compile(r"delay|still being retried|will (?:retry|keep trying|continue)|not yet been delivered", re.I)
_RETURNED_COPY = re.compile(r"^(?:--.{0,40}(?:copy|original|returned)|received:|return-path:)", re.I | re.M)
# Gmail's has no code, and comes in the account's language. The codes are Gmail's and Microsoft's.
_LIMIT = re.compile(
    r"(?<![\d.])5\.(?:4\.5|1\.8|1\.90|7\.23[236]|7\.70[58])(?!\.?\d)"
    r"|\b(?:limit|límite|limite|limiet)\b\W+(?:\w+\W+){0,4}?(?:sending|senden|d?\W?env[ioí]|invio|verzend)"
    r"|(?:sending|send|submission|recipient|daily)(?: rate)? (?:limit|quota)|sendelimit|verzendlimiet",
    re.I,
)
_POLICY = re.compile(r"(?<![\d.])5\.7\.\d{1,3}(?!\.?\d)")
_DIAGNOSIS = ("status", "diagnostic-code")
_KEY = re.compile(rb"<mb\.([0-9a-f]{32})@", re.I)
_NOTICE_LENGTH, _SEARCHED, _MOST_KEYS = 5_000, 300_000, 30


def is_bounce(mail: Mail, headers: Mapping[str, str], root: Part | None) -> bool:
    content_type = headers.get("content-type", "").lower()
    if "x-failed-recipients" in headers or ("multipart/report" in content_type and "delivery-status" in content_type):
        return True
    names = {address.partition("@")[0] for address in mail.senders}
    if "mailer-daemon" in names or (not mail.senders and "mailer-daemon" in headers.get("from", "").lower()):
        return True
    # A person may write as postmaster, or forward a bounce, so either needs a second sign.
    no_way_back = headers.get("return-path") == "<>"
    if "postmaster" in names or no_way_back:
        has_report = root is not None and any(_reports(root))
        return has_report or bool(_FAILURE_SUBJECT.match(mail.subject)) or ("postmaster" in names and no_way_back)
    return False


def as_bounce(mail: Mail, headers: Mapping[str, str], root: Part | None, notice: str, raw: bytes) -> Mail:
    """With what it says. A delay names no failing address."""
    notice = _RETURNED_COPY.split(notice[:_NOTICE_LENGTH], maxsplit=1)[0]
    blocks = [block for report in (_reports(root) if root else ()) for block in report.parts if "action" in block]
    delayed = not blocks or any(str(block["action"]).strip().lower().startswith("delay") for block in blocks)
    if blocks:
        blocks = [block for block in blocks if str(block["action"]).strip().lower().startswith("fail")]
        # Where an address forwards to another, the game knows only the original.
        named = [str(block.get(f"{which}-recipient", "")) for block in blocks for which in ("original", "final")]
        failed = bool(blocks)
    elif "x-failed-recipients" in headers:
        named, failed = [headers["x-failed-recipients"]], True
    else:
        failed = not (_DELAY.search(notice) or _DELAY.search(mail.subject))
        others = (*mail.senders, *mail.recipients)
        found = (address.lower() for address in _ADDRESS.findall(notice) if failed)
        named = [address for address in found if address not in others and not address.startswith("postmaster@")]
    said = " ".join([notice, *(str(block.get(key, ""))[:500] for block in blocks[:20] for key in _DIAGNOSIS)])
    failure: Failure = "limit" if _LIMIT.search(said) else "refused" if _POLICY.search(said) else "address"
    addresses = (in_punycode(address.lower()) for text in named for address in _ADDRESS.findall(text))
    returned = dict.fromkeys(token.decode().lower() for token in _KEY.findall(raw[:_SEARCHED]))
    return replace(
        mail,
        automatic="bounce",
        bounced=tuple(dict.fromkeys(addresses)),
        failure=failure if failed else "delay" if delayed else None,
        returned=tuple(returned)[:_MOST_KEYS],
    )


def _reports(root: Part) -> Iterator[Part]:
    for part in root.parts:
        if part.content_type.endswith("delivery-status"):
            yield part
        elif part.content_type.startswith("multipart/") and not part.is_attachment:
            yield from _reports(part)
