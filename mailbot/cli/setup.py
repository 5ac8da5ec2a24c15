"""Commands that set a mailbox up."""

import os
import time
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import NOT_GIVEN, ConfigPath, app, render
from mailbot.errors import BadFile, Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.files.setups import load_setup, locate


@app.command()
def init(
    address: Annotated[str | None, typer.Option(help="The bot's own address.")] = None,
    host: Annotated[str | None, typer.Option(help="Your address, for the digests.")] = None,
    name: Annotated[str | None, typer.Option(help="The game's name.", show_default="Mafia")] = None,
    setup: Annotated[str | None, typer.Option(help="A shipped setup, or a file.", show_default="un-mafia-1")] = None,
    roster: Annotated[str | None, typer.Option(help="A CSV or .xlsx file of players, or - for standard input.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The zone of the deadlines, like Europe/Berlin.")] = None,
    thread: Annotated[str | None, typer.Option(help="The game's mailing list, or its topic on a forum.")] = None,
    host_plays: Annotated[bool, typer.Option("--host-plays", help="Take a seat yourself, and see no secret.")] = False,
    provider: Annotated[str | None, typer.Option(help="gmail, microsoft, fastmail, icloud, yahoo or other.")] = None,
    imap: Annotated[str | None, typer.Option(help="The IMAP server, if the provider is not known.")] = None,
    smtp: Annotated[str | None, typer.Option(help="The SMTP server, if the provider is not known.")] = None,
    client_id: Annotated[str | None, typer.Option(help="Log in by OAuth, as this application.")] = None,
    game: Annotated[Path, typer.Option(help="The game file to write.")] = Path("game.toml"),
    force: Annotated[bool, typer.Option("--force", help="Replace files that are there already.")] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Write mailbot.toml and a game file. With --address, only what has no default is asked."""
    from mailbot.doctor import first_files
    from mailbot.doctor.questions import Interview

    of_mailbox = {"address": address, "provider": provider, "imap": imap, "smtp": smtp, "client_id": client_id}
    of_game = {"host": host, "name": name, "setup": setup, "roster": roster, "timezone": timezone, "thread": thread}
    keep = config.exists() and not force and not any(of_mailbox.values())  # a second game in the same mailbox
    if config.resolve() == game.resolve():
        raise Problem(f"{game} cannot be both the configuration and the game file. Give --game another name.")
    if not force and (game.exists() or (config.exists() and not keep)):
        path, flag = (game, "--game") if game.exists() else (config, "--config")
        raise Problem(f"{path} is there already. Name another file with {flag}, or replace it with --force.")
    interview = Interview(of_mailbox | of_game, thorough=not (host if keep else address) and roster != "-")
    mailbox = None if keep else interview.mailbox()
    new = interview.game(mailbox.address if mailbox else load_config(config).mailbox.address, host_plays)
    if mailbox:
        first_files.write(config, first_files.config_text(mailbox), force)
    first_files.write(game, first_files.game_text(new, game), force)
    chosen = {"g": new, "seating": first_files.seat(new), "setup": load_setup(locate(new.setup)).setup}
    print(render("init/done.txt", m=mailbox, config=config, game=game, **chosen))
    if new.roster.entrants:
        try:  # `mailbot start` may still object, as to too few players
            load_game(game, by_mail=True, bot=load_config(config).bot)
        except BadFile as faults:
            raise Problem(f"\nMend this before `mailbot start`:\n{faults}") from None


@app.command()
def login(
    refresh_token: Annotated[
        bool, typer.Option("--refresh-token", help="Be asked for a refresh token that you already have.")
    ] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Sign in to the provider once, for a mailbox that logs in by OAuth."""
    from mailbot.channels.mail.oauth import microsoft, refresh, tokens, uses_microsoft

    settings = load_config(config)
    token_file = tokens.settings(mail := settings.mailbox).token_file

    def words(step: str, **values: str) -> str:
        return render("cli/login.txt", settings.templates, step=step, user=mail.login, **values)

    def hidden(step: str, default: str | None = None) -> str:
        return str(typer.prompt(words(step), default, hide_input=True, show_default=False)).strip()

    if uses_microsoft(mail):
        microsoft.log_in(mail, lambda url, code: print(words("device", url=url, code=code), flush=True))
    else:
        secret = os.environ.get("MAILBOT_CLIENT_SECRET") or hidden("secret", "")
        if refresh_token:
            refresh.adopt(mail, secret, hidden("refresh_token"), time.time())
        else:
            consent = refresh.Authorization(mail)
            print(words("consent", url=consent.url))
            consent.finish(secret, hidden("landed"), time.time())
    print(words("done", file=token_file))


@app.command()
def doctor(
    wait: Annotated[int, typer.Option(min=0, help="How many seconds to wait for the test mail.")] = 60,
    game: Annotated[Path | None, typer.Option(help="A game file, for its thread.", show_default="game.toml")] = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Test the login, TLS, a round trip, the provider's header, the clock and the thread, and say how to mend each."""
    from mailbot.doctor.mailbox import Doctor
    from mailbot.doctor.threads import examine_threads

    settings, failed = load_config(config), False
    doctor = Doctor(settings, time.time, time.sleep, wait)
    for finding in chain(doctor.examine(), examine_threads(doctor, game, config.parent)):
        text = render("cli/doctor.txt", settings.templates, f=finding, mail=settings.mailbox, **finding.facts)
        print(text, flush=True)
        failed |= finding.state == "fail"
    raise typer.Exit(int(failed))
