"""The conversation of every channel: take a known sender's message, settle the question that it answers, and reply."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from engine.orders import Refusal
from mailbot.channels.commands import from_host, from_player, identified, lacks_its_label
from mailbot.channels.limits import MOST_IN_A_ROW, MOST_MAILS, allowance
from mailbot.channels.message import Message, split_at_labels, without_labels
from mailbot.hosting.commands.bot import Answered, Reply
from mailbot.hosting.handle import handle, report
from mailbot.hosting.questions import accept_in, last_proposed
from mailbot.hosting.unit import Unit
from mailbot.model.answers import Proposed, Receipt
from mailbot.model.commands import HOST, Actor, Command
from mailbot.model.contacts import Contact
from mailbot.model.notes import Note
from mailbot.model.notices import Received
from mailbot.model.questions import Question
from mailbot.model.readings import Declined, Unclear
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.replies import always, assent, option_chosen, says_not_free, text_or_command, unquoted, yes_or_no
from mailbot.store import people, questions


class Conversation:
    """One message and its answer. The channel has proven who wrote it, and in which game."""

    def __init__(
        self, unit: Unit, game: Game, at: int, *, player: str = "", host: str = "", sender: Contact | None = None
    ) -> None:
        """A host who plays has both a `player` and a `host` name. With no `sender`, the answers are not capped."""
        self.unit, self.game, self.at, self.player, self.host, self.sender = unit, game, at, player, host, sender
        self.is_playing_host = game.host_plays and host == HOST
        self.spoke_as: set[str] = set()  # "player", "host" or both
        self.from_subject = False
        self._still_open = ""  # the question that the message should have answered, and did not

    @classmethod
    def with_sender(cls, unit: Unit, game: Game, at: int, sender: Contact) -> Self:
        person, host, unit.sender = game.person_at(sender), game.host_at(sender), sender
        if person:
            host = game.host if person is game.playing_host else None
        return cls(unit, game, at, player=person.name if person else "", host=host.name if host else "", sender=sender)

    def take(self, message: Message, question: Question | None = None) -> None:
        """Act on a message. `question` is the one that it points at, for example by replying to it."""
        if question and not question.message and question.asked != self._actor(question.asked.kind):
            question = None  # it was put to someone else
        said, rest = self.read_answer(message, question) if question else (None, "")
        if question and said:
            self.settle(question, said)
            self.take_the_rest(message, rest)
            return
        if question and question.kind not in ("game", "offer") and question.turn == self.game.state.turn:
            self._still_open, message = question.ref, replace(message, offers=False)
        self.take_words(message, self.at)

    def take_the_rest(self, message: Message, rest: str) -> bool:
        """Act on what a message says below its answer to a question. Return whether it says anything."""
        if is_all_courtesy(own := unquoted(rest), self.player):
            return False
        self.take_words(replace(message, text=own.strip(), with_quotes=rest.strip(), offers=False), self.at)
        return True

    def is_over_the_rate(self) -> bool:
        """Count this message, and return whether its sender has sent too many today. They are told once."""
        assert self.sender
        total = people.count_message(self.unit.db, self.sender, "mails", self.unit.now)
        if total == MOST_MAILS + 1:
            report(self.unit, self.game, Note("flood", str(self.sender)), urgent=True)
            self.decline(Refusal("rate", limit=MOST_MAILS))
            self.answer(always=True)
        return total > MOST_MAILS

    def read_answer(self, message: Message, question: Question) -> tuple[str | None, str]:
        """Which of the question's choices the message begins with, if any, and the rest of the message."""
        asked, is_held = question.asked, bool(question.message)
        text = (without_labels(message, first=True) if self.is_playing_host and asked.kind == "host" else message).whole
        if "always" in question.choices and (below := always(text, self.player)) is not None:
            return "always", below
        if "command" in question.choices and (which := text_or_command(text)):
            return which
        if question.kind == "order" and (option := option_chosen(text, self.player)):
            return option if option[0] in question.choices else (None, text)
        if question.kind == "standby" and says_not_free(text, self.player):
            return "no", ""
        said, rest = yes_or_no(text, self.player) if is_held else assent(text, self.player, question.shown)
        return None if said is None else "yes" if said else "no", rest

    def settle(self, question: Question, said: str) -> None:
        """Run the commands of the chosen answer, and close the question."""
        if self.sender:
            people.reset_count(self.unit.db, self.sender, "questions")
        if question.kind == "desk" and said != "no" and question.turn != self.game.state.turn:
            self.decline(Refusal("answered_late", "yes"))
        else:
            self.give(question.choices[said])
        self.give([Answered(question.ref)])

    def take_words(self, message: Message, at: int) -> None:
        """Run the commands in a message that answers no question, as of the time when it was written."""
        hosts, own, sure = self.split(message)
        if own and self.is_playing_host and not hosts and lacks_its_label(self.game, self.player, own, at):
            self.give([Declined(Refusal("needs_label", own.text.strip()[:200]))], at)
        elif own and not (hosts and is_all_courtesy(own.text, self.player)):
            self.give(self.player_commands(own), at)
        if hosts:  # afterwards, so that an order is in before a "resolve" beside it
            self.spoke_as.add("host")
            self.give(self.host_commands(hosts, at, sure=sure), at)

    def split(self, message: Message) -> tuple[Message | None, Message | None, bool]:
        """The host's part of a message, the player's part, and whether the line between them is certain."""
        if not self.player:
            return without_labels(message) if self.is_playing_host else message, None, True
        return split_at_labels(message) if self.is_playing_host else (None, message, True)

    def player_commands(self, message: Message) -> Iterable[Command]:
        commands, from_subject = from_player(
            self.game, self.player, message, last_proposed(self.unit, self.game, self.player)
        )
        self.from_subject |= from_subject
        return commands

    def host_commands(self, message: Message, at: int, *, sure: bool) -> Iterable[Command]:
        return from_host(self.game, message, at, plays=self.is_playing_host, sure=sure)

    def give(self, commands: Iterable[Command], at: int | None = None) -> None:
        for command in commands:
            self.spoke_as |= {command.actor} - {"bot"}
            handle(
                self.unit,
                self._actor(command.actor),
                identified(self.unit, self.game, command),
                self.at if at is None else at,
            )

    def _actor(self, kind: str) -> Actor:
        if kind == "host":
            return Actor("host", self.game.id, self.host)
        return Actor("player", self.game.id, self.player) if kind == "player" else Actor("bot", self.game.id)

    def decline(self, refusal: Refusal) -> None:
        self.give([Declined(refusal) if self.player else Unclear(refusal)])

    def answer(self, *, always: bool = False) -> None:
        """Tell the sender what came of the message. With `always`, do so even if the cap on answers is reached."""
        if self.player and self.spoke_as != {"host"}:
            self._answer(Reply(self.player), always=always)
        if not self.player or "host" in self.spoke_as:
            self._answer(Reply(self.host, is_host=True), always=always)

    def _answer(self, command: Reply, *, always: bool) -> None:
        unit = self.unit
        self.give([command])
        notice, changed = unit.notices[-1], always or unit.receipt.changed or any(done.changed for done in unit.done)
        if self.sender and changed:
            people.reset_count(unit.db, self.sender, "answers")
        left = allowance(unit, self.game, self.sender, "answers") if self.sender and not changed else MOST_IN_A_ROW
        if left < 0:
            unit.amended[notice] = None
        elif isinstance(notice.news, Received):
            receipt = replace(unit.receipt, from_subject=self.from_subject)
            unit.amended[notice] = Received(self._asking_again(receipt), last_answer=left == 0)

    def _asking_again(self, receipt: Receipt) -> Receipt:
        """Repeat the question that went unanswered, so that a reply to this receipt can settle it too."""
        question = None if receipt.asks else questions.get(self.unit.db, self._still_open)
        if question is None or question.lapsed:
            return receipt
        if question.kind == "order":
            return replace(receipt, asks=question, answers=[*receipt.answers, Proposed(accept_in(question))])
        return replace(receipt, asks=question, still_asking=True)
