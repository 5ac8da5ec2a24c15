"""Find whom a host's words mean: one person, or several people, teams and sides."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from engine import groups
from engine.kits import kits
from engine.orders import Reason, Refusal, Refused
from mailbot.model.records import Game
from mailbot.model.words import fold, fold_title
from mailbot.parse.lexicon import NO_LYNCH
from mailbot.parse.names import marked, match
from mailbot.parse.player import aliases_of
from mailbot.read.markup import STYLE

_BETWEEN = re.compile(r"(?i)(,? and |, ?| & )")
_MOST_LISTED = 60
EVERYONE = ("town", "village", "living", "players")  # "tell the town" may mean all, even if a side is called so


def spellings_of(game: Game, names: Collection[str]) -> dict[str, str]:
    """Map the folded name and aliases of each of these people to their name."""
    own = {fold(name): name for name in names}
    every = aliases_of(game).items()
    aliases = {fold(alias): own[fold(name)] for name, others in every for alias in others if fold(name) in own}
    return aliases | own


def person_named(written: str, people: Mapping[str, str]) -> str:
    """The one person whom the words name, or else raise Refused. `people` comes from `spellings_of`."""
    typed = written if written in people.values() else marked(written)
    found = match([fold(typed)] if fold(typed) in people else [fold(w) for w in STYLE.sub("", typed).split()], people)
    if found.name is None:
        reason: Reason = "ambiguous" if found.fits else "unknown_name"
        raise Refused(Refusal(reason, name=written, names=found.fits or found.close))
    return found.name


def readers_named(written: str, game: Game, *, veiled: bool) -> tuple[str, ...]:
    """The people for a `tell`. A name may be a team's or a side's."""
    setup, state = game.setup, game.state
    teams = {group for kit in kits(setup, state) for group in kit.groups if not veiled}
    members = {team: [state.name(seat) for seat in groups.playing(setup, state, team)] for team in teams}
    sides = {seat.faction for seat in state.seats if not veiled and fold_title(seat.faction) not in EVERYONE}
    for side in sides:
        members.setdefault(side, [state.name(seat) for seat in state.in_play if state.seats[seat].faction == side])
        aliases = (alias for alias in setup.factions[side].aliases if fold_title(alias) not in EVERYONE)
        members = dict.fromkeys(aliases, members[side]) | members
    return _listed(written, spellings_of(game, [person.name for person in game.people]), members)


def teams_of(game: Game) -> list[str]:
    """The sides that are teams."""
    return [name for name in dict.fromkeys(seat.faction for seat in game.state.seats) if game.setup.factions[name].team]


def team_named(written: str, game: Game) -> str:
    for name in (teams := teams_of(game)):
        if fold_title(written) in map(fold_title, (name, *game.setup.factions[name].aliases)):
            return name
    raise Refused(Refusal("no_such_team", name=written, names=tuple(teams)))


def winners_named(written: str, game: Game, *, veiled: bool) -> tuple[str, ...]:
    """The winners for an `end with`. A side or a role means all who have it, dead or alive."""
    setup, members = game.setup, dict[str, list[str]]()
    for seat in () if veiled else game.state.seats:
        for name in {seat.faction, *setup.factions[seat.faction].aliases, setup.name_on_card(seat.role)}:
            members.setdefault(name, []).append(seat.player)
    people = spellings_of(game, list(game.state.seat_of))
    try:
        return () if fold(written) in NO_LYNCH - people.keys() else _listed(written, people, members)
    except Refused as refused:
        sides = tuple(dict.fromkeys(seat.faction for seat in game.state.seats if not veiled))
        raise Refused(replace(refused.refusal, names=refused.refusal.names or sides)) from None


def _listed(written: str, people: Mapping[str, str], members: Mapping[str, list[str]]) -> tuple[str, ...]:
    crowds = {fold_title(name): own for name, own in members.items()}
    found: list[str] = []
    for piece in _pieces(written, {*people, *crowds}):
        if fold(piece) in people or fold_title(piece) not in crowds:
            found.append(person_named(piece, people))
        elif not crowds[fold_title(piece)]:
            raise Refused(Refusal("nobody_there", name=piece))
        else:
            found += crowds[fold_title(piece)]
    return tuple(dict.fromkeys(found))


def _pieces(written: str, known: Collection[str]) -> Iterator[str]:
    """Split a list at its commas and its "and", but not within a name such as "Salt and Pepper"."""
    parts = _BETWEEN.split(written, _MOST_LISTED)
    while parts:
        runs = ("".join(parts[:size]) for size in range(len(parts), 1, -2))
        piece = next((run for run in runs if fold(run) in known or fold_title(run) in known), parts[0])
        yield piece
        parts = parts[len(_BETWEEN.split(piece)) + 1 :]
