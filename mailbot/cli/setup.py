"""Commands that set the bot up, with a mailbox or as a member of a forum."""

import os
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from mailbot.cli.app import NOT_GIVEN, ConfigPath, app, render
from mailbot.errors import BadFile, Problem
from mailbot.files.config import NO_CHANNEL, Config, ForumLogin, load_config
from mailbot.files.game import load_game
from mailbot.files.setups import load_setup, locate


def _with_a_channel(path: Path) -> Config:
    if not (settings := load_config(path)).channels:
        raise Problem(NO_CHANNEL)
    return settings


@app.command()
def init(
    address: Annotated[str | None, typer.Option(help="The bot's own mail address.")] = None,
    forum: Annotated[str | None, typer.Option(help="A phpBB or Discourse forum where the bot has an account.")] = None,
    user: Annotated[str | None, typer.Option(help="The bot's name on that forum.", show_default="mailbot")] = None,
    host: Annotated[str | None, typer.Option(help="Your address, or forum:Name, for the digests.")] = None,
    name: Annotated[
        str | None, typer.Option(help="The game's name.", show_default="the topic's title, or Mafia")
    ] = None,
    setup: Annotated[str | None, typer.Option(help="A shipped setup, or a file.", show_default="un-mafia-1")] = None,
    roster: Annotated[str | None, typer.Option(help="A CSV or .xlsx file of players, or - for standard input.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The zone of the deadlines, like Europe/Berlin.")] = None,
    thread: Annotated[str | None, typer.Option(help="The game's mailing list, or its topic on a forum.")] = None,
    host_plays: Annotated[bool, typer.Option("--host-plays", help="Take a seat yourself, and see no secret.")] = False,
    hammer: Annotated[bool, typer.Option("--hammer", help="A majority ends the day at once.")] = False,
    day_start: Annotated[bool, typer.Option("--day-start", help="Begin with a day, and not with a night.")] = False,
    day: Annotated[str | None, typer.Option(help="How long a day lasts, like 7d.", show_default="24h")] = None,
    night: Annotated[str | None, typer.Option(help="How long a night lasts, like 48h.", show_default="24h")] = None,
    provider: Annotated[str | None, typer.Option(help="gmail, microsoft, fastmail, icloud, yahoo or other.")] = None,
    imap: Annotated[str | None, typer.Option(help="The IMAP server, if the provider is not known.")] = None,
    smtp: Annotated[str | None, typer.Option(help="The SMTP server, if the provider is not known.")] = None,
    client_id: Annotated[str | None, typer.Option(help="Log in by OAuth, as this application.")] = None,
    game: Annotated[Path, typer.Option(help="The game file to write.")] = Path("game.toml"),
    force: Annotated[bool, typer.Option("--force", help="Replace files that are there already.")] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Write mailbot.toml and a game file. On phpBB or Discourse, --thread alone is enough.

    With that, --forum or --address, only what has no default is asked.
    """
    from mailbot.doctor import first_files
    from mailbot.doctor.questions import Interview

    of_config = {"address": address, "provider": provider, "imap": imap, "smtp": smtp, "client_id": client_id}
    of_config |= {"forum": forum, "user": user}
    of_game = {"host": host, "name": name, "setup": setup, "roster": roster, "timezone": timezone, "thread": thread}
    of_game |= {
        "hammer": "yes" if hammer else None,
        "day_start": "yes" if day_start else None,
        "day": day,
        "night": night,
    }
    keep = config.exists() and not force and not any(of_config.values())  # a second game for the same bot
    if config.resolve() == game.resolve():
        raise Problem(f"{game} cannot be both the configuration and the game file. Give --game another name.")
    if not force and (game.exists() or (config.exists() and not keep)):
        path, flag = (game, "--game") if game.exists() else (config, "--config")
        raise Problem(f"{path} is there already. Name another file with {flag}, or replace it with --force.")
    kept = _with_a_channel(config) if keep else None
    is_enough = (host or (kept.forum and thread)) if kept else address
    interview = Interview(of_config | of_game, thorough=not is_enough and roster != "-")
    interview, mailbox, board = (interview, None, None) if kept else interview.channels()
    if kept:
        new = interview.game(kept.bot, kept.forum, host_plays)
    else:
        account = ForumLogin(board.url, board.user) if board else None
        new = interview.game(mailbox.address if mailbox else "", account, host_plays)
        first_files.write(config, first_files.config_text(mailbox, board), force)
    first_files.write(game, first_files.game_text(new, game), force)
    chosen = {"g": new, "seating": first_files.seat(new), "setup": load_setup(locate(new.setup)).setup}
    print(render("init/done.txt", m=mailbox, forum=board, config=config, game=game, **chosen))
    if new.roster.entrants:
        try:  # `mailbot start` may still object, as to too few players
            load_game(game, by_mail=True, bot=(settings := load_config(config)).bot, channels=settings.channels)
        except BadFile as faults:
            raise Problem(f"\nMend this before `mailbot start`:\n{faults}") from None


@app.command()
def login(
    refresh_token: Annotated[
        bool, typer.Option("--refresh-token", help="Be asked for a refresh token that you already have.")
    ] = False,
    forum: Annotated[bool, typer.Option("--forum", help="Log in to the forum, though the mailbox uses OAuth.")] = False,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Sign in once: for a mailbox's OAuth tokens, for a key on Discourse, or to try a password on phpBB."""
    settings = _with_a_channel(config)
    if forum and refresh_token:
        raise Problem("--refresh-token is for a mailbox, and --forum for a forum. Give one of them.")
    if forum and not settings.forum:
        raise Problem(f"{config} has no [forum] table. Add one, with the forum's `url` and the bot's `user`.")
    if settings.forum and (forum or not (refresh_token or (settings.mail and settings.mail.oauth))):
        _log_in_to_the_forum(settings, settings.forum)
    else:
        _log_in_by_oauth(settings, refresh_token)


def _log_in_to_the_forum(settings: Config, account: ForumLogin) -> None:
    from mailbot.channels.forum.member import user_key
    from mailbot.channels.forum.member.engines import recognise
    from mailbot.channels.forum.member.phpbb import Phpbb

    def say(step: str, **values: object) -> None:
        print(render("cli/login.txt", settings.templates, step=step, user=account.user, **values), flush=True)

    if recognise(account.url, time.time) == Phpbb.engine:
        with closing(Phpbb(account, time.time, settings.database)) as board:
            board.own.log_in(insist=True)
        say("password_accepted", url=account.url)
    else:
        request, file = user_key.KeyRequest(account), account.api_key_file
        say("key_request", url=request.url, file=file, replaces=Path(file).exists())
        user_key.keep(account, request.key_in(sys.stdin), time.time)
        say("key_kept", file=file)


def _log_in_by_oauth(settings: Config, refresh_token: bool) -> None:
    from mailbot.channels.mail.oauth import microsoft, refresh, tokens, uses_microsoft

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
    wait: Annotated[int, typer.Option(min=0, help="How many seconds to wait for a test mail or message.")] = 60,
    game: Annotated[Path | None, typer.Option(help="A game file to try too.", show_default="game.toml")] = None,
    config: ConfigPath = NOT_GIVEN,
) -> None:
    """Test the mailbox, the account on the forum, the clock and the thread, and say how to mend each."""
    from mailbot.doctor.examination import examine, worded
    from mailbot.doctor.mailbox import Doctor

    settings, failed = _with_a_channel(config), False
    for finding in examine(Doctor(settings, time.time, time.sleep, wait), game, config.parent):
        print(worded(finding, settings), flush=True)
        failed |= finding.state == "fail"
    raise typer.Exit(int(failed))
