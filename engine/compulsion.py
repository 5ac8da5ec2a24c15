"""Give the orders that a player must give, and has not."""

from __future__ import annotations

from engine import groups, limits
from engine.chance import Chance
from engine.choices import requests_for
from engine.events import Event
from engine.judge import judge
from engine.kits import kits
from engine.orders import Page, spell
from engine.setup import Setup
from engine.state import State


def compel(setup: Setup, state: State, page: Page, chance: Chance) -> tuple[Page, list[Event]]:
    page, events = dict(page), []
    # Of a group, whoever the lot puts first gives its order.
    for seat in sorted(filter(state.may_order, range(len(state.seats))), key=lambda i: _lot(state, chance, i, "")):
        for key in limits.usable(setup, state, seat):
            ability, most = setup.rule[key], kits(setup, state)[seat].max_orders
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
