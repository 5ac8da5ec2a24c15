"""The host's desk on the command line, in the same words as by mail; and a finished game's record."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from mailbot.cli.app import NOT_GIVEN, ConfigPath, GameName, NamedGame, app, render
from mailbot.fairness import verify as verification
from mailbot.fairness.export import export_text
from mailbot.files.config import load_config
from mailbot.files.text import write_text
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.render.blocks import OWN, bbcode, markdown
from mailbot.store.games import choose, opened

Words = Annotated[list[str] | None, typer.Argument(metavar="WORDS...", show_default=False)]
Markup = Literal["bbcode", "markdown", "text"]


@app.command()
def host(words: Words = None, game: GameName = None, config: ConfigPath = NOT_GIVEN) -> None:
    """Give any of the host's commands, as in: host backup Bruno bruno@example.org"""
    from mailbot.channels.shell import answer_to, type_commands
    from mailbot.worker import Worker

    typed = " ".join(words or ["help"])
    with Worker(load_config(config), time.time) as worker, worker.step(typed) as unit:
        type_commands(unit, choose(unit.db, game), typed)
    text, refused = answer_to(worker, unit)
    typer.echo(text, err=refused)
    raise typer.Exit(int(refused))


def _add(command: type[HostCommand]) -> None:
    form, about = command.form, command.__doc__ or ""
    opening = form.example.split()[0]  # with its colon, if one follows the word at once

    def run(words: Words = None, game: GameName = None, config: ConfigPath = NOT_GIVEN) -> None:
        host([opening, *(words or ())], game, config)

    about = about if form.example == form.word else f"{about.rstrip('.')}: {form.example}"
    for name in dict.fromkeys((form.word, opening)):
        app.command(name, help=about, hidden=name != form.word)(run)


for _command in HOST_WORDS.values():
    if _command.form.shell:
        _add(_command)


@app.command()
def post(
    name: NamedGame = None,
    phase: Annotated[str | None, typer.Option(help="An earlier phase, such as N1.")] = None,
    markup: Annotated[Markup | None, typer.Option("--format", help="Print this one alone.")] = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Print the latest public post and the vote count, as BBCode and as Markdown."""
    from mailbot.render.posts import posts

    settings = load_config(config)
    with opened(settings.database, name) as (db, game):
        text = posts(db, game, settings.templates, phase)
    if markup is None:
        print(render("parts/paste.txt", settings.templates, paste=text))
    else:
        print(text.replace(OWN, "") if markup == "text" else bbcode(text) if markup == "bbcode" else markdown(text))


@app.command()
def export(
    name: NamedGame = None,
    out: Annotated[Path | None, typer.Option(help="The file to write, in place of printing it.")] = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Write a finished game as a game file."""
    with opened(load_config(config).database, name, prefer_over=True) as (db, game):
        text = export_text(db, game)
    if out:
        write_text(out, text)
    else:
        typer.echo(text.encode(), nl=False)


@app.command()
def verify(
    file: Annotated[Path, typer.Argument(metavar="GAME.toml", help="An exported game.")],
    commitment: Annotated[str | None, typer.Option(help="The hash in your opening mail, to be compared too.")] = None,
) -> None:
    """Replay an exported game, and check its deal, dice and lots against its commitment."""
    sealed = verification.verify(file, commitment)
    (rulings, undone), compared = verification.interventions(file), commitment is not None
    print(render("cli/verified.txt", commitment=sealed, compared=compared, rulings=rulings, undone=undone))


@app.command()
def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write them in.")],
    name: NamedGame = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Write a game's web pages: public facts while it runs, and the whole story after its end."""
    from mailbot.render.pages.site import pages_of, write_pages

    settings = load_config(config)
    with opened(settings.database, name) as (db, game):
        pages = pages_of(db, game, settings.templates)
    write_pages(pages, out)
    for page in pages:
        print(out / page)
