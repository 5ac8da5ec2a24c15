"""Finds the new writing among quotes and signatures.

A marked quote shows where it ends, so writing below it is kept. An unmarked one does not, so everything below its
attribution, rule or header block is left out: a needless question is better than an old order given again.
"""

from collections.abc import Sequence
from itertools import groupby, islice

from mailbot.parse.writing import dividers
from mailbot.parse.writing.attributions import attribution_start, has_date, is_senders_own
from mailbot.parse.writing.lines import BLANK, MAX_SKIPPED, Line, SkipKind, Skipped, lines_of, skipped
from mailbot.parse.writing.typed_markup import without_typed_markup

_QUOTE_MARKS = (">", "＞", "| ")
_WRAP_COLUMN = 76

Verdicts = list[SkipKind | None]  # for each line, why it is left out


def new_writing(text: str) -> tuple[str, tuple[Skipped, ...]]:
    """What the sender newly wrote in a plain text, and what was left out."""
    return sift(lines_of(text))


def sift(lines: Sequence[Line]) -> tuple[str, tuple[Skipped, ...]]:
    """The same, for lines that may have come from HTML."""
    left_out: list[Skipped] = []
    verdicts = _marked(lines)
    _leave_out_introduced(lines, verdicts)
    _leave_out_signatures(lines, verdicts)
    kept: list[str] = []
    new = (BLANK if verdict else line for line, verdict in zip(lines, verdicts, strict=True))
    for line in without_typed_markup(new, left_out):
        if line.bare:
            kept.append(line.text)
        elif kept and kept[-1]:
            kept.append("")
    if any(verdicts):
        written = (pair for pair in zip(verdicts, lines, strict=True) if pair[1].bare)
        for kind, run in groupby(written, key=lambda pair: pair[0]):
            if kind:
                left_out.append(skipped(kind, " ".join(line.bare for _, line in islice(run, 5))))
    return "\n".join(kept).strip(), tuple(left_out[:MAX_SKIPPED])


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


def _leave_out_introduced(lines: Sequence[Line], verdicts: Verdicts) -> None:
    """Leaves out each attribution, and everything from the first quote that is not marked."""
    floor = 0
    for index, line in enumerate(lines):
        if line.ends_writing:
            return _leave_out_rest(lines, verdicts, index, line.skip or "quote")
        if not line.bare:
            continue
        if verdicts[index] and not _closes_address(lines, verdicts, index):
            floor = index + 1
            continue
        if dividers.starts_header_block(lines, index):
            return _leave_out_rest(lines, verdicts, index, "quote")
        kind = dividers.titled_rule(line.bare)
        start = index if kind else attribution_start(lines, index, floor)
        if start is None:
            continue
        if not kind and start == index and is_senders_own(line.bare):
            start = index + 1
        if not _marked_quote_follows(lines, verdicts, index, after_rule=kind == "quote"):
            return _leave_out_rest(lines, verdicts, start, kind or "quote")
        verdicts[start : index + 1] = [kind or "quote"] * (index + 1 - start)
        floor = index + 1
    return None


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


def _leave_out_rest(lines: Sequence[Line], verdicts: Verdicts, start: int, kind: SkipKind) -> None:
    while start and not verdicts[start - 1] and (not lines[start - 1].bare or _is_divider(lines[start - 1].bare)):
        start -= 1
    verdicts[start:] = [kind] * (len(lines) - start)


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
