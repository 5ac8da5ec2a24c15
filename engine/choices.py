"""The orders that a seat could send. `judge` has the last word on each, so no rule is written twice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product, starmap
from math import inf, prod
from typing import Any

from engine import groups, limits
from engine.judge import judge, options_of
from engine.kits import kits
from engine.orders import NOBODY, Order, Refused, Request
from engine.setup import Setup
from engine.state import State

SOME_TEXT = "?"  # stands in for a message: an empty one would be refused, and this fits any limit
_UNUSED = (None,)
_BLIND_DRAWS = 8


def legal_requests(setup: Setup, state: State, seat: int) -> list[Request]:
    """Each single order that a seat could send for this very phase: no early order, and no withdrawal.

    An order with two spellings is there once: a carrier is named only if it is not the sender.
    """
    return list(legal_orders(setup, state, seat))


def legal_orders(setup: Setup, state: State, seat: int, most: float = inf) -> dict[Request, Order]:
    """The same, with what each is taken for. An ability with over `most` ways loses its carriers, or is left out."""
    found: dict[Request, Order] = {}
    for key in () if state.over or not state.may_order(seat) else (*limits.usable(setup, state, seat), None):
        slots = _slots(setup, state, seat, key)
        if key and setup.abilities[key].carrier and prod(map(len, slots)) > most:
            slots = (*slots[:2], _UNUSED)
        for request in starmap(Request, product(*slots)) if prod(map(len, slots)) <= most else ():
            if order := _accepted(setup, state, seat, request):
                found[request] = order
    return found


def requests_for(setup: Setup, state: State, seat: int, key: str | None) -> list[Request]:
    """The legal requests for one of `limits.usable`. None stands for the vote by day, and `leave` by night."""
    requests = (Request(*parts) for parts in product(*_slots(setup, state, seat, key)))
    return [request for request in requests if _accepted(setup, state, seat, request)]


def random_request(
    setup: Setup, state: State, seat: int, key: str | None, random: Callable[[], float]
) -> Request | None:
    """One of `requests_for`, each as likely as the next, if there is any. `random` is like `Random.random`."""
    slots = _slots(setup, state, seat, key)
    # Most combinations are legal, so a few blind draws nearly always save listing them all.
    for _ in range(min(_BLIND_DRAWS, prod(map(len, slots)))):
        request = Request(*[slot[int(random() * len(slot))] if len(slot) > 1 else slot[0] for slot in slots])
        if _accepted(setup, state, seat, request):
            return request
    requests = requests_for(setup, state, seat, key)
    return requests[int(random() * len(requests))] if requests else None


def _slots(setup: Setup, state: State, seat: int, key: str | None) -> tuple[Sequence[Any], ...]:
    """What might go in each field of a Request, in the fields' order."""
    seats = state.seats
    if key is None and not state.phase.is_day:
        return (("leave",) * setup.rules.leaving,)
    playing = [seats[i].player for i in state.in_play]
    if key is None:
        return ("vote",), [*playing, NOBODY] if setup.rules.no_lynch else playing
    ability = setup.abilities[key]
    form = ability.takes
    targets = playing if ability.targets == ("in_play",) else [other.player for other in seats]
    if ability.by_role and setup.rules.spy_by_nation and setup.rules.named_roles:
        public = {other.public_role for other in seats}
        targets = targets + [role for role in setup.listed_roles if role not in public]
    seconds: Sequence[str | None] = playing if "Q" in form else _UNUSED
    if ability.carrier:
        seconds = [None, *(seats[i].player for i in groups.sharers(setup, state, seat, key) if i != seat)]
    return (
        (kits(setup, state)[seat].verbs[key],),
        targets if "P" in form else _UNUSED,
        seconds,
        (list(dict.fromkeys(options_of(state, ability))) or setup.listed_roles) if "N" in form else _UNUSED,
        (SOME_TEXT,) if "text" in form else _UNUSED,
        ability.numbers if form == "number" else _UNUSED,
    )


def _accepted(setup: Setup, state: State, seat: int, request: Request) -> Order | None:
    try:
        return judge(setup, state, seat, request)
    except Refused:
        return None
