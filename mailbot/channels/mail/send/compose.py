"""A mail as ready bytes, which send three times as fast as a message object."""

from base64 import encodebytes
from binascii import a2b_qp, b2a_qp
from collections.abc import Sequence
from dataclasses import dataclass
from email.header import Header
from email.utils import formatdate
from functools import lru_cache

from mailbot.render.notices import Attachment

_MOST_REFERENCES = 10
_LONGEST_THREAD = 1500  # characters of References
_LARGEST = 94_000  # which leaves room for the longest headers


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
    to_a_list: bool = False  # which may drop whatever says that a machine sent it


def _header_text(text: str) -> str:
    """Anyone's words, made safe as a header's value."""
    if not (text := text[:300]).isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    line = " ".join(text.split())
    if line.isascii() and "=?" not in line:
        return line
    return Header(line, "utf-8", header_name="Subject").encode(linesep="\r\n")


@lru_cache(maxsize=1)
def _date(second: int) -> str:
    return formatdate(second, usegmt=True)


@lru_cache(maxsize=2)  # a large mail's two parts are made to be measured, and then again to be sent
def _part(kind: str, text: str) -> bytes:
    body = b2a_qp(text.replace("\r", "").encode(errors="replace") + b"\n").replace(b"\n", b"\r\n")
    return f"Content-Type: {kind}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n".encode() + body


def fits(text: str, html: str) -> bool:
    """Whether these parts, once encoded, stay under the size at which Gmail clips a mail."""
    if len(text) + len(html) < _LARGEST // 13:
        return True
    return len(_part("text/plain", text)) + len(_part("text/html", html)) < _LARGEST


def in_pieces(text: str) -> list[str]:
    """A text as the bodies of as many mails as it needs, parted between lines where it can be."""
    if fits(text, ""):
        return [text]
    half = len(text) // 2
    cut = next((at for gap in ("\n\n", "\n") if (at := text.rfind(gap, half // 2, half * 3 // 2)) > 0), half)
    return in_pieces(text[:cut]) + in_pieces(text[cut:].lstrip("\n"))


def _attached(file: Attachment) -> bytes:
    head = f'Content-Type: {file.kind}\r\nContent-Disposition: attachment; filename="{file.name}"\r\n'
    return f"{head}Content-Transfer-Encoding: base64\r\n\r\n".encode() + encodebytes(file.content).replace(
        b"\n", b"\r\n"
    )


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    # Neither quoted-printable nor base64 can hold "=_", so no text can end a part early.
    boundary = f"=_{kind}".encode()
    head = b'Content-Type: multipart/%b; boundary="%b"\r\n\r\n' % (kind.encode(), boundary)
    return head + b"".join(b"--%b\r\n%b\r\n" % (boundary, part) for part in parts) + b"--%b--\r\n" % boundary


def _plain_part(raw: bytes) -> bytes:
    start = raw.find(b"Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding")
    end = raw.find(b"\r\n--=_", start)
    return raw[start : end if end > 0 else None]


def is_whole(raw: bytes) -> bool:
    """Whether what is kept of a mail could be sent again. Earlier releases kept less, and an erasure keeps nothing."""
    return raw.startswith(b"From: ")


def trimmed(raw: bytes) -> bytes:
    """A mail that `compose` made, with its plain part alone."""
    head, last, _ = raw.partition(b"\r\nMIME-Version: 1.0\r\n")
    return head + last + _plain_part(raw) if last else raw


def readdressed(raw: bytes, recipient: str) -> bytes:
    sender, _, rest = raw.split(b"\r\n", 2)
    return b"\r\n".join((sender, f"To: {recipient}".encode(), rest))


def words_in(raw: bytes) -> str:
    """The text of a mail that `compose` made, or of what is kept of it."""
    return a2b_qp(_plain_part(raw).partition(b"\r\n\r\n")[2]).decode(errors="replace").replace("\r", "")


def compose(letter: Letter) -> bytes:
    references = list(dict.fromkeys(letter.references))
    references[1 : 1 - _MOST_REFERENCES] = []
    while len(references) > 2 and sum(map(len, references)) > _LONGEST_THREAD:
        del references[1 if len(references) > 3 else 0]
    automatic = {
        "Auto-Submitted": "auto-replied" if letter.in_reply_to else "auto-generated",
        "X-Auto-Response-Suppress": "DR, RN, NRN, OOF, AutoReply",  # "All" would take bounces too
        "x-ms-reactions": "disallow",
    }
    headers = {
        "From": f"mailbot <{letter.sender}>",
        "To": letter.recipient,
        "Reply-To": letter.reply_to,
        "Subject": _header_text(letter.subject),
        "Date": _date(int(letter.date)),
        "Message-ID": letter.message_id,
        "In-Reply-To": letter.in_reply_to,
        "References": "\r\n ".join(references),
        **({} if letter.to_a_list else automatic),
        "MIME-Version": "1.0",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode()
    body = _part("text/plain", letter.text)
    if letter.html:
        body = _multipart("alternative", [body, _part("text/html", letter.html)])
    return head + (_multipart("mixed", [body, *map(_attached, letter.attachments)]) if letter.attachments else body)
