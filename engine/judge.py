"""Judge one request: it becomes an order, or is refused."""

from dataclasses import replace

from engine import groups, limits
from engine.conditions import PlayerScene, holds
from engine.kits import kit_of
from engine.orders import NOBODY, Order, Reason, Refusal, Refused, Request
from engine.rule import SPARE, Ability
from engine.setup import Setup
from engine.state import State

_NO_TARGET: dict[str, Reason] = {"in_play": "target_in_play", "dead": "target_dead", "left": "target_left"}


def judge(setup: Setup, state: State, seat: int, request: Request) -> Order:
    if request.word == "vote":
        return _vote(setup, state, seat, request)
    if request.word == "leave":
        if not setup.rules.leaving:
            raise Refused(Refusal("no_leaving"))
        if state.phase.when == "pregame":
            raise Refused(Refusal("night_only", verb="leave"))
        return Order(seat, "leave")
    key, kit = _ability_for(setup, state, seat, request), kit_of(setup, state.seats[seat])
    ability, verb = setup.rule[key], kit.verbs[key]
    if not _has_form(ability, request):
        raise Refused(Refusal("form", verb=verb))
    target = second = None
    role = request.role
    if request.target is not None:
        if ability.by_role and setup.rules.spy_by_nation and _is_secret_role(setup, state, request.target):
            role = request.target
        else:
            target = _seat(setup, state, request.target, verb)
    if request.second is not None:
        second = _seat(setup, state, request.second, verb)
    group = key in kit.shared and key not in kit.copies
    order = Order(seat, verb, key, target, second, role, request.text, request.number, group)
    _check_arguments(setup, state, order, ability)
    return order


def judge_all(setup: Setup, state: State, seat: int, request: Request) -> list[Order]:
    """Judge a request that may be two orders: a kill with a role's name before it also activates that role."""
    order, kit = judge(setup, state, seat, request), kit_of(setup, state.seats[seat])
    if (key := kit.activating.get(request.word)) is None:
        return [order]
    if obstacle := limits.obstacle(setup, state, seat, key):
        raise Refused(replace(obstacle, verb=request.word))
    if order.second not in (None, seat):
        raise Refused(Refusal("must_carry", verb=request.word))
    return [order, Order(seat, kit.verbs[key], key)]


def recheck(setup: Setup, state: State, order: Order) -> Refusal | None:
    """Why an order that was accepted no longer holds, if it does not."""
    try:
        if order.ability is not None:
            ability = setup.rule[order.ability]
            if order.ability not in limits.held(setup, state, order.seat) + limits.shared(setup, state, order.seat):
                return Refusal("not_yours", verb=order.verb)
            if obstacle := limits.obstacle(setup, state, order.seat, order.ability):
                return obstacle
            if ability.by_role and order.role and _published(setup, state, order.role) is not None:
                return Refusal("published", name=order.role)
            _check_arguments(setup, state, order, ability)
        elif order.target is not None:
            _check_candidate(state, order.target)
    except Refused as refused:
        return refused.refusal
    return None


def verb_for(setup: Setup, state: State, seat: int, word: str) -> str:
    """The standard verb that a word means when this seat writes it."""
    kit = kit_of(setup, state.seats[seat])
    return kit.verbs[kit.meanings[word][0]] if word in kit.meanings else word


def phase_kind(setup: Setup, state: State, seat: int, word: str) -> str | None:
    """Whether a word can only be meant for a night ("N"), a day ("D") or a twilight ("T"), when this seat writes it."""
    if keys := kit_of(setup, state.seats[seat]).meanings.get(word):
        kinds = {{"day": "D", "twilight": "T"}.get(when, "N") for key in keys for when in setup.rule[key].phases}
        return kinds.pop() if len(kinds) == 1 else None
    return {"vote": "D", "unvote": "D", "leave": "N", "final": "N", "confirm": "N"}.get(word)


def acts_at_once(setup: Setup, state: State, seat: int, word: str) -> bool:
    """Whether an order with this word could have consequences before the phase ends."""
    if word in ("vote", "unvote"):
        return setup.rules.hammer
    keys = kit_of(setup, state.seats[seat]).meanings.get(word, ())
    return any(limits.is_instant(setup.rule[key], state) for key in keys)


def options_of(state: State, ability: Ability) -> list[str]:
    return [name for option in ability.choices for name in (state.spare if option == SPARE else (option,))]


def _ability_for(setup: Setup, state: State, seat: int, request: Request) -> str:
    kit, word = kit_of(setup, state.seats[seat]), request.word
    if word in kit.unclear and seat not in state.choosing:
        raise Refused(Refusal("which_role", verb=word, names=kit.unclear[word]))
    keys, have, refusal = kit.meanings.get(word, ()), limits.held(setup, state, seat), None
    if len(keys) > 1:
        keys = _likeliest(setup, state, [key for key in keys if key in have or key in kit.shared] or keys, request)
    for key in keys:
        if key in have or key in kit.shared:
            if (obstacle := limits.obstacle(setup, state, seat, key)) is None:
                return key
            refusal = obstacle
    if refusal is None:
        waits = any(key not in setup.rules_of(state.seats[seat].role) for key in keys)
        refusal = Refusal("not_inherited" if waits else "not_yours", verb=word)
    instead = [kit.verbs[key] for key in kit.shared if key not in keys and word in setup.rule[key].words]
    raise Refused(replace(refusal, names=tuple(instead)))


def _likeliest(setup: Setup, state: State, keys: list[str] | tuple[str, ...], request: Request) -> tuple[str, ...]:
    """Sort abilities that share a verb. Keep those with the named option; prefer this phase's, then unlimited ones."""
    offering = [key for key in keys if request.role in options_of(state, setup.rule[key])]
    if not offering and request.role and all(setup.rule[key].choices for key in keys):
        options = [option for key in keys for option in options_of(state, setup.rule[key])]
        raise Refused(Refusal("bad_option", verb=request.word, names=tuple(options)))
    now = state.phase.when
    return tuple(sorted(offering or keys, key=lambda k: (now not in setup.rule[k].phases, bool(setup.rule[k].shots))))


def _has_form(ability: Ability, request: Request) -> bool:
    form = ability.takes
    return (
        (request.target is not None) == ("P" in form)
        and (ability.carrier or (request.second is not None) == ("Q" in form))
        and (request.role is not None) == ("N" in form)
        and ((request.text is not None) == ("text" in form) or (ability.by_hand and request.text is not None))
        and (request.number is not None) == (form == "number")
    )


def _published(setup: Setup, state: State, role: str) -> int | None:
    holders = [i for i, seat in enumerate(state.seats) if seat.public_role == role]
    return holders[0] if setup.rules.named_roles and len(holders) == 1 else None


def _is_secret_role(setup: Setup, state: State, name: str) -> bool:
    return name not in state.seat_of and name in setup.roles and _published(setup, state, name) is None


def _seat(setup: Setup, state: State, name: str, verb: str) -> int:
    if (seat := state.seat_of.get(name)) is not None:
        return seat
    if name in state.former:
        raise Refused(Refusal("target_replaced", name=name, names=(state.name(state.former[name]),)))
    if name not in setup.roles:
        raise Refused(Refusal("not_seated", name=name))
    if (seat := _published(setup, state, name)) is None:
        raise Refused(Refusal("secret_role", verb=verb, name=name))
    return seat


def _vote(setup: Setup, state: State, seat: int, request: Request) -> Order:
    if setup.rules.lynch == "none":
        raise Refused(Refusal("no_votes"))
    if state.phase.kind != "D":
        raise Refused(Refusal("day_only", verb="vote"))
    if state.banned(seat, "vote"):
        raise Refused(Refusal("banned", verb="vote"))
    if request.target is None or request.target == NOBODY:
        if not setup.rules.no_lynch:
            raise Refused(Refusal("must_name"))
        return Order(seat, "vote")
    target = _seat(setup, state, request.target, "vote")
    _check_candidate(state, target)
    if target == seat and not setup.rules.self_votes:
        raise Refused(Refusal("self", verb="vote"))
    return Order(seat, "vote", None, target)


def _check_in_play(state: State, seat: int, allowed: tuple[str, ...] = ("in_play",)) -> None:
    holder = state.seats[seat]
    standing = "in_play" if holder.fate is None else "dead" if holder.dead else "left"
    if standing not in allowed:
        raise Refused(Refusal(_NO_TARGET[standing], name=holder.player))


def _check_candidate(state: State, seat: int) -> None:
    _check_in_play(state, seat)
    if state.banned(seat, "candidacy"):
        raise Refused(Refusal("no_candidate", name=state.name(seat)))


def _check_arguments(setup: Setup, state: State, order: Order, ability: Ability) -> None:
    if order.target is not None:
        _check_target(setup, state, order, order.target, ability)
    if order.second is not None:
        _check_second(setup, state, order, order.second, ability)
    if order.role is not None:
        _check_role(setup, state, order, order.role, ability)
    if order.text is not None and not 0 < len(order.text) <= ability.max_length:
        reason: Reason = "too_long" if order.text else "no_text"
        raise Refused(Refusal(reason, verb=order.verb, number=len(order.text), limit=ability.max_length))
    if order.number is not None and order.number not in ability.numbers:
        raise Refused(Refusal("bad_number", verb=order.verb, names=tuple(map(str, ability.numbers))))


def _check_role(setup: Setup, state: State, order: Order, role: str, ability: Ability) -> None:
    if ability.choices:
        if role not in (options := options_of(state, ability)):
            raise Refused(Refusal("bad_option", verb=order.verb, names=tuple(dict.fromkeys(options))))
    elif role not in setup.roles:
        raise Refused(Refusal("needs_role", verb=order.verb, name=role))
    elif "delivers" in ability.traits and role == state.seats[order.seat].role:
        raise Refused(Refusal("own_role", verb=order.verb))


def _check_target(setup: Setup, state: State, order: Order, target: int, ability: Ability) -> None:
    _check_in_play(state, target, ability.targets)
    if target == order.seat and not ability.self_target:
        raise Refused(Refusal("self", verb=order.verb))
    if not ability.team_target and target in groups.teammates(setup, state, order.seat):
        raise Refused(Refusal("teammate", verb=order.verb, name=state.name(target)))
    _check_fit(setup, state, order, target, ability)
    if ability.new_target or not ability.repeat_target:
        uses = [use for use in limits.uses_of(setup, state, order.seat, order.ability or "") if use.target == target]
        if uses and ability.new_target:
            raise Refused(Refusal("old_target", verb=order.verb, name=state.name(target)))
        if any(use.night == limits.number_for(setup, state, ability) - 1 for use in uses):
            raise Refused(Refusal("same_target", verb=order.verb, name=state.name(target)))


def _check_fit(setup: Setup, state: State, order: Order, target: int, ability: Ability) -> None:
    if ability.only_on and not holds(PlayerScene(setup, state, order.seat, target), ability.only_on):
        raise Refused(Refusal("unfit", verb=order.verb, name=state.name(target), names=(order.ability or "",)))


def _check_second(setup: Setup, state: State, order: Order, second: int, ability: Ability) -> None:
    if "moves_vote" in ability.traits:
        _check_candidate(state, second)
    _check_in_play(state, second)
    if ability.carrier:
        if second not in groups.sharers(setup, state, order.seat, order.ability):
            raise Refused(Refusal("carrier", name=state.name(second)))
        if second == order.target:
            raise Refused(Refusal("carrier_is_target", name=state.name(second)))
    elif ability.takes == "P and Q":
        if second == order.target:
            raise Refused(Refusal("same_pair", verb=order.verb))
        if second == order.seat and not ability.self_target:
            raise Refused(Refusal("self", verb=order.verb))
        _check_fit(setup, state, order, second, ability)
