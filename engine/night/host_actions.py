"""Play what the host has added to a phase. Players are told of it as of anything else that happens in that phase."""

from engine import counters
from engine.board import Action, Board
from engine.chance import Chance
from engine.effects.interference import stop_absolutely
from engine.events import Event
from engine.night.actions import open_board
from engine.night.aftermath import UNNAMED, Deaths, conclude
from engine.rule import Ability
from engine.setup import Setup
from engine.state import THE_HOST, State


def _action(target: int, label: str = "") -> Action:
    """An action of the host's. Nobody carries it, so nothing sees it or strikes back at it."""
    return Action(THE_HOST, "", Ability(label=label), 0, frozenset(), target, (), carried=False)


def interfere(board: Board) -> Board:
    """Block and redirect before the night's first action. Nothing gets past this, or moves those actions again."""
    for block in board.state.by_host("block"):
        stop_absolutely(board, _action(block.seat), block.seat)
    for move in board.state.by_host("redirect"):
        for action in (own for own in board.by_actor.get(move.seat, ()) if own.target is not None):
            action.moved_by, action.beats = _action(move.seat), (*action.beats, "move")
            if "retargets" in action.ability.traits:
                action.second = move.second
            else:
                action.target = move.second
    return board


def strike(board: Board) -> None:
    """Add the host's kills to the night's. Only the host's own `protect` stops one."""
    protected = [own.seat for own in board.state.by_host("protect")]
    for kill in board.state.by_host("kill"):
        if kill.seat in board.state.in_play and kill.seat not in protected:
            board.killed.setdefault(kill.seat, []).append(_action(kill.seat, kill.text or UNNAMED))


def settle(setup: Setup, state: State, chance: Chance) -> tuple[State, list[Event]]:
    """Once the phase's own actions are over, change the counters. Outside a night, this is also when kills land."""
    for own in state.by_host("add"):
        key = counters.key_of(setup, state, own.seat, own.text)
        state = state.but(counts=counters.added(setup, state.counts, key, own.number))
    kills = [own for own in state.by_host("kill") if own.seat in state.in_play and not state.phase.is_night]
    if not kills:
        return state, []
    return conclude(open_board(setup, state, {}, chance), Deaths({own.seat: (own.text or UNNAMED,) for own in kills}))


def told(before: State, after: State) -> list[Event]:
    """What the host tells players with the result, a line apiece. The dead read it too, but no backup who comes in."""
    kept = (own for own in before.by_host("tell") if before.name(own.seat) == after.name(own.seat))
    lines = ((own.seat, line.strip()) for own in kept for line in own.text.splitlines())
    return [Event("told", "seats", (seat,), text=line) for seat, line in lines if line]
