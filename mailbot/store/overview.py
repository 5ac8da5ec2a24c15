"""What `mailbot status` shows. A game's summary is stored with each save, so that no game need be loaded for it."""

import json
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from engine.book import final_players, missing, not_final
from engine.kits import kit_of, word_for
from engine.limits import shots_left
from engine.orders import Book, spelled
from mailbot.model.records import Game
from mailbot.store.db import open_database
from mailbot.store.outbox import unsent
from mailbot.store.undelivered import explained

_HOSTED_BY_A_PLAYER = "SELECT id FROM games WHERE NOT over AND json_extract(summary, '$.host_plays')"


def overview(path: str) -> dict[str, Any]:
    if not Path(path).exists():
        return {"games": [], "unsent": 0}
    with closing(open_database(path)) as db:
        rows = db.execute("SELECT id, summary FROM games ORDER BY over, id").fetchall()
        games = [explained(db, game, json.loads(summary)) for game, summary in rows]
        return {"games": games, "unsent": unsent(db)[0] - _private_mail(db) + _for_a_forum(db)}


def a_host_plays(db: Database) -> bool:
    """Whether any game's host plays. If so, no log or check may count mails, since that would reveal private talk."""
    return db.execute(f"{_HOSTED_BY_A_PLAYER} LIMIT 1").fetchone() is not None


def _private_mail(db: Database) -> int:
    """Count the unsent mail to hide from a host who plays, since its amount shows how many players have written."""
    query = f"SELECT count(*) FROM outbox WHERE retry IS NOT NULL AND NOT tells AND game IN ({_HOSTED_BY_A_PLAYER})"
    return int(db.execute(query).fetchone()[0])


def _for_a_forum(db: Database) -> int:
    """Count the unsent posts and letters, except the letters that are hidden from a host who plays."""
    query = f"""SELECT (SELECT count(*) FROM bulletins WHERE open AND mail IS NULL) + count(*) FROM letters
        WHERE retry IS NOT NULL AND (tells OR coalesce(game, 0) NOT IN ({_HOSTED_BY_A_PLAYER}))"""
    return int(db.execute(query).fetchone()[0])


def waiting_games(db: Database) -> dict[int, dict[str, Any]]:
    rows = db.execute("SELECT id, summary FROM games WHERE waiting").fetchall()
    return {game: explained(db, game, json.loads(summary)) for game, summary in rows}


def summary(game: Game, *, for_a_cohost: bool = False) -> dict[str, Any]:
    """Summarise a game. If the host plays, the only orders shown are votes, unless the summary is for a cohost."""
    setup, state, book = game.setup, game.state, game.book
    if hide_secrets := game.host_plays and not for_a_cohost:
        book = Book({seat: tuple(order for order in own if order.verb == "vote") for seat, own in book.now.items()})
    deadline = datetime.fromtimestamp(game.timer.deadline, ZoneInfo(game.clock.timezone))
    return {
        "name": game.name,
        "phase": str(state.phase) if state.seats else None,
        "deadline": deadline.isoformat() if game.running else None,
        "timezone": game.clock.timezone,
        "in_play": game.players,
        "backups": state.backups,
        "orders": spelled(setup, state, book.now),
        "early": spelled(setup, state, book.early),
        "missing": [] if hide_secrets or not game.running else list(map(state.name, missing(setup, state, book))),
        "final": [] if hide_secrets else final_players(state, book),
        "not_final": [] if hide_secrets or not game.running else not_final(state, book),
        "uses": {} if hide_secrets else _uses_left(game),
        "paused": game.timer.paused is not None,
        "held": game.timer.held,
        "over": state.over,
        "winners": state.winners,
        **({"host_plays": True} if hide_secrets else {}),
        **({"waiting": {"for": game.timer.waiting}} if game.timer.waiting else {}),
        **({"disputed": True} if game.timer.disputed and (game.timer.unread or not hide_secrets) else {}),
        **({"thread": {"address": game.thread.address, "unread": game.timer.unread}} if game.thread else {}),
    }


def _uses_left(game: Game) -> dict[str, dict[str, int]]:
    """For each player in play, the uses left of each ability that has a limit."""
    setup, state, found = game.setup, game.state, dict[str, dict[str, int]]()
    for seat in state.in_play if game.running and setup.counted_uses else ():
        kit = kit_of(setup, state.seats[seat])
        for key in (*kit.own, *kit.shared):
            if (left := shots_left(setup, state, seat, key)) is not None:
                own = found.setdefault(state.name(seat), {})
                word = word_for(setup, key, kit.part_of) if setup.rule[key].automatic else kit.verbs[key]
                own[word] = own.get(word, 0) + left
    return found


@dataclass(frozen=True)
class Listed:
    """The public part of a game's summary, and who organises it."""

    id: int
    organiser: int
    name: str
    phase: str | None
    deadline: int  # 0 unless the clock runs
    zone: str
    in_play: int
    over: bool
    winners: list[str]


def listing(db: Database) -> list[Listed]:
    """Every game, the latest first."""
    query = """SELECT id, coalesce(json_extract(record, '$.organiser.id'), 0), json_extract(record, '$.clock.timezone'),
        summary FROM games ORDER BY id DESC"""
    found = []
    for game, organiser, zone, text in db.execute(query):
        own = json.loads(text)
        is_ticking = own["deadline"] and not (own["paused"] or own["held"])
        deadline = int(datetime.fromisoformat(own["deadline"]).timestamp()) if is_ticking else 0
        facts = own["name"], own["phase"], deadline, zone, len(own["in_play"]), own["over"], own["winners"]
        found.append(Listed(game, organiser, *facts))
    return found


def organised_by(db: Database, organiser: int) -> list[Listed]:
    return [game for game in listing(db) if game.organiser == organiser]
