"""Check files without knowing beforehand whether each is a setup or a game."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.setup import Setup
from mailbot.errors import BadFile, Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.setup_checks import exposures
from mailbot.files.setups import checked_setup, locate, shipped
from mailbot.files.text import read_toml
from mailbot.model.words import find, fold
from mailbot.play import play


def check_files(paths: Sequence[Path]) -> Iterator[str]:
    """Yield a line for each sound file and each warning. The other files' faults are raised together at the end."""
    faults = []
    for path in paths:
        try:
            lines = _check(locate(str(path)) if not path.exists() and find(str(path), shipped()) else path)
            yield from (f"{path}: {line}" for line in lines)
        except BadFile as bad:
            faults.append(str(bad))
    if faults:
        raise Problem("\n".join(faults))


def _check(path: Path) -> list[str]:
    keys = set(map(fold, read_toml(path)))
    if keys & {"mail", "forum"}:
        config = load_config(path)
        logins = filter(None, (config.bot, f"{config.forum.user} at {config.forum.url}" if config.forum else ""))
        return [f"a sound configuration for {' and '.join(logins)}. `mailbot doctor` tries it out."]
    if not keys & {"setup", "players", "host", "orders", "backups"}:
        setup = checked_setup(path)
        return [f"a sound setup, {setup.title}, with {len(setup.dealt_roles)} roles.", *_warnings(setup)]
    plan = load_game(path, by_mail="host" in keys and not keys & {"orders", "rolls"})
    checked_setup(locate(plan.file.setup, path.parent))
    if plan.file.orders:
        play(plan)
    return [f"a sound game of {plan.setup.title}.", *_warnings(plan.setup)]


def _warnings(setup: Setup) -> list[str]:
    return [f"warning: {exposure}" for exposure in exposures(setup)]
