"""List the orders that a seat could send, and draw the compulsory ones. `judge` decides whether each is legal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, starmap
from math import inf, prod
from typing import Any

from engine import groups, limits
from engine.chance import Chance
from engine.events import Event
from engine.judge import judge, options_of
from engine.kits import kit_of
from engine.orders import NOBODY, Order, Page, Refused, Request, spell
from engine.rule import OrderForm
from engine.setup import Setup
from engine.state import State

SOME_TEXT = "?"  # stands in for a message: an empty one would be refused, and this fits any limit
_UNUSED = (None,)
_BLIND_DRAWS = 8


def legal_orders(setup: Setup, state: State, seat: int, most: float = inf) -> dict[Request, Order]:
    """Each single order that a seat could send for this phase: no early order, and no withdrawal.

    A carrier is named only if it is not the sender. An ability with over `most` ways loses its carriers or is left out.
    """
    found: dict[Request, Order] = {}
    for key in () if state.over or not state.may_order(seat) else (*limits.usable(setup, state, seat), None):
        slots = _slots(setup, state, seat, key)
        if key and setup.abilities[key].carrier and prod(map(len, slots)) > most:
            slots = (*slots[:2], _UNUSED)
        for request in starmap(Request, product(*slots)) if prod(map(len, slots)) <= most else ():
            if order := accepted(setup, state, seat, request):
                found[request] = order
    return found


def requests_for(setup: Setup, state: State, seat: int, key: str | None) -> list[Request]:
    """The legal requests for one of `limits.usable`. None stands for the vote by day, and `leave` by night."""
    requests = starmap(Request, product(*_slots(setup, state, seat, key)))
    return [request for request in requests if accepted(setup, state, seat, request)]


def random_request(
    setup: Setup, state: State, seat: int, key: str | None, random: Callable[[], float]
) -> Request | None:
    """Draw one of `requests_for` with equal chances, or None if there is none. `random` is like `Random.random`."""
    slots = _slots(setup, state, seat, key)
    # Most combinations are legal, so a few blind draws nearly always save listing them all.
    for _ in range(min(_BLIND_DRAWS, prod(map(len, slots)))):
        request = Request(*[slot[int(random() * len(slot))] if len(slot) > 1 else slot[0] for slot in slots])
        if accepted(setup, state, seat, request):
            return request
    requests = requests_for(setup, state, seat, key)
    return requests[int(random() * len(requests))] if requests else None


def _slots(setup: Setup, state: State, seat: int, key: str | None) -> tuple[Sequence[Any], ...]:
    """What might go in each field of a Request, in the fields' order."""
    seats = state.seats
    if key is None and not state.phase.is_day:
        return (["leave"] if setup.rules.leaving else [],)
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
        (kit_of(setup, state.seats[seat]).verbs[key],),
        targets if "P" in form else _UNUSED,
        seconds,
        (list(dict.fromkeys(options_of(state, ability))) or setup.listed_roles) if "N" in form else _UNUSED,
        (SOME_TEXT,) if "text" in form else _UNUSED,
        ability.numbers if form == "number" else _UNUSED,
    )


def accepted(setup: Setup, state: State, seat: int, request: Request) -> Order | None:
    try:
        return judge(setup, state, seat, request)
    except Refused:
        return None


def compel(setup: Setup, state: State, page: Page, chance: Chance) -> tuple[Page, list[Event]]:
    page, events = dict(page), []
    # Seats go in an order drawn by lot, which decides who gives a group's order.
    for seat in sorted(filter(state.may_order, range(len(state.seats))), key=lambda i: _lot(state, chance, i, "")):
        for key in limits.usable(setup, state, seat):
            ability, most = setup.rule[key], kit_of(setup, state.seats[seat]).max_orders
            if not (ability.compulsive or ability.default):
                continue
            senders = groups.sharers(setup, state, seat, key)
            own = [order for order in page.get(seat, ()) if not order.group]
            busy = not senders and state.phase.when == "night" and most and len(own) >= most
            busy = busy or (not senders and any(order.verb == "leave" for order in own))
            if busy or any(order.ability == key for sender in senders or (seat,) for order in page.get(sender, ())):
                continue
            orders = [judge(setup, state, seat, request) for request in requests_for(setup, state, seat, key)]
            if orders := [order for order in orders if ability.default in ("", order.role)]:
                order = min(orders, key=lambda order: _lot(state, chance, seat, spell(setup, state, order)))
                if limits.overspent(setup, state, [order, *(other for sent in page.values() for other in sent)]):
                    continue
                page[seat] = (*page.get(seat, ()), order)
                events.append(Event("compelled", "seats", senders or (seat,), text=spell(setup, state, order)))
    return page, sorted(events, key=lambda event: event.text)


def _lot(state: State, chance: Chance, seat: int, order: str) -> int:
    return chance.number(f"compelled/{state.turn}/{state.name(seat)}/{order}")


@dataclass(frozen=True)
class Menu:
    """One kind of order that a seat could send, with the values that each of its parts can take."""

    verb: str
    form: OrderForm
    targets: tuple[str, ...] = ()
    seconds: tuple[str, ...] = ()  # if the form has no second player, those who could carry it out instead
    roles: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    early: bool = False  # it would wait for the night
    by_hand: bool = False  # it may end in any text, for the host

    def offers(self, request: Request) -> bool:
        """Whether each part of a request is on this menu. Together they may still be refused."""
        parts = ((request.target, self.targets), (request.role, self.roles), (request.number, self.numbers))
        return (
            request.word == self.verb
            and all(value in (options or _UNUSED) for value, options in parts)
            and (request.second in self.seconds or (request.second is None and "Q" not in self.form))
            and ((request.text is not None) == ("text" in self.form) or (self.by_hand and request.text is not None))
        )


def menus(setup: Setup, state: State, seat: int, verb: str = "") -> list[Menu]:
    """The orders that a seat could send now, early ones too, or only those with this verb."""
    if state.over or not state.may_order(seat):
        return []
    usable, found = limits.usable(setup, state, seat), []
    early = [
        key
        for key in kit_of(setup, state.seats[seat]).ordered
        if key not in usable and state.phase.is_day and limits.is_early(setup.rule[key], state)
        if not limits.obstacle(setup, state, seat, key)
    ]
    for key in (None, *usable, *early) if state.phase.is_day else (*usable, None, *early):
        slots = _slots(setup, state, seat, key)
        if verb and verb not in slots[0]:
            continue
        verbs, targets, seconds, roles, _, numbers = [*_narrowed(setup, state, seat, slots), *[()] * 5][:6]
        form: OrderForm = setup.abilities[key].takes if key else "P" if targets else ""
        by_hand = key is not None and setup.abilities[key].by_hand
        found += [Menu(own, form, targets, seconds, roles, numbers, key in early, by_hand) for own in verbs]
    return list(dict.fromkeys(found))


def _narrowed(setup: Setup, state: State, seat: int, slots: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """For each slot, the values that some legal request has."""
    for place, slot in enumerate(slots):
        trials = ((value, product(*slots[:place], [value], *slots[place + 1 :])) for value in slot if value is not None)
        legal = (value for value, ways in trials if any(accepted(setup, state, seat, Request(*way)) for way in ways))
        yield (values := tuple(legal))
        if not values and not place:
            return
