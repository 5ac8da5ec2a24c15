"""Effects that stop, move, strengthen or hide other actions, and the order in which they act on each other."""

from typing import ClassVar

from engine import groups
from engine.board import Action, Board, Hold
from engine.conditions import select
from engine.effects.base import Announceable, Lingering, Selective, effect, passive
from engine.rule import Ability, Effect, Hindrance, Pierced
from engine.setup import EXPANSIONS, Role


class Interference(Selective):
    beaten_by: ClassVar[Hindrance | None] = None  # an action gets past it with this under `beats`

    def catches(self, action: Action) -> bool:
        return (self["absolute"] or self.beaten_by not in action.beats) and self.meets(action.labels)


@effect("stop", "interfere", "night", tone="hinder", kind="block", deeds="stop", traits="blocks for_foes possessive")
class StopEffect(Interference, Announceable, Lingering):
    absolute: bool = False
    beaten_by = "block"

    def apply(self, board: Board, action: Action, seat: int) -> None:
        super().apply(board, action, seat)
        board.credit(action, "stop", seat)


def stop_absolutely(board: Board, action: Action, seat: int) -> None:
    board.lay(action, StopEffect(absolute=True), seat)


def stopper(board: Board, action: Action, seat: int) -> Hold[StopEffect] | None:
    return next((hold for hold in board.lying(StopEffect, seat) if hold.effect.catches(action)), None)


def group_stopped(board: Board, action: Action) -> tuple[int, ...]:
    """The seats that between them stopped every member of the actor's group, if they did."""
    if (StopEffect, action.actor) not in board.holds:
        return ()
    members = groups.sharers(board.setup, board.state, action.actor, action.key)
    stops = [stopper(board, action, seat) for seat in members]
    return tuple(sorted({hold.action.actor for hold in stops if hold})) if all(stops) else ()


@effect("fail", "interfere", "night standing", tone="hinder", kind="block", traits="latent")
class FailEffect(Interference, Announceable, Lingering):
    absolute: bool = False
    beaten_by = "failure"


def fail_on_arrival(board: Board, action: Action) -> None:
    """Make an action fail, if it visits a seat on which actions fail."""
    for seat in action.visits:
        for hold in board.lying(FailEffect, seat):
            if not action.failed and hold.action is not action and hold.effect.catches(action):
                action.failed, action.outcome, action.by = True, "failed", (hold.action.actor,)
                board.wear(hold)
                board.announce(hold.action, hold.effect, seat)


def is_away(board: Board, seat: int) -> bool:
    return any(hold.effect.absolute for hold in board.lying(FailEffect, seat))


@effect(
    "empower", "interfere", "night standing", needs="beats pierces", tone="help",
    traits="boosts strengthens for_friends possessive",
)  # fmt: skip
class EmpowerEffect(Interference):
    beats: tuple[Hindrance, ...] = ()
    pierces: tuple[Pierced, ...] = ()

    def apply(self, board: Board, action: Action, seat: int) -> None:
        for other in _boosted(board, action, self, seat):
            other.beats, other.pierces = other.beats + self.beats, other.pierces + self.pierces


@effect("hide", "mark", "night standing", tone="help", traits="boosts possessive")
class HideEffect(Selective):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        for other in _boosted(board, action, self, seat):
            other.hidden = True


def _boosted(board: Board, action: Action, boost: Effect, seat: int) -> list[Action]:
    """The seat's actions that a boost reaches. A passive spends a shot on each order, whatever comes of that order."""
    found, left = [], board.shots_of(action)
    for other in (*board.actions, *board.triggers):
        if other.actor == seat and other.carried and other is not action and left and boost.meets(other.labels):
            found.append(other)
            if other.order and action.ability.standing:
                left -= 1
                board.spend(action)
    return found


def _expand_kills(role: Role) -> dict[str, Ability]:
    kills = role.kills
    effects: list[Effect] = [HideEffect(actions=("kill",))] if kills.unseen else []
    if kills.pierces or kills.unstoppable:
        beats: tuple[Hindrance, ...] = ("block",) if kills.unstoppable else ()
        effects.append(EmpowerEffect(actions=("kill",), beats=beats, pierces=kills.pierces))
    return {"kills": passive(*effects)}


EXPANSIONS["kills"] = _expand_kills


@effect(
    "redirect", "interfere", "night", forms=("P to Q",), tone="hinder", kind="redirect", deeds="move",
    traits="retargets contested for_foes",
)  # fmt: skip
class RedirectEffect(Interference, Announceable):
    beaten_by = "move"

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.announce(action, self, seat)
        for other in board.by_actor.get(seat, ()):
            outranked = other.moved_by and other.moved_by.ability.priority > action.ability.priority
            if not other.outcome and other.target is not None and not outranked and self.catches(other):
                other.moved_by = action
                if "retargets" in other.ability.traits:
                    other.second = action.second
                else:
                    other.target = action.second


@effect(
    "swap", "interfere", "night", forms=("P and Q",), aimed=False, tone="hinder", kind="redirect", deeds="move",
    traits="contested",
)  # fmt: skip
class SwapEffect(Interference, Announceable):
    beaten_by = "move"

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.announce(action, self, seat)
        opposite = {action.target: action.second, action.second: action.target}
        for other in board.actions:
            movable = other.order and not other.outcome and self.do not in other.ability.does
            if movable and other.target in opposite and self.catches(other):
                other.target, other.moved_by = opposite[other.target], action


def next_to_act(board: Board, pending: list[Action]) -> list[Action]:
    """Of the actions that stop or move others, those that go first, because nothing can change them any more."""
    threats = _threats(board, pending)
    if safe := [action for action in pending if not threats[action]]:
        return safe
    # Only loops are left. In each loop that no outside action affects, the earliest step acts as it was sent.
    upstream = {action: _upstream(action, threats) for action in pending}
    earliest = [a for a in pending if all(a in upstream[other] and a.step <= other.step for other in upstream[a])]
    # Without the later steps, what is left of a loop may be a plain chain.
    return next_to_act(board, earliest) if 1 < len(earliest) < len(pending) else earliest


def _upstream(action: Action, threats: dict[Action, list[Action]]) -> set[Action]:
    """The actions that threaten this one, directly or through others."""
    found: set[Action] = set()
    frontier = {action}
    while frontier := {threat for own in frontier for threat in threats[own]} - found:
        found |= frontier
    return found


def _threats(board: Board, pending: list[Action]) -> dict[Action, list[Action]]:
    """For each action, the others that could still stop, move, spoil or strengthen it."""
    reach = _reach(board, pending)
    falling: dict[int, list[Action]] = {}
    for action in pending:
        for seat in reach[action]:
            falling.setdefault(seat, []).append(action)
    threats, strengthening = {}, [action for action in pending if "empower" in action.ability.does]
    for action in pending:
        on_actor = falling.get(action.actor, ()) if action.carried else ()
        found = [other for other in on_actor if _can_affect(other, action, (StopEffect, RedirectEffect, EmpowerEffect))]
        ways = (FailEffect,) if "swap" in action.ability.does else (FailEffect, SwapEffect)
        for seat in reach[action] if action.target is not None else ():
            found += [other for other in falling[seat] if _can_affect(other, action, ways)]
        threats[action] = found + [other for other in strengthening if _may_spare(board, other, action, reach)]
    return threats


def _may_spare(board: Board, strength: Action, mover: Action, reach: dict[Action, set[int]]) -> bool:
    """Whether a strengthening action may still make an action immovable that the mover would move."""
    if strength is mover:
        return False
    aims = {action.target for seat in reach[strength] for action in board.by_actor.get(seat, ())}
    swapped = "swap" in mover.ability.does and not reach[mover].isdisjoint(aims)
    return swapped or ("redirect" in mover.ability.does and not reach[mover].isdisjoint(reach[strength]))


def _can_affect(threat: Action, action: Action, ways: tuple[type[Interference], ...]) -> bool:
    return threat is not action and any(isinstance(e, ways) and e.catches(action) for e in threat.ability.effects)


def _reach(board: Board, pending: list[Action]) -> dict[Action, set[int]]:
    """The seats that each action could yet fall on, given the moves that are still to come."""
    reach = {action: {action.aim} for action in pending}
    for action in pending:
        for own in action.ability.effects:
            if own.on and isinstance(own, Interference):
                reach[action].update(select(board.scene(action), own.on, own.but))
    swaps = [action for action in pending if "swap" in action.ability.does and action.second is not None]
    redirects = [action for action in pending if "redirect" in action.ability.does]
    for swap in swaps:
        reach[swap].add(swap.second or 0)
    destinations = {action: {action.second or 0} for action in redirects}
    size = 0
    while (swaps or redirects) and size != (size := sum(map(len, (*reach.values(), *destinations.values())))):
        for action in pending:
            for mover in redirects:
                if mover is not action and action.actor in reach[mover]:
                    destinations.get(action, reach[action]).update(destinations[mover])
            for swap in swaps if action not in swaps else ():
                if reach[action] & reach[swap]:
                    reach[action] |= reach[swap]
    return reach
