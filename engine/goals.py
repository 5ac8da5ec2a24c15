"""Measure a seat's progress towards its goal, and decide who has won and whether the game is over."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from engine.conditions import Scene, among, counted, holds, wanted_targets
from engine.events import Event
from engine.rule import Goal
from engine.setup import Setup
from engine.state import Seat, State


@dataclass(frozen=True)
class Progress:
    have: int
    need: int
    most: int  # an upper bound on what `have` can ever become

    @property
    def met(self) -> bool:
        return self.have >= self.need

    @property
    def impossible(self) -> bool:
        return self.most < self.need


def own_goal(setup: Setup, seat: Seat) -> Goal | None:
    role = setup.roles[seat.role]
    return role.secret_goals[seat.secret_goal] if seat.secret_goal else role.goal


def goal_of(setup: Setup, seat: Seat) -> Goal | None:
    return own_goal(setup, seat) or setup.factions[seat.faction].goal


def standing_of(setup: Setup, state: State, seat: int) -> Progress:
    goal = goal_of(setup, state.seats[seat])
    return progress(setup, state, seat, goal) if goal else Progress(0, 1, 0)


def met(setup: Setup, state: State, seat: int, goal: Goal | None) -> bool:
    return goal is not None and holds(Scene(setup, state, seat, seat), goal)


def progress(setup: Setup, state: State, seat: int, goal: Goal) -> Progress:
    scene = Scene(setup, state, seat, seat)
    have, need = map(int, counted(scene, goal))
    return Progress(have, need, _upper_bound(scene, goal, have, need))


def _upper_bound(scene: Scene, goal: Goal, have: int, need: int) -> int:
    setup, state, me = scene.setup, scene.state, scene.state.seats[scene.own]
    if parts := [progress(setup, state, scene.own, part) for part in goal.sum or goal.all or goal.any]:
        return sum(part.most if goal.sum else not part.impossible for part in parts)
    if goal.parity:
        return int(any(state.seats[i].faction == me.faction for i in state.in_play))
    if goal.unused or goal.in_play:
        return need if goal.share and have else have
    if goal.who:
        open_ = among(scene, goal.who, state.in_play, goal.but)
        if goal.outlive:
            open_ = [seat for seat in open_ if seat != scene.own and me.in_play]
        return have + len(open_)
    if goal.did:
        abilities = [setup.abilities[key] for key in setup.ever(me.role)]
        reaches_out = any(a.has_effect([goal.did]) and a.targets != ("in_play",) for a in abilities)
        chance = goal.of or (me.in_play and (reaches_out or set(state.in_play) & set(wanted_targets(scene, goal))))
        return have + len(state.seats) * need if chance else have
    return max(have, need)


def must_wait(state: State) -> bool:
    """Whether a twilight must be played before the game can end. One in which nobody can choose need not be."""
    return state.due is not None if state.edition == 1 else bool(state.due)


def settle(setup: Setup, state: State) -> tuple[State, list[Event]]:
    """Mark the seats that have won by now, and end the game if it is over. A game by hand is the host's to end."""
    if setup.by_hand:
        return state, []
    early = [i for i, seat in enumerate(state.seats) if setup.roles[seat.role].wins_at_once and not seat.won]
    state = _crown(state, [i for i in early if met(setup, state, i, own_goal(setup, state.seats[i]))])
    one_member = {seat.faction: i for i, seat in enumerate(state.seats)}
    victors = [name for name, i in one_member.items() if met(setup, state, i, setup.factions[name].goal)]
    if not victors and len(setup.hostile.intersection([state.seats[i].faction for i in state.in_play])) > 1:
        return state, []
    teams = [i for i, seat in enumerate(state.seats) if seat.faction in victors and not own_goal(setup, seat)]
    return _close(_crown(state, [*teams, *_survivors(setup, state)]), "")


def end_with(state: State, winners: Collection[int]) -> tuple[State, list[Event]]:
    """End the game on the host's word. These seats win, beside those that have won already."""
    state, (event,) = _close(_crown(state.but(ending=None), winners), "host")
    named = Counter(state.seats[seat].faction for seat in sorted(winners))
    whole = [side for side, size in named.items() if 1 < size == sum(own.faction == side for own in state.seats)]
    return state, [replace(event, faction=" and ".join(whole))]


def _close(state: State, why: str) -> tuple[State, list[Event]]:
    return state.but(over=True), [Event("game_over", names=tuple(state.winners), text=why)]


def _survivors(setup: Setup, state: State) -> list[int]:
    if setup.rules.survivors_win == "all":
        return list(state.in_play)
    winners: list[int] = []
    found = [i for i in state.in_play if met(setup, state, i, setup.roles[state.seats[i].role].end_goal)]
    while True:
        found += [i for i in state.in_play if i not in found and met(setup, state, i, own_goal(setup, state.seats[i]))]
        winners += found
        if not found or not setup.rules.leaving:
            return winners
        # These winners count as having left, which may meet another player's goal.
        state = state.but(seats=tuple(replace(s, fate="left") if i in found else s for i, s in enumerate(state.seats)))
        found = []


def _crown(state: State, winners: Collection[int]) -> State:
    seats = (replace(seat, won=True) if i in winners else seat for i, seat in enumerate(state.seats))
    return state.but(seats=tuple(seats)) if winners else state
