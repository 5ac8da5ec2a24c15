"""Walks a mail's parts and gathers the lines of those that the sender wrote."""

import re
from dataclasses import dataclass

from mailbot.parse.lines import BLANK, UNREAD, Line, Skipped, lines_of, skipped
from mailbot.read import mime
from mailbot.read.headers import decoded
from mailbot.read.html_text import html_lines
from mailbot.read.limits import OverLimit, Spent, within_limits
from mailbot.read.mime import Part, parse, signed_content

_META_CHARSET = re.compile(rb"""charset=["']?([\w-]{1,40})""", re.I)


@dataclass(frozen=True)
class Body:
    lines: tuple[Line, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    wrapped: bool = False

    @property
    def has_text(self) -> bool:
        return any(line.bare or line is UNREAD for line in self.lines) or any(
            item.kind != "attachment" for item in self.skipped
        )


@dataclass(frozen=True)
class _Reading:
    spent: Spent
    cites: bool  # the client is known to mark each real quote


def read_body(root: Part) -> Body:
    cites = "thunderbird" in str(root.get("user-agent", "")).lower()
    if root.is_signed and (content := signed_content(_content(root))):
        root = parse(content)
    texts = [
        p for p in root.walk() if isinstance(p, Part) and p.content_type.startswith("text/") and not p.is_attachment
    ]
    # Where every text has a name, the first is the writing, with its alternatives.
    first = next((part for part in texts if not part.name), None) or next(iter(texts), None)
    for part in texts if first else ():
        beside = first and first.name and part.parent is first.parent and first.parent and first.parent.is_alternative
        if part.name and part is not first and not beside:
            part.is_attachment = True
    return _read(root, _Reading(Spent(), cites))


def _read(part: Part, reading: _Reading) -> Body:
    if not part.is_attachment:
        if part.content_type == "text/plain" and part.get_content_disposition() != "reaction":
            return _plain(part, reading)
        if part.content_type == "text/html":
            return _html(part, reading)
        if part.is_alternative and part.parts:
            return _best_alternative(part, reading)
        if part.content_type.startswith("multipart/") and part.parts:
            return _joined([_read(child, reading) for child in part.parts])
    return Body(skipped=(skipped("attachment", decoded(part.name or part.content_type)),))


def _best_alternative(part: Part, reading: _Reading) -> Body:
    """HTML is preferred, since only it shows what is red and what is struck out."""
    bodies = []
    richest_first = part.parts[::-1]
    for child in sorted(richest_first, key=lambda child: child.content_type == "text/plain"):
        bodies.append(_read(child, reading))
        if bodies[-1].has_text:
            return bodies[-1]
    return _joined(bodies)


def _joined(bodies: list[Body]) -> Body:
    """One text, because a quote that begins in one part goes on after a picture in the next."""
    return Body(
        tuple(line for body in bodies for line in (*body.lines, BLANK)),
        tuple(item for body in bodies for item in body.skipped),
        any(body.wrapped and body.has_text for body in bodies),
    )


def _content(part: Part) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _plain(part: Part, reading: _Reading) -> Body:
    text = mime.decode(_content(part), part.parameter("charset"))
    reading.spent.add(characters=len(text))
    reading.spent.add(lines=len(text.splitlines()))
    flowed = part.parameter("format").lower() == "flowed"
    if flowed:
        text = unflow(text, delete_space=part.parameter("delsp").lower() == "yes")
    return Body(tuple(lines_of(text)), wrapped=not flowed)


def _html(part: Part, reading: _Reading) -> Body:
    content = _content(part)
    meta = _META_CHARSET.search(content, 0, 2000)
    markup = within_limits(mime.decode(content, part.parameter("charset") or (meta[1].decode() if meta else None)))
    reading.spent.add(markup=len(markup), tags=markup.count("<"))
    try:
        lines, left_out = html_lines(markup, reading.spent, cites=reading.cites)
    except (RecursionError, ValueError):  # the CSS parser, at brackets or a number of thousands of characters
        raise OverLimit("nesting") from None
    reading.spent.add(characters=sum(len(line.bare) for line in lines), lines=len(lines))
    return Body(tuple(lines), tuple(left_out))


def unflow(text: str, delete_space: bool) -> str:
    paragraphs: list[tuple[int, list[str]]] = []
    flowing = False
    for line in text.splitlines():
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature_mark = content == "-- "
        # A quote's last line may end in a space: the writing below it must not be drawn in, nor the reverse.
        if not flowing or depth != paragraphs[-1][0] or is_signature_mark or not content:
            paragraphs.append((depth, []))
        flowing = content.endswith(" ") and not is_signature_mark
        paragraphs[-1][1].append(content[:-1] if flowing and delete_space else content)
    return "\n".join((">" * depth + " " if depth else "") + "".join(pieces) for depth, pieces in paragraphs)
