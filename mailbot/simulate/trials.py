"""Find out what an inspection says of a role, by having the engine play a night among three made-up players.

Disguises, yes-or-no questions and modifiers then need no second implementation here.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from engine.chance import Chance
from engine.events import Event
from engine.night import resolve_night
from engine.orders import Order
from engine.setup import Setup
from engine.state import Phase, Seat, State

_USER, _SUBJECT, _BYSTANDER = range(3)


class Answer(NamedTuple):
    """An inspection's result, without the names of players."""

    facts: tuple[tuple[str, ...], ...]
    visited: str  # "victim", "someone", or empty if the result names nobody whom the target went to


def is_answer(event: Event) -> bool:
    return event.kind == "answered" or event.kind.startswith("learned_")


def answer_in(events: Iterable[Event], victims: Collection[str]) -> Answer:
    facts, visited = [], list[str]()
    for event in filter(is_answer, events):
        if event.kind in ("learned_visits", "learned_aims", "learned_deeds"):
            visited += event.names
        elif event.kind in ("learned_modifiers", "learned_kinds"):
            facts.append((event.kind, *event.names))
        else:
            facts.append((event.kind, event.role, event.faction, event.outcome))
    return Answer(tuple(facts), "victim" if any(name in victims for name in visited) else "someone" if visited else "")


def trial(setup: Setup, user: str, key: str, subject: str, doing: str | None) -> Answer:
    """What the role `user` learns with the ability `key` of the role `subject`, which uses the ability `doing`."""
    answer: Answer | None = setup.memo.get(cached := ("trial", user, key, subject, doing))
    if answer is None:
        answer = setup.memo[cached] = _play(setup, user, key, subject, doing)
    return answer


def _play(setup: Setup, user: str, key: str, subject: str, doing: str | None) -> Answer:
    cards = [(name, setup.roles[name]) for name in (user, subject, next(iter(setup.roles)))]
    seats = tuple(Seat(str(i), name, card.faction, kind=card.variant_of or "") for i, (name, card) in enumerate(cards))
    page: dict[int, tuple[Order, ...]] = {_USER: (Order(_USER, setup.rule[key].verb, key, _SUBJECT),)}
    if doing:
        page[_SUBJECT] = (Order(_SUBJECT, setup.rule[doing].verb, doing, _BYSTANDER),)
    _, events = resolve_night(setup, State(Phase("N", 1), seats), page, Chance(0))
    victims = [event.target for event in events if event.kind == "died"]
    return answer_in((event for event in events if _USER in event.seats and event.second), victims)
