"""Gather a seat's kit: all the names, rules, groups and verbs that come from its role, faction and statuses."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from engine.rule import Ban
from engine.setup import Bundle, Role, Setup, Status
from engine.state import Seat, State

_Names = tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Kit:
    """Seats with the same role, faction, statuses and groups share one kit."""

    bundles: tuple[str, ...]  # its role, and then its statuses
    faction: str
    inherited: tuple[str, ...]
    names: frozenset[str]  # the names by which a rule can select the seat
    parts: frozenset[str]  # the roles that it counts as having
    vanilla: bool
    own: tuple[str, ...]  # the keys of its own rules
    copies: dict[str, int]  # how often it has each rule, since a second gift brings more shots
    part_of: dict[str, str]  # the role to which each rule belongs
    carried_by: dict[str, str]  # the status that brought a rule
    groups: tuple[str, ...]
    shared: dict[str, str]  # the group of each ability that it shares
    ordered: tuple[str, ...]  # its own and shared abilities that take an order
    automatic: tuple[str, ...]  # its own abilities that take no order
    meanings: dict[str, tuple[str, ...]]  # the abilities that a word can mean, now or later
    unclear: dict[str, tuple[str, ...]]  # the words that two of its roles share, and what to write for each
    verbs: dict[str, str]  # the verb with which it orders each ability
    bans: tuple[Ban, ...]
    max_orders: int | None
    activating: dict[str, str]  # each verb of a kill with a prefix, and the ability that the prefix activates
    uncounted: tuple[str, ...]  # the abilities that do not count towards `max_orders`


def kits(setup: Setup, state: State) -> list[Kit]:
    """The kit of every seat. For a single seat, `kit_of` is cheaper."""
    return [kit_of(setup, seat) for seat in state.seats]


def kit_of(setup: Setup, seat: Seat) -> Kit:
    marks = tuple([mark.name for mark in seat.marks]) if seat.marks else ()
    inherited = tuple([bequest.ability for bequest in seat.inherited]) if seat.inherited else ()
    return _kit(setup, (seat.role, *marks), seat.faction, seat.groups, inherited, seat.withheld)


def parts_of(name: str, bundle: Bundle) -> tuple[str, ...]:
    return bundle.parts or ((bundle.variant_of or name,) if isinstance(bundle, Role) else ())


def word_for(setup: Setup, key: str, part_of: dict[str, str]) -> str:
    """The word by which the host gives or takes a rule: its verb or, if it takes no order, the role it is part of."""
    rule = setup.rule[key]
    return (rule.role or part_of.get(key) or key) if rule.automatic else rule.verb


def powers_of(setup: Setup, seat: Seat) -> dict[str, list[str]]:
    """Map each word by which the host can take an ability from a seat to the keys of those rules."""
    kit, found = kit_of(setup, seat), dict[str, list[str]]()
    for key in (*kit.own, *kit.shared):
        found.setdefault(word_for(setup, key, kit.part_of), []).append(key)
    return found


def is_gift(setup: Setup, name: str) -> bool:
    return name in setup.statuses and setup.statuses[name].gift


def statuses_of(setup: Setup, seat: Seat) -> list[str]:
    """The statuses that a seat has, without the roles and the gifts that it holds as statuses."""
    return [*dict.fromkeys(m.name for m in seat.marks if m.name in setup.statuses and not is_gift(setup, m.name))]


def is_vanilla(setup: Setup, name: str) -> bool:
    """Whether a role has a side and nothing more."""
    role = setup.roles[name]
    more = setup.rules_of(name) or role.groups or role.team or role.outsider or role.goal or role.secret_goals
    return not more or "vanilla" in role.tags


@lru_cache(maxsize=4096)
def _kit(setup: Setup, bundles: _Names, side: str, joined: _Names, inherited: _Names, withheld: _Names) -> Kit:
    role, faction = setup.roles[bundles[0]], setup.factions[side]
    held = [(bundles[0], role), *((name, setup.bundle(name)) for name in bundles[1:])]
    statuses = [bundle for _, bundle in held if isinstance(bundle, Status)]
    disabled = {part for status in statuses for part in status.disables}
    working = held[1:] if any(status.replaces for status in statuses) else held
    own, part_of, carried_by = list[str](), dict[str, str](), dict[str, str]()
    for name, bundle in working:
        for key in setup.led_to(now := setup.rules_of(name)):
            rule = setup.rule[key]
            part_of.setdefault(key, part := rule.role or next(iter(parts_of(name, bundle)), name))
            if key in now and (disabled.isdisjoint((part, name)) or rule.fixed):
                own.append(key)
                carried_by |= {key: name} if bundle is not role else {}
    own += [*inherited, *setup.everyone]
    gifts = {key for status in statuses if status.gift for key in status.abilities}
    own = [key for key in own if key in gifts or word_for(setup, key, part_of) not in withheld]
    groups = [side] if faction.team and not role.outsider else []
    for _, bundle in working:
        groups += [bundle.team, *bundle.groups] if isinstance(bundle, Role) and bundle.team else bundle.groups
    groups = [group for group in dict.fromkeys((*groups, *joined)) if group.rstrip(" 0123456789") not in disabled]
    shared: dict[str, str] = {}
    for group in groups:
        for key in (*(faction.abilities if group == side else ()), *setup.group(group).abilities):
            if word_for(setup, key, {}) not in withheld:
                shared.setdefault(key, group)
    copies, has_second_role = Counter(own), len(held) > 1 + len(statuses)
    of_roles = {key: part for key, part in part_of.items() if key not in gifts}  # a gift keeps its plain verb
    meanings, unclear, verbs = _words(setup, [*dict.fromkeys((*part_of, *copies))], shared, of_roles, copies)
    kills = {word: keys for word, keys in meanings.items() if all("attacks" in setup.rule[key].traits for key in keys)}
    prefixes = {key: setup.kill_prefixes[key] for key in copies if key in setup.kill_prefixes}
    activating = {f"{prefix} {word}": key for key, prefix in prefixes.items() for word in kills}
    meanings |= {f"{prefix} {word}": keys for prefix in prefixes.values() for word, keys in kills.items()}
    # Activating and killing are one action, so a killer with one order a night can do both.
    has_own_kill = any("attacks" in setup.rule[key].traits and not setup.rule[key].automatic for key in copies)
    names = [side, *faction.tags, role.variant_of or bundles[0]]
    names += [word for name, bundle in held for word in (name, *bundle.tags)]
    return Kit(
        bundles,
        side,
        inherited,
        frozenset([*names, *(group.partition("#")[0] for group in groups if group not in setup.roles)]),
        frozenset(part for name, bundle in working for part in parts_of(name, bundle)) - disabled,
        is_vanilla(setup, bundles[0]),
        tuple(copies),
        dict(copies),
        part_of,
        carried_by,
        tuple(groups),
        shared,
        tuple(key for key in dict.fromkeys((*copies, *shared)) if not setup.rule[key].automatic),
        tuple(key for key in copies if setup.rule[key].automatic),
        meanings,
        unclear,
        verbs,
        tuple(ban for status in statuses for ban in status.bans),
        next((bundle.max_orders for _, bundle in working if bundle.max_orders), 1 if has_second_role else None),
        activating,
        tuple(prefixes) if has_own_kill else (),
    )


def _words(
    setup: Setup, ever: list[str], shared: dict[str, str], part_of: dict[str, str], held: dict[str, int]
) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]], dict[str, str]]:
    rule, meanings = setup.rule, dict[str, tuple[str, ...]]()
    for key in ever:
        # The verb of another role's ability, or of a group's, takes precedence over a synonym.
        others = [other for other in (*ever, *shared) if other in shared or part_of.get(other) != part_of.get(key)]
        verbs_of_others = {rule[other].verb for other in others if rule[other].words and key in part_of}
        for word in (word for word in rule[key].words if word == rule[key].verb or word not in verbs_of_others):
            meanings[word] = (*meanings.get(word, ()), key)
    verbs, unclear = {key: rule[key].verb for key in ever}, {}
    for word, keys in list(meanings.items()):
        named = {key: part_of[key].lower() for key in keys if key in held and key in part_of and not rule[key].after}
        if len(set(named.values())) > 1:
            unclear[word] = tuple(dict.fromkeys(named.values()))
            for key, name in named.items():
                meanings[name] = tuple(other for other in named if named[other] == name)
                verbs[key] = name if verbs[key] == word else verbs[key]
    unclear = {word: names for word, names in unclear.items() if word not in names}
    taken = set(meanings)
    for key in shared:  # a word that could ever mean the role's own ability never means a group's
        free = [word for word in rule[key].words if word not in taken]
        meanings |= {word: (*meanings.get(word, ()), key) for word in free}
        verbs.setdefault(key, free[0] if free else rule[key].verb)
    return meanings, unclear, verbs
