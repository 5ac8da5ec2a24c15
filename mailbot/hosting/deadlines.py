"""Handle deadlines and alarms. The caller must have read every channel up to the time that it passes in."""

from mailbot.hosting import activity
from mailbot.hosting.alarms import NUDGE, remind, set_deadline
from mailbot.hosting.clock import DAY, later, next_deadline, phase_length
from mailbot.hosting.digest import digest
from mailbot.hosting.hammer import end_dispute, judge
from mailbot.hosting.public_count import publish
from mailbot.hosting.resolution import close_phase, forecast
from mailbot.hosting.talk import is_room, relay, rooms_waiting
from mailbot.hosting.unit import Unit
from mailbot.model.notices import Approval, DeadlineMoved, HostDigest, Why
from mailbot.model.records import Game

_FIRST_NUDGE = 4 * 3600


def do_due(unit: Unit, game: Game, until: float) -> None:
    timer = game.timer
    if game.ticking and timer.deadline <= until:
        if timer.waiting:
            timer.overdue = True
        elif _waits_for_its_forum(game):
            timer.unread = True
        elif game.would_be_extended:
            timer.extensions += 1
            deadline = next_deadline(game.clock, timer.deadline, unit.now, game.clock.extension)
            move_deadline(unit, game, deadline, "too_few")
        else:
            _finish(unit, game)
    while due := [(at, alarm) for alarm, at in game.timer.ringing.items() if at <= until]:
        alarm = min(due)[1]
        del game.timer.alarms[alarm]
        _ring(unit, game, alarm, int(until))


def _waits_for_its_forum(game: Game) -> bool:
    timer = game.timer
    is_unsettled = bool(timer.disputed) or (game.on_a_forum and timer.read < timer.deadline)
    return game.state.phase.is_day and is_unsettled and not (timer.forced or game.book.hammered)


def _ring(unit: Unit, game: Game, alarm: str, at: int) -> None:
    if is_room(alarm):
        relay(unit, game, alarm)
    elif alarm in activity.ALARMS:
        activity.ring(unit, game, alarm, at)
    elif alarm == "release":
        close_phase(unit, game)
    elif alarm == NUDGE:
        _show_the_sheet(unit, game, since=game.timer.closed or 0)
    elif unit.now < game.timer.deadline:  # after an outage it would come too late to help
        game.timer.rung.append(alarm)
        if alarm == "reminder":
            remind(unit, game)
        else:
            unit.tell_host(game, HostDigest(digest(unit, game)[0], []))


def _finish(unit: Unit, game: Game) -> None:
    timer = game.timer
    # A result waits for the host's approval, or for players to confirm the orders that a restore could not prove.
    wait = max(game.hosting.approve or 0, phase_length(game) // 2 if timer.unproven else 0)
    # A night that waits does so even after `resolve`, so that no order goes unseen.
    is_the_hosts = game.night_waits and not game.written and not timer.held
    if not is_the_hosts and (timer.forced or not wait):
        close_phase(unit, game)
        return
    timer.closed = timer.closed if timer.forced else min(timer.deadline, int(unit.now))
    timer.held, timer.forced = True, False
    timer.alarms = {room: timer.alarms[room] for room in rooms_waiting(game)}
    if is_the_hosts:
        _show_the_sheet(unit, game)
    else:
        timer.alarms["release"] = release = int(unit.now) + wait
        unit.tell_host(game, Approval(forecast(unit, game)[0], release))


def _show_the_sheet(unit: Unit, game: Game, since: int = 0) -> None:
    """Send the hosts a night that waits for them. The next reminder comes when it has waited twice as long."""
    first, waited = min(_FIRST_NUDGE, max(60, phase_length(game) // 4)), int(unit.now) - since if since else 0
    game.timer.alarms[NUDGE] = int(unit.now) + min(max(first, waited), DAY)
    unit.tell_host(game, Approval(forecast(unit, game)[0], 0, since))


def end_early(unit: Unit, game: Game) -> None:
    """Close a phase that need not wait for its deadline. Read every channel first: a `final` may be withdrawn."""
    if game.running and (game.timer.forced or (game.ticking and game.ends_early)):
        _finish(unit, game)


def move_deadline(unit: Unit, game: Game, deadline: int, why: Why) -> None:
    set_deadline(unit, game, deadline)
    if game.timer.disputed and why == "host":
        game.timer.waived = True
        end_dispute(game)
        judge(unit, game)
    unit.tell_all(game, DeadlineMoved(why))
    publish(unit, game, "deadline", why=why)
    if why in ("too_few", "doubled", "late", "site_down"):  # the host asked for every other move
        unit.tell_host_too(game, DeadlineMoved(why))


def double_if_asked(unit: Unit, game: Game) -> None:
    timer = game.timer
    is_open = game.running and timer.closed is None and not game.book.hammered
    if is_open and not timer.doubled and len(game.book.extend) >= game.setup.rules.extend_requests > 0:
        timer.doubled = True
        move_deadline(unit, game, later(game.clock, timer.deadline, phase_length(game)), "doubled")
