"""Rulings that mend a seat: its life, its role and its abilities. Whoever would notice a difference is told of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from engine import groups
from engine.chance import Chance
from engine.changes import changed_by, forgetting
from engine.events import Event, heard_in_play
from engine.kits import kit_of, kits, word_for
from engine.knowledge import apparent
from engine.night.aftermath import react, set_off
from engine.night.board import Board
from engine.orders import Book, Order, Page, Refusal, Refused, spell
from engine.phases import Outcome, roll_dice, with_bans
from engine.rulings import judged_anew, seat_in_play, sifted
from engine.setup import Setup
from engine.state import Change, Mark, Seat, State, altered


def revive(setup: Setup, state: State, book: Book, player: str, chance: Chance) -> Outcome:
    """What the death has shown or set off stays."""
    if player in state.former:
        raise Refused(Refusal("target_replaced", name=player, names=(state.name(state.former[player]),)))
    if (i := state.seat_of.get(player)) is None or state.seats[i].in_play:
        raise Refused(Refusal("not_seated" if i is None else "not_out", name=player))
    seat = state.seats[i]
    back = altered(seat, fate=None, out_turn=None, condemned=False, won=seat.won and seat.fate != "left")
    return mended(setup, state, _with_seat(state, i, back), book, chance)


def recast(setup: Setup, state: State, book: Book, player: str, role: str, chance: Chance) -> Outcome:
    """As if it had been dealt: with its side and a secret goal, and with whatever happens as one comes to have it."""
    i, card = seat_in_play(state, player), setup.roles[role]
    old = state.seats[i]
    if (old.role, old.faction) == (role, card.faction):
        raise Refused(Refusal("has_role", name=player, names=(role,)))
    new = changed_by(setup, state.turn, old, Change("become", i, i, role, card.faction))
    secret = chance.pick(f"goal/{i}", sorted(card.secret_goals)) if card.secret_goals else None
    seats = _with_seat(state, i, altered(new, dealt=old.first_role, secret_goal=secret)).seats
    # A goal that names a role means whoever has it now, and its last holder only while nobody does.
    held = {name for seat in seats for name in (seat.role, seat.kind)}
    seats = tuple(altered(s, was=tuple(name for name in s.was if name not in held)) if s.dealt else s for s in seats)
    after, events = state.but(seats=seats), list[Event]()
    fresh = [key for key in kits(setup, after)[i].own if key not in kits(setup, state)[i].own]
    set_off(board := Board(setup, after.but(pending=()), {}, chance), "start", {i: [i]}, {i: fresh})
    if board.actions:
        after, events = react(board)
        after = after.but(pending=state.pending)
    # The differences are told below.
    events = [event for event in events if event.kind not in ("became", "entered", "joined", "gained", "lost")]
    return mended(setup, state, after, book, chance, events)


def give(setup: Setup, state: State, book: Book, player: str, gift: str, uses: int, chance: Chance) -> Outcome:
    seat = state.seats[i := seat_in_play(state, player)]
    given = altered(seat, marks=(*seat.marks, *[Mark(gift, state.turn)] * uses))
    return mended(setup, state, _with_seat(state, i, given), book, chance)


def powers_of(setup: Setup, seat: Seat) -> dict[str, list[str]]:
    """A seat's rules and its groups', by the word with which the host takes each."""
    kit, found = kit_of(setup, seat), dict[str, list[str]]()
    for key in (*kit.own, *kit.shared):
        found.setdefault(word_for(setup, key, kit.part_of), []).append(key)
    return found


def take(setup: Setup, state: State, book: Book, player: str, word: str, chance: Chance) -> Outcome:
    """All of it, whether it came with the role, from a group or as a gift."""
    seat = state.seats[i := seat_in_play(state, player)]
    if not (keys := (powers := powers_of(setup, seat)).get(word)):
        raise Refused(Refusal("has_not", name=player, verb=word, names=tuple(powers)))
    marks = (m for m in seat.marks if not (is_gift(setup, m.name) and set(keys) & set(setup.rules_of(m.name))))
    seat = altered(seat, marks=tuple(marks))
    seat = altered(seat, withheld=(*seat.withheld, word)) if word in powers_of(setup, seat) else seat
    return mended(setup, state, _with_seat(state, i, seat), book, chance)


def is_gift(setup: Setup, name: str) -> bool:
    return name in setup.statuses and setup.statuses[name].gift


def _with_seat(state: State, i: int, seat: Seat) -> State:
    return state.but(seats=(*state.seats[:i], seat, *state.seats[i + 1 :]))


def mended(
    setup: Setup, before: State, after: State, book: Book, chance: Chance, more: Collection[Event] = ()
) -> Outcome:
    """Bring the rest of the phase into line with seats that have changed, and say who must hear what."""
    changed = [i for i, seat in enumerate(after.seats) if seat != before.seats[i]]
    events = [event for i in changed for event in _differences(setup, before, after, i)] + list(more)
    after = _without_choices(with_bans(setup, forgetting(setup, before, after)), before)
    if after.phase.when == "night":
        rolling = [i for i in changed if i in after.in_play and _needs_a_roll(before, after, i)]
        rolls = {i: roll for i, roll in after.rolls.items() if i not in rolling}
        after = after.but(rolls=rolls | roll_dice(setup, after, rolling, chance, events))
    # The night must not end under someone who has just been given something to do.
    told = {seat for event in events if event.kind in ("recast", "granted", "withdrawn") for seat in event.seats}
    outcome = sifted(setup, after, replace(book, final=book.final - told, passed=book.passed - told), events)
    lapsed = list(_lapsed_for_mates(setup, before, book, outcome))
    now, early = (_refitted(setup, after, page, lapsed) for page in (outcome.book.now, outcome.book.early))
    heard = tuple(heard_in_play((*outcome.events, *lapsed), after.in_play))
    return judged_anew(setup, before, book, Outcome(after, replace(outcome.book, now=now, early=early), heard), chance)


def _lapsed_for_mates(setup: Setup, before: State, book: Book, outcome: Outcome) -> Iterator[Event]:
    """A group's order goes with its sender's part in it, and those who relied on it must hear so."""
    for page, kept in ((book.now, outcome.book.now), (book.early, outcome.book.early)):
        for order in (o for seat, own in page.items() for o in own if o.group and o not in kept.get(seat, ())):
            if not groups.sharers(setup, outcome.state, order.seat, order.ability):
                mates = tuple(m for m in groups.sharers(setup, before, order.seat, order.ability) if m != order.seat)
                yield from [Event("lapsed", "seats", mates, text=spell(setup, before, order))] * bool(mates)


def _needs_a_roll(before: State, after: State, i: int) -> bool:
    return i not in after.rolls or before.seats[i].role != after.seats[i].role


def _without_choices(after: State, before: State) -> State:
    """Whoever is back in play has no death to answer, and with no death left, no twilight follows."""
    if not (back := set(after.in_play) - set(before.in_play)):
        return after
    due = None if after.due is None else {seat: keys for seat, keys in after.due.items() if seat not in back}
    follows = due or any(seat.dead and seat.out_turn == after.turn for seat in after.seats)
    choosing = {seat: keys for seat, keys in after.choosing.items() if seat not in back}
    return after.but(due=due if follows else None, choosing=choosing)


def _refitted(setup: Setup, state: State, page: Page, lapsed: list[Event]) -> Page:
    """The orders as they would be taken if sent now: under the verbs that mean them now, and no more than may stand."""
    fitted: Page = {}
    for seat, orders in page.items():
        kit = kits(setup, state)[seat]
        own = [order for order in orders if order.ability and not order.group and "night" in _phases(setup, order)]
        counted = [order for order in own if order.ability not in kit.uncounted]
        surplus = counted[: -kit.max_orders] if kit.max_orders else []
        lapsed += [Event("lapsed", "seats", (seat,), text=spell(setup, state, order)) for order in surplus]
        fitted[seat] = tuple(
            replace(o, verb=kit.verbs[o.ability]) if o.ability else o for o in orders if o not in surplus
        )
    return fitted


def _phases(setup: Setup, order: Order) -> Collection[str]:
    return setup.rule[order.ability or ""].phases


def _differences(setup: Setup, before: State, after: State, i: int) -> Iterator[Event]:
    """By what its holder takes the seat to be, so that a role's secrets from its own player stay secret."""
    old, new, me = apparent(setup, before.seats[i]), apparent(setup, after.seats[i]), (i,)
    if old.in_play != new.in_play:
        yield Event("revived" if new.in_play else "unrevived", target=new.player)
    if (old.role, old.faction) != (new.role, new.faction):
        yield Event("recast", "seats", me, role=new.role, faction=new.faction)
    else:
        yield from _other_powers(setup, old, new, i)
    if old.condemned and not new.condemned and old.in_play:
        yield Event("acquitted", "seats", me)
    had, has = kits(setup, before)[i].groups, kits(setup, after)[i].groups
    for group in dict.fromkeys((*had, *has)):
        mates, name = tuple(m for m in groups.playing(setup, after, group) if m != i), group.partition("#")[0]
        if mates and (group in had) != (group in has):
            yield Event("joined" if group in has else "parted", "seats", mates, target=new.player, faction=name)
        elif mates and group == new.faction and setup.group(group).knows == "roles" and old.role != new.role:
            yield Event("mate_recast", "seats", mates, target=new.player, role=setup.title_of(new.role))


def _other_powers(setup: Setup, old: Seat, new: Seat, i: int) -> Iterator[Event]:
    had, has = kit_of(setup, old), kit_of(setup, new)
    for key in dict.fromkeys((*had.own, *had.shared, *has.own, *has.shared)):
        before, now = (kit.copies.get(key, int(key in kit.shared)) for kit in (had, has))
        kit = has if now > before else had
        word, gift = word_for(setup, key, kit.part_of), is_gift(setup, kit.carried_by.get(key, ""))
        if now > before:
            yield Event("granted", "seats", (i,), text=word, names=(key,), number=(now - before) * gift)
        elif now < before:
            # Where the same word still works, only so many uses of it have gone.
            left = word in powers_of(setup, new)
            yield Event("withdrawn", "seats", (i,), text=word, number=(before - now) * (gift and left))
