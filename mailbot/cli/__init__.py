"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

from mailbot.cli import counting, desk, rehearsing, reporting, running, setting_up, upkeep  # noqa: F401  (each adds its commands)
from mailbot.cli.app import app
from mailbot.cli.groups import arrange

arrange(app)

__all__ = ["app"]
