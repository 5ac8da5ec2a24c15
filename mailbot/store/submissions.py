"""What people have sent from their pages. The site stores each form, and the worker takes them in order of time."""

from dataclasses import dataclass

from sqlite_utils import Database

from engine.orders import Request
from mailbot.model.commands import AnyCommand
from mailbot.model.contacts import Contact
from mailbot.store.codec import decode, encode
from mailbot.store.links import Holder

WAITING, TAKEN = "waiting", "read"  # two of the fates
_DOUBLE_TAP = 30  # seconds


@dataclass(frozen=True)
class Submission:
    text: str = ""  # as it was typed, or the words of a button
    order: Request | None = None  # of a button for an order
    commands: tuple[AnyCommand, ...] = ()  # of a form that needs no reading
    pressed: bool = False  # it comes from a button, and counts only in the phase that its page showed
    turn: int | None = None  # the game's turn when the page was loaded
    asks: str = ""  # the question that the page showed
    after: int = 0  # how many submissions its sender had made when the page was loaded


@dataclass(frozen=True)
class Waiting:
    id: int
    at: int
    sender: Holder
    link: str  # the hash of the link that was used; empty if it need not be checked again


def add(db: Database, sender: Holder, link: str, at: int, submission: Submission) -> int:
    values = [sender.game, sender.kind, *sender.contact, link, at, encode(Submission, submission), WAITING]
    return db.conn.execute("INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def first_tap(db: Database, number: int) -> tuple[int, str] | None:
    """If a submission is the same as its sender's last, and came soon after it: that one's time and fate."""
    query = """SELECT old.at, old.fate, old.body = new.body AND abs(new.at - old.at) <= ?
        FROM submissions new JOIN submissions old USING (game, address, kind)
        WHERE new.id = ? AND old.id < new.id ORDER BY old.id DESC LIMIT 1"""
    last = db.conn.execute(query, [_DOUBLE_TAP, number]).fetchone()
    return last[:2] if last and last[2] and last[1] != WAITING else None


def waiting(db: Database) -> list[Waiting]:
    query = (
        f"SELECT id, at, link, kind, game, channel, address FROM submissions WHERE fate = '{WAITING}' ORDER BY at, id"
    )
    return [
        Waiting(number, at, Holder(kind, game, Contact(*contact)), link)
        for number, at, link, kind, game, *contact in db.conn.execute(query)
    ]


def get(db: Database, number: int) -> Submission:
    return decode(Submission, db.conn.execute("SELECT body FROM submissions WHERE id = ?", [number]).fetchone()[0])


def settle(db: Database, number: int, fate: str) -> None:
    db.conn.execute("UPDATE submissions SET fate = ? WHERE id = ?", [fate, number])


def fate_of(db: Database, number: int) -> str:
    return str(db.conn.execute("SELECT fate FROM submissions WHERE id = ?", [number]).fetchone()[0])


def has_had_effect(db: Database, number: int) -> bool:
    """Whether a submission has been taken, and its game has done all that was due by then."""
    query = f"""SELECT fate != '{WAITING}' AND NOT hurry AND coalesce(due > at + 1, 1)
        FROM submissions JOIN games ON games.id = game WHERE submissions.id = ?"""
    return bool(db.conn.execute(query, [number]).fetchone()[0])


def progress(db: Database, sender: Holder) -> tuple[int, str]:
    """How many submissions a sender has made, and the fate of the last."""
    own = "FROM submissions WHERE game = ?1 AND address = ?2 AND kind = ?3"
    query = f"SELECT count(*), coalesce((SELECT fate {own} ORDER BY id DESC LIMIT 1), '') {own}"
    count, fate = db.conn.execute(query, [sender.game, sender.contact.id, sender.kind]).fetchone()
    return count, fate


def accept_waiting(db: Database, game: int) -> None:
    """Let what has been sent so far count, though its link is about to be renewed."""
    db.execute(f"UPDATE submissions SET link = '' WHERE fate = '{WAITING}' AND game = ?", [game])
