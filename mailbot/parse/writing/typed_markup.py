"""Quotes and strikes that a player types out, as on a forum: [quote], [s] and ~~."""

import re
from collections.abc import Iterable, Iterator

from mailbot.parse.writing.lines import Line, Skipped, carries_free_text, line_of, skipped

_TAG = re.compile(r"\[(/?)(quote|strike|del|s)(?:[= ][^\[\]]{0,200})?\]", re.I)
_STRUCK = re.compile(r"~~[^~]+~~|(?:[^\u0336]\u0336)+")


def without_typed_markup(lines: Iterable[Line], left_out: list[Skipped]) -> Iterator[Line]:
    """The lines with typed quotes and strikes taken out. An order's free text keeps its markup."""
    depth, opened = 0, ""
    for line in lines:
        if not (depth or _may_have_markup(line)):
            yield line
            continue
        text, kept, position = line.text, [], 0
        for tag in _TAG.finditer(text):
            name = tag[2].lower()
            is_plural = name == "s" and text[tag.start() - 1 : tag.start()].isalpha()  # "vote[s]"
            if not depth and not tag[1] and not is_plural:
                kept.append(text[position : tag.start()])
                inside = text[tag.end() : tag.end() + 80].partition("[/")[0]
                left_out.append(skipped("quote" if name == "quote" else "struck", inside))
                depth, opened = 1, name
            elif depth and name == opened:
                depth += -1 if tag[1] else 1
                position = tag.end()
        text = "".join(kept) + ("" if depth else text[position:])
        left_out.extend(skipped("struck", struck) for struck in _STRUCK.findall(text))
        yield line_of(_STRUCK.sub("", text))


def _may_have_markup(line: Line) -> bool:
    if "[" not in line.bare and "~~" not in line.bare and "\u0336" not in line.bare:
        return False
    return not carries_free_text(line.bare)
