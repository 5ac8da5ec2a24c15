"""Cut a setup down to what one seat, or the public, may know. Every text for a player is made from that alone."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from engine.kits import Kit, kit_of
from engine.setup import Setup
from engine.state import Seat, State

_Names = Iterable[str]
_Entry = tuple[str, str]  # its kind and its name. The kind is "bundle" (a role or a status), "rule", "side" or "group".


def apparent(setup: Setup, seat: Seat) -> Seat:
    """A seat as its player believes it to be: with the role on their card, and without secret statuses."""
    marks = tuple(mark for mark in seat.marks if not getattr(setup.bundle(mark.name), "secret", False))
    role = setup.roles[seat.role].believes or seat.role
    return seat if (role, marks) == (seat.role, seat.marks) else replace(seat, role=role, marks=marks)


def names_known(setup: Setup, state: State, viewer: int, seat: int) -> set[str]:
    """The roles, factions, groups and statuses that one player knows a seat to have."""
    holder = apparent(setup, state.seats[seat])
    kit = kit_of(setup, holder)
    if seat == viewer:
        return set(kit.names)
    names = {mark.name for mark in holder.marks if mark.name in setup.statuses and setup.statuses[mark.name].public}
    for group in set(kit.groups).intersection(kit_of(setup, apparent(setup, state.seats[viewer])).groups):
        names.add(group.partition("#")[0])
    if shown := holder.public_role:
        names |= {shown, setup.roles[shown].variant_of or shown} if shown in setup.roles else {shown}
    if side := flip_of(setup, state.seats[seat]):
        names |= {side, *setup.factions[side].tags}
    return names


def flip_of(setup: Setup, seat: Seat) -> str:
    """The faction that the public has been shown for a seat, if any."""
    return seat.flip or (setup.roles[seat.public_role].faction if seat.public_role in setup.roles else "")


def as_published(setup: Setup) -> Setup:
    """The setup in its usual words. A closed game's own wording for a role would show that the role is dealt."""
    if not (usual := setup.usual_words):
        return setup
    abilities = {key: replace(own, says=usual.get(key, own.says)) for key, own in setup.abilities.items()}
    goals = {name: goal for name, role in setup.roles.items() if (goal := role.goal) and f"goal of {name}" in usual}
    roles = {n: replace(setup.roles[n], goal=replace(goal, says=usual[f"goal of {n}"])) for n, goal in goals.items()}
    return replace(setup, abilities=abilities, roles=setup.roles | roles)


def known_to(setup: Setup, seat: Seat | None) -> Setup:
    """The setup without what is secret from this seat, and with each ability under the verb that the seat uses."""
    return _known(setup, kit_of(setup, apparent(setup, seat)) if seat else None)


@lru_cache(maxsize=1024)
def _known(setup: Setup, kit: Kit | None) -> Setup:
    setup = _without_secrets(setup, kit)
    changed = {
        key: replace(ability, verb=verb, synonyms=tuple(word for word in ability.words if word != verb))
        for key, verb in (kit.verbs.items() if kit else ())
        if (ability := setup.abilities.get(key)) and ability.verb != verb
    }
    return replace(setup, abilities=setup.abilities | changed) if changed else setup


def _without_secrets(setup: Setup, kit: Kit | None) -> Setup:
    closed = setup.is_closed
    # In an open game, only what the host has ruled into it is a secret.
    dealt = set() if closed else {role for deal in setup.deals for role in deal}
    unlisted = {name for name, role in setup.roles.items() if role.unlisted and name not in dealt}
    unlisted = setup.roles.keys() - set(setup.listed_roles) if closed else unlisted
    secret = unlisted | {name for name, status in setup.statuses.items() if status.gift or status.unlisted}
    if not (closed or secret):
        return setup
    public = _reachable(setup, _entries(setup.roles.keys() - secret, rules=setup.everyone))
    own = _entries(kit.bundles, (*kit.shared, *kit.inherited), [kit.faction], kit.groups) if kit else []
    if kit and public.issuperset(own):
        return known_to(setup, None)
    hidden = _reachable(setup, _entries(secret)) - public - _reachable(setup, own)
    names = {name for _, name in hidden} - {name for _, name in public | _reachable(setup, own)}
    return replace(
        setup,
        counters={name: own for name, own in setup.counters.items() if not (own.of and names.issuperset(own.of))},
        roles={name: role for name, role in setup.roles.items() if ("bundle", name) not in hidden},
        statuses={name: status for name, status in setup.statuses.items() if ("bundle", name) not in hidden},
        abilities={key: ability for key, ability in setup.abilities.items() if ("rule", key) not in hidden},
        factions={name: side for name, side in setup.factions.items() if ("side", name) not in hidden},
        groups={name: group for name, group in setup.groups.items() if ("group", name) not in hidden},
        deals=() if closed else setup.deals,
        odds=() if closed else setup.odds,
        lot=None if closed else setup.lot,
    )


def _entries(bundles: _Names = (), rules: _Names = (), sides: _Names = (), groups: _Names = ()) -> list[_Entry]:
    named = {"bundle": bundles, "rule": rules, "side": sides, "group": [group.partition("#")[0] for group in groups]}
    return [(kind, name) for kind, names in named.items() for name in names]


def _reachable(setup: Setup, entries: list[_Entry]) -> set[_Entry]:
    """These entries of the setup, and all that they lead to."""
    found, waiting = set[_Entry](), list(entries)
    while waiting:
        if (entry := waiting.pop()) not in found:
            found.add(entry)
            waiting += _named_by(setup, *entry)
    return found


def _named_by(setup: Setup, kind: str, name: str) -> list[_Entry]:
    if kind == "bundle":
        sides = [setup.roles[name].faction] if name in setup.roles else []
        return _entries(rules=setup.rules_of(name), sides=sides, groups=setup.bundle(name).groups)
    if kind == "side":
        return _entries(rules=setup.factions[name].abilities, groups=[name])
    if kind == "group":
        return _entries(rules=setup.group(name).abilities)
    found = _entries(rules=(rule := setup.rule[name]).with_)
    for effect in rule.effects:
        given = [n for n in (effect["status"], *effect.roles_made(rule)) if n in setup.roles or n in setup.statuses]
        found += _entries(given, effect["abilities"], groups=filter(None, [effect["group"]]))
    return found
