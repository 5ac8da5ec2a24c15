"""A game's web pages."""

from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import ConfigPath, NamedGame, app, configured


@app.command()
def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write them in.")],
    name: NamedGame = None,
    config: ConfigPath = None,
) -> None:
    """Write a game's web pages: public facts while it runs, and the whole story after its end."""
    from mailbot.render.pages.site import pages_of, write_pages
    from mailbot.store.lookup import opened

    settings = configured(context, config)
    with opened(settings.database, name) as (db, game):
        pages = pages_of(db, game, settings.templates)
    write_pages(pages, out)
    for page in pages:
        print(out / page)
