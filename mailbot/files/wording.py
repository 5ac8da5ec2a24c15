"""A game file's own words for its roles, abilities, goals and deaths. The rules stay as they are."""

from dataclasses import dataclass, field, replace

from engine.setup import Setup
from mailbot.files.role_builder import dealt_role
from mailbot.files.shape import Shaper
from mailbot.model.words import find, suggest


@dataclass(frozen=True)
class Wording:
    roles: dict[str, str] = field(default_factory=dict)
    abilities: dict[str, str] = field(default_factory=dict)
    goals: dict[str, str] = field(default_factory=dict)
    deaths: dict[str, str] = field(default_factory=dict)


def reworded(setup: Setup, wording: Wording, shaper: Shaper) -> Setup:
    if wording == Wording():
        return setup
    roles, abilities, factions = dict(setup.roles), dict(setup.abilities), dict(setup.factions)

    def meant(written: str) -> list[str]:
        """A role of this game, and its variants."""
        try:
            name = dealt_role(setup, written)[1]
        except ValueError:
            return []
        return [other for other, role in roles.items() if name in (other, role.variant_of)]

    for section, key in (("roles", "about"), ("deaths", "epitaph")):
        for written, text in getattr(wording, section).items():
            if not (names := meant(written)):
                shaper.fault(f"wording.{section}.{written}", f"this game has no such role. {suggest(written, roles)}")
            roles |= {name: replace(roles[name], **{key: text}) for name in names}
    for written, text in wording.abilities.items():
        own = find(written, abilities)
        keys = [own] if own else [key for name in meant(written) for key in roles[name].abilities[:1]]
        keys += [key for key in abilities if own and key.endswith(f": {own}")]
        if not keys:
            fix = suggest(written, [*roles, *(key for key in abilities if ":" not in key)])
            shaper.fault(f"wording.abilities.{written}", f"this game has no such ability, nor a role with one. {fix}")
        abilities |= {key: replace(abilities[key], says=text) for key in keys}
    for written, text in wording.goals.items():
        goals = {name: goal for name in meant(written) if (goal := roles[name].goal)}
        roles |= {name: replace(roles[name], goal=replace(goal, says=text)) for name, goal in goals.items()}
        if (side := find(written, factions)) and (shared := factions[side].goal):
            factions[side] = replace(factions[side], goal=replace(shared, says=text))
        elif not goals:
            fix = suggest(written, [*(n for n in roles if roles[n].goal), *(n for n in factions if factions[n].goal)])
            shaper.fault(f"wording.goals.{written}", f"no faction or role of this name has a goal of its own. {fix}")
    return replace(setup, roles=roles, abilities=abilities, factions=factions)
