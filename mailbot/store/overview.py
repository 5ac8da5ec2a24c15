"""The host's view of all games, read from their summaries alone so that it is quick."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from mailbot.store.db import open_database
from mailbot.store.outbox import unsent


def overview(path: str) -> dict[str, Any]:
    if not Path(path).exists():
        return {"games": [], "unsent": 0}
    with closing(open_database(path)) as db:
        games = [json.loads(summary) for (summary,) in db.execute("SELECT summary FROM games ORDER BY over, id")]
        return {"games": games, "unsent": unsent(db)[0]}
