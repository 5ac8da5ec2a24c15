"""Start a phase's timer, and set the alarms before its deadline: the players' reminder and the host's digest."""

from engine.book import missing
from mailbot.hosting import activity
from mailbot.hosting.absence import has_something_to_order, is_at_risk
from mailbot.hosting.clock import phase_length
from mailbot.hosting.questions import accept_in
from mailbot.hosting.talk import relay, rooms_waiting
from mailbot.hosting.unit import Unit
from mailbot.model.notices import Reminder
from mailbot.model.questions import Question
from mailbot.model.records import Game, Timer
from mailbot.store import questions
from mailbot.store.talk import ASKS

NUDGE = "nudge"  # the alarm that reminds the hosts of a night that waits for them
_SHORT_PHASE = 3600
_USUAL_LEAD = {"reminder": 4 * 3600, "digest": 3 * 3600}


def open_timer(unit: Unit, game: Game, deadline: int, previous_opened: int) -> None:
    for room in rooms_waiting(game):
        if room.startswith(ASKS):
            relay(unit, game, room)
    game.timer = Timer(int(unit.now), previous_opened=previous_opened)
    set_deadline(unit, game, deadline)


def set_deadline(unit: Unit, game: Game, deadline: int) -> None:
    """Move the deadline and its alarms. This also reopens a phase that was waiting for the host's approval."""
    timer, length, left = game.timer, phase_length(game), deadline - unit.now
    timer.deadline, timer.given, timer.closed = deadline, deadline - int(unit.now), None
    timer.held = timer.forced = timer.overdue = timer.chosen = timer.unread = False
    timer.alarms.pop("release", None)
    timer.alarms.pop(NUDGE, None)
    has_alarms = game.running and timer.paused is None and (length > _SHORT_PHASE or left > 2 * _SHORT_PHASE)
    for alarm, chosen in (("reminder", game.hosting.reminder), ("digest", game.hosting.digest)):
        lead = min(_USUAL_LEAD[alarm], length // 4) if chosen is None else chosen
        timer.alarms.pop(alarm, None)
        if has_alarms and alarm not in timer.rung and 0 < lead < left:
            timer.alarms[alarm] = deadline - lead
    activity.set_alarms(game)


def remind(unit: Unit, game: Game) -> None:
    state, book = game.state, game.book
    expected = missing(game.setup, state, book)
    for seat in state.choosing if state.phase.kind == "T" else state.in_play:
        person = game.holder(seat)
        is_wanted = has_something_to_order(game, seat) or is_at_risk(game, seat)
        silent = person.heard < state.turn and not book.now.get(seat) and is_wanted
        owes_an_order = (silent or seat in expected) and not person.quit and seat not in book.final
        if owes_an_order or _unanswered(unit, game, person.name):
            unit.tell(game, person, reminder_for(unit, game, seat))


def _unanswered(unit: Unit, game: Game, name: str) -> list[Question]:
    """The open questions about a player's orders, except those about posts, which the vote count lists anyway."""
    return [asked for asked in questions.waiting(unit.db, game.id, "order", name) if not accept_in(asked).mark]


def reminder_for(unit: Unit, game: Game, seat: int, *, prodded: bool = False) -> Reminder:
    name = game.state.name(seat)
    waiting = _unanswered(unit, game, name)
    at_risk = is_at_risk(game, seat) and name not in game.timer.excused
    return Reminder(at_risk, tuple(map(accept_in, waiting)), waiting[-1] if waiting else None, prodded)
