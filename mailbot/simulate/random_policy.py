"""The policy `random`: the baseline for which exact odds are known."""

from collections.abc import Sequence
from random import Random

from engine import limits
from engine.book import submit, unordered
from engine.choices import random_request, requests_for
from engine.events import Event
from engine.groups import teammates
from engine.kits import kit_of, kits
from engine.orders import Book, Request
from engine.setup import Setup
from engine.state import State

_LEAVES = 0.5
_TRIES = 20  # how often to draw a set of orders, for a role that may not repeat one


class AtRandom:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.rng = setup, Random(seed)
        self.vote: list[Request] = []
        self.to_act: set[int] = set()  # the seats that have yet to use an instant ability today

    def hear(self, state: State, events: Sequence[Event]) -> None:
        self.vote = []

    def writers(self, state: State) -> Sequence[int]:
        if state.phase.is_night:  # a group's first writer sends its kill, and so carries it
            return self.rng.sample(state.in_play, len(state.in_play))
        held = enumerate(kits(self.setup, state)) if state.phase.is_day else ()
        acting = [seat for seat, kit in held if any(self.setup.rule[key].instant for key in kit.ordered)]
        self.to_act = set(acting)  # they go first, and then vote with the rest
        return [*self.rng.sample(acting, len(acting)), *limits.expected(self.setup, state)]

    def mail(self, state: State, book: Book, seat: int) -> list[Request]:
        if state.phase.is_day and seat not in self.to_act:
            return self._vote(state)
        usable, shared = limits.usable(self.setup, state, seat), limits.shared(self.setup, state, seat)
        if state.phase.is_day:
            self.to_act.remove(seat)
            return self._drawn(state, seat, [key for key in usable if self.setup.rule[key].instant])
        requests = self._own(state, book, seat, [key for key in usable if key not in shared])
        if shared:
            requests += self._drawn(state, seat, [k for k in unordered(self.setup, state, book, seat) if k in shared])
        return requests

    def _vote(self, state: State) -> list[Request]:
        """All vote for one random player, so the lynch is uniform. Separate votes would tie or miss a majority."""
        if not self.vote and (candidates := [s for s in state.in_play if not state.banned(s, "candidacy")]):
            self.vote = [Request("vote", state.name(self.rng.choice(candidates)))]
        return self.vote

    def _own(self, state: State, book: Book, seat: int, keys: list[str]) -> list[Request]:
        if self.setup.rules.leaving and state.phase.when == "night" and (not keys or self.rng.random() < _LEAVES):
            return [Request("leave")]
        role, most = self.setup.roles[state.seats[seat].role], kit_of(self.setup, state.seats[seat]).max_orders
        for _ in range(_TRIES if keys else 0):
            count = min(len(keys), most) if most and state.phase.when == "night" else len(keys)
            requests = self._drawn(state, seat, self.rng.sample(keys, count))
            if role.repeat_set or not submit(self.setup, state, book, seat, requests, chance=None).refused:
                return requests
        return []

    def _drawn(self, state: State, seat: int, keys: list[str]) -> list[Request]:
        return [request for key in keys if (request := self._draw(state, seat, key))]

    def _draw(self, state: State, seat: int, key: str) -> Request | None:
        request = random_request(self.setup, state, seat, key, self.rng.random)
        if request is None or "attacks" not in self.setup.abilities[key].traits:
            return request
        spared = {state.name(mate) for mate in (seat, *teammates(self.setup, state, seat))}
        if request.target not in spared:
            return request
        others = [other for other in requests_for(self.setup, state, seat, key) if other.target not in spared]
        return self.rng.choice(others) if others else None
