"""Turn a notice into letters to a member of the forum. The notices that only this channel sends are here too."""

from dataclasses import replace

from mailbot.channels.hub import Hub
from mailbot.channels.limits import rank_of, tells_of
from mailbot.channels.message import topic_of
from mailbot.hosting.clock import phase_length
from mailbot.hosting.unit import Unit, with_public_facts
from mailbot.model.contacts import Contact
from mailbot.model.notices import Audience, News, Notice, Opening, PhaseEnded, RoleCard, Welcome
from mailbot.model.records import Game
from mailbot.render.blocks import BUTTONS, for_a_forum
from mailbot.render.notices import Wording
from mailbot.store import letters
from mailbot.store.letters import Letter
from mailbot.store.outbox import Tells


class HowToSignUp(News, template="signup_how"):
    pass


class NameTheGame(News, template="name_the_game"):
    names: list[str]


class AskedAgain(News, template="asked_again"):
    """It is not certain what a yes or a no was the answer to."""

    text: str  # of the letter that asked the latest question
    ref: str  # of that question


class Overheard(News, template="overheard"):
    pass


class EditNotTaken(News, template="edit_not_taken"):
    written: int  # when the message was first taken to have been written


class MessagesLost(News, template="messages_lost"):
    """A restore has gone back to before some messages, which the forum no longer has."""

    since: int


class MessageSetAside(News, template="message_aside"):
    pass


def write_back(hub: Hub, unit: Unit, game: Game | None, to: Contact, news: News) -> None:
    """Answer someone who may have no part in the game. Only public facts are attached."""
    notice = Notice(Audience("person", (to,), game.clock.timezone if game else "UTC"), news, reply=True)
    hub.queue(unit, with_public_facts(notice, game))


def add_letter(unit: Unit, wording: Wording, notice: Notice, to: Contact, conversation: int) -> int:
    """Queue a notice, and return its id. A very long text takes several letters."""
    news, table = notice.news, notice.table
    subject, text, _ = wording.words(notice)
    question = news.ref if isinstance(news, AskedAgain) else news.question.ref if news.question else ""
    letter = Letter(
        id=None,
        game=notice.game,
        recipient=to.id,
        kind=news.template,
        rank=rank_of(notice),
        tells=Tells.OPENING if isinstance(news, MessagesLost) else tells_of(unit, notice),
        queued=int(unit.now),
        subject=subject,
        text="",
        topic=topic_of(news),
        turn=table.turn if table else None,
        question=question,
        alone=bool(question or news.is_passed_on),  # so that a "yes" fits one thing, and no secret is passed on
        watch=_watch(unit, notice),
        conversation=conversation,
    )
    if isinstance(news, Opening):  # a welcome that has not left would speak of seats that are still free
        letters.supersede(unit.db, notice.game, to.id, Welcome.template)
    pieces = for_a_forum(text.replace(f"\n\n{BUTTONS}", ""))
    first, *_ = (letters.add(unit.db, replace(letter, text=piece)) for piece in pieces)
    return first


def _watch(unit: Unit, notice: Notice) -> int:
    """Seconds after which the host is warned that a card or a private result is uncollected, or 0 for never.

    A host who plays is warned of cards only, since they must not learn who has had a result.
    """
    news, seat = notice.news, notice.audience.seat
    if not (notice.game and seat and seat.in_play and (game := unit.game(notice.game)).running):
        return 0
    is_needed = isinstance(news, RoleCard) or (isinstance(news, PhaseEnded) and news.events and not game.host_plays)
    return max(1, phase_length(game) // 4) if is_needed else 0
