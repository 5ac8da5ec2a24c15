"""The host's desk on the command line, in the same words as by mail; and a finished game's record."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from mailbot.cli.app import ConfigPath, GameName, NamedGame, app, configured

Words = Annotated[list[str] | None, typer.Argument(metavar="WORDS...", show_default=False)]
Markup = Literal["bbcode", "markdown", "text"]

_DESK = {
    "digest": "The digest of the open phase: trouble, orders and goals.",
    "preview": "What would happen if the phase ended now. Changes nothing.",
    "log": "Every command that the host has given.",
    "pause": "Stop the clock.",
    "resume": "Start the clock again.",
    "extend": "Move the deadline: extend 12h",
    "deadline": "Set the deadline: deadline 2027-01-31 23:00",
    "resolve": "Close a phase on the worker's next pass: resolve N2",
    "approve": "Release a result that is held for approval: approve N2",
    "undo": "Reopen the last phase: undo N2",
    "end": "End the game where it stands.",
    "as": "Enter an order for a player: as Rudi: spy Nora",
    "tell": "Write to one player: tell Rudi: text",
    "announce": "Write to everyone: announce: text",
    "story": "Put a tale at the head of the next post: story: text",
    "replace": "Give a seat to a backup: replace Rudi with Bruno",
    "modkill": "Take a player out, as if dead: modkill Rudi",
    "outed": "Rule that a player has said too much: outed Uma",
    "address": "Change someone's address: address Rudi new@example.org",
    "player": "Add a player during sign-ups: player Rudi rudi@example.org",
    "spectator": "Add a spectator: spectator Sam sam@example.org",
    "drop": "Take off someone who has no seat: drop Bruno",
}


@app.command(rich_help_panel="The host's desk")
def host(context: typer.Context, words: Words = None, game: GameName = None, config: ConfigPath = None) -> None:
    """Give any command of the desk as you would mail it: host backup Bruno bruno@example.org"""
    from mailbot.runtime.desk import at_the_desk
    from mailbot.runtime.worker import Worker

    typed = " ".join(words or ["help"])
    with Worker(configured(context, config), time.time) as worker, worker.step(typed) as step:
        text, refused = at_the_desk(step, game, typed)
    typer.echo(text, err=refused)
    raise typer.Exit(int(refused))


def _add(word: str, name: str, hidden: bool) -> None:
    def run(context: typer.Context, words: Words = None, game: GameName = None, config: ConfigPath = None) -> None:
        host(context, [f"{word}:" if word in ("announce", "story") else word, *(words or ())], game, config)

    app.command(name, help=_DESK[word], hidden=hidden, rich_help_panel="The host's desk")(run)


for _word in _DESK:
    _add(_word, _word, hidden=False)
for _word in ("announce", "story"):
    _add(_word, f"{_word}:", hidden=True)


@app.command()
def post(
    context: typer.Context,
    name: NamedGame = None,
    phase: Annotated[str | None, typer.Option(help="An earlier phase, such as N1.")] = None,
    markup: Annotated[Markup | None, typer.Option("--format", help="Print this one alone.")] = None,
    config: ConfigPath = None,
) -> None:
    """Print the latest public post and the vote count, as BBCode and as Markdown."""
    from mailbot.render.forum import bbcode, markdown
    from mailbot.render.posts import posts
    from mailbot.render.templates import render
    from mailbot.store.lookup import opened

    settings = configured(context, config)
    with opened(settings.database, name) as (db, game):
        text = posts(db, game, settings.templates, phase)
    if markup is None:
        print(render("parts/paste.txt", settings.templates, paste=text))
    else:
        print(text if markup == "text" else bbcode(text) if markup == "bbcode" else markdown(text))


@app.command()
def export(
    context: typer.Context,
    name: NamedGame = None,
    out: Annotated[Path | None, typer.Option(help="The file to write, in place of printing it.")] = None,
    config: ConfigPath = None,
) -> None:
    """Write a finished game as a game file."""
    from mailbot.files.text import write_text
    from mailbot.hosting.export import export_text
    from mailbot.store.lookup import opened

    with opened(configured(context, config).database, name, prefer_over=True) as (db, game):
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
    from mailbot.hosting.verify import verify as verified
    from mailbot.render.templates import render

    print(render("cli/verified.txt", commitment=verified(file, commitment), compared=commitment is not None))
