"""The notices that go to members of a forum. A letter is one notice; those that wait together share one message.

A letter waits while it has a `retry` time. If it also has a token, it may have left: the forum must be asked.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields

from sqlite_utils import Database

UNCOLLECTED = -1  # as `watch`: the host has been told that it has not been collected


@dataclass(frozen=True)
class Letter:
    id: int | None
    game: int | None
    recipient: str  # the id of a contact
    kind: str  # its template
    rank: int
    tells: int
    queued: int
    subject: str
    text: str
    topic: str = ""
    turn: int | None = None
    question: str = ""
    alone: bool = False  # it shares its message with no other letter
    watch: int = 0  # if set, the seconds after which the host is told that it has not been collected
    conversation: int = 0  # in which it was asked for; once it is sent, in which it went
    retry: int | None = 0
    error: str = ""
    blamed: bool = False  # the forum has refused it, for its reader's sake or its text's
    token: str = ""  # stands at the foot of its message
    tried: int = 0
    sent: int | None = None
    number: int = 0  # of its message on the forum


_COLUMNS = ", ".join(field.name for field in fields(Letter))
_LISTED = "IN (SELECT value FROM json_each(?))"


def add(db: Database, letter: Letter) -> int:
    values = astuple(letter)
    return (
        db.execute(f"INSERT INTO letters ({_COLUMNS}) VALUES ({', '.join('?' * len(values))})", values).lastrowid or 0
    )


def _where(db: Database, condition: str, *values: object, index: str = "", order: str = "id") -> list[Letter]:
    table = f"letters INDEXED BY {index}" if index else "letters"
    rows = db.conn.execute(f"SELECT {_COLUMNS} FROM {table} WHERE {condition} ORDER BY {order}", values)
    return [Letter(*row) for row in rows]


def unsent(db: Database, game: int | None = None) -> list[Letter]:
    return _where(db, "retry IS NOT NULL AND coalesce(game = ?, ? IS NULL)", game, game, index="letters_unsent")


def games_to_tell(db: Database) -> set[int]:
    query = "SELECT game FROM letters INDEXED BY letters_unsent WHERE retry IS NOT NULL AND tells"
    return {game for (game,) in db.execute(query)}


def last_told(db: Database, game: int) -> int | None:
    """When the latest opening or deadline of a game was sent."""
    latest: int | None = db.execute("SELECT max(sent) FROM letters WHERE game = ? AND tells", [game]).fetchone()[0]
    return latest


def sent_to(db: Database, recipient: str, most: int) -> list[Letter]:
    """The latest first."""
    return _where(db, "recipient = ? AND sent IS NOT NULL", recipient, order=f"sent DESC, id DESC LIMIT {most:d}")


def game_of(db: Database, recipient: str, conversation: int) -> int | None:
    """A conversation belongs to the game of its first letter."""
    query = "SELECT game FROM letters WHERE recipient = ? AND sent AND conversation = ? AND game ORDER BY sent LIMIT 1"
    game: int | None = (db.execute(query, [recipient, conversation]).fetchone() or [None])[0]
    return game


def watched(db: Database) -> list[Letter]:
    return _where(db, "watch AND sent IS NOT NULL", index="letters_watched")


def update(db: Database, letters: Iterable[Letter], **values: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in values)
    ids = json.dumps([letter.id for letter in letters])
    db.execute(f"UPDATE letters SET {changes} WHERE id {_LISTED}", [*values.values(), ids])


def revive(db: Database, recipient: str) -> None:
    """Try a member's refused letters again at once, now that there is a sign that they can be reached."""
    query = (
        "UPDATE letters INDEXED BY letters_unsent SET retry = 0 WHERE retry IS NOT NULL AND blamed AND recipient = ?"
    )
    db.execute(query, [recipient])


def stop_watching(db: Database, game: int, recipient: str, wrote: int) -> None:
    """A member who writes a message has been to their inbox, and has seen any notice that it is full."""
    query = """UPDATE letters INDEXED BY letters_watched SET watch = 0
        WHERE watch AND game = ? AND recipient = ? AND sent <= ?"""
    db.execute(query, [game, recipient, wrote])


def withdraw(db: Database, letter: int) -> bool:
    return db.execute("DELETE FROM letters WHERE id = ? AND retry IS NOT NULL AND token = ''", [letter]).rowcount > 0


def supersede(db: Database, game: int | None, recipient: str, kind: str) -> None:
    query = """UPDATE letters INDEXED BY letters_unsent SET retry = NULL
        WHERE retry IS NOT NULL AND game = ? AND recipient = ? AND kind = ? AND token = ''"""
    db.execute(query, [game, recipient, kind])


def give_up(db: Database, game: int | None, recipients: Sequence[str]) -> None:
    query = f"UPDATE letters SET retry = NULL, watch = 0 WHERE game = ? AND recipient {_LISTED}"
    db.execute(query, [game, json.dumps(recipients)])
