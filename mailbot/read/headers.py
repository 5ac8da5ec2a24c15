"""Read a mail's headers with mail-parser.

Its functions are called one header at a time: its MailParser shows only the first From, and spends most of its time on
Received lines and attachments that nothing here needs.
"""

import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from typing import Literal

from mailparser.utils import convert_mail_date, decode_header_part, get_addresses

from mailbot.model.values import in_punycode
from mailbot.read.mail import Mail
from mailbot.read.mime import decode_text

_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_LONGEST_SUBJECT = 2_000
_LONGEST_ADDRESS_LIST = 20_000
_PREFIX = re.compile(r"\s*+(?:\[[^\[\]]{0,80}\]\s*+|\*+\w+\*+\s*+)*+\[?([^\s:：\d\[(^*]{1,16})[\d\[\]()^* ]{0,8}[:：]")
_REPLY_PREFIX = re.compile(
    r"re|r|aw|antw|antwort|sv|svar|vs|odp|odg|res|resp|rif|r[eé]f|rép|ynt|yan|vá|válasz|atb|ats|bls|balas"
    r"|отв|ответ|відп|на|απ|σχετ|השב|תשובה|رد|پاسخ|ตอบกลับ|回复|回覆|答复|答覆|返信|회신|답장"
)
_FORWARD_PREFIX = re.compile(
    r"fwd?|wg|tr|rv|enc|i|vb|vl|fs|pd|doorst|továbbítás|ilt|i̇lt|trs|pārs"
    r"|пересл|переслать|πρθ|הועבר|ส่งต่อ|转发|轉寄|轉發|転送|전달"
)
_GATEWAY_LABELS = ("ext", "external", "extern", "spam")


def mail_from_headers(message: Message) -> Mail:
    headers = tuple((name.lower(), _unfolded(value)) for name, value in message.raw_items())
    values: dict[str, list[str]] = {}
    for name, value in headers:
        values.setdefault(name, []).append(value)
    subject = decoded(values.get("subject", [""])[0])
    parents = " ".join(values.get("references", []) + values.get("in-reply-to", []))
    message_id = _ID.search(values.get("message-id", [""])[0])
    prefix = _prefix_kind(subject)
    return Mail(
        senders=_senders(values.get("from", [])),
        recipients=tuple(each for value in values.get("to", []) + values.get("cc", []) for each in addresses(value)),
        subject=subject,
        message_id=message_id[0] if message_id else "",
        references=tuple(reversed(dict.fromkeys(reversed(_ID.findall(parents))))),
        date=_date(values["date"][0]) if "date" in values else None,
        headers=headers,
        is_reply=prefix == "reply" or bool(parents.strip()),
        is_forward=prefix == "forward",
    )


def _unfolded(value: str) -> str:
    if not value.isascii():
        value = decode_text(value.encode("utf-8", "surrogateescape"), None)
    return _CONTROLS.sub(" ", value.replace("\r", "").replace("\n", "")).strip()


def decoded(value: str) -> str:
    """A header's text, on one line, with its encoded words decoded."""
    value = value[:_LONGEST_SUBJECT]
    if "=?" in value:
        defects: list[str] = []
        text: str = decode_header_part(value, defects=defects)
        value = _decoded_despite_label(value) if defects or "\ufffd" in text else text
    return " ".join(_CONTROLS.sub(" ", value).split())


def _decoded_despite_label(value: str) -> str:
    """Decode encoded words whose charset label is unknown or wrong, as a browser would."""
    try:
        words = decode_header(value)
    except (HeaderParseError, ValueError):
        return value
    return "".join(word if isinstance(word, str) else decode_text(word, label) for word, label in words)


def addresses(value: str) -> list[str]:
    if len(value) > _LONGEST_ADDRESS_LIST:
        return []
    try:
        return [in_punycode(address.lower()) for _, address in get_addresses(value) if "@" in address]
    except RecursionError:  # deeply nested (comments)
        return []


def _senders(values: list[str]) -> tuple[str, ...]:
    if len(values) == 1:
        return tuple(addresses(values[0]))
    # A second From that cannot be read is still a second sender.
    return tuple(address for value in values for address in addresses(value) or [""])


def _date(value: str) -> datetime | None:
    try:
        date: datetime = convert_mail_date(value[:200])[0]
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _prefix_kind(subject: str) -> Literal["reply", "forward"] | None:
    """Whether the subject's first prefix, after any [tags], is a reply's or a forward's."""
    match = _PREFIX.match(subject)
    if match and match[1].lower() in _GATEWAY_LABELS:
        match = _PREFIX.match(subject, match.end())
    if subject.lower().startswith("[fwd:") or subject.endswith("(fwd)"):
        return "forward"
    word = match[1].lower() if match else ""
    return "reply" if _REPLY_PREFIX.fullmatch(word) else "forward" if _FORWARD_PREFIX.fullmatch(word) else None
