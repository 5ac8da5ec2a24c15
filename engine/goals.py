"""How far a seat is from a goal."""

from __future__ import annotations

from dataclasses import dataclass

from engine.conditions import Scene, among, counted, holds, wanted_targets
from engine.rule import Goal
from engine.setup import Setup
from engine.state import Seat, State


@dataclass(frozen=True)
class Progress:
    have: int
    need: int
    most: int  # no less than the most that `have` can ever become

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
    return Progress(have, need, _most(scene, goal, have, need))


def _most(scene: Scene, goal: Goal, have: int, need: int) -> int:
    setup, state, me = scene.setup, scene.state, scene.state.seats[scene.own]
    if parts := [progress(setup, state, scene.own, part) for part in goal.sum or goal.all or goal.any]:
        return sum(part.most if goal.sum else not part.impossible for part in parts)
    if goal.parity:
        return int(any(state.seats[i].faction == me.faction for i in state.in_play))
    if goal.unused or goal.in_play:
        return need if goal.share and have else have
    if goal.who:
        open_ = among(scene, goal.who, state.in_play, goal.but)
        return have + (len(set(open_) - {scene.own}) * me.in_play if goal.outlive else len(open_))
    if goal.did:
        abilities = [setup.abilities[key] for key in setup.ever(me.role)]
        reaches_out = any(goal.did in a.does and a.targets != ("in_play",) for a in abilities)
        chance = goal.of or (me.in_play and (reaches_out or set(state.in_play) & set(wanted_targets(scene, goal))))
        return have + len(state.seats) * need if chance else have
    return max(have, need)
