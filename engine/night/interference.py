"""Settle the actions that stop or move others: first whatever nothing else can change."""

from __future__ import annotations

from engine.conditions import select
from engine.night.action import Action
from engine.night.board import Board
from engine.rule import INTERFERING


def settle(board: Board, wave: list[Action]) -> None:
    pending = [action for action in wave if action.ability.interferes and not action.overdue]
    while pending := [action for action in pending if not action.outcome]:
        # One that is stopped may yet be made unstoppable.
        if not any("empower" in action.ability.does for action in pending):
            pending = [action for action in pending if board.is_free(action)]
        ready = [a for a in (_next(board, pending) if len(pending) > 1 else pending) if board.may_act(a)]
        for action in ready:
            board.carry_out(action)
        board.apply(ready, "interfere")


def _next(board: Board, pending: list[Action]) -> list[Action]:
    threats = _threats(board, pending)
    if safe := [action for action in pending if not threats[action]]:
        return safe
    # Only loops are left. In each one that nothing outside it can touch, the earliest step acts as sent.
    upstream = {action: _upstream(action, threats) for action in pending}
    earliest = [
        action
        for action in pending
        if all(action in upstream[other] and action.step <= other.step for other in upstream[action])
    ]
    # Without the later steps, what is left of a loop may be a plain chain.
    return _next(board, earliest) if 1 < len(earliest) < len(pending) else earliest


def _upstream(action: Action, threats: dict[Action, list[Action]]) -> set[Action]:
    found: set[Action] = set()
    frontier = [action]
    while frontier:
        fresh = [threat for threat in threats[frontier.pop()] if threat not in found]
        found.update(fresh)
        frontier += fresh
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
        found = [other for other in on_actor if _bears(other, action, ("stop", "redirect", "empower"))]
        ways = ("fail",) if "swap" in action.ability.does else ("fail", "swap")
        for seat in reach[action] if action.target is not None else ():
            found += [other for other in falling[seat] if _bears(other, action, ways)]
        threats[action] = found + [other for other in strengthening if _may_spare(board, other, action, reach)]
    return threats


def _may_spare(board: Board, strength: Action, mover: Action, reach: dict[Action, set[int]]) -> bool:
    """Whether one action may yet make immovable what another would move."""
    if strength is mover:
        return False
    aims = {action.target for seat in reach[strength] for action in board.by_actor.get(seat, ())}
    swapped = "swap" in mover.ability.does and not reach[mover].isdisjoint(aims)
    return swapped or ("redirect" in mover.ability.does and not reach[mover].isdisjoint(reach[strength]))


def _bears(threat: Action, action: Action, ways: tuple[str, ...]) -> bool:
    return threat is not action and any(e.do in ways and action.yields_to(e) for e in threat.ability.effects)


def _reach(board: Board, pending: list[Action]) -> dict[Action, set[int]]:
    """The seats that each action could yet fall on, given the moves that are still to come."""
    reach = {action: {action.aim} for action in pending}
    for action in pending:
        for effect in (effect for effect in action.ability.effects if effect.on and effect.do in INTERFERING):
            reach[action].update(select(board.scene(action), effect.on, effect.but))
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
