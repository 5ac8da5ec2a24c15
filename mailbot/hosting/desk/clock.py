"""Commands that move a game through time."""

from __future__ import annotations

import math
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.alarms import open_timer
from mailbot.hosting.clock import first_deadline, later, length_of, on_the_hour
from mailbot.hosting.closing import close_phase
from mailbot.hosting.desk.sitting import Sitting, Values, command
from mailbot.hosting.due import move_deadline
from mailbot.hosting.seats import apply_ruling
from mailbot.hosting.talk import channels_waiting, relay
from mailbot.model.values import seconds
from mailbot.parse.host import HostCommand, parse_host
from mailbot.parse.times import moment
from mailbot.store import games

_FURTHEST = 366 * 86_400


def _check_open(at: Sitting, order: HostCommand) -> None:
    """A command that was meant for one phase must not move the next."""
    state, timer = at.game.state, at.game.timer
    if order.phase not in ("", str(state.phase)):
        raise Refused(Refusal("other_phase_open", name=order.phase, names=(str(state.phase),)))
    if not order.phase and state.turn and at.arrived < timer.opened:
        raise Refused(Refusal("phase_gone", name=str(state.phase.previous(at.game.setup))))
    if timer.forced and order.word not in ("resolve", "approve"):
        raise Refused(Refusal("closing", name=str(state.phase)))


@command("pause")
def _pause(at: Sitting, order: HostCommand) -> None:
    timer = at.game.timer
    if timer.paused is not None:
        raise Refused(Refusal("already_paused"))
    timer.paused = min(at.arrived, timer.deadline)
    move_deadline(at.step, at.game, timer.deadline, "paused")


@command("resume")
def _resume(at: Sitting, order: HostCommand) -> None:
    game, timer = at.game, at.game.timer
    if timer.paused is None:
        raise Refused(Refusal("not_paused"))
    # The time that was left, but enough for people to see that the game is back.
    left = max(timer.deadline - timer.paused, length_of(game.clock, game.state.phase) // 4)
    if game.clock.ends_at != "any":
        left = left * 3 // 4  # or a minute's pause would cost a day
    timer.paused, earliest = None, math.ceil(at.step.now) + left
    move_deadline(
        at.step, game, timer.deadline if timer.deadline >= earliest else on_the_hour(game.clock, earliest), "resumed"
    )


@command("extend")
def _extend(at: Sitting, order: HostCommand) -> None:
    try:
        length = seconds(order.text)
    except ValueError:
        raise Refused(Refusal("bad_length")) from None
    _check_open(at, order)
    timer = at.game.timer
    start = timer.deadline if timer.paused else max(timer.deadline, int(at.step.now))
    move_deadline(at.step, at.game, later(at.game.clock, start, length), "host")


@command("deadline")
def _deadline(at: Sitting, order: HostCommand) -> None:
    try:
        deadline = moment(order.text, at.game.clock.timezone, at.arrived)
    except (ValueError, OverflowError):
        raise Refused(Refusal("host_unclear", name="deadline 2027-01-31 23:00")) from None
    if not 0 < deadline - at.step.now <= _FURTHEST:
        raise Refused(Refusal("past_time" if deadline <= at.step.now else "far_time", name=at.game.clock.timezone))
    _check_open(at, order)
    at.game.timer.paused = None
    move_deadline(at.step, at.game, deadline, "host")


@command("resolve", "approve")
def _resolve(at: Sitting, order: HostCommand) -> Values:
    """The worker closes it, once it has read the inbox, so that no order which came before is lost."""
    timer = at.game.timer
    _check_open(at, order)
    if order.word == "approve" and not timer.held:
        raise Refused(Refusal("not_held", name=order.phase))
    timer.forced, timer.closed = True, timer.closed or at.arrived + 1
    return {"phase": order.phase}


@command("end", needs_play=False)
def _end(at: Sitting, order: HostCommand) -> None:
    game, book = at.game, at.game.book
    apply_ruling(game, order)
    if game.state.seats:
        game.book = book  # kept for the record, and for an undo
        close_phase(at.step, game)
    else:
        at.step.tell_all(game, "called_off")


@command("undo", needs_play=False)
def _undo(at: Sitting, order: HostCommand) -> Values:
    step, game = at.step, at.game
    history = games.history(step.db, game)
    if not history or order.phase != str(history[-1].state.phase):
        raise Refused(
            Refusal("not_last_phase", name=order.phase, names=tuple(str(p.state.phase) for p in history[-1:]))
        )
    phase, since = history[-1], game.rulings
    for channel in channels_waiting(game):
        relay(step, game, channel)
    games.undo_phase(step.db, game, phase.state.turn)
    # Nobody is `final` any more, or the night would close again at once.
    game.state, game.book = replace(phase.state, over=False), replace(phase.book, final=frozenset(), extend=frozenset())
    game.opening_book, game.story = game.book, phase.story
    game.events = [event for event in phase.events[: phase.ruled] if event.kind != "game_over"]
    game.rulings = [ruling for ruling in phase.rulings if ruling != "end"]
    lost = []
    for ruling in parse_host("\n".join(since)):
        # What the host has ruled since then still holds, where it can: a substitute knows their role by now.
        try:
            if isinstance(ruling, HostCommand):
                apply_ruling(game, ruling)
        except Refused:
            lost.append(ruling.source)
    for seat in game.state.in_play:
        game.holder(seat).muted = False
    for person in game.people:
        person.heard = max(person.heard, game.state.turn - 1)
    open_timer(step, game, first_deadline(game.clock, step.now, length_of(game.clock, game.state.phase)), int(step.now))
    step.tell_all(game, "extended", why="undone")
    return {
        "phase": order.phase,
        "lost": lost,
        "informed": [name for name in game.state.backups if name in phase.after.seat_of],
    }
