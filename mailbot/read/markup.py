"""What must be taken out of a text, or rejoined, before the grammar reads it: colours, BBCode and wrapped lines."""

import colorsys
import re
from dataclasses import dataclass

from tinycss2.color4 import Color, parse_color

_COLOUR = re.compile(r"\[colou?r=[\"']?([^\]\"'\n]{1,40})[\"']?\]|\[/colou?r\]", re.I)
STYLE = re.compile(
    r"\[(/?)(b|i|u|size|font|center|left|right|highlight|spoiler|code|list|\*)(?:=[^\]\n]{0,60})?\]", re.I
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_NARROWEST, _WIDEST = 70, 80  # the widths at which clients break lines
FAINTEST = 0.1  # an alpha or an opacity up to this cannot be read
_BROWN = (165, 42, 42)  # CSS's "brown" has the hue of a red, but whoever picks it does not mean one


@dataclass(frozen=True)
class Line:
    text: str
    red: bool = False
    broken: str = ""  # for a line that was rejoined, its text with the original line breaks
    message: str | None = None  # the text of a message, which has been cut from its end
    loose: bool = False  # that text did not follow a verb and a colon
    follows_a_message: bool = False  # the line just above it ends in such a text

    @property
    def listed(self) -> bool:
        return _BULLET.match(self.text) is not None


def lines_of(text: str) -> list[Line]:
    """The lines of a text without their [color] tags. A line is `red` if any of its words was."""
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
    """Remove BBCode's bold, italics and underline, but only where the tag is closed."""
    for tag in "biu":
        text = re.sub(rf"(?is)\[{tag}\](.{{0,2000}}?)\[/{tag}\]", r"\1", text)
    return text


def rejoined(lines: list[Line]) -> list[Line]:
    """Join each run of lines that a client seems to have wrapped."""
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


def is_transparent(colour: str) -> bool:
    parsed = _parsed_colour(colour)
    return parsed is not None and parsed.alpha <= FAINTEST


def _parsed_colour(colour: str) -> Color | None:
    written = colour[:80].lower().replace("!important", "").strip(" \t\r\n\"';")
    parsed = parse_color(re.sub(r"^(?=[0-9a-f]{6}$)", "#", written))  # forums and <font> let the # be left out
    return parsed if isinstance(parsed, Color) else None


def is_red(colour: str) -> bool:
    """Whether a CSS or BBCode colour is one that a person would pick to write in red."""
    parsed = _parsed_colour(colour)
    if parsed is None or parsed.alpha < 0.5 or parsed.space not in ("srgb", "hsl", "hwb"):
        return False
    rgb = [min(1.0, max(0.0, share or 0)) for share in parsed.to("srgb").coordinates]
    if tuple(round(255 * share) for share in rgb) == _BROWN:
        return False
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    degrees = (hue * 360 + 180) % 360 - 180
    if value < 0.75:  # a dark colour turns brown or plum sooner than a bright one turns orange or pink
        return -15 <= degrees <= 11 and saturation >= 0.72 and value >= 0.39
    return -15 <= degrees <= 13 and saturation >= 0.62
