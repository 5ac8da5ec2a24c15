"""Messages, and what can befall them on their way."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.effects.registry import NIGHT, effect
from engine.events import Event
from engine.rule import Effect

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board


def _about(board: Board, do: str, addressee: str | None) -> list[Action]:
    """The actions of one kind that took effect, and named this role."""
    acting = (a for a in board.actions if a.acted and do in a.ability.does and a.role == addressee)
    return [a for a in acting if any(e.do == do and board.applies(a, e) for e in a.ability.effects)]


@effect(
    "message", "inform", ("night", "moment"), forms=("N: text", "P: text"), aimed=False, deeds="message unread_message"
)
def _message(board: Board, message: Action, effect: Effect, seat: int) -> None:
    """One to a role is signed with the sender's. One to a player is not signed."""
    state, addressee = board.state, message.role
    text = message.order.text or "" if message.order else ""
    readers, forgers = (_about(board, do, addressee) if addressee else [] for do in ("intercept", "forge"))
    for action in readers + forgers:
        action.outcome = "worked"
        message.outcome, message.by = "forged" if forgers else "read", (*message.by, action.actor)
    board.told += [Event("intercepted", "seats", (r.actor,), role=addressee or "", text=text) for r in readers]
    if forgers and (forgery := max(forgers, key=lambda action: action.ability.priority).order):
        text = forgery.text or ""
    holders = [i for i in state.in_play if state.seats[i].holds(addressee)] if addressee else [seat]
    if not (holders := [holder for holder in holders if not board.is_dying(holder)]):
        message.outcome = "undelivered"
    for holder in holders:
        signed = state.seats[message.actor].role if addressee else ""
        board.told.append(Event("message", "seats", (holder,), role=signed, text=text))
        if not forgers:
            board.credit(message, "message", holder)
        if not forgers and not readers:
            board.credit(message, "unread_message", holder)


@effect("intercept", "inform", NIGHT, forms=("N",), aimed=False, tone="learn")
def _intercept(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if not _about(board, "message", action.role):
        board.told.append(Event("nothing_intercepted", "seats", (action.actor,), role=action.role or ""))


@effect("forge", "inform", NIGHT, forms=("N: text",), aimed=False, tone="hinder")
def _forge(board: Board, action: Action, effect: Effect, seat: int) -> None:
    """The message that it replaces finds it."""
