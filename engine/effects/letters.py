"""Effects that send, intercept and forge messages."""

from engine.board import Action, Board
from engine.effects.base import Behaviour, effect
from engine.events import Event


def _aimed_at(board: Board, do: str, addressee: str | None) -> list[Action]:
    """The actions whose effect of this name applies, and whose order named this role."""
    acting = (a for a in board.actions if a.acted and do in a.ability.does and a.role == addressee)
    return [a for a in acting if any(e.do == do and board.applies(a, e) for e in a.ability.effects)]


@effect(
    "message", "inform", "night moment", forms=("N: text", "P: text"), aimed=False, deeds="message unread_message",
    traits="delivers",
)  # fmt: skip
class MessageEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        """A message to a role is signed with the sender's role. A message to a player is not signed."""
        state, addressee = board.state, action.role
        text = action.order.text or "" if action.order else ""
        readers, forgers = (_aimed_at(board, do, addressee) if addressee else [] for do in ("intercept", "forge"))
        for other in readers + forgers:
            other.outcome = "worked"
            action.outcome, action.by = "forged" if forgers else "read", (*action.by, other.actor)
        board.told += [Event("intercepted", "seats", (r.actor,), role=addressee or "", text=text) for r in readers]
        if forgers and (forgery := max(forgers, key=lambda other: other.ability.priority).order):
            text = forgery.text or ""
        holders = [i for i in state.in_play if state.seats[i].holds(addressee)] if addressee else [seat]
        if not (holders := [holder for holder in holders if not board.is_dying(holder)]):
            action.outcome = "undelivered"
        for holder in holders:
            signed = state.seats[action.actor].role if addressee else ""
            board.told.append(Event("message", "seats", (holder,), role=signed, text=text))
            if not forgers:
                board.credit(action, "message", holder)
            if not forgers and not readers:
                board.credit(action, "unread_message", holder)


@effect("intercept", "inform", "night", forms=("N",), aimed=False, tone="learn", kind="investigate")
class InterceptEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        if not _aimed_at(board, "message", action.role):
            board.told.append(Event("nothing_intercepted", "seats", (action.actor,), role=action.role or ""))


@effect("forge", "inform", "night", forms=("N: text",), aimed=False, tone="hinder", traits="contested")
class ForgeEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        """The forgery is picked up when the message that it replaces is delivered."""
