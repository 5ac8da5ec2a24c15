"""What a rule says in vain.

`check` refuses all of it. A game still takes it, since it does no harm, and the first release took much of it.
"""

from collections.abc import Iterator

from engine.effects import SPECS
from engine.rule import Ability, Effect
from engine.setup import Faction, Group, Setup
from mailbot.files.rule_checks import Faults, places_of

_PLAIN = Ability()
_ON_THE_LIVING = ("die", "recruit", "become", "give", "take", "join", "alert")


def idle_faults(setup: Setup, key: str) -> Faults:
    rule = setup.abilities[key]
    for name, (matters, needs) in _keys(setup, key, rule).items():
        if not matters and getattr(rule, name) != getattr(_PLAIN, name):
            yield name, f"this changes nothing here: it goes with {needs}. Remove it."
    for n, effect in enumerate(rule.effects, 1):
        yield from ((f"effects[{n}]", fault) for fault in _effect(rule, effect))


def _keys(setup: Setup, key: str, rule: Ability) -> dict[str, tuple[bool, str]]:
    """For each key, whether it can matter to this rule, and what it takes to."""
    takes, by_night = "" if rule.automatic else rule.takes, "night" in places_of(rule)
    owners: list[Faction | Group] = [*setup.factions.values(), *setup.groups.values()]
    shared = any(key in owner.abilities for owner in owners)
    shared |= not any(key in owner.abilities for owner in (*setup.roles.values(), *setup.statuses.values()))
    last = _is_last_word(rule)
    recurs = rule.phases != ("pregame",) and not last, "a rule that can act in more than one phase"
    aimed = "P" in takes, "an order that names a player"
    hindered = rule.if_ is not None or (by_night and not rule.automatic) or not {"block", "move"}.issuperset(rule.beats)
    return {
        "targets": aimed,
        "self_target": (aimed[0] and not (last and rule.targets == ("in_play",)), "an order that could name its user"),
        "repeat_target": aimed if recurs[0] else recurs,
        "new_target": recurs,
        "cooldown": recurs,
        "nights": (rule.phases != ("pregame",), recurs[1]),
        "shots": (
            recurs[0] or rule.times > 1 or bool(rule.budget) or rule.instant or rule.trigger == "killed",
            recurs[1],
        ),
        "by_role": (bool(takes) and "inspect" in rule.does, 'an order to "inspect"'),
        "carrier": (shared and by_night and bool(takes), "a group's night order"),
        "carries": (by_night, "an order that waits for the night's end"),
        "numbers": (takes == "number", 'takes = "number"'),
        "max_length": ("text" in takes, "an order with a text"),
        "priority": (not rule.does.isdisjoint(("redirect", "swap", "change", "forge")), "a move or a forgery"),
        "after_quiet_night": ("day" in rule.phases and not rule.automatic, "an order by day"),
        "beats": (hindered, "an order that can be hindered"),
    }


def _is_last_word(rule: Ability) -> bool:
    """Whether it acts only once its holder is dead."""
    return rule.trigger in ("killed", "died", "lynched") or rule.after in ("death", "lynch")


def _effect(rule: Ability, effect: Effect) -> Iterator[str]:
    do, on_target = effect.do, not effect.on
    holder_dead = _is_last_word(rule)
    target_dead = rule.trigger in ("died", "lynched", "death", "lynch")
    own_target = rule.passive or rule.trigger in ("start", "opening", "closing")
    if holder_dead and "to" in SPECS[do].options and effect.to == ("actor",):
        yield "its user is dead by then, and is told nothing. Say whom to tell, with `to`."
    if holder_dead and do == "copy":
        yield "its user is dead by then, and gains nothing. Remove this."
    if target_dead and on_target and do in _ON_THE_LIVING:
        yield f'this falls on the dead, to whom "{do}" does nothing. Say whom it is for, with `on`.'
    if own_target and on_target and (do == "guard" or (do == "recruit" and not effect.as_faction)):
        yield f'this falls on its own holder, to whom "{do}" does nothing. Say whom it is for, with `on`.'
    if do == "recruit" and effect.pierces and "night" not in places_of(rule):
        yield "only at night is anyone protected. Remove `pierces`."
    if rule.trigger == "killed" and on_target and do in ("protect", "guard", "cure", "expose", "substitute"):
        yield "the night's kills have landed by then. Use it in a rule that comes before them."
    if rule.phases == ("pregame",) and do == "cure":
        yield "no delayed kill comes before the pregame. Use this at night."
    if do == "mask" and effect.as_role and effect.instead:
        yield "a mask shows either `as_role`, or the role of the player under `instead`. Remove one."
