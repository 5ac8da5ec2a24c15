"""Commands that run games by mail."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import AsJson, ConfigPath, GameFiles, app, config_path, configured


@app.command()
def start(context: typer.Context, files: GameFiles, config: ConfigPath = None) -> None:
    """Deal the roles, queue the first mails and start the clock."""
    from mailbot.files.game import load_game
    from mailbot.files.setup_checks import exposures
    from mailbot.worker import Worker

    settings = configured(context, config)
    plans = [load_game(path, by_mail=True, bot=settings.mailbox.address) for path in files]
    with Worker(settings, time.time) as worker:
        worker.start(plans)
    for plan in plans:
        print(f"{plan.file.name} has started. `mailbot run` sends its mails and keeps it going.")
        for exposure in exposures(plan.setup):
            print(f"Warning: {exposure}")


@app.command()
def run(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Make one pass and exit, for cron.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each pass that did something.")] = False,
    config: ConfigPath = None,
) -> None:
    """Read the inbox, resolve what is due, and send."""
    from mailbot.worker import service

    service.run(config_path(context, config), once=once, verbose=verbose)


@app.command()
def status(context: typer.Context, as_json: AsJson = False, config: ConfigPath = None) -> None:
    """Show each game's phase, deadline and standing orders."""
    from mailbot.render.templates import render
    from mailbot.store.overview import overview

    settings = configured(context, config)
    view = overview(settings.database)
    print(json.dumps(view) if as_json else render("cli/status.txt", settings.templates, **view))


@app.command()
def explain(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.eml", help="A saved mail.")],
    game: Annotated[Path | None, typer.Option(help="A game file whose verbs and names to read it with.")] = None,
    config: ConfigPath = None,
) -> None:
    """Show what is read from a mail, and why. Nothing is recorded."""
    from mailbot.doctor.explanation import explain as explained

    settings = configured(context, config) if config or config_path(context, config).exists() else None
    print(explained(file, settings, game))
