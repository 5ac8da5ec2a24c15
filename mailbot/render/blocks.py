"""The shape of a plain text, so that one template can also give HTML, BBCode and Markdown.

A line "== So ==" is a heading, "- " begins an item, "| " begins a line of someone's words, and
lines between two of "~~~" are to be copied as they are. All else is a paragraph.
"""

from typing import Literal, NamedTuple

Kind = Literal["heading", "list", "quote", "verbatim", "paragraph", "buttons"]
FENCE = "~~~"
BUTTONS = "~~buttons~~"  # the line at which an HTML part has its buttons; the plain part leaves it out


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
