"""Walk a mail's MIME parts, and gather the lines of the parts that are its text rather than attachments."""

import re
from dataclasses import dataclass

from mailbot.read.headers import decoded
from mailbot.read.html_text import html_lines
from mailbot.read.limits import Budget, OverLimit, within_limits
from mailbot.read.lines import BLANK, UNREAD, BodyLine, Skipped, lines_of, skipped
from mailbot.read.mime import MimePart, decode_text, parse, signed_content

_META_CHARSET = re.compile(rb"""charset=["']?([\w-]{1,40})""", re.I)


@dataclass(frozen=True)
class Body:
    lines: tuple[BodyLine, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    wrapped: bool = False

    @property
    def has_text(self) -> bool:
        return any(line.bare or line is UNREAD for line in self.lines) or any(
            item.kind != "attachment" for item in self.skipped
        )


@dataclass(frozen=True)
class _Context:
    budget: Budget
    marks_quotes: bool  # the sender's client marks every real quote, so a bare blockquote is only an indent


def read_body(root: MimePart) -> Body:
    marks_quotes = "thunderbird" in str(root.get("user-agent", "")).lower()
    if root.is_signed and (content := signed_content(_content(root))):
        root = parse(content)
    texts = [
        p for p in root.walk() if isinstance(p, MimePart) and p.content_type.startswith("text/") and not p.is_attachment
    ]
    # A text with a file name is an attachment. But if every text has one, the first and its alternatives are the body.
    first = next((part for part in texts if not part.name), None) or next(iter(texts), None)
    if first:
        has_alternatives = first.name and first.parent and first.parent.is_alternative
        for part in texts:
            if part.name and part is not first and not (has_alternatives and part.parent is first.parent):
                part.is_attachment = True
    return _read(root, _Context(Budget(), marks_quotes))


def _read(part: MimePart, context: _Context) -> Body:
    if not part.is_attachment:
        if part.content_type == "text/plain" and part.get_content_disposition() != "reaction":
            return _plain(part, context)
        if part.content_type == "text/html":
            return _html(part, context)
        if part.is_alternative and part.parts:
            return _best_alternative(part, context)
        if part.content_type.startswith("multipart/") and part.parts:
            return _joined([_read(child, context) for child in part.parts])
    return Body(skipped=(skipped("attachment", decoded(part.name or part.content_type)),))


def _best_alternative(part: MimePart, context: _Context) -> Body:
    """HTML is preferred, since only it shows what is red and what is struck out."""
    bodies = []
    richest_first = part.parts[::-1]
    for child in sorted(richest_first, key=lambda child: child.content_type == "text/plain"):
        bodies.append(_read(child, context))
        if bodies[-1].has_text:
            return bodies[-1]
    return _joined(bodies)


def _joined(bodies: list[Body]) -> Body:
    """The bodies as one text, because a quote that begins in one part may go on after a picture, in the next."""
    return Body(
        tuple(line for body in bodies for line in (*body.lines, BLANK)),
        tuple(item for body in bodies for item in body.skipped),
        any(body.wrapped and body.has_text for body in bodies),
    )


def _content(part: MimePart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _plain(part: MimePart, context: _Context) -> Body:
    text = decode_text(_content(part), part.parameter("charset"))
    context.budget.spend(characters=len(text))
    context.budget.spend(lines=len(text.splitlines()))
    flowed = part.parameter("format").lower() == "flowed"
    if flowed:
        text = _unflowed(text, delete_space=part.parameter("delsp").lower() == "yes")
    return Body(tuple(lines_of(text)), wrapped=not flowed)


def _html(part: MimePart, context: _Context) -> Body:
    content = _content(part)
    meta = _META_CHARSET.search(content, 0, 2000)
    markup = decode_text(content, part.parameter("charset") or (meta[1].decode() if meta else None))
    return html_body(markup, context.budget, marks_quotes=context.marks_quotes)


def html_body(markup: str, budget: Budget, *, marks_quotes: bool = False) -> Body:
    markup = within_limits(markup)
    budget.spend(markup=len(markup), tags=markup.count("<"))
    try:
        lines, left_out = html_lines(markup, budget, marks_quotes=marks_quotes)
    except (RecursionError, ValueError):  # from the CSS parser, on deeply nested brackets or an enormous number
        raise OverLimit("nesting") from None
    budget.spend(characters=sum(len(line.bare) for line in lines), lines=len(lines))
    return Body(tuple(lines), tuple(left_out))


def _unflowed(text: str, delete_space: bool) -> str:
    """Rejoin the lines of format=flowed text (RFC 3676)."""
    paragraphs: list[tuple[int, list[str]]] = []
    flowing = False
    for line in text.splitlines():
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature_mark = content == "-- "
        # A trailing space joins a line to the next, but only at the same depth: a quote must not merge with writing.
        if not flowing or depth != paragraphs[-1][0] or is_signature_mark or not content:
            paragraphs.append((depth, []))
        flowing = content.endswith(" ") and not is_signature_mark
        paragraphs[-1][1].append(content[:-1] if flowing and delete_space else content)
    return "\n".join((">" * depth + " " if depth else "") + "".join(pieces) for depth, pieces in paragraphs)
