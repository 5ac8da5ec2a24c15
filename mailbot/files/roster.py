"""Read a roster as a spreadsheet saves it (CSV or .xlsx), or as someone pastes it."""

import csv
import io
import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

from mailbot.errors import BadFile
from mailbot.files import roster_columns, roster_members
from mailbot.files.roster_columns import BACKUP, MEMBER, NO, NO_ADDRESS, PLAYER, YES, Columns, SheetRow
from mailbot.files.text import decode
from mailbot.model import values, zones
from mailbot.model.contacts import WEB
from mailbot.model.words import fold

_ONE_NAMED = r'\s*("[^"]*"|(?:[^<>@,;\t"]|, ){0,200}?)\s*<([^<>\s]+)>\s*(?:[,;]|$)'
_ZIP = b"PK\x03\x04"
_MOST_ROWS, _MOST_COLUMNS = 5000, 200


@dataclass(frozen=True)
class Entrant:
    name: str
    addresses: tuple[str, ...]  # mail addresses, and contacts such as "forum:Nora"
    timezone: str | None = None
    backup: bool = False


@dataclass(frozen=True)
class Roster:
    entrants: tuple[Entrant, ...] = ()
    skipped: tuple[str, ...] = ()  # titles and the like, to be shown in case one was a player


def read_roster_file(raw: bytes, source: Path | str, *, bare_names: bool = False) -> Roster:
    """Read a roster from a text file or an .xlsx workbook. With `bare_names`, a name alone is a member of the forum."""
    if raw.startswith(_ZIP):
        return _roster_of(_workbook_rows(raw, source, bare_names), source, bare_names)
    return read_roster(decode(raw, source), source, bare_names=bare_names)


def read_roster_with_links(text: str, source: Path | str) -> Roster:
    """Read a roster in which anyone who has no address is to get a private link."""
    text = re.sub(r"(?im)(?<=\S)[ \t]*[,;:=\t|][ \t]*web[ \t]*$", "", text)
    if not re.search(r"\S@\S|(?i:forum):", text):
        members = read_roster(text, source, bare_names=True)
        return replace(members, entrants=tuple(replace(own, addresses=(WEB,)) for own in members.entrants))
    return _roster_of(_rows(text, source), source, bare_names=False, links=True)


def read_roster(text: str, source: Path | str, *, bare_names: bool = False) -> Roster:
    """Raises BadFile with every line that cannot be read for certain."""
    return _roster_of(_rows(text, source), source, bare_names)


def _roster_of(rows: list[SheetRow], source: Path | str, bare_names: bool, *, links: bool = False) -> Roster:
    rows = roster_members.with_contacts(rows) if bare_names else rows
    if not any(row.has_address for row in rows):
        if bare_names:
            raise BadFile(source, ["there is no name in it. Give each player a line with their name."])
        raise BadFile(source, ["there is no mail address in it. Give each player a row, with a name and an address."])
    header = next((row for row in rows if roster_columns.is_header(row)), None)
    if header and not any(row.has_address for row in rows if row.line > header.line):
        header = None
    first = header.line + 1 if header else next(row.line for row in rows if links or row.has_address)
    if not header:
        rows = [part for row in rows for part in _named_addresses(row)]
    try:
        columns = roster_columns.find_columns(header, [row for row in rows if row.line >= first and row.has_address])
    except ValueError as error:
        raise BadFile(source, [str(error)]) from None
    entrants: dict[str, Entrant] = {}
    skipped, faults, among_backups = [], [], False
    for row in rows:
        if word := roster_columns.section_of(row):
            among_backups = word in BACKUP
        elif header and roster_columns.is_header(row):
            continue
        elif row.line < first or _is_no_players(row, bare_names or links):
            skipped.append(" ".join(filter(None, row.cells))[:80])
        else:
            try:
                entrant = _entrant(row, columns, among_backups, links=links)
                if entrants.setdefault(fold(entrant.name), entrant) != entrant:
                    raise ValueError(f"{entrant.name} is there twice. Remove or rename one.")
            except ValueError as error:
                faults.append(f"line {row.line}: {error}")
    if faults:
        raise BadFile(source, faults)
    return Roster(tuple(entrants.values()), tuple(skipped))


def _rows(text: str, source: Path | str) -> list[SheetRow]:
    text = text.replace("\u00a0", " ").replace("\u200b", "").replace("\0", "")
    if declared := re.match(r'(?i)"?sep=(.)"?\n', text):  # Excel's way to name the separator
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        listing = [line for line in text.split("\n") if "@" in line or MEMBER.search(line)] or text.split("\n")
        bare = [re.sub(r'"[^"]*"', "", line) for line in listing]
        separator = max("\t;|,", key=lambda mark: (sum(mark in line for line in bare), mark != "|"))
        separator = separator if any(separator in line for line in bare) else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines, rows, line = text.split("\n"), [], 1
    try:
        for cells in reader:
            rows.append(SheetRow(line, tuple(" ".join(cell.split()) for cell in cells), lines[line - 1]))
            line = reader.line_num + 1
    except csv.Error:
        raise BadFile(source, ["this is not a table. Save it as CSV, with a name and an address in a row."]) from None
    return [row for row in rows if any(fold(cell) for cell in row.cells)]


def _named_addresses(row: SheetRow) -> list[SheetRow]:
    """Split a line that was copied from a To header into one row for each person. Any other row stays whole."""
    found, pattern, end = [], re.compile(_ONE_NAMED), 0
    while match := pattern.match(row.text, end):
        found.append(SheetRow(row.line, (f"{match[1].strip(' ,')} <{match[2]}>",), match[0]))
        end = match.end()
    whole = found and not row.text[end:].strip(" \t,;") and not re.search(r"[,;]\s*<", row.text)
    return found if whole else [row]


def _is_no_players(row: SheetRow, bare_names: bool) -> bool:
    if bare_names:  # a member may be called "Count Zero", and has been given a contact by now
        return not row.has_address and not roster_members.is_a_players(row)
    return roster_columns.is_comment_or_total(row)


def _contact(written: str) -> str:
    return f"forum:{member[1].strip()}" if (member := MEMBER.fullmatch(written)) else values.address(written)


def _entrant(row: SheetRow, columns: Columns, backup: bool, *, links: bool) -> Entrant:
    if (
        links
        and not row.has_address
        and not any(row.cell(column) for column in columns.addresses if len(row.cells) > 1)
    ):
        name = row.cell(columns.name) or next(filter(None, row.cells))
        return _with_details(row, columns, roster_members.without_list_mark(name), (WEB,), backup)
    cells = [
        roster_columns.split_cell(row.cell(column)) for column in columns.addresses if row.cell(column) != NO_ADDRESS
    ]
    addresses = tuple(dict.fromkeys(_contact(found) for _, written in cells for found in written))
    beside = next((words for words, written in cells if words and written), "")
    member = next((found[1] for found in map(MEMBER.fullmatch, addresses) if found), "")
    name = row.cell(columns.name) or beside or member
    if not addresses:
        shown = " ".join(filter(None, row.cells))[:80]
        raise ValueError(f'"{shown}" has no mail address or "forum:Name". Add one, or remove the row.')
    if not name:
        raise ValueError(f"{addresses[0]} has no name. Add the one that the other players will use.")
    for words, written in cells:
        # Otherwise "ru di@example.org" would be read as "di@example.org", which may be a stranger's address.
        if fold(words) and (not written or (row.cell(columns.name) and not re.search(r"<.*@.*>", row.text))):
            raise ValueError(f'"{" ".join([words, *written])}" is not a mail address. Correct it.')
    if fold(name) and len(addresses) > 1 and beside and not row.cell(columns.name) and row.text.count("<") > 1:
        raise ValueError("there seems to be more than one player here. Give each a row.")
    return _with_details(row, columns, name, addresses, backup)


def _with_details(row: SheetRow, columns: Columns, name: str, addresses: tuple[str, ...], backup: bool) -> Entrant:
    mark = fold(row.cell(columns.backup)) or ("yes" if row.cell(columns.backup).strip("-–") else "")
    if mark and mark not in YES | NO | BACKUP | PLAYER:
        raise ValueError(f'"{row.cell(columns.backup)}" does not say whether {name} is a backup. Write "yes" or "no".')
    zone = zones.zone(row.cell(columns.zone)) if fold(row.cell(columns.zone)) else None
    return Entrant(values.name(name), addresses, zone, mark in YES | BACKUP if mark else backup)


def _workbook_rows(raw: bytes, source: Path | str, bare_names: bool) -> list[SheetRow]:
    """The rows of the one visible sheet that has addresses, or with `bare_names` anything at all."""
    try:
        sheets = _sheets(raw)
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadFile(source, ["this is no workbook that can be read. Save it as .xlsx or as CSV."]) from None
    rosters = {title: rows for title, rows in sheets.items() if any(bare_names or row.has_address for row in rows)}
    if len(rosters) > 1:
        titles = ", ".join(f'"{title}"' for title in rosters)
        what = "names" if bare_names else "addresses"
        raise BadFile(source, [f"several sheets have {what}: {titles}. Put everyone on one, or save that as CSV."])
    return next(iter(rosters.values()), [])


def _sheets(raw: bytes) -> dict[str, list[SheetRow]]:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # about styles and the like, which a roster does not need
        for sheet in load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets:
            table = sheet.iter_rows(max_row=_MOST_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            rows = (_sheet_row(line, written) for line, written in enumerate(table, 1))
            sheets[sheet.title] = [row for row in rows if row.cells] if sheet.sheet_state == "visible" else []
    return sheets


def _sheet_row(line: int, written: tuple[object, ...]) -> SheetRow:
    cells = ["" if value is None else " ".join(str(value).replace("\u200b", "").split()) for value in written]
    while cells and not cells[-1]:
        cells.pop()
    return SheetRow(line, tuple(cells), "\t".join(cells))
