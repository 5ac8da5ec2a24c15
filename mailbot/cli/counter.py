"""The vote counter."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from mailbot.cli.app import NOT_GIVEN, AsJson, ConfigPath, app, render
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.setups import load_setup, locate
from mailbot.model.values import Venue
from mailbot.model.words import find
from mailbot.render.blocks import bbcode, markdown

Format = Literal["text", "bbcode", "markdown", "json"]


@app.command()
def count(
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
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Count the votes in a forum's topic. It needs no mailbox."""
    from mailbot.channels.forum.topic import discourse
    from mailbot.count.pages import gaps, in_order, post_number, read_sources
    from mailbot.count.votes import Electorate, enter_count, tally
    from mailbot.render.posts import vote_lines

    plan = load_game(game) if game else None
    venue = plan.file.thread if plan and plan.file.thread else Venue()
    venue = Venue(cookie_file=str(cookie_file), selectors=venue.selectors) if cookie_file else venue
    pages = read_sources(sources, venue, config)
    posts, on_discourse = in_order(pages, post_number(first)), any(page.engine == discourse.NAME for page in pages)
    if not any("://" in source for source in sources):
        for gap in gaps(pages):
            typer.echo(gap, err=True)
    if enter:
        name = plan.file.name if plan else None
        text, refused = enter_count(load_config(config), name, posts, bool(first), on_discourse)
        typer.echo(text, err=refused)
        raise typer.Exit(int(refused))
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
    text = render("cli/count.txt", found=found, hammer=hammer, setup=setup, is_a_game=plan is not None, **values)
    print({"bbcode": bbcode, "markdown": markdown}.get(form, str)(text))
