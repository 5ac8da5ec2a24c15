"""Read the HTML of a private message, in which a forum has marked quotes and styles in its own way."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from mailbot.channels.forum.topic.markup import attribute
from mailbot.read import read_html
from mailbot.read.mail import Mail
from mailbot.store.messages import Stored

_TOKEN = re.compile(r"\(mailbot ([0-9a-f]{12})\)")
# What the forum has added to the writer's words: a quote's heading, the bar above code, and previews.
_ADDED = "blockquote > div > cite, aside.quote > .title, .codebox > p, .mention-status, .lightbox-wrapper .meta"
_STYLES = {
    ".bbcode-s, [class*=strike i]": "text-decoration: line-through",
    ".bbcode-b": "font-weight: bold",
    "[class*=spoil i]": "display: none",
}


def read_body(message: Stored) -> Mail:
    is_reply = message.subject.lower().startswith(("re:", "fwd:"))
    return replace(read_html(_plainer(message.body)).without_keys(), subject=message.subject, is_reply=is_reply)


def _plainer(markup: str) -> str:
    page = LexborHTMLParser(_TOKEN.sub("", markup))
    for node in reversed(page.css(_ADDED)):
        node.decompose()
    for preview in reversed(page.css("aside.onebox")):
        preview.replace_with(f" {preview.attributes.get('data-onebox-src') or ''} ")
    for smiley in page.css("img.smilies, img.emoji"):
        smiley.replace_with(_as_typed(attribute(smiley, "alt")))
    for link in page.css("a[class^=postlink][href]"):  # phpBB shortens a long address, and one of its own
        address, shown = attribute(link, "href"), link.text(deep=False)
        if " ... " in shown or (shown and address.endswith(f"/{shown}")):
            link.replace_with(address)
    for selector, style in _STYLES.items():
        for node in page.css(selector):
            node.attrs["style"] = style
    return page.html or ""


def _as_typed(smiley: str) -> str:
    """Discourse keeps an emoji's name, whose words would be read as part of an order."""
    from rich.emoji import Emoji

    return Emoji.replace(smiley.replace(":slight_smile:", ":slightly_smiling_face:"))


def tokens_in(markup: str) -> set[str]:
    """The tokens of the bot's messages that this one quotes."""
    return set(_TOKEN.findall(markup))
