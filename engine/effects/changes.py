"""Effects that change what a seat is or has. `engine/changes.py` brings them about, as the phase ends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.effects.harm import is_protected
from engine.effects.registry import ANY_TIME, NIGHT, effect
from engine.events import Event
from engine.rule import Effect
from engine.state import Change

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board


@effect("recruit", "change", ANY_TIME, "as_role as_faction pierces", tone="harm", deeds="recruit")
def _recruit(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if not is_protected(board, action, effect, seat):
        faction = effect.as_faction or board.state.seats[action.actor].faction
        board.changes.append(Change("recruit", seat, action.actor, effect.as_role or "", faction))


@effect("become", "change", ANY_TIME, "as_role as_faction")
def _become(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """A role that is chosen brings its own faction."""
    role = effect.as_role or action.role or ""
    faction = effect.as_faction or ("" if effect.as_role else board.setup.roles[role].faction)
    board.changes.append(Change("become", seat, action.actor, role, faction))


@effect("give", "change", ANY_TIME, "announce status abilities as_role lasts", needs="status abilities", tone="help")
def _give(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if effect.status:
        linked = action.target if seat == action.actor else action.actor
        board.changes.append(Change("give", seat, action.actor, effect.status, linked=linked, lasts=effect.lasts))
    else:
        board.bequests.append((seat, effect))
    board.announce(action, effect, seat)


@effect("take", "change", ANY_TIME, "announce status", needs="status", tone="help")
def _take(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if any(mark.name == effect.status for mark in board.state.seats[seat].marks):
        board.changes.append(Change("take", seat, action.actor, effect.status or ""))
        board.announce(action, effect, seat)


@effect("copy", "change", ANY_TIME, "lasts")
def _copy(board: Board, action: Action, effect: Effect, seat: int) -> None:
    model = board.state.seats[seat]
    for role in (model.role, *(mark.name for mark in model.marks if mark.name in board.setup.roles)):
        board.changes.append(Change("copy", action.actor, action.actor, role, linked=seat, lasts=effect.lasts))


@effect("join", "change", ANY_TIME, "group", needs="group")
def _join(board: Board, action: Action, effect: Effect, seat: int) -> None:
    group = effect.group or ""
    own = f"#{action.actor}" if board.setup.group(group).own else ""
    board.changes.append(Change("join", seat, action.actor, group + own))


@effect("queue", "mark", NIGHT, forms=("number",), aimed=False)
def _queue(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.queue[seat] = action.order.number or 0 if action.order else 0


@effect("claim", "change", NIGHT, "pools", needs="pools", forms=("N",), aimed=False)
def _claim(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """The first in the queue to name a role of a pool gets it. A number that fewer have chosen goes before a lower."""
    pool, numbers = next(pool for pool in effect.pools if action.role in pool), list(board.queue.values())

    def place(rival: Action) -> tuple[bool, int, int, int]:
        number = board.queue.get(rival.actor, -1)
        return number < 0, numbers.count(number), number, board.lot("queue", rival.actor)

    rivals = [a for a in board.actions if a.acted and "claim" in a.ability.does and a.role in pool]
    if min(rivals, key=place) is action:
        board.changes.append(Change("become", seat, seat, action.role or ""))
    else:
        action.outcome = "missed"
        board.told.append(Event("unclaimed", "seats", (seat,), role=action.role or ""))
