"""What players said and how they voted, until it has been passed on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database

from mailbot.files.shape import adapter
from mailbot.model.records import Game

PUBLIC = "talk"  # a team's channel is this, a space and the team's name


@dataclass(frozen=True)
class Remark:
    kind: Literal["say", "team", "vote", "unvote"]
    who: str
    at: int
    text: str = ""  # or whom the vote is for
    count: int = 0  # the votes on that player, this one included
    hearers: tuple[str, ...] = ()  # of team talk: those who were in play when it was said


def add(db: Database, game: Game, channel: str, remark: Remark) -> None:
    body = adapter(Remark).dump_json(remark).decode()
    db.execute("INSERT INTO talk VALUES (NULL, ?, ?, ?, 1, ?)", [game.id, game.state.turn, channel, body])


def take_waiting(db: Database, game: Game, channel: str | None = None) -> list[Remark]:
    """Those of one channel, or of all."""
    query = """UPDATE talk SET waiting = 0 WHERE game = ? AND waiting = 1 AND channel = coalesce(?, channel)
        RETURNING id, body"""
    return [adapter(Remark).validate_json(body) for _, body in sorted(db.conn.execute(query, [game.id, channel]))]


def past_team_talk(db: Database, game: Game, after_turn: int) -> list[Remark]:
    query = "SELECT body FROM talk WHERE game = ? AND channel != ? AND turn > ? ORDER BY id"
    return [adapter(Remark).validate_json(body) for (body,) in db.execute(query, [game.id, PUBLIC, after_turn])]
