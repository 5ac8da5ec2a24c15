"""A private channel that lives in memory. It is built on the public interface alone, as any new channel would be."""

from dataclasses import dataclass, field
from functools import partial

from mailbot.channels.conversation import Conversation
from mailbot.channels.interface import Arrival, Backlog, Channel
from mailbot.channels.limits import tells_of
from mailbot.channels.message import Message, topic_of
from mailbot.errors import ChannelTrouble
from mailbot.model.contacts import Contact, Medium
from mailbot.model.notices import Notice, ProofsVoid
from mailbot.read.quotes import new_writing
from mailbot.render.blocks import BUTTONS
from mailbot.render.notices import Wording
from mailbot.store import people, questions
from mailbot.store.journal import Work
from mailbot.store.outbox import Tells


@dataclass(frozen=True)
class Letter:
    to: str
    subject: str
    text: str
    notice: Notice
    tells: Tells

    @property
    def is_answer(self):
        return self.notice.reply


@dataclass
class Wire:
    """The world outside the worker: what people have written, and what they have been sent."""

    replies: bool = True  # without replies, a bare "yes" answers the last letter that its writer got
    unread: list = field(default_factory=list)  # of (time, writer, text, the letter that it answers)
    sent: list[Letter] = field(default_factory=list)
    broken: bool = False  # nothing can be read
    blocked: bool = False  # nothing leaves


class MemoryChannel(Channel):
    name = "memory"

    def __init__(self, hub, wire):
        self.hub, self.wire, self.medium = hub, wire, Medium(replies=wire.replies)
        self.letters, self.now = [], 0

    def waiting(self):
        """The numbers of the unsent letters. They are in a temporary table, which a rollback takes them out of."""
        self.hub.db.execute("CREATE TEMP TABLE IF NOT EXISTS waiting (letter INTEGER PRIMARY KEY)")
        return [number for (number,) in self.hub.db.execute("SELECT letter FROM waiting")]

    def look(self, now):
        if self.wire.broken:
            raise ChannelTrouble("The wire is cut.")
        self.now = now

    def read_until(self):
        return self.now

    def oldest(self):
        for written in sorted(self.wire.unread, key=lambda written: written[0]):
            at, writer, _, _ = written
            game = people.games_of(self.hub.db, sender := Contact(self.name, writer))[0]
            if not self.hub.is_held(game):
                return Arrival(int(min(at, self.now)), partial(self.take, game, sender, written), (sender,))
        return None

    def take(self, game, sender, written):
        at, _, text, letter = written
        message, asking = Message(new_writing(text)[0]), letter
        if not self.wire.replies:
            asking = next((own for own in reversed(self.wire.sent) if own.to == sender.id), None)
        elif letter:
            message = Message(message.text, topics=(topic_of(letter.notice.news),), turn=letter.notice.table.turn)
        asked = asking and asking.notice.news.question
        with self.hub.unit(Work(self.name, self.hub.clock(), game, at, sender=sender.id)) as unit:
            conversation = Conversation.with_sender(unit, unit.game(game), int(min(at, self.now)), sender)
            conversation.take(message, asked and questions.get(unit.db, asked.ref))
            conversation.answer()
        self.wire.unread.remove(written)

    def queue(self, unit, notice, to, number):
        if isinstance(notice.news, ProofsVoid):  # this channel has no keys
            return None
        subject, text, _ = Wording(self.hub.config.templates, unit.now, self.medium).words(notice)
        self.letters.append(Letter(to.id, subject, text.replace(f"\n\n{BUTTONS}", ""), notice, tells_of(unit, notice)))
        self.waiting()
        unit.db.execute("INSERT INTO waiting VALUES (?)", [len(self.letters)])
        return len(self.letters)

    def withdraw(self, item):
        return item in self.waiting() and bool(self.hub.db.execute("DELETE FROM waiting WHERE letter = ?", [item]))

    def send(self):
        for number in () if self.wire.blocked else self.waiting():
            self.wire.sent.append(self.letters[number - 1])
            self.withdraw(number)

    def owing(self, only=None):
        games = {self.letters[number - 1].notice.game for number in self.waiting()}
        return games & {only} if only else games

    def backlog(self, game):
        unsent = (self.letters[number - 1] for number in self.waiting())
        tells = max((own.tells for own in unsent if own.notice.game == game.id), default=Tells.NOTHING)
        return Backlog({Tells.OPENING: "opening", Tells.DEADLINE: "deadline"}.get(tells))
