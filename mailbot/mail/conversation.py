"""A mail whose sender is believed: give its commands, settle the question that it answers, and answer it once."""

from dataclasses import replace

from engine.orders import Refusal
from mailbot.hosting.handle import handle, report
from mailbot.mail.caps import answer_allowance, is_capped
from mailbot.mail.commands import from_host, from_player
from mailbot.mail.mailer import Mailer
from mailbot.mail.read import read_mail
from mailbot.mail.read.mail import Mail
from mailbot.model.commands import Actor, Declined, Dropped, Reply, Talk
from mailbot.model.desk import Unclear
from mailbot.model.notes import Note
from mailbot.model.notices import Asked, Received
from mailbot.model.records import Game, Question
from mailbot.model.words import without_tokens
from mailbot.parse.replies import game_chosen, yes_or_no
from mailbot.store import games, keys
from mailbot.store.keys import Key


class Conversation:
    def __init__(self, mailer: Mailer, game: Game, arrived: int) -> None:
        self.mailer, self.unit, self.game, self.arrived = mailer, mailer.unit, game, arrived
        self.sender = mailer.answering.sender or ""
        person = game.person_at(self.sender)
        self.actor = Actor("player", game.id, person.name) if person else Actor("host", game.id)
        self.from_subject = False
        self.still_open: Question | None = None

    def take(self, mail: Mail, arrived: int) -> None:
        if self.actor.kind == "host":
            for command in from_host(self.game, mail, arrived):
                handle(self.unit, self.actor, command, arrived)
            return
        commands, from_subject = from_player(self.game, self.actor.name, mail)
        self.from_subject |= from_subject
        for own in commands:
            handle(self.unit, self.actor, own, arrived)

    def decline(self, refusal: Refusal) -> None:
        handle(self.unit, self.actor, Declined(refusal) if self.actor.name else Unclear(refusal), self.arrived)

    def take_answer(self, key: Key, asked: Question) -> None:
        unit, game, mail = self.unit, self.game, self.mailer.answering
        said, rest = yes_or_no(mail.text, self.actor.name)
        if asked.kind == "game":
            chosen, rest = game_chosen(mail.text, games.folded_names(unit.db, [game.id]))
            said = True if chosen else None
        if said is None:  # the question stays open, and a reply to this answer can settle it too
            self.still_open = asked if asked.kind != "game" and key.turn == game.state.turn else None
            self.take(mail, self.arrived)
            return
        keys.settle(unit.db, asked)
        keys.reset(unit.db, self.sender, "questions")
        if said:
            self._release(key, asked)
        elif asked.kind == "sender":
            report(unit, game, Note("disowned", self.sender), urgent=True)
        if not said and self.actor.name:
            handle(unit, self.actor, Dropped(), self.arrived)
        if rest.strip():
            self.take(replace(mail, text=rest), self.arrived)

    def _release(self, key: Key, asked: Question) -> None:
        game = self.game
        same_phase = key.turn == game.state.turn if key.game else asked.arrived >= game.timer.opened
        if asked.kind == "say":
            handle(self.unit, self.actor, Talk("everyone", asked.held.decode(), has_orders=True), self.arrived)
        elif not same_phase or game.timer.is_closed_at(self.arrived):
            self.decline(Refusal("answered_late", "yes"))
        else:
            held = read_mail(asked.held)
            self.take(replace(held, text=without_tokens(held.text)), asked.arrived)

    def answer(self, *, always: bool = False) -> None:
        unit, instead = self.unit, self.mailer.instead
        if questions := [notice for notice in unit.notices if isinstance(notice.news, Asked) and self.actor.name]:
            instead |= dict.fromkeys(questions if is_capped(unit, self.sender) else ())
        handle(unit, Actor("bot", self.game.id), Reply(self.actor.name), self.arrived)
        reply = unit.notices[-1]
        changed = always or unit.receipt.changed or any(done.changed for done in unit.done)
        if (left := answer_allowance(unit, self.game, self.sender, changed=changed)) < 0:
            instead[reply] = None
        elif isinstance(reply.news, Received):
            receipt = replace(unit.receipt, from_subject=self.from_subject)
            if self.still_open and not receipt.asks:
                receipt.asks, receipt.still_asking = self.still_open, True
            instead[reply] = Received(receipt, last_answer=left == 0)
