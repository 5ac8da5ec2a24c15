"""When a game's forum is due a look, and when the open day's pages are due a check.

A look reads the posts since the last one. A check reads all of the day's pages again, before the day ends.
"""

import math

from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store.threads import Topic

_BETWEEN_TRIES = 60  # seconds, while a game waits for a forum that has failed or has served a cached page


def closes_at(game: Game) -> float:
    """The time from which a post is too late for the open phase."""
    return game.timer.closed or (game.timer.deadline if game.ticking else math.inf)


def _possible_ends(game: Game) -> tuple[float, float]:
    """When the open phase may end: at its close, or at a majority."""
    timer = game.timer
    return timer.closed - 1 if timer.closed else closes_at(game), timer.majority or math.inf


def needed_until(game: Game) -> float:
    """The next moment up to which the game must know what has been posted: its deadline, or a majority."""
    return min(_possible_ends(game))


def check_needed(game: Game, topic: Topic) -> float:
    """The next moment after which the day's pages must be read again. Infinite if the last check covers them all."""
    timer = game.timer
    if not game.running or not game.state.phase.is_day or game.book.hammered or timer.held or timer.disputed:
        return math.inf
    moments = *_possible_ends(game), topic.shifted or math.inf
    return min((moment for moment in moments if moment > topic.checked), default=math.inf)


def known_until(game: Game, topic: Topic) -> int:
    """The time up to which every post is known. By day, only a complete check counts."""
    read = topic.read
    if game.state.phase.is_day:
        read = 0 if topic.checking else topic.checked
    return min(read, topic.doubt - 1) if topic.doubt == closes_at(game) else read


def next_look(game: Game, venue: Venue, topic: Topic, now: float) -> float:
    needed, usual = needed_until(game), topic.tried + venue.look_every
    if topic.tried > now:  # the clock has jumped back
        return now
    if topic.failing:
        is_lasting = topic.told and topic.tried >= needed
        return max(topic.rest, usual if is_lasting else min(usual, max(needed, topic.tried + _BETWEEN_TRIES)))
    if topic.unfinished:
        return max(topic.rest, topic.tried + 1)
    if topic.checking or topic.read < needed <= topic.tried:  # its pages were too old
        behind = _BETWEEN_TRIES if topic.checking else needed - topic.read + 1
        return max(topic.rest, min(usual, topic.tried + min(behind, _BETWEEN_TRIES)))
    return max(topic.rest, min(usual, needed if topic.read < needed else math.inf))
