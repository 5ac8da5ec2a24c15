"""`mailbot status`. Hosts run it often, so it loads neither the engine nor pydantic."""

from __future__ import annotations

import json
from pathlib import Path

from mailbot.files.config import Config, beside, load_config, read_config
from mailbot.store.overview import overview


def status(config: Path, *, as_json: bool) -> str:
    written = read_config(config)
    paths = [written.get("database") or Config.database, written.get("templates", "")]
    if written.keys() <= Config.__annotations__.keys() and all(isinstance(path, str) for path in paths):
        database, templates = (beside(config, path.strip()) for path in paths)
    else:  # spelled oddly, or wrong
        database, templates = (loaded := load_config(config)).database, loaded.templates
    view = overview(database)
    if as_json:
        return json.dumps(view)
    from mailbot.render.templates import render

    return render("cli/status.txt", templates, **view)
