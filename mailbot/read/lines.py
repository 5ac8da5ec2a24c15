"""The lines of a mail's or a post's body, and the quotes and strikes that people type in them: [quote], [s] and ~~."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

MAX_SKIPPED = 100  # entries in a list of what was not read
_PREVIEW = 80
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffc]")
_DECORATION = re.compile(r"\[/?color\b[^\[\]]{0,40}\]|[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069]", re.I)
_LABEL = re.compile(r"[^:<@]{1,60}(?<!\d):\s+\S")
_FREE_TEXT_ORDER = re.compile(r"(?:as [^:]{1,40}: *)?(?:say|team|story|message|msg|tell|whisper)\b", re.I)
SkipKind = Literal["quote", "signature", "forward", "attachment", "struck", "hidden"]
_TAG = re.compile(r"\[(/?)(quote|strike|del|s)(?:=([^\[\]]{0,200})| [^\[\]]{0,200})?\]", re.I)
_STRUCK = re.compile(r"~~[^~]+~~|(?:[^\u0336]\u0336)+")
_MARKUP = re.compile(r"\[|~~|\u0336")  # how a tag or a strike begins


@dataclass(frozen=True)
class Skipped:
    """A part of a mail that is not the sender's new writing."""

    kind: SkipKind
    text: str  # its beginning, or an attachment's name


@dataclass(frozen=True, slots=True)
class BodyLine:
    """Plain text and HTML are both reduced to these, before quotes are looked for."""

    text: str  # with its colour marks
    bare: str  # what the eye sees: no marks, no invisible characters, single spaces
    skip: SkipKind | None = None  # why this is not new writing, if its markup has already shown that
    ends_writing: bool = False  # an unmarked quote starts here, so everything below counts as quoted
    indented: bool = False  # with an editor's toolbar, which some people use to mark a quote


BLANK = BodyLine("", "")
UNREAD = BodyLine("", "")  # stands for the text beyond a limit, which is harmless inside an unmarked quote


def line_of(text: str) -> BodyLine:
    text = _CONTROLS.sub("", text).replace("\xa0", " ").rstrip()
    bare = " ".join(_DECORATION.sub("", text).split())
    return BodyLine(text, bare) if text else BLANK


def quoted_line(text: str) -> BodyLine:
    """A quote as one line with "> " marks. It keeps its place, so that talk can be passed on with its quotes."""
    quote = "\n".join(f"> {line}".rstrip() for line in _DECORATION.sub("", text).strip().split("\n"))
    return BodyLine(quote, quote, "quote")


def lines_of(text: str) -> list[BodyLine]:
    return [line_of(line) for line in text.splitlines()]


def skipped(kind: SkipKind, text: str) -> Skipped:
    words = _CONTROLS.sub("", text.lstrip()[: 10 * _PREVIEW]).split()
    return Skipped(kind, " ".join(words)[:_PREVIEW])


def is_labelled(bare: str) -> bool:
    """Whether a line has the form `label: words`, as an order that carries free text has."""
    return _LABEL.match(bare) is not None


def carries_free_text(bare: str) -> bool:
    """Whether a line is an order whose words are passed on unchanged, such as "say: ..." or "tell Nora: ..."."""
    return ":" in bare and _FREE_TEXT_ORDER.match(bare) is not None


def without_typed_markup(lines: Iterable[BodyLine], left_out: list[Skipped]) -> Iterator[BodyLine]:
    """Remove typed strikes, and put typed quotes on lines of their own. An order's free text keeps its markup."""
    depth, opened = 0, ""
    for line in lines:
        if line.skip or not (depth or (_MARKUP.search(line.bare) and not carries_free_text(line.bare))):
            yield line
            continue
        text, kept, quoted, position = line.text, [], [], 0
        quote_comes_first = depth > 0 or text.lstrip().startswith("[")
        for tag in _TAG.finditer(text):
            name = tag[2].lower()
            is_plural = name == "s" and text[tag.start() - 1 : tag.start()].isalpha()  # "vote[s]"
            if not depth and not tag[1] and not is_plural:
                kept.append(text[position : tag.start()])
                if len(left_out) < MAX_SKIPPED:
                    inside = text[tag.end() : tag.end() + 80].partition("[/")[0]
                    left_out.append(skipped("quote" if name == "quote" else "struck", inside))
                depth, opened, position = 1, name, tag.end()
                if name == "quote" and (author := (tag[3] or "").strip("\"' ")):
                    quoted.append(f"{author}: ")
            elif depth and name == opened:
                depth += -1 if tag[1] else 1
                if name == "quote":
                    quoted.append(text[position : tag.start()] + " ")
                position = tag.end()
        if depth and opened == "quote":
            quoted.append(text[position:])
        text = "".join(kept) + ("" if depth else text[position:])
        left_out.extend(skipped("struck", struck[0]) for struck in islice(_STRUCK.finditer(text), MAX_SKIPPED))
        own, quote = line_of(_STRUCK.sub("", text)), "".join(quoted).strip()
        both = [quoted_line(quote), *([own] if own.bare else [])] if quote else [own]
        yield from both if quote_comes_first else reversed(both)
