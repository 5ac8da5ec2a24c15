"""Enter one player's requests in a game, as of the time when they arrived."""

from collections.abc import Sequence
from dataclasses import replace

from engine import groups
from engine.book import Answer, submit, under_the_hammer
from engine.judge import acts_at_once, phase_kind, verb_for
from engine.kits import kits
from engine.orders import Book, Order, Refusal, Request, spell
from mailbot.hosting.deadlines import double_if_asked
from mailbot.hosting.hammer import end_dispute, is_deferred, judge
from mailbot.hosting.public_count import vote_of
from mailbot.hosting.recount import note_mark
from mailbot.hosting.resolution import take_effect
from mailbot.hosting.talk import note_vote
from mailbot.hosting.unit import Unit
from mailbot.model.notices import OrderForHost, TeamOrder
from mailbot.model.readings import Orders, PostRef
from mailbot.model.records import Entry, Game
from mailbot.store import games

_JUST_CLOSED = 3600
_ANY_PHASE = ("pass", "cancel", "extend")


def enter(
    unit: Unit,
    game: Game,
    name: str,
    orders: Orders,
    arrived: int,
    *,
    doubtful: bool = False,
    by_host: bool = False,
    mark: PostRef | None = None,
    hammer: bool = True,
) -> Answer:
    """Enter the requests that are in time, and refuse the late ones. `mark` is the post that they came from."""
    seat, requests = game.state.seat_of.get(name), orders.requests
    if seat is None:
        refused = (Refusal("no_seat" if game.state.seats else "not_begun", request.source) for request in requests)
        return Answer(game.book, refused=tuple(refused))
    late = {
        request: closed
        for request in requests
        if (closed := _closed_phase(unit, game, seat, request, arrived, by_host, orders.unaware))
        or (closed := _answered_phase(unit, game, seat, request, arrived, orders.answers))
    }
    entry = Entry(seat, tuple(request for request in requests if request not in late), doubtful or bool(late), mark)
    before, timer = game.book, game.timer
    deferred, found_late = is_deferred(game, mark), arrived < timer.latest_entry
    if not entry.requests and (late or not doubtful):
        answer = Answer(before)
    elif before.hammered and game.running and entry.requests:
        answer = _place_after_the_hammer(unit, game, entry, arrived)
    else:
        answer = _place(unit, game, entry, arrived, hammer and not (game.replayed or deferred))
    game.book = answer.book
    if game.running:
        _tell_team(unit, game, seat, before)
        _tell_host(unit, game, answer)
        if (mark or game.thread or game.marks) and any(t.request.word in ("vote", "unvote") for t in answer.taken):
            _note_voting(game, seat, arrived, mark, by_host=by_host)
        note_vote(unit, game, seat, before, arrived, posted=mark is not None)
        if answer.state or (game.book.hammered and not before.hammered):
            take_effect(unit, game, answer, arrived)
        if deferred and hammer and answer.taken:
            judge(unit, game, found_late=found_late)
        double_if_asked(unit, game)
    # A request may have arrived in time, but been found only after a result was announced. That is not undone.
    in_time = timer.previous_opened <= arrived < timer.previous_acted or (before.hammered and arrived < timer.acted)
    missed = [Refusal("found_late" if in_time else "late", r.source, name=phase) for r, phase in late.items()]
    return replace(answer, refused=(*missed, *answer.refused)) if missed else answer


def _note_voting(game: Game, seat: int, arrived: int, mark: PostRef | None, *, by_host: bool) -> None:
    """After a vote or an unvote in a game with a thread, record its post and clear the doubts about that voter."""
    name, timer, vote = game.state.name(seat), game.timer, vote_of(game.state, game.book, seat)
    note_mark(game.marks, name, mark if vote else None)
    timer.asked.pop(name, None)
    if name in game.uncounted and game.uncounted[name].mark.at <= arrived:
        del game.uncounted[name]
    if by_host and seat in timer.disputed and not timer.is_closed_at(arrived):  # a closed day waits for "resolve"
        end_dispute(game)


def _is_for_the_night(game: Game, seat: int, request: Request) -> bool:
    setup, state = game.setup, game.state
    word = (request.text or "") if request.word == "cancel" else request.word
    is_an_ability = word in kits(setup, state)[seat].meanings and not acts_at_once(setup, state, seat, word)
    return is_an_ability and phase_kind(setup, state, seat, word) == "N"


def _closed_phase(
    unit: Unit, game: Game, seat: int, request: Request, arrived: int, by_host: bool, unaware: bool
) -> str | None:
    """The phase that a request is too late for, if any. One written before this phase opened was for the last."""
    state, timer = game.state, game.timer
    if not game.running:
        return None
    if (game.book.hammered or timer.unread) and state.phase.is_day and _is_for_the_night(game, seat, request):
        return None  # nobody has been told yet that the day is over
    if game.book.hammered or (timer.is_closed_at(arrived) and not by_host):
        return str(state.phase)
    # If the phase seems to open in the future, the clock was wrong then, and its time proves nothing.
    if state.turn == 0 or (arrived >= timer.opened and not unaware) or unit.now < timer.opened:
        return None
    last, kind = state.last_phase(game.setup), phase_kind(game.setup, state, seat, request.word)
    for_good = request.word not in ("vote", "unvote") and acts_at_once(game.setup, state, seat, request.word)
    meant_for_this = kind == state.phase.kind != last.kind and not for_good
    meant_for_this |= last.is_day and _is_for_the_night(game, seat, request)  # though a twilight has come between
    return None if meant_for_this and arrived >= timer.previous_opened else str(last)


def _answered_phase(
    unit: Unit, game: Game, seat: int, request: Request, arrived: int, answers: int | None
) -> str | None:
    """The last phase, if the request suits it and replies to one of its messages within an hour of its end."""
    state = game.state
    if not game.running or answers != state.turn - 1 or arrived >= game.timer.opened + _JUST_CLOSED:
        return None
    closed = games.history(unit.db, game)[-1]
    kind = closed.state.phase.kind if request.word in _ANY_PHASE else phase_kind(game.setup, state, seat, request.word)
    return str(closed.state.phase) if kind == closed.state.phase.kind and arrived < closed.at + _JUST_CLOSED else None


def _place(unit: Unit, game: Game, entry: Entry, arrived: int, hammer: bool) -> Answer:
    if arrived < game.timer.latest_entry:
        return _place_out_of_order(unit, game, entry, arrived, hammer)
    games.add_entry(unit.db, game, arrived, entry)
    game.timer.latest_entry = arrived
    setup, state, seat, chance = game.setup, game.state, entry.seat, game.chance
    answer = submit(
        setup, state, game.book, seat, entry.requests, doubtful=entry.doubtful, chance=chance, hammer=hammer
    )
    adjourned = answer.adjourns and not (hammer or game.replayed or (answer.state or state).over)
    return replace(answer, book=replace(answer.book, hammered=True)) if adjourned else answer


def _place_after_the_hammer(unit: Unit, game: Game, entry: Entry, arrived: int) -> Answer:
    """Enter orders for the coming night. The rest of the book stays as the hammer left it."""
    closed, opening = game.book, game.opening_book
    game.book, game.opening_book = replace(closed, hammered=False), replace(opening, hammered=False)
    answer = _place(unit, game, entry, arrived, hammer=False)
    game.opening_book = opening
    return replace(answer, book=replace(closed, early=answer.book.early))


def _place_out_of_order(unit: Unit, game: Game, entry: Entry, arrived: int, hammer: bool) -> Answer:
    """Enter a message that was found after later ones, as in a spam folder, by replaying all in order of arrival.

    The replay starts at the last announced death. During it no order acts at once, and no hammer falls.
    """
    setup, state, settled = game.setup, game.state, game.timer.acted_entry
    since = [other for key, _, other in games.entries(unit.db, game, arrived) if key <= settled]
    stale = [request for request in entry.requests if any(_supersedes(game, e, entry.seat, request) for e in since)]
    entry = replace(entry, requests=tuple(request for request in entry.requests if request not in stale))
    key, book, own = games.add_entry(unit.db, game, arrived, entry), game.opening_book, Answer(game.book)
    for other_key, _, other in games.entries(unit.db, game):
        if other_key > settled:
            answer = submit(setup, state, book, other.seat, other.requests, doubtful=other.doubtful, chance=None)
            book, own = answer.book, answer if other_key == key else own
    standing = book.orders_of(entry.seat)
    overtaken = {
        "pass": entry.seat not in book.passed,
        "final": entry.seat not in book.final,
        "unvote": any(order.verb == "vote" for order in standing),
        "cancel": bool(standing),
    }
    waiting = [taken for taken in own.taken if not taken.at_once]
    lost = [t for t in waiting if (t.order not in standing if t.order else overtaken.get(t.request.word))]
    superseded = (Refusal("superseded", request.source) for request in (*stale, *(taken.request for taken in lost)))
    acts = [taken.request for taken in own.taken if taken.at_once]
    now = submit(setup, state, book, entry.seat, acts, chance=game.chance, hammer=False) if acts else Answer(book)
    # An export replays a day's instant orders before its votes, so in a replay they must not close the day.
    book = replace(now.book, hammered=True) if now.adjourns and not game.replayed else now.book
    return replace(
        now,
        book=under_the_hammer(setup, now.state or state, book, game.chance) if hammer else book,
        taken=(*(taken for taken in waiting if taken not in lost), *now.taken),
        refused=(*own.refused, *superseded, *now.refused),
    )


def has_ordered_since(unit: Unit, game: Game, name: str, requests: Sequence[Request], count: int) -> bool:
    """Whether any entry after the phase's first `count` has superseded one of these requests."""
    seat, entries = game.state.seat_of.get(name), sorted(games.entries(unit.db, game), key=lambda entry: entry[0])
    return seat is not None and any(
        (later.seat == seat and not requests) or any(_supersedes(game, later, seat, request) for request in requests)
        for _, _, later in entries[count:]
    )


def _supersedes(game: Game, later: Entry, seat: int, request: Request) -> bool:
    """Whether a later entry may have replaced a request. If in doubt the answer is yes, and the sender is told."""
    setup, state, kit = game.setup, game.state, kits(game.setup, game.state)[seat]

    def slot(sender: int, word: str) -> str:
        return "vote" if word == "unvote" else verb_for(setup, state, sender, word)

    if request.word != "vote" and acts_at_once(setup, state, seat, request.word):
        return False
    key = next(iter(kit.meanings.get(request.word, ())), None)
    if later.seat != seat:
        theirs = kits(setup, state)[later.seat].meanings
        sharing = later.seat in groups.sharers(setup, state, seat, key)
        return sharing and any(key in theirs.get(other.word, ()) for other in later.requests)
    slots, only_one = {slot(seat, other.word) for other in later.requests}, kit.max_orders and key in kit.own
    sweeping = not {"pass", "cancel"}.isdisjoint((*slots, request.word))
    return sweeping or slot(seat, request.word) in slots or bool(only_one and slots - {"vote", "final", "extend"})


def _group_orders(game: Game, book: Book, group: str) -> list[Order]:
    held = kits(game.setup, game.state)
    orders = (order for page in (book.now, book.early) for own in page.values() for order in own if order.group)
    return sorted((o for o in orders if held[o.seat].shared.get(o.ability or "") == group), key=lambda o: o.verb)


def _tell_team(unit: Unit, game: Game, seat: int, before: Book) -> None:
    for group in dict.fromkeys(kits(game.setup, game.state)[seat].shared.values()):
        if (orders := _group_orders(game, game.book, group)) != _group_orders(game, before, group):
            for member in groups.playing(game.setup, game.state, group):
                if member != seat:
                    unit.tell(game, game.holder(member), TeamOrder(game.state.name(seat), bool(orders), group))


def _tell_host(unit: Unit, game: Game, answer: Answer) -> None:
    """Pass on each order that the host has to resolve before the night. In a game by hand, any order may be one."""
    setup, state = game.setup, game.state
    for taken in answer.taken:
        is_urgent = taken.at_once or (taken.early and setup.by_hand)
        if is_urgent and (order := taken.order) and order.ability and setup.rule[order.ability].by_hand:
            role, text = setup.name_on_card(state.seats[order.seat].role), spell(setup, state, order)
            unit.tell_host(game, OrderForHost(state.name(order.seat), role, text, taken.early))
