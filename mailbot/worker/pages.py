"""Keep every game's web pages up to date."""

import logging
import os
import re
from pathlib import Path
from zlib import crc32

from sqlite_utils import Database

from mailbot.errors import Problem, log_fault
from mailbot.files.config import Config
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.render.pages import site
from mailbot.store import games, journal
from mailbot.store.db import mark, marks_under, set_mark, snapshot

log = logging.getLogger(__name__)
_RETRY = 600  # seconds
_OWED = "pages_owed:"  # a mark for each game whose pages could not be written, with the time to try again
_SAFE_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9]{1,60}")  # Windows reserves these names


def folder_name(game: Game) -> str:
    """Folded names are unique and have no hyphen, so no two games share a folder."""
    name = fold(game.name)
    return name if _SAFE_NAME.fullmatch(name) else f"game-{game.id}"


def keep_current(db: Database, config: Config, now: float) -> None:
    """Write the pages of the games that have changed since the last call. No fault here stops a game."""
    try:
        key = f"pages:{crc32(os.fsencode(os.path.abspath(config.pages)))}"  # per folder: a new one gets every game
        seen, last = mark(db, key), journal.last_id(db)
        for game_id in _outdated_games(db, seen, now):
            set_mark(db, f"{_OWED}{game_id}", None if _write(db, config, game_id) else now + _RETRY)
        if seen != last:
            set_mark(db, key, last)
    except Exception as error:
        log_fault("The pages could not be kept current", error)


def _outdated_games(db: Database, seen: int | None, now: float) -> list[int]:
    if seen is None:
        return games.every(db)
    owed = {int(game) for game, retry in marks_under(db, _OWED).items() if retry <= now}
    return sorted(journal.games_since(db, seen) | owed)


def _write(db: Database, config: Config, game_id: int) -> bool:
    try:
        with snapshot(db):  # so that a host's command cannot change the game between the two reads
            game = games.load(db, game_id)
            pages = site.pages_of(db, game, config.templates)
        site.write_pages(pages, Path(config.pages, folder_name(game)))
        return True
    except Problem as problem:
        log.error("%s", problem)
    except Exception as error:
        log_fault(f"The pages of game {game_id} could not be written", error)
    return False
