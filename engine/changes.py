"""Bring about changes of side, role, status and group, and tell those concerned."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from engine import groups
from engine.events import Event
from engine.kits import Kit, kit_of, kits
from engine.rule import Effect
from engine.setup import Setup, Status
from engine.state import Bequest, Change, Deed, Mark, Seat, State, altered

_ORDER = ("recruit", "become", "take", "give", "copy", "join")


def bring_about(
    setup: Setup, state: State, falling: Collection[int], events: list[Event]
) -> tuple[State, dict[int, list[str]]]:
    """The state with its pending changes made, and the rules that each changed seat has gained."""
    changes = [c for c in state.pending if state.seats[c.seat].in_play and c.seat not in falling]
    changes.sort(key=lambda c: (_ORDER.index(c.do), c.name, state.name(c.by)))
    seats, uses, deeds, made = list(state.seats), list(state.uses), list(state.deeds), list[Change]()
    for change in changes:
        seat = seats[change.seat]
        if change.do == "recruit":
            # Rival offers cancel out: neither has the better claim.
            sides = {other.faction for other in changes if (other.do, other.seat) == ("recruit", change.seat)}
            if len(sides) > 1 or state.seats[change.seat].faction == change.faction:
                continue
            deeds += [Deed(change.by, "recruit", change.seat)] * ("recruit" in setup.counted_deeds)
            if seat.faction == change.faction:
                continue
        turned = seat.faction != state.seats[change.seat].faction and seat.role != state.seats[change.seat].role
        if change.do == "join" and turned and not setup.group(change.name).own:  # it was meant for who they were
            continue
        if (changed := changed_by(setup, state.turn, seat, change)) != seat:
            seats[change.seat] = changed
            made.append(change)
            if change.do == "copy":  # with only the shots that were left
                keys = setup.rules_of(change.name)
                uses += [altered(u, seat=change.seat) for u in uses if u.seat == change.linked and u.ability in keys]
    after = state.but(seats=tuple(seats), uses=tuple(uses), deeds=tuple(deeds), pending=())
    before, gained = kits(setup, state), {}
    for i in sorted({change.seat for change in made}):
        own = [change for change in made if change.seat == i]
        events += _told(setup, after, i, before[i], own, falling)
        gained[i] = [key for key in kits(setup, after)[i].own if key not in before[i].own]
    return forgetting(setup, state, after), gained


def changed_by(setup: Setup, turn: int, seat: Seat, change: Change) -> Seat:
    name = change.name
    if change.do == "join":
        return seat if name in kit_of(setup, seat).groups else altered(seat, groups=(*seat.groups, name))
    if change.do == "take":
        return altered(seat, marks=tuple(mark for mark in seat.marks if mark.name != name))
    if change.do in ("give", "copy"):
        adds_up = any(setup.rule[key].shots for key in setup.rules_of(name))
        kept = tuple(mark for mark in seat.marks if adds_up or mark.name != name)
        if len(kept) < len(seat.marks) and not change.lasts:
            return seat
        return altered(seat, marks=(*kept, Mark(name, turn, change.linked, change.lasts)))
    faction = change.faction or seat.faction
    if not name or (name, faction) == (seat.role, seat.faction):
        return altered(seat, faction=faction)
    # What others have done to the seat stays with it. The roles that it was given go with its own.
    marks = tuple(m for m in seat.marks if m.name in setup.statuses and not setup.statuses[m.name].parts)
    joined = seat.groups if faction == seat.faction else tuple(g for g in seat.groups if setup.group(g).own)
    kind, was = setup.roles[name].variant_of or "", tuple(filter(None, (*seat.was, seat.role, seat.kind)))
    kept_of_it = Seat(seat.player, name, faction, won=seat.won, marks=marks, groups=joined, dealt=seat.dealt)
    return altered(kept_of_it, kind=kind, was=was)


def _told(
    setup: Setup, state: State, i: int, before: Kit, changes: list[Change], falling: Collection[int]
) -> Iterator[Event]:
    seat, now, me = state.seats[i], kits(setup, state)[i], (i,)
    role, moved = setup.roles[seat.role].believes or seat.role, {change.do for change in changes}
    new = {
        group: tuple(mate for mate in groups.playing(setup, state, group) if mate != i and mate not in falling)
        for group in now.groups
        if group not in before.groups
    }
    if "recruit" in moved:
        names = tuple(map(state.name, new.get(seat.faction, ())))
        yield Event("recruited", "seats", me, role=role, faction=seat.faction, names=names)
    elif "become" in moved:
        yield Event("became", "seats", me, role=role, faction=seat.faction, names=setup.rules_of(role))
    for change in (change for change in changes if change.do in ("give", "copy", "take")):
        bundle = setup.bundle(change.name)
        if isinstance(bundle, Status) and bundle.secret:
            continue
        if change.do == "take":
            yield Event("lost", "seats", me, names=(change.name,))
        else:
            shown = change.name if isinstance(bundle, Status) else setup.roles[change.name].believes or change.name
            keys = tuple(key for key in setup.rules_of(shown) if key in now.own or shown != change.name)
            yield Event("gained", "seats", me, role=shown, names=keys, outcome=change.lasts or "")
    if moved == {"give"} and (lost := before.parts - now.parts):
        yield Event("lost", "seats", me, names=tuple(sorted(lost)))
    for group, mates in new.items():
        name = group.partition("#")[0]
        if "recruit" not in moved or group != seat.faction:
            yield Event("entered", "seats", me, faction=name, names=tuple(map(state.name, mates)))
        if mates:
            yield Event("joined", "seats", mates, target=seat.player, faction=name)


def expire(setup: Setup, state: State) -> State:
    """Take off the statuses that last only to the end of this phase."""
    when = state.phase.when
    seats = [
        altered(seat, marks=tuple(mark for mark in seat.marks if mark.lasts != when or mark.since == state.turn))
        if seat.marks
        else seat
        for seat in state.seats
    ]
    return forgetting(setup, state, state.but(seats=tuple(seats)))


def forgetting(setup: Setup, before: State, after: State) -> State:
    """A gift that is gone takes its uses along, so that the next one is whole."""
    held = kits(setup, after)
    gone = [(i, key) for i, kit in enumerate(kits(setup, before)) for key in kit.carried_by if key not in held[i].own]
    return after.but(uses=tuple(use for use in after.uses if (use.seat, use.ability) not in gone)) if gone else after


def inherit(setup: Setup, state: State, bequests: list[tuple[int, Effect]], events: list[Event]) -> State:
    """Single abilities are had from the next night."""
    seats, night = list(state.seats), state.night_number(setup) + state.phase.is_night
    for i, effect in dict.fromkeys(bequests):
        have = [bequest.ability for bequest in seats[i].inherited]
        gained = tuple(Bequest(key, night) for key in effect.abilities if key not in have)
        seats[i] = altered(seats[i], inherited=seats[i].inherited + gained)
        events.append(Event("inherited", "seats", (i,), role=effect.as_role or "", names=effect.abilities))
    return state.but(seats=tuple(seats))
