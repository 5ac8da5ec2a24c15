"""Forum markup and line breaks: what must be set aside or rejoined before the grammar looks."""

import re
from dataclasses import dataclass

from mailbot.parse.colours import is_red

_COLOUR = re.compile(r"\[colou?r=[\"']?([^\]\"'\n]{1,40})[\"']?\]|\[/colou?r\]", re.I)
STYLE = re.compile(
    r"\[(/?)(b|i|u|size|font|center|left|right|highlight|spoiler|code|list|\*)(?:=[^\]\n]{0,60})?\]", re.I
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_NARROWEST, _WIDEST = 70, 80  # the widths at which clients break lines


@dataclass(frozen=True)
class Line:
    text: str
    red: bool = False
    broken: str = ""  # a rejoined line with its breaks in place of the spaces that joined it


def lines_of(text: str) -> list[Line]:
    """The lines of a text, with what colour tags say of each in place of the tags."""
    lines, colours = [], list[bool]()
    for raw in text.translate(_INVISIBLE).splitlines():
        parts, red, start = [], False, 0
        for tag in (*_COLOUR.finditer(raw), None):
            parts.append(raw[start : tag.start() if tag else None])
            red |= bool(colours) and colours[-1] and any(map(str.isalnum, parts[-1]))
            if tag:
                start = tag.end()
                if tag[1]:
                    colours.append(is_red(tag[1]))
                elif colours:
                    colours.pop()
        lines.append(Line("".join(parts).rstrip(), red))
    return lines


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def without_emphasis(text: str) -> str:
    """Only BBCode's bold, italics and underline, and only where each is closed."""
    for tag in "biu":
        text = re.sub(rf"(?is)\[{tag}\](.{{0,2000}}?)\[/{tag}\]", r"\1", text)
    return text


def rejoined(lines: list[Line]) -> list[Line]:
    groups: list[list[Line]] = []
    for line in lines:
        if groups and was_wrapped(groups[-1][-1].text, line.text):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [group[0] if len(group) == 1 else _joined(group) for group in groups]


def _joined(group: list[Line]) -> Line:
    parts = [line.text.strip() for line in group]
    return Line(" ".join(parts), any(line.red for line in group), "\n".join(parts))


def was_wrapped(line: str, following: str) -> bool:
    """Whether a client would have broken the line here, the next word being too long to fit."""
    word = following.split(None, 1)[0] if following.strip() else ""
    full = _NARROWEST // 2 < len(line) <= _WIDEST and len(line) + 1 + len(word) > _NARROWEST
    return bool(word) and full and not line.endswith(":") and not _BULLET.match(following)


def without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line
