"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

from mailbot.cli import counter, desk, games, pages, rehearsal, setup, upkeep  # noqa: F401
from mailbot.cli.app import app
from mailbot.cli.groups import arrange

arrange(app)

__all__ = ["app"]
