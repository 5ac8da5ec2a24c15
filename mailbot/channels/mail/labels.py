"""What the outbox must know of a notice: how urgent it is, what it tells of the clock, and who caused it."""

from collections import Counter

from mailbot.hosting.unit import Unit
from mailbot.model.notices import (
    Asked,
    ConfirmVote,
    ConsentAsked,
    DeadlineMoved,
    FromHost,
    HostActed,
    Notice,
    Opening,
    PhaseEnded,
    Received,
    Relay,
    Reminder,
    RoleCard,
    TeamOrder,
    Trouble,
)
from mailbot.store.outbox import Label, Rank, Tells

LAST_HOUR = 3600
SUPERSEDED = (Received.template, TeamOrder.template)  # each shows what stands, as the next one does


def rank_of(notice: Notice) -> Rank:
    """Whatever a mail can bring about at will, without changing the game for everyone, ranks below a result."""
    if isinstance(notice.news, Relay):
        return Rank.CHATTER
    can_wait = isinstance(
        notice.news,
        Received | Reminder | TeamOrder | Asked | FromHost | Trouble | HostActed | ConsentAsked | ConfirmVote,
    )
    return Rank.ANSWER if can_wait or notice.reply else Rank.RESULT


def talk_cause(game: int | None, chat: str) -> str:
    """How the cause of a room's batches begins."""
    return f"team {game} {chat}: " if chat else f"talk {game} "


def label_of(unit: Unit, notice: Notice, correspondent: str) -> Label:
    """`correspondent` wrote the mail in hand, or if there is none, will read this one."""
    news, cause = notice.news, correspondent
    if isinstance(news, Relay):
        # It is charged to whoever says most in it, and apart from their receipts.
        said = Counter[str]()
        for remark in news.remarks:
            said[remark.who] += len(remark.text)
        cause = talk_cause(notice.game, news.remarks[0].chat) + said.most_common(1)[0][0]
        if notice.table and notice.table.when == "day" and 0 < notice.table.deadline - unit.now <= LAST_HOUR:
            cause += f" {int(unit.now)}"  # room has been kept for these, and their pace is all the limit that they need
    elif isinstance(news, Asked) and notice.game in unit.games:
        cause = next((p.addresses[0] for p in unit.games[notice.game].people if p.name == news.who), cause)
    return Label(news.template, _tells(unit, notice), cause)


def _tells(unit: Unit, notice: Notice) -> Tells:
    match notice.news:
        case Opening() | PhaseEnded() | DeadlineMoved(why="undone"):
            return Tells.OPENING
        case RoleCard() if any(isinstance(other.news, Opening | PhaseEnded) for other in unit.notices):
            return Tells.OPENING
        case DeadlineMoved(why=why) if why != "paused":
            return Tells.DEADLINE
    return Tells.NOTHING
