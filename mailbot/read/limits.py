"""How much of a mail is read. Each limit is above what people really send."""

import re
from collections import defaultdict
from dataclasses import dataclass

from mailbot.read.mail import Limit

MAX_BYTES = 40_000_000  # 25 MiB of photos are 36 million bytes in base64
MAX_HEADER_BYTES = 256_000  # Microsoft's headers run to some tens of thousands
MAX_TEXT_BYTES = 10_000_000  # of all but attachments, as sent; HTML may have pictures written into it
MAX_TEXT_LINES = 200_000  # likewise
MAX_PARTS = 1_000
MAX_MIME_DEPTH = 30
MAX_LINES = 20_000  # of decoded text, quotes included
MAX_CHARACTERS = 1_000_000  # likewise
MAX_HTML_CHARACTERS = 2_000_000  # without the pictures written into it
MAX_HTML_TAGS = 50_000
MAX_HTML_ELEMENTS = 5_000  # outside marked quotes, and above the first that is not marked
MAX_CSS_CHARACTERS = 100_000  # of style sheets and different style attributes
MAX_HTML_DEPTH = 1_000  # a long thread nests a few elements for each reply
MAX_SIGNED_ELEMENTS = (
    5_000  # of an opaque signature; a certificate has some hundred, and content comes in pieces of 1 kB or more
)
MAX_STORED_BYTES = 1_000_000


class OverLimit(Exception):
    """Stops the reading of a mail's body."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit: Limit = limit


@dataclass
class Spent:
    """The limits hold for all of a mail's parts together."""

    characters: int = 0
    lines: int = 0
    markup: int = 0
    tags: int = 0
    elements: int = 0
    css: int = 0

    def add(self, **amounts: int) -> None:
        for name, amount in amounts.items():
            setattr(self, name, total := getattr(self, name) + amount)
            if total > _MOST[name]:
                raise OverLimit("lines")


_MOST = vars(
    Spent(MAX_CHARACTERS, MAX_LINES, MAX_HTML_CHARACTERS, MAX_HTML_TAGS, MAX_HTML_ELEMENTS, MAX_CSS_CHARACTERS)
)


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
    if len(markup) > MAX_HTML_CHARACTERS:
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
        if depth > MAX_HTML_DEPTH or reopenings > _MOST_REOPENINGS or (name and _is_crowded(token[0])):
            raise OverLimit("nesting")
        if count > MAX_HTML_TAGS:
            raise OverLimit("lines")


def _is_crowded(tag: str) -> bool:
    """A parser compares each of a tag's attributes with all the others."""
    return len(tag) > _SHORT and len(_VALUE.sub(" ", tag).replace("/", " ").split()) > _MOST_ATTRIBUTES
