"""A plain text as forum markup, in which nobody's name or words can open a tag, but for the host's own story."""

import re

from mailbot.render.blocks import Kind, Span, blocks, spans

# BBCode has no escape that all forums share, so brackets become their wide twins.
_NO_TAGS = str.maketrans("[]<>~", "［］＜＞～")
_NO_MARKDOWN = {ord(char): f"\\{char}" for char in "\\`*_~|#$^"} | {ord(char): f"&#{ord(char)};" for char in "[]@"}
_NO_MARKDOWN |= {ord("<"): "&lt;", ord(">"): "&gt;", ord("&"): "&amp;"}
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=.)])")


def bbcode(text: str) -> str:
    parts = []
    for kind, raw in blocks(text):
        lines = raw if kind == "own" else ["".join(map(_as_bbcode, _spans(kind, line))) for line in raw]
        if kind == "list":
            lines = ["[list]", *(f"[*]{line}" for line in lines), "[/list]"]
        joined = "\n".join(lines)
        parts.append(
            f"[b]{joined}[/b]" if kind == "heading" else f"[quote]{joined}[/quote]" if kind == "quote" else joined
        )
    return "\n\n".join(parts)


def markdown(text: str) -> str:
    parts = []
    for kind, raw in blocks(text):
        lines = [_OPENS_A_BLOCK.sub(r"\1\\\2", "".join(map(_as_markdown, _spans(kind, line.strip())))) for line in raw]
        if kind == "own":
            parts.append("\n".join(raw))
        elif kind == "list":
            parts.append("\n".join(f"- {line}" for line in lines))
        elif kind == "quote":
            parts.append("  \n".join(f"> {line}" for line in lines))
        else:
            parts.append(f"**{lines[0]}**" if kind == "heading" else "  \n".join(lines))
    return "\n\n".join(parts)


def _spans(kind: Kind, line: str) -> list[Span]:
    return spans(line) if kind in ("paragraph", "list") else [Span(line)]


def _as_bbcode(span: Span) -> str:
    text = span.text.translate(_NO_TAGS)
    return f"[b]{text}[/b]" if span.bold else f"[url={span.link}]{text}[/url]" if span.link else text


def _as_markdown(span: Span) -> str:
    text = span.text.translate(_NO_MARKDOWN)
    return f"**{text}**" if span.bold else f"[{text}]({span.link})" if span.link else text
