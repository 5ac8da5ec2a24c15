"""The private messages that have come from a forum. Each is stored whole before the forum's copy is deleted."""

from dataclasses import dataclass
from hashlib import sha256

from sqlite_utils import Database

from mailbot.store import members
from mailbot.store.members import Account

WAITING, OLD, HELD = "waiting", "old", "held"  # fates; a held one waits for its sender to name its game


@dataclass(frozen=True)
class Incoming:
    """A message as the forum gives it."""

    number: int  # its id on the forum
    sender: Account | None  # None if the message or its sender's account has been deleted
    at: int  # when it was sent, or last edited
    subject: str = ""
    body: str = ""  # as HTML
    conversation: int = 0
    answers: int = 0  # the number of the bot's message that it quotes or replies to
    source: str = ""  # on Discourse, what its author typed. The HTML and the time can change without an edit.


@dataclass(frozen=True)
class Stored:
    id: int
    sender: str  # the id of a contact
    at: int
    subject: str
    body: str
    conversation: int
    answers: int


_STORED = "SELECT id, sender, at, subject, body, conversation, answers FROM messages"


def add(db: Database, site: str, message: Incoming, now: int, since: int) -> None:
    """Store a message, unless it is stored already. One that has been edited is stored again, as a new one."""
    fingerprint = sha256((message.source or f"{message.at} {message.body}").encode(errors="replace")).hexdigest()[:16]
    query = "SELECT fingerprint FROM messages WHERE number = ? AND site = ? ORDER BY id DESC LIMIT 1"
    if db.execute(query, [message.number, site]).fetchone() == (fingerprint,):
        return
    sender = members.meet(db, site, message.sender) if message.sender else ""
    fate = OLD if message.at < since else WAITING if sender else "void"
    own = [sender, min(message.at, now), message.subject, message.body, message.conversation, message.answers, fate]
    values = [site, message.number, fingerprint, *own]
    db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", values)


def old(db: Database, site: str) -> set[int]:
    return {number for (number,) in db.execute("SELECT number FROM messages WHERE fate = ? AND site = ?", [OLD, site])}


def waiting(db: Database) -> list[tuple[int, str, int]]:
    """The id, sender and time of each message that has yet to be taken, the oldest first."""
    return db.execute("SELECT id, sender, at FROM messages WHERE fate = ? ORDER BY at, number", [WAITING]).fetchall()


def get(db: Database, message: int) -> Stored:
    return Stored(*db.execute(f"{_STORED} WHERE id = ?", [message]).fetchone())


def held(db: Database, sender: str) -> list[Stored]:
    rows = db.execute(f"{_STORED} WHERE sender = ? AND fate = ? ORDER BY at, number", [sender, HELD])
    return [Stored(*row) for row in rows]


def settle(db: Database, message: int, game: int | None, fate: str) -> None:
    db.execute("UPDATE messages SET game = ?, fate = ? WHERE id = ?", [game, fate, message])


def last_taken(db: Database, sender: str, game: int) -> int:
    """When this sender's latest message for a game was written, or 0."""
    query = "SELECT at FROM messages WHERE sender = ? AND game = ? ORDER BY at DESC LIMIT 1"
    return int((db.execute(query, [sender, game]).fetchone() or [0])[0])


def highest(db: Database, site: str, conversation: int) -> int:
    """How far a conversation has been read."""
    row = db.execute("SELECT highest FROM conversations WHERE site = ? AND id = ?", [site, conversation]).fetchone()
    return int(row[0]) if row else 0


def note_read(db: Database, site: str, conversation: int, number: int, at: int = 0) -> None:
    query = """INSERT INTO conversations VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET highest = max(highest, excluded.highest), read = max(read, excluded.read)"""
    db.execute(query, [site, conversation, number, at])


def not_read_since(db: Database, game: int, opened: int, moment: int) -> set[int]:
    """The conversations with a message for a game's open phase that were last read before `moment`."""
    query = """SELECT conversation FROM messages
        JOIN conversations AS own ON (own.site, own.id) = (messages.site, conversation)
        WHERE game = ? AND at >= ? AND read < ?"""
    return {conversation for (conversation,) in db.execute(query, [game, opened, moment])}
