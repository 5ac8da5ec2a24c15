"""Decide which game a private message is for, and pass it to the conversation. The forum has proven who wrote it."""

from dataclasses import replace
from functools import partial

from engine.orders import Refusal, Request
from mailbot.channels.conversation import Conversation
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.body import read_body
from mailbot.channels.forum.messages.context import Context
from mailbot.channels.forum.messages.letters import AskedAgain, EditNotTaken, NameTheGame, Overheard, write_back
from mailbot.channels.forum.messages.newcomers import Fate, Newcomer
from mailbot.channels.limits import allowance
from mailbot.channels.message import Message, as_message
from mailbot.channels.private_quotes import PrivateQuotes, Told
from mailbot.channels.subjects import names_another_game, own_games_named
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notices import News
from mailbot.model.readings import Orders
from mailbot.model.records import Game
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.replies import game_chosen
from mailbot.read.mail import Mail
from mailbot.store import letters, messages, people
from mailbot.store.messages import HELD, TAKEN, Stored
from mailbot.store.outbox import Tells


class MustWait(Exception):
    """The message's game waits for another channel, on which an earlier order may lie unread."""


class Reception:
    def __init__(self, member: Membership, unit: Unit, stored: Stored) -> None:
        self.member, self.hub, self.unit, self.stored = member, member.hub, unit, stored
        self.sender = Contact(FORUM, stored.sender)
        self.context = Context(unit.db, stored)
        self.read = read_body(stored)

    def receive(self) -> Fate:
        db, sender = self.unit.db, self.sender
        own, earlier = people.every_game_of(db, sender), messages.before_its_edit(db, self.stored)
        if self.stored.overheard:
            if own and people.count_message(db, sender, "overheard", self.unit.now) == 1:
                write_back(self.hub, self.unit, None, sender, Overheard())
            return None, "overheard"
        letters.revive(db, sender.id)
        if earlier and earlier.game in own:
            return earlier.game, self._take_edit(self._game(earlier.game), earlier)
        if fate := Newcomer(self.member, self.unit, self.stored, self.read).receive(is_a_stranger=not own):
            return fate
        chosen, rest = game_chosen(self.read.text, own) if len(own) > 1 else (None, "")
        if chosen and is_all_courtesy(rest) and (held := messages.held(db, sender.id)):
            return self._release(self._game(chosen), held)
        if chosen and not is_all_courtesy(rest):
            self.read = replace(self.read, text=rest.strip(), with_quotes=self.read.with_quotes.partition("\n")[2])
        elif len(found := self._candidates(own)) == 1 and not names_another_game(db, self.stored.subject, own):
            chosen = found[0]
        elif not chosen:
            self._ask(None, NameTheGame([self.unit.game(key).name for key in found]))
            return None, HELD
        return chosen, self._converse(self._game(chosen))

    def _game(self, game: int) -> Game:
        if self.hub.is_held(game):
            raise MustWait
        return self.unit.game(game)

    def _ask(self, game: Game | None, news: News) -> None:
        """Write back to the sender, unless they have had their share of questions."""
        if allowance(self.unit, game, self.sender, "questions") >= 0:
            write_back(self.hub, self.unit, game, self.sender, news)

    def _candidates(self, own: dict[int, str]) -> list[int]:
        named, answered = own_games_named(self.unit.db, self.stored.subject, own), self.context.game
        found = list(dict.fromkeys([*([answered] if answered in own else []), *named]))
        playing = people.games_of(self.unit.db, self.sender)
        # People reply to whatever message of the bot's is at hand, though its game may be long over.
        if found and set(found).isdisjoint(playing):
            return [*found, *playing] if people.is_playing(self.unit.db, self.sender) else found
        return found or playing

    def _release(self, game: Game, held: list[Stored]) -> Fate:
        """Take the latest message that was held for its game's name, as of when it was written."""
        for stored in held:
            messages.settle(self.unit.db, stored.id, game.id, TAKEN if stored is held[-1] else "dropped")
        if held[-1].at < game.timer.opened or game.timer.is_closed_at(self.stored.at):
            conversation = Conversation.with_sender(self.unit, game, self.stored.at, self.sender)
            conversation.decline(Refusal("answered_late", "yes"))
            conversation.answer()
            return game.id, TAKEN
        return game.id, Reception(self.member, self.unit, held[-1])._converse(game)

    def _take_edit(self, game: Game, earlier: Stored) -> str:
        """An edit changes the orders of a player's latest message. It repeats no talk, and no command of a host."""
        conversation = Conversation.with_sender(self.unit, game, self.stored.at, self.sender)

        def orders_in(read: Mail) -> list[Orders]:
            commands = conversation.player_commands(as_message(read, game.name)) if conversation.player else ()
            return [own for own in commands if isinstance(own, Orders) and (own.requests or own.likely)]

        def gist(found: list[Orders]) -> list[Request]:
            return [replace(request, source="") for own in found for request in (*own.requests, *own.likely)]

        now, is_latest = orders_in(self.read), messages.last_taken(self.unit.db, self.sender.id, game.id) <= earlier.at
        if gist(now) == gist(orders_in(read_body(earlier))) and not conversation.host:
            return "edit"
        if now and is_latest and earlier.at >= game.timer.opened and not conversation.host:
            conversation.give(now)
            conversation.answer()
            return TAKEN
        self._ask(game, EditNotTaken(earlier.at))
        return "edit"

    def _converse(self, game: Game) -> str:
        unit, sender = self.unit, self.sender
        conversation = Conversation.with_sender(unit, game, self.stored.at, sender)
        if conversation.is_over_the_rate():
            return "over_rate"
        if not game.host_plays:  # a host who plays could tell from the warnings which players have written
            letters.stop_watching(unit.db, game.id, sender.id, self.stored.at)
        message, asking = self._message(game), self.context.asking(game.id)
        said, rest = conversation.read_answer(message, asking.question) if asking and not asking.is_sure else (None, "")
        if not (asking and said):
            conversation.take(message, asking.question if asking else None)
            conversation.answer()
            return TAKEN
        if conversation.take_the_rest(message, rest):
            conversation.answer()
        letter = asking.letter
        text = letter.text.partition("\n\n")[2] if letter.kind == AskedAgain.template else letter.text
        self._ask(game, AskedAgain(text, asking.question.ref))
        return TAKEN

    def _message(self, game: Game) -> Message:
        db, writer, answered = self.unit.db, game.anyone_at(self.sender), self.context.answered(game.id)
        assert writer
        cited = Told(answered.topic if answered else "", "\n".join(own.text for own in self.context.cited))
        openings = (own for own in letters.unsent(db, game.id) if own.tells == Tells.OPENING and not own.blamed)
        return replace(
            as_message(self.read, game.name),
            topics=self.context.topics(game.id),
            turn=answered.turn if answered else None,
            quotes=PrivateQuotes(db, game, partial(self.hub.told, game, writer.contacts), lambda: cited),
            # The topic may have told them of the new phase, though their own message has yet to leave.
            unaware=not game.thread and any(own.recipient == self.sender.id for own in openings),
        )
