"""Reduces HTML to the lines that its reader sees, with red marked."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.parse.lines import BLANK, UNREAD, Line, SkipKind, Skipped, line_of, skipped
from mailbot.read import styles
from mailbot.read.attributions import attribution_start
from mailbot.read.containers import BARE_BLOCKQUOTE, INDENT, WRAPPER, Container, container
from mailbot.read.limits import MAX_HTML_ELEMENTS, MAX_LINES, OverLimit, Spent
from mailbot.read.styles import Look, Sheet, Style

_UNSHOWN = frozenset({"head", "style", "script", "title", "template", "xml", "select", "iframe", "svg", "noembed"})
_STRUCK = frozenset({"s", "del", "strike"})
_BLOCKS = frozenset(
    {
        "address",
        "article",
        "aside",
        "blockquote",
        "caption",
        "center",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figure",
    }
    | {"footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "li", "main", "nav", "ol", "p", "pre"}
    | {"section", "summary", "table", "tr", "ul"}
)
_SPACES = re.compile(r"\s+")
_VOTE = re.compile(r"\s*(?:I |I['’]?m |I am |my )?(?:un)?vot(?:e|ing)\b", re.I)
_BEFORE_A_NAME = re.compile(r"\bvot(?:e|ing)(?: (?:for|goes to|is on|to lynch))?\s+$", re.I)
_MARKED_QUOTE = "[type=cite], .gmail_quote, .yahoo_quoted, .protonmail_quote, .moz-cite-prefix, #divRplyFwdMsg"
_LONGEST_QUOTE = 25_000  # characters, which is more than any talk may hold


@dataclass
class _Page:
    """The lines so far, and the one being written."""

    spent: Spent
    cites: bool
    opens_wrappers: bool = False
    wrappers: bool = False  # whether it has any
    lines: list[Line] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    runs: list[tuple[bool, str]] = field(default_factory=list)  # whether it is red, and its text
    indented: bool = False
    bold: int | None = None  # the run at which bold text began

    def write(self, text: str, look: Look) -> None:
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
        """Bold means something only on a vote, so no other words get its stars."""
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


def html_lines(markup: str, spent: Spent, *, cites: bool = False) -> tuple[list[Line], list[Skipped]]:
    """The lines of a page, and the struck-out and hidden text that is not among them.

    `cites` says that the sender's client marks each real quote, so that a bare blockquote is only an indent.
    """
    document = LexborHTMLParser(markup)
    sheet = Sheet((node.text() for node in document.tags("style")), spent)
    page = _walk(_Page(spent, cites or document.css_first(_MARKED_QUOTE) is not None), document, sheet)
    # A wrapper with no attribution and no blockquote is taken for new writing only if there is no other.
    if page.wrappers and not any(line.bare and not line.skip for line in page.lines):
        page = _walk(_Page(spent, page.cites, opens_wrappers=True), document, sheet)
    return page.lines, page.left_out


def _walk(page: _Page, document: LexborHTMLParser, sheet: Sheet) -> _Page:
    # A list in place of recursion, since the nesting is the sender's to choose. A bool ends a block.
    waiting: list[tuple[LexborNode, Look] | bool] = [(document.root, Look())] if document.root else []
    while waiting and page.spent.elements <= MAX_HTML_ELEMENTS:
        step = waiting.pop()
        if isinstance(step, bool):
            page.end_block(spaced=step)
        elif step[0].is_text_node:
            _write_text(page, step[0].text_content or "", step[1])
        elif step[0].is_element_node:
            waiting += _enter(page, *step, sheet)
    page.end_block(spaced=False)
    page.lines += [UNREAD] if waiting else []
    return page


def _is_own(page: _Page, found: Container) -> bool:
    """Whether an element that may be a quote holds the sender's own words."""
    page.wrappers |= found is WRAPPER
    if found is WRAPPER:
        return page.opens_wrappers
    if not (found is INDENT or (found is BARE_BLOCKQUOTE and page.cites)):
        return False
    above = next((line for line in reversed(page.lines[-3:]) if line.bare), None)
    return above is None or not (above.skip or attribution_start([above], 0, 0) is not None)


def _write_text(page: _Page, text: str, look: Look) -> None:
    if look.hidden:
        page.leave_out("hidden", text)
        return
    first, *others = text.split("\n") if look.keeps_line_breaks else [text]
    page.write(first, look)
    for other in others:
        page.end_line()
        page.write(other, look)


def _enter(page: _Page, node: LexborNode, outer: Look, sheet: Sheet) -> list[tuple[LexborNode, Look] | bool]:
    """Opens an element, and gives the steps that remain for it, last first."""
    tag, attributes = node.tag or "", node.attributes
    if tag in _UNSHOWN:
        return []
    page.spent.elements += 1
    if found := container(node, tag, attributes):
        page.end_block(spaced=False)
        if not _is_own(page, found):
            text = " ".join(node.text(separator=" ").lstrip()[:_LONGEST_QUOTE].split())
            page.lines.append(Line(line_of(text).text, skipped(found.kind, text).text, found.kind, found.ends_writing))
            return []
        outer = replace(outer, indented=found is not WRAPPER)
    style = sheet.style_of(tag, attributes) if attributes or sheet.rules else {}
    hidden = "hidden" in attributes or (bool(style) and styles.is_hidden(style))
    hidden |= tag == "details" and "open" not in attributes
    if hidden or tag in _STRUCK or (style and styles.is_struck(style)):
        page.leave_out("hidden" if hidden else "struck", node.text(separator=" "))
        if not hidden and (tag in _BLOCKS or node.css_first("br, div, p, li")):
            page.end_block(spaced=False)  # the words on either side stay on their own lines
        return []
    if style.get("mso-list") == "ignore":  # Word's bullet, drawn as a letter in a symbol font
        return []
    if tag in ("pre", "b", "strong"):
        outer = replace(outer, keeps_line_breaks=True) if tag == "pre" else replace(outer, bold=True)
    look = styles.look_of(style, outer)
    steps: list[tuple[LexborNode, Look] | bool] = []
    if tag == "br":
        page.end_line()
    elif tag in ("td", "th"):
        page.write(" ", look)
    elif tag == "hr" or tag in _BLOCKS or style.get("display") == "block":
        spaced = tag == "hr" or (tag == "p" and _has_margin(attributes.get("class") or "", style))
        page.end_block(spaced)
        steps.append(spaced)
    steps += [(child, look) for child in reversed(list(node.iter(include_text=True)))]
    return steps


def _has_margin(classes: str, style: Style) -> bool:
    """Outlook makes a <p> of every line, and takes away the space between them."""
    return "Mso" not in classes and not styles.is_zero(style.get("margin-bottom") or style.get("margin", ""))
