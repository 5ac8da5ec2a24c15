"""The application that commands add themselves to, and the options that they share."""

from pathlib import Path
from typing import Annotated, Any

import typer

# No pretty tracebacks: they can show local variables, and so a password or a role.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _config_path(context: typer.Context, given: Path | None) -> Path:
    """--config may stand before the command or after it."""
    return given or context.obj or Path("mailbot.toml")


NOT_GIVEN: Any = None  # the default of --config; `_config_path` puts a path in its place
ConfigPath = Annotated[
    Path, typer.Option("--config", help="The configuration file.", show_default="mailbot.toml", callback=_config_path)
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
def _options(context: typer.Context, config: ConfigPath = NOT_GIVEN, version: Version = False) -> None:
    """An automatic host for forum Mafia, played on the web, on a forum or by mail."""
    context.obj = config


def render(template: str, folder: str = "", /, **values: Any) -> str:
    from mailbot.render import templates  # Jinja is slow to import, and `--help` does not need it

    return templates.render(template, folder, **values)
