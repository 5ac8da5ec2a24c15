"""`mailbot status`. Hosts run it often, so it loads neither the engine nor pydantic."""

from __future__ import annotations

import json
from pathlib import Path

from mailbot.files.config import Config, beside, read_config
from mailbot.store.overview import overview


def status(config: Path, *, as_json: bool) -> str:
    table = read_config(config)
    view = overview(beside(config, table.get("database") or Config.database))
    if as_json:
        return json.dumps(view)
    from mailbot.render.templates import render

    return render("cli/status.txt", beside(config, table.get("templates", "")), **view)
