"""A plain text as forum markup, in which nobody's name or words can open a tag."""

import re

from mailbot.render.blocks import blocks

# BBCode has no escape that all forums share, so brackets become their wide twins.
_NO_TAGS = str.maketrans("[]<>~", "［］＜＞～")
_NO_MARKDOWN = {ord(char): f"\\{char}" for char in "\\`*_~|#$^"} | {ord(char): f"&#{ord(char)};" for char in "[]@"}
_NO_MARKDOWN |= {ord("<"): "&lt;", ord(">"): "&gt;", ord("&"): "&amp;"}
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=.)])")


def bbcode(text: str) -> str:
    parts = []
    for kind, raw in blocks(text):
        lines = [line.translate(_NO_TAGS) for line in raw]
        if kind == "list":
            lines = ["[list]", *(f"[*]{line}" for line in lines), "[/list]"]
        parts.append(f"[b]{lines[0]}[/b]" if kind == "heading" else "\n".join(lines))
    return "\n\n".join(parts)


def markdown(text: str) -> str:
    parts = []
    for kind, raw in blocks(text):
        lines = [_OPENS_A_BLOCK.sub(r"\1\\\2", line.strip().translate(_NO_MARKDOWN)) for line in raw]
        if kind == "list":
            parts.append("\n".join(f"- {line}" for line in lines))
        else:
            parts.append(f"**{lines[0]}**" if kind == "heading" else "  \n".join(lines))
    return "\n\n".join(parts)
