"""The rows of a roster that is saved as an .xlsx workbook."""

import io
import warnings
from pathlib import Path

from mailbot.errors import BadFile
from mailbot.files.roster_columns import Row

_MOST_ROWS, _MOST_COLUMNS = 5000, 200


def workbook_rows(raw: bytes, source: Path | str) -> list[Row]:
    """The rows of the one visible sheet that has mail addresses."""
    try:
        sheets = _sheets(raw)
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadFile(source, ["this is no workbook that can be read. Save it as .xlsx or as CSV."]) from None
    rosters = {title: rows for title, rows in sheets.items() if any(row.has_address for row in rows)}
    if len(rosters) > 1:
        titles = ", ".join(f'"{title}"' for title in rosters)
        raise BadFile(source, [f"several sheets have addresses: {titles}. Put everyone on one, or save that as CSV."])
    return next(iter(rosters.values()), [])


def _sheets(raw: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # of styles and the like, which a roster does not need
        for sheet in load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets:
            table = sheet.iter_rows(max_row=_MOST_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            rows = (_row(line, values) for line, values in enumerate(table, 1))
            sheets[sheet.title] = [row for row in rows if row.cells] if sheet.sheet_state == "visible" else []
    return sheets


def _row(line: int, values: tuple[object, ...]) -> Row:
    cells = ["" if value is None else " ".join(str(value).replace("\u200b", "").split()) for value in values]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, tuple(cells), "\t".join(cells))
