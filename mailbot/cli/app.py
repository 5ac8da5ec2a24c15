"""The application that commands add themselves to, and the options that they share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mailbot.files.config import Config

# No pretty tracebacks: they can show local variables, and so a password or a role.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ConfigPath = Annotated[
    Path | None, typer.Option("--config", help="The configuration file.", show_default="mailbot.toml")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
GameName = Annotated[str | None, typer.Option("--game", help="The game, if there are several.")]
NamedGame = Annotated[str | None, typer.Argument(metavar="NAME", help="The game, if there are several.")]
GameFiles = Annotated[list[Path], typer.Argument(metavar="GAME.toml...", help="One or more game files.")]


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mailbot {version('mailbot')}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)]


@app.callback()
def _options(context: typer.Context, config: ConfigPath = None, version: Version = False) -> None:
    """An automatic host for forum Mafia, played by mail."""
    context.obj = config


def config_path(context: typer.Context, path: Path | None) -> Path:
    """--config may stand before the command or after it."""
    return path or context.obj or Path("mailbot.toml")


def configured(context: typer.Context, path: Path | None) -> Config:
    from mailbot.files.config import load_config

    return load_config(config_path(context, path))
