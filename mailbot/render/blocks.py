"""Split a plain text into blocks, so that one template can also give HTML, BBCode and Markdown.

A line "== So ==" is a heading, "- " begins an item, "| " begins a line of someone's words, and lines between two of
"~~~" are to be copied as they are. All else is a paragraph. In forum markup, nobody's name or words can open a tag,
except in the host's own story.
"""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Literal, NamedTuple

BlockKind = Literal["heading", "list", "quote", "verbatim", "paragraph", "buttons", "own"]
FENCE = "~~~"
BUTTONS = "~~buttons~~"  # the line at which an HTML part has its buttons; the plain part leaves it out
OWN = "\u2063"  # invisible, and in no name. It begins each line of the host's story, which is posted unescaped.
_BYLINE = re.compile(r"(#\d+ )?\*(.+)\*( · .*)")
_LINK = re.compile(r"(#\d+) <(https?://[^\s<>\[\]()\"\\]+)>")
_OWN_LINK = re.compile(r"https?://[^\s<>\[\]()\"\\]+/(?:mw\.|join/)[0-9a-f]+")  # to a page of the site
# BBCode has no escape that all forums share, so brackets become their full-width forms.
_NO_TAGS = str.maketrans("[]<>~", "［］＜＞～")
_NO_TAGS_ON_PHPBB = {ord("["): "[\u200b"}  # there an invisible space is enough
_NO_MARKDOWN = {ord(char): f"\\{char}" for char in "\\`*_~|#$^"} | {ord(char): f"&#{ord(char)};" for char in "[]@"}
_NO_MARKDOWN |= {ord("<"): "&lt;", ord(">"): "&gt;", ord("&"): "&amp;"}
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=.)])")
# Discourse finds mentions, tags and emoji after it has undone the escapes, so a word joiner must break them up.
_FOUND_IN_TEXT = re.compile(r"(?<![^\W_])(?:@(?=\w)|#(?=[^\W\d])|:(?=[\w+-]+:))")
_ADDRESS = re.compile(r"(https?://[^\s<>\[\]()\"`\\]*[\w/=])")
_MENTION = re.compile(r"(?<![^\W_])@(?=\w)")
_LONGEST = 30_000  # characters; Discourse takes 32,000, and phpBB 60,000 once it has escaped them for HTML


class Block(NamedTuple):
    kind: BlockKind
    lines: list[str]


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    last: BlockKind | None = None
    for line in text.split("\n"):
        kind: BlockKind | None
        if line == FENCE:
            last = None if last == "verbatim" else "verbatim"
            if last:
                found.append(Block(last, []))
            continue
        if last == "verbatim":
            kind = last
        elif line == BUTTONS:
            kind = "buttons"
        elif line.startswith(OWN):
            kind, line = "own", line[1:]
        elif line.startswith("- "):
            kind, line = "list", line[2:]
        elif line == "|" or line.startswith("| "):
            kind, line = "quote", line[2:]
        elif line.startswith("== ") and line.endswith(" =="):
            kind, line, last = "heading", line[3:-3], None
        else:
            kind = "paragraph" if line else None
        if kind and kind != last:
            found.append(Block(kind, []))
        if kind:
            found[-1].lines.append(line)
        last = kind
    return found


class Span(NamedTuple):
    text: str
    bold: bool = False
    link: str = ""


def spans(line: str) -> list[Span]:
    """Split one of the bot's own lines into spans: "#3 *Rudi* · ..." is a byline, and "#17 <https://...>" a link."""
    if byline := _BYLINE.fullmatch(line):
        return [Span(byline[1] or ""), Span(byline[2], bold=True), Span(byline[3])]
    if _OWN_LINK.fullmatch(line):
        return [Span(line, link=line)]
    first, *rest = _LINK.split(line)
    linked = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return [Span(first), *(span for text, link, after in linked for span in (Span(text, link=link), Span(after)))]


def bbcode(text: str, *, on_phpbb: bool = False) -> str:
    parts, escapes = [], _NO_TAGS_ON_PHPBB if on_phpbb else _NO_TAGS
    for kind, raw in blocks(text):
        if kind == "verbatim":
            parts.append("[code]" + re.sub(r"(?i)\[(?=/code)", "［", "\n".join(raw)) + "[/code]")
            continue
        escaped = ("".join(_as_bbcode(span, escapes) for span in _spans(kind, line)) for line in raw)
        lines = raw if kind == "own" else list(escaped)
        if kind == "list":
            lines = ["[list]", *(f"[*]{line}" for line in lines), "[/list]"]
        joined, tag = "\n".join(lines), {"heading": "b", "quote": "quote"}.get(kind)
        parts.append(f"[{tag}]{joined}[/{tag}]" if tag else joined)
    return "\n\n".join(parts)


def markdown(text: str) -> str:
    parts = []
    for kind, raw in blocks(text):
        lines = ["".join(_as_markdown(span, kind == "quote") for span in _spans(kind, line.strip())) for line in raw]
        lines = [_OPENS_A_BLOCK.sub(r"\1\\\2", line) for line in lines]
        if kind == "own":
            parts.append(_MENTION.sub("@\u2060", "\n".join(raw)))
        elif kind == "verbatim":
            fence = "`" * max((3, *(len(ticks) + 1 for line in raw for ticks in re.findall("`+", line))))
            parts.append("\n".join((fence, *raw, fence)))
        elif kind == "list":
            parts.append("\n".join(f"- {line}" for line in lines))
        elif kind == "quote":
            parts.append("  \n".join(f"> {line}" for line in lines))
        else:
            parts.append(f"**{lines[0]}**" if kind == "heading" else "  \n".join(lines))
    return "\n\n".join(parts)


def fits_a_forum(text: str) -> bool:
    return (
        len(text) <= _LONGEST // 8
        or max(len(markdown(text)), len(escape(bbcode(text, on_phpbb=True))) // 2 + 1000) <= _LONGEST
    )


def for_a_forum(text: str) -> Iterator[str]:
    """Cut a text into pieces that each fit in one post or message, at paragraphs if possible."""
    if fits_a_forum(text):
        yield text
        return
    half = len(text) // 2
    cut = next((at for gap in ("\n\n", "\n") if (at := text.rfind(gap, 1, half)) > half // 2), half)
    first, rest = text[:cut], text[cut:].lstrip("\n")
    if first.split("\n").count(FENCE) % 2:
        first, rest = f"{first}\n{FENCE}", f"{FENCE}\n{rest}"
    elif text[cut] != "\n" and first.rpartition("\n")[2].startswith("| "):
        rest = f"| {rest}"
    yield from for_a_forum(first)
    yield from for_a_forum(rest)


def _spans(kind: BlockKind, line: str) -> list[Span]:
    return spans(line) if kind in ("paragraph", "list") else [Span(line)]


def _as_bbcode(span: Span, escapes: Mapping[int, str | int]) -> str:
    text = span.text.translate(escapes)
    return f"[b]{text}[/b]" if span.bold else f"[url={span.link}]{text}[/url]" if span.link else text


def _as_markdown(span: Span, is_quoted: bool) -> str:
    """An escape inside an address would become part of its link, so each is marked off. A quoted one is no link."""
    if span.link == span.text != "":
        return f"<{span.link}>"
    parts = _ADDRESS.split(span.text)
    parts[::2] = (_FOUND_IN_TEXT.sub("\\g<0>\u2060", words).translate(_NO_MARKDOWN) for words in parts[::2])
    parts[1::2] = (f"`{address}`" if is_quoted else f"<{address}>" for address in parts[1::2])
    text = "".join(parts)
    return f"**{text}**" if span.bold else f"[{text}]({span.link})" if span.link else text
