"""As much of CSS as it takes to tell whether text is red, struck out or hidden."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mailbot.parse.colours import is_red

Style = dict[str, str]
Sheet = dict[str, dict[str, tuple[int, str]]]  # selector -> property -> its place in the sheet, and its value

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_BRACE = re.compile(r"([{}])")
_ZERO = re.compile(r"0*\.?0+(?:px|pt|r?em|%|in|cm)?(?:\s|$)")
_PROPERTIES = frozenset(
    {"color", "display", "visibility", "opacity", "font-size", "overflow", "height", "max-height", "white-space"}
    | {"text-decoration", "text-decoration-line", "margin", "margin-bottom", "mso-hide", "mso-list"}
)
_INHERIT = ("", "inherit", "currentcolor", "unset")


@dataclass(frozen=True, slots=True)
class Look:
    """What an element hands down to those inside it, any of which can undo it."""

    red: bool = False
    transparent: bool = False
    invisible: bool = False
    sizeless: bool = False
    keeps_line_breaks: bool = False

    @property
    def hidden(self) -> bool:
        return self.transparent or self.invisible or self.sizeless


def read_sheet(sources: Iterable[str]) -> Sheet:
    """The rules that always apply. Those inside @media depend on the screen, and are passed over."""
    sheet: Sheet = {}
    pieces = _BRACE.split(_COMMENT.sub("", "\n".join(sources)))
    depth, selectors = 0, ""
    for place, (text, brace) in enumerate(zip(pieces[::2], pieces[1::2], strict=False)):
        if brace == "{":
            depth, selectors = depth + 1, "" if depth else text.rpartition(";")[2]
            continue
        if depth == 1 and (declared := {name: (place, value) for name, value in _declarations(text).items()}):
            for selector in selectors.lower().split(","):
                sheet.setdefault(selector.strip(), {}).update(declared)
        depth = max(0, depth - 1)
    return sheet


def _declarations(text: str) -> Style:
    pairs = (declaration.partition(":") for declaration in text.lower().split(";"))
    return {name.strip(): value.strip()[:100] for name, _, value in pairs if name.strip() in _PROPERTIES}


def style_of(tag: str, attributes: Mapping[str, str | None], sheet: Sheet) -> Style:
    """An element's own style: its attributes, then the sheet's simple selectors, then its style attribute."""
    declared: list[tuple[str, str]] = []
    if colour := attributes.get({"font": "color", "body": "text"}.get(tag, "")):
        declared.append(("color", colour.lower().strip()))
    if sheet:
        classes = [f".{name}" for name in (attributes.get("class") or "").lower().split()]
        identifier = f"#{attributes.get('id') or ''}".lower()
        for selectors in (["*"], [tag], classes, [tag + name for name in classes], [identifier], [tag + identifier]):
            rules = (rule for selector in selectors for rule in sheet.get(selector, {}).items())
            declared += [(name, value) for name, (_, value) in sorted(rules, key=lambda rule: rule[1])]
    if inline := attributes.get("style"):
        declared += _declarations(_COMMENT.sub("", inline)).items()
    declared.sort(key=lambda pair: "!" in pair[1])  # !important goes last, and wins
    return {name: value.partition("!")[0].strip() for name, value in declared}


def look_of(style: Style, outer: Look) -> Look:
    if not style:
        return outer
    colour, visibility, size, space = (
        style.get(name, "") for name in ("color", "visibility", "font-size", "white-space")
    )
    return Look(
        red=outer.red if colour in _INHERIT else is_red(colour),
        transparent=outer.transparent if colour in _INHERIT else colour == "transparent",
        invisible=outer.invisible if visibility in _INHERIT else visibility in ("hidden", "collapse"),
        sizeless=outer.sizeless if size in _INHERIT else is_zero(size),
        keeps_line_breaks=outer.keeps_line_breaks if space in _INHERIT else space.startswith(("pre", "break")),
    )


def is_zero(length: str) -> bool:
    return _ZERO.match(length) is not None


def is_struck(style: Style) -> bool:
    return any("line-through" in style.get(name, "") for name in ("text-decoration", "text-decoration-line"))


def is_hidden(style: Style) -> bool:
    """Whether an element is hidden with everything in it."""
    if style.get("display") == "none" or style.get("mso-hide") == "all" or is_zero(style.get("opacity", "")):
        return True
    return style.get("overflow") == "hidden" and any(is_zero(style.get(name, "")) for name in ("height", "max-height"))
