"""Reduces HTML to the lines that its reader sees, with red marked."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.mail.read import styles
from mailbot.mail.read.containers import container
from mailbot.mail.read.limits import MAX_LINES, OverLimit
from mailbot.mail.read.styles import Look, Sheet, Style
from mailbot.parse.writing.lines import BLANK, Line, SkipKind, Skipped, line_of, skipped

_UNSHOWN = frozenset({"head", "style", "script", "title", "template", "xml", "select", "iframe", "svg", "noembed"})
_STRUCK = frozenset({"s", "del", "strike"})
_BLOCKS = frozenset(
    {"address", "article", "aside", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset", "figure"}
    | {"footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "li", "main", "nav", "ol", "p", "pre"}
    | {"section", "summary", "table", "tr", "ul"}
)
_SPACES = re.compile(r"\s+")


@dataclass
class _Page:
    """The lines so far, and the one being written."""

    lines: list[Line] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    runs: list[tuple[bool, str]] = field(default_factory=list)  # whether it is red, and its text

    def write(self, text: str, red: bool) -> None:
        if text.strip():
            self.runs.append((red, text))
        elif text and self.runs:
            self.runs.append((self.runs[-1][0], " "))  # a space has no colour, and must not split a red order

    def end_line(self) -> None:
        if len(self.lines) > MAX_LINES:
            raise OverLimit("lines")
        pieces = []
        for red, runs in groupby(self.runs, key=lambda run: run[0]):
            text = "".join(text for _, text in runs)
            words = text.strip()
            pieces.append(text.replace(words, f"[color=red]{words}[/color]", 1) if red else text)
        self.lines.append(line_of(_SPACES.sub(" ", "".join(pieces)).strip()))
        self.runs.clear()

    def end_block(self, spaced: bool) -> None:
        if self.runs:
            self.end_line()
        if spaced and self.lines and self.lines[-1] is not BLANK:
            self.lines.append(BLANK)

    def leave_out(self, kind: SkipKind, text: str) -> None:
        if text.strip():
            self.left_out.append(skipped(kind, text))


def html_lines(markup: str) -> tuple[list[Line], list[Skipped]]:
    """The lines of a page, and the struck-out and hidden text that is not among them."""
    document = LexborHTMLParser(markup)
    sheet = Sheet(node.text() for node in document.tags("style"))
    page = _Page()
    # A list in place of recursion, since the nesting is the sender's to choose. A bool ends a block.
    waiting: list[tuple[LexborNode, Look] | bool] = [(document.root, Look())] if document.root else []
    while waiting:
        step = waiting.pop()
        if isinstance(step, bool):
            page.end_block(spaced=step)
        elif step[0].is_text_node:
            _write_text(page, step[0].text_content or "", step[1])
        elif step[0].is_element_node:
            waiting += _enter(page, *step, sheet)
    page.end_block(spaced=False)
    return page.lines, page.left_out


def _write_text(page: _Page, text: str, look: Look) -> None:
    if look.hidden:
        page.leave_out("hidden", text)
        return
    first, *others = text.split("\n") if look.keeps_line_breaks else [text]
    page.write(first, look.red)
    for other in others:
        page.end_line()
        page.write(other, look.red)


def _enter(page: _Page, node: LexborNode, outer: Look, sheet: Sheet) -> list[tuple[LexborNode, Look] | bool]:
    """Opens an element, and gives the steps that remain for it, last first."""
    tag, attributes = node.tag or "", node.attributes
    if tag in _UNSHOWN:
        return []
    if found := container(node, tag, attributes):
        page.end_block(spaced=False)
        preview = skipped(found.kind, node.text(separator=" ")).text
        page.lines.append(Line(preview, preview, found.kind, found.ends_writing))
        return []
    style = sheet.style_of(tag, attributes) if attributes or sheet.rules else {}
    hidden = "hidden" in attributes or (bool(style) and styles.is_hidden(style))
    if hidden or tag in _STRUCK or (style and styles.is_struck(style)):
        page.leave_out("hidden" if hidden else "struck", node.text(separator=" "))
        if not hidden and (tag in _BLOCKS or node.css_first("br, div, p, li")):
            page.end_block(spaced=False)  # the words on either side stay on their own lines
        return []
    if style.get("mso-list") == "ignore":  # Word's bullet, drawn as a letter in a symbol font
        return []
    look = styles.look_of(style, replace(outer, keeps_line_breaks=True) if tag == "pre" else outer)
    steps: list[tuple[LexborNode, Look] | bool] = []
    if tag == "br":
        page.end_line()
    elif tag in ("td", "th"):
        page.write(" ", look.red)
    elif tag == "hr" or tag in _BLOCKS or style.get("display") == "block":
        spaced = tag == "hr" or (tag == "p" and _has_margin(attributes.get("class") or "", style))
        page.end_block(spaced)
        steps.append(spaced)
    steps += [(child, look) for child in reversed(list(node.iter(include_text=True)))]
    return steps


def _has_margin(classes: str, style: Style) -> bool:
    """Outlook makes a <p> of every line, and takes away the space between them."""
    return "Mso" not in classes and not styles.is_zero(style.get("margin-bottom") or style.get("margin", ""))
