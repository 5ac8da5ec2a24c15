"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import typer

from mailbot.cli import counter, games, host, rehearsal, setup, upkeep  # noqa: F401
from mailbot.cli.app import app
from mailbot.model.commands import HOST_WORDS


def _desk(*topics: str) -> list[str]:
    return [word for word, command in HOST_WORDS.items() if command.form.topic in topics and command.form.shell]


# `--help` lists the commands by what a host wants to do, in the order in which they will want it.
GROUPS = {
    "Try it, and choose a setup": ["demo", "setups", "roles", "simulate", "play"],
    "Begin a game": ["init", "login", "doctor", "check", "start", "run"],
    "See how it stands": ["status", *_desk("look"), "host"],
    "Move the clock": [word for word in _desk("clock", "phases") if word != "undo"],
    "Speak to the players, or for one": _desk("speak"),
    "Make a ruling, or mend a mistake": [*_desk("rulings"), "undo"],
    "Change who is in it": _desk("people"),
    "Work with a forum": ["count", "post", "report", *_desk("thread")],
    "After the game": ["export", "verify", "erase"],
    "Keep it safe": ["health", "backup", "restore", "explain"],
}


def _arrange_help() -> None:
    places = {name: (n, title) for n, (title, name) in enumerate((t, w) for t, own in GROUPS.items() for w in own)}

    def place(command: typer.models.CommandInfo) -> tuple[int, str]:
        return places[(command.name or getattr(command.callback, "__name__", "")).rstrip(":")]

    app.registered_commands.sort(key=place)
    for command in app.registered_commands:
        command.rich_help_panel = place(command)[1]


_arrange_help()

__all__ = ["app"]
