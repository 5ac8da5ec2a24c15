"""Effects that change a seat's faction, role, statuses or groups, and how that is done when the phase ends."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from engine import groups
from engine.board import Action, Board
from engine.effects.base import Announceable, Behaviour, effect, falls_on_dead, falls_on_holder
from engine.effects.harm import is_protected
from engine.effects.restrictions import ban_faults
from engine.events import Event
from engine.kits import Kit, is_gift, kit_of, kits, powers_of, statuses_of
from engine.rule import Ability, AbilityName, Condition, DealtName, FactionName, GroupName, Pierced, StatusName, When
from engine.setup import EXPANSIONS, Role, Setup
from engine.state import Bequest, Change, Deed, Mark, Seat, State

_ORDER = ("recruit", "become", "take", "withhold", "give", "copy", "join")  # in which a phase's changes are made


class _SeatEffect(Behaviour):
    def pending_on(self, board: Board) -> list[int]:
        return [c.seat for c in board.changes if c.do == self.do and (c.do != "give" or c.name == self["status"])]

    def unused(self, ability: Ability) -> Iterator[str]:
        yield from falls_on_dead(self, ability)


@effect("recruit", "change", "night moment reaction", tone="harm", deeds="recruit", traits="converts recruits can_miss")
class RecruitEffect(_SeatEffect):
    pierces: tuple[Pierced, ...] = ()
    as_role: DealtName | None = None
    as_faction: FactionName | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        if not is_protected(board, action, seat, self.pierces):
            faction = self.as_faction or board.state.seats[action.actor].faction
            board.changes.append(Change("recruit", seat, action.actor, self.as_role or "", faction))

    def roles_made(self, ability: Ability) -> tuple[str, ...]:
        return (self.as_role,) if self.as_role else ()

    def faults_of_holders(self, setup: Setup, key: str) -> Iterator[str]:
        holders = {role.faction for role in setup.roles.values() if key in role.abilities}
        holders |= {name for name, faction in setup.factions.items() if key in faction.abilities}
        sides = {self.as_faction} if self.as_faction else holders
        named = self.on or self.if_target or (self.if_.is_ if self.if_ else ())
        own = {*sides, *(name for name, role in setup.roles.items() if role.faction in sides)}
        if len(sides) == 1 and named and own.union(("allies", "self") if holders == sides else ()).issuperset(named):
            fix = 'To change a role within a faction, use "become".'
            yield f"whoever this can recruit is of the {min(sides)} already. {fix}"

    def unused(self, ability: Ability) -> Iterator[str]:
        yield from super().unused(ability)
        yield from () if self.as_faction else falls_on_holder(self, ability)
        if self.pierces and "night" not in ability.places:
            yield "only at night is anyone protected. Remove `pierces`."


@effect("become", "change", "night moment reaction", traits="converts recasts")
class BecomeEffect(_SeatEffect):
    as_role: DealtName | None = None
    as_faction: FactionName | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        """A role that the order chose comes with its own faction."""
        role = self.as_role or action.role or ""
        faction = self.as_faction or ("" if self.as_role else board.setup.roles[role].faction)
        board.changes.append(Change("become", seat, action.actor, role, faction))

    def roles_made(self, ability: Ability) -> tuple[str, ...]:
        return (self.as_role,) if self.as_role else ability.choices

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if not (self.as_role or ("N" in ability.takes and ability.options)):
            yield '"become" needs `as_role`, or an order with `options` that are roles. Add one.'


@effect("give", "change", "night moment reaction", needs="status abilities", tone="help", traits="gives")
class GiveEffect(Announceable, _SeatEffect):
    as_role: DealtName | None = None  # whose death the abilities are inherited from
    status: StatusName | None = None
    abilities: tuple[AbilityName, ...] = ()
    lasts: When | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        if self.status:
            linked = action.target if seat == action.actor else action.actor
            board.changes.append(Change("give", seat, action.actor, self.status, linked=linked, lasts=self.lasts))
        else:
            board.bequests.append((seat, self))
        board.announce(action, self, seat)

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if (self.status and (self.abilities or self.as_role)) or (self.lasts and not self.status):
            yield "give either a `status`, which may say how long it `lasts`, or `abilities`. Make it two effects."
        yield from ban_faults(setup, ability, self)


def _expand_inherits(role: Role) -> dict[str, Ability]:
    rules = {}
    for source, keys in role.inherits.items():
        bequest = GiveEffect(on=("self",), abilities=keys, as_role=source)
        rules[f"inherits {source}"] = Ability((bequest,), trigger="death", if_=Condition(is_=(source,)))
    return rules


EXPANSIONS["inherits"] = _expand_inherits


@effect("take", "change", "night moment reaction", needs="status", tone="help")
class TakeEffect(Announceable, _SeatEffect):
    status: StatusName | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        if any(mark.name == self.status for mark in board.state.seats[seat].marks):
            board.changes.append(Change("take", seat, action.actor, self.status or ""))
            board.announce(action, self, seat)


@effect("copy", "change", "night moment reaction", traits="converts copies")
class CopyEffect(_SeatEffect):
    lasts: When | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        model = board.state.seats[seat]
        for role in (model.role, *(mark.name for mark in model.marks if mark.name in board.setup.roles)):
            board.changes.append(Change("copy", action.actor, action.actor, role, linked=seat, lasts=self.lasts))

    def unused(self, ability: Ability) -> Iterator[str]:
        if ability.acts_after_death:
            yield "its user is dead by then, and gains nothing. Remove this."


@effect("join", "change", "night moment reaction", needs="group")
class JoinEffect(_SeatEffect):
    group: GroupName | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        group = self.group or ""
        own = f"#{action.actor}" if board.setup.group(group).own else ""
        board.changes.append(Change("join", seat, action.actor, group + own))


@effect("queue", "mark", "night", forms=("number",), aimed=False, traits="queues")
class QueueEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.queue[seat] = (action.order.number or 0) if action.order else 0


@effect("claim", "change", "night", needs="pools", forms=("N",), aimed=False, traits="converts drafts")
class ClaimEffect(Behaviour):
    pools: tuple[tuple[DealtName, ...], ...] = ()

    def apply(self, board: Board, action: Action, seat: int) -> None:
        """The first in the queue to name a role of a pool gets it. Rarer numbers go first, and then lower ones."""
        pool, numbers = next(pool for pool in self.pools if action.role in pool), list(board.queue.values())

        def place(rival: Action) -> tuple[bool, int, int, int]:
            number = board.queue.get(rival.actor, -1)
            return number < 0, numbers.count(number), number, board.lot("queue", rival.actor)

        rivals = [a for a in board.actions if a.acted and "claim" in a.ability.does and a.role in pool]
        if min(rivals, key=place) is action:
            board.changes.append(Change("become", seat, seat, action.role or ""))
        else:
            action.outcome = "missed"
            board.told.append(Event("unclaimed", "seats", (seat,), role=action.role or ""))

    def roles_made(self, ability: Ability) -> tuple[str, ...]:
        return ability.choices


def bring_about(
    setup: Setup, state: State, falling: Collection[int], events: list[Event]
) -> tuple[State, dict[int, list[str]]]:
    """Make the pending changes. Returns the new state, and the rules that each changed seat has gained."""
    changes = [c for c in state.pending if state.seats[c.seat].in_play and c.seat not in falling]
    changes.sort(key=lambda c: (_ORDER.index(c.do), c.name, state.name(c.by)))
    seats, uses, deeds, made = list(state.seats), list(state.uses), list(state.deeds), list[Change]()
    for change in changes:
        seat = seats[change.seat]
        if change.do == "recruit":
            # Offers from two factions cancel out, since neither has the better claim.
            sides = {other.faction for other in changes if (other.do, other.seat) == ("recruit", change.seat)}
            if len(sides) > 1 or state.seats[change.seat].faction == change.faction:
                continue
            deeds += [Deed(change.by, "recruit", change.seat)] if "recruit" in setup.counted_deeds else []
            if seat.faction == change.faction:
                continue
        turned = seat.faction != state.seats[change.seat].faction and seat.role != state.seats[change.seat].role
        if change.do == "join" and turned and not setup.group(change.name).own:  # meant for their former role
            continue
        if (changed := changed_by(setup, state.turn, seat, change)) != seat:
            seats[change.seat] = changed
            made.append(change)
            if change.do == "copy":  # the copy gets only the shots that were left
                keys = setup.rules_of(change.name)
                uses += [replace(u, seat=change.seat) for u in uses if u.seat == change.linked and u.ability in keys]
    after = state.but(seats=tuple(seats), uses=tuple(uses), deeds=tuple(deeds), pending=())
    before, gained = kits(setup, state), {}
    for i in sorted({change.seat for change in made}):
        own = [change for change in made if change.seat == i]
        events += _change_events(setup, after, i, before[i], own, falling)
        gained[i] = [key for key in kit_of(setup, after.seats[i]).own if key not in before[i].own]
    return forget_lost_uses(setup, state, after), gained


def changed_by(setup: Setup, turn: int, seat: Seat, change: Change) -> Seat:
    name = change.name
    if change.do == "join":
        return seat if name in kit_of(setup, seat).groups else replace(seat, groups=(*seat.groups, name))
    if change.do == "withhold":
        return withheld_from(setup, seat, name)
    if change.do == "take":
        return replace(seat, marks=tuple(mark for mark in seat.marks if mark.name != name))
    if change.do in ("give", "copy"):
        adds_up = any(setup.rule[key].shots for key in setup.rules_of(name))
        kept = tuple(mark for mark in seat.marks if adds_up or mark.name != name)
        if len(kept) < len(seat.marks) and not change.lasts:
            return seat
        return replace(seat, marks=(*kept, Mark(name, turn, change.linked, change.lasts)))
    faction = change.faction or seat.faction
    if not name or (name, faction) == (seat.role, seat.faction):
        return replace(seat, faction=faction)
    # The seat keeps the statuses that others have put on it. Roles that it held as statuses go with its old role.
    marks = tuple(m for m in seat.marks if m.name in setup.statuses and not setup.statuses[m.name].parts)
    joined = seat.groups if faction == seat.faction else tuple(g for g in seat.groups if setup.group(g).own)
    kind, was = setup.roles[name].variant_of or "", tuple(filter(None, (*seat.was, seat.role, seat.kind)))
    fresh = Seat(seat.player, name, faction, won=seat.won, marks=marks, groups=joined, dealt=seat.dealt)
    return replace(fresh, kind=kind, was=was)


def withheld_from(setup: Setup, seat: Seat, word: str) -> Seat:
    """A seat without a status, or without an ability, whether that came with the role, from a group or as a gift."""
    if word in statuses_of(setup, seat):
        return replace(seat, marks=tuple(mark for mark in seat.marks if mark.name != word))
    keys = set(powers_of(setup, seat).get(word, ()))
    marks = (m for m in seat.marks if not (is_gift(setup, m.name) and keys & set(setup.rules_of(m.name))))
    seat = replace(seat, marks=tuple(marks))
    return replace(seat, withheld=(*seat.withheld, word)) if word in powers_of(setup, seat) else seat


def _change_events(
    setup: Setup, state: State, i: int, before: Kit, changes: list[Change], falling: Collection[int]
) -> Iterator[Event]:
    seat, now, me = state.seats[i], kit_of(setup, state.seats[i]), (i,)
    role, moved = setup.roles[seat.role].believes or seat.role, {change.do for change in changes}
    powers, role = setup.rules_of(role), setup.name_on_card(role)
    entered = {group: groups.playing(setup, state, group) for group in now.groups if group not in before.groups}
    new = {group: tuple(m for m in members if m != i and m not in falling) for group, members in entered.items()}
    if "recruit" in moved:
        names = tuple(map(state.name, new.get(seat.faction, ())))
        yield Event("recruited", "seats", me, role=role, faction=seat.faction, names=names)
    elif "become" in moved:
        yield Event("became", "seats", me, role=role, faction=seat.faction, names=powers)
    for change in (change for change in changes if change.do in ("give", "copy", "take", "withhold")):
        gained = change.do in ("give", "copy")
        yield from status_events(setup, seat, i, change.name, gained=gained, lasts=change.lasts)
    if moved == {"give"} and (lost := before.parts - now.parts):
        yield Event("lost", "seats", me, names=tuple(sorted(lost)))
    for group, mates in new.items():
        name = group.partition("#")[0]
        if "recruit" not in moved or group != seat.faction:
            yield Event("entered", "seats", me, faction=name, names=tuple(map(state.name, mates)))
        if mates:
            yield Event("joined", "seats", mates, target=seat.player, faction=name)


def status_events(
    setup: Setup, seat: Seat, i: int, name: str, *, gained: bool, lasts: When | None = None
) -> Iterator[Event]:
    """Tell a player of a status that they have gained or lost, unless it is secret. A public one is told to all."""
    status = setup.statuses.get(name)
    if status and status.secret:
        return
    if status and status.public:
        yield Event("took_up" if gained else "gave_up", target=seat.player, role=name, outcome=lasts or "")
    if not gained:
        yield Event("lost", "seats", (i,), names=(name,))
        return
    shown = name if status else setup.roles[name].believes or name
    keys = tuple(key for key in setup.rules_of(shown) if key in kit_of(setup, seat).own or shown != name)
    yield Event(
        "gained", "seats", (i,), role=status.about if status and status.gift else shown, names=keys, outcome=lasts or ""
    )


def expire(setup: Setup, state: State) -> State:
    """Take off the statuses that last only to the end of this phase."""
    when = state.phase.when
    kept = [tuple(m for m in seat.marks if m.lasts != when or m.since == state.turn) for seat in state.seats]
    seats = [replace(s, marks=marks) if marks != s.marks else s for s, marks in zip(state.seats, kept, strict=True)]
    return forget_lost_uses(setup, state, state.but(seats=tuple(seats)))


def forget_lost_uses(setup: Setup, before: State, after: State) -> State:
    """Forget the uses of each ability whose status is gone, so that a later gift of it has all its shots."""
    held = kits(setup, after)
    gone = [(i, key) for i, kit in enumerate(kits(setup, before)) for key in kit.carried_by if key not in held[i].own]
    return after.but(uses=tuple(use for use in after.uses if (use.seat, use.ability) not in gone)) if gone else after


def inherit(board: Board, state: State, events: list[Event]) -> State:
    """Give seats the single abilities that they have inherited. They can use them from the next night."""
    seats, night = list(state.seats), state.night_number(board.setup) + (1 if state.phase.is_night else 0)
    for i, gift in dict.fromkeys(board.bequests):
        have = [bequest.ability for bequest in seats[i].inherited]
        gained = tuple(Bequest(key, night) for key in gift["abilities"] if key not in have)
        seats[i] = replace(seats[i], inherited=seats[i].inherited + gained)
        events.append(Event("inherited", "seats", (i,), role=gift["as_role"] or "", names=gift["abilities"]))
    return state.but(seats=tuple(seats))
