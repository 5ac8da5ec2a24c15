"""The policy `goal`: the go-between that tells each player their share of the game, and hands in their orders.

Only this file sees the state. A `Player` is given the values of `view.py` and the public rules.
"""

from collections.abc import Sequence
from random import Random

from engine.day import count
from engine.events import Event
from engine.judge import judge
from engine.kits import kits
from engine.orders import Book, Refused, Request
from engine.setup import Setup
from engine.state import State
from mailbot.hosting.views import card_of, usable_by
from mailbot.tools.simulate.player import Player
from mailbot.tools.simulate.view import News, Standing


def news_for(setup: Setup, state: State, seat: int, events: Sequence[Event]) -> News:
    return News(
        card_of(setup, state, seat),
        tuple(event for event in events if event.audience == "everyone" or seat in event.seats),
        tuple(holder.player for holder in state.seats),
        state.phase.is_night,
        tuple(usable_by(setup, state, seat)),
        state.phase.when,
    )


def standing_for(setup: Setup, state: State, book: Book, seat: int) -> Standing:
    held = kits(setup, state)
    shared = (o for orders in book.now.values() for o in orders if o.group and (o.ability or "") in held[seat].shared)
    ours = (
        o.ability or "" for o in shared if held[o.seat].shared[o.ability or ""] == held[seat].shared[o.ability or ""]
    )
    return Standing(tuple(count(state, book.now)), tuple(held[seat].verbs[key] for key in ours))


class ForGoal:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.rng = setup, Random(seed)
        self.players: dict[str, Player] = {}
        self.posts: list[Event] = []

    def hear(self, state: State, events: Sequence[Event]) -> None:
        for seat in filter(state.may_order, range(len(state.seats))):
            name, heard = state.name(seat), events
            if name not in self.players:  # a backup has read the posts, but not the seat's past results
                self.players[name] = Player(self.setup, name, Random(self.rng.getrandbits(64)))
                heard = [*self.posts, *events]
            self.players[name].hear(news_for(self.setup, state, seat, heard))
        self.posts += [event for event in events if event.audience == "everyone"]

    def writers(self, state: State) -> Sequence[int]:
        seats = list(state.choosing) if state.phase.kind == "T" else self.rng.sample(state.in_play, len(state.in_play))
        return sorted(seats, key=lambda seat: not self.players[state.name(seat)].has_a_lead())

    def mail(self, state: State, book: Book, seat: int) -> list[Request]:
        player = self.players[state.name(seat)]
        # A refusal holds only public facts and the sender's own, so trying the next wish is what anyone could do.
        firsts = [
            next((request for request in ranked if self._legal(state, seat, request)), None)
            for ranked in player.wishes(standing_for(self.setup, state, book, seat))
        ]
        requests = [request for request in firsts if request]
        player.sent(requests)
        return requests

    def _legal(self, state: State, seat: int, request: Request) -> bool:
        try:
            judge(self.setup, state, seat, request)
        except Refused:
            return False
        return True
