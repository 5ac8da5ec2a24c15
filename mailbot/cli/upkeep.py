"""Commands that look after the database."""

import time
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import NOT_GIVEN, ConfigPath, app, render
from mailbot.errors import Problem
from mailbot.files.config import load_config
from mailbot.store import backups
from mailbot.store.db import existing


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="The file to write, or a folder for it.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there already.")] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Copy the database, even while the worker runs."""
    settings = load_config(config)
    database = existing(settings.database)
    if file is None:
        file = backups.take(database, "backup", time.time(), settings.copies)
    else:
        if file.is_dir():
            file /= f"{database.stem}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.db"
        if str(file.resolve()) in [f"{database.resolve()}{ending}" for ending in ("", ".lock", *backups.SIDE_FILES)]:
            raise Problem(f"{file} is part of the database itself. Name another file.")
        if file.exists() and not (force and file.is_file()):
            raise Problem(f"{file} is there already. Name another file, or replace it with --force.")
        backups.write_copy(database, file)
    print(render("cli/backup.txt", settings.templates, file=file))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A copy of the database.")],
    drop_commands: Annotated[
        bool, typer.Option("--drop-commands", help="Do not repeat the desk commands typed here since the copy.")
    ] = False,
    send_unsent: Annotated[
        bool, typer.Option("--send-unsent", help="Send the copy's unsent mail even if it may have left since.")
    ] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Put a copy in the database's place. Stop the worker first."""
    from mailbot.worker.restore import restore as restored

    settings = load_config(config)
    result = restored(settings, file, time.time(), commands=not drop_commands, send_unsent=send_unsent)
    values = {"file": file, "r": result, "drop_commands": drop_commands, "send_unsent": send_unsent}
    print(render("cli/restore.txt", settings.templates, **values))


@app.command()
def erase(name: Annotated[str, typer.Argument(help="A game that is over.")], config: ConfigPath = NOT_GIVEN) -> None:
    """Erase a finished game's addresses and raw mail for good. Its record stays."""
    from mailbot.worker import erasure

    settings = load_config(config)
    print(render("cli/erase.txt", settings.templates, e=erasure.erase(settings.database, name)))


@app.command()
def health(config: ConfigPath = NOT_GIVEN) -> None:
    """Exit non-zero if the inbox has not been read lately, a deadline is overdue or the outbox is stuck."""
    from mailbot.worker.health import examine

    settings = load_config(config)
    ailments = examine(settings, time.time())
    print(render("cli/health.txt", settings.templates, ailments=ailments))
    raise typer.Exit(int(bool(ailments)))
