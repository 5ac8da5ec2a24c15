"""Check an ability, its effects and its conditions. The checks of one kind of effect are in engine/effects/."""

from collections.abc import Iterator

from engine.effects.base import behaviour
from engine.rule import BY_ACTIONS, EFFECTS, OF_A_RULE, TIMELESS, Ability, Condition, Effect
from engine.setup import Faction, Group, Setup

Faults = Iterator[tuple[str, str]]  # the place of each fault, and its message

_KINDS = (
    "all any none sum dead lynched left out in_play outlive parity unused used succeeded counter did is_ has can chose "
    "during chance"
)
_OF_AN_ORDER = "at_once with_ team_target only_on options compulsive default times new_target carries costs".split()
_OF_A_TARGET = ("team_target", "new_target", "only_on")
_AFTER_THE_ACTIONS = ("visitors", "visited", "killed", "surviving")
_OF_THE_VOTE = ("lynched", "spared", "lynch")
_PLACES = {
    "night": "at night",
    "count": "beside an effect on the day's votes",
    "moment": "by day, at once or in a twilight",
    "standing": "in a passive with no step",
    "reaction": "in a rule with this trigger",
}
_DEFAULTS = Ability()


def rule_faults(setup: Setup, ability: Ability) -> Faults:
    yield from _timing(setup, ability)
    yield from _order(ability)
    for n, effect in enumerate(ability.effects):
        before = ability.effects[n - 1] if n else None
        for fault in (*_effect(setup, ability, effect), *_whom_and_if(ability, effect, before)):
            yield str(n), fault
    if ability.if_:
        for fault in (*condition_faults(ability.if_), *_selector_faults(ability, ability.if_.selectors())):
            yield "if", fault
    for fault in condition_faults(ability.only_on) if ability.only_on else ():
        yield "only_on", fault
    if ability.costs in setup.counters and setup.counters[ability.costs].secret:
        yield "costs", 'a refusal would give this secret counter away. Use `if` and an effect that does "add".'


def _timing(setup: Setup, a: Ability) -> Faults:
    places = a.places
    if not (a.effects or a.with_ or a.by_hand):
        yield "effects", 'this ability does nothing. Add an effect, such as { do = "kill" }.'
    if a.by_hand and (a.trigger or a.after):
        yield "by_hand", "only a night waits for the host. Make this an order by day or night, or a passive."
    acts = any(_lacks_a_step(a, effect) for effect in a.effects)
    if acts or ("night" in places and "night" in a.phases and a.step is None):
        yield "step", f"a night ability needs a step. Choose from: {', '.join(setup.steps)}."
    if not a.phases:
        yield "when", 'this names no phase. Write one, such as "night".'
    if a.trigger and a.passive:
        yield "passive", "a trigger needs no order as it is. Remove `passive`."
    if a.passive and a.step and not {"night", "pregame"}.issuperset(a.phases):
        yield "when", 'only a night has steps. Remove `step`, or write trigger = "closing" instead of `passive`.'
    if a.trigger in TIMELESS and a.when != "night":
        yield "when", 'this trigger works in any phase. To narrow it, write if = { during = ["day"] }.'
    if bool(a.after) != ("twilight" in a.phases) and not a.automatic:
        yield "after", 'an order in a twilight needs both when = "twilight" and `after`. Add the other, or remove this.'
    if a.after and (a.automatic or a.instant or len(a.phases) > 1):
        yield "after", "this offers an order, for a twilight alone. Remove it, or the key that says otherwise."
    if a.only_nights and not any(map(a.works_on, a.only_nights)):
        wanted = "late enough" if a.nights == "all" else a.nights
        yield "only_nights", f"none of these is {wanted}. Change them, or `nights`."
    if a.trigger in BY_ACTIONS and "interfere" in a.stages:
        yield "trigger", "a trigger comes too late to stop or move an action. Use another effect."
    if a.trigger in ("start", "opening") and "dooms" in a.traits:
        yield "trigger", 'nobody dies as a phase opens. Write trigger = "closing".'
    if a.budget and not a.looks_back:
        yield "budget", "this has no limit for a budget to share. Add one, such as `shots`."
    if a.own_shots and not a.budget:
        yield "own_shots", "this goes with a `budget`. Write `shots`."
    if (a.shots or a.own_shots or a.cooldown) and a.standing and "endless" in a.traits:
        yield "shots", "such a rule is never used up. Remove the limit."
    if a.cooldown and (a.after or a.trigger in TIMELESS):
        yield "cooldown", "only what belongs to a night or a day can rest. Remove this."
    if a.beats and (a.standing or places == {"reaction"}):
        yield "beats", "nothing hinders such a rule as it is. Remove this."
    if a.hint and a.standing:
        yield "hint", "a rule that simply holds is never carried out. Remove this."


def _order(a: Ability) -> Faults:
    changed = [key for key in _OF_AN_ORDER if getattr(a, key) != getattr(_DEFAULTS, key)]
    for key in changed:
        if a.automatic or (key in _OF_A_TARGET and "P" not in a.takes):
            yield key.rstrip("_"), f"this goes with an order{'' if a.automatic else ' that names a player'}. Remove it."
    if not a.targets or not a.numbers:
        yield "", "an empty `targets` or `numbers` allows no order. Remove the key, or fill it."
    if (a.carrier and a.takes != "P") or (a.by_role and a.takes != "P"):
        yield "takes", '`carrier` and `by_role` go with takes = "P". Change one of them.'
    if a.automatic:
        return
    unread = [part for part in ("number", "text") if part in a.takes and not any(e.reads(part) for e in a.effects)]
    if unread and not a.by_hand:
        yield "takes", f"no effect here uses the {a.takes.split()[-1]}. Change `takes`, or add one that does."
    if a.options and "N" not in a.takes:
        yield "options", 'an option is the N of an order. Write takes = "N", or a form with N in it.'
    if a.default and a.default not in a.choices:
        yield "default", "this is none of the ability's `options`. Write one of those."
    if (a.compulsive or a.default) and (a.instant or "text" in a.takes):
        fix = "Remove this, or make it two abilities."
        yield "compulsive", f"nobody can be made to write a text, or to act at once. {fix}"
    if not a.carries and "night" not in a.phases:
        yield "carries", "a group's order is carried at night. Remove this."
    if a.times > 1 and not a.instant and a.takes in ("", "number"):
        yield "times", "two such orders would be the same. Remove this."


def _effect(setup: Setup, ability: Ability, effect: Effect) -> Iterator[str]:
    spec, do = effect.spec, effect.do
    if _lacks_a_step(ability, effect):
        return
    for place in sorted(ability.places - set(spec.places))[:1]:
        works = " or ".join(_PLACES[other] for other in spec.places if other != "reaction")
        fault = f'"{do}" does nothing {_PLACES[place]}. It works {works}.{behaviour(effect).misplaced_advice}'
        yield fault.replace("beside an effect on", "on")
    if spec.forms and (ability.takes not in spec.forms or ability.automatic):
        yield f'"{do}" needs an order of the form takes = "{spec.forms[0]}". Set that on the ability.'
    for option, _ in effect.stray:
        owners = ", ".join(other for other, kind in EFFECTS.items() if option in kind.spec.options)
        yield f'`{option}` means nothing to "{do}". Remove it, or use it with: {owners}.'
    if spec.needs and not any(effect[option] for option in spec.needs):
        yield f'"{do}" needs `{"` or `".join(spec.needs)}`. Add it.'
    if effect["announce"] and ability.standing and not (spec.stage == "vote" and "latent" in spec.traits):
        yield "a rule that simply holds is not announced. Remove `announce`."
    yield from behaviour(effect).faults(setup, ability)
    if spec.stage == "vote" and ability.standing and "day" not in ability.phases:
        yield 'votes are counted by day. Write when = "day".'


def _lacks_a_step(ability: Ability, effect: Effect) -> bool:
    """Whether a passive with no step has an effect that only works as an action of the night."""
    return ability.standing and "standing" not in effect.spec.places and "night" in effect.spec.places


def _whom_and_if(ability: Ability, effect: Effect, before: Effect | None) -> Iterator[str]:
    if effect.on and not effect.spec.aimed:
        yield f'"{effect.do}" cannot fall on others. Remove `on`.'
    if (effect.but or effect.where or effect.pick) and not effect.on:
        yield "`but`, `where` and `pick` narrow down `on`. Add that, or remove them."
    if effect.count > 1 and not effect.pick:
        yield "`count` is how many to `pick`. Add that, or remove it."
    if "picked" in (*effect.on, *effect.but) and not any(other.pick for other in ability.effects):
        yield '"picked" means those whom another effect of this ability has picked. Give one a `pick`.'
    if effect.else_ and not (before and (before.if_ or before.if_target or before.if_aimed_at or before.if_guessed)):
        yield "`else` follows an effect that has an `if`. Put one before it."
    if effect.if_guessed and (ability.takes != "P as N" or ability.automatic):
        yield '`if_guessed` needs a guess. Set takes = "P as N" on the ability.'
    if effect.upon != "success" and (ability.automatic or "P" not in ability.takes):
        yield "only an order that names a player can visit, or fail. Remove `upon`."
    conditions = [condition for condition in (effect.if_, effect.where, effect["ask"]) if condition]
    for condition in conditions:
        yield from condition_faults(condition)
        for option in (o for part in condition.walk() for o in part.chose if o not in ability.choices):
            yield f'"{option}" is none of the ability\'s `options`. Write one of those.'
    words = {*effect.on, *effect.but, *effect["instead"], *(word for own in conditions for word in own.selectors())}
    yield from _selector_faults(ability, words, effect.spec.stage)


def _selector_faults(ability: Ability, words: set[str], stage: str = "interfere") -> Iterator[str]:
    places, late = ability.places, sorted(words.intersection(_AFTER_THE_ACTIONS))
    early = stage in ("interfere", "mark") or (stage == "kill" and not {"killed", "surviving"}.isdisjoint(late))
    if late and (early or places != {"night"}) and (late != ["surviving"] or early):
        yield f'"{late[0]}" is known only once a night\'s actions have met. Use it in an answer, or with "die".'
    if "aimed" in words and places != {"night"}:
        yield '"aimed" is about a night\'s orders. Use it in a night ability.'
    counted = places == {"count"} or (ability.standing and stage == "vote") or ability.trigger in _OF_THE_VOTE
    if "voters" in words and not counted:
        yield '"voters" are known only when the votes are counted. Use it with an effect on votes, or upon a lynch.'
    if ("second" in words and "Q" not in ability.takes) or ("named" in words and "N" not in ability.takes):
        yield '"second" is the Q of an order, and "named" whoever is its N. Change `takes`, or use another word.'


def condition_faults(condition: Condition, *, goal: bool = False) -> Iterator[str]:
    noun = "goal" if goal else "condition"
    for part in condition.walk():
        kinds = [kind.rstrip("_") for kind in _KINDS.split() if getattr(part, kind)]
        tests = part.is_ or part.has or part.can or (part.of and not kinds)
        if not kinds and not part.of:
            yield f'this {noun} names nobody and nothing. Write it like {{ dead = ["Cop"] }}.'
        elif len(kinds) > 1:
            yield f"this {noun} has both `{kinds[0]}` and `{kinds[1]}`. Join them with all = [...] or any = [...]."
        elif (part.on or part.distinct or part.later_lynched) and not part.did:
            yield "`on`, `distinct` and `later_lynched` go with `did`. Remove them, or add it."
        elif part.of and not (tests or part.did or part.unused or part.used or part.succeeded or part.counter):
            yield "`of` says whom `is`, `has`, `can`, `did`, `counter` or the use of an ability is about. Remove it."
        elif part.within != "game" and not (part.used or part.succeeded):
            yield "`within` goes with `used` or `succeeded`. Remove it, or add one."
        elif part.share and (not part.in_play or part.count):
            yield "`share` is of those `in_play`, in the place of `count`. Use it so, or remove it."
        elif (part.count or 1) > 1 and (part.chose or part.during or part.chance or (tests and not part.of)):
            yield "there is only one of this to count. Remove `count`."
        if part.but and not (part.who or part.did or tests):
            yield f"`but` leaves out some of the players that a {noun} names. Move it beside them."
        if (parts := part.all or part.any) and (part.count or 0) > len(parts):
            yield f"{part.count} of {len(parts)} parts can never hold. Lower `count`."
        if part.says and (not goal or part is not condition):
            yield "`says` words a whole goal, or an ability. Move it there."
        if goal and (part.chose or part.chance):
            yield "`chose` and `chance` are about an action. Use them in an ability."
    if goal and (words := condition.selectors().intersection(OF_A_RULE)):
        yield f'"{min(words)}" means someone only while a rule is carried out. Name a role, a faction or a status.'


def unused_keys(setup: Setup, key: str) -> Faults:
    """Find the keys of a rule that have no effect, so that `check` can report them.

    A game still accepts them, since they do no harm and the first release accepted many of them.
    """
    rule = setup.abilities[key]
    for name, (matters, needs) in _when_keys_matter(setup, key, rule).items():
        if not matters and getattr(rule, name) != getattr(_DEFAULTS, name):
            yield name, f"this changes nothing here: it goes with {needs}. Remove it."
    for n, effect in enumerate(rule.effects, 1):
        yield from ((f"effects[{n}]", fault) for fault in behaviour(effect).unused(rule))


def _when_keys_matter(setup: Setup, key: str, rule: Ability) -> dict[str, tuple[bool, str]]:
    """For each key, whether it can matter to this rule, and the words for what it needs in order to matter."""
    takes, by_night = "" if rule.automatic else rule.takes, "night" in rule.places
    owners: list[Faction | Group] = [*setup.factions.values(), *setup.groups.values()]
    shared = any(key in owner.abilities for owner in owners)
    shared |= not any(key in owner.abilities for owner in (*setup.roles.values(), *setup.statuses.values()))
    last = rule.acts_after_death
    recurs = rule.phases != ("pregame",) and not last, "a rule that can act in more than one phase"
    repeats = rule.times > 1 or bool(rule.budget) or rule.instant or rule.trigger == "killed"
    aimed = "P" in takes, "an order that names a player"
    hindered = rule.if_ is not None or (by_night and not rule.automatic) or not {"block", "move"}.issuperset(rule.beats)
    return {
        "targets": aimed,
        "self_target": (aimed[0] and not (last and rule.targets == ("in_play",)), "an order that could name its user"),
        "repeat_target": aimed if recurs[0] else recurs,
        "new_target": recurs,
        "cooldown": recurs,
        "nights": (rule.phases != ("pregame",), recurs[1]),
        "shots": (recurs[0] or repeats, recurs[1]),
        "by_role": (bool(takes) and "inspects" in rule.traits, 'an order to "inspect"'),
        "carrier": (shared and by_night and bool(takes), "a group's night order"),
        "carries": (by_night, "an order that waits for the night's end"),
        "numbers": (takes == "number", 'takes = "number"'),
        "price": (bool(rule.costs), "`costs`"),
        "max_length": ("text" in takes or rule.by_hand, "an order with a text"),
        "priority": ("contested" in rule.traits, "a move or a forgery"),
        "after_quiet_night": ("day" in rule.phases and not rule.automatic, "an order by day"),
        "beats": (hindered, "an order that can be hindered"),
    }
