"""Whether an element's style makes its text red, struck out or hidden."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import tinycss2

from mailbot.read.limits import Budget
from mailbot.read.markup import is_red, is_transparent

Style = dict[str, str]
Declared = list[tuple[bool, str, str]]  # whether it is !important, the property, and its value

_ZERO = re.compile(r"0*\.?0+(?:px|pt|r?em|%|in|cm)?(?:\s|$)")
_PROPERTIES = frozenset(
    {"color", "display", "visibility", "opacity", "font-size", "overflow", "height", "max-height", "white-space"}
    | {"text-decoration", "text-decoration-line", "margin", "margin-bottom", "mso-hide", "mso-list", "font-weight"}
)
_INHERIT = ("", "inherit", "currentcolor", "unset")


@dataclass(frozen=True, slots=True)
class TextStyle:
    """The style that an element's children inherit. Each child can override it."""

    red: bool = False
    bold: bool = False
    indented: bool = False
    transparent: bool = False
    invisible: bool = False
    sizeless: bool = False
    keeps_line_breaks: bool = False

    @property
    def hidden(self) -> bool:
        return self.transparent or self.invisible or self.sizeless


class Sheet:
    """A mail's style sheets. Rules inside @media depend on the screen, and are ignored."""

    def __init__(self, sources: Iterable[str], budget: Budget) -> None:
        self._budget = budget
        self._inline: dict[str, Declared] = {}  # parsed once each, as clients repeat them on every line
        # selector -> (is !important, property) -> (the rule's position in the sheet, value)
        self.rules: dict[str, dict[tuple[bool, str], tuple[int, str]]] = {}
        for place, rule in enumerate(tinycss2.parse_stylesheet(self._counted("\n".join(sources)), skip_comments=True)):
            if rule.type == "qualified-rule":
                declared = {(important, name): (place, value) for important, name, value in _declared(rule.content)}
                for selector in tinycss2.serialize(rule.prelude).lower().split(","):
                    self.rules.setdefault(selector.strip(), {}).update(declared)

    def _counted(self, css: str) -> str:
        self._budget.spend(css=len(css))
        return css

    def style_of(self, tag: str, attributes: Mapping[str, str | None]) -> Style:
        """An element's own style: its attributes, then the sheet's simple selectors, then its style attribute."""
        declared: Declared = []
        if colour := attributes.get({"font": "color", "body": "text"}.get(tag, "")):
            declared.append((False, "color", colour.lower().strip()))
        if self.rules:
            classes = [f".{name}" for name in (attributes.get("class") or "").lower().split()]
            own = f"#{attributes.get('id') or ''}".lower()
            for selectors in (["*"], [tag], classes, [tag + name for name in classes], [own], [tag + own]):
                rules = (rule for selector in selectors for rule in self.rules.get(selector, {}).items())
                declared += [(*key, value) for key, (_, value) in sorted(rules, key=lambda rule: rule[1])]
        if inline := attributes.get("style"):
            if inline not in self._inline:
                self._inline[inline] = _declared(self._counted(inline))
            declared += self._inline[inline]
        return {name: value for _, name, value in sorted(declared, key=lambda item: item[0])}


def _declared(css: Any) -> Declared:
    return [
        (item.important, item.lower_name, tinycss2.serialize(item.value).strip().lower()[:100])
        for item in tinycss2.parse_blocks_contents(css, skip_comments=True)
        if item.type == "declaration" and item.lower_name in _PROPERTIES
    ]


def text_style(style: Style, outer: TextStyle) -> TextStyle:
    if not style:
        return outer
    colour, visibility, size, space, weight = (
        style.get(name, "") for name in ("color", "visibility", "font-size", "white-space", "font-weight")
    )
    return TextStyle(
        red=outer.red if colour in _INHERIT else is_red(colour),
        bold=outer.bold if weight in _INHERIT else weight in ("bold", "bolder", "600", "700", "800", "900"),
        indented=outer.indented,
        transparent=outer.transparent if colour in _INHERIT else is_transparent(colour),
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
