"""Classify roles and abilities by their effects, so that a host's own roles are played like the library's."""

from dataclasses import dataclass
from functools import lru_cache

from engine.kits import kit_of
from engine.rule import Ability, Effect, Trait
from engine.setup import Setup
from engine.state import Seat

_ABOUT_VISITORS = frozenset(("visitors", "visitor_kinds", "visitor_powers"))


def _with(trait: Trait, ability: Ability) -> list[Effect]:
    return [effect for effect in ability.effects if trait in effect.spec.traits]


def is_lethal(ability: Ability) -> bool:
    return "attacks" in ability.traits or ability.only("dooms")


def kills_tonight(ability: Ability) -> bool:
    return "night" in ability.phases and any(not e["after"] and not e.on for e in _with("attacks", ability))


def shields_target(ability: Ability) -> bool:
    return any(not e.on and not e["outgoing"] for e in _with("defends", ability))


def watches_target(ability: Ability) -> bool:
    return any(not _ABOUT_VISITORS.isdisjoint(effect["learn"]) for effect in _with("inspects", ability))


def backfires_unless(ability: Ability) -> tuple[str, ...]:
    """Whom a kill must be aimed at, if its user dies of aiming at anyone else."""
    if not any(effect.else_ and effect.on == ("self",) for effect in _with("dooms", ability)):
        return ()
    return next((e.if_target or (e.if_.is_ if e.if_ else ()) for e in _with("attacks", ability)), ())


def improves_kill(rule: Ability) -> bool:
    """Whether a passive rule makes its holder's kill unstoppable or unseen."""
    return rule.passive and any("kill" in effect["actions"] for effect in _with("boosts", rule))


@dataclass(frozen=True)
class Powers:
    """What a role can do, as anyone can read in the rules."""

    plain: bool  # it has no power, or only a disguise: to claim to be a Miller convinces nobody
    visit: str | None  # the key of an ability of its own that it aims at a player by night
    kill: str | None  # the key of its night kill
    shares_kill: bool  # that kill is a group's, so one member carries it
    learns: bool
    stops_kills: bool  # it blocks or shields
    guards: bool  # it shields others without blocking them
    armoured: bool  # it survives any number of kills
    provable: bool  # partners or the host can confirm it, so it makes a poor false claim


@lru_cache(maxsize=1024)
def powers_of(setup: Setup, role: str) -> Powers:
    kit = kit_of(setup, Seat("", role, setup.roles[role].faction))
    rules = {key: setup.rule[key] for key in kit.ordered}
    aimed = {key: rule for key, rule in rules.items() if "night" in rule.phases and rule.takes == "P"}
    kill = next((key for key, rule in aimed.items() if kills_tonight(rule)), None)
    automatic = [setup.rule[key] for key in kit.automatic]
    disguised = bool(automatic) and all(rule.only("disguises") for rule in automatic)
    return Powers(
        plain=kit.vanilla or (disguised and not rules and not kit.groups),
        visit=next((key for key in aimed if key != kill and key in kit.own), None),
        kill=kill,
        shares_kill=kill in kit.shared,
        learns=any(rule.action_kind == "investigate" for rule in rules.values()),
        stops_kills=any("blocks" in rule.traits or shields_target(rule) for rule in aimed.values()),
        guards=any("blocks" not in rule.traits and shields_target(rule) for rule in aimed.values()),
        armoured=any("absorbs" in rule.traits and not rule.shots for rule in automatic),
        provable=bool(kit.groups) or any("tells" in setup.rule[key].traits for key in kit.own),
    )
