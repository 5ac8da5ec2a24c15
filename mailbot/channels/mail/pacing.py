"""How often talk is mailed: at once with no sending limit, and otherwise as often as the limit can bear.

Until the limit is nearly reached, a room's pace follows its own use alone, and so tells nothing of another room's.
"""

import math

from sqlite_utils import Database

from mailbot.channels.mail.labels import LAST_HOUR, talk_cause
from mailbot.channels.mail.send.quota import DAY, MINUTE, Quota, limits
from mailbot.files.config import Mailbox
from mailbot.model.answers import Receipt, Said
from mailbot.model.records import Game
from mailbot.store import talk
from mailbot.store.talk import PUBLIC

_FOR_ANSWERS = 2  # rounds of mail to everyone that even the last hour leaves
_LIVELY = 2  # remarks for each listener within a day
_IN_THE_LAST_HOUR = 270  # seconds between batches, which leaves a pass time to send one within five minutes
_A_TEAM, _A_TEAMS_SHARE = 2, 4  # the mails that its batch is taken to cost, and into how many parts it divides the room


def needs_no_receipt(db: Database, game: Game, name: str, receipt: Receipt, mailbox: Mailbox, now: float) -> bool:
    """On a lively day under a limit, public talk is answered by the batch that holds it."""
    said = receipt.answers[0] if len(receipt.answers) == 1 else None
    if not isinstance(said, Said) or receipt != Receipt(answers=[Said(said.text, "everyone", False)], changed=True):
        return False
    return (
        bool(limits(mailbox).daily and not game.thread)
        and talk.count_since(db, game, PUBLIC, now - DAY)["say"] > _LIVELY * len(game.listeners)
        and talk.has_words_waiting(db, game, PUBLIC, other_than=name)  # or the batch would not go to this author
    )


def next_batch(db: Database, game: Game, room: str, quota: Quota, now: float) -> float:
    """When a room's waiting talk may go. The game's own alarm is the latest that it will, and serves for bare votes."""
    timer = game.timer
    if game.hosting.talk_every or (game.thread and room == PUBLIC):
        return timer.alarms.get(room, math.inf) - 1
    last = min(timer.relayed.get(room, 0), now)
    due = last + _pause(db, game, room, quota, now) if talk.has_words_waiting(db, game, room) else math.inf
    if game.ticking and game.state.phase.is_day:
        due = min(due, max(timer.deadline - LAST_HOUR, last + _last_pause(game, quota, now)))
    return due


def must_hold(game: Game, room: str, quota: Quota) -> bool:
    """Whether the game's own alarm would queue a batch that cannot leave. One batch later costs less than several."""
    if room != PUBLIC or game.thread or not (quota.limits.daily and game.ticking):
        return False
    is_short = quota.free < (_FOR_ANSWERS + 3) * (len(game.listeners) + 1)
    return is_short and game.timer.alarms.get(room, math.inf) <= game.timer.deadline


def _last_pause(game: Game, quota: Quota, now: float) -> float:
    """Longer only if the room is lacking. What is left over goes with the day's result."""
    table = len(game.listeners) + 1
    batches = quota.free / table - _FOR_ANSWERS if quota.limits.daily else math.inf
    if batches < 1:
        return math.inf
    return max(_IN_THE_LAST_HOUR, min(LAST_HOUR, game.timer.deadline - now) / batches)


def _pause(db: Database, game: Game, room: str, quota: Quota, now: float) -> float:
    """It grows as the day's room is used, so that a quiet table talks at once and a lively one never runs out."""
    table, per_minute = len(game.listeners) + 1, quota.limits.per_minute
    cost = table if room == PUBLIC else _A_TEAM
    pause = 2 * MINUTE * cost / per_minute if per_minute else 0  # half is left for answers
    if not quota.limits.daily:
        return pause
    for_the_last_hour = table * (LAST_HOUR // _IN_THE_LAST_HOUR + _FOR_ANSWERS + 3)
    kept = min(for_the_last_hour, quota.shared * 5 // 9)
    whole = (quota.shared - kept) / (1 if room == PUBLIC else _A_TEAMS_SHARE)
    remarks = talk.count_since(db, game, room, now - DAY)
    receipts = remarks.total() - max(0, remarks["say"] - 2 * _LIVELY * table)  # as `needs_no_receipt` leaves them
    left = whole - receipts - quota.used_by(talk_cause(game.id, room.removeprefix(PUBLIC).strip()))
    return max(pause, cost * DAY * (1 / left - 1 / whole)) if left > 0 and quota.free > kept else math.inf
