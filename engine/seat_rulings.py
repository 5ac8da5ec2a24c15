"""Rulings that change a seat's life, role or abilities. Each player who would notice the change is told of it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from engine import groups
from engine.chance import Chance
from engine.effects.changes import changed_by, forget_lost_uses, status_events, withheld_from
from engine.events import Event, heard_in_play
from engine.kits import is_gift, kit_of, powers_of, statuses_of, word_for
from engine.knowledge import apparent
from engine.night.aftermath import fire
from engine.orders import Book, Page, Refusal, Refused, spell
from engine.phases import Outcome, roll_dice, with_bans
from engine.rule import When
from engine.rulings import judged_anew, seat_in_play, sifted
from engine.setup import Setup
from engine.state import Change, Mark, Seat, State


def revive(setup: Setup, state: State, book: Book, player: str, chance: Chance) -> Outcome:
    """Bring a player back into play. Whatever their death showed or set off stays."""
    if player in state.former:
        raise Refused(Refusal("target_replaced", name=player, names=(state.name(state.former[player]),)))
    if (i := state.seat_of.get(player)) is None or state.seats[i].in_play:
        raise Refused(Refusal("not_seated" if i is None else "not_out", name=player))
    seat = state.seats[i]
    back = replace(seat, fate=None, out_turn=None, condemned=False, won=seat.won and seat.fate != "left")
    return mended(setup, state, state.with_seat(i, back), book, chance)


def recast(setup: Setup, state: State, book: Book, player: str, role: str, chance: Chance) -> Outcome:
    """Give a seat a role as if it had been dealt: with its side, a secret goal, and its `start` triggers."""
    i, card = seat_in_play(state, player), setup.roles[role]
    old = state.seats[i]
    if (old.role, old.faction) == (role, card.faction):
        raise Refused(Refusal("has_role", name=player, names=(role,)))
    new = changed_by(setup, state.turn, old, Change("become", i, i, role, card.faction))
    secret = chance.pick(f"goal/{i}", sorted(card.secret_goals)) if card.secret_goals else None
    seats = state.with_seat(i, replace(new, dealt=old.first_role, secret_goal=secret)).seats
    # A goal that names a role means whoever has it now, and its last holder only while nobody does.
    held = {name for seat in seats for name in (seat.role, seat.kind)}
    seats = tuple(replace(s, was=tuple(name for name in s.was if name not in held)) if s.dealt else s for s in seats)
    return _started(setup, state, state.but(seats=seats), i, book, chance)


def _started(setup: Setup, before: State, after: State, i: int, book: Book, chance: Chance) -> Outcome:
    """Fire the `start` triggers of the rules that a seat has just gained."""
    fresh = [key for key in kit_of(setup, after.seats[i]).own if key not in kit_of(setup, before.seats[i]).own]
    after, events = fire(setup, after.but(pending=()), chance, "start", {i: fresh})
    # `mended` tells what has changed.
    told_anyway = ("became", "entered", "joined", "gained", "lost", "took_up", "gave_up")
    events = [event for event in events if event.kind not in told_anyway]
    return mended(setup, before, after.but(pending=before.pending), book, chance, events)


def give(
    setup: Setup, state: State, book: Book, player: str, name: str, uses: int, chance: Chance, lasts: When | None = None
) -> Outcome:
    """Give a status, or the uses of a gift. One that `lasts` for a day, and is given by day, ends with that day."""
    seat = state.seats[i := seat_in_play(state, player)]
    if is_gift(setup, name):
        given = replace(seat, marks=(*seat.marks, *[Mark(name, state.turn - bool(lasts), lasts=lasts)] * uses))
        return mended(setup, state, state.with_seat(i, given), book, chance)
    if (given := changed_by(setup, state.turn - 1, seat, Change("give", i, i, name, lasts=lasts))) == seat:
        raise Refused(Refusal("has_status", name=player, verb=name))
    return _started(setup, state, state.with_seat(i, given), i, book, chance)


def take(setup: Setup, state: State, book: Book, player: str, word: str, chance: Chance) -> Outcome:
    seat = state.seats[i := seat_in_play(state, player)]
    if word not in (owned := (*powers_of(setup, seat), *statuses_of(setup, seat))):
        raise Refused(Refusal("has_not", name=player, verb=word, names=owned))
    return mended(setup, state, state.with_seat(i, withheld_from(setup, seat, word)), book, chance)


def mended(
    setup: Setup, before: State, after: State, book: Book, chance: Chance, more: Collection[Event] = ()
) -> Outcome:
    """Update the rest of the phase after some seats have changed, and make the events that tell the players."""
    changed = [i for i, seat in enumerate(after.seats) if seat != before.seats[i]]
    events = [event for i in changed for event in _seat_events(setup, before, after, i)] + list(more)
    after = _without_choices(with_bans(setup, forget_lost_uses(setup, before, after)), before)
    if after.phase.when == "night":
        playing = [i for i in changed if i in after.in_play]
        rolling = [i for i in playing if i not in after.rolls or before.seats[i].role != after.seats[i].role]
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
    """Tell a group when its order lapses because the sender no longer shares that ability."""
    for page, kept in ((book.now, outcome.book.now), (book.early, outcome.book.early)):
        for order in (o for seat, own in page.items() for o in own if o.group and o not in kept.get(seat, ())):
            if not groups.sharers(setup, outcome.state, order.seat, order.ability):
                mates = tuple(m for m in groups.sharers(setup, before, order.seat, order.ability) if m != order.seat)
                if mates:
                    yield Event("lapsed", "seats", mates, text=spell(setup, before, order))


def _without_choices(after: State, before: State) -> State:
    """Drop the twilight choices of revived players. If no death is left, call off the twilight too."""
    if not (back := set(after.in_play) - set(before.in_play)):
        return after
    due = None if after.due is None else {seat: keys for seat, keys in after.due.items() if seat not in back}
    follows = due or any(seat.dead and seat.out_turn == after.turn for seat in after.seats)
    choosing = {seat: keys for seat, keys in after.choosing.items() if seat not in back}
    return after.but(due=due if follows else None, choosing=choosing)


def _refitted(setup: Setup, state: State, page: Page, lapsed: list[Event]) -> Page:
    """Give each order the verb that means it now, and let the orders lapse that are over the seat's limit."""
    fitted: Page = {}
    for seat, orders in page.items():
        kit = kit_of(setup, state.seats[seat])
        own = [o for o in orders if o.ability and not o.group and "night" in setup.rule[o.ability].phases]
        counted = [order for order in own if order.ability not in kit.uncounted]
        surplus = counted[: -kit.max_orders] if kit.max_orders else []
        lapsed += [Event("lapsed", "seats", (seat,), text=spell(setup, state, order)) for order in surplus]
        kept = [order for order in orders if order not in surplus]
        fitted[seat] = tuple(replace(o, verb=kit.verbs[o.ability]) if o.ability else o for o in kept)
    return fitted


def _seat_events(setup: Setup, before: State, after: State, i: int) -> Iterator[Event]:
    """Tell of the changes to a seat as its player believes it to be, so that what is secret from them stays so."""
    old, new, me = apparent(setup, before.seats[i]), apparent(setup, after.seats[i]), (i,)
    if old.in_play != new.in_play:
        yield Event("revived" if new.in_play else "unrevived", target=new.player)
    if (old.role, old.faction) != (new.role, new.faction):
        yield Event("recast", "seats", me, role=setup.name_on_card(new.role), faction=new.faction)
    else:
        yield from _power_events(setup, old, new, i)
    old_statuses, new_statuses = statuses_of(setup, old), statuses_of(setup, new)
    for name in old_statuses:
        if name not in new_statuses:
            yield from status_events(setup, new, i, name, gained=False)
    for mark in new.marks:
        if mark.name in new_statuses and mark.name not in old_statuses:
            yield from status_events(setup, new, i, mark.name, gained=True, lasts=mark.lasts)
    if old.condemned and not new.condemned and old.in_play:
        yield Event("acquitted", "seats", me)
    had, has = kit_of(setup, before.seats[i]).groups, kit_of(setup, after.seats[i]).groups
    for group in dict.fromkeys((*had, *has)):
        mates, name = tuple(m for m in groups.playing(setup, after, group) if m != i), group.partition("#")[0]
        if mates and (group in had) != (group in has):
            yield Event("joined" if group in has else "parted", "seats", mates, target=new.player, faction=name)
        elif mates and group == new.faction and setup.group(group).knows == "roles" and old.role != new.role:
            yield Event("mate_recast", "seats", mates, target=new.player, role=setup.title_of(new.role))


def _power_events(setup: Setup, old: Seat, new: Seat, i: int) -> Iterator[Event]:
    had, has = kit_of(setup, old), kit_of(setup, new)
    for key in dict.fromkeys((*had.own, *had.shared, *has.own, *has.shared)):
        before, now = (kit.copies.get(key, int(key in kit.shared)) for kit in (had, has))
        kit = has if now > before else had
        word, gift = word_for(setup, key, kit.part_of), is_gift(setup, kit.carried_by.get(key, ""))
        if kit.carried_by.get(key) in {*statuses_of(setup, old)} ^ {*statuses_of(setup, new)}:
            continue  # it comes and goes with a status, and is told with that
        if now > before:
            yield Event("granted", "seats", (i,), text=word, names=(key,), number=now - before if gift else 0)
        elif now < before:
            # If the seat still has an ability under this word, it has lost only some uses.
            left = word in powers_of(setup, new)
            yield Event("withdrawn", "seats", (i,), text=word, number=before - now if gift and left else 0)
