"""Build a mail's bytes with the `email` package, and read or alter the mails that the outbox has stored."""

import base64
import quopri
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from email import message_from_bytes
from email.header import Header
from email.message import Message
from email.policy import Compat32
from email.utils import formatdate
from functools import cache
from typing import Any

from mailbot.render.notices import Attachment

_MOST_REFERENCES = 10
_LONGEST_REFERENCES = 1500  # characters
_LARGEST_BODY = 94_000  # bytes; with the longest headers, still below the size at which Gmail clips a mail


@dataclass(frozen=True)
class Letter:
    sender: str
    recipient: str
    subject: str
    text: str
    message_id: str
    date: float
    in_reply_to: str = ""
    references: Sequence[str] = ()
    reply_to: str = ""
    attachments: Sequence[Attachment] = ()
    html: str = ""
    to_a_list: bool = False  # a list may drop a mail whose headers say that it is automatic


class _VerbatimHeaders(Compat32):
    """Keep each header as it is given. The default policy would encode a long id, which breaks the thread."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value

    def fold_binary(self, name: str, value: str) -> bytes:
        return f"{name}: {value}{self.linesep}".encode(errors="surrogateescape")


_LINK_TOKEN = re.compile(rb"m(?:=\r\n)?w(?:=\r\n)?\.(?:(?:=\r\n)?[0-9a-f]){40}")  # a soft line break may fall anywhere
_POLICY = _VerbatimHeaders(linesep="\r\n")


def compose(letter: Letter) -> bytes:
    body = _text_part("plain", letter.text)
    if letter.html:
        body = _multipart("alternative", [body, _text_part("html", letter.html)])
    if letter.attachments:
        body = _multipart("mixed", [body, *map(_attachment_part, letter.attachments)])
    headers = {
        "From": f"mailbot <{letter.sender}>",
        "To": letter.recipient,
        "Reply-To": letter.reply_to,
        "Subject": _safe_subject(letter.subject),
        "Date": formatdate(int(letter.date), usegmt=True),
        "Message-ID": letter.message_id,
        "In-Reply-To": letter.in_reply_to,
        "References": "\r\n ".join(_shortened(letter.references)),
    }
    if not letter.to_a_list:
        headers["Auto-Submitted"] = "auto-replied" if letter.in_reply_to else "auto-generated"
        headers["X-Auto-Response-Suppress"] = "DR, RN, NRN, OOF, AutoReply"  # "All" would suppress bounces too
        headers["x-ms-reactions"] = "disallow"
    return _message({**headers, "MIME-Version": "1.0", **dict(body.items())}, body.get_payload()).as_bytes()


def _safe_subject(text: str) -> str:
    """Anyone may have written the text, so it must not start another header or be decoded as an encoded word."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text[:300]).split())
    if line.isascii() and "=?" not in line:
        return line
    return Header(line, "utf-8", header_name="Subject").encode(linesep="\r\n")


def _shortened(references: Sequence[str]) -> list[str]:
    """Keep the thread's first id and its latest ones. However long they are, the last two always stay."""
    kept = list(dict.fromkeys(references))
    del kept[1 : 1 - _MOST_REFERENCES]
    while len(kept) > 2 and sum(map(len, kept)) > _LONGEST_REFERENCES:
        del kept[1 if len(kept) > 3 else 0]
    return kept


def _message(headers: dict[str, str], payload: Any) -> Message:
    message = Message(_POLICY)
    for name, value in headers.items():
        if value:
            message[name] = value
    message.set_payload(payload)
    return message


def _text_part(subtype: str, text: str) -> Message:
    """Always quoted-printable, because `store/erasure.py` searches the stored bytes for addresses."""
    headers = {"Content-Type": f"text/{subtype}; charset=utf-8", "Content-Transfer-Encoding": "quoted-printable"}
    return _message(headers, quopri.encodestring(text.replace("\r", "").encode(errors="replace") + b"\n"))


def _attachment_part(file: Attachment) -> Message:
    headers = {"Content-Type": file.kind, "Content-Disposition": f'attachment; filename="{file.name}"'}
    return _message(headers | {"Content-Transfer-Encoding": "base64"}, base64.encodebytes(file.content))


def _multipart(subtype: str, parts: list[Message]) -> Message:
    # A fixed boundary gives equal letters equal bytes. Neither quoted-printable nor base64 can contain "=_".
    return _message({"Content-Type": f'multipart/{subtype}; boundary="=_{subtype}"'}, parts)


def fits(text: str, html: str) -> bool:
    """Whether these parts, once encoded, stay under the size at which Gmail clips a mail."""
    if len(text) + len(html) < _LARGEST_BODY // 13:  # no character takes more than 13 bytes once encoded
        return True
    return len(_text_part("plain", text).as_bytes()) + len(_text_part("html", html).as_bytes()) < _LARGEST_BODY


def in_pieces(text: str) -> list[str]:
    """Split a text into pieces that each fit in a mail, between paragraphs or lines where possible."""
    if fits(text, ""):
        return [text]
    half = len(text) // 2
    cut = next((at for gap in ("\n\n", "\n") if (at := text.rfind(gap, half // 2, half * 3 // 2)) > 0), half)
    return in_pieces(text[:cut]) + in_pieces(text[cut:].lstrip("\n"))


def _plain_part(mail: Message) -> Message:
    return next((part for part in mail.walk() if part.get_content_type() == "text/plain"), Message())


def is_whole(raw: bytes) -> bool:
    """Whether a stored mail can be sent again. Earlier releases kept its text or nothing, and erasing keeps nothing."""
    return "From" in message_from_bytes(raw, policy=_POLICY)


def trimmed(raw: bytes) -> bytes:
    """A stored mail without its HTML and its attachments."""
    mail = message_from_bytes(raw, policy=_POLICY)
    if not mail.is_multipart():
        return raw
    plain = _plain_part(mail)
    return _message(dict(mail.items()) | dict(plain.items()), plain.get_payload()).as_bytes()


def readdressed(raw: bytes, recipient: str) -> bytes:
    mail = message_from_bytes(raw, policy=_POLICY)
    mail.replace_header("To", recipient)
    return mail.as_bytes()


def words_in(raw: bytes) -> str:
    """The plain text of a stored mail, whether or not the rest of it was kept."""
    text = _plain_part(message_from_bytes(raw, policy=_POLICY)).get_payload(decode=True)
    return text.decode(errors="replace").replace("\r", "") if isinstance(text, bytes) else ""


def with_links_restored(raw: bytes, new_token: Callable[[], str]) -> bytes:
    """A mail that is sent again, with one new token wherever `without_links` has left zeros."""
    token = cache(new_token)

    def restored(found: re.Match[bytes]) -> bytes:
        if re.search(rb"[1-9a-f]", found[0]):
            return found[0]
        digits = iter(token().partition(".")[2])
        return re.sub(rb"0", lambda _: next(digits).encode(), found[0])

    return _LINK_TOKEN.sub(restored, raw)


def without_links(raw: bytes) -> bytes:
    """A sent mail with zeros for the token of each private link, since only its hash is to be kept."""
    return _LINK_TOKEN.sub(lambda token: re.sub(rb"[0-9a-f]", b"0", token[0]), raw)
