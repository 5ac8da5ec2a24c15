"""Who has been silent, and for how long. Nothing here looks at a role, so a replacement shows none.

`Person.heard` is the last phase in which a player was active. It moves on by one for each phase that does not count.
"""

from engine import limits
from mailbot.hosting.clock import phase_length
from mailbot.model.records import Game, Person, Silence

_LEAST_SILENCE = 48 * 3600  # before a replacement, if a phase was cut short
_TIME_TO_ANSWER = 12 * 3600  # between the warning and the replacement, if a phase was cut short


def has_something_to_order(game: Game, seat: int | None) -> bool:
    setup, state = game.setup, game.state
    return seat in limits.expected(setup, state) or (seat in state.in_play and bool(limits.usable(setup, state, seat)))


def note_activity(game: Game, person: Person, at: int) -> None:
    person.heard = max(person.heard, game.state.turn)
    if person.name in game.state.seat_of:
        game.silences[person.name] = Silence(max(at, last_active(game, person)))


def last_active(game: Game, person: Person) -> int:
    return game.silences[person.name].since if person.name in game.silences else 0


def discount_pause(game: Game, now: int) -> None:
    """Take the pause that is ending out of each player's silence, since nobody had to write during it."""
    began = game.timer.paused or now
    for silence in game.silences.values():
        silence.since += max(0, now - max(began, silence.since))
        silence.warned += max(0, now - max(began, silence.warned))


def count_silence(game: Game, now: float) -> None:
    """As the open phase ends."""
    timer, state = game.timer, game.state
    closed = int(min(timer.closed or timer.deadline, timer.paused or now))
    is_long = closed - timer.opened >= phase_length(game) * 3 // 4
    whole = closed >= timer.deadline and is_long and not game.book.hammered
    unseen = game.on_a_forum and timer.read < closed - 1 and not (game.book.hammered or state.phase.kind == "T")
    for person in map(game.holder, range(len(state.seats))):
        if person.heard >= state.turn or unseen or person.name in timer.excused:
            person.heard = max(person.heard, state.turn)
            if last_active(game, person) < timer.opened:  # they count as active without having written
                game.silences[person.name] = Silence(closed)
        elif not (_counts(game, person, closed, whole=whole) if state.edition > 1 else _counted_by_role(game, person)):
            person.heard += 1


def _counts(game: Game, person: Person, closed: int, *, whole: bool) -> bool:
    """Whether this silent phase earns the warning or, after one, costs the seat."""
    phase = game.state.phase
    if phase.kind == "T" or (phase.when == "pregame" and phase.next(game.setup).is_night):
        return False  # only a night and a day make a pair
    silence = game.silences.setdefault(person.name, Silence(game.timer.opened))
    both_whole, silence.whole = silence.whole and whole, whole
    if (before := game.state.turn - 1 - person.heard) != 1:
        silence.warned = closed if before < 1 else silence.warned
        return True
    could_answer = whole or closed - silence.warned >= _TIME_TO_ANSWER
    return both_whole or (could_answer and closed - silence.since >= _LEAST_SILENCE)


def _counted_by_role(game: Game, person: Person) -> bool:
    """The first edition's rule, by which a restore goes through the phases that were played under it."""
    state = game.state
    cut_short = game.book.hammered or state.phase.kind == "T" or state.verdict is not None
    return not cut_short and has_something_to_order(game, state.seat_of[person.name])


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
