"""A post's own words, from its HTML: once as they read, and once with the marks that a vote can have."""

import re

from selectolax.lexbor import LexborNode

from mailbot.parse.writing.lines import lines_of
from mailbot.parse.writing.typed_markup import without_typed_markup
from mailbot.thread.forum.engines import BOLD, UNREAD, VOTE_TAG

_BLOCKS = frozenset("p div li ul ol tr table h1 h2 h3 h4 h5 h6 hr center blockquote aside details fieldset pre".split())
_SPACES = re.compile(r"\s+")
# Markup's own, which no post's text can hold: these are taken out of it.
_BOLD, _END_BOLD, _TAG, _END_TAG = _SIGNS = "\x01\x02\x03\x04"
_NO_SIGNS = dict.fromkeys(map(ord, _SIGNS))
_IN_BOLD, _IN_A_TAG = (
    re.compile(f"{_BOLD}([^{_END_BOLD}]*){_END_BOLD}"),
    re.compile(f"{_TAG}([^{_END_TAG}]*){_END_TAG}"),
)
_NAMES_ITS_VERB = re.compile(r"(?i)(?:##)? ?(un)?vote\b:?")


def own_words(body: LexborNode, also_unread: str) -> tuple[str, str]:
    written = _written(body, f"{UNREAD}, {also_unread}")
    marked = _IN_BOLD.sub(_starred, _IN_A_TAG.sub(_tagged, written))
    own = without_typed_markup(lines_of(marked), [])  # a forum shows the tags that it lacks, or that are mistyped
    return _tidy(written), _tidy("\n".join(line.text for line in own if not line.skip))


def _written(body: LexborNode, unread: str) -> str:
    skipped, bold, tags = ({node.mem_id for node in body.css(wanted)} for wanted in (unread, BOLD, VOTE_TAG))
    pieces: list[str] = []
    # A list in place of recursion, since the nesting is the author's to choose.
    waiting: list[tuple[LexborNode, bool] | str] = [(body, False)]
    while waiting:
        if isinstance(step := waiting.pop(), str):
            pieces.append(step)
            continue
        node, in_bold = step
        if node.is_text_node:
            pieces.append(_SPACES.sub(" ", (node.text_content or "").translate(_NO_SIGNS)))
        elif node.tag == "br":
            pieces.append("\n")
        elif node.is_element_node:
            is_block = node.tag in _BLOCKS and "inline" not in (node.attributes.get("style") or "")
            opening = closing = "\n" if is_block else " " if node.tag in ("td", "th", "img") else ""
            if node.mem_id in skipped and node.mem_id != body.mem_id:
                pieces.append(opening * 2 or " ")
                continue
            if node.mem_id in tags:
                opening, closing, in_bold = _TAG, _END_TAG, True
            elif node.mem_id in bold and not in_bold:
                opening, closing, in_bold = opening + _BOLD, _END_BOLD + closing, True
            pieces.append(opening)
            waiting += [closing, *[(child, in_bold) for child in node.iter(include_text=True)][::-1]]
    return "".join(pieces)


def _tagged(tag: re.Match[str]) -> str:
    """Some forums put the verb in the tag, and some only the name."""
    said = " ".join(tag[1].replace("[", " ").replace("]", " ").split())
    verb = _NAMES_ITS_VERB.match(said)
    word = "unvote" if verb and verb[1] else "vote"
    return f"[{word}]{said[verb.end() if verb else 0 :].strip()[:100]}[/{word}]"


def _starred(bold: re.Match[str]) -> str:
    return "\n".join(
        line.replace(own, f"**{own}**", 1) if (own := line.strip()) else line for line in bold[1].split("\n")
    )


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.bare for line in lines_of(text.translate(_NO_SIGNS)))).strip()
