"""Effects that take a player out of the game, and what stands in their way."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.conditions import select
from engine.effects.registry import ANY_TIME, NIGHT, Hold, effect
from engine.events import Event
from engine.rule import Effect
from engine.state import Use

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board


@effect("kill", "kill", ("night", "moment"), "announce pierces after", tone="harm", deeds="kill attack")
def _kill(board: Board, action: Action, effect: Effect, victim: int) -> None:
    if (victim in board.gone and victim in board.killed) or not board.state.seats[victim].in_play:
        action.outcome = "already_dead"
        return
    if action.overdue:
        if cures := board.lying("cure", victim):
            action.outcome, action.by = "cured", (cures[-1].action.actor,)
            board.credit(cures[-1].action, "save", victim)
            return
    elif board.holds and (victim := _get_through(board, action, effect, victim)) < 0:
        return
    elif effect.after:
        board.delayed.append(Use(action.actor, action.key, board.number + effect.after, victim))
        board.announce(action, effect, victim)
        return
    other = stand_in(board, victim, action.labels) if board.holds else victim
    if other != victim and (victim := _get_through(board, action, effect, other)) < 0:
        return
    board.killed.setdefault(victim, []).append(action)
    board.credit(action, "kill", victim)


@effect("die", "die", ANY_TIME, tone="harm")
def _die(board: Board, action: Action, effect: Effect, victim: int) -> None:
    """It is no kill, and nothing stops it."""
    if board.state.seats[victim].in_play and victim not in board.killed:
        board.dying.setdefault(victim, action)


@effect("replace", "change", NIGHT, "pierces", tone="harm", deeds="replace")
def _replace(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if is_protected(board, action, effect, seat):
        return
    if board.is_dying(seat) or not board.state.seats[seat].in_play:
        action.outcome = "already_dead"
    elif seat not in board.replaced and len(board.replaced) >= len(board.state.backups):
        action.outcome = "no_backup"
    else:
        board.replaced[seat] = action
        board.credit(action, "replace", seat)


def stand_in(board: Board, victim: int, labels: frozenset[str]) -> int:
    """Whom a death takes that would take the victim."""
    for hold in board.lying("substitute", victim):
        others = select(board.scene(hold.action), hold.effect.instead)
        others = [seat for seat in others if seat != victim and board.state.seats[seat].in_play]
        others = [seat for seat in board.in_order(hold.action, hold.effect.instead, others) if seat not in board.killed]
        if others and hold.effect.meets(labels):
            board.wear(hold)
            board.noted.append(Event("stood_in", "host", (), board.state.name(others[0]), board.state.name(victim)))
            return others[0]
    return victim


def is_protected(board: Board, action: Action, effect: Effect, seat: int) -> bool:
    """For what a protection stops without being spent on it."""
    if covers := _covers(board, action, _of(board, seat), _pierced(action, effect)):
        action.outcome, action.by = "protected", tuple(cover.action.actor for cover in covers)
    return bool(covers)


def _pierced(action: Action, effect: Effect) -> tuple[str, ...]:
    return ("all",) if "protection" in action.beats else effect.pierces + action.pierces


def _of(board: Board, seat: int) -> list[Hold]:
    return [*board.lying("protect", seat), *(hold for hold in board.lying("guard", seat) if not hold.effect.outgoing)]


def _covers(board: Board, action: Action, holds: list[Hold], pierces: tuple[str, ...]) -> list[Hold]:
    """The protections that get the credit for stopping a kill: those of the earliest step."""
    covers = [s for s in holds if s.action.ability.step not in pierces and s.effect.meets(action.labels)]
    if not covers or "all" in pierces:
        return []
    first = min(cover.action.step for cover in covers)
    covers = [cover for cover in covers if cover.action.step == first]
    endless = [cover for cover in covers if cover.effect.absorbs is None and cover.effect.do == "protect"]
    return endless or [min(covers, key=lambda cover: cover.action.rank)]


def _get_through(board: Board, action: Action, effect: Effect, victim: int) -> int:
    """Whom a kill hits once protections and guards have had their say, or -1."""
    pierces = _pierced(action, effect)
    decoys = [hold for hold in board.lying("guard", action.actor) if hold.effect.outgoing and action.carried]
    while covers := _covers(board, action, decoys, pierces) or _covers(board, action, _of(board, victim), pierces):
        if exposed := [hold for hold in board.lying("expose", victim) if hold.effect.meets(action.labels)]:
            board.wear(exposed[0])
            break
        for cover in covers:
            board.wear(cover)
            cover.action.outcome = "worked"
            board.credit(cover.action, "save", victim)
            board.announce(cover.action, cover.effect, victim)
        action.by, decoys = tuple(cover.action.actor for cover in covers), []
        if covers[0].effect.do == "protect":
            action.outcome = "protected"
            return -1
        action.outcome, victim = "guarded", covers[0].action.actor
    return victim
