"""What every channel sends first, when a batch of talk is due, and how much goes to one contact in a day."""

import math
from collections.abc import Collection
from typing import Literal

from sqlite_utils import Database

from mailbot.channels.interface import Pace
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import Contact
from mailbot.model.notes import Note
from mailbot.model.notices import DeadlineMoved, MinorNews, Notice, Opening, PhaseEnded, Relay, RoleCard
from mailbot.model.records import Game
from mailbot.store import people, talk
from mailbot.store.outbox import Rank, Tells
from mailbot.store.talk import PUBLIC

LAST_HOUR = 3600


def rank_of(notice: Notice) -> Rank:
    """A notice's priority under a sending limit."""
    if isinstance(notice.news, Relay):
        return Rank.CHATTER
    return Rank.ANSWER if isinstance(notice.news, MinorNews) or notice.reply else Rank.RESULT


def tells_of(unit: Unit, notice: Notice) -> Tells:
    """Whether a notice announces an opening or a deadline. The game's clock waits until such a notice is sent."""
    match notice.news:
        case Opening() | PhaseEnded() | DeadlineMoved(why="undone"):
            return Tells.OPENING
        case RoleCard() if any(isinstance(other.news, Opening | PhaseEnded) for other in unit.notices):
            return Tells.OPENING
        case DeadlineMoved(why=why) if why != "paused":
            return Tells.DEADLINE
    return Tells.NOTHING


def are_too_many(game: Game, unreachable: Collection[str]) -> bool:
    """Whether the clock must wait for these players. A few are excused instead, or any one could stop the game."""
    return len(unreachable) > min(max(2, len(game.players) / 3), max(1, len(game.players) / 2))


def next_batch(db: Database, game: Game, room: str, pace: Pace, now: float) -> float:
    """When a room's waiting talk may be sent. Votes without words wait for the game's alarm or the last hour."""
    timer = game.timer
    if game.hosting.talk_every or (game.thread and room == PUBLIC):
        return timer.alarms.get(room, math.inf) - 1
    last = min(timer.relayed.get(room, 0), now)
    due = last + pace.pause if talk.has_words_waiting(db, game, room) else math.inf
    if game.ticking and game.state.phase.is_day:
        due = min(due, max(timer.deadline - LAST_HOUR, last + pace.last_hour))
    return due


# Caps for one contact, so that an auto-responder which ignores every convention runs dry.
MOST_IN_A_ROW = 20  # answers that change nothing, or questions, in a day
MOST_MAILS = 1000  # from one address in a day

Kind = Literal["answers", "questions", "others"]  # "others" are questions about a reply from an unknown address


def allowance(unit: Unit, game: Game | None, contact: Contact, kind: Kind) -> int:
    """Count one more message, and return how many may follow it. If that is negative, do not send this one."""
    left = MOST_IN_A_ROW - people.count_message(unit.db, contact, kind, unit.now)
    if left == -1:
        report(unit, game, Note("capped", str(contact)))
    return left
