"""`mailbot health`: find what is wrong, from the database alone."""

from dataclasses import replace
from pathlib import Path

from mailbot.channels.hub import Hub, OpenChannels
from mailbot.channels.interface import Ailment
from mailbot.channels.registry import configured_channels
from mailbot.files.config import Config
from mailbot.store import games
from mailbot.store.db import mark
from mailbot.store.overview import a_host_plays


def examine(config: Config, now: float, channels: OpenChannels = configured_channels) -> list[Ailment] | None:
    """The ailments, or None if there is no game yet."""
    if not Path(config.database).exists():
        return None
    with Hub(config, lambda: now, channels) as hub:
        if not games.every(db := hub.db):
            return None
        found = [ailment for channel in reversed(hub.channels.values()) for ailment in channel.ailments()]
        for due, name in games.overdue(db, now - config.patience):
            found.append(Ailment("overdue", int(now - due) // 60, name))
        found = [replace(ailment, mails=0) for ailment in found] if a_host_plays(db) else found
        return found + [Ailment(kind) for kind in ("copy", "clock") if mark(db, f"trouble:{kind}") is not None]
