"""The limits on how much of a mail is read. Each is above what people really send."""

import re
from collections import defaultdict
from dataclasses import dataclass

from mailbot.read.mail import Limit

MAX_BYTES = 40_000_000  # 25 MiB of photos are 36 million bytes in base64
MAX_HEADER_BYTES = 256_000  # Microsoft's headers run to some tens of thousands
MAX_TEXT_BYTES = 10_000_000  # as sent, without attachments; HTML may have embedded pictures
MAX_TEXT_LINES = 200_000  # as sent, without attachments
MAX_PARTS = 1_000
MAX_MIME_DEPTH = 30
MAX_LINES = 20_000  # of decoded text, quotes included
MAX_CHARACTERS = 1_000_000  # of decoded text, quotes included
MAX_HTML_CHARACTERS = 2_000_000  # without its embedded pictures
MAX_HTML_TAGS = 50_000
MAX_HTML_ELEMENTS = 5_000  # outside marked quotes, and above the first unmarked quote
MAX_CSS_CHARACTERS = 100_000  # of style sheets, and of each distinct style attribute
MAX_HTML_DEPTH = 1_000  # a long thread nests a few elements for each reply
MAX_SIGNED_ELEMENTS = 5_000  # of S/MIME's ASN.1; a certificate has some hundred, and content one per kB at most
MAX_STORED_BYTES = 1_000_000

_EMBEDDED_PICTURE = re.compile(r";base64,[A-Za-z0-9+/=\s]{1000,}+(?=[\"')])")
# Every branch matches once it has begun, so no text is scanned twice.
_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <(?P<raw>script|style|title|textarea|xmp|iframe|noembed|noframes)[\s/>].*?(?:</(?P=raw)|\Z)
    | <(?P<close>/?)(?P<name>[a-z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+""",
    re.I | re.S | re.X,
)
# Elements that add no depth: they have no content, or the next of their kind closes them.
_UNNESTED = frozenset({"br", "hr", "img", "meta", "link", "input", "col", "wbr", "p", "li", "tr", "td", "th"})
# Elements that a parser opens again in every block until they are closed.
_REOPENED = frozenset({"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_MOST_REOPENINGS = 200_000
_MOST_ATTRIBUTES = 200
_SHORT = 1_000  # characters, too few to do harm
_OPENING = re.compile(r"<[a-z]", re.I)
_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"?|'[^']*+'?)""")


class OverLimit(Exception):
    """Stops the reading of a mail's body."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit: Limit = limit


@dataclass
class Budget:
    """What is left of each limit. All the parts of a mail share one budget."""

    characters: int = MAX_CHARACTERS
    lines: int = MAX_LINES
    markup: int = MAX_HTML_CHARACTERS
    tags: int = MAX_HTML_TAGS
    elements: int = MAX_HTML_ELEMENTS
    css: int = MAX_CSS_CHARACTERS

    def spend(self, **amounts: int) -> None:
        for name, amount in amounts.items():
            setattr(self, name, getattr(self, name) - amount)
            if getattr(self, name) < 0:
                raise OverLimit("lines")


def within_limits(markup: str) -> str:
    """The HTML without its embedded pictures. Raises OverLimit if it is too long or too deeply nested."""
    markup = _EMBEDDED_PICTURE.sub("", markup)
    if len(markup) > MAX_HTML_CHARACTERS:
        raise OverLimit("lines")
    if len(markup) > _SHORT:
        _check_nesting(markup)
    return markup


def _check_nesting(markup: str) -> None:
    """Estimate the nesting before parsing, because a parser's time and memory grow with its square."""
    unclosed: defaultdict[str, list[int]] = defaultdict(list)  # by tag name, the cost of reopening each
    depth = cost = reopenings = 0
    for count, token in enumerate(_TOKEN.finditer(markup)):
        name = (token["name"] or "").lower()
        if token["raw"]:  # inside <svg>, what looks like a style sheet's text is parsed as elements
            hidden = len(_OPENING.findall(token[0], 1))
            depth, cost = depth + hidden, cost + hidden
        elif token["close"]:
            if unclosed[name]:
                depth, cost = depth - 1, cost - unclosed[name].pop()
        elif name and name not in _UNNESTED:
            unclosed[name].append(1 + len(token[0]) // 200 if name in _REOPENED else 0)
            depth, cost = depth + 1, cost + unclosed[name][-1]
        reopenings += cost
        if depth > MAX_HTML_DEPTH or reopenings > _MOST_REOPENINGS or (name and _has_too_many_attributes(token[0])):
            raise OverLimit("nesting")
        if count > MAX_HTML_TAGS:
            raise OverLimit("lines")


def _has_too_many_attributes(tag: str) -> bool:
    """A parser compares each of a tag's attributes with all the others, which takes quadratic time."""
    return len(tag) > _SHORT and len(_VALUE.sub(" ", tag).replace("/", " ").split()) > _MOST_ATTRIBUTES
