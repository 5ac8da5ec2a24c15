"""Parse and decode MIME within the limits, and keep attachments out of memory."""

from __future__ import annotations

import re
from email.errors import MessageError
from email.feedparser import BytesFeedParser
from email.generator import BytesGenerator
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import cached_property
from io import BytesIO
from typing import Any

import webencodings

from mailbot.read import limits
from mailbot.read.limits import OverLimit

_CHUNK = 32_768
_LONGEST_MIME_HEADER = 4_000
_MOST_PARAMETERS = 40  # of one header; the library parses them in quadratic time
_BLANK_LINE = re.compile(rb"\n\r?\n")
_REPORTS = ("delivery-status", "disposition-notification")
_SIGNED_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")


class MimePart(Message):
    """A MIME part that knows its place in the mail, and drops its content if it is an attachment.

    The parser fills it in step by step. The cached properties must not be read until it has all its headers.
    """

    parent: MimePart | None = None
    depth = 0
    finished = False  # the parser has given it its content
    follows_writing = False  # a text part with no file name came before it

    def __bool__(self) -> bool:
        return True  # a Message with no headers would count as false

    def attach(self, payload: Any) -> None:
        payload.parent, payload.depth = self, self.depth + 1
        if payload.depth > limits.MAX_MIME_DEPTH:
            raise OverLimit("nesting")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        if name[:8].lower() == "content-":
            unfolded = re.sub(r"[\r\n]", "", value[:_LONGEST_MIME_HEADER])  # a fold may lie within a boundary
            value = ";".join(unfolded.split(";")[:_MOST_PARAMETERS]).strip()
        super().set_raw(name, value)

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        self.finished = True
        super().set_payload("" if self.is_attachment else payload, charset)

    @property
    def parts(self) -> list[MimePart]:
        payload = self.get_payload() if self.is_multipart() else []
        return [part for part in payload if isinstance(part, MimePart)]

    @cached_property
    def content_type(self) -> str:
        return self.get_content_type()

    @cached_property
    def is_attachment(self) -> bool:
        if self.parent is not None and self.parent.is_attachment:
            return True
        if self.content_type.endswith(_REPORTS) or self.is_signed:
            return False
        if self.get_content_disposition() == "attachment":
            return True
        if self.content_type in ("text/plain", "text/html"):
            # Apple Mail attaches text files inline, so only a file name tells them from the body. But some clients
            # name the body too, so a named part is kept unless a part with no name came before it.
            return bool(self.name) and self.follows_writing
        return not self.content_type.startswith("multipart/")

    @property
    def is_alternative(self) -> bool:
        return self.content_type == "multipart/alternative"

    @property
    def is_signed(self) -> bool:
        """Whether this is an S/MIME envelope around the whole mail, though it calls itself an attachment."""
        return self.parent is None and self.content_type in _SIGNED_TYPES

    @property
    def is_unnamed_text(self) -> bool:
        # The parser first makes a dummy part to test its factory. `finished` rules that one out.
        return (
            self.finished and self.content_type in ("text/plain", "text/html") and not (self.name or self.is_attachment)
        )

    @cached_property
    def name(self) -> str:
        return self.parameter("filename", "content-disposition") or self.parameter("name")

    def parameter(self, name: str, header: str = "content-type") -> str:
        try:
            return collapse_rfc2231_value(self.get_param(name, "", header))
        except (ValueError, TypeError):  # a malformed RFC 2231 parameter
            return ""

    def get_boundary(self, failobj: Any = None) -> Any:
        return self.parameter("boundary").rstrip() or failobj


def header_block(raw: bytes) -> bytes:
    """The mail's headers, cut off at their limit."""
    blank = _BLANK_LINE.search(raw, 0, limits.MAX_HEADER_BYTES)
    return raw[: blank.end() if blank else limits.MAX_HEADER_BYTES]


def parse(raw: bytes) -> MimePart:
    """Parse a mail. The parser needs several times the memory of its input, so most of each attachment is skipped."""
    if len(raw) > limits.MAX_BYTES:
        raise OverLimit("size")
    if len(raw) > limits.MAX_HEADER_BYTES and not _BLANK_LINE.search(raw, 0, limits.MAX_HEADER_BYTES):
        raise OverLimit("size")
    made: list[MimePart] = []

    def new_part(**options: Any) -> MimePart:
        if len(made) > limits.MAX_PARTS:
            raise OverLimit("nesting")
        part = MimePart(**options)
        part.follows_writing = bool(made) and (made[-1].follows_writing or made[-1].is_unnamed_text)
        made.append(part)
        return made[-1]

    parser = BytesFeedParser(new_part)
    position = fed_bytes = fed_lines = 0
    while position < len(raw):
        end = raw.find(b"\n", position + _CHUNK, position + 2 * _CHUNK) + 1 or position + 2 * _CHUNK
        chunk = raw[position:end]
        fed_bytes += len(chunk)
        fed_lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
        if fed_bytes > limits.MAX_TEXT_BYTES or fed_lines > limits.MAX_TEXT_LINES:
            raise OverLimit("lines")
        parser.feed(chunk)
        position = end
        if position < len(raw) and _is_inside_attachment(made[-1]):
            position = _next_boundary(raw, position, made[-1])
    return parser.close()


def _is_inside_attachment(part: MimePart) -> bool:
    # The parser sets a part's headers all at once, so a part with none may still be in the middle of them.
    if not len(part) or part.finished or part.content_type.startswith(("multipart/", "message/")):
        return False
    return part.is_attachment


def _next_boundary(raw: bytes, position: int, part: MimePart) -> int:
    """The line break before the next line that could end a part."""
    boundaries = []
    while part.parent is not None:
        part = part.parent
        if boundary := part.get_boundary():
            boundaries.append(re.escape(boundary.encode("ascii", "ignore")))
    found = re.compile(rb"\n--(?:%b)" % b"|".join(boundaries)).search(raw, position - 1) if boundaries else None
    return found.start() if found else len(raw)


def without_attachments(raw: bytes, root: MimePart) -> bytes:
    """The mail as it is stored. Attachments keep their headers, so that it reads the same again."""
    attachments = [part for part in root.walk() if isinstance(part, MimePart) and part.is_attachment]
    if not attachments:
        return raw[: limits.MAX_STORED_BYTES]
    for part in attachments:
        part.set_payload("")
    stored = BytesIO()
    try:
        BytesGenerator(stored, mangle_from_=False, maxheaderlen=0).flatten(root)
    except (MessageError, ValueError, TypeError, LookupError):  # the library cannot write all that it can parse
        return header_block(raw)
    return stored.getvalue()[: limits.MAX_STORED_BYTES]


def decode_text(data: bytes, label: str | None) -> str:
    """Decode by a charset label, as a browser does. ASCII, which is MIME's default, is read as UTF-8."""
    known = webencodings.lookup((label or "").lower().replace("us-ascii", "utf-8"))
    return str(webencodings.decode(data, known or webencodings.UTF8)[0])


def signed_content(envelope: bytes) -> bytes | None:
    """The mail inside an opaque S/MIME signature, which is not verified. None if it is encrypted or malformed."""
    from asn1crypto.cms import ContentInfo  # slow to import, and seldom needed

    _check_elements(envelope)
    try:
        info = ContentInfo.load(envelope)
        content = info["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return content if isinstance(content, bytes) else None


def _check_elements(envelope: bytes) -> None:
    """Limit the number of ASN.1 elements: content may come in tiny pieces, and the library rereads each many times."""
    at = 0
    for _ in range(limits.MAX_SIGNED_ELEMENTS):
        if at + 1 >= len(envelope):
            return
        is_constructed, length = envelope[at] & 0x20, envelope[at + 1]
        length_bytes = length - 0x80 if length >= 0x80 else 0
        size = int.from_bytes(envelope[at + 2 : at + 2 + length_bytes]) if length >= 0x80 else length
        at += 2 + length_bytes + (0 if is_constructed else size)
    raise OverLimit("nesting")
