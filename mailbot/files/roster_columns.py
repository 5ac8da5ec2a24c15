"""Tell which column of a roster is which: by its heading, or failing that by what it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mailbot.model.words import fold

YES = frozenset("yes y x true 1 ja oui si wahr vrai".split())
NO = frozenset("no n false 0 nein non falsch faux".split())
BACKUP = frozenset("backup sub substitute reserve replacement alternate standby spare".split())
PLAYER = frozenset("player playing main starter".split())

# In order of preference, since a sheet may have both a real name and the one that the game uses.
_NAMES = (
    "player playername players nickname nick handle username forumname displayname name names yourname fullname "
    "firstname who spieler joueur jugador nom nombre nome naam namn navn"
).split()
_ADDRESS = re.compile(
    r"(your|player|players|primary|second|other|alt|alternate|alternative|backup|work|home)?"
    r"(e?mail(s|address|addresses|adresse|adres)?|address|addresses|adresse|courriel|correo)\d?"
)
_ZONES = ("timezone", "zone", "tz", "yourtimezone", "zeitzone", "fuseauhoraire")
_BACKUPS = (*BACKUP, "backups", "isbackup")
_WRITTEN_ADDRESS = re.compile(r"""[^\s<>(),;"]{0,300}@[^\s<>(),;"]{0,300}""")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    text: str

    @property
    def has_address(self) -> bool:
        return any(re.search(r"\S@\S", cell) for cell in self.cells)

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Columns:
    name: int | None  # None where names stand beside the addresses
    addresses: tuple[int, ...]
    zone: int | None
    backup: int | None


def split_cell(cell: str) -> tuple[str, list[str]]:
    """The words in a cell, and the addresses."""
    words = _WRITTEN_ADDRESS.sub("", cell)
    return re.sub(r"<>|\(\)", "", words).strip(' ,;:=-–/"“”'), _WRITTEN_ADDRESS.findall(cell)


def is_header(row: Row) -> bool:
    headings = [fold(cell) for cell in row.cells if cell]
    known = sum(word in (*_NAMES, *_ZONES) or bool(_ADDRESS.fullmatch(word)) for word in headings)
    return not row.has_address and len(headings) > 1 and (known > 1 or any(map(_ADDRESS.fullmatch, headings)))


def find_columns(header: Row | None, rows: Sequence[Row]) -> Columns:
    """Raises ValueError, with the fix, rather than guess."""
    width = max(len(row.cells) for row in [*rows, header or rows[0]])
    held = {n: [row.cell(n) for row in rows if row.cell(n)] for n in range(width)}
    headings = [fold(cell) for cell in header.cells] if header else []

    def headed(words: Sequence[str]) -> int | None:
        return next((headings.index(word) for word in words if word in headings), None)

    with_addresses = [n for n, cells in held.items() if any(re.search(r"\S@\S", cell) for cell in cells)]
    addresses = [n for n in with_addresses if n < len(headings) and _ADDRESS.fullmatch(headings[n])] or with_addresses
    name, zone, backup = headed(_NAMES), headed(_ZONES), headed(sorted(_BACKUPS))
    others = []
    for n, cells in held.items():
        words = set(map(fold, cells)) - {""}
        if n in (*with_addresses, name, zone, backup) or not words:
            continue
        if backup is None and words & BACKUP and words <= BACKUP | PLAYER:
            backup = n
        elif zone is None and any(re.fullmatch(r"(?i)utc|[a-z]{3,}/[a-z_/ -]{3,}", cell) for cell in cells):
            zone = n if _mostly_zones(cells) else None
            others += [n] * (zone is None)
        elif any(char.isalpha() for cell in cells for char in cell):  # not a row's number, or a form's timestamp
            others.append(n)
    beside = all(any(split_cell(row.cell(n))[0] for n in addresses) for row in rows)
    if name is None and others and (len(others) > 1 or (beside and not header)):
        raise ValueError(
            f'it is not clear what the column with "{held[others[-1]][0]}" is. Add a first row of headings: '
            '"Name", "Email", and if you have them "Time zone" and "Backup". Other columns are then left out.'
        )
    name = next(iter(others), None) if name is None else name
    return Columns(None if name in with_addresses else name, tuple(addresses), zone, backup)


def _mostly_zones(cells: Sequence[str]) -> bool:
    return 2 * sum("/" in cell or cell.upper() == "UTC" for cell in cells) >= len(cells)
