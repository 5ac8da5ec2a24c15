"""The vote counter."""

from __future__ import annotations

import json
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mailbot.cli.app import AsJson, ConfigPath, app, configured

if TYPE_CHECKING:
    from mailbot.channels.forum.topic.pages import Page, Post
    from mailbot.files.config import Config
    from mailbot.model.values import Venue

Format = Literal["text", "bbcode", "markdown", "json"]


@app.command()
def count(
    context: typer.Context,
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="A topic's address, or its saved pages.")],
    game: Annotated[Path | None, typer.Option(help="A game file, for the players, aliases and rules.")] = None,
    players: Annotated[str, typer.Option(help='Who is in play, as "Rudi, Nora".', show_default="whoever posts")] = "",
    first: Annotated[
        str, typer.Option("--from", metavar="POST", help="The day's first post: its number or link.")
    ] = "",
    hammer: Annotated[bool, typer.Option("--hammer", help="Stop at the first majority. It needs the players.")] = False,
    form: Annotated[Format, typer.Option("--format", help="How to print the count.")] = "text",
    as_json: AsJson = False,
    cookie_file: Annotated[Path | None, typer.Option(help="A member's cookie, for a forum that needs a login.")] = None,
    enter: Annotated[bool, typer.Option("--enter", help="Enter the votes in the running game.")] = False,
    config: ConfigPath = None,
) -> None:
    """Count the votes in a forum's topic. It needs no mailbox."""
    from dataclasses import replace

    from mailbot.channels.forum.topic import discourse
    from mailbot.count.pages import gaps, in_order, post_number
    from mailbot.count.votes import Electorate, tally
    from mailbot.files.game import load_game
    from mailbot.files.setups import load_setup, locate
    from mailbot.model.values import Venue
    from mailbot.model.words import find
    from mailbot.render.blocks import bbcode, markdown
    from mailbot.render.posts import vote_lines
    from mailbot.render.templates import render

    plan = load_game(game) if game else None
    venue = plan.file.thread if plan and plan.file.thread else Venue()
    pages = _read(sources, Venue(cookie_file=str(cookie_file), selectors=venue.selectors) if cookie_file else venue)
    posts, on_discourse = in_order(pages, post_number(first)), any(page.engine == discourse.NAME for page in pages)
    for gap in gaps(pages) if not any("://" in source for source in sources) else ():
        typer.echo(gap, err=True)
    if enter:
        name = plan.file.name if plan else None
        _enter(configured(context, config), name, posts, from_a_post=bool(first), on_discourse=on_discourse)
    setup, listed = (plan.setup, plan.players) if plan else (load_setup(locate("classic")).setup, ())
    known = (*listed, *(plan.file.backups if plan else ()))
    named = dict.fromkeys(find(name, known) or name for name in map(str.strip, re.split("[,;\n]", players)) if name)
    hammer |= bool(plan and setup.rules.hammer)
    among = Electorate(setup, list(named) or listed, plan.aliases if plan else {}, hammer, on_discourse)
    found = tally(posts, among, in_order(pages))
    if not among.players:
        typer.echo(render("cli/guessed.txt", players=found.players, hammer=hammer), err=True)
    if as_json or form == "json":
        filed = [post for page in pages for post in page.posts] if len(pages) == 1 and not first else posts
        print(json.dumps(replace(found, posts=filed).as_json() | {"guessed": not among.players}))
        return
    values = {"count": found.count, "votes": vote_lines(found.count, "UTC"), "guessed": not among.players}
    text = render("cli/count.txt", found=found, hammer=hammer, setup=setup, **values)
    print({"bbcode": bbcode, "markdown": markdown}.get(form, str)(text))


def _read(sources: list[str], venue: Venue) -> list[Page]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    from mailbot.count.pages import read_sources

    console, seen = Console(stderr=True), [0]
    columns = "Reading", BarColumn(), "{task.completed} pages, {task.fields[posts]} posts"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        saved = all(Path(source[:200]).is_file() for source in sources)
        task = progress.add_task("", total=len(sources) if saved else None, posts=0)

        def on_page(page: Page) -> None:
            seen[0] += len(page.posts)
            progress.update(task, advance=1, posts=seen[0])

        return read_sources(sources, venue, on_page)


def _enter(settings: Config, name: str | None, posts: list[Post], *, from_a_post: bool, on_discourse: bool) -> None:
    from mailbot.channels.shell import answer_to
    from mailbot.count.votes import enter_count
    from mailbot.render.templates import render
    from mailbot.store.db import existing
    from mailbot.store.games import choose
    from mailbot.worker import Worker

    existing(settings.database)
    with Worker(settings, time.time) as worker, worker.step() as unit:
        game = choose(unit.db, name or None)
        found = enter_count(unit, game, posts, from_a_post=from_a_post, on_discourse=on_discourse)
    text, refused = answer_to(worker, unit)
    unclear = render("parts/uncounted.txt", settings.templates, found=found, setup=game.setup)
    typer.echo(f"{text}\n\n{unclear}".strip(), err=refused)
    raise typer.Exit(int(refused))
