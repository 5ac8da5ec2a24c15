"""The journal: every unit of work with its time and its commands, so that a restore can replay them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from engine.state import EDITION
from mailbot.model.commands import COMMANDS, Actor, Command
from mailbot.store.codec import decode, encode
from mailbot.store.db import mark

_RECENT = 200
Journalled = Sequence[tuple[Actor, Command, int]]  # each command, with who gave it and when


@dataclass
class Work:
    """The journal's entry for one unit of work."""

    # The channel whose message it takes; or "start", "due", "early" or "bot". A restore marks a command from the
    # shell as "dropped" if it leaves that out.
    origin: str
    at: float
    game: int | None = None
    moment: float = 0  # when its message arrived, or up to when things were due
    mail: int | None = None
    text: str = ""  # what was typed in the shell, to be shown at a restore
    sender: str = ""  # the id of whoever wrote, on that channel
    id: int = 0


def add(db: Database, work: Work) -> int:
    values = [work.origin, work.at, work.game, work.moment, work.mail, work.text, work.sender]
    return db.conn.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, 0, ?)", values).lastrowid or 0


def add_commands(db: Database, unit_id: int, commands: Journalled) -> None:
    for place, (actor, command, at) in enumerate(commands):
        row = [unit_id, place, actor.game, actor.kind, actor.name, at, command.kind, encode(type(command), command)]
        db.conn.execute("INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def commands(db: Database, unit_id: int) -> Journalled:
    query = "SELECT actor, game, name, at, kind, body FROM commands WHERE unit = ? ORDER BY place"
    rows = db.execute(query, [unit_id]).fetchall()
    return [(Actor(by, game, name), decode(COMMANDS[by, kind], body), at) for by, game, name, at, kind, body in rows]


def pending(db: Database, *, prose: bool = False) -> list[Work]:
    """The work that a restore has yet to replay. With `prose`, only what format 1 recorded without its commands."""
    query = """SELECT origin, at, game, moment, mail, text, sender, id FROM main.journal INDEXED BY journal_pending
        WHERE pending AND prose >= ? ORDER BY id"""
    return [Work(*row) for row in db.execute(query, [prose])]


def edition_of(db: Database, work: Work) -> int:
    """The edition of the rules under which this work was first done."""
    return 1 if work.id <= (mark(db, "edition_1_until") or 0) else EDITION


def settle(db: Database, work: Work) -> bool:
    """Mark work as replayed. Return False if it was not pending any more."""
    return db.execute("UPDATE journal SET pending = 0 WHERE id = ? AND pending", [work.id]).rowcount > 0


def follows_a_drop(db: Database, work: Work) -> bool:
    return db.table("journal").count_where("origin = 'dropped' AND id < ?", [work.id]) > 0


def begun_after(db: Database, work: Work) -> set[int]:
    return {row["game"] for row in db.table("journal").rows_where("origin = 'start' AND id > ?", [work.id])}


def replace_commands(db: Database, unit_id: int, given: Journalled) -> None:
    db.table("commands").delete_where("unit = ?", [unit_id])
    add_commands(db, unit_id, given)


def latest_time(db: Database) -> float:
    """The latest time in the recent journal. It lies in the future if the system clock has jumped back."""
    query = "SELECT max(max(at, moment)) FROM (SELECT at, moment FROM journal ORDER BY id DESC LIMIT ?)"
    return float(db.execute(query, [_RECENT]).fetchone()[0] or 0)


def has_spoken_elsewhere(db: Database, game: int, name: str, channel: str, since: int) -> bool:
    """Whether, in the recent journal, a player has given a command by another channel than this one."""
    query = """SELECT 1 FROM journal JOIN commands ON unit = id WHERE id > ? AND origin != ?
        AND commands.game = ? AND actor = 'player' AND name = ? AND commands.at >= ?"""
    return db.execute(query, [last_id(db) - _RECENT, channel, game, name, since]).fetchone() is not None


def last_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM journal").fetchone()[0])


def games_since(db: Database, unit_id: int) -> set[int]:
    return {game for (game,) in db.execute("SELECT game FROM journal WHERE id > ? AND game IS NOT NULL", [unit_id])}
