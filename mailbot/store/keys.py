"""The secret key of each mail that was sent. A reply that contains the key must come from that mail's reader."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlite_utils import Database


@dataclass(frozen=True)
class Key:
    token: str
    game: int | None
    address: str  # where its mail went
    turn: int
    issued: int
    topic: str = ""  # what its mail was about, where that decides who reads a reply
    question: str = ""  # the `ref` of the question that its mail asked


def add(db: Database, key: Key) -> None:
    db.execute("INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?)", tuple(vars(key).values()))


def first_like(db: Database, key: Key) -> str | None:
    """The token of the mail that began this key's thread: the phase's first to that address on that topic."""
    query = "SELECT token FROM keys WHERE game = ? AND turn = ? AND address = ? AND topic = ? AND topic != ''"
    row = db.execute(f"{query} ORDER BY issued", [key.game, key.turn, key.address, key.topic]).fetchone()
    return str(row[0]) if row else None


def get(db: Database, token: str) -> Key | None:
    row = db.execute("SELECT * FROM keys WHERE token = ?", [token]).fetchone()
    return Key(*row) if row else None


def beginning(db: Database, prefix: str) -> list[Key]:
    return [Key(*row) for row in db.execute("SELECT * FROM keys WHERE token BETWEEN ? AND ?", [prefix, prefix + "g"])]


def cancel(db: Database, addresses: Iterable[str], only_in: int | None = None) -> None:
    query = "DELETE FROM keys WHERE address = ?1 AND (?2 ISNULL OR game = ?2)"
    db.conn.executemany(query, [(address, only_in) for address in addresses])


def void(db: Database, tokens: Iterable[str]) -> None:
    db.conn.executemany("DELETE FROM keys WHERE token = ?", [(token,) for token in tokens])
