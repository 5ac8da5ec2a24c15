"""Turn a draft into a game's plan. It goes through a game file, so that it meets every check that one would.

Nothing that an organiser has typed becomes a path or a key of that file.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomli_w

from engine.setup import Setup
from mailbot.channels.forum.topic.public_only import public_address
from mailbot.errors import BadFile, ForumTrouble
from mailbot.files.config import Config
from mailbot.files.game import load_game
from mailbot.files.plan import Plan, backups_needed
from mailbot.files.roster import Entrant, Roster, read_roster, read_roster_with_links
from mailbot.files.setup_tables import check_stands_alone
from mailbot.files.setups import load_setup, locate
from mailbot.model.contacts import WEB
from mailbot.model.values import Organiser, Venue, venue_at
from mailbot.model.words import fold
from mailbot.store.organisers import Draft

UPLOADED = "own-setup.toml"
_HOST = f"{WEB}:host"
HOLIDAY_RULES = {"extend_requests": 0, "max_extensions": 0, "replace_inactive": False}  # each switched off
# What a role that the host resolves may order: each choice's words, and its keys in a card.
ORDERS: dict[str, tuple[str, dict[str, Any]]] = {
    "one": ("Names one player at night", {}),
    "two": ("Names two players at night", {"targets": 2}),
    "none": ("Acts at night, and names nobody", {"targets": 0, "verb": "act"}),
    "day": ("Names one player by day", {"when": "day"}),
    "never": ("Sends no order", {"when": "never"}),
}


@dataclass(frozen=True)
class Seating:
    players: list[Entrant]
    backups: list[Entrant]
    skipped: tuple[str, ...]


def _in_a_folder(draft: Draft, folder: str) -> Path:
    """The path of the draft's setup, which is written to this folder if it was uploaded."""
    if not draft.upload:
        return locate(draft.setup)
    (path := Path(folder, UPLOADED)).write_text(draft.upload, "utf-8")
    check_stands_alone(path)
    return path


def bare_setup(draft: Draft) -> Setup:
    """The setup before any deal of the host's. Raises BadFile."""
    with tempfile.TemporaryDirectory() as folder:
        return load_setup(_in_a_folder(draft, folder)).setup


def _card(typed: dict[str, str]) -> dict[str, Any]:
    card: dict[str, Any] = {key: value for key, value in typed.items() if value and key in ("role", "side", "text")}
    if teams := [team.strip() for team in typed.get("team", "").split(",") if team.strip()]:
        card["team"] = teams
    return card | ORDERS.get(typed.get("order", ""), ("", {}))[1]


def holders_of(draft: Draft) -> dict[str, str]:
    """The players for whom the host has written a card, each with its name in the deal."""
    return {typed["player"]: key for key, typed in draft.cards.items() if typed.get("player")}


def _load(draft: Draft, table: dict[str, Any], **options: Any) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        _in_a_folder(draft, folder)
        rules = draft.rules | {key: HOLIDAY_RULES[key] for key in draft.without}
        keys = {"setup": UPLOADED if draft.upload else draft.setup, "deal": draft.deal, "rules": rules}
        if draft.cards or draft.nights_wait:
            cards = {key: _card(typed) for key, typed in draft.cards.items()}
            keys |= {"by_hand": cards, "rules": rules | {"nights_wait": True}}
        (path := Path(folder, "game.toml")).write_text(tomli_w.dumps(keys | table), "utf-8")
        plan = load_game(path, **options)
    if len((setup := plan.setup).sizes) < 2:
        return plan
    # Sign-ups would wait for the largest table that the setup has.
    fitting = [n for n, deal in enumerate(setup.deals) if sum(deal.values()) == draft.players]
    odds = tuple(setup.odds[n] for n in fitting) if setup.odds else ()
    return replace(plan, setup=replace(setup, deals=tuple(setup.deals[n] for n in fitting), odds=odds))


def rehearsal_of(draft: Draft) -> Plan:
    """The plan of the setup and the clock alone, with nobody in it. Raises BadFile."""
    return _load(draft, {"clock": draft.clock})


def seating_of(draft: Draft) -> Seating:
    """Whoever is listed beyond the seats is a backup. A host who plays is added, unless they are listed."""
    roster = Roster()
    if draft.roster:
        read = partial(read_roster, bare_names=True) if draft.names_are_members else read_roster_with_links
        roster = read(draft.roster, "the roster")
    entrants = list(roster.entrants)
    if draft.host_name:
        place = next((n for n, own in enumerate(entrants) if fold(own.name) == fold(draft.host_name)), None)
        host = Entrant(draft.host_name, ()) if place is None else entrants.pop(place)
        contacts = (own for own in (*host.addresses, draft.host_contact, _HOST) if own not in ("", WEB))
        entrants.insert(0, replace(host, addresses=tuple(dict.fromkeys(contacts)), backup=False))
    players = [own for own in entrants if not own.backup]
    return Seating(
        players[: draft.players], players[draft.players :] + [e for e in entrants if e.backup], roster.skipped
    )


def _listed(entrants: Sequence[Entrant]) -> dict[str, Any]:
    return {
        own.name: {"address": own.addresses} | ({"timezone": own.timezone} if own.timezone else {}) for own in entrants
    }


def _characters(text: str) -> dict[str, str]:
    """Read lines like "Rudi: You keep the lighthouse.". Raises BadFile."""
    lines = [line.partition(":") for line in text.splitlines() if line.strip()]
    if faulty := [name for name, _, character in lines if not character.strip()]:
        raise BadFile("", [f'characters: "{faulty[0][:60]}" has no name and colon before it. Write each on one line.'])
    if len(found := {name.strip(): character for name, _, character in lines}) < len(lines):
        raise BadFile("", ["characters: a player has two lines. Join them."])
    return found


def plan_of(draft: Draft, config: Config, organiser: Organiser, channels: Sequence[str]) -> Plan:
    """Raises BadFile with the faults, each after the key of a game file that it concerns."""
    seating, setup = seating_of(draft), rehearsal_of(draft).setup
    hosts = seating.players[0].addresses if draft.host_name else [*filter(None, [draft.host_contact]), _HOST]
    hosting = {"approve": draft.approve} | draft.activity
    story = {"opening": draft.words.get("opening"), "rules": draft.words.get("house_rules")}
    table: dict[str, Any] = {
        "name": draft.name,
        "host": hosts,
        "cohosts": [draft.cohost] if draft.cohost else [],
        "players": _listed(seating.players),
        "backups": _listed(seating.backups),
        "roles": holders_of(draft),
        "clock": draft.clock,
        "hosting": {"host_plays": bool(draft.host_name)} | {key: value for key, value in hosting.items() if value},
        "story": {key: text for key, text in story.items() if text},
        "wording": {"players": _characters(draft.words.get("characters", ""))},
    }
    if len(seating.players) < draft.players or len(seating.backups) < backups_needed(setup, {}):
        table["signup"] = {}
    if draft.thread:
        venue = _venue(draft.thread, config, organiser)
        table["thread"] = {"list": venue.list} if venue.list else {"url": venue.url}
        table["thread"] |= {"show_posts": True} if draft.show_posts else {}
    plan = _load(draft, table, by_mail=True, bot=config.bot, channels=channels)
    thread = plan.file.thread and organiser.confine(plan.file.thread)
    return replace(plan, file=replace(plan.file, thread=thread), organiser=organiser)


def _venue(written: str, config: Config, organiser: Organiser) -> Venue:
    """A private address is refused here for the sake of a clear error. Each request checks it again."""
    try:
        venue = organiser.confine(venue_at(written))
        if venue.url and venue.public_only and not (config.forum and config.forum.posts_in(venue)):
            public_address(urlsplit(venue.url).hostname or "")
    except OSError:
        raise BadFile(
            "", ["thread: no site of that name was found. Copy the topic's address from your browser."]
        ) from None
    except (ValueError, ForumTrouble) as error:
        raise BadFile("", [f"thread: {error}"]) from None
    return venue
