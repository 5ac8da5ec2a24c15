"""Recognises a bounce, and finds the addresses that are failing."""

import re
from collections.abc import Iterator, Mapping

from mailbot.mail.read.mail import Mail
from mailbot.mail.read.mime import Part

_ADDRESS = re.compile(r"(?<![\w.+'=-])[\w.+'=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_FAILURE_SUBJECT = re.compile(
    r"undeliver|delivery (?:status|fail|has failed|notification)|mail delivery|returned mail|failure notice"
    r"|unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar",
    re.I,
)
_DELAY = re.compile(r"delay|still being retried|will (?:retry|keep trying|continue)|not yet been delivered", re.I)
_RETURNED_COPY = re.compile(r"^(?:--.{0,40}(?:copy|original|returned)|received:|return-path:)", re.I | re.M)
_NOTICE_LENGTH = 5_000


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


def failing_addresses(mail: Mail, headers: Mapping[str, str], root: Part | None, notice: str) -> tuple[str, ...]:
    """Those that the report gives up on. A delay is no failure."""
    blocks = [block for report in (_reports(root) if root else ()) for block in report.parts if "action" in block]
    if blocks:
        failed = [block for block in blocks if str(block["action"]).strip().lower().startswith("fail")]
        # Where an address forwards to another, the game knows only the original.
        named = [str(block.get(f"{which}-recipient", "")) for block in failed for which in ("original", "final")]
    elif "x-failed-recipients" in headers:
        named = [headers["x-failed-recipients"]]
    else:
        named = _named_in_notice(mail, notice[:_NOTICE_LENGTH])
    return tuple(dict.fromkeys(address.lower() for text in named for address in _ADDRESS.findall(text)))


def _named_in_notice(mail: Mail, notice: str) -> list[str]:
    notice = _RETURNED_COPY.split(notice, maxsplit=1)[0]
    if _DELAY.search(notice) or _DELAY.search(mail.subject):
        return []
    others = (*mail.senders, *mail.recipients)
    found = (address.lower() for address in _ADDRESS.findall(notice))
    return [address for address in found if address not in others and not address.startswith("postmaster@")]


def _reports(root: Part) -> Iterator[Part]:
    for part in root.parts:
        if part.content_type.endswith("delivery-status"):
            yield part
        elif part.content_type.startswith("multipart/") and not part.is_attachment:
            yield from _reports(part)
