"""The faults of a setup that no single key shows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from engine.setup import GROUPS, READERS, Ability, Effect, Goal, Setup
from mailbot.files.shape import Shaper
from mailbot.model.words import fold
from mailbot.parse.lexicon import RESERVED

Faults = Iterator[tuple[str, str]]

_GOAL_KINDS = "all any none sum dead lynched left out in_play outlive parity unused did".split()
_ANNOUNCED = ("stop", "redirect", "swap", "protect", "guard", "foil", "cure", "disguise", "restrict", "kill")
_FORMS = {
    "redirect": ("P to Q",),
    "change": ("P to Q",),
    "swap": ("P and Q",),
    "guess": ("P as N",),
    "message": ("N: text",),
    "forge": ("N: text",),
    "intercept": ("N",),
    "weight": ("number",),
    "foil": ("P",),
}
_OPTIONS = {
    "announce": _ANNOUNCED,
    "to": ("inspect", "guess", "reveal", "alert"),
    "learn": ("inspect",),
    "pierces": ("kill", "replace", "recruit"),
    "absorbs": ("protect", "guard"),
    "after": ("kill",),
    "bans": ("restrict",),
    "as_role": ("disguise", "recruit"),
    "as_faction": ("disguise", "recruit"),
}
_NEEDS = {"inspect": ("learn",), "restrict": ("bans",), "disguise": ("as_role", "as_faction")}
_DEED_EFFECTS = {
    "save": ("protect", "guard", "cure"),
    "move": ("redirect", "swap", "change"),
    "unread_message": ("message",),
}


def check_setup(setup: Setup, shaper: Shaper) -> None:
    """Add to the shaper's faults. A place that already has one is not blamed for what follows from it."""
    faulty = [fault.partition(": ")[0] for fault in shaper.faults]
    # What was left out for a fault may be just what seems to be lacking.
    lost = not all(name in setup.roles and setup.roles[name].faction for name in shaper.known["role"])
    # A limited role that a deal names would only repeat the faults of its plain one.
    echoes = [f"roles.{name}." for name in setup.roles if name not in shaper.known["role"]]
    echoes += [f"abilities.{key}." for key in setup.abilities if key not in shaper.known["ability"]]
    echoes += [f"{place}." for place in shaper.unfilled]
    for place, message in (
        *_steps(setup),
        *_abilities(setup, faulty),
        *_roles(setup),
        *_goals(replace(setup, deals=()) if shaper.incomplete or lost else setup),
        *_names(setup),
        *_deals(setup),
    ):
        blamed = any(re.match(rf"{re.escape(place)}($|[.\[])", other) for other in faulty)
        if not blamed and not place.startswith(tuple(echoes)):
            shaper.fault(place, message)


def _steps(setup: Setup) -> Faults:
    for step, times in Counter(map(fold, setup.steps)).items():
        if times > 1:
            yield "steps", f'"{step}" is there twice. Remove one.'


def _abilities(setup: Setup, faulty: list[str]) -> Faults:
    for key, ability in setup.abilities.items():
        place = f"abilities.{key}"
        if not ability.effects:
            yield f"{place}.effects", 'this ability does nothing. Add an effect, such as { do = "kill" }.'
        if ability.when == "night" and ability.step is None:
            yield f"{place}.step", f"a night ability needs a step. Choose from: {', '.join(setup.steps)}."
        if ability.when == "day" and (ability.automatic or ability.does - {"weight", "change"}):
            yield (
                f"{place}.when",
                'by day there are only orders that "weight" or "change" a vote. Write when = "night".',
            )
        if ability.when == "night" and "change" in ability.does:
            yield f"{place}.when", 'a vote can be changed only by day. Write when = "day".'
        if ability.trigger and ability.passive:
            yield f"{place}.passive", "a trigger needs no order as it is. Remove `passive`."
        if ability.only_nights and not any(map(ability.works_on, ability.only_nights)):
            yield f"{place}.only_nights", f"none of these is {ability.nights}. Change them, or `nights`."
        if not ability.targets or not ability.numbers:
            yield place, "an empty `targets` or `numbers` allows no order. Remove the key, or fill it."
        if ability.trigger and ability.interferes:
            yield f"{place}.trigger", "a trigger comes too late to stop or move an action. Use another effect."
        if (ability.carrier and ability.takes != "P") or (ability.by_role and ability.takes != "P"):
            yield f"{place}.takes", '`carrier` and `by_role` go with takes = "P". Change one of them.'
        for word in ability.words:
            if fold(word) in RESERVED or not fold(word):
                yield f"{place}.verb", f'"{word}" is already a command, or is no word. Choose another.'
        # An effect that could not be read is not here, but still counts in the file.
        written = (n for n in count(1) if {f"{place}.effects[{n}]", f"{place}.effects[{n}].do"}.isdisjoint(faulty))
        for n, effect in zip(written, ability.effects, strict=False):
            yield from ((f"{place}.effects[{n}]", message) for message in _effect(ability, effect))


def _effect(ability: Ability, effect: Effect) -> Iterator[str]:
    forms, plain = _FORMS.get(effect.do), Effect(effect.do)
    if forms and (ability.takes not in forms or ability.automatic):
        yield f'"{effect.do}" needs an order of the form takes = "{forms[0]}". Set that on the ability.'
    if effect.if_guessed and (ability.takes != "P as N" or ability.automatic):
        yield '`if_guessed` needs a guess. Set takes = "P as N" on the ability.'
    for option, owners in _OPTIONS.items():
        if effect.do not in owners and getattr(effect, option) != getattr(plain, option):
            yield f'`{option}` means nothing to "{effect.do}". Remove it, or use it with: {", ".join(owners)}.'
    if (needs := _NEEDS.get(effect.do)) and not any(getattr(effect, option) for option in needs):
        yield f'"{effect.do}" needs `{"` or `".join(needs)}`. Add it.'
    if effect.do == "kill" and effect.announce and not effect.after:
        yield "a death is announced as it is. To name its cause, give the ability a `label`."
    if "candidacy" in effect.bans and not any(other.announce for other in ability.effects):
        yield 'a refused vote would give this ban away. Make it public, with announce = "arrested" or the like.'


def _can_meet(one: Ability, other: Ability) -> bool:
    """Whether two abilities can be on offer in the same phase."""
    if one.rolls and other.rolls and not set(one.rolls) & set(other.rolls):
        return False
    return any(one.works_on(night) and other.works_on(night) for night in (1, 2, *one.only_nights, *other.only_nights))


def _clashes(setup: Setup, keys: tuple[str, ...]) -> Iterator[str]:
    abilities = [(key, setup.abilities[key]) for key in dict.fromkeys(keys) if key in setup.abilities]
    for n, (key, ability) in enumerate(abilities):
        for other_key, other in abilities[:n]:
            if (both := set(ability.words) & set(other.words)) and _can_meet(ability, other):
                yield f'"{other_key}" and "{key}" share the verb "{min(both)}". Give one of them another `verb`.'


def _roles(setup: Setup) -> Faults:
    for name, faction in setup.factions.items():
        if faction.goal and any("self" in part.who or part.did or part.outlive for part in faction.goal.walk()):
            yield f"factions.{name}.goal", "`self`, `did` and `outlive` are about one player. Give this goal to a role."
        yield from ((f"factions.{name}.abilities", clash) for clash in _clashes(setup, faction.abilities))
        for key in (key for key in faction.abilities if key in setup.abilities):
            if not faction.team:
                yield (
                    f"factions.{name}.team",
                    "members are told of a group order, so they must know each other. Add team = true.",
                )
            if setup.abilities[key].automatic or setup.abilities[key].when == "day":
                yield f"factions.{name}.abilities", f'a faction shares only night orders. Give "{key}" to its roles.'
    for name, role in setup.roles.items():
        place, keys = f"roles.{name}", [key for key in setup.ever(name) if key in setup.abilities]
        yield from ((f"{place}.abilities", clash) for clash in _clashes(setup, setup.ever(name)))
        side = setup.factions.get(role.faction)
        group_verbs = {setup.abilities[key].verb for key in (side.abilities if side else ()) if key in setup.abilities}
        for key in keys:
            ability = setup.abilities[key]
            if both := group_verbs & set(ability.words):
                yield (
                    f"{place}.abilities",
                    f'"{key}" shares the verb "{min(both)}" with the faction. Give it another `verb`.',
                )
            if ability.carrier:
                yield f"{place}.abilities", f'"{key}" has a carrier, so it belongs to a faction. Move it there.'
            if ability.rolls and max(ability.rolls) > (role.die or 0):
                yield (
                    f"{place}.die",
                    f'"{key}" needs a roll of {max(ability.rolls)}. Give the role a die with that many sides.',
                )
        if role.wins_at_once and not (role.goal or role.secret_goals):
            yield f"{place}.goal", "`wins_at_once` needs a goal of the role's own. Add one."
        if role.min_orders > min(role.max_orders or role.min_orders, max(len(keys), 1)):
            yield f"{place}.min_orders", "the role cannot send that many orders. Lower it."
        if side and not (role.goal or role.secret_goals or side.goal or setup.rules.survivors_win == "all"):
            yield f"{place}.goal", "this role has no way to win. Give a `goal` to it or to its faction."


def goal_faults(setup: Setup, place: str, goal: Goal, role: str | None = None) -> Faults:
    for part in goal.walk():
        kinds = [kind for kind in _GOAL_KINDS if getattr(part, kind)]
        if not kinds:
            yield place, 'this goal names nobody and nothing. Write it like { dead = ["Cop"] }.'
        elif len(kinds) > 1:
            yield place, f"this goal has both `{kinds[0]}` and `{kinds[1]}`. Join them with all = [...] or any = [...]."
        elif (part.on or part.distinct or part.later_lynched) and not part.did:
            yield place, "`on`, `distinct` and `later_lynched` go with `did`. Remove them, or add it."
        if part.but and not (part.who or part.did):
            yield place, "`but` leaves out some of the players that a goal names. Move it beside them."
        if (parts := part.all or part.any) and (part.count or 0) > len(parts):
            yield place, f"{part.count} of {len(parts)} parts can never hold. Lower `count`."
        if part.left and not setup.rules.leaving:
            yield place, "nobody can leave in this setup. Use `dead` or `out`, or set leaving = true under [rules]."
        if role and part.did and part.did not in ("vote", "use_inherited") and not _can_do(setup, role, part.did):
            yield place, f'the role has no ability that can "{part.did}". Give it one, or change the goal.'
        who = part.dead or part.lynched or part.left or part.outlive or part.in_play or part.on
        if who and setup.deals and _most(setup, who) < (1 if part.did else part.count or 1):
            yield place, f"no deal has {part.count or 'any'} of {', '.join(who)}. Deal them, or change the goal."


def _can_do(setup: Setup, role: str, deed: str) -> bool:
    faction = setup.factions.get(setup.roles[role].faction)
    keys = setup.ever(role) + (faction.abilities if faction else ())
    return any(
        key not in setup.abilities or setup.abilities[key].does & set(_DEED_EFFECTS.get(deed, (deed,))) for key in keys
    )


def _most(setup: Setup, who: tuple[str, ...]) -> int:
    """The most seats that `who` can mean in any one game."""
    open_ended = set(GROUPS) & set(who) or any("recruit" in a.does for a in setup.abilities.values())
    roles = [
        name for name, role in setup.roles.items() if open_ended or {name, role.faction, role.variant_of} & set(who)
    ]
    return max(sum(deal.get(name, 0) for name in roles) for deal in setup.deals)


def _goals(setup: Setup) -> Faults:
    for name, faction in setup.factions.items():
        if faction.goal and any(setup.roles[role].faction == name for role in setup.dealt_roles):
            yield from goal_faults(setup, f"factions.{name}.goal", faction.goal)
    for name, role in setup.roles.items():
        # The goal of a library role that is never dealt may well name others that are not.
        judged = setup if name in setup.dealt_roles else replace(setup, deals=())
        goals = {"goal": role.goal, "end_goal": role.end_goal} | {
            f"secret_goals.{k}": g for k, g in role.secret_goals.items()
        }
        for key, goal in goals.items():
            if goal:
                yield from goal_faults(judged, f"roles.{name}.{key}", goal, name)


def _names(setup: Setup) -> Faults:
    for section, names in (("roles", setup.roles), ("factions", setup.factions)):
        for name in names:
            if fold(name) in (*GROUPS, *READERS, ""):
                yield f"{section}.{name}", "this name has a meaning of its own in a setup, or is no word. Rename it."
    owners: dict[str, str] = {}
    for name, role in setup.roles.items():
        for alias in (name, *role.aliases):
            if (owner := owners.setdefault(fold(alias), name)) != name and fold(owner) != fold(name):
                yield f"roles.{name}.aliases", f'"{alias}" already means {owner}. Remove one.'


def _deals(setup: Setup) -> Faults:
    bystanders = setup.factions.keys() - setup.hostile
    for deal in setup.deals:
        factions = {setup.roles[name].faction for name in deal}
        if "" not in factions and len(factions - bystanders) < 2:
            yield "deals", "a deal needs roles of at least two factions that are not bystanders. Add one."
