"""Judges HTML before it is parsed, because a parser's time and memory grow with the square of the nesting."""

import re
from collections import defaultdict

from mailbot.read import limits
from mailbot.read.limits import OverLimit

_EMBEDDED_PICTURE = re.compile(r";base64,[A-Za-z0-9+/=\s]{1000,}+(?=[\"')])")
# Every branch matches once it has begun, so no text is scanned twice.
_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <(?P<raw>script|style|title|textarea|xmp|iframe|noembed|noframes)[\s/>].*?(?:</(?P=raw)|\Z)
    | <(?P<close>/?)(?P<name>[a-z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+""",
    re.I | re.S | re.X,
)
# Elements that have no content, or that the next of their kind closes.
_FLAT = frozenset({"br", "hr", "img", "meta", "link", "input", "col", "wbr", "p", "li", "tr", "td", "th"})
# Elements that a parser opens again in every block until they are closed.
_REOPENED = frozenset({"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_MOST_REOPENINGS = 200_000
_MOST_ATTRIBUTES = 200
_SHORT = 1_000  # characters, too few to do harm
_OPENING = re.compile(r"<[a-z]", re.I)
_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"?|'[^']*+'?)""")


def within_limits(markup: str) -> str:
    """The markup without the pictures written into it. Raises OverLimit if it is too long or too deep."""
    markup = _EMBEDDED_PICTURE.sub("", markup)
    if len(markup) > limits.MAX_HTML_CHARACTERS:
        raise OverLimit("lines")
    if len(markup) > _SHORT:
        _check_nesting(markup)
    return markup


def _check_nesting(markup: str) -> None:
    unclosed: defaultdict[str, list[int]] = defaultdict(list)  # by name, what each costs to open again
    depth = cost = reopenings = 0
    for count, token in enumerate(_TOKEN.finditer(markup)):
        name = (token["name"] or "").lower()
        if token["raw"]:  # inside <svg>, what looks like a style sheet's text is parsed as elements
            hidden = len(_OPENING.findall(token[0], 1))
            depth, cost = depth + hidden, cost + hidden
        elif token["close"]:
            if unclosed[name]:
                depth, cost = depth - 1, cost - unclosed[name].pop()
        elif name and name not in _FLAT:
            unclosed[name].append(1 + len(token[0]) // 200 if name in _REOPENED else 0)
            depth, cost = depth + 1, cost + unclosed[name][-1]
        reopenings += cost
        if depth > limits.MAX_HTML_DEPTH or reopenings > _MOST_REOPENINGS or (name and _is_crowded(token[0])):
            raise OverLimit("nesting")
        if count > limits.MAX_HTML_TAGS:
            raise OverLimit("lines")


def _is_crowded(tag: str) -> bool:
    """A parser compares each of a tag's attributes with all the others."""
    return len(tag) > _SHORT and len(_VALUE.sub(" ", tag).replace("/", " ").split()) > _MOST_ATTRIBUTES
