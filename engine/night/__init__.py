"""Play a round of actions: above all a night, but also a twilight, or an act that does not wait.

Actions run in waves. Chronologically each step is a wave; by precedence the whole round is one.
In a wave, whatever stops or moves other actions is settled first (`interference`), then the rest
takes hold (`effects`). What players learn is worked out last (`results`).
"""

from __future__ import annotations

from itertools import groupby

from engine.chance import Chance
from engine.events import Event
from engine.night.aftermath import conclude
from engine.night.board import Board
from engine.night.dawn import dawn
from engine.night.effects import take_hold
from engine.night.interference import settle
from engine.orders import Page
from engine.setup import Setup
from engine.state import State


def resolve_night(setup: Setup, state: State, page: Page, chance: Chance | None = None) -> tuple[State, list[Event]]:
    chance = chance or Chance(0)
    board = _play(Board(setup, state, page, chance, whole=True))
    # A group action without a carrier fails if the whole group is stopped, even at a later step.
    # Playing the night once with it first shows which of those stops would survive it.
    halted = {
        action.order: stoppers
        for action in board.actions
        if action.outcome == "done"
        and not action.carried
        and action.order
        and (stoppers := board.group_stopped(action))
    }
    if halted:
        board = _play(Board(setup, state, page, chance, whole=True, halted=halted))
    return dawn(board)


def resolve_moment(
    setup: Setup, state: State, page: Page, chance: Chance, *, midway: bool = False
) -> tuple[State, list[Event]]:
    """A twilight's orders, or `midway` through a phase, one that acts at once."""
    return conclude(_play(Board(setup, state, page, chance)), midway=midway)


def _play(board: Board) -> Board:
    if board.setup.rules.resolution == "chronological":
        waves = [list(wave) for _, wave in groupby(board.actions, lambda action: action.step)]
    else:
        waves = [list(board.actions)]
    for board.wave, wave in enumerate(waves):
        settle(board, wave)
        take_hold(board, wave)
    return board
