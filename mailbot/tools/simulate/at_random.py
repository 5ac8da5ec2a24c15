"""The policy `random`: the baseline for which exact odds are known."""

from collections.abc import Sequence
from random import Random

from engine import limits
from engine.book import submit
from engine.choices import random_request, requests_for
from engine.events import Event
from engine.orders import Book, Request
from engine.setup import Setup
from engine.state import State, teammates

_LEAVES = 0.5
_TRIES = 20  # at a set of orders, for a role that may not repeat one


class AtRandom:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.rng = setup, Random(seed)
        self.vote: list[Request] = []

    def hear(self, state: State, events: Sequence[Event]) -> None:
        # Separate random votes would tie, or miss a majority. One shared draw is what makes the lynch uniform.
        candidates = [] if state.phase.is_night else [s for s in state.in_play if not state.banned(s, "candidacy")]
        self.vote = [Request("vote", state.name(self.rng.choice(candidates)))] if candidates else []

    def writers(self, state: State) -> Sequence[int]:
        if state.phase.is_night:  # a faction's first writer sends its kill, and so carries it
            return self.rng.sample(state.in_play, len(state.in_play))
        return limits.expected(self.setup, state)

    def mail(self, state: State, book: Book, seat: int) -> list[Request]:
        if not state.phase.is_night:
            return self.vote
        usable, shared = limits.usable(self.setup, state, seat), limits.shared(self.setup, state, seat)
        requests = self._own(state, book, seat, [key for key in usable if key not in shared])
        if shared:
            sent = {o.ability for mate in state.members(state.seats[seat].faction) for o in book.now.get(mate, ())}
            requests += self._drawn(state, seat, [key for key in usable if key in shared and key not in sent])
        return requests

    def _own(self, state: State, book: Book, seat: int, keys: list[str]) -> list[Request]:
        if self.setup.rules.leaving and (not keys or self.rng.random() < _LEAVES):
            return [Request("leave")]
        role = self.setup.roles[state.seats[seat].role]
        for _ in range(_TRIES if keys else 0):
            requests = self._drawn(state, seat, self.rng.sample(keys, min(len(keys), role.max_orders or len(keys))))
            if role.repeat_set or not submit(self.setup, state, book, seat, requests).refused:
                return requests
        return []

    def _drawn(self, state: State, seat: int, keys: list[str]) -> list[Request]:
        return [request for key in keys if (request := self._draw(state, seat, key))]

    def _draw(self, state: State, seat: int, key: str) -> Request | None:
        request = random_request(self.setup, state, seat, key, self.rng.random)
        if request is None or "kill" not in self.setup.abilities[key].does:
            return request
        spared = {state.name(mate) for mate in (seat, *teammates(self.setup, state, seat))}
        if request.target not in spared:
            return request
        others = [other for other in requests_for(self.setup, state, seat, key) if other.target not in spared]
        return self.rng.choice(others) if others else None
