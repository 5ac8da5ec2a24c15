"""Whether an element's inline style leaves its text visible. A page's style sheets are not read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import tinycss2
from tinycss2.color4 import Color, parse_color

from mailbot.read.markup import FAINTEST

Declarations = Mapping[str, list[Any]]  # each property's tokens

_USUAL_SIZE, _SMALLEST_SIZE, _OFF_SCREEN = 14.0, 4.0, -999.0  # pixels
_PIXELS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "q": 0.95, "rem": 16, "vw": 10, "vh": 8}
_OF_THE_FONT = {"em": 1, "ex": 0.5, "ch": 0.5}
_NAMED_SIZES = frozenset("xx-small x-small small medium large x-large xx-large xxx-large initial".split())
_LONG_NUMBER = re.compile(r"([0-9]{30})[0-9]+")  # Python refuses to convert thousands of digits
_SAME_COLOUR = 0.06  # the most by which red, green and blue may each differ from the background's


@dataclass(frozen=True, slots=True)
class Appearance:
    """The style that an element's children inherit. They can override all of it but `opacity` and `removed`."""

    colour: Color | None = None  # None is the theme's own
    fill: Color | None = None  # -webkit-text-fill-color, which overrides the colour
    background: Color | None = None
    size: float = _USUAL_SIZE
    invisible: bool = False
    opacity: float = 1.0
    removed: bool = False

    @property
    def hides_text(self) -> bool:
        ink = self.fill or self.colour
        faint = self.opacity * (ink.alpha if ink else 1) <= FAINTEST
        return faint or self.removed or self.invisible or self.size < _SMALLEST_SIZE or _alike(ink, self.background)


def appearance_of(tag: str, attributes: Mapping[str, str | None], outer: Appearance) -> Appearance:
    if tag == "a" and "href" in attributes and outer.colour:  # every theme gives links a colour
        outer = replace(outer, colour=None)
    elif tag == "font":
        name = re.sub(r"(?i)^(?=[0-9a-f]{6}$)", "#", attributes.get("color") or "")
        colour = _colour(_significant(tinycss2.parse_component_value_list(_LONG_NUMBER.sub(r"\1", name))))
        outer = replace(outer, colour=colour or outer.colour, size=_USUAL_SIZE if "size" in attributes else outer.size)
    elif tag in ("small", "sub", "sup"):
        outer = replace(outer, size=outer.size / 1.2)
    return _styled(written, outer) if (written := attributes.get("style")) else outer


def _styled(written: str, outer: Appearance) -> Appearance:
    style = _parsed(written)
    colour, fill = _colour(style.get("color", [])), _colour(style.get("-webkit-text-fill-color", []))
    background = _colour(style.get("background-color") or style.get("background", []))
    if "text" in (_word(style, "background-clip"), _word(style, "-webkit-background-clip")):
        outer, colour, fill, background = replace(outer, colour=None, fill=None), None, None, None  # a gradient
    visibility = _word(style, "visibility")
    opacities = [*style.get("opacity", [])[:1], *_arguments(style, "filter", "opacity")]
    opacity = outer.opacity
    for share in map(_share, opacities):
        opacity *= min(1.0, max(0.0, share))
    return Appearance(
        colour=colour or (None if _word(style, "color") == "initial" else outer.colour),
        fill=fill or outer.fill,
        background=background if background and background.alpha > 1 - FAINTEST else outer.background,
        size=_font_size(style, outer.size),
        invisible=visibility in ("hidden", "collapse") or (outer.invisible and visibility != "visible"),
        opacity=opacity,
        removed=outer.removed or _is_removed(style, outer.size),
    )


@lru_cache(maxsize=256)  # a page repeats a few styles
def _parsed(written: str) -> Declarations:
    found = tinycss2.parse_blocks_contents(_LONG_NUMBER.sub(r"\1", written), skip_comments=True)
    declared = sorted((item for item in found if item.type == "declaration"), key=lambda item: item.important)
    return {item.lower_name: _significant(item.value) for item in declared}


def _significant(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def _word(style: Declarations, name: str) -> str:
    return next((str(token.lower_value) for token in style.get(name, []) if token.type == "ident"), "")


def _arguments(style: Declarations, name: str, function: str) -> list[Any]:
    """The numeric arguments of a property's CSS functions whose names begin with `function`."""
    calls = [token for token in style.get(name, []) if token.type == "function"]
    given = [token for call in calls if call.lower_name.startswith(function) for token in call.arguments]
    return [token for token in given if token.type in ("number", "percentage", "dimension")]


def _colour(tokens: list[Any]) -> Color | None:
    for token in tokens:
        try:
            if isinstance(colour := parse_color(token), Color):
                return colour
        except (ValueError, OverflowError, LookupError):  # the library fails on some malformed colours
            continue
    return None


def _alike(ink: Color | None, background: Color | None) -> bool:
    if ink is None or background is None:
        return False
    if not {ink.space, background.space} <= {"srgb", "hsl", "hwb"}:  # the library converts no others
        return bool(ink == background)
    pairs = zip(ink.to("srgb").coordinates, background.to("srgb").coordinates, strict=True)
    return all(abs((one or 0) - (other or 0)) <= _SAME_COLOUR for one, other in pairs)


def _share(token: Any) -> float:
    if token.type == "percentage":
        return float(token.value) / 100
    return float(token.value) if token.type == "number" else 1.0


def _pixels(token: Any, font_size: float) -> float | None:
    if token.type == "percentage":
        return font_size * _share(token)
    if token.type == "dimension" and token.lower_unit in _OF_THE_FONT:
        return font_size * float(token.value) * _OF_THE_FONT[token.lower_unit]
    if token.type == "dimension" and token.lower_unit in _PIXELS:
        return float(token.value) * _PIXELS[token.lower_unit]
    return 0.0 if token.type == "number" and token.value == 0 else None


def _font_size(style: Declarations, outer: float) -> float:
    for token in style.get("font-size") or style.get("font", []):
        if token.type == "ident" and token.lower_value in _NAMED_SIZES:
            return _USUAL_SIZE
        if token.type == "ident" and token.lower_value == "smaller":
            return outer / 1.2
        if (size := _pixels(token, outer)) is not None and size >= 0:
            return size
    return outer


def _is_removed(style: Declarations, font_size: float) -> bool:
    """Whether the element is not drawn, is shrunk or clipped to nothing, or is moved off the screen."""

    def lengths(*names: str) -> list[float]:
        tokens = (token for name in names for token in style.get(name, []) if token.type != "percentage")
        return [length for token in tokens if (length := _pixels(token, font_size)) is not None]

    clips = _word(style, "overflow") in ("hidden", "clip")
    clipped_to = _arguments(style, "clip", "rect")
    return (
        _word(style, "display") == "none"
        or _word(style, "content-visibility") == "hidden"
        or (clips and any(length <= 1 for length in lengths("height", "max-height", "width", "max-width")))
        or any(length <= _OFF_SCREEN for length in lengths("left", "top", "text-indent", "margin-left"))
        or any(abs(_share(token)) <= FAINTEST for token in _arguments(style, "transform", "scale"))
        or (bool(clipped_to) and all(token.value <= 1 for token in clipped_to))
    )
