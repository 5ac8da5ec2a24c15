"""Work out which orders a player probably meant. They are judged like real orders, so they reveal nothing more."""

from collections.abc import Sequence
from dataclasses import replace

from engine import limits
from engine.book import Taken, submit
from engine.judge import verb_for
from engine.kits import kits
from engine.orders import Book, Order, Refusal, Request, request_of, spell
from mailbot.model.readings import Accept, Choice
from mailbot.model.records import Game


def contents(book: Book) -> tuple[object, ...]:
    pages = [{order for orders in page.values() for order in orders} for page in (book.now, book.early)]
    return (*pages, book.passed, book.final, book.extend, book.confirmed)


def try_out(game: Game, seat: int, requests: Sequence[Request], at: int) -> tuple[Accept, tuple[Refusal, ...]]:
    """Judge requests without entering them. Propose those that are legal and change something; refuse the illegal."""
    setup, state, book = game.setup, game.state, game.book
    meant = (_resolve_cancel(game, seat, request) for request in requests)
    answer = submit(setup, state, book, seat, [request for request in meant if request], chance=None)
    before, after = standing_orders(book, seat), standing_orders(answer.book, seat)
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


def standing_orders(book: Book, seat: int) -> tuple[Order, ...]:
    return (*book.now.get(seat, ()), *book.early.get(seat, ()))


def _resolve_cancel(game: Game, seat: int, request: Request) -> Request | None:
    """Turn a `cancel` with a target, such as "don't spy Nora", into one of that order. None if no one order fits."""
    if request.word != "cancel" or request.target is None:
        return request
    meant = request.text and verb_for(game.setup, game.state, seat, request.text)
    aimed = (order for order in standing_orders(game.book, seat) if game.state.name(order.target) == request.target)
    verbs = [order.verb for order in aimed if meant in (None, order.verb)]
    return replace(request, target=None, text=verbs[0]) if len(verbs) == 1 else None


def redirected(game: Game, seat: int, choice: Choice) -> list[Request]:
    """For "Jade instead of Alf": the one standing order that names Alf, now aimed at Jade. Empty if there is none."""
    standing = (request_of(game.setup, game.state, order) for order in standing_orders(game.book, seat))
    named = [request for request in standing if choice.instead_of and request.target == choice.instead_of]
    return [replace(named[0], target=choice.target, source=choice.target)] if len(named) == 1 else []


def with_verb(game: Game, seat: int, choice: Choice, proposed: Sequence[Accept]) -> list[Request]:
    """The order that a player means by naming only a target, if just one fits. It may correct the last proposal."""
    setup, state = game.setup, game.state

    def requests_for(keys: Sequence[str]) -> list[Request]:
        when, own = "night" if state.phase.is_day else state.phase.when, kits(setup, state)[seat].verbs
        waiting = [key for key in keys if not limits.is_instant(setup.rule[key], state)]
        verbs = dict.fromkeys(own[key] for key in waiting if when in setup.rule[key].phases)
        if choice.target in game.known_to(state.name(seat)).roles:
            return [Request(verb, role=choice.target) for verb in verbs]
        return [Request(verb, choice.target, role=choice.role) for verb in verbs]

    earlier = [request_of(setup, state, order) for order in standing_orders(game.book, seat)]
    earlier = earlier or [request for old in proposed[-1:] for request in old.requests]
    amended = [replace(old, target=choice.target, role=choice.role or old.role) for old in earlier if old.target]
    own, shared = requests_for(limits.held(setup, state, seat)), requests_for(limits.shared(setup, state, seat))
    by_night = not state.phase.is_day or choice.tonight or choice.role or choice.beside
    for options in (
        amended if choice.corrects else [],
        (shared if choice.together else own) if by_night else [Request("vote", choice.target)],
        (own if choice.together else shared) if by_night and not choice.beside else [],
    ):
        # An order that stands already still counts as one that could be meant.
        if legal := [r for r in options if submit(setup, state, game.book, seat, [r], chance=None).taken]:
            return legal if len(legal) == 1 else []
    return []


def similar_orders(game: Game, seat: int, request: Request) -> list[Request]:
    """Replace a verb that the player lacks with their own verb of the same step: "kill" with "assassinate"."""
    abilities = game.known_to(game.state.name(seat)).abilities
    steps = {ability.step for ability in abilities.values() if request.word in ability.words and ability.step}
    held = (abilities[key] for key in limits.held(game.setup, game.state, seat) if key in abilities)
    verbs = {ability.verb for ability in held if ability.step in steps and ability.words and ability.takes == "P"}
    return [replace(request, word=verbs.pop(), source="")] if len(verbs) == 1 and request.target else []
