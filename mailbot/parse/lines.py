"""The lines that plain text and HTML are both reduced to before quotes are looked for."""

import re
from dataclasses import dataclass
from typing import Literal

MAX_SKIPPED = 100  # entries in a list of what was not read
_PREVIEW = 80
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffc]")
_DECORATION = re.compile(r"\[/?color\b[^\[\]]{0,40}\]|[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069]", re.I)
_LABEL = re.compile(r"[^:<@]{1,60}(?<!\d):\s+\S")
_FREE_TEXT_ORDER = re.compile(r"(?:as [^:]{1,40}: *)?(?:say|team|story|message|msg|tell|whisper)\b", re.I)
SkipKind = Literal["quote", "signature", "forward", "attachment", "struck", "hidden"]


@dataclass(frozen=True)
class Skipped:
    """A part of a mail that is not the sender's new writing."""

    kind: SkipKind
    text: str  # its beginning, or an attachment's name


@dataclass(frozen=True, slots=True)
class Line:
    text: str  # with its colour marks
    bare: str  # what the eye sees: no marks, no invisible characters, single spaces
    skip: SkipKind | None = None  # set where markup has already shown that this is not new writing
    ends_writing: bool = False  # an unmarked quote starts here, so nothing below can be told from it
    indented: bool = False  # with a toolbar, as people also mark a quote


BLANK = Line("", "")
UNREAD = Line("", "")  # stands for all that lay beyond a limit, which matters only if no quote has begun by then


def line_of(text: str) -> Line:
    if text.isascii() and text.isprintable() and "[" not in text:  # as nearly every line is
        return Line(text, " ".join(text.split())) if (text := text.rstrip()) else BLANK
    text = _CONTROLS.sub("", text).replace("\xa0", " ").rstrip()
    bare = " ".join(_DECORATION.sub("", text).split())
    return Line(text, bare) if text else BLANK


def quoted_line(text: str) -> Line:
    """A quote that is kept in its place, for talk that it may stand in."""
    quote = "\n".join(f"> {line}".rstrip() for line in _DECORATION.sub("", text).strip().split("\n"))
    return Line(quote, quote, "quote")


def lines_of(text: str) -> list[Line]:
    return [line_of(line) for line in text.splitlines()]


def skipped(kind: SkipKind, text: str) -> Skipped:
    words = _CONTROLS.sub("", text.lstrip()[: 10 * _PREVIEW]).split()
    return Skipped(kind, " ".join(words)[:_PREVIEW])


def is_labelled(bare: str) -> bool:
    """Whether a line has the form `label: words`, as an order that carries free text has."""
    return _LABEL.match(bare) is not None


def carries_free_text(bare: str) -> bool:
    """Whether a line is one of the orders whose words are passed on as they stand."""
    return ":" in bare and _FREE_TEXT_ORDER.match(bare) is not None
