"""Orders that wait on a public fact: "spy Nora, else Alf", and "if Nora is lynched, spy Alf, otherwise spy Nora"."""

from dataclasses import replace

from engine import limits
from engine.judge import judge_all, recheck
from engine.knowledge import flip_of
from engine.orders import Fact, Order, Refusal, Refused, Request
from engine.setup import Setup
from engine.state import Seat, State


def judge_branches(setup: Setup, state: State, seat: int, request: Request) -> list[Order]:
    """Judge a request that may have a condition or a second choice. It keeps them only if it waits for the night."""
    if request.when is None and request.otherwise is None:
        return judge_all(setup, state, seat, request)
    fact, other, plain = request.when, request.otherwise, replace(request, when=None, otherwise=None)
    if fact:
        _check_fact(setup, state, fact)
    if fact and state.phase.is_night:
        is_open = fact.kind != "dead" and _seat_in(state, fact).in_play  # so the writer may mean a later night
        if (now := decided(setup, state, request)).when or is_open:
            raise Refused(Refusal("not_so", name=str(replace(fact, denied=False) if is_open else now.when)))
        return judge_branches(setup, state, seat, now)
    try:
        first = judge_all(setup, state, seat, plain)
    except Refused as refused:
        if fact or other is None or not refused.refusal.name:  # only a fault of the target calls for the second choice
            raise
        return judge_branches(setup, state, seat, other)
    if state.phase.is_night:
        return first
    orders = [*first, *(judge_branches(setup, state, seat, other) if other else ())]
    waits = all(own.ability and limits.is_early(setup.rule[own.ability], state) for own in orders)
    if not waits or len(orders) > 1 + bool(other) or orders[0].group != orders[-1].group:
        raise Refused(Refusal("cannot_wait"))
    return [replace(first[0], when=fact, otherwise=orders[1] if other else None)]


def decided(setup: Setup, state: State, request: Request) -> Request:
    """The request once its facts are known. It keeps a fact only if that is not so, and nothing stands in."""
    other = request.otherwise and decided(setup, state, request.otherwise)
    if request.when and holds(setup, state, request.when):
        return replace(request, when=None, otherwise=None)
    return other if request.when and other else replace(request, otherwise=other)


def _check_fact(setup: Setup, state: State, fact: Fact) -> None:
    if fact.player not in state.seat_of and fact.player not in state.former:
        raise Refused(Refusal("not_seated", name=fact.player))
    if fact.kind == "flips" and setup.rules.lynch_reveals == setup.rules.night_reveals == "nothing":
        raise Refused(Refusal("no_flips"))


def _seat_in(state: State, fact: Fact) -> Seat:
    """A fact about a player who has been replaced is about their seat."""
    return state.seats[state.seat_of[fact.player] if fact.player in state.seat_of else state.former[fact.player]]


def holds(setup: Setup, state: State, fact: Fact) -> bool:
    """Whether a fact is so, as the public knows it."""
    seat = _seat_in(state, fact)
    side = flip_of(setup, seat)
    if fact.kind == "flips":
        is_so = seat.dead and side != "" and fact.side in (side, *setup.factions[side].tags)
    else:
        is_so = seat.fate == "lynched" if fact.kind == "lynched" else seat.dead
    return is_so != fact.denied


def recheck_branches(setup: Setup, state: State, order: Order) -> Refusal | None:
    """Why an order no longer holds. One with several branches holds as long as any of them does."""
    refusal = recheck(setup, state, order)
    return None if refusal and order.otherwise and not recheck_branches(setup, state, order.otherwise) else refusal
