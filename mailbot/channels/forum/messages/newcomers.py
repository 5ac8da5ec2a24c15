"""Take a private message that asks for a place in a game, gives one up, or comes from someone who has none."""

from dataclasses import dataclass
from functools import cached_property

from mailbot.channels.conversation import Conversation
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.letters import HowToSignUp, write_back
from mailbot.channels.forum.signups import is_welcome, sign_up, withdraw
from mailbot.channels.signups import WhichSignup, may_answer
from mailbot.channels.subjects import games_named
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.parse.courtesy import is_courtesy
from mailbot.parse.posts.signups import Wish, wish_in_post
from mailbot.parse.signup import signup_wish
from mailbot.read.mail import Mail
from mailbot.store import members, people
from mailbot.store.messages import Stored

Fate = tuple[int | None, str]  # the game, if any, and a word for what became of the message


@dataclass
class Newcomer:
    member: Membership
    unit: Unit
    stored: Stored
    read: Mail

    @property
    def sender(self) -> Contact:
        return Contact(FORUM, self.stored.sender)

    @cached_property
    def author(self) -> str:
        account = members.account_of(self.unit.db, self.member.login.site, self.stored.sender)
        return account.name if account else self.stored.sender.rpartition("#")[0]

    def receive(self, *, is_a_stranger: bool) -> Fate | None:
        """Return None if the message is for one of its sender's games instead."""
        unit, taking = self.unit, people.taking_signups(self.unit.db)
        written = (self.read.text, "" if self.read.is_reply else self.read.subject) if taking else ()
        wish = next(filter(None, (wish_in_post(text, self.author, ()) for text in written)), None)
        if not (wish or is_a_stranger):
            return None
        found = [game for game in map(unit.game, taking) if is_welcome(game, self.sender, self.author)]
        if wish and (fate := self._leave(wish) if wish.part == "leave" else self._join(wish, found)):
            return fate
        if not is_a_stranger:
            return None
        report(unit, None, Note("stranger", str(self.sender)))
        if len(waiting := [game for game in found if not game.state.seats]) == 1:
            self._answer(waiting[0], HowToSignUp())
        return None, "stranger"

    def _answer(self, game: Game | None, news: HowToSignUp | WhichSignup) -> None:
        if may_answer(self.unit, game, self.sender):
            write_back(self.member.hub, self.unit, game, self.sender, news)

    @property
    def _says_no_more(self) -> bool:
        return sum(not is_courtesy(line) for line in self.read.text.split("\n")) <= 1

    def _leave(self, wish: Wish) -> Fate | None:
        own = [self.unit.game(game) for game in people.games_of(self.unit.db, self.sender)]
        if not (wish.sure and self._says_no_more and len(own) == 1) or own[0].state.seats:
            return None
        if not own[0].person_at(self.sender):
            return None
        withdraw(Conversation.with_sender(self.unit, own[0], self.stored.at, self.sender))
        return own[0].id, "signup"

    def _join(self, wish: Wish, found: list[Game]) -> Fate | None:
        text = self.read.text
        words = f"{self.read.subject} {text[:200].partition(' as ')[0]}"
        named = games_named(words, {game.id: fold(game.name) for game in found})
        # Someone who has a game already may be saying "I'm in" to their team, or giving an order as well.
        is_plain = self._says_no_more and (named or signup_wish(text) or text.lstrip("*").startswith("/"))
        if not found or (people.is_playing(self.unit.db, self.sender) and not is_plain):
            return None
        found = [game for game in found if game.id in named] or found
        found = [game for game in found if wish.part != "join" or not game.state.seats] or found
        if len(found) > 1:
            self._answer(None, WhichSignup([game.name for game in found]))
            return None, "signup"
        sign_up(self.member, self.unit, found[0], self.sender, self.author, wish, self.stored.at)
        return found[0].id, "signup"
