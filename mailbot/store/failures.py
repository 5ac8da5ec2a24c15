"""The addresses to which mail is failing now, and the account itself when it can send to nobody."""

from dataclasses import astuple, dataclass

from sqlite_utils import Database

ACCOUNT = ""  # used as the address in the row for the account itself


@dataclass(frozen=True)
class Failing:
    address: str
    since: int
    attempts: int
    error: str
    proven: bool = False  # the server has accepted other mail, so a permanent refusal of this address is believed


def every(db: Database) -> dict[str, Failing]:
    return {row[0]: Failing(*row) for row in db.execute("SELECT * FROM failing")}


def put(db: Database, failing: Failing) -> None:
    db.execute("INSERT OR REPLACE INTO failing VALUES (?, ?, ?, ?, ?)", astuple(failing))


def clear(db: Database, address: str) -> None:
    db.execute("DELETE FROM failing WHERE address = ?", [address])
