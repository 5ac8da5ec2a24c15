"""Which abilities a seat has, and which of them it may use just now."""

from __future__ import annotations

from .orders import Refusal
from .setup import Setup
from .state import State


def held(setup: Setup, state: State, seat: int) -> tuple[str, ...]:
    """A seat's own abilities, with what it has inherited in time for tonight or the coming night."""
    holder = state.seats[seat]
    own = setup.roles[holder.role].abilities
    if not holder.inherited:
        return own
    night = state.night_number(setup)
    return own + tuple(bequest.ability for bequest in holder.inherited if bequest.from_night <= night)


def shared(setup: Setup, state: State, seat: int) -> tuple[str, ...]:
    return setup.factions[state.seats[seat].faction].abilities


def shots_left(setup: Setup, state: State, seat: int, key: str) -> int | None:
    shots = setup.abilities[key].shots
    if shots is None:
        return None
    faction = state.seats[seat].faction
    users = (
        [i for i, s in enumerate(state.seats) if s.faction == faction] if key in shared(setup, state, seat) else [seat]
    )
    return shots - sum(use.ability == key and use.seat in users for use in state.uses)


def obstacle(setup: Setup, state: State, seat: int, key: str) -> Refusal | None:
    """What keeps a seat from using an ability that it holds, whatever the target."""
    ability = setup.abilities[key]
    verb = ability.verb
    if ability.shots is not None and not shots_left(setup, state, seat, key):
        return Refusal("spent", verb=verb, limit=ability.shots)
    if ability.when == "day":
        if state.phase.is_night:
            return Refusal("day_only", verb=verb)
        if state.banned(seat, "orders"):
            return Refusal("banned", verb=verb)
        if ability.after_quiet_night and state.stood and seat in state.stood[-1]:
            return Refusal("busy_night", verb=verb)
        return None if ability.works_on(state.phase.number) else Refusal("wrong_day", verb=verb)
    if not ability.works_on(night := state.night_number(setup)):
        return Refusal("wrong_night", verb=verb, number=night)
    if ability.rolls and not state.phase.is_night:
        return Refusal("not_rolled", verb=verb)
    if ability.rolls and state.rolls.get(seat) not in ability.rolls:
        return Refusal("wrong_roll", verb=verb, number=state.rolls.get(seat, 0))
    streak = setup.roles[state.seats[seat].role].max_streak
    if streak and len(state.stood) >= streak and all(verb in past.get(seat, ()) for past in state.stood[-streak:]):
        return Refusal("streak", verb=verb, limit=streak)
    return None


def usable(setup: Setup, state: State, seat: int) -> list[str]:
    """The abilities, a faction's included, that a seat could order for this very phase."""
    when = "night" if state.phase.is_night else "day"
    return [
        key
        for key in held(setup, state, seat) + shared(setup, state, seat)
        if (ability := setup.abilities[key]).when == when
        and not ability.automatic
        and not obstacle(setup, state, seat, key)
    ]


def expected(setup: Setup, state: State) -> list[int]:
    """The seats from which this phase expects an order. It is asked after every mail, so the state remembers it."""
    if not state.phase.is_night:
        return [seat for seat in state.in_play if not state.banned(seat, "vote")]
    asked_of, seats = vars(state).get("expected", (None, []))
    if asked_of is not setup:
        vars(state)["expected"] = setup, (seats := [seat for seat in state.in_play if usable(setup, state, seat)])
    return list(seats)


def reserved_backups(setup: Setup, state: State) -> int:
    """How many backups must be kept for replacements that abilities may still cause.

    A seat whose role died with it in secret still counts, or a substitution would give that role away.
    """
    return sum(
        shots_left(setup, state, seat, key) or 0 if setup.abilities[key].shots else 1
        for seat, holder in enumerate(state.seats)
        if holder.in_play or not holder.published
        for key in held(setup, state, seat)
        if "replace" in setup.abilities[key].does
    )
