"""Show mails and posts in a terminal, wrapped to its width with hanging indents."""

import re
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from mailbot.demo.stage import Delivered
from mailbot.render.templates import render

_WIDEST, _NAME_WIDTH = 100, 8


def words(say: str, **values: Any) -> str:
    return render("cli/demo.txt", say=say, **values)


def _hanging(lead: Text, body: RenderableType) -> Table:
    grid = Table.grid()
    grid.add_column(width=lead.cell_len, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(lead, body)
    return grid


def _prose(text: str, style: str = "") -> Group:
    lines: list[RenderableType] = []
    for line in text.splitlines():
        if heading := re.fullmatch("== (.*) ==", line):
            lines.append(Text(heading[1], "bold"))
        elif line.startswith(("- ", "| ")):
            lines.append(_hanging(Text(line[:2], style), Text(line[2:], style)))
        else:
            lines.append(Text(line, style))
    return Group(*lines)


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False)
        self.console.width = min(self.console.width, _WIDEST)

    def rule(self, title: str) -> None:
        self.console.rule(Text(title))

    def note(self, text: str) -> None:
        self.console.print(Text(text, "yellow"))

    def box(self, title: str, text: str) -> None:
        self.console.print(Panel(_prose(text), title=Text(title), title_align="left"))

    def mail(self, mail: Delivered) -> None:
        self.box(words("to", mail=mail), mail.text)

    def beside(self, name: str, text: str, style: str = "") -> None:
        """Print a line of dialogue beside its speaker's name. With no name, it is the answer to the line above."""
        lead = Text(f"{name:>{_NAME_WIDTH}} " if name else " " * (_NAME_WIDTH + 3), "bold")
        self.console.print(_hanging(lead, _prose(text, style)))
