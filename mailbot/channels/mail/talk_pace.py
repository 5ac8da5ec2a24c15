"""How often talk is mailed: at once if there is no sending limit, and otherwise as often as the limit allows.

Until the limit is nearly reached, a room's pace depends on its own talk alone, so it reveals nothing of other rooms.
"""

import math
from collections import Counter

from sqlite_utils import Database

from mailbot.channels.interface import Pace
from mailbot.channels.limits import LAST_HOUR, tells_of
from mailbot.channels.mail.send.quota import DAY, MINUTE, Quota, limits
from mailbot.files.config import Mailbox
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Receipt, Said
from mailbot.model.notices import Asked, Notice, Received, Relay, TeamOrder
from mailbot.model.records import Game
from mailbot.store import talk
from mailbot.store.outbox import Label
from mailbot.store.talk import PUBLIC

_FOR_ANSWERS = 2  # mails for each person that are kept for answers, even in the last hour
_LIVELY = 2  # a day is lively with more remarks than this for each listener
_TEAM_COST, _TEAM_SHARES = 2, 4  # a team's batch is counted as two mails, and a team may use a quarter of the quota
SUPERSEDED = (Received.template, TeamOrder.template)  # a later one of these makes an earlier one needless


def talk_cause(game: int | None, chat: str) -> str:
    """The prefix of the `Label.cause` of a room's batches."""
    return f"team {game} {chat}: " if chat else f"talk {game} "


def label_of(unit: Unit, notice: Notice, correspondent: str) -> Label:
    """A mail's label in the outbox. `correspondent` wrote the mail being answered, or else is this one's reader."""
    news, cause = notice.news, correspondent
    if isinstance(news, Relay):
        # A batch counts against whoever says most in it, but separately from their receipts.
        said = Counter[str]()
        for remark in news.remarks:
            said[remark.who] += len(remark.text)
        cause = talk_cause(notice.game, news.remarks[0].chat) + said.most_common(1)[0][0]
        if notice.table and notice.table.when == "day" and 0 < notice.table.deadline - unit.now <= LAST_HOUR:
            cause += f" {int(unit.now)}"  # the last hour has its own reserve, so nobody's share applies
    elif isinstance(news, Asked) and notice.game in unit.games:
        cause = next((str(p.contacts[0]) for p in unit.games[notice.game].people if p.name == news.who), cause)
    return Label(news.template, tells_of(unit, notice), cause)


def needs_no_receipt(db: Database, game: Game, name: str, receipt: Receipt, mailbox: Mailbox, now: float) -> bool:
    """On a lively day under a sending limit, public talk gets no receipt: its author sees it in the next batch."""
    said = receipt.answers[0] if len(receipt.answers) == 1 else None
    if not isinstance(said, Said) or receipt != Receipt(answers=[Said(said.text, "everyone", False)], changed=True):
        return False
    return (
        bool(limits(mailbox).daily and not game.thread)
        and talk.count_since(db, game, PUBLIC, now - DAY)["say"] > _LIVELY * len(game.listeners)
        and talk.has_words_waiting(db, game, PUBLIC, other_than=name)  # or the batch would not go to this author
    )


def pace_of(db: Database, game: Game, room: str, quota: Quota, now: float) -> Pace:
    return Pace(_pause(db, game, room, quota, now), _last_pause(game, quota, now), _must_hold(game, room, quota))


def _must_hold(game: Game, room: str, quota: Quota) -> bool:
    """Whether too little quota is left for the batch that the game's alarm would queue. One later batch costs less."""
    if room != PUBLIC or game.thread or not (quota.limits.daily and game.ticking):
        return False
    is_short = quota.free < (_FOR_ANSWERS + 3) * (len(game.listeners) + 1)
    return is_short and game.timer.alarms.get(room, math.inf) <= game.timer.deadline


def _last_pause(game: Game, quota: Quota, now: float) -> float:
    """The pause between batches in a day's last hour. It grows if quota is short; unsent talk goes with the result."""
    table = len(game.listeners) + 1
    batches = quota.free / table - _FOR_ANSWERS if quota.limits.daily else math.inf
    if batches < 1:
        return math.inf
    return max(Pace.last_hour, min(LAST_HOUR, game.timer.deadline - now) / batches)


def _pause(db: Database, game: Game, room: str, quota: Quota, now: float) -> float:
    """The pause between batches. It grows with the quota used, so quiet games talk at once and none runs out."""
    table, per_minute = len(game.listeners) + 1, quota.limits.per_minute
    cost = table if room == PUBLIC else _TEAM_COST
    pause = 2 * MINUTE * cost / per_minute if per_minute else 0  # half is left for answers
    if not quota.limits.daily:
        return pause
    for_the_last_hour = table * (LAST_HOUR // Pace.last_hour + _FOR_ANSWERS + 3)
    kept = min(for_the_last_hour, quota.shared * 5 // 9)
    whole = (quota.shared - kept) / (1 if room == PUBLIC else _TEAM_SHARES)
    remarks = talk.count_since(db, game, room, now - DAY)
    receipts = remarks.total() - max(0, remarks["say"] - 2 * _LIVELY * table)  # as `needs_no_receipt` leaves them
    left = whole - receipts - quota.used_by(talk_cause(game.id, room.removeprefix(PUBLIC).strip()))
    return max(pause, cost * DAY * (1 / left - 1 / whole)) if left > 0 and quota.free > kept else math.inf
