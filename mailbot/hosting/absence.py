"""Track who has been silent, and for how long. This does not depend on roles, so a replacement reveals none.

`Person.heard` is the last turn in which a player was active. It also goes up by one for each phase that is not
counted against them.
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
    person.heard, presence = max(person.heard, game.state.turn), person.presence
    presence.seen, presence.ignored = max(presence.seen, at), 0
    presence.restart_silence(at)
    if person.name in game.state.seat_of:
        game.silences[person.name] = Silence(max(at, last_active(game, person)))


def last_active(game: Game, person: Person) -> int:
    return game.silences[person.name].since if person.name in game.silences else 0


def is_away(person: Person, by: float) -> bool:
    """Whether an absence that has not ended yet begins by this time."""
    return person.presence.absence is not None and person.presence.absence.since <= by


def discount_pause(game: Game, now: int) -> None:
    """Take the pause that is ending out of each player's silence, since nobody had to write during it."""
    began = game.timer.paused or now
    for silence in game.silences.values():
        silence.since += max(0, now - max(began, silence.since))
        silence.warned += max(0, now - max(began, silence.warned))
    for presence in (person.presence for person in game.people if game.hosting.prod_after):
        counted_from = max(presence.quiet_from, game.timer.opened)
        presence.quiet_from = counted_from + max(0, now - max(began, counted_from))


def count_silence(game: Game, now: float) -> None:
    """Update each player's record of silence as the open phase ends."""
    timer, state = game.timer, game.state
    closed = int(min(timer.closed or timer.deadline, timer.paused or now))
    was_long = closed - timer.opened >= phase_length(game) * 3 // 4
    whole = closed >= timer.deadline and was_long and not game.book.hammered
    forum_unread = game.on_a_forum and timer.read < closed - 1 and not (game.book.hammered or state.phase.kind == "T")
    for person in map(game.holder, range(len(state.seats))):
        if state.phase.is_day and game.hosting.prod_after:
            person.presence.quiet += max(0, closed - max(person.presence.quiet_from, timer.opened))
        if person.heard >= state.turn or forum_unread or person.name in timer.excused or is_away(person, closed):
            person.heard = max(person.heard, state.turn)
            if last_active(game, person) < timer.opened:  # they count as active without having written
                game.silences[person.name] = Silence(closed)
        elif not (_counts(game, person, closed, whole=whole) if state.edition > 1 else _counted_by_role(game, person)):
            person.heard += 1


def _counts(game: Game, person: Person, closed: int, *, whole: bool) -> bool:
    """Whether this silent phase counts against the player: the first earns a warning, the second costs the seat."""
    phase = game.state.phase
    if phase.kind == "T" or (phase.when == "pregame" and phase.next(game.setup).is_night):
        return False  # the two silent phases must be a night and a day
    silence = game.silences.setdefault(person.name, Silence(game.timer.opened))
    both_whole, silence.whole = silence.whole and whole, whole
    if (silent_before := game.state.turn - 1 - person.heard) != 1:
        silence.warned = closed if silent_before < 1 else silence.warned
        return True
    could_answer = whole or closed - silence.warned >= _TIME_TO_ANSWER
    return both_whole or (could_answer and closed - silence.since >= _LEAST_SILENCE)


def _counted_by_role(game: Game, person: Person) -> bool:
    """The same by the first edition's rule, which a restore uses for the phases that were played under it."""
    state = game.state
    cut_short = game.book.hammered or state.phase.kind == "T" or state.verdict is not None
    return not cut_short and has_something_to_order(game, state.seat_of[person.name])


def silent_phases(game: Game, seat: int) -> int:
    """For how many counted phases before the open one a seat's player has sent nothing."""
    watched = game.setup.rules.replace_inactive and not game.written
    return game.state.turn - 1 - game.holder(seat).heard if watched else 0


def is_at_risk(game: Game, seat: int | None) -> bool:
    """Whether one more silent phase would cost this seat's player their place."""
    playing = game.running and seat in game.state.in_play and game.state.phase.kind != "T"
    if seat is None or not playing or silent_phases(game, seat) < 1:
        return False
    return not (game.holder(seat).quit or is_away(game.holder(seat), game.timer.deadline))


def has_forfeited(game: Game, seat: int) -> bool:
    return game.holder(seat).quit or silent_phases(game, seat) > 1
