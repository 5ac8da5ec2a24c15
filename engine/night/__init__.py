"""Play a round of actions: usually a night, but also a twilight, or an order that acts at once.

Actions run in waves. Chronologically each step is a wave; by precedence the whole round is one. In a wave, the actions
that stop or move others are settled first, and then the rest take effect. What players learn is worked out last.
"""

from dataclasses import replace
from itertools import groupby

from engine.board import Action, Board
from engine.chance import Chance
from engine.conditions import holds
from engine.effects.harm import is_foiled, still_delayed
from engine.effects.interference import group_stopped, next_to_act
from engine.events import Event
from engine.night import host_actions
from engine.night.actions import apply, carry_out, is_free, may_act, open_board
from engine.night.aftermath import conclude
from engine.orders import Page, own_verbs
from engine.setup import Setup
from engine.state import THE_HOST, State


def resolve_night(setup: Setup, state: State, page: Page, chance: Chance) -> tuple[State, list[Event]]:
    board = _play(host_actions.interfere(open_board(setup, state, page, chance, whole=True)), whole=True)
    # A group action without a carrier fails if the whole group is stopped, even at a later step.
    # Play the night once with that action, to see which of those stops still happen.
    uncarried = [action for action in board.actions if action.outcome == "done" and not action.carried]
    halted = {a.order: stoppers for a in uncarried if a.order and (stoppers := group_stopped(board, a))}
    if halted:
        board = host_actions.interfere(open_board(setup, state, page, chance, whole=True))
        board.halted = halted
        _play(board, whole=True)
    return _dawn(board)


def resolve_moment(
    setup: Setup, state: State, page: Page, chance: Chance, *, midway: bool = False
) -> tuple[State, list[Event]]:
    """Resolve a twilight's orders or, `midway` through a phase, one order that acts at once."""
    return conclude(_play(open_board(setup, state, page, chance)), midway=midway)


def _play(board: Board, *, whole: bool = False) -> Board:
    if board.setup.rules.resolution == "chronological":
        waves = [list(wave) for _, wave in groupby(board.actions, lambda action: action.step)] or [[]]
    else:
        waves = [list(board.actions)]
    for number, wave in enumerate(waves):
        board.wave = number
        _settle(board, wave)
        _take_effect(board, wave, ends_the_night=whole and wave is waves[-1])
    return board


def _settle(board: Board, wave: list[Action]) -> None:
    """Carry out the actions that stop or move others."""
    pending = [action for action in wave if "interfere" in action.ability.stages and not action.overdue]
    while pending := [action for action in pending if not action.outcome]:
        # An action that is stopped may yet be made unstoppable.
        if not any("strengthens" in action.ability.traits for action in pending):
            pending = [action for action in pending if is_free(board, action)]
        ready = [a for a in (next_to_act(board, pending) if len(pending) > 1 else pending) if may_act(board, a)]
        for action in ready:
            carry_out(board, action)
        apply(board, ready, "interfere")


def _take_effect(board: Board, wave: list[Action], *, ends_the_night: bool) -> None:
    """Apply a wave's other effects: first those that stay on a seat, then all kills, other deaths, and changes."""
    acting = [a for a in wave if a.acted or (not a.outcome and not a.waits and may_act(board, a))]
    group = [action for action in acting if action.order and action.order.group and not action.acted]
    for action in acting:
        if not action.acted and action not in group:
            carry_out(board, action)
    for trigger in [action for action in wave if action.waits]:
        acting += _set_off(board, trigger, _visitors(board, trigger))
    apply(board, [action for action in acting if action not in group], "mark")
    for action in group:
        if not is_foiled(board, action):
            carry_out(board, action)
    acting = [action for action in acting if action.acted]
    apply(board, [action for action in group if action.acted], "mark")
    apply(board, acting, "kill")
    if ends_the_night:
        host_actions.strike(board)
    while dying := [trigger for trigger in board.triggers if trigger.actor in board.killed]:
        board.triggers = [trigger for trigger in board.triggers if trigger not in dying]
        killers = {t: [kill.actor for kill in board.killed[t.actor] if kill.carried] for t in dying}
        revenge = [action for trigger in dying for action in _set_off(board, trigger, killers[trigger])]
        apply(board, revenge, "mark")
        apply(board, revenge, "kill")
        acting += revenge
    board.settled = board.wave
    # An earlier wave's action may be waiting for one of this wave's kills.
    apply(board, [action for action in board.actions if action.acted], "die")
    apply(board, acting, "change")
    board.gone.update(board.killed, board.dying, board.replaced)


def _visitors(board: Board, trigger: Action) -> list[int]:
    """The seats whose actions set a trigger off. The second player of a pair is visited, but not targeted."""
    seat, reach = trigger.actor, 2 if trigger.ability.trigger == "visited" else 1

    def arrives(action: Action) -> bool:
        return seat in action.visits[:reach] and (action.acted or (not action.outcome and may_act(board, action)))

    return [actor for actor, actions in board.by_actor.items() if actor != seat and any(map(arrives, actions))]


def _set_off(board: Board, trigger: Action, seats: list[int]) -> list[Action]:
    shots, test = board.shots_left(trigger.actor, trigger.key), trigger.ability.if_
    # A delayed kill's sender may be long gone.
    actions = [replace(trigger, target=seat) for seat in dict.fromkeys(seats) if board.state.seats[seat].in_play]
    actions = [action for action in actions if not test or holds(board.scene(action), test)][:shots]
    for action in actions:
        carry_out(board, action)
        board.spend(action)
        if "attacks" in action.ability.traits:
            board.credit(action, "attack", action.target)
    board.actions += actions
    return actions


def _dawn(board: Board) -> tuple[State, list[Event]]:
    """Conclude the night, and keep in the state what it leaves for the coming day and nights."""
    for action in board.actions:
        if action.moved_by and action.moved_by.actor != THE_HOST and action.was_moved:
            board.credit(action.moved_by, "move", action.actor)
    apply(board, [a for a in board.actions if a.acted and a.actor not in board.replaced], "vote")
    state, events = conclude(board)
    for seat, bans in sorted(board.bans.items()):
        if not board.is_dying(seat) and (felt := tuple(sorted(bans - {"leave"}))):
            events.append(Event("restricted", "seats", (seat,), names=felt))
    return state.but(
        delayed=still_delayed(board),
        stood=(*state.stood, {seat: verbs for seat, orders in board.page.items() if (verbs := own_verbs(orders))}),
        restricted={seat: tuple(sorted(bans)) for seat, bans in board.bans.items()},
        weights=board.weights,
        leaving=_leavers(board, events),
    ), events


def _leavers(board: Board, events: list[Event]) -> tuple[int, ...]:
    if not board.setup.rules.leaving:
        return ()
    leavers = [s for s in sorted(board.page) if s not in board.gone and any(o.verb == "leave" for o in board.page[s])]
    held = [seat for seat in leavers if "leave" in (*board.bans.get(seat, ()), *board.kits[seat].bans)]
    events += [Event("leave_void" if seat in held else "leaving", "seats", (seat,)) for seat in leavers]
    return tuple(seat for seat in leavers if seat not in held)
