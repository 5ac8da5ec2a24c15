"""The shape of a plain text, so that one template can also give HTML, BBCode and Markdown.

A line "== So ==" is a heading, "- " begins an item, "| " begins a line of someone's words, and
lines between two of "~~~" are to be copied as they are. All else is a paragraph.
"""

import re
from typing import Literal, NamedTuple

Kind = Literal["heading", "list", "quote", "verbatim", "paragraph", "buttons", "own"]
FENCE = "~~~"
BUTTONS = "~~buttons~~"  # the line at which an HTML part has its buttons; the plain part leaves it out

OWN = "\u2063"  # unseen, and in no name. A line that it begins is the host's own, and goes into a forum as it is
_BYLINE = re.compile(r"(#\d+ )?\*(.+)\*( · .*)")
_LINK = re.compile(r"(#\d+) <(https?://[^\s<>\[\]()\"\\]+)>")


class Block(NamedTuple):
    kind: Kind
    lines: list[str]


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    last: Kind | None = None
    for line in text.split("\n"):
        kind: Kind | None
        if line == FENCE:
            last = None if last == "verbatim" else "verbatim"
            found += [Block(last, [])] if last else []
            continue
        if last == "verbatim":
            kind = last
        elif line == BUTTONS:
            kind = "buttons"
        elif line.startswith(OWN):
            kind, line = "own", line[1:]
        elif line.startswith("- "):
            kind, line = "list", line[2:]
        elif line == "|" or line.startswith("| "):
            kind, line = "quote", line[2:]
        elif line.startswith("== ") and line.endswith(" =="):
            kind, line, last = "heading", line[3:-3], None
        else:
            kind = "paragraph" if line else None
        if kind and kind != last:
            found.append(Block(kind, []))
        if kind:
            found[-1].lines.append(line)
        last = kind
    return found


class Span(NamedTuple):
    text: str
    bold: bool = False
    link: str = ""


def spans(line: str) -> list[Span]:
    """The parts of a line that is nobody's own words: "#3 *Rudi* · ..." is a byline, and "#17 <https://...>" a link."""
    if byline := _BYLINE.fullmatch(line):
        return [Span(byline[1] or ""), Span(byline[2], bold=True), Span(byline[3])]
    first, *rest = _LINK.split(line)
    linked = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return [Span(first), *(span for text, link, after in linked for span in (Span(text, link=link), Span(after)))]
