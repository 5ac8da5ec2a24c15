"""Cut a setup down to what one seat, or the public, may know. Every text for a player is made from that alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from engine.kits import Kit, kit_of
from engine.setup import Setup
from engine.state import Seat


@dataclass
class _Reachable:
    """Collects the roles, statuses, abilities, factions and groups that some roles and statuses lead to."""

    setup: Setup
    bundles: set[str] = field(default_factory=set)
    abilities: set[str] = field(default_factory=set)
    factions: set[str] = field(default_factory=set)
    groups: set[str] = field(default_factory=set)

    def bundle(self, name: str) -> None:
        if name in self.bundles:
            return
        self.bundles.add(name)
        self.rules(self.setup.rules_of(name))
        for group in self.setup.bundle(name).groups:
            self.group(group)
        if role := self.setup.roles.get(name):
            self.faction(role.faction)

    def faction(self, name: str) -> None:
        if name not in self.factions:
            self.factions.add(name)
            self.rules(self.setup.factions[name].abilities)
            self.group(name)

    def group(self, name: str) -> None:
        if (name := name.partition("#")[0]) not in self.groups:
            self.groups.add(name)
            self.rules(self.setup.group(name).abilities)

    def rules(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key in self.abilities:
                continue
            self.abilities.add(key)
            self.rules((rule := self.setup.rule[key]).with_)
            for effect in rule.effects:
                self.rules(effect["abilities"])
                for name in (effect["status"], *effect.roles_made(rule)):
                    if name in self.setup.roles or name in self.setup.statuses:
                        self.bundle(name)
                if effect["group"]:
                    self.group(effect["group"])


def apparent(setup: Setup, seat: Seat) -> Seat:
    """A seat as its player believes it to be: with the role on their card, and without secret statuses."""
    marks = tuple(mark for mark in seat.marks if not getattr(setup.bundle(mark.name), "secret", False))
    role = setup.roles[seat.role].believes or seat.role
    return seat if (role, marks) == (seat.role, seat.marks) else replace(seat, role=role, marks=marks)


def known_to(setup: Setup, seat: Seat | None) -> Setup:
    """The setup without what is secret from this seat, and with each ability under the verb that the seat uses."""
    return _known(setup, kit_of(setup, apparent(setup, seat)) if seat else None)


@lru_cache(maxsize=1024)
def _known(setup: Setup, kit: Kit | None) -> Setup:
    return _with_verbs(_without_secrets(setup, kit), kit)


def _without_secrets(setup: Setup, kit: Kit | None) -> Setup:
    closed = setup.is_closed
    # In an open game, only what the host has ruled into it is a secret.
    dealt = set() if closed else {role for deal in setup.deals for role in deal}
    unlisted = {name for name, role in setup.roles.items() if role.unlisted and name not in dealt}
    unlisted = setup.roles.keys() - set(setup.listed_roles) if closed else unlisted
    gifts = [name for name, status in setup.statuses.items() if status.gift]
    if not (closed or unlisted or gifts):
        return setup
    listed, secret = _Reachable(setup), _Reachable(setup)
    for name in (*setup.roles, *gifts):
        (secret if name in unlisted or name in gifts else listed).bundle(name)
    listed.rules(setup.everyone)
    if kit:
        public = set(listed.bundles), set(listed.abilities), set(listed.factions), set(listed.groups)
        for name in kit.bundles:
            listed.bundle(name)
        listed.faction(kit.faction)
        listed.rules((*kit.shared, *kit.inherited))
        for group in kit.groups:
            listed.group(group)
        if public == (listed.bundles, listed.abilities, listed.factions, listed.groups):
            return known_to(setup, None)
    hidden = secret.bundles - listed.bundles
    return replace(
        setup,
        roles={name: role for name, role in setup.roles.items() if name not in hidden},
        statuses={name: status for name, status in setup.statuses.items() if name not in hidden},
        abilities={k: a for k, a in setup.abilities.items() if k in listed.abilities or k not in secret.abilities},
        factions={n: f for n, f in setup.factions.items() if n in listed.factions or n not in secret.factions},
        groups={n: g for n, g in setup.groups.items() if n in listed.groups or n not in secret.groups},
        deals=() if closed else setup.deals,
        odds=() if closed else setup.odds,
        lot=None if closed else setup.lot,
    )


def _with_verbs(setup: Setup, kit: Kit | None) -> Setup:
    changed = {
        key: replace(ability, verb=verb, synonyms=tuple(word for word in ability.words if word != verb))
        for key, verb in (kit.verbs.items() if kit else ())
        if (ability := setup.abilities.get(key)) and ability.verb != verb
    }
    return replace(setup, abilities=setup.abilities | changed) if changed else setup
