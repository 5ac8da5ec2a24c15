"""Enter a player's requests in the book of standing orders, and answer questions about that book."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine import counters, goals, groups, limits
from engine.branches import decided, judge_branches, recheck_branches
from engine.chance import Chance
from engine.day import is_hammered, votes_cast
from engine.events import Event, heard_in_play
from engine.judge import verb_for
from engine.kits import kit_of
from engine.night import resolve_moment
from engine.orders import Book, Order, Page, Reason, Refusal, Refused, Request, own_verbs, request_of, spell
from engine.rule import Ability
from engine.setup import Setup
from engine.state import State

_NO_CHANCE = Chance(0)


@dataclass(frozen=True)
class Taken:
    """A request that was accepted. `order` is None for one that makes no order, such as `pass` or `cancel`."""

    request: Request
    order: Order | None = None
    early: bool = False
    at_once: bool = False


@dataclass(frozen=True)
class Answer:
    book: Book
    taken: tuple[Taken, ...] = ()
    refused: tuple[Refusal, ...] = ()
    state: State | None = None  # the new state, if an order has acted at once
    events: tuple[Event, ...] = ()  # the events of the orders that acted at once

    @property
    def adjourns(self) -> bool:
        return _adjourned(self.events)


def _adjourned(events: Sequence[Event]) -> bool:
    return any(event.kind == "adjourned" for event in events)


@dataclass
class _Draft:
    """The book's pages while one message of one seat is entered in them."""

    setup: Setup
    state: State
    seat: int
    now: Page
    early: Page
    passed: bool
    chance: Chance | None  # if None, an order that would act at once is only judged
    events: list[Event] = field(default_factory=list)
    taken: list[Taken] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)

    def take(self, request: Request) -> None:
        word, seat, kit = request.word, self.seat, kit_of(self.setup, self.state.seats[self.seat])
        if self.events and (reason := _why_excluded(self.state, seat)):
            raise Refused(Refusal(reason))
        if self.events and _adjourned(self.events):
            raise Refused(Refusal("late", name=str(self.state.phase)))
        if word == "pass":
            self.now[seat] = tuple(order for order in self.now.get(seat, ()) if order.group)
            self.passed = True
        elif word == "unvote":
            if not self.state.phase.is_day:
                raise Refused(Refusal("day_only", verb=word))
            self.withdraw("vote")
        elif word == "cancel":
            self.cancel(request.text)
        elif word == "extend" and not self.setup.rules.extend_requests:
            raise Refused(Refusal("no_extending"))
        elif word not in ("final", "extend") and (word != "confirm" or word in kit.meanings):
            for order in judge_branches(self.setup, self.state, seat, request):
                instant = order.ability and limits.is_instant(self.setup.rule[order.ability], self.state)
                self.taken.append((self.act if instant else self.place)(request, order))
            return
        self.taken.append(Taken(request))

    def withdraw(self, verb: str | None) -> bool:
        found = False
        for page in (self.now, self.early):
            before = page.get(self.seat, ())
            page[self.seat] = tuple(order for order in before if verb not in (None, order.verb))
            found |= page[self.seat] != before
        return found

    def cancel(self, word: str | None) -> None:
        if word in (None, "pass"):
            self.passed = False
        verb = word and verb_for(self.setup, self.state, self.seat, word)
        if not self.withdraw(verb) and verb not in (None, "pass", "final", "extend"):
            raise Refused(Refusal("nothing_to_cancel", verb=verb or ""))

    def act(self, request: Request, order: Order) -> Taken:
        if self.chance:
            state, events = resolve_moment(self.setup, self.state, {self.seat: (order,)}, self.chance, midway=True)
            matters = state.in_play != self.state.in_play or state.counts != self.state.counts
            self.events += [*heard_in_play(events, state.in_play), *counters.news(self.setup, self.state, state)]
            self.state = state
            if matters or (state.edition > 1 and self.setup.rule[order.ability or ""].shots):
                (self.now, lapsed), (self.early, more) = (sift(self.setup, state, p) for p in (self.now, self.early))
                may_end = matters and not goals.must_wait(state)
                self.state, last = goals.settle(self.setup, state) if may_end else (state, [])
                self.events += last or [*lapsed, *more]
        return Taken(request, order, at_once=True)

    def place(self, request: Request, order: Order) -> Taken:
        setup, state = self.setup, self.state
        ability = setup.rule[order.ability] if order.ability else None
        early = limits.is_early(ability, state) if ability else order.verb == "leave" and not state.phase.is_night
        page = self.early if early else self.now
        if order.when and not order.otherwise:  # if the fact is not so, the order that stood stays
            stood = (o for o in page.get(self.seat, ()) if o.ability == order.ability and o.when != order.when)
            order = replace(order, otherwise=next(stood, None))
        if ability and (order.group or not ability.carries):
            self.check_carrying(page, order)
        if ability and (ability.costs or ability.takes == "text"):
            self.check_room(page, order, ability, at_night=early or state.phase.when == "night")
        if order.group:
            for sender in groups.sharers(setup, state, self.seat, order.ability):
                if sender in page:
                    page[sender] = tuple(o for o in page[sender] if not (o.group and o.ability == order.ability))
        before = page.get(self.seat, ())
        own, shared = [o for o in before if not o.group], [o for o in before if o.group]
        if order.group:
            shared.append(order)
        else:
            own = self.merged_with(own, order, at_night=early or state.phase.when == "night") if own else [order]
            self.passed &= early
        page[self.seat] = (*own, *shared)
        if ability and ability.shots:  # if the shots run out, the latest order keeps its shot
            others = [other for orders in page.values() for other in orders if other is not order]
            for lost in limits.overspent(setup, state, [*others, order]):
                page[lost.seat] = tuple(other for other in page[lost.seat] if other is not lost)
        return Taken(request, order, early)

    def merged_with(self, own: list[Order], order: Order, *, at_night: bool) -> list[Order]:
        """The seat's own orders that stand once this one is added to them."""
        if order.verb == "leave":
            return [order]
        ability = self.setup.rule[order.ability] if order.ability else None
        # If an ability may be used several times, its latest orders for different players stand.
        twins = [o for o in own if o.verb == order.verb and _aim_of(o) != _aim_of(order)]
        twins = twins[::-1][: ability.times - 1] if ability else []
        twins += [o for o in own if ability and ability.choices and o.ability not in (None, order.ability)]
        own = [*(o for o in own if o in twins or o.verb not in (order.verb, "leave")), order]
        kit = kit_of(self.setup, self.state.seats[self.seat])
        counted = [o for o in own if o.ability not in kit.uncounted]
        displaced = counted[: -kit.max_orders] if kit.max_orders and at_night else []
        return [o for o in own if o not in displaced]

    def check_room(self, page: Page, order: Order, ability: Ability, *, at_night: bool) -> None:
        """Refuse an order that the seat cannot pay for beside its others, or that would push out an earlier text."""
        rules, before = self.setup.rule, [o for o in page.get(self.seat, ()) if o.ability]
        own, shared = [o for o in before if not o.group], [o for o in before if o.group and o.ability != order.ability]
        texts = {o.text for o in (*own, order) if o.ability == order.ability}
        if ability.takes == "text" and len(texts) > ability.times > 1:
            raise Refused(Refusal("full", verb=order.verb, limit=ability.times))
        kept = [*own, order] if order.group else self.merged_with(own, order, at_night=at_night)
        total = sum(rule.price for o in (*kept, *shared) if (rule := rules[o.ability or ""]).costs == ability.costs)
        if ability.costs and (
            refusal := limits.too_dear(self.setup, self.state, self.seat, order.ability or "", total)
        ):
            raise Refused(refusal)

    def check_carrying(self, page: Page, order: Order) -> None:
        """Refuse an order that would have one player both carry a group's order and use an ability that forbids it."""
        rules = self.setup.rule
        if order.group:
            busy = _carrier(self.setup, order)
            carriers_orders = () if busy is None else page.get(busy, ())
            clash = next((o for o in carriers_orders if o.ability and not rules[o.ability].carries), None)
        else:
            busy = order.seat
            carries = any(_carrier(self.setup, other) == busy for orders in page.values() for other in orders)
            clash = order if carries else None
        if clash:
            raise Refused(Refusal("cannot_carry", verb=clash.verb, name=self.state.name(busy)))

    def repeated_set(self) -> tuple[str, ...]:
        """The verbs now standing for the night, if the role may not use that set again."""
        role = self.setup.roles[self.state.seats[self.seat].role]
        if role.repeat_set:
            return ()
        verbs = own_verbs((self.now if self.state.phase.is_night else self.early).get(self.seat, ()))
        used = verbs not in ((), ("leave",)) and any(past.get(self.seat) == verbs for past in self.state.stood)
        return verbs if used else ()


def _aim_of(order: Order) -> tuple[int | None, str | None]:
    """What tells two orders with one verb apart: whom they name or, if they name nobody, their words."""
    return order.target, order.role or (order.text if order.target is None else None)


def _why_excluded(state: State, seat: int) -> Reason | None:
    return "game_over" if state.over else None if state.may_order(seat) else "out_of_play"


def _read(setup: Setup, state: State, book: Book, seat: int, asked: Sequence[Request], chance: Chance | None) -> _Draft:
    draft = _Draft(setup, state, seat, dict(book.now), dict(book.early), seat in book.passed, chance)
    for request in asked:
        try:
            draft.take(request)
        except Refused as refused:
            draft.refused.append(replace(refused.refusal, source=request.source))
    return draft


def submit(
    setup: Setup,
    state: State,
    book: Book,
    seat: int,
    requests: Sequence[Request],
    *,
    doubtful: bool = False,
    chance: Chance | None = _NO_CHANCE,
    hammer: bool = True,
) -> Answer:
    """Enter one message's requests. `doubtful` says that it also held something that was not understood.

    With `chance=None` this is a trial, in which nothing acts. With `hammer=False` nothing ends the day.
    """
    if (state.over or state.seats[seat].fate) and (reason := _why_excluded(state, seat)):
        return Answer(book, refused=tuple(Refusal(reason, request.source) for request in requests))
    if book.hammered:
        return Answer(book, refused=tuple(Refusal("late", r.source, name=str(state.phase)) for r in requests))
    draft = _read(setup, state, book, seat, requests, chance)
    if verbs := draft.repeated_set():
        repeated = [t.request for t in draft.taken if t.order and t.order.ability and not (t.order.group or t.at_once)]
        draft = _read(setup, state, book, seat, [r for r in requests if r not in repeated], chance)
        draft.refused += [Refusal("same_set", request.source, names=verbs) for request in repeated]
    if book.final or book.extend or any(taken.order is None for taken in draft.taken):
        book = _with_signals(book, draft, doubtful)
    passed = book.passed if draft.passed == (seat in book.passed) else book.passed ^ {seat}
    voted = _voters(book, draft) if setup.times_votes else ()
    book = replace(book, now=draft.now, early=draft.early, passed=passed, voted=voted)
    if setup.rules.hammer and hammer and chance and draft.taken:
        book = under_the_hammer(setup, draft.state, book, chance)
    if hammer and draft.events and _adjourned(draft.events) and not draft.state.over:
        book = replace(book, hammered=True)
    acted = None if draft.state is state else draft.state
    return Answer(book, tuple(draft.taken), tuple(draft.refused), acted, tuple(draft.events))


def under_the_hammer(setup: Setup, state: State, book: Book, chance: Chance) -> Book:
    """Mark the book as hammered if its votes end the day."""
    ends = setup.rules.hammer and not state.over and is_hammered(setup, state, book.now, chance)
    return replace(book, hammered=True) if ends else book


def _voters(book: Book, draft: _Draft) -> tuple[int, ...]:
    """The voters, the latest last. A voter who repeats their standing vote keeps their place."""
    old, new = votes_cast(book.now), votes_cast(draft.now)
    kept = [seat for seat in book.voted if seat in new and old.get(seat, -1) == new[seat]]
    return (*kept, *(seat for seat in new if seat not in kept))


def _with_signals(book: Book, draft: _Draft, doubtful: bool) -> Book:
    """Update who has said `final`, `extend` and `confirm`."""
    words = [(taken.request.word, taken.request.text) for taken in draft.taken]
    me, trouble, phase = {draft.seat}, doubtful or bool(draft.refused), draft.state.phase
    final = book.final - me if trouble or set(words) - {("confirm", None)} else book.final
    # The night must not end under someone whose last attempt at an order failed.
    if ("final", None) in words and ("cancel", "final") not in words and phase.is_night and not trouble:
        final |= me
    extend = book.extend | me if ("extend", None) in words else book.extend
    extend = extend - me if ("cancel", "extend") in words else extend
    confirmed = book.confirmed | me if ("confirm", None) in words and phase.when == "pregame" else book.confirmed
    return replace(book, final=final, extend=extend.intersection(draft.state.in_play), confirmed=confirmed)


def is_short(setup: Setup, state: State, seat: int, orders: Sequence[Order]) -> bool:
    """Whether a seat has some night orders, but fewer than its role must send."""
    least = setup.roles[state.seats[seat].role].min_orders
    return least > 1 and 0 < sum(order.ability is not None and not order.group for order in orders) < least


def standing(setup: Setup, state: State, book: Book) -> Page:
    """The orders that would count if the phase ended now."""
    page, by_night = {}, state.phase.when == "night"
    for seat, orders in book.now.items():
        if by_night and is_short(setup, state, seat, orders):
            orders = tuple(order for order in orders if order.group)
        if setup.kill_prefixes and state.edition > 1 and not _makes_a_kill(setup, book.now, seat):
            orders = tuple(order for order in orders if order.ability not in setup.kill_prefixes)  # and spends no shot
        if orders:
            page[seat] = orders
    return page


def _carrier(setup: Setup, order: Order) -> int | None:
    """The seat that carries a group's order, or None if no single member does."""
    carried = order.group and setup.rule[order.ability or ""].carrier
    return (order.seat if order.second is None else order.second) if carried else None


def _makes_a_kill(setup: Setup, page: Page, seat: int) -> bool:
    kills = (o for orders in page.values() for o in orders if o.ability and "attacks" in setup.rule[o.ability].traits)
    return any(seat == (_carrier(setup, kill) if kill.group else kill.seat) for kill in kills)


def missing(setup: Setup, state: State, book: Book) -> list[int]:
    """The seats from which an order is expected and none stands."""
    return limits.expected(setup, state, {*standing(setup, state, book), *book.passed, *book.confirmed})


def final_players(state: State, book: Book) -> list[str]:
    return [state.name(seat) for seat in state.in_play if seat in book.final]


def not_final(state: State, book: Book) -> list[str]:
    """The players for whom an early dawn waits."""
    return [state.name(seat) for seat in state.in_play if seat not in book.final and state.phase.when == "night"]


def too_few(setup: Setup, state: State, book: Book) -> bool:
    """Whether over half of the expected orders are missing. It is false where hidden roles decide who is expected."""
    hides_roles = state.phase.when == "night" and state.edition > 1 and setup.hides_deal and not setup.by_hand
    if state.phase.kind == "T" or hides_roles:
        return False
    return 2 * len(missing(setup, state, book)) > len(limits.expected(setup, state))


def ends_early(setup: Setup, state: State, book: Book) -> bool:
    """Whether the phase need not wait for its deadline."""
    if state.phase.when == "pregame":
        waiting = (seat for seat in state.in_play if seat not in book.final)
        return all(seat in book.confirmed and not unordered(setup, state, book, seat) for seat in waiting)
    return book.hammered or (state.phase.is_night and book.final.issuperset(state.in_play))


def unordered(setup: Setup, state: State, book: Book, seat: int) -> list[str]:
    """The abilities that a seat could still order in this phase, unless it has passed."""
    verbs = kit_of(setup, state.seats[seat]).verbs

    def is_ordered(key: str) -> bool:
        senders = groups.sharers(setup, state, seat, key) or (seat,)
        orders = (order for sender in senders for order in book.now.get(sender, ()))
        return any(order.ability == key or (order.seat == seat and order.verb == verbs[key]) for order in orders)

    return [] if seat in book.passed else [key for key in limits.usable(setup, state, seat) if not is_ordered(key)]


def sift(setup: Setup, state: State, page: Page) -> tuple[Page, list[Event]]:
    """Keep the orders that are still legal, and tell whoever relied on each of the others that it has lapsed."""
    refusals = {
        order: recheck_branches(setup, state, order)
        if state.may_order(seat)
        else Refusal("sender_out", name=state.name(seat))
        for seat in sorted(page)
        for order in page[seat]
    }
    for order in limits.overspent(setup, state, [order for order, refusal in refusals.items() if refusal is None]):
        refusals[order] = Refusal("shot_taken")
    kept: Page = {}
    events = []
    for order, refusal in refusals.items():
        seat = order.seat
        sender = (seat,) if state.may_order(seat) else ()
        if refusal is None:
            kept[seat] = (*kept.get(seat, ()), order)
        elif readers := (order.group and groups.sharers(setup, state, seat, order.ability)) or sender:
            text = spell(setup, state, order)
            events.append(Event("lapsed", "seats", readers, target=refusal.name, text=text, outcome=refusal.reason))
    return kept, events


def decide(setup: Setup, state: State, page: Page) -> tuple[Page, list[Event]]:
    """As a night opens, turn each conditional order into the one that it now means, and tell who relied on it."""
    events = []
    for order in [order for seat in sorted(page) for order in page[seat] if order.is_conditional]:
        rest = Book(page | {order.seat: tuple(own for own in page[order.seat] if own != order)})
        request = decided(setup, state, request_of(setup, state, order))
        answer = submit(setup, state, rest, order.seat, [request], chance=None)
        readers = groups.sharers(setup, state, order.seat, order.ability) if order.group else (order.seat,)
        page, event = answer.book.now, Event("decided", "seats", readers, text=spell(setup, state, order))
        events += [replace(event, verb=spell(setup, state, own.order)) for own in answer.taken if own.order]
        events += [replace(event, kind="lapsed", target=own.name, outcome=own.reason) for own in answer.refused]
    return page, events
