"""Find the new writing among quotes and signatures.

A marked quote ("> " or a blockquote) shows where it ends, so writing below it is kept. An unmarked quote does not, so
everything below its attribution, rule or header block is left out. It is better to ask the sender needlessly than to
take an old order for a new one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, takewhile

from mailbot.read import dividers, phrases
from mailbot.read.attributions import attribution_start, has_date, has_day_and_time, is_senders_own, may_end_attribution
from mailbot.read.limits import OverLimit
from mailbot.read.lines import (
    BLANK,
    MAX_SKIPPED,
    UNREAD,
    BodyLine,
    SkipKind,
    Skipped,
    lines_of,
    quoted_line,
    skipped,
    without_typed_markup,
)

_QUOTE_MARKS = (">", "＞", "| ")
_TITLES = tuple(title for title in phrases.ORIGINAL if " " in title)
_WRAP_COLUMN = 76
# Limits on the text outside marked quotes, and above the first unmarked quote:
MOST_LINES, MOST_CHARACTERS = 8_000, 100_000
MOST_NEAR_ATTRIBUTIONS = 200  # lines with a final colon or an address, which are slow to test for an attribution
_LONGEST_QUOTE = 2000  # lines, which is more than any talk may hold

Verdicts = list[SkipKind | None]  # for each line, why it is left out, or None if it is kept


@dataclass(frozen=True)
class Writing:
    text: str
    left_out: tuple[Skipped, ...]
    with_quotes: str = ""  # the text and the quotes that its writer put inside it, if there are any
    has_other_quotes: bool = False
    indented: tuple[str, ...] = ()
    too_long: bool = False  # it was over a limit, so none of it was read


def new_writing(text: str) -> tuple[str, tuple[Skipped, ...]]:
    """What the sender newly wrote in a plain text, and what was left out."""
    writing = writing_in(lines_of(text))
    return writing.text, writing.left_out


def writing_in(lines: Sequence[BodyLine]) -> Writing:
    left_out: list[Skipped] = []
    verdicts = _marked_quotes(lines)
    marked = list(verdicts)
    try:
        _leave_out_quotes(lines, verdicts)
    except OverLimit:
        return Writing("", (), too_long=True)
    _leave_out_signatures(lines, verdicts)
    inner = _inner_quotes(lines, marked, verdicts)
    new = (_as_quote(line) if n in inner else BLANK if verdicts[n] else line for n, line in enumerate(lines))
    kept = list(without_typed_markup(new, left_out))
    if any(verdicts):
        written = (pair for pair in zip(verdicts, lines, strict=True) if pair[1].bare)
        for kind, run in islice(groupby(written, key=lambda pair: pair[0]), 2 * MAX_SKIPPED):
            if kind:
                left_out.append(skipped(kind, " ".join(line.bare for _, line in islice(run, 5))))
    return Writing(
        _joined(BLANK if line.skip else line for line in kept),
        tuple(left_out[:MAX_SKIPPED]),
        _joined(kept) if any(line.skip for line in kept) else "",
        any(kind == "quote" and n not in inner and lines[n].bare for n, kind in enumerate(verdicts)),
        tuple(line.bare for line in kept if line.indented),
    )


def _joined(lines: Iterable[BodyLine]) -> str:
    kept: list[str] = []
    for line in lines:
        if line.bare:
            kept.append(line.text)
        elif kept and kept[-1]:
            kept.append("")
    return "\n".join(kept).strip()


def _inner_quotes(lines: Sequence[BodyLine], marked: Verdicts, verdicts: Verdicts) -> set[int]:
    """The indexes of the lines that the sender has quoted on purpose, as part of the new writing.

    Such a quote has new writing above it, and either more below or a colon that leads into it. A quote under a client's
    attribution, with a date or an address, is not one: it is the mail that is being answered.
    """
    own = [n for n, line in enumerate(lines) if line.bare and not verdicts[n]]
    inner = set[int]()
    for above, below in pairwise((*own, len(lines))):
        run = [n for n in range(above + 1, below) if lines[n].bare] if below > above + 1 else []
        typed = 1 if run and not marked[run[0]] and _is_typed_attribution(lines[run[0]].bare) else 0
        plain = takewhile(lambda n: marked[n] == verdicts[n] == "quote" and not lines[n].ends_writing, run[typed:])
        if (quoted := list(plain)) and (below < len(lines) or typed or lines[above].bare.endswith(":")):
            inner.update(run[:typed], quoted[:_LONGEST_QUOTE])
    return inner


def _is_typed_attribution(bare: str) -> bool:
    return bare.endswith(":") and not has_date(bare) and "@" not in bare and not dividers.titled_rule(bare)


def _as_quote(line: BodyLine) -> BodyLine:
    return quoted_line(line.text if line.skip or not line.bare.startswith(_QUOTE_MARKS) else line.bare.lstrip(">＞| "))


def _marked_quotes(lines: Sequence[BodyLine]) -> Verdicts:
    verdicts: Verdicts = [line.skip or ("quote" if line.bare.startswith(_QUOTE_MARKS) else None) for line in lines]
    for index in range(1, len(lines) - 1):
        if verdicts[index - 1] and verdicts[index + 1] and not verdicts[index]:
            verdicts[index] = "quote" if _is_overflow(lines[index - 1], lines[index]) else None
    return verdicts


def _is_overflow(above: BodyLine, line: BodyLine) -> bool:
    """Whether a line inside a quote is the end of the one above, which a client wrapped without marking it."""
    if above.skip or not line.bare or above.bare.endswith((".", "?", "!", ":")):
        return False
    return len(above.text) <= _WRAP_COLUMN + 4 and len(above.text) + len(line.bare.partition(" ")[0]) >= _WRAP_COLUMN


def _leave_out_quotes(lines: Sequence[BodyLine], verdicts: Verdicts) -> None:
    """Leave out each attribution, and everything from the first unmarked quote on. May raise OverLimit."""
    floor = own = characters = near = 0
    for index, line in enumerate(lines):
        if line.ends_writing:
            _leave_out_rest(lines, verdicts, index, line.skip or "quote")
            return
        if line is UNREAD:
            raise OverLimit("lines")
        if not line.bare:
            continue
        if verdicts[index] and not _closes_address(lines, verdicts, index):
            floor = index + 1
            continue
        own, characters = own + 1, characters + len(line.text)
        if own > MOST_LINES or characters > MOST_CHARACTERS or near > MOST_NEAR_ATTRIBUTIONS:
            raise OverLimit("lines")
        if dividers.starts_header_block(lines, index):
            _leave_out_rest(lines, verdicts, _top_of_block(lines, index, floor), "quote")
            return
        kind = dividers.titled_rule(line.bare)
        if not (kind or may_end_attribution(line.bare)):
            continue
        near += 1
        start = index if kind else attribution_start(lines, index, floor)
        if start is None:
            continue
        if not kind and start == index and is_senders_own(line.bare):
            start = index + 1
        if not _marked_quote_follows(lines, verdicts, index, after_rule=kind == "quote"):
            _leave_out_rest(lines, verdicts, start, kind or "quote")
            return
        verdicts[start : index + 1] = [kind or "quote"] * (index + 1 - start)
        floor = index + 1


def _top_of_block(lines: Sequence[BodyLine], start: int, floor: int) -> int:
    """Where a header block really begins. Some clients put a title, the subject and the date above its fields."""
    for top in range(max(floor, start - 3), start):
        if all(line.bare for line in lines[top:start]) and lines[top].bare.lower().startswith(_TITLES):
            return top
    above = lines[start - 1].bare if start > floor else ""
    return start - 1 if has_day_and_time(above[:500]) and "[" in above else start


def _closes_address(lines: Sequence[BodyLine], verdicts: Verdicts, index: int) -> bool:
    """Whether a line's ">" is no quote mark, but the end of an address in a wrapped attribution."""
    if not index or verdicts[index - 1] or lines[index].skip or not lines[index].bare.endswith(":"):
        return False
    return "@" in lines[index - 1].bare and not has_date(lines[index].bare) and len(lines[index].bare) < 40


def _marked_quote_follows(lines: Sequence[BodyLine], verdicts: Verdicts, index: int, after_rule: bool) -> bool:
    for below in range(index + 1, len(lines)):
        if verdicts[below] == "quote":
            return True
        if lines[below].bare:
            # If an attribution follows the rule, the caller decides when it reaches that line.
            return after_rule and attribution_start(lines, below, below) is not None
    return False


def _leave_out_rest(lines: Sequence[BodyLine], verdicts: Verdicts, start: int, kind: SkipKind) -> None:
    while start and not verdicts[start - 1] and (not lines[start - 1].bare or _is_divider(lines[start - 1].bare)):
        start -= 1
    verdicts[start:] = [kind] * (len(lines) - start)


def _is_divider(bare: str) -> bool:
    return dividers.is_rule(bare) or (bare.startswith("----") and bare.endswith("----"))


def _leave_out_signatures(lines: Sequence[BodyLine], verdicts: Verdicts) -> None:
    """A signature runs from "--" to the next quote, or from "Sent from my ..." to the end of its paragraph."""
    after_mark = after_client_line = False
    for index, line in enumerate(lines):
        if verdicts[index] in ("quote", "forward"):
            after_mark = after_client_line = False
        elif not line.bare:
            after_client_line = False
        else:
            after_mark = after_mark or dividers.is_signature_mark(line.bare)
            after_client_line = after_client_line or dividers.is_client_signature(line.bare)
            if after_mark or after_client_line:
                verdicts[index] = "signature"
