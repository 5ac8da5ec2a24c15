"""The bot's plain text as HTML, for the site. It is in Python since a page may hold hundreds of these."""

import re

from markupsafe import Markup, escape

from mailbot.render.blocks import OWN, blocks, spans

_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_WRAPPERS = {
    "heading": ("<h3>", "", "</h3>"),
    "list": ("<ul><li>", "</li><li>", "</li></ul>"),
    "quote": ("<blockquote>", "<br>", "</blockquote>"),
    "verbatim": ('<pre data-copy tabindex="0">', "\n", "</pre>"),
}


def prose(text: str) -> Markup:
    parts = []
    for kind, lines in blocks(text):
        if kind != "buttons":
            opening, between, closing = _WRAPPERS.get(kind, ("<p>", "<br>", "</p>"))
            shown = map(_inline, lines) if kind in ("paragraph", "list") else map(escape, lines)
            parts.append(opening + between.join(shown).replace(OWN, "") + closing)
    return Markup("".join(parts))


def _inline(line: str) -> Markup:
    bold, link = Markup("<b>{}</b>"), Markup('<a href="{}">{}</a>')
    return Markup().join(
        bold.format(span.text) if span.bold else link.format(span.link, span.text) if span.link else span.text
        for span in spans(line)
    )


def said(text: str) -> Markup:
    """Someone's own words, with their line breaks, and in bold what they have marked so."""
    return Markup(_BOLD.sub(r"<b>\1</b>", str(escape(text))).replace("\n", "<br>"))
