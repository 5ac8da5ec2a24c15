"""Read the HTML of a private message, in which a forum has marked quotes and styles in its own way."""

import re

from selectolax.lexbor import LexborHTMLParser

from mailbot.read import read_html
from mailbot.read.mail import Mail

_TOKEN = re.compile(r"\(mailbot ([0-9a-f]{12})\)")
# What the forum has added to the writer's words: a quote's heading, the bar above code, and previews.
_ADDED = "blockquote > div > cite, aside.quote > .title, .codebox > p, .mention-status, .lightbox-wrapper .meta"
_STYLES = {
    ".bbcode-s, [class*=strike i]": "text-decoration: line-through",
    ".bbcode-b": "font-weight: bold",
    "[class*=spoil i]": "display: none",
}


def read_body(markup: str) -> Mail:
    page = LexborHTMLParser(_TOKEN.sub("", markup))
    for node in reversed(page.css(_ADDED)):
        node.decompose()
    for preview in reversed(page.css("aside.onebox")):
        preview.replace_with(f" {preview.attributes.get('data-onebox-src') or ''} ")
    for smiley in page.css("img.smilies, img.emoji"):
        smiley.replace_with(smiley.attributes.get("alt") or "")
    for link in page.css("a.postlink[href]"):
        if " ... " in link.text(deep=False):  # phpBB shortens a long address
            link.replace_with(link.attributes["href"] or "")
    for selector, style in _STYLES.items():
        for node in page.css(selector):
            node.attrs["style"] = style
    return read_html(page.html or "")


def tokens_in(markup: str) -> set[str]:
    """The tokens of the bot's messages that this one quotes."""
    return set(_TOKEN.findall(markup))
