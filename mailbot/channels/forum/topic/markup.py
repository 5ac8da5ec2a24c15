"""Helpers for a parsed page: attributes, times, addresses, and which element lies within which."""

import re
from collections.abc import Iterable
from datetime import datetime
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

# Control characters other than white space, the marks that change the direction of text, and lone surrogates.
_CONTROLS = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# The parser takes ":is(.a, .b) p" for ":is(.a, .b) > p", unless the selector begins "*:is".
_BARE_FUNCTION = re.compile(r"(?<![^\s,>+~(])(?=:(?:is|not|where|has)\()")
_SPACES = re.compile(r"\s+")
_SESSION = re.compile(r"(?<=[?&])(?:s|sid|PHPSESSID)=[0-9a-z,-]{26,40}(?:[&;]|$)")


class Ancestors:
    """Finds which of some elements is a node's nearest ancestor. All searches together take linear time."""

    def __init__(self, elements: Iterable[LexborNode]) -> None:
        self._innermost: dict[int, int | None] = {element.mem_id: element.mem_id for element in elements}

    def around(self, node: LexborNode | None) -> int | None:
        """The `mem_id` of that element, which may be the node itself."""
        path = []
        while node is not None and node.mem_id not in self._innermost:
            path.append(node.mem_id)
            node = node.parent
        found = None if node is None else self._innermost[node.mem_id]
        self._innermost.update(dict.fromkeys(path, found))
        return found


def select(root: LexborNode, selector: str) -> list[LexborNode]:
    """The elements that match, each once. The parser repeats an element for each selector of a list that matches."""
    found = root.css(_BARE_FUNCTION.sub("*", selector))
    return list({node.mem_id: node for node in found}.values())


def printable(text: str) -> str:
    """The text without control characters, and with one space for each run of white space."""
    return _SPACES.sub(" ", _CONTROLS.sub("", text))


def attribute(node: LexborNode | None, *names: str) -> str:
    """The first of these attributes that has a value."""
    return printable(next(filter(None, map(node.attributes.get, names)), "")).strip() if node else ""


def member_id(link: LexborNode | None) -> int:
    """The id in a link to a profile on phpBB, or 0."""
    found = re.search(r"[?&](?:u|author_id)=([0-9]{1,15})\b", attribute(link, "href"))
    return int(found[1]) if found else 0


def exact_time(written: str) -> int | None:
    """Read a Unix time in seconds or milliseconds, or an ISO time with its zone. None for anything else."""
    if re.fullmatch("[0-9]{9,10}|[0-9]{12,13}", written):
        return int(written) // (1000 if len(written) > 10 else 1)
    try:
        moment = datetime.fromisoformat(written)
        return int(moment.timestamp()) if moment.tzinfo else None
    except (ValueError, OverflowError):
        return None


def joined(base: str, link: str) -> str:
    """A link's absolute address, without the session id that some forums add: that would expire, and is a secret."""
    try:
        url = urljoin(base, printable(link)).partition("#")[0]
    except ValueError:
        return ""
    return _SESSION.sub("", url).rstrip("?&")
