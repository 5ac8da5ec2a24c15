"""What to play: a game file, a setup file or a shipped setup's name."""

from pathlib import Path

from mailbot.errors import Problem
from mailbot.files.game import GameFile, Plan, load_game
from mailbot.files.setups import load_setup, locate
from mailbot.files.text import read_toml
from mailbot.model.values import Clock
from mailbot.model.words import fold


def plan_for(name: str) -> Plan:
    try:
        path = Path(name) if Path(name).is_file() else locate(name)
    except (ValueError, OSError) as error:
        raise Problem(str(error)) from None
    if not {"setup", "players", "host", "orders", "backups"}.isdisjoint(map(fold, read_toml(path))):
        return load_game(path)
    source = load_setup(path)
    return Plan(path, GameFile(name), source.setup, Clock(**source.clock), (), {})
