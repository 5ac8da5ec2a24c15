"""`mailbot status`. Hosts run it often, so it loads neither the engine nor pydantic, and checks only what it needs."""

import json
from pathlib import Path

from mailbot.files.text import beside, read_toml
from mailbot.store.overview import overview

_KEYS = {"mail", "database", "templates", "pages", "copies", "patience"}


def _places(config: Path) -> list[str]:
    """The database and the host's templates."""
    written = read_toml(config) if config.is_file() else {}
    names = [written.get("database") or "mailbot.db", written.get("templates", "")]
    if "mail" in written and written.keys() <= _KEYS and all(isinstance(name, str) for name in names):
        return [beside(config, name.strip()) for name in names]
    from mailbot.files.config import load_config  # which understands an odd spelling, and names a fault

    return [(loaded := load_config(config)).database, loaded.templates]


def status(config: Path, *, as_json: bool) -> str:
    database, templates = _places(config)
    view = overview(database)
    if as_json:
        return json.dumps(view)
    from mailbot.render.templates import render

    return render("cli/status.txt", templates, **view)
