"""Which abilities a seat has, and which of them it may use just now."""

from collections.abc import Container, Mapping, Sequence

from engine import counters, groups
from engine.kits import kit_of
from engine.orders import Order, Reason, Refusal
from engine.rule import Ability, When
from engine.setup import Setup
from engine.state import State, Use

_WRONG_PHASE: dict[When, Reason] = {"day": "day_only", "twilight": "twilight_only", "pregame": "pregame_only"}


def held(setup: Setup, state: State, seat: int) -> tuple[str, ...]:
    """A seat's own rules. An inherited ability counts only once it can be used tonight or in the coming night."""
    kit, inherited = kit_of(setup, state.seats[seat]), state.seats[seat].inherited
    if not inherited:
        return kit.own
    night = state.night_number(setup)
    waiting = [bequest.ability for bequest in inherited if bequest.from_night > night]
    return tuple(key for key in kit.own if key not in waiting or kit.copies[key] > 1)


def shared(setup: Setup, state: State, seat: int) -> tuple[str, ...]:
    return tuple(kit_of(setup, state.seats[seat]).shared)


def shots_left(setup: Setup, state: State, seat: int, key: str, taken: Sequence[Use] = ()) -> int | None:
    """None if the ability has no shots. `taken` are uses of this phase that the state does not hold yet."""
    ability = setup.rule[key]
    if ability.shots is None and ability.own_shots is None:
        return None
    used = [use.ability for use in uses_of(setup, state, seat, key, taken)]
    copies = kit_of(setup, state.seats[seat]).copies.get(key, 1)
    limits = ((ability.shots, len(used)), (ability.own_shots, used.count(key)))
    return max(0, min(shots * copies - spent for shots, spent in limits if shots))


def uses_of(setup: Setup, state: State, seat: int, key: str, taken: Sequence[Use] = ()) -> list[Use]:
    """The uses that count against a seat's limits on an ability, including its group's and those of the same budget."""
    group, keys = kit_of(setup, state.seats[seat]).shared.get(key), setup.counted_with(key)
    users = groups.members(setup, state, group) if group else [seat]
    return [use for use in (*state.uses, *taken) if use.ability in keys and use.seat in users]


def overspent(setup: Setup, state: State, orders: Sequence[Order]) -> list[Order]:
    """The orders that have no shot left once the later ones are counted. `orders` are one phase's, the latest last."""
    if state.edition == 1:
        return []
    taken, lost = list[Use](), []
    for order in reversed(orders):
        if order.ability and order.ability in setup.counted_uses:
            if shots_left(setup, state, order.seat, order.ability, taken) == 0:
                lost.append(order)
            else:
                taken.append(Use(order.seat, order.ability, 0, order.target))
    return lost


def has_left(setup: Setup, state: State, seat: int, wanted: tuple[str, ...]) -> bool:
    """Whether a seat has a use left of an ability with one of these names, verbs or effects."""
    own = held(setup, state, seat) + shared(setup, state, seat)
    rules = {key: setup.rule[key] for first in own for key in (first, *setup.rule[first].with_)}
    fitting = (key for key, rule in rules.items() if key in wanted or rule.verb in wanted or rule.has_effect(wanted))
    return any(shots_left(setup, state, seat, key) != 0 for key in fitting)


def is_early(ability: Ability, state: State) -> bool:
    """Whether an order for an ability, sent now, would be for the coming night."""
    return state.phase.when not in ability.phases and "night" in ability.phases and not state.phase.is_night


def is_instant(ability: Ability, state: State) -> bool:
    """Whether an order for an ability, sent now, acts at once."""
    by_day = state.phase.is_day or {"night", "pregame"}.isdisjoint(ability.phases)
    return ability.instant if by_day or state.edition == 1 else ability.instant_at_night


def number_for(setup: Setup, state: State, ability: Ability) -> int:
    """The number of the night or the day in which an order for an ability would act."""
    return state.night_number(setup) if is_early(ability, state) else state.in_cycle.number


def obstacle(setup: Setup, state: State, seat: int, key: str) -> Refusal | None:
    """What keeps a seat from using an ability that it holds, whatever the target."""
    ability, when = setup.rule[key], state.phase.when
    role = setup.roles[state.seats[seat].role]
    verb, early = kit_of(setup, state.seats[seat]).verbs.get(key, ""), is_early(ability, state)
    if shots_left(setup, state, seat, key) == 0:
        return Refusal("spent", verb=verb, limit=ability.shots or 0)
    if early and not setup.rules.nights:
        return Refusal("no_nights", verb=verb)
    if when not in ability.phases and not (early and not is_instant(ability, state)):
        return Refusal(_WRONG_PHASE.get(ability.phases[0], "night_only"), verb=verb)
    if not ability.automatic:
        if when == "twilight" and not early:
            return None if key in state.choosing.get(seat, ()) else Refusal("twilight_only", verb=verb)
        if state.banned(seat, "actions") or (state.banned(seat, "orders") and when == "day" and not early):
            return Refusal("banned", verb=verb)
    if refusal := _timing_obstacle(setup, state, seat, key, verb):
        return refusal
    if ability.costs and (refusal := too_dear(setup, state, seat, key, ability.price)):
        return refusal
    if ability.rolls and not state.phase.is_night:
        return Refusal("not_rolled", verb=verb)
    if ability.rolls and state.rolls.get(seat) not in ability.rolls:
        return Refusal("wrong_roll", verb=verb, number=state.rolls.get(seat, 0))
    streak = role.max_streak if early or state.phase.is_night else None
    if streak and len(state.stood) >= streak and all(verb in past.get(seat, ()) for past in state.stood[-streak:]):
        return Refusal("streak", verb=verb, limit=streak)
    return None


def too_dear(setup: Setup, state: State, seat: int, key: str, total: int) -> Refusal | None:
    """Refuse an order if the counter that it costs cannot cover this total."""
    name, verb = setup.rule[key].costs or "", kit_of(setup, state.seats[seat]).verbs.get(key, "")
    owned = counters.key_of(setup, state, seat, name) if counters.owns(setup, state, seat, name) else None
    have = counters.value(setup, state.counts, owned)
    refusal = Refusal("too_dear", verb=verb, name=name, number=have, limit=setup.rule[key].price)
    return refusal if have < total else None


def _timing_obstacle(setup: Setup, state: State, seat: int, key: str, verb: str) -> Refusal | None:
    ability = setup.rule[key]
    number, by_day = number_for(setup, state, ability), state.phase.is_day and not is_early(ability, state)
    if by_day and ability.after_quiet_night and state.stood and seat in state.stood[-1]:
        return Refusal("busy_night", verb=verb)
    if not ability.works_on(number):
        return Refusal("wrong_day" if by_day else "wrong_night", verb=verb, number=number)
    if ability.cooldown or ability.instant:
        uses = uses_of(setup, state, seat, key)
        if is_instant(ability, state) and sum(use.turn == state.turn for use in uses) >= ability.times:
            return Refusal("used_now", verb=verb, limit=ability.times)
        if any(0 < number - use.night <= ability.cooldown for use in uses):
            return Refusal("resting", verb=verb, limit=ability.cooldown)
    return None


def usable(setup: Setup, state: State, seat: int) -> list[str]:
    """The abilities, a group's included, that a seat could order for this very phase."""
    keys, when = kit_of(setup, state.seats[seat]).ordered, state.phase.when
    if keys and state.seats[seat].inherited:
        have = held(setup, state, seat) + shared(setup, state, seat)
        keys = tuple(key for key in keys if key in have)
    return [key for key in keys if when in setup.rule[key].phases and not obstacle(setup, state, seat, key)]


def expected(setup: Setup, state: State, apart_from: Container[int] = ()) -> list[int]:
    """The seats from which this phase expects an order."""
    seats = [seat for seat in (state.choosing if state.phase.kind == "T" else state.in_play) if seat not in apart_from]
    if state.phase.is_day:
        return [seat for seat in seats if setup.rules.lynch != "none" and not state.banned(seat, "vote")]
    return [seat for seat in seats if state.phase.when != "night" or usable(setup, state, seat)]


def replacing_abilities(setup: Setup, state: State, seats: Sequence[int]) -> list[tuple[int, str]]:
    """Each ability of these seats that gives a player's seat to a backup, after its holder."""
    return [(seat, key) for seat in seats for key in held(setup, state, seat) if "unseats" in setup.rule[key].traits]


def reserved_backups(setup: Setup, state: State) -> int:
    """How many backups must be kept for replacements that abilities may still cause.

    A seat whose role died with it in secret still counts, or a substitution would give that role away. So does a role
    that a hidden deal may hold.
    """
    seats = [seat for seat, holder in enumerate(state.seats) if holder.in_play or not holder.published]
    rules = replacing_abilities(setup, state, seats)
    dealt = sum((shots_left(setup, state, seat, key) or 0) if setup.rule[key].shots else 1 for seat, key in rules)
    if not setup.hides_deal:
        return dealt
    possible = (dict.fromkeys(setup.listed_roles, 1),) if setup.is_closed else setup.deals
    return max(dealt, *(backups_for(setup, deal) for deal in possible))


def backups_for(setup: Setup, deal: Mapping[str, int]) -> int:
    """How many players the roles of a deal can have replaced."""
    abilities = ((setup.abilities[key], count) for role, count in deal.items() for key in setup.ever(role))
    return sum((ability.shots or 1) * count for ability, count in abilities if "unseats" in ability.traits)
