"""The private messages that have come from a forum. Each is stored whole before the forum's copy is deleted."""

from dataclasses import astuple, dataclass
from hashlib import sha256

from sqlite_utils import Database

from mailbot.model.contacts import Account
from mailbot.store import members

# Some of the fates. A held message waits for its sender to name its game.
WAITING, TAKEN, OLD, HELD = "waiting", "read", "old", "held"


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
    overheard: bool = False  # it is in a conversation of someone else's, so it may not be meant for the bot


@dataclass(frozen=True)
class Stored:
    id: int
    sender: str  # the id of a contact
    at: int
    subject: str
    body: str
    conversation: int
    answers: int
    overheard: bool
    game: int | None


@dataclass(frozen=True)
class Progress:
    """How far a conversation has been read."""

    conversation: int
    highest: int = 0  # the number of its last post
    read: int = 0  # when
    member: int = 0  # the id of the member whose conversation with the bot it is


_STORED = "SELECT id, sender, at, subject, body, conversation, answers, overheard, game FROM messages"


def add(db: Database, site: str, message: Incoming, now: int, since: int) -> None:
    """Store a message, unless it is stored already. Each version of an edited one is stored."""
    fingerprint = sha256((message.source or f"{message.at} {message.body}").encode(errors="replace")).hexdigest()[:16]
    query = "SELECT fingerprint FROM messages WHERE number = ? AND site = ? ORDER BY id DESC LIMIT 1"
    if db.execute(query, [message.number, site]).fetchone() == (fingerprint,):
        return
    sender = members.meet(db, site, message.sender) if message.sender else ""
    fate = OLD if message.at < since else WAITING if sender else "void"
    values = [site, message.number, fingerprint, sender, min(message.at, now), message.subject, message.body]
    values += [message.conversation, message.answers, message.overheard, fate]
    db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", values)


def before_its_edit(db: Database, message: Stored) -> Stored | None:
    """The version of a message that was last taken, if this is a later one."""
    query = f"""{_STORED} WHERE (site, number) = (SELECT site, number FROM messages WHERE id = ?)
        AND conversation AND fate = ? ORDER BY id DESC LIMIT 1"""
    return Stored(*row) if (row := db.execute(query, [message.id, TAKEN]).fetchone()) else None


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
    query = "SELECT at FROM messages WHERE sender = ? AND game = ? AND fate = ? ORDER BY at DESC LIMIT 1"
    return int((db.execute(query, [sender, game, TAKEN]).fetchone() or [0])[0])


def not_read_since(db: Database, game: int, opened: int, moment: int) -> set[int]:
    """The conversations with a message for a game's open phase that were last read before `moment`."""
    query = """SELECT conversation FROM messages
        JOIN conversations AS own ON (own.site, own.id) = (messages.site, conversation)
        WHERE game = ? AND at >= ? AND read < ?"""
    return {conversation for (conversation,) in db.execute(query, [game, opened, moment])}


def progress(db: Database, site: str, conversation: int) -> Progress:
    query = "SELECT id, highest, read, member FROM conversations WHERE site = ? AND id = ?"
    return Progress(*(db.execute(query, [site, conversation]).fetchone() or [conversation]))


def note_progress(db: Database, site: str, own: Progress) -> None:
    db.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)", [site, *astuple(own)])
