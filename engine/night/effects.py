"""The order in which a wave's effects take hold: marks, then kills, all at once, then deaths, then changes."""

from __future__ import annotations

from dataclasses import replace

from engine.conditions import holds
from engine.night.action import Action
from engine.night.board import Board


def take_hold(board: Board, wave: list[Action]) -> None:
    acting = [a for a in wave if a.acted or (not a.outcome and not a.waits and board.may_act(a))]
    group = [action for action in acting if action.order and action.order.group and not action.acted]
    for action in acting:
        if not action.acted and action not in group:
            board.carry_out(action)
    for trigger in [action for action in wave if action.waits]:
        acting += _set_off(board, trigger, _visitors(board, trigger))
    board.apply([action for action in acting if action not in group], "mark")
    for action in group:
        _carry_or_foil(board, action)
    acting = [action for action in acting if action.acted]
    board.apply([action for action in group if action.acted], "mark")
    board.apply(acting, "kill")
    while dying := [trigger for trigger in board.triggers if trigger.actor in board.killed]:
        board.triggers = [trigger for trigger in board.triggers if trigger not in dying]
        killers = {t: [kill.actor for kill in board.killed[t.actor] if kill.carried] for t in dying}
        revenge = [action for trigger in dying for action in _set_off(board, trigger, killers[trigger])]
        board.apply(revenge, "mark")
        board.apply(revenge, "kill")
        acting += revenge
    # An earlier wave's action may be waiting for one of this wave's kills.
    board.apply([action for action in board.actions if action.acted], "die")
    board.apply(acting, "change")
    board.gone.update(board.killed, board.dying, board.replaced)


def _visitors(board: Board, trigger: Action) -> list[int]:
    """The second player of a pair is visited, but not targeted."""
    seat, reach = trigger.actor, 2 if trigger.ability.trigger == "visited" else 1
    return [
        actor
        for actor, actions in board.by_actor.items()
        if actor != seat
        and any(seat in a.visits[:reach] and (a.acted or (not a.outcome and board.may_act(a))) for a in actions)
    ]


def _set_off(board: Board, trigger: Action, seats: list[int]) -> list[Action]:
    shots, test = board.shots_left(trigger.actor, trigger.key), trigger.ability.if_
    # A delayed kill's sender may be long gone.
    actions = [replace(trigger, target=seat) for seat in dict.fromkeys(seats) if board.state.seats[seat].in_play]
    actions = [action for action in actions if not test or holds(board.scene(action), test)][:shots]
    for action in actions:
        board.carry_out(action)
        board.spend(action)
        if "kill" in action.ability.does:
            board.credit(action, "attack", action.target)
    board.actions += actions
    return actions


def _carry_or_foil(board: Board, action: Action) -> None:
    foils = board.lying("foil", action.actor) if action.carried else ()
    if not foils:
        board.carry_out(action)
        return
    action.outcome, action.by = "foiled", tuple(foil.action.actor for foil in foils)
    for foil in foils:
        foil.action.outcome = "worked"
        board.credit(foil.action, "foil", action.actor)
        board.announce(foil.action, foil.effect)
