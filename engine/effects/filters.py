"""Effects that bear on other actions, on deaths or on chats. Most lie on a seat until something meets them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.effects.registry import FILTER, NIGHT, effect
from engine.rule import Effect

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board


@effect("stop", "interfere", NIGHT, "announce actions spares absolute", tone="hinder", deeds="stop")
def _stop(board: Board, action: Action, effect: Effect, seat: int) -> None:
    _lay_and_announce(board, action, effect, seat)
    board.credit(action, "stop", seat)


@effect("cure", "mark", NIGHT, "announce", tone="help", deeds="save")
@effect("disguise", "mark", FILTER, "announce as_role as_faction against", needs="as_role as_faction")
def _lay_and_announce(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.lay(action, effect, seat)
    board.announce(action, effect, seat)


@effect("fail", "interfere", FILTER, "announce actions spares absolute", tone="hinder")
@effect("protect", "mark", NIGHT, "announce absorbs actions spares", tone="help", deeds="save")
@effect("guard", "mark", NIGHT, "announce absorbs actions spares outgoing", tone="help", deeds="save")
@effect("foil", "mark", NIGHT, "announce", forms=("P",), tone="help", deeds="foil")
@effect("expose", "mark", FILTER, "actions spares", tone="hinder")
@effect("substitute", "mark", FILTER, "instead actions spares", needs="instead", tone="help")
@effect("mask", "mark", ("standing",), "as_role instead", needs="as_role instead", aimed=False)
@effect("open", "mark", ("standing",), aimed=False)
@effect("close", "mark", ("standing",), aimed=False)
def _lay(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.lay(action, effect, seat)


@effect("empower", "interfere", FILTER, "beats pierces actions spares", needs="beats pierces", tone="help")
@effect("hide", "mark", FILTER, "actions spares", tone="help")
def _alter(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """A rule with shots spends one on each order that it alters, whatever comes of that."""
    left = board.shots_of(action)
    for other in (*board.actions, *board.triggers):
        if other.actor == seat and other.carried and other is not action and left and effect.meets(other.labels):
            other.beats, other.pierces = other.beats + effect.beats, other.pierces + effect.pierces
            other.hidden |= effect.do == "hide"
            if other.order and action.ability.standing:
                left -= 1
                board.spend(action)


@effect("redirect", "interfere", NIGHT, "announce actions spares", forms=("P to Q",), tone="hinder", deeds="move")
def _redirect(board: Board, mover: Action, effect: Effect, seat: int) -> None:
    board.announce(mover, effect, seat)
    for action in board.by_actor.get(seat, ()):
        outranked = action.moved_by and action.moved_by.ability.priority > mover.ability.priority
        if not action.outcome and action.target is not None and not outranked and action.yields_to(effect):
            action.moved_by = mover
            if "redirect" in action.ability.does:
                action.second = mover.second
            else:
                action.target = mover.second


@effect(
    "swap", "interfere", NIGHT, "announce actions spares", forms=("P and Q",), aimed=False, tone="hinder", deeds="move"
)
def _swap(board: Board, swap: Action, effect: Effect, seat: int) -> None:
    board.announce(swap, effect, seat)
    other = {swap.target: swap.second, swap.second: swap.target}
    for action in board.actions:
        movable = action.order and not action.outcome and "swap" not in action.ability.does
        if movable and action.target in other and action.yields_to(effect):
            action.target, action.moved_by = other[action.target], swap


@effect("restrict", "mark", NIGHT, "announce bans", needs="bans", tone="hinder")
def _restrict(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.bans.setdefault(seat, set()).update(effect.bans)
    board.announce(action, effect, seat)


@effect("nothing", "mark", ("night", "moment"), aimed=False)
def _nothing(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """For an order that only visits."""
