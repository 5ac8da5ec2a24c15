"""Work out which orders a player probably meant. They are judged like real orders, so they reveal nothing more."""

from collections.abc import Sequence
from dataclasses import replace

from engine.book import Taken, submit
from engine.judge import verb_for
from engine.orders import Book, Refusal, Request, spell
from mailbot.model.readings import Accept
from mailbot.model.records import Game


def contents(book: Book) -> tuple[object, ...]:
    pages = [{order for orders in page.values() for order in orders} for page in (book.now, book.early)]
    return (*pages, book.passed, book.final, book.extend, book.confirmed)


def try_out(game: Game, seat: int, requests: Sequence[Request], at: int) -> tuple[Accept, tuple[Refusal, ...]]:
    """Judge requests without entering them. Propose those that are legal and change something; refuse the illegal."""
    setup, state, book = game.setup, game.state, game.book
    meant = (_resolve_cancel(game, seat, request) for request in requests)
    answer = submit(setup, state, book, seat, [request for request in meant if request], chance=None)
    before, after = book.orders_of(seat), answer.book.orders_of(seat)
    kept: dict[str, Taken] = {}  # by spelling
    for taken in answer.taken:
        request, order = taken.request, taken.order
        if order and order not in before and (taken.at_once or order in after):
            kept[spell(setup, state, order)] = taken
        elif not order and contents(submit(setup, state, book, seat, [request], chance=None).book) != contents(book):
            kept[f"{request.word} {request.text}" if request.text else request.word] = taken
    legal = tuple(taken.request for taken in kept.values())
    early = tuple(spelling for spelling, taken in kept.items() if taken.early)
    return Accept(max(at, game.timer.opened), legal, tuple(kept), early), answer.refused


def _resolve_cancel(game: Game, seat: int, request: Request) -> Request | None:
    """Turn a `cancel` with a target, such as "don't spy Nora", into one of that order. None if no one order fits."""
    if request.word != "cancel" or request.target is None:
        return request
    meant = request.text and verb_for(game.setup, game.state, seat, request.text)
    aimed = (order for order in game.book.orders_of(seat) if game.state.name(order.target) == request.target)
    verbs = [order.verb for order in aimed if meant in (None, order.verb)]
    return replace(request, target=None, text=verbs[0]) if len(verbs) == 1 else None
