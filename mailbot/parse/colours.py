"""Which colours count as red, and which cannot be seen."""

import colorsys
import re

from tinycss2.color4 import Color, parse_color

FAINTEST = 0.1  # an alpha or an opacity up to this cannot be read
_BROWN = (165, 42, 42)  # CSS's "brown" has the numbers of a red, but whoever picks it does not mean one


def is_transparent(colour: str) -> bool:
    parsed = _parsed(colour)
    return parsed is not None and parsed.alpha <= FAINTEST


def _parsed(colour: str) -> Color | None:
    written = colour[:80].lower().replace("!important", "").strip(" \t\r\n\"';")
    parsed = parse_color(re.sub(r"^(?=[0-9a-f]{6}$)", "#", written))  # forums and <font> let the # be left out
    return parsed if isinstance(parsed, Color) else None


def is_red(colour: str) -> bool:
    """Whether a CSS or BBCode colour is one that a person would pick to write in red."""
    parsed = _parsed(colour)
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
