"""Check a setup as a whole, for the faults that no single key shows and for cards that give a side away."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from engine.effects.answers import BLANKS
from engine.effects.base import behaviour
from engine.kits import kit_of
from engine.rule import GROUPS, READERS, SPARE, Ability, Goal
from engine.setup import Deal, Faction, Setup
from engine.state import Seat
from mailbot.files.filter_checks import filter_faults
from mailbot.files.own_words import story_faults
from mailbot.files.rule_checks import Faults, condition_faults, rule_faults
from mailbot.files.shape import Shaper
from mailbot.model.words import fold
from mailbot.parse.lexicon import reserved_words

_RESERVED_NAMES = (*GROUPS[:4], *READERS, "")  # roles may take the names of the other selectors
_OF_THE_ORDER = "words phases takes targets self_target shots nights only_nights repeat_target only_on costs".split()


def check_setup(setup: Setup, shaper: Shaper) -> None:
    """Add the setup's faults to the shaper's. A place that has a fault is not blamed for what follows from it."""
    faulty = [fault.partition(": ")[0] for fault in shaper.faults]
    # A role that was left out for its own fault may be the one that a goal seems to lack.
    lost = not all(name in setup.roles and setup.roles[name].faction for name in shaper.known["role"])
    # A role that was built from a modifier and a plain role would only repeat the plain one's faults.
    derived = [f"roles.{name}." for name in setup.roles if name not in shaper.known["role"]]
    derived += [f"abilities.{key}." for key in setup.abilities if key not in shaper.known["ability"]]
    derived += [f"{place}." for place in shaper.unfilled]
    for place, message in (
        *_steps(setup),
        *_abilities(setup, faulty),
        *_groups(setup),
        *_counters(setup),
        *_roles(setup),
        *story_faults(setup, setup.story),
        *_goals(replace(setup, deals=()) if shaper.incomplete or lost else setup),
        *_names(setup),
        *_deals(setup),
    ):
        blamed = any(re.match(rf"{re.escape(place)}($|[.\[])", other) for other in faulty)
        if not blamed and not place.startswith(tuple(derived)):
            shaper.fault(place, message)
    for key in () if shaper.faults else shaper.known["ability"]:  # these checks need whole roles
        shaper.report((f"abilities.{key}.only_on", fault) for fault in filter_faults(setup, key))


def _steps(setup: Setup) -> Faults:
    for step, times in Counter(map(fold, setup.steps)).items():
        if times > 1:
            yield "steps", f'"{step}" is there twice. Remove one.'


def _abilities(setup: Setup, faulty: list[str]) -> Faults:
    for key, ability in setup.abilities.items():
        place = f"abilities.{key}"
        for word in ability.words:
            if fold(word) in reserved_words() or not fold(word):
                yield f"{place}.verb", f'"{word}" is already a command, or is no word. Choose another.'
        # An effect that could not be read is missing here, but still counts in the file's numbering.
        written = (n for n in count(1) if {f"{place}.effects[{n}]", f"{place}.effects[{n}].do"}.isdisjoint(faulty))
        effects = [f"effects[{n}]" for n, _ in zip(written, ability.effects, strict=False)]
        unsure = any(f"{place}.{own}" in faulty for own in ("trigger", "when", "passive", "after", "takes", "options"))
        for where, message in () if unsure else rule_faults(setup, ability):
            if where != "effects" or not any(other.startswith(f"{place}.") for other in faulty):
                yield f"{place}.{effects[int(where)] if where.isdigit() else where}".rstrip("."), message
        for where, effect in zip(effects, ability.effects, strict=True):
            yield from ((f"{place}.{where}", fault) for fault in behaviour(effect).faults_of_holders(setup, key))
        if ability.by_hand and not setup.rules.nights_wait:
            yield f"{place}.by_hand", "every night must then wait for the host. Put nights_wait = true under [rules]."
        if SPARE in ability.options and not (setup.lot and setup.lot.pile):
            yield f"{place}.options", "only a [lot] with a `pile` leaves roles to spare. Add one, or list the options."
        others = [setup.abilities[other] for other in ability.with_ if other in setup.abilities]
        if any(other.with_ or not (other.automatic or other.takes == ability.takes) for other in others):
            yield f"{place}.with", "each of these must need no order, or take the same one, and have no `with` itself."
        sharing = [other for other in setup.abilities.values() if ability.budget and other.budget == ability.budget]
        if ability.budget and (len(sharing) < 2 or len({other.shots for other in sharing}) > 1):
            yield f"{place}.budget", "a budget is shared by abilities with the same `shots`. Give it to another such."


def _can_meet(one: Ability, other: Ability) -> bool:
    """Whether one order could mean either of two abilities, with no role's name to tell them apart."""
    if one.choices and other.choices and set(one.choices).isdisjoint(other.choices):
        return False
    if one.role != other.role or set(one.phases).isdisjoint(other.phases):
        return False
    if one.rolls and other.rolls and not set(one.rolls) & set(other.rolls):
        return False
    return any(one.works_on(night) and other.works_on(night) for night in (1, 2, *one.only_nights, *other.only_nights))


def _clashes(setup: Setup, keys: tuple[str, ...]) -> Iterator[str]:
    abilities = [(key, setup.abilities[key]) for key in dict.fromkeys(keys) if key in setup.abilities]
    for n, (key, ability) in enumerate(abilities):
        for other_key, other in abilities[:n]:
            if (both := set(ability.words) & set(other.words)) and _can_meet(ability, other):
                yield f'"{other_key}" and "{key}" share the verb "{min(both)}". Give one of them another `verb`.'


def _groups(setup: Setup) -> Faults:
    for name, faction in setup.factions.items():
        if faction.goal and any("self" in p.who or (p.did and not p.of) or p.outlive for p in faction.goal.walk()):
            yield f"factions.{name}.goal", "`self`, `did` and `outlive` are about one player. Give this goal to a role."
        for part in faction.goal.walk() if faction.goal else ():
            per_seat = part.counter in setup.counters and setup.counters[part.counter].per == "seat"
            if (per_seat or part.used or part.succeeded) and not part.of:
                yield f"factions.{name}.goal", f'this is about one player. To count them all, add of = "{name}".'
        if faction.abilities and not faction.team:
            fix = "members are told of a group order, so they must know each other. Add team = true."
            yield f"factions.{name}.team", fix
    for section, owners in (("factions", setup.factions), ("groups", setup.groups)):
        for name, owner in owners.items():
            place = f"{section}.{name}.abilities"
            yield from ((place, clash) for clash in _clashes(setup, owner.abilities))
            for key in (key for key in owner.abilities if key in setup.abilities):
                if setup.abilities[key].automatic or setup.abilities[key].after:
                    yield place, f'a group shares only orders, and none in a twilight. Give "{key}" to its roles.'
                elif setup.abilities[key].times > 1 and not setup.abilities[key].instant:
                    yield place, f'of a group\'s orders for "{key}" only the latest stands. Make it two abilities.'
    for name, group in setup.groups.items():
        holders = [other for other, own in (setup.roles | setup.statuses).items() if name in own.groups]
        if group.own and holders:
            yield f"groups.{name}.own", f'such a group can only be joined. Give {holders[0]} a rule that does "join".'
        if "#" in name:
            yield f"groups.{name}", 'no group can have "#" in its name. Rename it.'
    for name, status in setup.statuses.items():
        yield from ((f"statuses.{name}.abilities", clash) for clash in _clashes(setup, status.abilities))
        shows = status.bans or status.groups or status.replaces
        if status.secret and (shows or any(setup.abilities[k].words for k in status.abilities if k in setup.abilities)):
            yield f"statuses.{name}.secret", "its holder must know of an order, a ban or a group. Remove `secret`."
        if status.secret and status.public:
            yield f"statuses.{name}.public", "a status cannot be both secret and public. Remove one."
        if name in setup.roles:
            yield f"statuses.{name}", "this is the name of a role too. Rename one."


def _counters(setup: Setup) -> Faults:
    for name, counter in setup.counters.items():
        place = f"counters.{name}"
        if not re.fullmatch(r"\w+", name) or name in BLANKS:
            yield place, 'a counter\'s name is one word that is no blank of "tell". Rename it, in the singular.'
        if counter.per != "seat" and bool(counter.of) != (counter.per == "group"):
            yield f"{place}.of", "a group's counter names its groups or factions here, and the game's names nobody."
        for word in (word for word in counter.of if word in setup.selectors - {"anyone"}):
            yield f"{place}.of", f'"{word}" depends on who asks. Name a role, a faction, a group or a status.'
        if counter.most and counter.start > counter.most:
            yield f"{place}.start", "this is more than `most`. Lower it."


def _roles(setup: Setup) -> Faults:
    for name, role in setup.roles.items():
        place, keys = f"roles.{name}", [*role.abilities, *(key for own in role.inherits.values() for key in own)]
        keys = [key for key in dict.fromkeys(keys) if key in setup.abilities]
        yield from ((f"{place}.abilities", clash) for clash in _clashes(setup, tuple(keys)))
        side, words = setup.factions.get(role.faction), {word for key in keys for word in setup.abilities[key].words}
        for key in (key for key in (side.abilities if side else ()) if key in setup.abilities):
            if words and words.issuperset(shared := setup.abilities[key].words or ("",)):
                yield f"{place}.abilities", f'one of these shares the verb "{shared[0]}" with the faction. Change it.'
        for key in keys:
            ability = setup.abilities[key]
            never = ability.phases == ("night",) and not setup.rules.nights and not ability.automatic
            if never and setup.deals and name in setup.dealt_roles:
                yield f"{place}.abilities", f'"{key}" is for the night, and there is none. Write when = "day".'
            if ability.carrier:
                yield f"{place}.abilities", f'"{key}" has a carrier, so it belongs to a faction. Move it there.'
            if ability.rolls and max(ability.rolls) > (role.die or 0):
                fix = "Give the role a die with that many sides."
                yield f"{place}.die", f'"{key}" needs a roll of {max(ability.rolls)}. {fix}'
        if role.outsider and side and not side.team:
            yield f"{place}.outsider", f"the {role.faction} has no team to be outside of. Remove this."
        if role.believes and _visible_facts(setup, name) != _visible_facts(setup, role.believes):
            fix = "Give both the same side, goal, verbs and limits."
            yield f"{place}.believes", f"a receipt or the card would show that this is no {role.believes}. {fix}"
        if role.wins_at_once and not (role.goal or role.secret_goals):
            yield f"{place}.goal", "`wins_at_once` needs a goal of the role's own. Add one."
        if role.min_orders > min(role.max_orders or role.min_orders, max(len(keys), 1)):
            yield f"{place}.min_orders", "the role cannot send that many orders. Lower it."
        has_a_goal = role.goal or role.secret_goals or setup.by_hand or setup.rules.survivors_win == "all"
        if side and not (has_a_goal or side.goal):
            yield f"{place}.goal", "this role has no way to win. Give a `goal` to it or to its faction."


def _visible_facts(setup: Setup, name: str) -> list[object]:
    role = setup.roles[name]
    abilities = [a for key in role.abilities if (a := setup.abilities.get(key)) and not a.automatic]
    return [role.faction, role.goal, *([getattr(a, key) for key in _OF_THE_ORDER] for a in abilities)]


def goal_faults(setup: Setup, place: str, goal: Goal, role: str | None = None) -> Faults:
    yield from ((place, fault) for fault in condition_faults(goal, goal=True))
    for part in goal.walk():
        if part.left and not setup.rules.leaving:
            yield place, "nobody can leave in this setup. Use `dead` or `out`, or set leaving = true under [rules]."
        needs_an_ability = not part.of and part.did not in ("vote", "use_inherited")
        if role and part.did and needs_an_ability and not _can_do(setup, role, part.did):
            yield place, f'the role has no ability that can "{part.did}". Give it one, or change the goal.'
        who = part.dead or part.lynched or part.left or part.outlive or part.in_play or part.on
        if who and setup.deals and _most_seats(setup, who) < (1 if part.did else part.count or 1):
            yield place, f"no deal has {part.count or 'any'} of {', '.join(who)}. Deal them, or change the goal."


def _can_do(setup: Setup, role: str, deed: str) -> bool:
    faction = setup.factions.get(setup.roles[role].faction)
    keys = [*setup.ever(role), *setup.roles[role].abilities, *setup.everyone, *(faction.abilities if faction else ())]
    keys += [key for group in setup.roles[role].groups for key in setup.group(group).abilities]
    effects = [effect for ability in setup.abilities.values() for effect in ability.effects]
    gifts = [name for e in effects for name in (e["status"], *(role for pool in e["pools"] for role in pool)) if name]
    keys += [key for name in gifts for key in setup.bundle(name).abilities]
    keys += setup.abilities if any("copies" in effect.spec.traits for effect in effects) else ()
    return any(key not in setup.abilities or deed in setup.abilities[key].deeds for key in keys)


def _most_seats(setup: Setup, who: tuple[str, ...]) -> int:
    """The most seats that `who` can mean in any one game."""
    changes = any("converts" in a.traits for a in setup.abilities.values())
    open_ended = changes or not set(who) <= {*setup.roles, *setup.factions}
    named = {name for name, role in setup.roles.items() if {name, role.faction, role.variant_of} & set(who)}
    for name, role in setup.roles.items():
        if open_ended or {*role.tags, *setup.factions.get(role.faction, Faction()).tags} & set(who):
            named.add(name)
    return max(sum(deal.get(name, 0) for name in named) for deal in setup.deals)


def _goals(setup: Setup) -> Faults:
    for name, faction in setup.factions.items():
        if faction.goal and any(setup.roles[role].faction == name for role in setup.dealt_roles):
            yield from goal_faults(setup, f"factions.{name}.goal", faction.goal)
    for name, role in setup.roles.items():
        # The goal of a library role that is never dealt may well name others that are not.
        judged = setup if name in setup.dealt_roles else replace(setup, deals=())
        goals = {"goal": role.goal, "end_goal": role.end_goal}
        goals |= {f"secret_goals.{key}": goal for key, goal in role.secret_goals.items()}
        for key, goal in goals.items():
            if goal:
                yield from goal_faults(judged, f"roles.{name}.{key}", goal, name)


def _names(setup: Setup) -> Faults:
    for section, names in (("roles", setup.roles), ("factions", setup.factions)):
        for name in names:
            if fold(name) in _RESERVED_NAMES:
                yield f"{section}.{name}", "this name has a meaning of its own in a setup, or is no word. Rename it."
    owners: dict[str, str] = {}
    for name, role in setup.roles.items():
        for alias in (name, *role.aliases):
            if (owner := owners.setdefault(fold(alias), name)) != name and fold(owner) != fold(name):
                yield f"roles.{name}.aliases", f'"{alias}" already means {owner}. Remove one.'


def _deals(setup: Setup) -> Faults:
    if setup.odds and len(setup.odds) != len(setup.deals):
        yield "odds", f"there are {len(setup.deals)} deals. Give each of them one number."
    bystanders = setup.factions.keys() - setup.hostile
    for deal in setup.deals:
        factions = {setup.roles[name].faction for name in deal}
        if "" not in factions and len(factions - bystanders) < 2:
            yield "deals", "a deal needs roles of at least two factions that are not bystanders. Add one."


def exposures(setup: Setup) -> Iterator[str]:
    """Warn of each card that, with the published deal, shows another player's side. A closed game publishes no deal."""
    roles = dict.fromkeys(role for deal in setup.deals for role in deal) if not setup.is_closed else {}
    groups = {role: kit_of(setup, Seat("", role, setup.roles[role].faction)).groups for role in roles}
    for role in roles:
        for group in (group for group in groups[role] if setup.group(group).knows == "names"):
            # A player cannot tell apart the deals in which their card reads the same, so all of those must agree.
            sides_by_size: dict[int, set[str]] = {}
            any_side: set[str] = set()
            for deal in setup.deals:
                for own in (own for own in deal if _on_the_card(setup, own) == _on_the_card(setup, role)):
                    strangers = _strangers(setup, deal, own, groups)
                    mates = Counter({other: n for other, n in strangers.items() if group in groups[other]})
                    sides_by_size.setdefault(mates.total(), set()).update(setup.roles[m].faction for m in mates)
                    any_side.update(setup.roles[other].faction for other in strangers)
            # To a Mafia that faces only the Town, every stranger's side is plain without any group.
            for side in sorted({min(sides) for sides in sides_by_size.values() if len(sides) == 1 < len(any_side)}):
                yield (
                    f'the card of {role} names the others in "{group}", and the published deal shows that they are '
                    f"{side}. If that is not meant, put closed = true under [rules], or deal the group in several ways."
                )


def _on_the_card(setup: Setup, role: str) -> str:
    return setup.roles[role].believes or role


def _strangers(setup: Setup, deal: Deal, role: str, groups: dict[str, tuple[str, ...]]) -> Counter[str]:
    """The other players' roles, without those whose side this role learns through a group."""
    telling = {group for group in groups[role] if setup.group(group).knows != "names"}
    others = Counter(deal) - Counter([role])
    return Counter({other: count for other, count in others.items() if telling.isdisjoint(groups[other])})
