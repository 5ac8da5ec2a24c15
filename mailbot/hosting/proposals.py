"""Orders that are likely but not sure. They are judged as any order is, so they show nothing that it would not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine import limits
from engine.book import Taken, submit
from engine.judge import verb_for
from engine.kits import kits
from engine.orders import Book, Order, Refusal, Request, request_of, spell
from mailbot.model.readings import Accept, Choice
from mailbot.model.records import Game


@dataclass(frozen=True)
class Trial:
    """What would come of some requests."""

    requests: tuple[Request, ...] = ()  # those that the rules allow, and that would change something
    orders: tuple[str, ...] = ()  # these, spelled
    refused: tuple[Refusal, ...] = ()
    early: tuple[str, ...] = ()


def contents(book: Book) -> tuple[object, ...]:
    pages = [{order for orders in page.values() for order in orders} for page in (book.now, book.early)]
    return (*pages, book.passed, book.final, book.extend, book.confirmed)


def try_out(game: Game, seat: int, requests: Sequence[Request]) -> Trial:
    setup, state, book = game.setup, game.state, game.book
    meant = (_aimed(game, seat, request) for request in requests)
    answer = submit(setup, state, book, seat, [request for request in meant if request], chance=None)
    own, after = _standing(game, seat), (*answer.book.now.get(seat, ()), *answer.book.early.get(seat, ()))
    kept = [
        taken
        for taken in answer.taken
        if (taken.order not in own if taken.order else _changes(game, seat, taken.request))
        and (taken.order is None or taken.at_once or taken.order in after)
    ]
    spelled = {_spelled(game, taken): taken for taken in kept}
    early = tuple(order for order, taken in spelled.items() if taken.early)
    return Trial(tuple(taken.request for taken in spelled.values()), tuple(spelled), answer.refused, early)


def _changes(game: Game, seat: int, request: Request) -> bool:
    return contents(submit(game.setup, game.state, game.book, seat, [request], chance=None).book) != contents(game.book)


def _spelled(game: Game, taken: Taken) -> str:
    word, text = taken.request.word, taken.request.text
    return spell(game.setup, game.state, taken.order) if taken.order else f"{word} {text}" if text else word


def _standing(game: Game, seat: int) -> tuple[Order, ...]:
    return (*game.book.now.get(seat, ()), *game.book.early.get(seat, ()))


def _aimed(game: Game, seat: int, request: Request) -> Request | None:
    """A `cancel` that names a target, as "don't spy Nora" does, is about that order or none."""
    if request.word != "cancel" or request.target is None:
        return request
    meant = request.text and verb_for(game.setup, game.state, seat, request.text)
    verbs = [order.verb for order in _standing(game, seat) if game.state.name(order.target) == request.target]
    verbs = [verb for verb in verbs if meant in (None, verb)]
    return replace(request, target=None, text=verbs[0]) if len(verbs) == 1 else None


def redirected(game: Game, seat: int, choice: Choice) -> list[Request]:
    """The standing order whose target a choice says that it replaces, with the new one."""
    standing = (request_of(game.setup, game.state, order) for order in _standing(game, seat))
    named = [request for request in standing if choice.instead_of and request.target == choice.instead_of]
    return [replace(named[0], target=choice.target, source=choice.target)] if len(named) == 1 else []


def with_verb(game: Game, seat: int, choice: Choice, proposed: Sequence[Accept]) -> list[Request]:
    """The one order that a player who names only a target can mean, if any. It may correct the last one `proposed`."""
    setup, state = game.setup, game.state

    def naming(keys: Sequence[str]) -> list[Request]:
        when, own = "night" if state.phase.is_day else state.phase.when, kits(setup, state)[seat].verbs
        waiting = [key for key in keys if not limits.is_instant(setup.rule[key], state)]
        verbs = dict.fromkeys(own[key] for key in waiting if when in setup.rule[key].phases)
        as_player = [Request(verb, choice.target, role=choice.role) for verb in verbs]
        return (
            as_player
            if choice.target not in game.known_to(state.name(seat)).roles
            else [Request(verb, role=choice.target) for verb in verbs]
        )

    earlier = [request_of(setup, state, order) for order in _standing(game, seat)]
    earlier = earlier or [request for old in proposed[-1:] for request in old.requests]
    amended = [replace(old, target=choice.target, role=choice.role or old.role) for old in earlier if old.target]
    own, shared = naming(limits.held(setup, state, seat)), naming(limits.shared(setup, state, seat))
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


def kindred(game: Game, seat: int, request: Request) -> list[Request]:
    """For a verb that a player does not have, their own of the same step: "kill" from one who assassinates."""
    abilities = game.known_to(game.state.name(seat)).abilities
    steps = {ability.step for ability in abilities.values() if request.word in ability.words and ability.step}
    held = (abilities[key] for key in limits.held(game.setup, game.state, seat) if key in abilities)
    verbs = {ability.verb for ability in held if ability.step in steps and ability.words and ability.takes == "P"}
    return [replace(request, word=verbs.pop(), source="")] if len(verbs) == 1 and request.target else []
