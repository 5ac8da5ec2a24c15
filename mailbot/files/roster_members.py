"""Read a roster of bare names as members of the forum, for a bot that has no mailbox."""

import re
from dataclasses import replace
from itertools import pairwise

from mailbot.files.roster_columns import MEMBER, SheetRow, is_comment_or_total, is_header, rank_as_name, section_of
from mailbot.model.words import fold

_ACCOUNT = re.compile(r"forum|forum(user)?name|username|account|member")
_PLAYERS = ("player", "players")
_LIST_MARK = re.compile(r"^(?:\d{1,3}[.)] |[-*•] )?@?")


def with_contacts(rows: list[SheetRow]) -> list[SheetRow]:
    """Give each player's row a last column with their contact, so that it reads like any other roster."""
    if any(re.search(r"\S@\S", cell) for row in rows for cell in row.cells):
        return rows
    header = next((row for row in rows if _is_header(row) and not section_of(row)), None)
    rows = [part for row in rows for part in _mentions(row)]
    if len(rows) == 1 and not header:  # "Rudi, Nora, Uma"
        rows = [replace(rows[0], cells=(cell,)) for cell in rows[0].cells if cell]
    width, column = max((len(row.cells) for row in rows), default=0), _names_in(header)[0] if header else None
    found, first = [], header.line if header else _after_a_title(rows)
    for row in rows:
        cells = [*row.cells, *[""] * (width - len(row.cells))]
        if header and row.cells == header.cells:
            cells[_names_in(header)[0]] = "Forum name"
            row = replace(row, cells=(*cells, "Address"))
        elif row.line >= first and is_a_players(row):
            row = replace(row, cells=_with_contact(cells, column))
        found.append(row)
    return found


def _mentions(row: SheetRow) -> list[SheetRow]:
    """Split a line such as "@Rudi @Nora" into a row for each."""
    found = re.split(r"[ ,;]+(?=@)", text := row.text.strip(" \t,;"))
    return [SheetRow(row.line, (own,), own) for own in found] if text.startswith("@") and found[1:] else [row]


def _after_a_title(rows: list[SheetRow]) -> int:
    """The line of the first name. One or two lines that an empty one sets apart from a longer list are a title."""
    gaps = [n for n, (above, row) in enumerate(pairwise(rows), 1) if row.line > above.line + 1 and not section_of(row)]
    return rows[gaps[0]].line if len(gaps) == 1 and gaps[0] <= 2 < len(rows) - gaps[0] else 0


def _names_in(header: SheetRow) -> list[int]:
    """The columns that hold names, an account's first."""
    headings = [fold(cell) for cell in header.cells]
    ranks = {n: -1 if _ACCOUNT.fullmatch(word) else rank_as_name(word) for n, word in enumerate(headings)}
    return sorted((n for n in ranks if ranks[n] is not None), key=lambda n: ranks[n] or 0)


def _is_header(row: SheetRow) -> bool:
    """Nick and Who may well be members, and "Player" may be someone's part, so those alone make no header."""
    words = [fold(row.cells[n]) for n in _names_in(row)]
    is_plain = any("name" in word or _ACCOUNT.fullmatch(word) for word in words)
    return not row.has_address and bool(words) and (is_plain or is_header(row) or fold(row.cells[0]) in _PLAYERS)


def is_a_players(row: SheetRow) -> bool:
    """Whether it is no title, comment or total. A total has a number, unlike the member Count Zero."""
    text = " ".join(filter(None, row.cells))
    is_aside = text.startswith(("#", "```")) or (is_comment_or_total(row) and re.search(r"[\s:]\d+\b", text))
    return bool(fold(text)) and not (is_aside or section_of(row) or text.endswith(":"))


def without_list_mark(cell: str) -> str:
    return _LIST_MARK.sub("", cell)


def _with_contact(cells: list[str], column: int | None) -> tuple[str, ...]:
    if column is None:  # the first that is not a row's number
        filled = [n for n, cell in enumerate(cells) if cell]
        column = next((n for n in filled if any(map(str.isalpha, cells[n]))), filled[-1])
    cells[column] = without_list_mark(cells[column])
    for n, cell in enumerate(cells):
        if written := MEMBER.search(cell):
            cells[n] = (cell[: written.start()].strip(" :=-–<(") or written[1]) if n == column else ""
            return (*cells, written[0])
    return (*cells, cells[column] and f"forum:{cells[column]}")
