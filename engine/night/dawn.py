"""What a night leaves for the day, beside what any round does."""

from __future__ import annotations

from engine.events import Event
from engine.night.aftermath import conclude
from engine.night.board import Board
from engine.orders import own_verbs
from engine.state import State


def dawn(board: Board) -> tuple[State, list[Event]]:
    dusk = board.state
    for action in board.actions:
        if action.moved_by and action.was_moved:
            board.credit(action.moved_by, "move", action.actor)
    board.apply([a for a in board.actions if a.acted and a.actor not in board.replaced], "vote")
    state, events = conclude(board)
    delayed = [due for due in dusk.delayed if due.night > board.number and not board.lying("cure", due.target or 0)]
    for seat, bans in sorted(board.bans.items()):
        if not board.is_dying(seat) and (felt := tuple(sorted(bans - {"leave"}))):
            events.append(Event("restricted", "seats", (seat,), names=felt))
    return state.but(
        delayed=(*delayed, *board.delayed),
        stood=(*dusk.stood, {seat: verbs for seat, orders in board.page.items() if (verbs := own_verbs(orders))}),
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
