"""Reduce a mail's HTML to the lines that its reader sees, with red text marked as [color=red]."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.read import styles
from mailbot.read.attributions import attribution_start
from mailbot.read.containers import BARE_BLOCKQUOTE, INDENT, WRAPPER, Container, container
from mailbot.read.limits import MAX_LINES, Budget, OverLimit
from mailbot.read.lines import BLANK, UNREAD, BodyLine, SkipKind, Skipped, line_of, skipped
from mailbot.read.styles import Sheet, Style, TextStyle

_UNSHOWN = frozenset({"head", "style", "script", "title", "template", "xml", "select", "iframe", "svg", "noembed"})
_STRUCK = frozenset({"s", "del", "strike"})
_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details div dl dt fieldset figure footer form h1 h2 h3 h4 h5
    h6 header li main nav ol p pre section summary table tr ul""".split()
)
_SPACES = re.compile(r"\s+")
_VOTE = re.compile(r"\s*(?:I |I['’]?m |I am |my )?(?:un)?vot(?:e|ing)\b", re.I)
_BEFORE_A_NAME = re.compile(r"\bvot(?:e|ing)(?: (?:for|goes to|is on|to lynch))?\s+$", re.I)
_MARKED_QUOTE = "[type=cite], .gmail_quote, .yahoo_quoted, .protonmail_quote, .moz-cite-prefix, #divRplyFwdMsg"
_LONGEST_QUOTE = 25_000  # characters, which is more than any talk may hold


@dataclass
class _Output:
    """The lines so far, and the one being written."""

    budget: Budget
    marks_quotes: bool
    opens_wrappers: bool = False  # whether the text in a WRAPPER is read as the sender's own
    has_wrappers: bool = False
    lines: list[BodyLine] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    runs: list[tuple[bool, str]] = field(default_factory=list)  # the current line's pieces, as (is red, text)
    indented: bool = False
    bold: int | None = None  # the index in `runs` at which the open bold text began

    def write(self, text: str, look: TextStyle) -> None:
        if text.strip():
            if not look.bold:
                self.end_bold()
            elif self.bold is None:
                self.bold = len(self.runs)
            self.runs.append((look.red, text))
            self.indented |= look.indented
        elif text and self.runs:
            self.runs.append((self.runs[-1][0], " "))  # a space has no colour, and must not split a red order

    def end_bold(self) -> None:
        """Put **stars** around the bold text that ends here, but only if it is a vote. Other bold means nothing."""
        start, self.bold = self.bold, None
        if start is None:
            return
        written, before = "".join(text for _, text in self.runs[start:]), self.runs[max(0, start - 4) : start]
        if _VOTE.match(written) or _BEFORE_A_NAME.search("".join(text for _, text in before)[-40:]):
            words = written.strip()
            self.runs[start:] = [(self.runs[start][0], written.replace(words, f"**{words}**", 1))]

    def end_line(self) -> None:
        self.end_bold()
        if len(self.lines) > MAX_LINES:
            raise OverLimit("lines")
        pieces = []
        for red, runs in groupby(self.runs, key=lambda run: run[0]):
            text = "".join(text for _, text in runs)
            words = text.strip()
            pieces.append(text.replace(words, f"[color=red]{words}[/color]", 1) if red else text)
        line = line_of(_SPACES.sub(" ", "".join(pieces)).strip())
        self.lines.append(replace(line, indented=True) if self.indented else line)
        self.indented = False
        self.runs.clear()

    def end_block(self, spaced: bool) -> None:
        if self.runs:
            self.end_line()
        if spaced and self.lines and self.lines[-1] is not BLANK:
            self.lines.append(BLANK)

    def leave_out(self, kind: SkipKind, text: str) -> None:
        if text.strip():
            self.left_out.append(skipped(kind, text))


def html_lines(markup: str, budget: Budget, *, marks_quotes: bool = False) -> tuple[list[BodyLine], list[Skipped]]:
    """The visible lines, and the struck-out and hidden text that was left out of them.

    `marks_quotes` says that the sender's client marks each real quote, so that a bare blockquote is only an indent.
    """
    document = LexborHTMLParser(markup)
    sheet = Sheet((node.text() for node in document.tags("style")), budget)
    output = _walk(_Output(budget, marks_quotes or document.css_first(_MARKED_QUOTE) is not None), document, sheet)
    # A wrapper with no attribution and no blockquote is read as new writing only if the mail has no other.
    if output.has_wrappers and not any(line.bare and not line.skip for line in output.lines):
        output = _walk(_Output(budget, output.marks_quotes, opens_wrappers=True), document, sheet)
    return output.lines, output.left_out


def _walk(output: _Output, document: LexborHTMLParser, sheet: Sheet) -> _Output:
    # A stack in place of recursion, since the sender chooses the depth. A bool ends a block: True adds a blank line.
    waiting: list[tuple[LexborNode, TextStyle] | bool] = [(document.root, TextStyle())] if document.root else []
    while waiting and output.budget.elements >= 0:
        step = waiting.pop()
        if isinstance(step, bool):
            output.end_block(spaced=step)
        elif step[0].is_text_node:
            _write_text(output, step[0].text_content or "", step[1])
        elif step[0].is_element_node:
            waiting += _enter(output, *step, sheet)
    output.end_block(spaced=False)
    if waiting:
        output.lines.append(UNREAD)
    return output


def _is_senders_own(output: _Output, found: Container) -> bool:
    """Whether an element that may be a quote holds the sender's own words."""
    output.has_wrappers |= found is WRAPPER
    if found is WRAPPER:
        return output.opens_wrappers
    if not (found is INDENT or (found is BARE_BLOCKQUOTE and output.marks_quotes)):
        return False
    above = next((line for line in reversed(output.lines[-3:]) if line.bare), None)
    return above is None or not (above.skip or attribution_start([above], 0, 0) is not None)


def _write_text(output: _Output, text: str, look: TextStyle) -> None:
    if look.hidden:
        output.leave_out("hidden", text)
        return
    first, *others = text.split("\n") if look.keeps_line_breaks else [text]
    output.write(first, look)
    for other in others:
        output.end_line()
        output.write(other, look)


def _enter(
    output: _Output, node: LexborNode, outer: TextStyle, sheet: Sheet
) -> list[tuple[LexborNode, TextStyle] | bool]:
    """Open an element, and return what to push on the stack for it: its end, then its children in reverse."""
    tag, attributes = node.tag or "", node.attributes
    if tag in _UNSHOWN:
        return []
    output.budget.elements -= 1  # not `spend`: running out inside an unmarked quote is no error
    if found := container(node, tag, attributes):
        output.end_block(spaced=False)
        if not _is_senders_own(output, found):
            text = " ".join(node.text(separator=" ").lstrip()[:_LONGEST_QUOTE].split())
            output.lines.append(
                BodyLine(line_of(text).text, skipped(found.kind, text).text, found.kind, found.ends_writing)
            )
            return []
        outer = replace(outer, indented=found is not WRAPPER)
    style = sheet.style_of(tag, attributes)
    hidden = "hidden" in attributes or styles.is_hidden(style) or (tag == "details" and "open" not in attributes)
    if hidden or tag in _STRUCK or styles.is_struck(style):
        output.leave_out("hidden" if hidden else "struck", node.text(separator=" "))
        if not hidden and (tag in _BLOCKS or node.css_first("br, div, p, li")):
            output.end_block(spaced=False)  # the words on either side stay on their own lines
        return []
    if style.get("mso-list") == "ignore":  # Word's bullet, drawn as a letter in a symbol font
        return []
    if tag in ("pre", "b", "strong"):
        outer = replace(outer, keeps_line_breaks=True) if tag == "pre" else replace(outer, bold=True)
    look = styles.text_style(style, outer)
    steps: list[tuple[LexborNode, TextStyle] | bool] = []
    if tag == "br":
        output.end_line()
    elif tag in ("td", "th"):
        output.write(" ", look)
    elif tag == "hr" or tag in _BLOCKS or style.get("display") == "block":
        spaced = tag == "hr" or (tag == "p" and _has_margin(attributes.get("class") or "", style))
        output.end_block(spaced)
        steps.append(spaced)
    steps += [(child, look) for child in reversed(list(node.iter(include_text=True)))]
    return steps


def _has_margin(classes: str, style: Style) -> bool:
    """Whether a <p> has space around it. Outlook makes a <p> of every line, and takes that space away."""
    return "Mso" not in classes and not styles.is_zero(style.get("margin-bottom") or style.get("margin", ""))
