"""Classify roles and abilities by their effects, so that a host's own roles are played like the library's."""

from dataclasses import dataclass

from engine.kits import kit_of
from engine.rule import Ability
from engine.setup import Setup
from engine.state import Seat

HINDERS = frozenset(("kill", "die", "stop", "restrict", "redirect", "foil", "replace", "votes", "expose"))
HELPS = frozenset(("protect", "guard", "cure", "pardon", "elect", "empower"))
_ABOUT_VISITORS = frozenset(("visitors", "visitor_kinds", "visitor_powers"))


def kills_tonight(ability: Ability) -> bool:
    return "night" in ability.phases and any(e.do == "kill" and not e.after and not e.on for e in ability.effects)


def shields_target(ability: Ability) -> bool:
    return any(e.do in ("protect", "guard") and not e.on and not e.outgoing for e in ability.effects)


def watches_target(ability: Ability) -> bool:
    return any(not _ABOUT_VISITORS.isdisjoint(effect.learn) for effect in ability.effects)


def backfires_unless(ability: Ability) -> tuple[str, ...]:
    """Whom a kill must be aimed at, if its user dies of aiming at anyone else."""
    if not any(effect.do == "die" and effect.else_ and effect.on == ("self",) for effect in ability.effects):
        return ()
    return next((e.if_target or (e.if_.is_ if e.if_ else ()) for e in ability.effects if e.do == "kill"), ())


def improves_kill(rule: Ability) -> bool:
    """Whether a passive rule makes its holder's kill unstoppable or unseen."""
    return rule.passive and any(e.do in ("empower", "hide") and "kill" in e.actions for e in rule.effects)


@dataclass(frozen=True)
class Powers:
    """What a role can do, as anyone can read in the rules."""

    plain: bool  # it has no power, or only a disguise: to claim to be a Miller convinces nobody
    visit: str | None  # the key of an ability of its own that it aims at a player by night
    kill: str | None  # the key of its night kill
    shares_kill: bool  # that kill is a group's, so one member carries it
    learns: bool
    stops_kills: bool  # by blocking or by shielding
    guards: bool  # it shields others without blocking them
    armoured: bool  # against any number of kills
    provable: bool  # partners or the host can confirm it, so it makes a poor false claim


def powers_of(setup: Setup, role: str) -> Powers:
    powers: Powers | None = setup.memo.get(("powers", role))
    if powers is None:
        powers = setup.memo["powers", role] = _read_powers(setup, role)
    return powers


def _read_powers(setup: Setup, role: str) -> Powers:
    kit = kit_of(setup, Seat("", role, setup.roles[role].faction))
    rules = {key: setup.rule[key] for key in kit.ordered}
    aimed = {key: rule for key, rule in rules.items() if "night" in rule.phases and rule.takes == "P"}
    kill = next((key for key, rule in aimed.items() if kills_tonight(rule)), None)
    automatic = {do for key in kit.automatic for do in setup.rule[key].does}
    return Powers(
        plain=kit.vanilla or (automatic == {"disguise"} and not rules and not kit.groups),
        visit=next((key for key in aimed if key != kill and key in kit.own), None),
        kill=kill,
        shares_kill=kill in kit.shared,
        learns=any(rule.action_kind == "investigate" for rule in rules.values()),
        stops_kills=any("stop" in rule.does or shields_target(rule) for rule in aimed.values()),
        guards=any("stop" not in rule.does and shields_target(rule) for rule in aimed.values()),
        armoured=any("protect" in (rule := setup.rule[key]).does and not rule.shots for key in kit.automatic),
        provable=bool(kit.groups) or any("tell" in setup.rule[key].does for key in kit.own),
    )
