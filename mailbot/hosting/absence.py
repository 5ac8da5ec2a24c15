"""Who has been silent, and for how long. `Person.heard` moves on with each phase that does not count."""

from engine import limits
from mailbot.hosting.clock import length_of
from mailbot.model.records import Game


def has_something_to_order(game: Game, seat: int | None) -> bool:
    setup, state = game.setup, game.state
    return seat in limits.expected(setup, state) or (seat in state.in_play and bool(limits.usable(setup, state, seat)))


def count_silence(game: Game, now: float) -> None:
    """As the open phase ends."""
    timer, state = game.timer, game.state
    closed = min(timer.closed or timer.deadline, now)
    # Or a host who plays could take any seat away, with two quick `resolve`s. The clock alone makes none so short.
    hurried = game.host_plays and closed - timer.opened < length_of(game.clock, state.phase) * 3 // 4
    cut_short = game.book.hammered or state.phase.kind == "T" or state.verdict is not None or hurried
    unseen = game.on_a_forum and not cut_short and timer.read < closed - 1
    for person in game.people:
        if person.heard >= state.turn or unseen or person.name in timer.excused:
            person.heard = max(person.heard, state.turn)
            game.quiet_days.pop(person.name, None)
            continue
        if game.host_plays and state.phase.is_day and not cut_short and person.name in game.players:
            game.quiet_days[person.name] = game.quiet_days.get(person.name, 0) + 1
        if cut_short or not has_something_to_order(game, state.seat_of.get(person.name)):
            person.heard += 1


def silent_phases(game: Game, seat: int) -> int:
    """In how many phases that count, up to the one that has just opened, a seat's player has sent nothing."""
    watched = game.setup.rules.replace_inactive and not game.written
    return game.state.turn - 1 - game.holder(seat).heard if watched else 0


def is_at_risk(game: Game, seat: int | None) -> bool:
    """Whether one more such phase would cost them the seat."""
    playing = game.running and seat in game.state.in_play and game.state.phase.kind != "T"
    return seat is not None and playing and silent_phases(game, seat) > 0 and not game.holder(seat).quit


def has_forfeited(game: Game, seat: int) -> bool:
    return game.holder(seat).quit or silent_phases(game, seat) > 1
