"""Commands that run games."""

import json
import logging
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import NOT_GIVEN, AsJson, ConfigPath, GameFiles, app, render
from mailbot.cli.web import serve_with_the_site
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.setup_checks import exposures
from mailbot.model.contacts import BY_MAIL, MAIL, Medium
from mailbot.store.overview import listing, overview


@app.command()
def start(files: GameFiles, config: ConfigPath = NOT_GIVEN) -> None:
    """Deal the roles, queue the first messages and start the clock."""
    from mailbot.worker import Worker

    with Worker(load_config(config), time.time) as worker:
        bot, channels = worker.config.bot, worker.private_channels
        plans = [load_game(path, by_mail=True, bot=bot, channels=channels) for path in files]
        worker.start(plans)
    for plan in plans:
        sent = "mails" if worker.private_channels == [MAIL] else "messages"
        print(f"{plan.file.name} has started. `mailbot run` sends its {sent} and keeps it going.")
        if worker.config.web:
            print(f"`mailbot links {shlex.quote(plan.file.name)}` makes the links to its pages.")
        for exposure in exposures(plan.setup):
            print(f"Warning: {exposure}")


@app.command()
def run(
    once: Annotated[bool, typer.Option("--once", help="Make one pass and exit, for cron.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each pass that did something.")] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Read the inbox, resolve what is due, and send. If the site is configured, serve that too."""
    from mailbot.worker import Worker, schedule

    logging.getLogger("mailbot").setLevel(logging.INFO if verbose or not once else logging.WARNING)
    if (settings := load_config(config)).web and not once:
        serve_with_the_site(settings, config)
        return
    with Worker(settings, time.time) as worker:
        if not listing(worker.db):
            print(render("cli/status.txt", settings.templates, games=[], unsent=0), flush=True)
        schedule.serve(worker, once=once)


@app.command()
def status(as_json: AsJson = False, config: ConfigPath = NOT_GIVEN) -> None:
    """Show each game's phase, deadline and standing orders."""
    settings = load_config(config)
    view, via = overview(settings.database), Medium() if settings.forum or settings.web else BY_MAIL
    print(json.dumps(view) if as_json else render("cli/status.txt", settings.templates, via=via, **view))


@app.command()
def explain(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.eml", help="A saved mail.")],
    game: Annotated[Path | None, typer.Option(help="A game file whose verbs and names to read it with.")] = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Show what is read from a mail, and why. Nothing is recorded."""
    from mailbot.doctor.explanation import explain as explained

    is_named = (source := context.get_parameter_source("config")) and source.name == "COMMANDLINE"
    settings = load_config(config) if is_named or config.exists() else None
    print(explained(file, settings, game))
