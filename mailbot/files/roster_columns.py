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
_PLAIN_NAME = _NAMES.index("name")
# A form's columns are headed by its questions.
_ASKS_FOR_A_HANDLE = re.compile(
    r"callyou|becalled|(your|preferred).*(nick|handle|(forum|user|player|display|game)name)"
)
_ASKS_FOR_A_NAME = re.compile(r"your(full|first|real)?name|(which|what)name")
_ADDRESS = re.compile(
    r"(whatis|whats|(please)?(enter|give))?(your)?"
    r"(player|players|primary|second|other|alt|alternate|alternative|backup|work|home|contact|preferred)?"
    r"(e?mail(s|address|addresses|adresse|adres)?|address|addresses|adresse|courriel|correo)\d?"
)
_ACCOUNT = "username"  # in a download from Google Forms, this is the heading of the address that it collects
_TIMESTAMP = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b")
_FORM_COLUMNS = ("timestamp", "starttime", "completiontime", "submittedat")
NO_ADDRESS = "anonymous"  # what Microsoft Forms writes where it collects no address
_ZONES = ("timezone", "zone", "tz", "yourtimezone", "zeitzone", "fuseauhoraire")
_BACKUPS = (*BACKUP, "backups", "isbackup")
_FOOTERS = ("total", "sum", "count")
# "Forum: Mafia games" is a title, and "forum: https://..." is a link.
MEMBER = re.compile(r"(?<![\w@.])(?:forum: ?|(?i:forum):)(?!https?:)@?([^\s<>,;@][^<>,;@]{0,100})(?=[>,;]|$)")
_WRITTEN_ADDRESS = re.compile(MEMBER.pattern + r"""|[^\s<>(),;"]{0,300}@[^\s<>(),;"]{0,300}""")


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: tuple[str, ...]
    text: str

    @property
    def has_address(self) -> bool:
        return any(map(holds_address, self.cells))

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Columns:
    name: int | None  # None where names stand beside the addresses
    addresses: tuple[int, ...]
    zone: int | None
    backup: int | None


def holds_address(text: str) -> bool:
    """Whether it has a mail address, or a contact such as "forum:Nora"."""
    return bool(re.search(r"\S@\S", text) or MEMBER.search(text))


def section_of(row: SheetRow) -> str:
    """The word of a row such as "Backups:", which says what those below it are."""
    word = fold("".join(row.cells)).removesuffix("s")
    return word if word in BACKUP | PLAYER else ""


def is_comment_or_total(row: SheetRow) -> bool:
    first = next(cell for cell in row.cells if cell)
    total = not row.has_address and fold(re.split(r"[\s:]", first)[0]) in _FOOTERS
    return total or first.startswith("# ") or (first.startswith("#") and not row.has_address)


def split_cell(cell: str) -> tuple[str, list[str]]:
    """The words in a cell, and the addresses."""
    words = _WRITTEN_ADDRESS.sub("", cell)
    return re.sub(r"<>|\(\)", "", words).strip(' ,;:=-–/"“”'), [found[0] for found in _WRITTEN_ADDRESS.finditer(cell)]


def rank_as_name(heading: str) -> float | None:
    """How well a folded heading fits the column of the players' names. The lowest fits best."""
    if heading in _NAMES:
        return _NAMES.index(heading)
    if _ASKS_FOR_A_HANDLE.search(heading):
        return _PLAIN_NAME - 0.5
    return len(_NAMES) if _ASKS_FOR_A_NAME.search(heading) else None


def is_header(row: SheetRow) -> bool:
    headings = [fold(cell) for cell in row.cells if cell]
    known = sum(
        word in (*_ZONES, *_FORM_COLUMNS, "contact", "forum")
        or rank_as_name(word) is not None
        or bool(_ADDRESS.fullmatch(word))
        for word in headings
    )
    return not row.has_address and len(headings) > 1 and (known > 1 or any(map(_ADDRESS.fullmatch, headings)))


def find_columns(header: SheetRow | None, rows: Sequence[SheetRow]) -> Columns:
    """Find each column. If one is unclear, this raises ValueError with the fix, and does not guess."""
    width = max(len(row.cells) for row in [*rows, header or rows[0]])
    held = {n: [row.cell(n) for row in rows if row.cell(n)] for n in range(width)}
    headings = [fold(cell) for cell in header.cells] if header else []

    def headed(words: Sequence[str]) -> int | None:
        return next((headings.index(word) for word in words if word in headings), None)

    with_addresses = [n for n, cells in held.items() if any(map(holds_address, cells))]
    headed_addresses = [n for n, word in enumerate(headings) if _ADDRESS.fullmatch(word) or word == _ACCOUNT]
    addresses = [n for n in with_addresses if n in headed_addresses] or with_addresses
    addresses = [n for n in with_addresses if n in addresses or all(map(MEMBER.fullmatch, held[n]))]
    # A form may have a column "Name" that it leaves empty.
    ranks = {n: rank for n, word in enumerate(headings) if (rank := rank_as_name(word)) is not None and held[n]}
    name = min((n for n in ranks if n not in with_addresses), key=ranks.__getitem__, default=None)
    zone, backup = headed(_ZONES), headed(sorted(_BACKUPS))
    others = []
    for n, cells in held.items():
        words = set(map(fold, cells)) - {""}
        if n in (*with_addresses, name, zone, backup) or not words - {NO_ADDRESS} or all(map(_TIMESTAMP.match, cells)):
            continue
        if backup is None and words & BACKUP and words <= BACKUP | PLAYER:
            backup = n
        elif zone is None and _are_zones(cells):
            zone = n
        elif any(char.isalpha() for cell in cells for char in cell):  # not a row's number
            others.append(n)
    beside = all(any(split_cell(row.cell(n))[0] for n in addresses) for row in rows)
    if name is None and beside and not set(ranks).isdisjoint(with_addresses):  # "Rudi <rudi@...>" under "Player"
        return Columns(None, tuple(addresses), zone, backup)
    if name is None and others and (len(others) > 1 or (beside and not header)):
        raise ValueError(
            f'it is not clear what the column with "{held[others[-1]][0]}" is. Add a first row of headings: '
            '"Name", "Email", and if you have them "Time zone" and "Backup". Other columns are then left out.'
        )
    name = next(iter(others), None) if name is None else name
    return Columns(name, tuple(addresses), zone, backup)


def _are_zones(cells: Sequence[str]) -> bool:
    has_a_zone = any(re.fullmatch(r"(?i)utc|[a-z]{3,}/[a-z_/ -]{3,}", cell) for cell in cells)
    return has_a_zone and 2 * sum("/" in cell or cell.upper() == "UTC" for cell in cells) >= len(cells)
