"""Decide which game a private message is for, and pass it to the conversation. The forum has proven who wrote it."""

from dataclasses import replace
from functools import partial

from engine.orders import Refusal
from mailbot.channels.conversation import Conversation
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.body import read_body
from mailbot.channels.forum.messages.context import Context
from mailbot.channels.forum.messages.letters import AskedAgain, HowToSignUp, NameTheGame, write_back
from mailbot.channels.forum.signups import is_welcome, sign_up, withdraw
from mailbot.channels.limits import MOST_MAILS, allowance
from mailbot.channels.message import Message, as_message
from mailbot.channels.private_quotes import PrivateQuotes, Told
from mailbot.channels.signups import WhichSignup, may_answer
from mailbot.channels.subjects import games_named, tags_in
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.parse.courtesy import is_all_courtesy, is_courtesy
from mailbot.parse.posts.signups import Wish, wish_in_post
from mailbot.parse.replies import game_chosen, unquoted
from mailbot.parse.signup import signup_wish
from mailbot.store import games, letters, members, messages, people
from mailbot.store.messages import HELD, Stored
from mailbot.store.outbox import Tells

Fate = tuple[int | None, str]  # the game, if any, and a word for what became of the message


class Reception:
    def __init__(self, member: Membership, unit: Unit, stored: Stored) -> None:
        self.member, self.hub, self.unit, self.stored = member, member.hub, unit, stored
        self.sender, self.context = Contact(FORUM, stored.sender), Context(unit.db, stored)
        is_reply = stored.subject.lower().startswith(("re:", "fwd:"))
        self.read = replace(read_body(stored.body).without_keys(), subject=stored.subject, is_reply=is_reply)
        account = members.account_of(unit.db, member.login.site, stored.sender)
        self.author = account.name if account else stored.sender.rpartition("#")[0]

    def receive(self) -> Fate:
        db, sender = self.unit.db, self.sender
        letters.revive(db, sender.id)
        own = people.every_game_of(db, sender)
        if fate := self._signup(own):
            return fate
        if not own:
            return self._stranger()
        chosen, rest = game_chosen(self.read.text, own) if len(own) > 1 else (None, "")
        if chosen and is_all_courtesy(rest) and (held := messages.held(db, sender.id)):
            return self._release(self.unit.game(chosen), held)
        if chosen and not is_all_courtesy(rest):
            self.read = replace(self.read, text=rest.strip(), with_quotes=self.read.with_quotes.partition("\n")[2])
        elif len(found := self._candidates(own)) == 1 and not self._names_another_game(own):
            chosen = found[0]
        elif not chosen:
            if allowance(self.unit, None, sender, "questions") >= 0:
                write_back(self.hub, self.unit, None, sender, NameTheGame([self.unit.game(key).name for key in found]))
            return None, HELD
        return chosen, self._converse(self.unit.game(chosen))

    def _candidates(self, own: dict[int, str]) -> list[int]:
        named, answered = games_named(self.stored.subject, own), self.context.game
        found = list(dict.fromkeys([*([answered] if answered in own else []), *named]))
        playing = people.games_of(self.unit.db, self.sender)
        # People reply to whatever message of the bot's is at hand, though its game may be long over.
        if found and set(found).isdisjoint(playing):
            return [*found, *playing] if people.is_playing(self.unit.db, self.sender) else found
        return found or playing

    def _names_another_game(self, own: dict[int, str]) -> bool:
        tags = tags_in(self.stored.subject)
        return set(tags).isdisjoint(own.values()) and any(games.named(self.unit.db, tag) for tag in tags)

    def _release(self, game: Game, held: list[Stored]) -> Fate:
        """Take the latest message that was held for its game's name, as of when it was written."""
        for stored in held:
            messages.settle(self.unit.db, stored.id, game.id, "read" if stored is held[-1] else "dropped")
        if held[-1].at < game.timer.opened or game.timer.is_closed_at(self.stored.at):
            conversation = Conversation.with_sender(self.unit, game, self.stored.at, self.sender)
            conversation.decline(Refusal("answered_late", "yes"))
            conversation.answer()
            return game.id, "read"
        return game.id, Reception(self.member, self.unit, held[-1])._converse(game)

    def _stranger(self) -> Fate:
        report(self.unit, None, Note("stranger", str(self.sender)))
        waiting = [game for game in self._open_games() if not game.state.seats]
        if len(waiting) == 1 and may_answer(self.unit, waiting[0], self.sender):
            write_back(self.hub, self.unit, waiting[0], self.sender, HowToSignUp())
        return None, "stranger"

    def _open_games(self) -> list[Game]:
        every = map(self.unit.game, people.taking_signups(self.unit.db))
        return [game for game in every if is_welcome(game, self.sender, self.author)]

    def _wish(self) -> Wish | None:
        text, subject = self.read.text, "" if self.read.is_reply else self.stored.subject
        return wish_in_post(text, self.author, ()) or (wish_in_post(subject, self.author, ()) if subject else None)

    def _signup(self, own: dict[int, str]) -> Fate | None:
        if not people.taking_signups(self.unit.db) or not (wish := self._wish()):
            return None
        text, db = self.read.text, self.unit.db
        lines = [line for line in text.split("\n") if not is_courtesy(line)]
        playing = [
            self.unit.game(key) for key in people.games_of(db, self.sender) if people.is_playing(db, self.sender)
        ]
        if wish.part == "leave":
            signed_up = [game for game in playing if not game.state.seats and game.person_at(self.sender)]
            if not (wish.sure and len(signed_up) == len(playing) == 1 and len(lines) <= 1):
                return None
            withdraw(Conversation.with_sender(self.unit, signed_up[0], self.stored.at, self.sender))
            return signed_up[0].id, "signup"
        found = self._open_games()
        named = games_named(
            f"{self.stored.subject} {text[:200].partition(' as ')[0]}", {g.id: fold(g.name) for g in found}
        )
        # Someone who has a game already may be saying "I'm in" to their team, or giving an order as well.
        is_plain = len(lines) <= 1 and (named or signup_wish(text) or text.lstrip("*").startswith("/"))
        if playing and not is_plain:
            return None
        found = [game for game in found if game.id in named] or found
        found = [game for game in found if wish.part != "join" or not game.state.seats] or found
        if len(found) == 1:
            sign_up(self.member, self.unit, found[0], self.sender, self.author, wish, self.stored.at)
            return found[0].id, "signup"
        if found and may_answer(self.unit, None, self.sender):
            write_back(self.hub, self.unit, None, self.sender, WhichSignup([game.name for game in found]))
        return (None, "signup") if found else None

    def _converse(self, game: Game) -> str:
        unit, sender = self.unit, self.sender
        conversation = Conversation.with_sender(unit, game, self.stored.at, sender)
        if (total := people.count_message(unit.db, sender, "mails", unit.now)) > MOST_MAILS:
            if total == MOST_MAILS + 1:
                report(unit, game, Note("flood", str(sender)), urgent=True)
                conversation.decline(Refusal("rate", limit=MOST_MAILS))
                conversation.answer(always=True)
            return "over_rate"
        message, asking = self._message(game), self.context.asking(game.id)
        if asking and not asking.is_sure:
            said, rest = conversation.read_answer(message, asking.question)
            if said:
                if not is_all_courtesy(own := unquoted(rest), conversation.player):
                    conversation.take(replace(message, text=own.strip(), with_quotes=rest.strip(), offers=False))
                    conversation.answer()
                if allowance(unit, game, sender, "questions") >= 0:
                    text = (
                        asking.letter.text.partition("\n\n")[2] if asking.letter.kind == AskedAgain.template else None
                    )
                    write_back(
                        self.hub, unit, game, sender, AskedAgain(text or asking.letter.text, asking.question.ref)
                    )
                return "read"
        conversation.take(message, asking.question if asking else None)
        conversation.answer()
        return "read"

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
