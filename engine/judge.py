"""Judge one request: it becomes an order, or is refused."""

from __future__ import annotations

from dataclasses import replace

from . import limits
from .orders import NOBODY, Order, Refusal, Refused, Request
from .reasons import Reason
from .setup import Ability, Setup
from .state import State

_NO_TARGET: dict[str, Reason] = {"in_play": "target_in_play", "dead": "target_dead", "left": "target_left"}


def judge(setup: Setup, state: State, seat: int, request: Request) -> Order:
    if request.word == "vote":
        return _vote(setup, state, seat, request)
    if request.word == "leave":
        if not setup.rules.leaving:
            raise Refused(Refusal("no_leaving"))
        return Order(seat, "leave")
    key = _ability_for(setup, state, seat, request.word)
    ability = setup.abilities[key]
    if not _has_form(ability, request):
        raise Refused(Refusal("form", verb=ability.verb))
    target = second = None
    role = request.role
    if request.target is not None:
        if ability.by_role and setup.rules.spy_by_nation and _is_secret_role(setup, state, request.target):
            role = request.target
        else:
            target = _seat(setup, state, request.target, ability.verb)
    if request.second is not None:
        second = _seat(setup, state, request.second, ability.verb)
    group = key in limits.shared(setup, state, seat)
    order = Order(seat, ability.verb, key, target, second, role, request.text, request.number, group)
    _check_arguments(setup, state, order, ability)
    return order


def recheck(setup: Setup, state: State, order: Order) -> Refusal | None:
    """Why an order that was accepted no longer holds, if it does not."""
    try:
        if order.ability is not None:
            if order.ability not in limits.held(setup, state, order.seat) + limits.shared(setup, state, order.seat):
                return Refusal("not_yours", verb=order.verb)
            if obstacle := limits.obstacle(setup, state, order.seat, order.ability):
                return obstacle
            if (
                setup.abilities[order.ability].by_role
                and order.role
                and _published(setup, state, order.role) is not None
            ):
                return Refusal("published", name=order.role)
            _check_arguments(setup, state, order, setup.abilities[order.ability])
        elif order.target is not None:
            _check_candidate(state, order.target)
    except Refused as refused:
        return refused.refusal
    return None


def verb_for(setup: Setup, state: State, seat: int, word: str) -> str:
    """The standard verb that a word means when this seat writes it."""
    keys = _meanings(setup, state, seat, word)
    return setup.abilities[keys[0]].verb if keys else word


def phase_kind(setup: Setup, state: State, seat: int, word: str) -> str | None:
    """Whether a word can only be meant for a night ("N") or a day ("D"), when this seat writes it."""
    if keys := _meanings(setup, state, seat, word):
        return "N" if setup.abilities[keys[0]].when == "night" else "D"
    return {"vote": "D", "unvote": "D", "leave": "N", "final": "N"}.get(word)


def _meanings(setup: Setup, state: State, seat: int, word: str) -> list[str]:
    # A word that could ever mean the role's own ability never means the faction's.
    own = [key for key in setup.ever(state.seats[seat].role) if word in setup.abilities[key].words]
    return own or [key for key in limits.shared(setup, state, seat) if word in setup.abilities[key].words]


def _ability_for(setup: Setup, state: State, seat: int, word: str) -> str:
    keys = _meanings(setup, state, seat, word)
    shared = limits.shared(setup, state, seat)
    have = limits.held(setup, state, seat) + shared
    refusal = Refusal("not_inherited" if keys else "not_yours", verb=word)
    for key in keys:
        if key in have:
            obstacle = limits.obstacle(setup, state, seat, key)
            if obstacle is None:
                return key
            refusal = obstacle
    instead = [setup.abilities[k].verb for k in shared if k not in keys and word in setup.abilities[k].words]
    raise Refused(replace(refusal, names=tuple(instead)))


def _has_form(ability: Ability, request: Request) -> bool:
    form = ability.takes
    return (
        (request.target is not None) == ("P" in form)
        and (ability.carrier or (request.second is not None) == ("Q" in form))
        and (request.role is not None) == ("N" in form)
        and (request.text is not None) == ("text" in form)
        and (request.number is not None) == (form == "number")
    )


def _published(setup: Setup, state: State, role: str) -> int | None:
    holders = [i for i, seat in enumerate(state.seats) if seat.published and seat.role == role]
    return holders[0] if setup.rules.named_roles and len(holders) == 1 else None


def _is_secret_role(setup: Setup, state: State, name: str) -> bool:
    return name not in state.seat_of and name in setup.roles and _published(setup, state, name) is None


def _seat(setup: Setup, state: State, name: str, verb: str) -> int:
    seat = state.seat_of.get(name)
    if seat is not None:
        return seat
    if name in state.former:
        raise Refused(Refusal("target_replaced", name=name, names=(state.name(state.former[name]),)))
    if name not in setup.roles:
        raise Refused(Refusal("not_seated", name=name))
    seat = _published(setup, state, name)
    if seat is None:
        raise Refused(Refusal("secret_role", verb=verb, name=name))
    return seat


def _vote(setup: Setup, state: State, seat: int, request: Request) -> Order:
    if state.phase.is_night:
        raise Refused(Refusal("day_only", verb="vote"))
    if state.banned(seat, "vote"):
        raise Refused(Refusal("banned", verb="vote"))
    if request.target is None or request.target == NOBODY:
        if not setup.rules.no_lynch:
            raise Refused(Refusal("must_name"))
        return Order(seat, "vote")
    target = _seat(setup, state, request.target, "vote")
    _check_candidate(state, target)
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
        _check_second(state, order, order.second, ability)
    if order.role is not None and order.role not in setup.roles:
        raise Refused(Refusal("needs_role", verb=order.verb, name=order.role))
    if "message" in ability.does and order.role == state.seats[order.seat].role:
        raise Refused(Refusal("own_role", verb=order.verb))
    if order.text is not None and not 0 < len(order.text) <= ability.max_length:
        reason: Reason = "too_long" if order.text else "no_text"
        raise Refused(Refusal(reason, verb=order.verb, number=len(order.text), limit=ability.max_length))
    if order.number is not None and order.number not in ability.numbers:
        raise Refused(Refusal("bad_number", verb=order.verb, names=tuple(map(str, ability.numbers))))


def _check_target(setup: Setup, state: State, order: Order, target: int, ability: Ability) -> None:
    _check_in_play(state, target, ability.targets)
    if target == order.seat and not ability.self_target:
        raise Refused(Refusal("self", verb=order.verb))
    if not ability.repeat_target:
        last = (state.night_number(setup) if ability.when == "night" else state.phase.number) - 1
        if any((u.seat, u.ability, u.night, u.target) == (order.seat, order.ability, last, target) for u in state.uses):
            raise Refused(Refusal("same_target", verb=order.verb, name=state.name(target)))


def _check_second(state: State, order: Order, second: int, ability: Ability) -> None:
    if "change" in ability.does:
        _check_candidate(state, second)
    _check_in_play(state, second)
    if ability.carrier:
        if state.seats[second].faction != state.seats[order.seat].faction:
            raise Refused(Refusal("carrier", name=state.name(second)))
        if second == order.target:
            raise Refused(Refusal("carrier_is_target", name=state.name(second)))
    elif ability.takes == "P and Q":
        if second == order.target:
            raise Refused(Refusal("same_pair", verb=order.verb))
        if second == order.seat and not ability.self_target:
            raise Refused(Refusal("self", verb=order.verb))
