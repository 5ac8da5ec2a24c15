"""Add someone to a game, or take someone off who has no seat."""

from __future__ import annotations

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.rulings import everyone
from mailbot.hosting.seats import apply_ruling
from mailbot.hosting.starting import table_size
from mailbot.hosting.unit import Step
from mailbot.model import values
from mailbot.model.records import Game, Person
from mailbot.model.words import fold
from mailbot.parse.confusable import confusable
from mailbot.parse.host import HostCommand
from mailbot.store import games

MOST_PEOPLE = 200


def forget_dropped(game: Game, name: str) -> None:
    """Make way for a backup or a spectator who had been taken off, and comes back."""
    known = everyone(game.state)
    game.people = [p for p in game.people if not (p.muted and p.name not in known and fold(p.name) == fold(name))]


def check_address(step: Step, game: Game, written: str, owner: Person | None = None) -> str:
    try:
        address = values.address(written)
    except ValueError:
        raise Refused(Refusal("bad_address", name=written)) from None
    if address in (*game.host, step.config.mail.address) or game.person_at(address) not in (None, owner):
        raise Refused(Refusal("address_taken", name=address))
    return address


def check_newcomer(game: Game, part: str, written: str) -> str:
    """The tidied name. `part` is "join", "backup" or "spectate"."""
    try:
        name = values.name(written)
    except ValueError:
        raise Refused(Refusal("bad_name")) from None
    if game.state.over:
        raise Refused(Refusal("game_over"))
    if (part == "join" and (game.state.seats or len(game.roster) >= table_size(game))) or len(
        game.people
    ) >= MOST_PEOPLE:
        raise Refused(Refusal("table_full"))
    if other := confusable(name, [person.name for person in game.people], game.setup):
        raise Refused(Refusal("confusable", name=name, names=(other,)))
    return name


def admit(step: Step, game: Game, part: str, name: str, address: str) -> Person:
    if part == "join":
        game.roster.append(name)
    elif part == "backup" and game.state.seats:
        apply_ruling(game, HostCommand("backup", "", name=name))
    elif part == "backup":
        game.state = replace(game.state, backups=(*game.state.backups, name))
    game.people.append(Person(name, [address], spectator=part == "spectate"))
    games.index_addresses(step.db, game)
    return game.people[-1]


def dismiss(step: Step, game: Game, person: Person) -> None:
    if not game.state.seats:
        game.people.remove(person)
        game.roster = [name for name in game.roster if name != person.name]
        game.state = replace(game.state, backups=tuple(name for name in game.state.backups if name != person.name))
        games.index_addresses(step.db, game)
    elif person.name in game.state.backups and game.running:
        apply_ruling(game, HostCommand("drop", "", name=person.name))
    person.muted = True
