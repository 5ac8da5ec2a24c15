"""Finds the new writing among quotes and signatures.

A marked quote shows where it ends, so writing below it is kept. An unmarked one does not, so everything below its
attribution, rule or header block is left out: a needless question is better than an old order given again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, takewhile

from mailbot.parse.lines import (
    BLANK,
    MAX_SKIPPED,
    UNREAD,
    Line,
    SkipKind,
    Skipped,
    lines_of,
    quoted_line,
    skipped,
    without_typed_markup,
)
from mailbot.read import dividers, phrases
from mailbot.read.attributions import attribution_start, has_date, has_day_and_time, is_senders_own, may_end_attribution

_QUOTE_MARKS = (">", "＞", "| ")
_TITLES = tuple(title for title in phrases.ORIGINAL if " " in title)
_WRAP_COLUMN = 76
# Outside marked quotes, and above the first that is not marked:
MOST_LINES, MOST_CHARACTERS = 8_000, 100_000
MOST_NEAR_ATTRIBUTIONS = 200  # lines that end in a colon or hold an address, and are slow to tell from one
_LONGEST_QUOTE = 2000  # lines, beyond which no talk could hold it

Verdicts = list[SkipKind | None]  # for each line, why it is left out


@dataclass(frozen=True)
class Writing:
    text: str
    left_out: tuple[Skipped, ...]
    with_quotes: str = ""  # the text and the quotes that its writer put inside it, if there are any
    has_other_quotes: bool = False
    indented: tuple[str, ...] = ()
    too_long: bool = False  # so none of it was read


def new_writing(text: str) -> tuple[str, tuple[Skipped, ...]]:
    """What the sender newly wrote in a plain text, and what was left out."""
    return sift(lines_of(text))


def sift(lines: Sequence[Line]) -> tuple[str, tuple[Skipped, ...]]:
    """The same, for lines that may have come from HTML."""
    writing = writing_in(lines)
    return writing.text, writing.left_out


def writing_in(lines: Sequence[Line]) -> Writing:
    left_out: list[Skipped] = []
    verdicts = _marked(lines)
    marked = list(verdicts)
    if not _leave_out_introduced(lines, verdicts):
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


def _joined(lines: Iterable[Line]) -> str:
    kept: list[str] = []
    for line in lines:
        if line.bare:
            kept.append(line.text)
        elif kept and kept[-1]:
            kept.append("")
    return "\n".join(kept).strip()


def _inner_quotes(lines: Sequence[Line], marked: Verdicts, verdicts: Verdicts) -> set[int]:
    """The lines of quotes that have new writing above them, and either more below or a colon that leads to them.

    One that a client introduces, with its date or address, is the mail that is answered.
    """
    own = [n for n, line in enumerate(lines) if line.bare and not verdicts[n]]
    inner = set[int]()
    for above, below in pairwise((*own, len(lines))):
        run = [n for n in range(above + 1, below) if lines[n].bare] if below > above + 1 else []
        typed = int(bool(run) and not marked[run[0]] and _is_typed_attribution(lines[run[0]].bare))
        plain = takewhile(lambda n: marked[n] == verdicts[n] == "quote" and not lines[n].ends_writing, run[typed:])
        if (quoted := list(plain)) and (below < len(lines) or typed or lines[above].bare.endswith(":")):
            inner.update(run[:typed], quoted[:_LONGEST_QUOTE])
    return inner


def _is_typed_attribution(bare: str) -> bool:
    return bare.endswith(":") and not has_date(bare) and "@" not in bare and not dividers.titled_rule(bare)


def _as_quote(line: Line) -> Line:
    return quoted_line(line.text if line.skip or not line.bare.startswith(_QUOTE_MARKS) else line.bare.lstrip(">＞| "))


def _marked(lines: Sequence[Line]) -> Verdicts:
    verdicts: Verdicts = [line.skip or ("quote" if line.bare.startswith(_QUOTE_MARKS) else None) for line in lines]
    for index in range(1, len(lines) - 1):
        if verdicts[index - 1] and verdicts[index + 1] and not verdicts[index]:
            verdicts[index] = "quote" if _is_overflow(lines[index - 1], lines[index]) else None
    return verdicts


def _is_overflow(above: Line, line: Line) -> bool:
    """Whether a line inside a quote is the end of the one above, which a client wrapped without marking it."""
    if above.skip or not line.bare or above.bare.endswith((".", "?", "!", ":")):
        return False
    return len(above.text) <= _WRAP_COLUMN + 4 and len(above.text) + len(line.bare.partition(" ")[0]) >= _WRAP_COLUMN


def _leave_out_introduced(lines: Sequence[Line], verdicts: Verdicts) -> bool:
    """Leaves out each attribution, and everything from the first quote that is not marked. False past a limit."""
    floor = own = characters = near = 0
    for index, line in enumerate(lines):
        if line.ends_writing:
            return _leave_out_rest(lines, verdicts, index, line.skip or "quote")
        if line is UNREAD:
            return False
        if not line.bare:
            continue
        if verdicts[index] and not _closes_address(lines, verdicts, index):
            floor = index + 1
            continue
        own, characters = own + 1, characters + len(line.text)
        if own > MOST_LINES or characters > MOST_CHARACTERS or near > MOST_NEAR_ATTRIBUTIONS:
            return False
        if dividers.starts_header_block(lines, index):
            return _leave_out_rest(lines, verdicts, _top_of_block(lines, index, floor), "quote")
        kind = dividers.titled_rule(line.bare)
        if not (kind or may_end_attribution(line.bare)):
            continue
        start, near = index if kind else attribution_start(lines, index, floor), near + 1
        if start is None:
            continue
        if not kind and start == index and is_senders_own(line.bare):
            start = index + 1
        if not _marked_quote_follows(lines, verdicts, index, after_rule=kind == "quote"):
            return _leave_out_rest(lines, verdicts, start, kind or "quote")
        verdicts[start : index + 1] = [kind or "quote"] * (index + 1 - start)
        floor = index + 1
    return True


def _top_of_block(lines: Sequence[Line], start: int, floor: int) -> int:
    """Some clients put a title, the subject and the date above the fields, with no labels."""
    for top in range(max(floor, start - 3), start):
        if all(line.bare for line in lines[top:start]) and lines[top].bare.lower().startswith(_TITLES):
            return top
    return (
        start - 1
        if start > floor and has_day_and_time(lines[start - 1].bare[:500]) and "[" in lines[start - 1].bare
        else start
    )


def _closes_address(lines: Sequence[Line], verdicts: Verdicts, index: int) -> bool:
    """Whether a line's ">" is no quote mark, but the end of an address in a wrapped attribution."""
    if not index or verdicts[index - 1] or lines[index].skip or not lines[index].bare.endswith(":"):
        return False
    return "@" in lines[index - 1].bare and not has_date(lines[index].bare) and len(lines[index].bare) < 40


def _marked_quote_follows(lines: Sequence[Line], verdicts: Verdicts, index: int, after_rule: bool) -> bool:
    for below in range(index + 1, len(lines)):
        if verdicts[below] == "quote":
            return True
        if lines[below].bare:
            # An attribution below a rule is judged in its turn.
            return after_rule and attribution_start(lines, below, below) is not None
    return False


def _leave_out_rest(lines: Sequence[Line], verdicts: Verdicts, start: int, kind: SkipKind) -> bool:
    while start and not verdicts[start - 1] and (not lines[start - 1].bare or _is_divider(lines[start - 1].bare)):
        start -= 1
    verdicts[start:] = [kind] * (len(lines) - start)
    return True


def _is_divider(bare: str) -> bool:
    return dividers.is_rule(bare) or (bare.startswith("----") and bare.endswith("----"))


def _leave_out_signatures(lines: Sequence[Line], verdicts: Verdicts) -> None:
    """A signature runs from "--" to the next quote; a client's own line runs to the end of its paragraph."""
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
