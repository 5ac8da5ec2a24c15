"""Effects on a day's votes. All but the one that ends the day are secret, and take hold at the count."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.effects.registry import effect
from engine.events import Event
from engine.rule import Effect
from engine.state import Change

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board


@effect("weight", "vote", ("night", "count", "standing"), "number")
def _weight(board: Board, action: Action, effect: Effect, seat: int) -> None:
    ordered = action.order.number if action.order else None
    board.weights[seat] = (ordered or 0) if effect.number is None else effect.number
    if action.ability.standing and seat in board.cast:
        board.spend(action)


@effect("votes", "vote", ("count", "standing"), "number", needs="number")
def _votes(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.extra[seat] = board.extra.get(seat, 0) + (effect.number or 0)
    if action.ability.standing:
        board.spend(action)


@effect("change", "vote", ("count",), forms=("P to Q",), tone="hinder", deeds="move")
def _change(board: Board, action: Action, effect: Effect, seat: int) -> None:
    earlier = board.changers.get(seat)
    if seat in board.cast and not (earlier and earlier.ability.priority > action.ability.priority):
        board.changers[seat] = action


@effect("pardon", "vote", ("count", "standing"), "announce", tone="help")
def _pardon(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.lay(action, effect, seat)


@effect("elect", "vote", ("count",), "announce status lasts", needs="status", forms=("P",), aimed=False)
def _elect(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """The first ballot for the one who is named most settles it."""
    ballots = [a for a in board.actions if a.acted and effect in a.ability.effects and board.applies(a, effect)]
    named = [ballot.aim for ballot in ballots]
    if action is max(ballots, key=lambda ballot: (named.count(ballot.aim), board.lot("election", ballot.aim))):
        board.changes.append(Change("give", seat, seat, effect.status or "", lasts=effect.lasts))
        board.announce(action, effect, seat)


@effect("adjourn", "inform", ("moment",), aimed=False)
def _adjourn(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """`engine/book.py` closes the day upon this."""
    board.told.append(Event("adjourned"))
