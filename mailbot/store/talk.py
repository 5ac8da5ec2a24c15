"""What players said and how they voted, by room. A remark is waiting until it has been passed on."""

import json
from collections import Counter

from sqlite_utils import Database

from mailbot.model.commands import DEAD
from mailbot.model.records import Game, Person, Remark
from mailbot.store.codec import decode, encode

PUBLIC = "talk"  # a team's room is this, a space and the team's name
ASKS = "ask "  # a person's room for questions to the host is this and their name
ASKS_IN_PUBLIC = f"{ASKS}\n"  # the same for their public lines to the host; no name holds a line break


def add(db: Database, game: Game, room: str, remark: Remark) -> None:
    values = [game.id, game.state.turn, room, encode(Remark, remark)]
    db.execute("INSERT INTO talk VALUES (NULL, ?, ?, ?, 1, ?)", values)


def take_waiting(db: Database, game: Game, room: str | None = None) -> list[Remark]:
    """Return the waiting remarks of one room, or of the public and team rooms, and mark them as passed on."""
    query = """UPDATE talk SET waiting = 0 WHERE game = ? AND waiting = 1 AND coalesce(room = ?, room GLOB ?)
        RETURNING id, body"""
    return [decode(Remark, body) for _, body in sorted(db.conn.execute(query, [game.id, room, f"{PUBLIC}*"]))]


def past_team_talk(db: Database, game: Game, after_turn: int) -> list[Remark]:
    query = "SELECT body FROM talk WHERE game = ? AND room GLOB ? AND turn > ? ORDER BY id"
    said = [decode(Remark, body) for (body,) in db.execute(query, [game.id, f"{PUBLIC} *", after_turn])]
    return [remark for remark in said if remark.chat != DEAD]


def public_words(db: Database, game: Game) -> list[str]:
    """What has been said to everyone, and passed on."""
    query = "SELECT json_extract(body, '$.text') FROM talk WHERE game = ? AND waiting = 0 AND room = ?"
    return [text for (text,) in db.execute(query, [game.id, PUBLIC])]


def public_by_turn(db: Database, game: Game) -> list[tuple[int, Remark]]:
    query = """SELECT turn, body FROM talk
        WHERE game = ? AND room = ? AND json_extract(body, '$.kind') = 'say' ORDER BY id"""
    return [(turn, decode(Remark, body)) for turn, body in db.execute(query, [game.id, PUBLIC])]


def latest_said(db: Database, game: Game, most: int) -> list[Remark]:
    """The last of what has been said to everyone, the latest first."""
    query = """SELECT body FROM talk INDEXED BY talk_room
        WHERE game = ? AND room = ? AND json_extract(body, '$.kind') = 'say' ORDER BY id DESC LIMIT ?"""
    return [decode(Remark, body) for (body,) in db.conn.execute(query, [game.id, PUBLIC, most])]


def heard_in(db: Database, game: Game, group: str, reader: Person, most: int) -> list[Remark]:
    """The last of a chat's talk that a player's seat has said or heard, the oldest first.

    The talk of the dead is left out until it has been passed on, since that is when its readers are noted.
    """
    seat = game.state.seat_of.get(reader.name)
    earlier = game.state.former_holders(seat) if group != DEAD else []
    query = """SELECT body FROM talk INDEXED BY talk_room WHERE game = :game AND room = :room AND (
            json_extract(body, '$.who') = :name OR NOT (waiting AND :dead) AND EXISTS (
                SELECT 1 FROM json_each(json_insert(
                    json_extract(body, '$.hearers'), '$[#]', json_extract(body, '$.who')))
                WHERE value = :name OR turn > :since AND value IN (SELECT value FROM json_each(:earlier))))
        ORDER BY id DESC LIMIT :most"""
    values = {"game": game.id, "room": f"{PUBLIC} {group}", "name": reader.name, "dead": group == DEAD, "most": most}
    rows = db.conn.execute(query, values | {"since": reader.history_from, "earlier": json.dumps(earlier)})
    return [decode(Remark, body) for (body,) in rows][::-1]


def asked_of_the_host(db: Database, game: Game, most: int, *, in_public: bool = False) -> list[Remark]:
    """The players' questions to the host, or only those that were asked `in_public`. The latest is first."""
    query = "SELECT body FROM talk WHERE game = ? AND room GLOB ? ORDER BY id DESC LIMIT ?"
    rooms = f"{ASKS_IN_PUBLIC if in_public else ASKS}*"
    return [decode(Remark, body) for (body,) in db.conn.execute(query, [game.id, rooms, most])]


def rooms_with_talk(db: Database) -> list[tuple[int, str]]:
    """Each game and room in which something waits for players to hear it."""
    query = "SELECT DISTINCT game, room FROM talk INDEXED BY talk_waiting WHERE waiting AND room GLOB ?"
    return db.conn.execute(query, [f"{PUBLIC}*"]).fetchall()


def has_words_waiting(db: Database, game: Game, room: str, other_than: str = "") -> bool:
    """Whether a room has waiting talk by anyone but `other_than`. Votes do not count."""
    query = """SELECT 1 FROM talk WHERE waiting AND game = ? AND room = ?
        AND json_extract(body, '$.kind') IN ('say', 'team') AND json_extract(body, '$.who') != ?"""
    return db.execute(query, [game.id, room, other_than]).fetchone() is not None


def count_since(db: Database, game: Game, room: str, moment: float) -> Counter[str]:
    """How many remarks of each kind were made in a room after `moment`."""
    query = """SELECT json_extract(body, '$.kind'), count(*) FROM talk
        WHERE game = ? AND room = ? AND json_extract(body, '$.at') > ? GROUP BY 1"""
    return Counter(dict(db.execute(query, [game.id, room, moment]).fetchall()))


def private_by_group(db: Database, game: Game) -> dict[str, list[tuple[int, Remark]]]:
    """All that has been said in each private chat, with its turn."""
    query = "SELECT turn, room, body FROM talk WHERE game = ? AND room GLOB ? ORDER BY id"
    found: dict[str, list[tuple[int, Remark]]] = {}
    for turn, room, body in db.execute(query, [game.id, f"{PUBLIC} *"]):
        found.setdefault(room.removeprefix(f"{PUBLIC} "), []).append((turn, decode(Remark, body)))
    return found
