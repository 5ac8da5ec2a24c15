"""What an ability, an effect or a condition says that the engine could not honour."""

import re
from collections.abc import Iterator
from dataclasses import fields

from engine.effects import SPECS
from engine.effects.answers import BLANKS, OF_THE_NIGHT
from engine.effects.registry import Place
from engine.rule import BY_ACTIONS, OF_A_RULE, TIMELESS, Ability, Condition, Effect
from engine.setup import Setup

Faults = Iterator[tuple[str, str]]  # each place is a key of the ability, or the number of an effect

_KINDS = (
    "all any none sum dead lynched left out in_play outlive parity unused did is_ has can chose during chance".split()
)
_OF_ANY_EFFECT = "do if_ else_ upon if_target if_aimed_at if_guessed on but where pick count".split()
_OF_AN_ORDER = "at_once with_ team_target options compulsive default times new_target carries".split()
_OF_A_TARGET = ("team_target", "new_target")
_AFTER_THE_ACTIONS = ("visitors", "visited", "killed", "surviving")
_PLACES = {
    "night": "at night",
    "count": "beside an effect on the day's votes",
    "moment": "by day, at once or in a twilight",
    "standing": "in a passive with no step",
    "reaction": "in a rule with this trigger",
}
_PLAIN = Ability()


def places_of(ability: Ability) -> set[Place]:
    if ability.standing:
        return {"standing"}
    if ability.trigger not in (None, *BY_ACTIONS):
        return {"reaction"}
    by_day: Place = "moment" if ability.instant or ability.trigger else "count"
    by_night: Place = "moment" if ability.instant_at_night else "night"
    return {by_day if when == "day" else "moment" if when == "twilight" else by_night for when in ability.phases}


def rule_faults(setup: Setup, ability: Ability) -> Faults:
    yield from _timing(setup, ability)
    yield from _order(ability)
    for n, effect in enumerate(ability.effects):
        before = ability.effects[n - 1] if n else None
        yield from (
            (str(n), fault) for fault in (*_effect(setup, ability, effect), *_whom_and_if(ability, effect, before))
        )
    if ability.if_:
        yield from (
            ("if", fault) for fault in (*condition_faults(ability.if_), *_words(ability, _words_in(ability.if_)))
        )


def _timing(setup: Setup, a: Ability) -> Faults:
    places = places_of(a)
    if not a.effects and not a.with_:
        yield "effects", 'this ability does nothing. Add an effect, such as { do = "kill" }.'
    acts = a.standing and any("standing" not in SPECS[do].places and "night" in SPECS[do].places for do in a.does)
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
        yield (
            "only_nights",
            f"none of these is {a.nights if a.nights != 'all' else 'late enough'}. Change them, or `nights`.",
        )
    if a.trigger in BY_ACTIONS and a.interferes:
        yield "trigger", "a trigger comes too late to stop or move an action. Use another effect."
    if a.trigger in ("start", "opening") and "die" in a.does:
        yield "trigger", 'nobody dies as a phase opens. Write trigger = "closing".'
    if a.budget and not (a.shots or a.cooldown or a.instant or a.new_target or not a.repeat_target):
        yield "budget", "this has no limit for a budget to share. Add one, such as `shots`."
    if a.own_shots and not a.budget:
        yield "own_shots", "this goes with a `budget`. Write `shots`."
    if (a.shots or a.own_shots or a.cooldown) and a.standing and not a.does.isdisjoint(("open", "close", "mask")):
        yield "shots", "such a rule is never used up. Remove the limit."
    if a.cooldown and (a.after or a.trigger in TIMELESS):
        yield "cooldown", "only what belongs to a night or a day can rest. Remove this."
    if a.beats and (a.standing or places == {"reaction"}):
        yield "beats", "nothing hinders such a rule as it is. Remove this."
    if a.hint and a.standing:
        yield "hint", "a rule that simply holds is never carried out. Remove this."


def _order(a: Ability) -> Faults:
    changed = [key for key in _OF_AN_ORDER if getattr(a, key) != getattr(_PLAIN, key)]
    for key in changed:
        if a.automatic or (key in _OF_A_TARGET and "P" not in a.takes):
            yield key.rstrip("_"), f"this goes with an order{'' if a.automatic else ' that names a player'}. Remove it."
    if not a.targets or not a.numbers:
        yield "", "an empty `targets` or `numbers` allows no order. Remove the key, or fill it."
    if (a.carrier and a.takes != "P") or (a.by_role and a.takes != "P"):
        yield "takes", '`carrier` and `by_role` go with takes = "P". Change one of them.'
    if a.automatic:
        return
    counts = any(e.do == "queue" or (e.do == "weight" and e.number is None) for e in a.effects)
    if (a.takes == "number" and not counts) or ("text" in a.takes and a.does.isdisjoint(("message", "forge"))):
        yield "takes", f"no effect here uses the {a.takes.split()[-1]}. Change `takes`, or add one that does."
    if a.options and "N" not in a.takes:
        yield "options", 'an option is the N of an order. Write takes = "N", or a form with N in it.'
    if a.default and a.default not in a.choices:
        yield "default", "this is none of the ability's `options`. Write one of those."
    if (a.compulsive or a.default) and (a.instant or "text" in a.takes):
        yield (
            "compulsive",
            "nobody can be made to write a text, or to act at once. Remove this, or make it two abilities.",
        )
    if not a.carries and "night" not in a.phases:
        yield "carries", "a group's order is carried at night. Remove this."
    if a.times > 1 and not a.instant and a.takes in ("", "number"):
        yield "times", "two such orders would be the same. Remove this."


def _effect(setup: Setup, ability: Ability, effect: Effect) -> Iterator[str]:
    spec, plain, do = SPECS[effect.do], Effect(effect.do), effect.do
    if ability.standing and "standing" not in spec.places and "night" in spec.places:
        return  # it lacks a step
    for place in sorted(places_of(ability) - set(spec.places))[:1]:
        instead = ' For a death that nothing stops, use "die".' if do == "kill" else ""
        works = " or ".join(_PLACES[other] for other in spec.places if other != "reaction")
        yield f'"{do}" does nothing {_PLACES[place]}. It works {works}.{instead}'.replace("beside an effect on", "on")
    if spec.forms and (ability.takes not in spec.forms or ability.automatic):
        yield f'"{do}" needs an order of the form takes = "{spec.forms[0]}". Set that on the ability.'
    for option in (field.name for field in fields(Effect) if field.name not in (*_OF_ANY_EFFECT, *spec.options)):
        if getattr(effect, option) != getattr(plain, option):
            owners = ", ".join(other for other, own in SPECS.items() if option in own.options)
            yield f'`{option}` means nothing to "{do}". Remove it, or use it with: {owners}.'
    if spec.needs and not any(getattr(effect, option) for option in spec.needs):
        yield f'"{do}" needs `{"` or `".join(spec.needs)}`. Add it.'
    if do == "kill" and effect.announce and not effect.after:
        yield "a death is announced as it is. To name its cause, give the ability a `label`."
    if do == "kill" and (effect.after or effect.pierces) and "night" not in places_of(ability):
        yield "only at night is a kill delayed, or met by a protection. Remove `after` and `pierces`."
    if effect.announce and ability.standing and do != "pardon":
        yield "a rule that simply holds is not announced. Remove `announce`."
    if do == "weight" and (effect.number is None) != (ability.takes == "number" and not ability.automatic):
        yield "a weight is either the order's, with takes = \"number\", or the effect's own `number`. Give just one."
    if do == "weight" and (effect.number or 0) < 0:
        yield 'no vote weighs less than nothing. To take votes off a player, use "votes".'
    if SPECS[do].stage == "vote" and ability.standing and "day" not in ability.phases:
        yield 'votes are counted by day. Write when = "day".'
    if do == "adjourn" and (ability.phases != ("day",) or ability.automatic):
        yield 'only an order by day can end the day. Write when = "day".'
    if do == "become" and not (effect.as_role or ("N" in ability.takes and ability.options)):
        yield '"become" needs `as_role`, or an order with `options` that are roles. Add one.'
    if do == "give" and (
        (effect.status and (effect.abilities or effect.as_role)) or (effect.lasts and not effect.status)
    ):
        yield "give either a `status`, which may say how long it `lasts`, or `abilities`. Make it two effects."
    if do == "inspect":
        yield from _inspection(ability, effect)
    bans = effect.bans or getattr(setup.statuses.get(effect.status or "") if do != "take" else None, "bans", ())
    if "candidacy" in bans and not any(other.announce for other in ability.effects):
        yield 'a refused vote would give this ban away. Make it public, with announce = "arrested" or the like.'
    for blank in (blank for blank in re.findall(r"\{(\w*)\}", effect.text) if blank not in (*BLANKS, "X")):
        yield f"{{{blank}}} is no blank here. Choose from: {', '.join(f'{{{own}}}' for own in BLANKS)}."


def _inspection(ability: Ability, effect: Effect) -> Iterator[str]:
    if effect.answers and (not effect.ask or len(effect.answers) != 2):
        yield '`answers` are the two ways to end "Your target ...", for a yes and a no to `ask`. Give both, and that.'
    if (effect.as_role and "role" not in effect.learn) or (effect.as_faction and "faction" not in effect.learn):
        yield "`as_role` and `as_faction` fix what is learned of that. Add it to `learn`, or remove them."
    if places_of(ability) != {"night"} and not set(effect.learn).isdisjoint(OF_THE_NIGHT):
        yield "players visit and aim only at night. Learn something else."
    asked = _words_in(effect.ask) if effect.ask else set()
    looks = set(effect.learn) & set(OF_THE_NIGHT) - {"aims", "aimed_roles"} or asked & {"visitors", "visited"}
    if (effect.actions or effect.spares) and not looks:
        yield "it sees no actions that it could leave out. Remove `actions` and `spares`."


def _whom_and_if(ability: Ability, effect: Effect, before: Effect | None) -> Iterator[str]:
    if effect.on and not SPECS[effect.do].aimed:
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
    conditions = [condition for condition in (effect.if_, effect.where, effect.ask) if condition]
    for condition in conditions:
        yield from condition_faults(condition)
        for option in (o for part in condition.walk() for o in part.chose if o not in ability.choices):
            yield f'"{option}" is none of the ability\'s `options`. Write one of those.'
    words = {*effect.on, *effect.but, *effect.instead, *(word for own in conditions for word in _words_in(own))}
    yield from _words(ability, words, SPECS[effect.do].stage)


def _words(ability: Ability, words: set[str], stage: str = "interfere") -> Iterator[str]:
    places, late = places_of(ability), sorted(words.intersection(_AFTER_THE_ACTIONS))
    early = stage in ("interfere", "mark") or (stage == "kill" and not {"killed", "surviving"}.isdisjoint(late))
    if late and (early or places != {"night"}) and (late != ["surviving"] or early):
        yield f'"{late[0]}" is known only once a night\'s actions have met. Use it in an answer, or with "die".'
    if "aimed" in words and places != {"night"}:
        yield '"aimed" is about a night\'s orders. Use it in a night ability.'
    counted = places == {"count"} or (ability.standing and stage == "vote") or ability.trigger in ("lynched", "lynch")
    if "voters" in words and not counted:
        yield '"voters" are known only when the votes are counted. Use it with an effect on votes, or upon a lynch.'
    if ("second" in words and "Q" not in ability.takes) or ("named" in words and "N" not in ability.takes):
        yield '"second" is the Q of an order, and "named" whoever is its N. Change `takes`, or use another word.'


def _words_in(condition: Condition) -> set[str]:
    return {word for part in condition.walk() for word in (*part.who, *part.is_, *part.of, *part.on, *part.but)}


def condition_faults(condition: Condition, *, goal: bool = False) -> Iterator[str]:
    noun = "goal" if goal else "condition"
    for part in condition.walk():
        kinds = [kind.rstrip("_") for kind in _KINDS if getattr(part, kind)]
        tests = part.is_ or part.has or part.can or (part.of and not kinds)
        if not kinds and not part.of:
            yield f'this {noun} names nobody and nothing. Write it like {{ dead = ["Cop"] }}.'
        elif len(kinds) > 1:
            yield f"this {noun} has both `{kinds[0]}` and `{kinds[1]}`. Join them with all = [...] or any = [...]."
        elif (part.on or part.distinct or part.later_lynched) and not part.did:
            yield "`on`, `distinct` and `later_lynched` go with `did`. Remove them, or add it."
        elif part.of and not (tests or part.did or part.unused):
            yield "`of` says whom `is`, `has`, `can`, `did` or `unused` is about. Remove it."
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
    for word in sorted(_words_in(condition).intersection(OF_A_RULE))[: 1 if goal else 0]:
        yield f'"{word}" means someone only while a rule is carried out. Name a role, a faction or a status.'
