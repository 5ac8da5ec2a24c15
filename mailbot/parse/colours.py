"""Which colours count as red."""

from __future__ import annotations

import colorsys
import re

Rgb = tuple[float, float, float]

# By name alone: CSS's "brown" has the numbers of a red, but whoever writes the word does not mean one.
_RED_NAMES = frozenset({"red", "darkred", "crimson", "firebrick", "maroon"})
_HEX = re.compile(r"#?([0-9a-f]{6})([0-9a-f]{2})?|#([0-9a-f]{3})([0-9a-f])?")
_FUNCTION = re.compile(r"(rgb|hsl)a?\(([^()]*)\)")
_NUMBER = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(%|deg)?")
_BROWN = (165 / 255, 42 / 255, 42 / 255)


def is_red(colour: str) -> bool:
    """Whether a CSS or BBCode colour is one that a person would pick to write in red."""
    colour = colour.lower().replace("!important", "").strip(" \t\r\n\"';")
    if colour in _RED_NAMES:
        return True
    rgb = _from_hex(colour) or _from_function(colour) if len(colour) < 80 else None
    if rgb is None or rgb == _BROWN:
        return False
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    degrees = (hue * 360 + 180) % 360 - 180
    if value < 0.75:  # a dark colour turns brown or plum sooner than a bright one turns orange or pink
        return -15 <= degrees <= 11 and saturation >= 0.72 and value >= 0.39
    return -15 <= degrees <= 13 and saturation >= 0.62


def _from_hex(colour: str) -> Rgb | None:
    match = _HEX.fullmatch(colour)
    if not match:
        return None
    digits = match[1] or "".join(digit * 2 for digit in match[3])
    if int(match[2] or (match[4] or "f") * 2, 16) < 128:
        return None
    red, green, blue = (byte / 255 for byte in bytes.fromhex(digits))
    return red, green, blue


def _from_function(colour: str) -> Rgb | None:
    match = _FUNCTION.fullmatch(colour)
    if not match:
        return None
    words = match[2].replace(",", " ").replace("/", " ").split()
    numbers = [(float(found[1]), found[2] == "%") for word in words if (found := _NUMBER.fullmatch(word))]
    if len(numbers) != len(words) or len(numbers) not in (3, 4):
        return None
    if len(numbers) == 4 and _share(*numbers[3], whole=1) < 0.5:
        return None
    if match[1] == "hsl":
        saturation, lightness = (_share(*number, whole=100) for number in numbers[1:3])
        return colorsys.hls_to_rgb(numbers[0][0] % 360 / 360, lightness, saturation)
    red, green, blue = (_share(*number, whole=255) for number in numbers[:3])
    return red, green, blue


def _share(number: float, percent: bool, whole: int) -> float:
    return min(1.0, max(0.0, number / (100 if percent else whole)))
