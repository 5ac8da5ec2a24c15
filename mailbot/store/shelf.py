"""The notices that wait on each person's page, as they were worded."""

from dataclasses import astuple, dataclass
from typing import NamedTuple

from sqlite_utils import Database


class Reader(NamedTuple):
    game: int
    name: str
    is_host: bool = False


@dataclass(frozen=True)
class Shelved:
    kind: str  # its template
    at: int
    turn: int
    is_answer: bool
    subject: str
    text: str
    question: str = ""


_OWN = "game = ? AND reader = ? AND is_host = ?"
_SELECT = "SELECT kind, at, turn, is_answer, subject, text, question FROM shelf"


def add(db: Database, reader: Reader, notice: Shelved) -> int:
    query = "INSERT INTO shelf VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    return db.conn.execute(query, [*reader, *astuple(notice)]).lastrowid or 0


def latest(db: Database, reader: Reader, most: int, *, answers: bool) -> list[Shelved]:
    """A reader's answers, or else their other notices, the latest first."""
    query = f"{_SELECT} WHERE {_OWN} AND is_answer = ? ORDER BY id DESC LIMIT ?"
    return [Shelved(*row) for row in db.conn.execute(query, [*reader, answers, most])]


def asking(db: Database, reader: Reader, turn: int, current: str) -> list[Shelved]:
    """This phase's notices whose questions are still open, the latest first.

    An offer to pass on some prose never lapses, so one is listed only if it is the `current` question.
    """
    is_open = "EXISTS (SELECT 1 FROM questions WHERE ref = question AND NOT lapsed AND (kind != 'offer' OR ref = ?))"
    query = f"{_SELECT} WHERE {_OWN} AND turn = ? AND question != '' AND {is_open} ORDER BY id DESC"
    return [Shelved(*row) for row in db.conn.execute(query, [*reader, turn, current])]


def has_shown(db: Database, reader: Reader, question: str) -> bool:
    query = f"SELECT 1 FROM shelf WHERE {_OWN} AND question = ? AND question != ''"
    return db.conn.execute(query, [*reader, question]).fetchone() is not None


def last_of_kind(db: Database, game: int, kind: str) -> dict[str, int]:
    """When each player last got a notice of this kind."""
    query = "SELECT reader, max(at) FROM shelf WHERE game = ? AND kind = ? AND NOT is_host GROUP BY reader"
    return dict(db.execute(query, [game, kind]).fetchall())


def stamp(db: Database, reader: Reader) -> tuple[int, int]:
    """Changes when the reader gets a notice."""
    last = "(SELECT max(id) FROM shelf WHERE game = ?1 AND reader = ?2 AND is_host = ?3 AND is_answer = {})"
    notice, answer = db.conn.execute(f"SELECT {last.format(0)}, {last.format(1)}", reader).fetchone()
    return notice, answer


def remove(db: Database, item: int) -> None:
    db.execute("DELETE FROM shelf WHERE id = ?", [item])


def clear(db: Database, reader: Reader) -> None:
    db.execute(f"DELETE FROM shelf WHERE {_OWN}", reader)
