"""Write a configuration and a game file, with comments."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from engine.setup import Setup
from mailbot.errors import Problem
from mailbot.files.roster import Entrant, Roster
from mailbot.files.setups import load_setup, locate, shipped
from mailbot.model.providers import PROVIDERS
from mailbot.model.values import Clock
from mailbot.render.templates import render


@dataclass(frozen=True)
class NewMailbox:
    address: str
    imap: str
    smtp: str
    provider: str | None
    client_id: str | None  # None for a login by password


@dataclass(frozen=True)
class NewForum:
    url: str
    user: str
    engine: str  # empty if the forum could not be reached


@dataclass(frozen=True)
class Pace:
    hammer: bool
    day_start: bool
    day: int
    night: int


@dataclass(frozen=True)
class NewGame:
    name: str
    setup: str
    host: str
    timezone: str
    roster: Roster
    thread: str
    host_plays: bool
    by_mail: bool  # the bot has a mailbox
    on_forum: bool  # it has an account on a forum
    in_own_topic: bool  # and the thread is there
    pace: Pace


@dataclass(frozen=True)
class Seating:
    players: list[Entrant]
    backups: list[Entrant]
    surplus: list[Entrant]  # listed as players, but made backups because the setup has too few seats


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is also a valid TOML string


def _line(entrant: Entrant) -> str:
    key = entrant.name if re.fullmatch(r"[A-Za-z0-9_-]+", entrant.name) else _quoted(entrant.name)
    value = ", ".join(map(_quoted, entrant.addresses))
    value = f"[{value}]" if len(entrant.addresses) > 1 else value
    if entrant.timezone:
        value = f"{{ address = {value}, timezone = {_quoted(entrant.timezone)} }}"
    return f"{key} = {value}"


def seat(game: NewGame) -> Seating:
    """Where a roster names no backups and is too long for the setup, its last rows are the backups."""
    players = [entrant for entrant in game.roster.entrants if not entrant.backup]
    backups = [entrant for entrant in game.roster.entrants if entrant.backup]
    most = max(load_setup(locate(game.setup)).setup.sizes, default=len(players))
    return Seating(players, backups, []) if backups else Seating(players[:most], players[most:], players[most:])


def config_text(mailbox: NewMailbox | None, forum: NewForum | None) -> str:
    known = PROVIDERS.get(mailbox.provider or "") if mailbox else None
    return render("init/mailbot.toml", m=mailbox, forum=forum, known=known, q=_quoted) + "\n"


def game_text(game: NewGame, path: Path) -> str:
    found = locate(game.setup)
    loaded, seating = load_setup(found), seat(game)
    clock, deal = Clock(**loaded.clock), suggested_deal(loaded.setup, len(seating.players) or 7)
    if game.setup not in shipped() and Path(game.setup).exists() and path.resolve().parent != Path.cwd():
        game = replace(game, setup=str(Path(game.setup).resolve()))  # a game file's paths start from its own folder
    values = {
        "clock": clock,
        "seating": seating,
        "deal": deal,
        "by_hand": loaded.setup.by_hand,
        "rules": loaded.setup.rules,
    }
    return render("init/game.toml", g=game, q=_quoted, line=_line, **values) + "\n"


def suggested_deal(setup: Setup, players: int) -> dict[str, int]:
    """Suggest a deal, for the host to review, if the setup has none of its own."""
    goons = max(1, (players + 1) // 4)
    deal = {"Goon": goons, "Cop": int(players > 3), "Doctor": int(players > 5)}
    deal["Townie"] = players - sum(deal.values())
    return {} if setup.deals or deal.keys() - setup.roles.keys() else {role: n for role, n in deal.items() if n > 0}


def write(path: Path, text: str, force: bool) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise Problem(f"{path} cannot be written ({error.strerror}). Name a place that this user owns.") from None
