"""The command line. A command imports Jinja and the channels only when it runs, since `--help` needs neither."""

import typer

from mailbot.cli import counter, games, host, rehearsal, setup, upkeep, web  # noqa: F401
from mailbot.cli.app import app
from mailbot.model.commands import HOST_WORDS


def _desk(*topics: str) -> list[str]:
    return [word for word, command in HOST_WORDS.items() if command.form.topic in topics and command.form.shell]


# `--help` lists the commands by what a host wants to do, in the order in which they will want it.
GROUPS = {
    "Try it, and choose a setup": ["demo", "setups", "roles", "simulate", "play"],
    "Begin a game": ["web", "init", "login", "doctor", "check", "start", "run", "links"],
    "See how it stands": ["status", *_desk("look"), "host"],
    "Move the clock": [word for word in _desk("clock", "phases") if word != "undo"],
    "Speak to the players, or for one": _desk("speak"),
    "Add to the result of this phase": _desk("result"),
    "Make a ruling, or mend a mistake": [*_desk("rulings"), "undo"],
    "Change who is in it": _desk("people"),
    "Work with a forum": ["count", "post", "report", *_desk("thread")],
    "After the game": ["export", "verify", "erase"],
    "Keep it safe": ["health", "backup", "restore", "explain"],
}
_PANELS = {name: title for title, names in GROUPS.items() for name in names}


def _name(command: typer.models.CommandInfo) -> str:
    return (command.name or getattr(command.callback, "__name__", "")).rstrip(":")


app.registered_commands.sort(key=lambda command: list(_PANELS).index(_name(command)))
for _command in app.registered_commands:
    _command.rich_help_panel = _PANELS[_name(_command)]

__all__ = ["app"]
