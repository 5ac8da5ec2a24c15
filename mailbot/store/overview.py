"""The host's view of all games, read from their summaries alone so that it is quick."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlite_utils import Database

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
        return {"games": games, "unsent": unsent(db)[0] - _private_mail(db)}


def a_host_plays(db: Database) -> bool:
    """Whether any game's host plays. If so, no log or check may count mails, since that would reveal private talk."""
    return db.execute(f"{_HOSTED_BY_A_PLAYER} LIMIT 1").fetchone() is not None


def _private_mail(db: Database) -> int:
    """Count the unsent mail to hide from a host who plays, since its amount shows how many players have written."""
    query = f"SELECT count(*) FROM outbox WHERE retry IS NOT NULL AND NOT tells AND game IN ({_HOSTED_BY_A_PLAYER})"
    return int(db.execute(query).fetchone()[0])


def waiting_games(db: Database) -> dict[int, dict[str, Any]]:
    rows = db.execute("SELECT id, summary FROM games WHERE waiting").fetchall()
    return {game: explained(db, game, json.loads(summary)) for game, summary in rows}
