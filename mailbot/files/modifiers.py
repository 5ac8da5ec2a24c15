"""Apply modifiers, such as "1-shot", to the rules of a role."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from engine.rule import BY_ACTIONS, Ability, all_of
from engine.setup import Setup
from mailbot.files.library import Modified, Modifier, library, written_out
from mailbot.files.rule_checks import rule_faults

Abilities = dict[str, Ability]

_BEARS_ON: dict[str, tuple[Callable[[Ability], bool], str]] = {
    "rule": (lambda a: True, "has no ability of its own to limit"),
    "order": (lambda a: not a.automatic, "takes no order, so this means nothing"),
    "target": (lambda a: not a.automatic and "P" in a.takes, "names no target, so this limit means nothing"),
    "passive": (
        lambda a: a.automatic and "night" in a.phases and a.trigger in (None, *BY_ACTIONS),
        "has nothing that works by itself at night",
    ),
}
_COUNTING = frozenset(("shots", "cooldown", "repeat_target", "new_target", "when"))  # limits that look back at uses


def check_together(modifiers: Sequence[Modified]) -> None:
    setters: dict[str, str] = {}
    for word, n in modifiers:
        modifier, said = library().grammar.modifiers[word], written_out((word, n))
        for key in _changes(modifier, n) or (min(modifier.opposite or word, word),):
            if key in setters:
                raise ValueError(f'"{setters[key]}" and "{said}" cannot both hold. Remove one.')
            setters[key] = said


def modified(setup: Setup, rules: Abilities, modifiers: Sequence[Modified], name: str, label: str) -> Abilities:
    """The modified rules, under new keys. Raises ValueError if a modifier could change nothing."""
    stock, known = library().setup, library().grammar.modifiers
    own = {f"{label}: {key}": rule for key, rule in rules.items()}
    modifiers = [*modifiers, *_implied(rules, modifiers)]
    for word, n in sorted(modifiers, key=lambda modifier: not known[modifier[0]].wraps):
        modifier, said = known[word], written_out((word, n))
        added = {f"{label}: {key}": stock.abilities[key] for key in modifier.abilities}
        if modifier.needs == "nothing":
            own |= {key: replace(rule, role=word, fixed=True) for key, rule in added.items()}
            continue
        fits, complaint = _BEARS_ON[modifier.needs]
        armed = {key for rule in own.values() for key in rule.with_}
        keys = [key for key, rule in own.items() if fits(rule) and not rule.fixed and key not in armed]
        if not keys:
            raise ValueError(f'{name} {complaint}. Write "{name}" without "{said}".')
        if modifier.wraps:
            own |= {key: replace(rule, with_=tuple(keys), role=own[keys[0]].role) for key, rule in added.items()}
            continue
        changed = {key: _with(own[key], modifier, n) for key in keys}
        old = {fault for key in keys for _, fault in rule_faults(setup, own[key])}
        faults = [fault for rule in changed.values() for _, fault in rule_faults(setup, rule) if fault not in old]
        if modifier.spares and all(changed[key].effects == own[key].effects for key in keys):
            faults.append("it meets no other action")
        if faults:
            reason = faults[0].partition(". ")[0].rstrip(".")
            raise ValueError(f'{name} cannot be "{said}": {reason}. Remove that word.')
        own |= changed
    return own


def _implied(rules: Abilities, modifiers: Sequence[Modified]) -> list[Modified]:
    """A Strongman or a Ninja with shots is Activated, so that its player chooses the night."""
    activated = next(word for word, modifier in library().grammar.modifiers.items() if modifier.wraps == "as_armed")
    limited = [rule for rule in rules.values() if not rule.fixed]
    chooses = shots_in(modifiers) and limited and all(rule.improves_kills for rule in limited)
    return [(activated, 0)] if chooses and activated not in dict(modifiers) else []


def shots_in(modifiers: Sequence[Modified]) -> list[Modified]:
    return [modifier for modifier in modifiers if library().grammar.modifiers[modifier[0]].number == "shots"]


def on_one_budget(rules: Abilities, modifiers: Sequence[Modified], label: str) -> Abilities:
    """Make a role's abilities share its limits. They were built without the role's shots, which are added here."""
    known, shots = library().grammar.modifiers, next((n for _, n in shots_in(modifiers)), None)
    if _COUNTING.isdisjoint(key for word, n in modifiers for key in _changes(known[word], n)):
        return rules
    renamed = {key: f"{label} / {key}" for key in rules}
    armed = {key for rule in rules.values() for key in rule.with_}
    found = {}
    for key, rule in rules.items():
        shares = {} if rule.fixed or key in armed else {"budget": label, "shots": shots, "own_shots": rule.shots}
        found[renamed[key]] = replace(rule, with_=tuple(renamed[other] for other in rule.with_), **shares)  # type: ignore[arg-type]
    return found


def _changes(modifier: Modifier, n: int) -> dict[str, Any]:
    return modifier.set | ({modifier.number: (n,) if "nights" in modifier.number else n} if n else {})


def _with(rule: Ability, modifier: Modifier, n: int) -> Ability:
    spared = modifier.spares
    effects = [e.but_with(spares=e["spares"] + spared) if "spares" in e.spec.options else e for e in rule.effects]
    says, condition = f"{rule.says} {modifier.adds}".strip() if rule.says else "", all_of(rule.if_, modifier.if_)
    return replace(rule, **_changes(modifier, n), effects=(*effects, *modifier.also), if_=condition, says=says)
