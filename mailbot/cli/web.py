"""The site, and its private links."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import NOT_GIVEN, AsJson, ConfigPath, NamedGame, app, render
from mailbot.errors import Problem
from mailbot.files.config import Config, WebSite, listen_address, load_config, site_url
from mailbot.model.values import OWNER
from mailbot.store import games
from mailbot.store import links as stored_links
from mailbot.store.db import open_database, transaction


def serve_with_the_site(settings: Config, path: Path, *, greet: bool = False) -> None:
    from mailbot.channels.web.addresses import path_of
    from mailbot.site.server import serving, worker_and_site
    from mailbot.worker import schedule

    worker, site = worker_and_site(settings, path, time.time)

    @contextmanager
    def beside() -> Iterator[None]:
        with serving(site):
            if greet:
                token = stored_links.add(worker.db, stored_links.organiser(OWNER.id))
                link = settings.site.local + path_of("lobby", token)
                print(render("cli/web.txt", settings.templates, link=link, site=settings.site), flush=True)
            yield

    with worker:
        schedule.serve(worker, once=False, beside=beside())


@app.command()
def web(
    listen: Annotated[str | None, typer.Option(help="The address and port.", show_default=WebSite.listen)] = None,
    url: Annotated[str | None, typer.Option(help="The address at which the players reach the site.")] = None,
    link: Annotated[bool, typer.Option(help="Print your own link. Leave it out where the output is logged.")] = True,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Run the site and the worker, and print a link to it. It needs no configuration, and keeps what you give."""
    from mailbot.files.config_edits import edit_config

    keys: dict[str, str | None] = {}
    for key, given, tidy in (("listen", listen, listen_address), ("url", url, site_url)):
        try:
            keys |= {key: tidy(given)} if given else {}
        except ValueError as error:
            raise Problem(f"--{key}: {error}") from None
    settings = load_config(config) if config.exists() else Config()
    if settings.web is None or any(getattr(settings.web, key) != value for key, value in keys.items()):
        settings = edit_config(config, "web", keys if settings.web else {"listen": WebSite.listen} | keys)
    logging.getLogger("mailbot").setLevel(logging.WARNING if link else logging.INFO)
    serve_with_the_site(settings, config, greet=link)


@app.command()
def links(
    name: NamedGame = None,
    lobby: Annotated[bool, typer.Option("--lobby", help="Make your own link to the site instead.")] = False,
    only: Annotated[str | None, typer.Option(metavar="NAME", help='One player, or "host".')] = None,
    renew: Annotated[
        bool, typer.Option("--renew", help="Cancel the earlier links. It needs --only or --lobby.")
    ] = False,
    as_json: AsJson = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Make further private links for a game's host and players. The earlier ones go on working."""
    from mailbot.channels.web.addresses import all_links, link_by_name, lobby_link

    settings = load_config(config)
    site = settings.site
    if renew and not (only or lobby):
        raise Problem("--renew cancels links. Say whose, with --only NAME or --lobby.")
    with closing(open_database(settings.database)) as db, transaction(db):
        if lobby:
            made = {"link": lobby_link(db, site, OWNER.id, renew=renew)}
        elif only:
            made = {"link": link_by_name(db, site, games.choose(db, name), only, renew=renew)}
        else:
            made = asdict(all_links(db, site, games.choose(db, name)))
    print(json.dumps(made) if as_json else render("cli/links.txt", settings.templates, made=made))
