"""Turn a post's HTML into its author's own words: once as plain text, and once with the marks that a vote can have."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from selectolax.lexbor import LexborNode

from mailbot.channels.forum.topic.engines import BESIDE_A_NAME, BOLD, MENTION, UNREAD, VOTE_TAG
from mailbot.channels.forum.topic.markup import attribute, printable, select
from mailbot.channels.forum.topic.visibility import Appearance, appearance_of
from mailbot.read.lines import lines_of, without_typed_markup
from mailbot.read.markup import is_transparent

_BLOCKS = frozenset(
    """p div ul ol dl dt dd table caption h1 h2 h3 h4 h5 h6 hr center blockquote aside details fieldset pre section
    article header footer figure figcaption""".split()
)
# Control characters stand for the markup while a post is read. `printable` takes them out of the post's own text.
_BOLD, _END_BOLD, _TAG, _END_TAG, _ROW, _CELL, _NUMBER = _SIGNS = "\x01\x02\x03\x04\x05\x06\x07"
_NO_SIGNS = dict.fromkeys(map(ord, _SIGNS))
_IN_BOLD = re.compile(f"{_BOLD}([^{_END_BOLD}]*){_END_BOLD}")
_IN_A_TAG = re.compile(f"{_TAG}([^{_END_TAG}]*){_END_TAG}")
_BOLD_MENTION = re.compile(f"@{_BOLD}([^{_BOLD}{_END_BOLD}]*){_END_BOLD}")
_ITEM_NUMBER = re.compile(f"{_NUMBER}[0-9]+\\. ?")
_TYPED_COLOUR = re.compile(r"\[colou?r=([^\[\]]{1,80})\]|\[/colou?r\]", re.I)
_NAMES_ITS_VERB = re.compile(r"(?i)(?:##)? ?(un)?vote\b:?")


@dataclass(frozen=True, slots=True)
class _Inherited:
    appearance: Appearance
    bold: bool = False
    mention: bool = False


class TextReader:
    """Reads the bodies and names under one root. It runs its selectors once, for all of them."""

    def __init__(self, root: LexborNode, also_unread: str, posts: Iterable[LexborNode] = ()) -> None:
        """A post ends where one of `posts` begins, since a tag that is left open puts the next post inside it."""

        def marked(*selectors: str) -> set[int]:
            return {node.mem_id for selector in selectors for node in select(root, selector)}

        others = {post.mem_id for post in posts}
        self._unread, self._beside_a_name = marked(UNREAD, also_unread) | others, marked(BESIDE_A_NAME) | others
        self._bold, self._tags, self._mentions = marked(BOLD), marked(VOTE_TAG), marked(MENTION)

    def words(self, *bodies: LexborNode) -> tuple[str, str]:
        """The text as it reads, and the same with bold, vote tags and list numbers as a player would type them."""
        written = "\n".join(self._written(body, self._unread) for body in bodies)
        written = _BOLD_MENTION.sub(r"@\1", _in_rows(_without_typed_transparency(written)))
        marked = _IN_BOLD.sub(_starred, _IN_A_TAG.sub(_tagged, written.replace(_NUMBER, "")))
        own = without_typed_markup(lines_of(marked), [])  # a forum shows unknown or mistyped tags as text
        return _tidy(_ITEM_NUMBER.sub("", written)), _tidy("\n".join(line.text for line in own if not line.skip))

    def name(self, element: LexborNode) -> str:
        if element.tag == "meta":
            return attribute(element, "content")
        return printable(self._written(element, self._beside_a_name)).strip()

    def _written(self, top: LexborNode, unread: set[int]) -> str:
        pieces: list[str] = []
        numbers: dict[int, int] = {}  # of the items in numbered lists
        # A stack in place of recursion, since the author chooses the depth of the nesting.
        waiting: list[tuple[LexborNode, _Inherited] | str] = [(top, _Inherited(Appearance()))]
        while waiting:
            if isinstance(step := waiting.pop(), str):
                pieces.append(step)
                continue
            node, inherited = step
            if node.is_text_node:
                pieces.append(" " if inherited.appearance.hides_text else printable(node.text_content or ""))
            elif node.is_element_node:
                attributes, is_top = node.attributes, node.mem_id == top.mem_id
                opening, closing = _edges(node, attributes.get("style") or "", numbers, inherited.mention)
                if node.mem_id in unread and not is_top:
                    pieces.append("\n\n" if opening == "\n" else closing or ("" if inherited.mention else " "))
                    continue
                if not is_top:  # the body's own style is ignored: a forum hides the posts of an ignored member
                    appearance = appearance_of(node.tag or "", attributes, inherited.appearance)
                    inherited = _Inherited(
                        appearance, inherited.bold, inherited.mention or node.mem_id in self._mentions
                    )
                if node.mem_id in self._tags:
                    opening, closing, inherited = _TAG, _END_TAG, replace(inherited, bold=True)
                elif node.mem_id in self._bold and not (inherited.bold or inherited.mention):
                    opening, closing, inherited = opening + _BOLD, _END_BOLD + closing, replace(inherited, bold=True)
                if address := _cloudflare_address(node, attributes):
                    pieces += [opening, " " if inherited.appearance.hides_text else address, closing]
                    continue
                if node.tag == "ol":
                    numbers |= _item_numbers(node)
                pieces.append(opening)
                waiting += [closing, *[(child, inherited) for child in node.iter(include_text=True)][::-1]]
        return "".join(pieces)


def _edges(node: LexborNode, style: str, numbers: dict[int, int], in_a_mention: bool) -> tuple[str, str]:
    """What to write before and after an element's text, to separate it from its neighbours."""
    if node.tag == "br":
        return "", "\n"
    if node.tag in ("li", "tr"):
        return _ROW + (f"{_NUMBER}{numbers[node.mem_id]}.{_CELL}" if node.mem_id in numbers else ""), _ROW
    if node.tag in ("td", "th"):
        return _CELL, _CELL
    if node.tag in _BLOCKS and "inline" not in style:
        return "\n", "\n"
    return " " if node.tag == "img" and not in_a_mention else "", ""


def _item_numbers(numbered: LexborNode) -> dict[int, int]:
    start = attribute(numbered, "start")[:9]
    items = (child.mem_id for child in numbered.iter() if child.tag == "li")
    return dict(zip(items, count(int(start) if start.isdecimal() else 1)))


def _cloudflare_address(node: LexborNode, attributes: dict[str, str | None]) -> str:
    """Cloudflare replaces whatever looks like a mail address by its bytes, each XORed with the first."""
    if "__cf_email__" not in (attributes.get("class") or "") and "data-cfemail" not in attributes:
        return ""
    links = (attribute(link, "href").partition("email-protection#")[2] for link in (node, node.parent))
    try:
        key, *scrambled = bytes.fromhex(attributes.get("data-cfemail") or next(filter(None, links), ""))
    except ValueError:
        return ""
    return printable(bytes(byte ^ key for byte in scrambled).decode(errors="replace"))


def _in_rows(written: str) -> str:
    """Put each list item and table row on one line, even if its cells hold paragraphs."""
    rows = (" ".join(filter(None, map(str.strip, row.split(_CELL)))) for row in written.split(_ROW))
    return "\n".join(filter(None, rows))


def _without_typed_transparency(written: str) -> str:
    """Take out the text in a [color=transparent] that the forum has left as it was typed."""
    tags = list(_TYPED_COLOUR.finditer(written))
    opened: list[re.Match[str]] = []
    paired: list[re.Match[str]] = []
    for tag in tags:
        if tag[1]:
            opened.append(tag)
        elif opened:
            paired += [opened.pop(), tag]
    pieces, hiding, position = [], [False], 0
    for tag in sorted(paired, key=re.Match.start):
        text, position = written[position : tag.start()], tag.end()
        pieces.append(re.sub(f"[^\n{_SIGNS}]+", " ", text) if hiding[-1] else text)
        if tag[1]:
            hiding.append(is_transparent(tag[1].strip("\"' ")))
        else:
            hiding.pop()
        pieces.append(tag[0])
    return "".join(pieces) + written[position:]


def _tagged(tag: re.Match[str]) -> str:
    """Write a forum's vote tag as [vote]Nora[/vote]. Its text may or may not have the verb, or may all be hidden."""
    said = " ".join(tag[1].replace("[", " ").replace("]", " ").split())
    if tag[1] and not said:
        return " "
    verb = _NAMES_ITS_VERB.match(said)
    word = "unvote" if verb and verb[1] else "vote"
    return f"[{word}]{said[verb.end() if verb else 0 :].strip()[:100]}[/{word}]"


def _starred(bold: re.Match[str]) -> str:
    return "\n".join(
        line.replace(own, f"**{own}**", 1) if (own := line.strip()) else line for line in bold[1].split("\n")
    )


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.bare for line in lines_of(text.translate(_NO_SIGNS)))).strip()
