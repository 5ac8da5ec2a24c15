"""A host's own words, which leave the rules as they are: a game's [wording] table, and the keys of [story]."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.rule import EFFECTS
from engine.setup import Setup
from mailbot.files.role_builder import dealt_role
from mailbot.files.shape import Shaper
from mailbot.model.values import Name
from mailbot.model.words import find, suggest

AS_WRITTEN = ("opening", "rules")  # these are whole texts, and have no blanks to fill
_OF_NOBODY = "night,day,twilight,pregame,quiet,no_lynch,no_lynch host,game_over,game_over host".split(",")
_OF_A_PLAYER = (
    *("died", "died modkill", "died conceded", "died by day"),
    *("lynched", "lynched outed", "lynched host", "left", "revealed", "revived"),
)
_OF_TWO = ("replaced", "replaced host", "replaced quit", "replaced inactive")


@dataclass(frozen=True)
class OwnWords:
    roles: dict[str, str] = field(default_factory=dict)
    abilities: dict[str, str] = field(default_factory=dict)
    goals: dict[str, str] = field(default_factory=dict)
    deaths: dict[str, str] = field(default_factory=dict)
    players: dict[Name, str] = field(default_factory=dict)  # a character for each


def reworded(setup: Setup, wording: OwnWords, shaper: Shaper) -> Setup:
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
    usual = {key: old.says for key, old in setup.abilities.items() if abilities[key].says != old.says}
    usual |= {
        f"goal of {name}": old.goal.says
        for name, old in setup.roles.items()
        if old.goal and old.goal != roles[name].goal
    }
    usual = usual | setup.usual_words if setup.is_closed else {}
    return replace(setup, roles=roles, abilities=abilities, factions=factions, usual_words=usual)


def story_faults(setup: Setup, story: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    announced = {do: kind.spec for do, kind in EFFECTS.items() if "announce" in kind.spec.options}
    # A foil is announced without a player, since that would name the carrier.
    known: dict[str, tuple[str, ...]]
    known = {f"shown {do}": () if "foil" in spec.deeds else ("player",) for do, spec in announced.items()}
    for ability in setup.abilities.values():
        cause = ability.label or ability.verb
        for wording in filter(None, (effect["announce"] for effect in ability.effects)):
            known.setdefault(f"shown {wording}", ("player",))
        known |= {f"died {cause}": ("player",)} if ability.traits & {"attacks", "dooms"} else {}
        known |= {f"replaced {cause}": ("player", "other")} if "unseats" in ability.traits else {}
    known |= dict.fromkeys(_OF_NOBODY, ()) | dict.fromkeys(_OF_A_PLAYER, ("player",))
    known |= dict.fromkeys(_OF_TWO, ("player", "other"))
    for key, lines in story.items():
        if key in AS_WRITTEN:
            continue
        if key not in known:
            yield f"story.{key}", f"no post of this game can have such a line. {suggest(key, [*AS_WRITTEN, *known])}"
            continue
        allowed = (*known[key], "number")
        for blank in dict.fromkeys(blank for line in lines for blank in re.findall(r"\{([A-Za-z_ ]+)\}", line)):
            if blank not in allowed:
                choices = ", ".join(f"{{{own}}}" for own in allowed)
                yield f"story.{key}", f"{{{blank}}} stands for nothing here. Choose from: {choices}."
