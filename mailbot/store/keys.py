"""The key of each mail that was sent, the questions that wait for an answer, and counts of mail by address."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from sqlite_utils import Database

from mailbot.model.records import Question

_DAY = 86_400
IN_CHAT = "\n"  # in a topic, before the group that it is of


@dataclass(frozen=True)
class Key:
    token: str
    game: int | None
    address: str  # where its mail went
    turn: int
    issued: int
    topic: str = ""  # what its mail was about, where that decides who reads a reply

    @property
    def subject(self) -> str:
        return self.topic.partition(IN_CHAT)[0]


def add(db: Database, key: Key) -> None:
    """It is there already only if format 1 issued it, which kept no topic."""
    query = "INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET topic = max(topic, excluded.topic)"
    db.conn.execute(query, tuple(vars(key).values()))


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


def cancel(db: Database, addresses: Iterable[str]) -> None:
    for address in addresses:
        db.table("keys").delete_where("address = ?", [address])


def void(db: Database, tokens: Iterable[str]) -> None:
    db.conn.executemany("DELETE FROM keys WHERE token = ?", [(token,) for token in tokens])


def ask(db: Database, question: Question) -> None:
    db.table("questions").insert(vars(question), ignore=True)


def question(db: Database, key: Key) -> Question | None:
    row = db.execute("SELECT * FROM questions WHERE token = ?", [key.token]).fetchone()
    return Question(*row) if row else None


def settle(db: Database, asked: Question) -> None:
    """Close a question, under each key with which it was asked."""
    db.table("questions").delete_where("(kind, arrived, held) = (?, ?, ?)", astuple(asked)[1:])


def settle_all(db: Database, game: int, kind: str) -> None:
    own = "EXISTS (SELECT 1 FROM keys WHERE keys.token = questions.token AND game = ?)"
    db.table("questions").delete_where(f"kind = ? AND {own}", [kind, game])


def count(db: Database, address: str, kind: str, now: float) -> int:
    """Count one more, and return the total for the day that began with the first."""
    query = """
        INSERT INTO counts VALUES (:address, :kind, 1, :now) ON CONFLICT DO UPDATE SET
        total = CASE WHEN abs(:now - since) < :day THEN total + 1 ELSE 1 END,
        since = CASE WHEN abs(:now - since) < :day THEN since ELSE :now END
        RETURNING total"""
    return int(
        db.conn.execute(query, {"address": address, "kind": kind, "now": int(now), "day": _DAY}).fetchall()[0][0]
    )


def reset(db: Database, address: str, kind: str) -> None:
    db.execute("DELETE FROM counts WHERE address = ? AND kind = ?", [address, kind])
