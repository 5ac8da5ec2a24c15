"""Quotes and strikes that a player types out, as on a forum: [quote], [s] and ~~."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from mailbot.parse.lines import MAX_SKIPPED, Line, Skipped, carries_free_text, line_of, quoted_line, skipped

_TAG = re.compile(r"\[(/?)(quote|strike|del|s)(?:=([^\[\]]{0,200})| [^\[\]]{0,200})?\]", re.I)
_STRUCK = re.compile(r"~~[^~]+~~|(?:[^\u0336]\u0336)+")


def without_typed_markup(lines: Iterable[Line], left_out: list[Skipped]) -> Iterator[Line]:
    """The lines with typed strikes taken out, and typed quotes set apart. An order's free text keeps its markup."""
    depth, opened = 0, ""
    for line in lines:
        if line.skip or not (depth or _may_have_markup(line)):
            yield line
            continue
        text, kept, quoted, position = line.text, [], [], 0
        leads = depth > 0 or text.lstrip().startswith("[")
        for tag in _TAG.finditer(text):
            name = tag[2].lower()
            is_plural = name == "s" and text[tag.start() - 1 : tag.start()].isalpha()  # "vote[s]"
            if not depth and not tag[1] and not is_plural:
                kept.append(text[position : tag.start()])
                if len(left_out) < MAX_SKIPPED:
                    inside = text[tag.end() : tag.end() + 80].partition("[/")[0]
                    left_out.append(skipped("quote" if name == "quote" else "struck", inside))
                depth, opened, position = 1, name, tag.end()
                quoted += [f"{author}: "] if (author := (tag[3] or "").strip("\"' ")) and name == "quote" else []
            elif depth and name == opened:
                depth += -1 if tag[1] else 1
                quoted += [text[position : tag.start()] + " "] if name == "quote" else []
                position = tag.end()
        quoted += [text[position:]] if depth and opened == "quote" else []
        text = "".join(kept) + ("" if depth else text[position:])
        left_out.extend(skipped("struck", struck[0]) for struck in islice(_STRUCK.finditer(text), MAX_SKIPPED))
        own, quote = line_of(_STRUCK.sub("", text)), "".join(quoted).strip()
        both = [quoted_line(quote), *([own] if own.bare else [])] if quote else [own]
        yield from both if leads else reversed(both)


def _may_have_markup(line: Line) -> bool:
    if "[" not in line.bare and "~~" not in line.bare and "\u0336" not in line.bare:
        return False
    return not carries_free_text(line.bare)
