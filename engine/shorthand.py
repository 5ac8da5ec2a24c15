"""The short ways to write common rules, each as the general rule that it stands for."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from engine.rule import ALWAYS, Ability, Condition, Effect

if TYPE_CHECKING:
    from engine.setup import Role


def all_of(*conditions: Condition | None) -> Condition | None:
    parts = tuple(filter(None, conditions))
    return Condition(all=parts) if len(parts) > 1 else parts[0] if parts else None


def own_condition(effect: Effect) -> Condition | None:
    return all_of(
        Condition(is_=effect.if_target) if effect.if_target else None,
        Condition(of=("aimed",), is_=effect.if_aimed_at) if effect.if_aimed_at else None,
        Condition(is_=("named",)) if effect.if_guessed else None,
        effect.if_,
    )


def general(ability: Ability) -> Ability:
    """With each effect's whole condition in its `if`."""
    effects, chain = [], list[Condition]()
    for effect in ability.effects:
        own, chain = own_condition(effect), chain if effect.else_ else []
        whole = all_of(Condition(none=tuple(chain)) if chain else None, own)
        effects.append(replace(effect, if_=whole) if whole else effect)
        chain += [own] if own else []
    return ability if tuple(effects) == ability.effects else replace(ability, effects=tuple(effects))


def implied(name: str, role: Role) -> dict[str, Ability]:
    """The rules that a role's `disguises`, `shown_as`, `kills` and `inherits` stand for."""
    effects = {
        "disguises": [
            Effect("disguise", as_role=d.as_role, as_faction=d.as_faction, against=() if "anyone" in d.to else d.to)
            for d in role.disguises
        ],
        "shown_as": [Effect("mask", as_role=role.shown_as)] if role.shown_as else [],
        "kills": [Effect("hide", actions=("kill",))] if role.kills.unseen else [],
    }
    if role.kills.pierces or role.kills.unstoppable:
        strength = Effect("empower", actions=("kill",), pierces=role.kills.pierces)
        effects["kills"].append(replace(strength, beats=("block",)) if role.kills.unstoppable else strength)
    rules = {key: Ability(tuple(own), when=ALWAYS, takes="", passive=True) for key, own in effects.items() if own}
    for source, keys in role.inherits.items():
        bequest = Effect("give", on=("self",), abilities=keys, as_role=source)
        rules[f"inherits {source}"] = Ability((bequest,), trigger="death", if_=Condition(is_=(source,)))
    return {f"{name}: {key}": rule for key, rule in rules.items()}
