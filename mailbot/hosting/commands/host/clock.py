"""The host's commands that move a game through time."""

import math
from dataclasses import replace
from functools import partial
from typing import Annotated

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import discount_pause
from mailbot.hosting.clock import later, on_the_hour, phase_length
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.deadlines import move_deadline
from mailbot.hosting.talk import rooms_waiting
from mailbot.model.answers import Worded
from mailbot.model.commands import PHASE, Flag, Form, HostCommand, PhaseName
from mailbot.model.records import Game

_FURTHEST = 366 * 86_400
_form = partial(Form, topic="clock", secretless=True)


def _reset_future_times(game: Game, now: int) -> None:
    """Move times that lie in the future back to now. The system clock was ahead when the phase opened."""
    timer = game.timer
    timer.opened, timer.previous_opened, timer.relayed = now, min(timer.previous_opened, now), {}
    timer.alarms |= {room: min(timer.alarms[room], now) for room in rooms_waiting(game)}
    for person in game.people:
        person.last_order = min(person.last_order, now)


def check_open(context: HostContext, phase: str, *, to_close: bool = False) -> None:
    """Refuse a command that was meant for another phase, or that comes while this phase is closing."""
    state, timer = context.game.state, context.game.timer
    if phase not in ("", str(state.phase)):
        raise Refused(Refusal("other_phase_open", name=phase, names=(str(state.phase),)))
    if timer.opened > context.unit.now:
        _reset_future_times(context.game, int(context.unit.now))
    elif not phase and state.turn and context.at < timer.opened:
        raise Refused(Refusal("phase_gone", name=str(state.last_phase(context.game.setup))))
    if (timer.forced or context.game.book.hammered) and not to_close:
        raise Refused(Refusal("closing", name=str(state.phase)))


def _check_no_verdict(game: Game) -> None:
    if game.state.verdict is not None:
        raise Refused(Refusal("closing", name=str(game.state.phase)))


class Pause(HostCommand, form=_form("pause", "(?:the game)?", hints="freeze")):
    """Stop the clock."""


@handler
def _pause(command: Pause, context: HostContext) -> None:
    timer = context.game.timer
    _check_no_verdict(context.game)
    if timer.paused is not None:
        raise Refused(Refusal("already_paused"))
    timer.paused = min(context.at, timer.deadline)
    move_deadline(context.unit, context.game, timer.deadline, "paused")


class Resume(HostCommand, form=_form("resume", "(?:the game)?", synonyms="unpause", hints="restart unfreeze continue")):
    """Start the clock again."""


@handler
def _resume(command: Resume, context: HostContext) -> None:
    game, timer = context.game, context.game.timer
    _check_no_verdict(game)
    if timer.paused is None:
        raise Refused(Refusal("not_paused"))
    # Give back the time that was left, but at least enough for people to see that the game has resumed.
    left = max(timer.deadline - timer.paused, phase_length(game) // 4)
    if game.clock.ends_at != "any":
        left = left * 3 // 4  # otherwise, with a fixed hour, a minute's pause would move the deadline by a day
    discount_pause(game, int(context.unit.now))
    timer.paused, earliest = None, math.ceil(context.unit.now) + left
    deadline = timer.deadline if timer.deadline >= earliest else on_the_hour(game.clock, earliest)
    move_deadline(context.unit, game, deadline, "resumed")


_EXTEND = rf"(?:(?:{PHASE}|the deadline|the night|the day|the twilight|the pregame) )?(?:by )?(?P<length>\d.*)"


class Extend(HostCommand, form=_form("extend 12h", _EXTEND, hints="extension extra more another push")):
    """Move the deadline."""

    length: Annotated[int, "length"]
    phase: PhaseName = ""


@handler
def _extend(command: Extend, context: HostContext) -> None:
    check_open(context, command.phase)
    timer = context.game.timer
    start = timer.deadline if timer.paused else max(timer.deadline, int(context.unit.now))
    move_deadline(context.unit, context.game, later(context.game.clock, start, command.length), "host")


_TIME = r"(?P<time>.*(?:\d|midnight|noon).*)"


class Deadline(HostCommand, form=_form("deadline 2027-01-31 23:00", _TIME, remark=' or "deadline tomorrow 21:00"')):
    """Set the deadline."""

    time: Annotated[int, "time"]


@handler
def _deadline(command: Deadline, context: HostContext) -> None:
    unit, game = context.unit, context.game
    if not 0 < command.time - unit.now <= _FURTHEST:
        raise Refused(Refusal("past_time" if command.time <= unit.now else "far_time", name=game.clock.timezone))
    check_open(context, "")
    discount_pause(game, int(unit.now))
    game.timer.paused = None
    move_deadline(unit, game, command.time, "host")
    game.timer.chosen = True


class Resolve(HostCommand, form=_form("resolve N2", PHASE, topic="phases", hints="close process wrap finish")):
    """Close a phase on the worker's next pass."""

    phase: PhaseName


class Approve(HostCommand, form=Form("approve N2", PHASE, "phases")):
    """Release a result that is held for approval."""

    phase: PhaseName


_SWITCH = r"(?:(?:=|for|after) ?)?(?:on|(?P<off>off)|(?P<length>\d.*))"
_USUAL_WAIT = 2 * 3600


class SetApproval(HostCommand, form=Form("approval on", _SWITCH, "phases", shares="approve", remark=', "off" or "2h"')):
    """Have each result wait two hours for you. Write a length for another wait, or "off" for none."""

    off: Flag = False
    length: Annotated[int, "length"] = 0


class Switched(Worded):
    wait: int
    is_held: bool


@handler
def _set_approval(command: SetApproval, context: HostContext) -> Switched:
    game = context.game
    wait = 0 if command.off else command.length or game.hosting.approve or _USUAL_WAIT
    game.hosting = replace(game.hosting, approve=wait)
    return Switched(wait, game.timer.held)


class Closed(Worded):
    phase: str
    ends_pause: bool = False
    unseen: bool = False  # results usually wait for approval, and this one will not
    waits: bool = False  # the night closes, and then waits for the host


@handler
def _resolve(command: Resolve | Approve, context: HostContext) -> Closed:
    """Mark the phase. The worker closes it once it has read every channel, so that no earlier order is lost."""
    game, timer = context.game, context.game.timer
    check_open(context, command.phase, to_close=True)
    if isinstance(command, Approve) and not (timer.held or game.awaits_host):
        raise Refused(Refusal("not_held", name=command.phase))
    if timer.held and context.host_plays:
        raise Refused(Refusal("held_for_a_cohost", name=command.phase))
    timer.held |= isinstance(command, Approve)
    timer.forced, timer.closed = True, timer.closed or context.at + 1
    if game.night_waits and not timer.held:
        return Closed(command.phase, waits=True)
    return Closed(command.phase, timer.paused is not None, unseen=bool(game.hosting.approve) and not timer.held)
