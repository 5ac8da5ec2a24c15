"""Commands that move a game through time."""

import math

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import discount_pause
from mailbot.hosting.clock import later, length_of, on_the_hour
from mailbot.hosting.closing import close_phase
from mailbot.hosting.deadlines import move_deadline
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.talk import rooms_waiting
from mailbot.model.answers import Closed
from mailbot.model.desk import Approve, Deadline, End, Extend, Pause, Resolve, Resume
from mailbot.model.notices import CalledOff
from mailbot.model.records import Game

_FURTHEST = 366 * 86_400


def _forget_the_future(game: Game, now: int) -> None:
    """The phase was opened by a clock that ran ahead, and has been set right since."""
    timer = game.timer
    timer.opened, timer.previous_opened, timer.relayed = now, min(timer.previous_opened, now), {}
    timer.alarms |= {room: min(timer.alarms[room], now) for room in rooms_waiting(game)}
    for person in game.people:
        person.last_order = min(person.last_order, now)


def check_open(at: Sitting, phase: str, *, to_close: bool = False) -> None:
    """A command that was meant for one phase must not move the next."""
    state, timer = at.game.state, at.game.timer
    if phase not in ("", str(state.phase)):
        raise Refused(Refusal("other_phase_open", name=phase, names=(str(state.phase),)))
    if timer.opened > at.unit.now:
        _forget_the_future(at.game, int(at.unit.now))
    elif not phase and state.turn and at.arrived < timer.opened:
        raise Refused(Refusal("phase_gone", name=str(state.last_phase(at.game.setup))))
    if (timer.forced or at.game.book.hammered) and not to_close:
        raise Refused(Refusal("closing", name=str(state.phase)))


def _check_no_verdict(game: Game) -> None:
    if game.state.verdict is not None:
        raise Refused(Refusal("closing", name=str(game.state.phase)))


@obey.register
def _pause(command: Pause, at: Sitting) -> None:
    timer = at.game.timer
    _check_no_verdict(at.game)
    if timer.paused is not None:
        raise Refused(Refusal("already_paused"))
    timer.paused = min(at.arrived, timer.deadline)
    move_deadline(at.unit, at.game, timer.deadline, "paused")


@obey.register
def _resume(command: Resume, at: Sitting) -> None:
    game, timer = at.game, at.game.timer
    _check_no_verdict(game)
    if timer.paused is None:
        raise Refused(Refusal("not_paused"))
    # The time that was left, but enough for people to see that the game is back.
    left = max(timer.deadline - timer.paused, length_of(game.clock, game.state.phase) // 4)
    if game.clock.ends_at != "any":
        left = left * 3 // 4  # or a minute's pause would cost a day
    discount_pause(game, int(at.unit.now))
    timer.paused, earliest = None, math.ceil(at.unit.now) + left
    move_deadline(
        at.unit, game, timer.deadline if timer.deadline >= earliest else on_the_hour(game.clock, earliest), "resumed"
    )


@obey.register
def _extend(command: Extend, at: Sitting) -> None:
    check_open(at, command.phase)
    timer = at.game.timer
    start = timer.deadline if timer.paused else max(timer.deadline, int(at.unit.now))
    move_deadline(at.unit, at.game, later(at.game.clock, start, command.length), "host")


@obey.register
def _deadline(command: Deadline, at: Sitting) -> None:
    deadline = command.time
    if not 0 < deadline - at.unit.now <= _FURTHEST:
        raise Refused(Refusal("past_time" if deadline <= at.unit.now else "far_time", name=at.game.clock.timezone))
    check_open(at, "")
    discount_pause(at.game, int(at.unit.now))
    at.game.timer.paused = None
    move_deadline(at.unit, at.game, deadline, "host")
    at.game.timer.chosen = True


@obey.register
def _resolve(command: Resolve | Approve, at: Sitting) -> Closed:
    """The worker closes it, once it has read every channel, so that no order which came before is lost."""
    timer = at.game.timer
    check_open(at, command.phase, to_close=True)
    if isinstance(command, Approve) and not timer.held:
        raise Refused(Refusal("not_held", name=command.phase))
    if timer.held and at.veiled:
        raise Refused(Refusal("held_for_a_cohost", name=command.phase))
    timer.forced, timer.closed = True, timer.closed or at.arrived + 1
    return Closed(command.phase, timer.paused is not None, unseen=bool(at.game.hosting.approve) and not timer.held)


@obey.register
def _end(command: End, at: Sitting) -> None:
    game, book = at.game, at.game.book
    apply_ruling(game, command)
    if game.state.seats:
        game.book = book  # kept for the record, and for an undo
        close_phase(at.unit, game)
    else:
        at.unit.tell_all(game, CalledOff())
