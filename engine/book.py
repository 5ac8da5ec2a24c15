"""Enter a mail's requests in the book of standing orders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from . import limits
from .events import Event
from .judge import judge, recheck, verb_for
from .orders import Book, Order, Page, Refusal, Refused, Request, spell
from .reasons import Reason
from .setup import Setup
from .state import State


@dataclass(frozen=True)
class Taken:
    """A request that was accepted. `order` is None where it only withdraws or signals."""

    request: Request
    order: Order | None = None
    early: bool = False


@dataclass(frozen=True)
class Answer:
    book: Book
    taken: tuple[Taken, ...] = ()
    refused: tuple[Refusal, ...] = ()


@dataclass
class _Entry:
    """One seat's part of the book while one mail is read."""

    setup: Setup
    state: State
    seat: int
    now: Page
    early: Page
    passed: bool
    taken: list[Taken] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)

    def take(self, request: Request) -> None:
        word, seat = request.word, self.seat
        if word == "pass":
            self.now[seat] = tuple(order for order in self.now.get(seat, ()) if order.group)
            self.passed = True
        elif word == "unvote":
            if self.state.phase.is_night:
                raise Refused(Refusal("day_only", verb=word))
            self.withdraw("vote")
        elif word == "cancel":
            self.cancel(request.text)
        elif word not in ("final", "extend"):
            self.taken.append(self.place(request, judge(self.setup, self.state, seat, request)))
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

    def place(self, request: Request, order: Order) -> Taken:
        by_night = order.verb == "leave" or (
            order.ability is not None and self.setup.abilities[order.ability].when == "night"
        )
        early = by_night and not self.state.phase.is_night
        page = self.early if early else self.now
        if order.group:
            self.displace_group_order(page, order)
        before = page.get(self.seat, ())
        own = [o for o in before if not o.group and o.verb != order.verb]
        if not order.group:
            own = [order] if order.verb == "leave" else [*(o for o in own if o.verb != "leave"), order]
            most = self.setup.roles[self.state.seats[self.seat].role].max_orders
            own = own[-most:] if most and by_night else own
            self.passed &= early
        page[self.seat] = (*own, *[o for o in before if o.group], *([order] if order.group else []))
        return Taken(request, order, early)

    def displace_group_order(self, page: Page, order: Order) -> None:
        seats = self.state.seats
        for sender, orders in page.items():
            if seats[sender].faction == seats[self.seat].faction:
                page[sender] = tuple(o for o in orders if not (o.group and o.verb == order.verb))

    def repeated_set(self) -> tuple[str, ...]:
        """The verbs now standing for the night, if the role may not use that set again."""
        role = self.setup.roles[self.state.seats[self.seat].role]
        if role.repeat_set:
            return ()
        verbs = own_verbs((self.now if self.state.phase.is_night else self.early).get(self.seat, ()))
        used = verbs not in ((), ("leave",)) and any(past.get(self.seat) == verbs for past in self.state.stood)
        return verbs if used else ()


def own_verbs(orders: Sequence[Order]) -> tuple[str, ...]:
    return tuple(sorted([order.verb for order in orders if not order.group]))


def _read(setup: Setup, state: State, book: Book, seat: int, requests: Sequence[Request]) -> _Entry:
    entry = _Entry(setup, state, seat, dict(book.now), dict(book.early), seat in book.passed)
    for request in requests:
        try:
            entry.take(request)
        except Refused as refused:
            entry.refused.append(replace(refused.refusal, source=request.source))
    return entry


def submit(
    setup: Setup, state: State, book: Book, seat: int, requests: Sequence[Request], *, doubtful: bool = False
) -> Answer:
    """Apply one mail. `doubtful` says that it also held something that was not understood."""
    if state.over or state.seats[seat].fate:
        reason: Reason = "game_over" if state.over else "out_of_play"
        return Answer(book, refused=tuple(Refusal(reason, request.source) for request in requests))
    if len(requests) == 1 and requests[0].word == "vote" and seat not in book.now and seat not in book.passed:
        return _first_vote(setup, state, book, seat, requests[0])
    entry = _read(setup, state, book, seat, requests)
    if verbs := entry.repeated_set():
        culprits = [t.request for t in entry.taken if t.order and t.order.ability and not t.order.group]
        entry = _read(setup, state, book, seat, [r for r in requests if r not in culprits])
        entry.refused += [Refusal("same_set", request.source, names=verbs) for request in culprits]
    final, extend = book.final, book.extend
    if final or extend or any(taken.order is None for taken in entry.taken):
        final, extend = _signals(book, entry, doubtful)
    passed = book.passed if entry.passed == (seat in book.passed) else book.passed ^ {seat}
    return Answer(Book(entry.now, entry.early, passed, final, extend), tuple(entry.taken), tuple(entry.refused))


def _first_vote(setup: Setup, state: State, book: Book, seat: int, request: Request) -> Answer:
    """Most mails are this, and it has nothing to displace."""
    final = book.final - {seat}
    try:
        order = judge(setup, state, seat, request)
    except Refused as refused:
        return Answer(replace(book, final=final), refused=(replace(refused.refusal, source=request.source),))
    now = {**book.now, seat: (order,)}
    return Answer(Book(now, book.early, book.passed, final, book.extend), (Taken(request, order),))


def _signals(book: Book, entry: _Entry, doubtful: bool) -> tuple[frozenset[int], frozenset[int]]:
    words = [(taken.request.word, taken.request.text) for taken in entry.taken]
    me, trouble = {entry.seat}, doubtful or bool(entry.refused)
    final = book.final - me if words or trouble else book.final
    # The night must not end under someone whose last attempt at an order failed.
    if ("final", None) in words and ("cancel", "final") not in words and entry.state.phase.is_night and not trouble:
        final |= me
    extend = book.extend | me if ("extend", None) in words else book.extend
    return final, extend - me if ("cancel", "extend") in words else extend


def is_short(setup: Setup, state: State, seat: int, orders: Sequence[Order]) -> bool:
    """Whether a seat has some night orders, but fewer than its role must send."""
    least = setup.roles[state.seats[seat].role].min_orders
    return least > 1 and 0 < sum(order.ability is not None and not order.group for order in orders) < least


def standing(setup: Setup, state: State, book: Book) -> Page:
    """The orders that would count if the phase ended now."""
    page = {}
    for seat, orders in book.now.items():
        if state.phase.is_night and is_short(setup, state, seat, orders):
            orders = tuple(order for order in orders if order.group)
        if orders:
            page[seat] = orders
    return page


def missing(setup: Setup, state: State, book: Book) -> list[int]:
    """The seats from which an order is expected and none stands."""
    page = standing(setup, state, book)
    return [seat for seat in limits.expected(setup, state) if seat not in page and seat not in book.passed]


def too_few(setup: Setup, state: State, book: Book) -> bool:
    return 2 * len(missing(setup, state, book)) > len(limits.expected(setup, state))


def all_final(state: State, book: Book) -> bool:
    return state.phase.is_night and book.final.issuperset(state.in_play)


def sift(setup: Setup, state: State, page: Page) -> tuple[Page, list[Event]]:
    """Keep the orders that still hold, and tell whoever relied on each of the others."""
    kept: Page = {}
    events = []
    for seat in sorted(page):
        for order in page[seat]:
            sender = state.seats[seat]
            refusal = recheck(setup, state, order) if sender.in_play else Refusal("sender_out", name=sender.player)
            if refusal is None:
                kept[seat] = (*kept.get(seat, ()), order)
            elif readers := state.members(sender.faction) if order.group else (seat,) * sender.in_play:
                text = spell(setup, state, order)
                events.append(Event("lapsed", "seats", readers, target=refusal.name, text=text, outcome=refusal.reason))
    return kept, events
