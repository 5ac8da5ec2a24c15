"""What mail adds to the conversation: buttons, and questions that hold a whole mail until its sender confirms it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from engine.orders import Refusal
from mailbot.channels.commands import gives_a_new_address, read_orders
from mailbot.channels.conversation import Conversation
from mailbot.channels.mail.backlog import awaits_opening
from mailbot.channels.mail.identity.sender import as_a_reply, button_pressed, is_senders, open_question
from mailbot.channels.mail.identity.tokens import button_in
from mailbot.channels.mail.send.compose import words_in
from mailbot.channels.message import Message, as_message
from mailbot.channels.private_quotes import PrivateQuotes, Told
from mailbot.channels.subjects import bare_subject
from mailbot.hosting.commands.bot import Unproven
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import Contact, by_mail
from mailbot.model.questions import Question
from mailbot.model.readings import Orders
from mailbot.model.records import Game
from mailbot.model.words import fold
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.player import speaker_for
from mailbot.parse.replies import game_chosen, unquoted
from mailbot.read import read_mail
from mailbot.read.mail import Mail
from mailbot.store import outbox, people
from mailbot.store.keys import Key


def pressed(unit: Unit, game: Game, mail: Mail) -> Key | None:
    """If one of the bot's buttons wrote this mail, the key of the mail that had the button."""
    if not button_in(mail) or not (person := game.person_at(by_mail(mail.sender))):
        return None
    # The subject names its phase, and must be read as of that one.
    label = re.search(r"\b[NDT]\d+(?=:)", bare_subject(mail.subject, game.name))
    speaker = replace(speaker_for(game, person.name), phase=label[0] if label else "")
    return button_pressed(unit.db, mail, game, read_orders(speaker, as_message(mail, game.name))[0])


class MailConversation(Conversation):
    told: Callable[[Game, Sequence[Contact]], Iterable[Told]]
    key_alone = False  # only a key proves the sender, and anyone to whom a mail was forwarded has its key
    needs_the_hosts_yes = False  # such a mail gives a new address, so it is held until the host confirms it

    def message_of(self, mail: Mail, shown: Iterable[Key]) -> Message:
        db, game = self.unit.db, self.game
        own = [key for key in shown if key.game == game.id and is_senders(key, mail, game)]
        writer = game.person(self.player) if self.player else game.host_named(self.host)

        def answered() -> Told | None:
            return Told(own[0].topic, words_in(outbox.kept_of(db, own[0].token))) if own else None

        return replace(
            as_message(mail, game.name),
            topics=tuple(key.topic for key in own),
            turn=own[0].turn if own else None,
            quotes=PrivateQuotes(db, game, partial(self.told, game, writer.contacts), answered, mail.indented),
            unaware=bool(self.player) and game.timer.waiting == "opening" and awaits_opening(db, game, writer),
        )

    def take_words(self, message: Message, at: int) -> None:
        hosts, _, sure = self.split(message)
        unproven = self.host_commands(hosts, at, sure=sure) if hosts and self.key_alone else ()
        if any(gives_a_new_address(self.game, command) for command in unproven):
            self.needs_the_hosts_yes = True
        else:
            super().take_words(message, at)

    def take_old_button(self, mail: Mail) -> None:
        reading = read_orders(speaker_for(self.game, self.player), as_message(mail, self.game.name))[0]
        self.give([Orders((), (Refusal("old_button", mail.text.strip()[:200]),), likely=reading.requests)])

    def only_answers(self, message: Message, question: Question) -> bool:
        said, rest = self.read_answer(message, question)
        return said is not None and is_all_courtesy(unquoted(rest), self.player)

    def read_answer(self, message: Message, question: Question) -> tuple[str | None, str]:
        if question.kind != "game":
            return super().read_answer(message, question)
        chosen, rest = game_chosen(message.whole, {self.game.id: fold(self.game.name)})
        return "yes" if chosen else None, rest

    def settle(self, question: Question, said: str) -> None:
        super().settle(question, said)
        if not question.message:
            return
        game = self.game
        if question.kind == "address" and said != "no" and self.sender:
            people.reset_count(self.unit.db, self.sender, "others")
        if said != "no":
            self._release(question)
        if self.player in game.timer.unproven:
            self.give([Unproven(self.player, answered=True)])

    def _release(self, question: Question) -> None:
        """Act on the mail that a question held, as of when it arrived. That mail may itself answer a question."""
        db, game = self.unit.db, self.game
        same_phase = question.turn == game.state.turn if question.asked.game else question.at >= game.timer.opened
        is_awaited = not self.player or self.player in game.timer.unproven  # even once the phase has closed
        if not same_phase or (game.timer.is_closed_at(self.at) and not is_awaited):
            self.decline(Refusal("answered_late", "yes"))
            return
        self.key_alone, key_alone = False, self.key_alone  # its sender has been shown it, and has said yes
        held, shown = as_a_reply(db, replace(read_mail(question.message).without_keys(), senders=(str(self.sender),)))
        message, asked = self.message_of(held, shown), open_question(db, held, game, shown, question.at)
        if asked and self.read_answer(message, asked)[0] is not None:
            self.take(message, asked)
        else:
            self.take_words(message, question.at)
        self.key_alone = key_alone
