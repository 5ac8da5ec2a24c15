"""Work out which of the bot's messages a member is answering.

Only a quote, or on Discourse a reply to one post, shows that for certain. Otherwise a yes or a no is taken as the
answer to the one question that has been sent since the member last wrote, if no talk has come after it.
"""

from dataclasses import dataclass

from sqlite_utils import Database

from mailbot.channels.forum.messages.body import tokens_in
from mailbot.channels.message import RULES
from mailbot.model.questions import Question
from mailbot.store import letters, messages, questions
from mailbot.store.letters import Letter
from mailbot.store.messages import Stored

_RECENT = 200  # letters


@dataclass(frozen=True)
class Asking:
    letter: Letter
    question: Question
    is_sure: bool = True


class Context:
    def __init__(self, db: Database, message: Stored) -> None:
        self.db, self.message = db, message
        self.sent = [own for own in letters.sent_to(db, message.sender, _RECENT) if own.tried <= message.at]
        tokens, place = tokens_in(message.body), (message.conversation, message.answers)
        cited = [own for own in self.sent if own.token in tokens or (own.conversation, own.number) == place]
        self.cited = [own for own in cited if own.token == cited[0].token]  # the letters of one message

    @property
    def game(self) -> int | None:
        """The game of the message that is cited, or else of the conversation."""
        here = self.message.conversation and letters.game_of(self.db, self.message.sender, self.message.conversation)
        return next((own.game for own in self.cited if own.game), here or None)

    def answered(self, game: int) -> Letter | None:
        """The letter that is certainly being answered. A message that held several kinds of letter leaves it open."""
        own = [letter for letter in self.cited if letter.game == game]
        return own[0] if len({letter.topic for letter in own}) == 1 else None

    def topics(self, game: int) -> tuple[str, ...]:
        """Prose goes straight to the readers of a cited letter. It is only offered to those of a likely one."""
        if answered := self.answered(game):
            return (answered.topic,)
        own = self.cited or [letter for letter in self.sent if letter.game == game]
        alike = [letter for letter in own if self.message.subject.endswith(f"] {letter.subject}")]
        return ("", (alike or own)[0].topic) if own else ()

    def asking(self, game: int) -> Asking | None:
        answered = self.answered(game)
        if answered and (answered.question or _is_talk(answered)):
            return Asking(answered, question) if (question := questions.get(self.db, answered.question)) else None
        last_wrote = messages.last_taken(self.db, self.message.sender, game)
        since = [own for own in self.sent if own.game == game and (own.sent or 0) >= last_wrote]
        found = [(own, question) for own in since if (question := questions.get(self.db, own.question))]
        if not (found := [pair for pair in found if not pair[1].lapsed] or found):
            return None
        letter, question = found[0]
        has_rivals = any(other.ref != question.ref for _, other in found) and not question.lapsed
        return Asking(letter, question, not (has_rivals or any(map(_is_talk, since[: since.index(letter)]))))


def _is_talk(letter: Letter) -> bool:
    """Whether a letter has someone's words or orders in it, to which one might say yes."""
    return letter.topic not in ("", RULES)
