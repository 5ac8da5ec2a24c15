"""The policy `goal`, which tells each simulated player what they may know, and hands in their orders.

Only this file sees the state. A player gets a `Briefing`, `OrdersSoFar`, the public rules and the `PublicRecord`.
"""

from collections.abc import Sequence
from random import Random

from engine.choices import accepted
from engine.day import count
from engine.events import Event, public
from engine.kits import kit_of, kits
from engine.knowledge import apparent
from engine.orders import Book, Request
from engine.setup import Setup
from engine.state import State
from mailbot.hosting.views import card_of, usable_by
from mailbot.simulate.beliefs import Briefing, OrdersSoFar
from mailbot.simulate.deals import deals_of
from mailbot.simulate.discussion import discuss
from mailbot.simulate.player import GoalPlayer
from mailbot.simulate.record import PublicRecord
from mailbot.simulate.talking_player import TalkingPlayer


def news_for(setup: Setup, state: State, seat: int, events: Sequence[Event], last: Briefing | None = None) -> Briefing:
    """Pass the seat's `last` briefing if its card is unchanged, since building every card again would be slow."""
    if last:
        card, keys, roster = last.card, last.keys, last.roster
    else:
        card, roster = card_of(setup, state, seat), tuple([holder.player for holder in state.seats])
        keys = {verb: key for key, verb in kit_of(setup, apparent(setup, state.seats[seat])).verbs.items()}
    heard = tuple([event for event in events if event.audience == "everyone" or seat in event.seats])
    usable = tuple(usable_by(setup, state, seat)) if keys else ()
    return Briefing(card, heard, roster, usable, state.phase.when, keys)


def standing_for(setup: Setup, state: State, book: Book, seat: int, *, with_votes: bool) -> OrdersSoFar:
    kit = kit_of(setup, state.seats[seat])
    shared = kit.shared
    orders = [o for own in book.now.values() for o in own if o.group and (o.ability or "") in shared] if shared else []
    theirs = {order.seat: kit_of(setup, state.seats[order.seat]).shared for order in orders}
    ours = {o.ability: o.target for o in orders if o.ability and theirs[o.seat][o.ability] == shared[o.ability]}
    votes = tuple(count(state, book.now)) if with_votes else ()
    targets = tuple([target for target in ours.values() if target is not None])
    return OrdersSoFar(votes, tuple([kit.verbs[key] for key in ours]), targets)


class ForGoal:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.rng = setup, Random(seed)
        self.players: dict[str, GoalPlayer] = {}
        self.people: set[str] = set()  # the real players, for whom no claim may be made
        self.posts: list[Event] = []
        self.record: PublicRecord | None = None  # only a game with a town has a discussion
        self._cards_show: object = None

    def hear(self, state: State, events: Sequence[Event]) -> None:
        roster, posts = [holder.player for holder in state.seats], public(events)
        if not self.players and (deals := deals_of(self.setup, len(roster))).town:
            self.record = PublicRecord(deals)
        if self.record:
            self.record.hear(roster, posts, is_night=state.phase.when == "night")
        cards_show = roster, kits(self.setup, state), [holder.secret_goal for holder in state.seats]
        unchanged, self._cards_show = cards_show == self._cards_show, cards_show
        events = [event for event in events if event.audience != "host" and event.kind != "votes"]
        for seat in filter(state.may_order, range(len(roster))):
            if player := self.players.get(roster[seat]):
                player.hear(news_for(self.setup, state, seat, events, player.news if unchanged else None))
            else:  # a backup has read the posts, but not the seat's past results
                name, rng = roster[seat], Random(self.rng.getrandbits(64))
                player = TalkingPlayer(self.record, name, rng) if self.record else GoalPlayer(self.setup, name, rng)
                self.players[name] = player
                player.hear(news_for(self.setup, state, seat, [*self.posts, *events]))
        self.posts += posts
        if self.record and state.phase.is_day:
            present = [self.players[roster[seat]] for seat in self.rng.sample(state.in_play, len(state.in_play))]
            mute = [seat for seat in state.in_play if state.banned(seat, "talk") or roster[seat] in self.people]
            speakers = [player.speaker for player in present if isinstance(player, TalkingPlayer)]
            discuss(self.record, speakers, mute, self.rng)

    def writers(self, state: State) -> Sequence[int]:
        seats = list(state.choosing) if state.phase.kind == "T" else self.rng.sample(state.in_play, len(state.in_play))
        return sorted(seats, key=lambda seat: -self.players[state.name(seat)].urgency())

    def mail(self, state: State, book: Book, seat: int) -> list[Request]:
        player = self.players[state.name(seat)]
        if state.phase.is_night and not player.news.usable and not self.setup.rules.leaving:
            return []
        standing = standing_for(self.setup, state, book, seat, with_votes=not self.record)
        wishes = player.wishes(standing)
        # A refusal holds only public facts and the sender's own, so trying the next wish is what anyone could do.
        firsts = [next((r for r in ways if accepted(self.setup, state, seat, r)), None) for ways in wishes]
        requests = [request for request in firsts if request]
        player.sent(requests)
        return requests
