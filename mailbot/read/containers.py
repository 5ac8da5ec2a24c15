"""The HTML elements in which each mail client puts a quote, a forward or a signature.

Three are missing on purpose, because the sender's own writing often ends up inside them: Thunderbird's moz-cite-prefix,
Apple's AppleMailSignature and Gmail's gmail_extra. Their text is judged as plain text is.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborNode

from mailbot.read.lines import SkipKind


@dataclass(frozen=True)
class Container:
    kind: SkipKind
    ends_writing: bool = False  # the quote follows the element, unmarked
    unsure: Literal["wrapper", "indent", "bare"] | None = None  # set if it may hold the sender's own text instead


_QUOTE, _FORWARD, _SIGNATURE = Container("quote"), Container("forward"), Container("signature")
_HEAD_OF_QUOTE = Container("quote", ends_writing=True)
WRAPPER = Container("quote", unsure="wrapper")  # a client's element for a quote, with no blockquote in it
INDENT = Container("quote", unsure="indent")
BARE_BLOCKQUOTE = Container("quote", unsure="bare")  # Thunderbird's indent, and some clients' quote

# By class, id or name, in lower case.
_NAMED = {
    "divrplyfwdmsg": _HEAD_OF_QUOTE,  # Outlook on the web and on phones
    "mail-editor-reference-message-container": _HEAD_OF_QUOTE,
    "olk_src_body_section": _HEAD_OF_QUOTE,  # Outlook for Mac
    "outlookmessageheader": _HEAD_OF_QUOTE,
    "stopspelling": _HEAD_OF_QUOTE,  # Hotmail
    "zwchr": _HEAD_OF_QUOTE,  # Zimbra
    "zmail_extra_hr": _HEAD_OF_QUOTE,  # Zoho
    "zmail_extra": _QUOTE,
    "yahoo_quoted": _QUOTE,
    "protonmail_quote": _QUOTE,
    "tutanota_quote": _QUOTE,
    "messagereplysection": _QUOTE,  # Spark
    "isreplycontent": _QUOTE,  # NetEase
    "ntes-mailmaster-quote": _QUOTE,
    "quote": _QUOTE,  # GMX
    "quoted-text": _QUOTE,
    "isforwardcontent": _FORWARD,
    "moz-forward-container": _FORWARD,  # Thunderbird
    "moz-signature": _SIGNATURE,
    "gmail_signature": _SIGNATURE,
    "gmail_signature_prefix": _SIGNATURE,
    "signature": _SIGNATURE,  # Outlook on the web, Fastmail
    "ms-outlook-mobile-signature": _SIGNATURE,
    "yahoo-signature": _SIGNATURE,
    "ymail_android_signature": _SIGNATURE,
    "protonmail_signature_block": _SIGNATURE,
    "zmail_signature_below": _SIGNATURE,
    "composer_signature": _SIGNATURE,  # Samsung
    "messagesignaturesection": _SIGNATURE,
    "_rc_sig": _SIGNATURE,  # Roundcube
}
_ATTRIBUTIONS = frozenset({"gmail_attr", "yahoo-quoted-begin"})
_ADDED_PREFIX = re.compile(r"^(?:x_|ydp[0-9a-f]{8}|yiv\d+)+")  # webmail editors add these to classes and ids
_BAR = re.compile(r"border(?:-left|-right|-inline-start)?(?:-style)?\s*:[^;]*\b(?:solid|dotted|dashed|double)")
_INDENTED = re.compile(r"margin|border[\w-]*\s*:\s*(?:none|0|medium)")
_OUTLOOK_RULE = re.compile(r"border-top: ?solid #(?:e1e1e1|b5c4df) 1(?:\.0)?pt", re.I)


def container(node: LexborNode, tag: str, attributes: Mapping[str, str | None]) -> Container | None:
    if attributes.get("type") == "cite":
        return _QUOTE
    if tag == "blockquote":
        return _blockquote(attributes)
    if not attributes:
        return None
    if _OUTLOOK_RULE.search(attributes.get("style") or ""):
        return _HEAD_OF_QUOTE
    words = " ".join(attributes.get(key) or "" for key in ("class", "id", "name")).lower().split()
    for name in dict.fromkeys(_ADDED_PREFIX.sub("", word) for word in words):
        if name in _NAMED:
            return WRAPPER if _NAMED[name] is _QUOTE and not _holds_a_quote(node) else _NAMED[name]
        if name in _ATTRIBUTIONS:
            return _QUOTE if _blockquote_follows(node) else Container(_kind_by_text(node), ends_writing=True)
        # Gmail puts answers between quotes inside this element, beside its blockquotes.
        if name == "gmail_quote" and not any(child.tag == "blockquote" for child in node.iter()):
            kind = _kind_by_text(node)
            return WRAPPER if kind == "quote" and not _holds_a_quote(node) else Container(kind)
    return None


def _blockquote(attributes: Mapping[str, str | None]) -> Container:
    """Tell a quote from a toolbar's indent. A quote has a bar down its side, or a client's class or id."""
    style = (attributes.get("style") or "")[:500].lower()
    names = " ".join(attributes.get(key) or "" for key in ("class", "id", "name")).lower()
    if attributes.get("cite") or _BAR.search(style) or (names.strip() and "indent" not in names):
        return _QUOTE
    return INDENT if "indent" in names or _INDENTED.search(style) else BARE_BLOCKQUOTE


def _holds_a_quote(node: LexborNode) -> bool:
    return node.css_first("blockquote, .gmail_attr, [type=cite], [name=quoted-content]") is not None


def _kind_by_text(node: LexborNode) -> SkipKind:
    return "forward" if node.text().lstrip().startswith("---") else "quote"


def _blockquote_follows(node: LexborNode) -> bool:
    if node.text().lstrip().startswith("---"):  # a forward, which may itself begin with a quote
        return False
    sibling = node.next
    for _ in range(10):
        if sibling is None or sibling.tag == "blockquote":
            break
        sibling = sibling.next
    return sibling is not None and sibling.tag == "blockquote"
