"""The clock waits for the news: no deadline falls before the players have had their time to act on it."""

from collections.abc import Iterable

from mailbot.hosting.clock import length_of, next_deadline
from mailbot.hosting.deadlines import move_deadline
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Awaited, Unproven
from mailbot.model.notes import Note
from mailbot.model.notices import DeadlineMoved
from mailbot.model.records import Game


def wait(game: Game, news: Awaited) -> None:
    if game.running and game.timer.waiting != "opening":
        game.timer.waiting = news


def go_on(unit: Unit, game: Game, left_at: int) -> None:
    timer, news = game.timer, game.timer.waiting
    timer.waiting, timer.overdue = None, False
    if not news or not game.running or timer.closed is not None:
        return
    length = length_of(game.clock, game.state.phase)
    # Word of a new deadline is owed less, or on a slow account each correction would call for the next.
    span = length if news == "opening" else length // 3
    if (timer.chosen or news == "deadline") and timer.given > 0:
        span = min(span, timer.given)
    if timer.paused is not None:
        timer.deadline = max(timer.deadline, timer.paused + span)
    elif timer.deadline - left_at < span * 3 // 4:
        move_deadline(unit, game, next_deadline(game.clock, int(unit.now), unit.now, span), "late")
        unit.tell_host_too(game, DeadlineMoved("late"))


def excuse(unit: Unit, game: Game, names: Iterable[str]) -> None:
    new = [person for person in game.people if person.name in names and person.name not in game.timer.excused]
    game.timer.excused += [person.name for person in new]
    if game.setup.rules.replace_inactive and (silent := [p.name for p in new if p.heard < game.state.turn]):
        unit.note(game, Note("unreached", ", ".join(silent)))


def await_proof(unit: Unit, game: Game, command: Unproven) -> None:
    """A result that waited only for such answers goes out with the last of them."""
    timer = game.timer
    if not command.answered:
        timer.unproven.append(command.name)
    elif command.name in timer.unproven:
        timer.unproven.remove(command.name)
        if timer.held and not timer.unproven and not game.hosting.approve:
            timer.alarms["release"] = int(unit.now)
