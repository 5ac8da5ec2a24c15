"""Do what the clock has made due. The caller has read the inbox up to the moment that it names."""

from __future__ import annotations

from engine.book import all_final, too_few
from mailbot.hosting.alarms import remind, set_deadline
from mailbot.hosting.clock import later, length_of, next_deadline
from mailbot.hosting.closing import close_phase, digest, foresee
from mailbot.hosting.talk import channels_waiting, relay
from mailbot.hosting.unit import Step
from mailbot.model.records import Game
from mailbot.store.talk import PUBLIC


def do_due(step: Step, game: Game, until: float) -> None:
    timer = game.timer
    if game.ticking and timer.deadline <= until:
        _deadline(step, game)
    while due := [(at, alarm) for alarm, at in game.timer.alarms.items() if at <= until]:
        alarm = min(due)[1]
        del game.timer.alarms[alarm]
        _ring(step, game, alarm)


def _ring(step: Step, game: Game, alarm: str) -> None:
    if alarm.startswith(PUBLIC):
        relay(step, game, alarm)
    elif alarm == "release":
        close_phase(step, game)
    elif step.now < game.timer.deadline:  # after an outage it would come too late to help
        game.timer.rung.append(alarm)
        if alarm == "reminder":
            remind(step, game)
        else:
            step.tell_host(game, "digest", digest=digest(step, game)[0], remarks=[])


def _deadline(step: Step, game: Game) -> None:
    timer = game.timer
    may_extend = timer.extensions < game.setup.rules.max_extensions and not timer.forced
    if may_extend and not all_final(game.state, game.book) and too_few(game.setup, game.state, game.book):
        timer.extensions += 1
        move_deadline(step, game, next_deadline(game.clock, timer.deadline, step.now, game.clock.extension), "too_few")
        step.tell_host(game, "extended", why="too_few", seat=None)
    else:
        _finish(step, game)


def _finish(step: Step, game: Game) -> None:
    timer = game.timer
    if timer.forced or not game.hosting.approve:
        close_phase(step, game)
        return
    timer.held, timer.closed = True, min(timer.deadline, int(step.now))
    timer.alarms = {channel: timer.alarms[channel] for channel in channels_waiting(game)}
    timer.alarms["release"] = release = int(step.now) + game.hosting.approve
    step.tell_host(game, "approval", digest=digest(step, game, foresee(step, game)[1])[0], release=release)


def end_early(step: Step, game: Game) -> None:
    """Asked only once all new mail is read: until the night's end is announced, `final` can be taken back."""
    if game.running and (game.timer.forced or (game.ticking and all_final(game.state, game.book))):
        _finish(step, game)


def move_deadline(step: Step, game: Game, deadline: int, why: str) -> None:
    set_deadline(step, game, deadline)
    step.tell_all(game, "extended", why=why)


def double_if_asked(step: Step, game: Game) -> None:
    timer = game.timer
    if not timer.doubled and timer.closed is None and len(game.book.extend) >= game.setup.rules.extend_requests:
        timer.doubled = True
        move_deadline(step, game, later(game.clock, timer.deadline, length_of(game.clock, game.state.phase)), "doubled")
        step.tell_host(game, "extended", why="doubled", seat=None)
