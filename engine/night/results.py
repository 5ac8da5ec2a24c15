"""What players learn from a round. Only those who hold their seat from its start to its end learn anything."""

from __future__ import annotations

from engine.effects import STAGES
from engine.events import Event
from engine.night.action import Action
from engine.night.board import Board


def results(board: Board) -> list[Event]:
    """Sorted by what they say, so that their order betrays nothing of who acted."""
    for action in board.actions:
        if action.acted and action.ability.hint:
            board.told.append(Event("hint", text=action.ability.hint))
        if STAGES["inform"].isdisjoint(action.ability.does) or action.overdue:
            continue
        if action.order and (action.failed or not action.acted) and _asks(action):
            place, named = board.next_answer(action), action.named(board.state)
            board.told.append(
                Event("no_result", "seats", (action.actor,), second=named, verb=action.verb, number=place)
            )
        if action.acted and action.target is None and action.ability.by_role:
            board.told.append(_spy_on_role(board, action))
        elif action.acted:
            board.apply([action], "inform")
    gone = board.gone
    heard = {e for e in board.told if not e.seats or e.seats[0] not in gone or e.kind == "message"}
    return sorted(heard, key=_place) if len(heard) > 1 else list(heard)


def _place(e: Event) -> tuple[object, ...]:
    return e.kind == "alert", e.verb, e.kind != "learned_role", e.kind == "answered" and e.number, e


def _asks(action: Action) -> bool:
    asking = ("inspect", "guess", "intercept")
    return any(e.do in asking and "actor" in e.to and e.upon == "success" for e in action.ability.effects)


def _spy_on_role(board: Board, action: Action) -> Event:
    state = board.state
    aims = {aim for seat in state.in_play if state.seats[seat].role == action.role for aim in board.aims(seat)}
    names, place = tuple(state.name(seat) for seat in sorted(aims)), board.next_answer(action)
    role = action.role or ""
    return Event("learned_by_role", "seats", (action.actor,), verb=action.verb, role=role, names=names, number=place)
