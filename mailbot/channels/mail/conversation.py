"""A mail whose sender is believed: give its commands, settle the question that it answers, and answer it once."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from engine.orders import Refusal
from mailbot.channels.mail.caps import answer_allowance
from mailbot.channels.mail.commands import from_host, from_player, gives_a_new_address, lacks_its_label, read_orders
from mailbot.channels.mail.identity.sender import as_a_reply, is_senders, open_question
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.pacing import needs_no_receipt
from mailbot.channels.mail.playing_host import split_off_the_hosts, unmarked
from mailbot.channels.mail.replying import Thread
from mailbot.hosting.handle import handle, report
from mailbot.hosting.questions import held_by
from mailbot.model.answers import Proposed, Receipt
from mailbot.model.commands import (
    COHOST,
    Accept,
    Actor,
    Command,
    Declined,
    Dropped,
    Orders,
    Recognised,
    Reply,
    Talk,
    Unproven,
)
from mailbot.model.desk import Unclear
from mailbot.model.notes import Note
from mailbot.model.notices import Received
from mailbot.model.records import Game, Question
from mailbot.model.values import is_same_mailbox
from mailbot.model.words import fold
from mailbot.parse.courtesy import is_all_courtesy
from mailbot.parse.player import speaker_for
from mailbot.parse.replies import always, assent, game_chosen, text_or_command, unquoted, yes_or_no
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Mail
from mailbot.store import keys
from mailbot.store.keys import Key

_HOLDS_A_MAIL = ("sender", "address", "game")


class Conversation:
    def __init__(self, mailer: Mailer, game: Game, arrived: int, *, key_alone: bool = False) -> None:
        """`key_alone` says that nothing but a key vouches for the mail. Whoever was forwarded a mail has its key."""
        self.mailer, self.unit, self.game, self.arrived = mailer, mailer.unit, game, arrived
        self.sender = mailer.answering.sender or ""
        person = game.person_at(self.sender)
        self.name = person.name if person else ""
        self.is_cohost = any(self.sender in own for own in game.cohosts)
        self.is_playing_host = game.host_plays and not self.is_cohost and person is game.playing_host
        self.actors: set[str] = set()  # as whom its sender has spoken: a host who plays may do both
        self.from_subject = False
        self.still_open: Question | None = None
        self.key_alone = key_alone
        self.needs_the_hosts_yes = False  # the mail gives a new address, and has not been taken

    def take(self, mail: Mail, arrived: int, shown: Iterable[Key], *, offers: bool = True) -> None:
        own = tuple(key for key in shown if key.game == self.game.id and is_senders(key, mail, self.game))
        at_the_desk = partial(from_host, self.unit, self.game, arrived=arrived, veiled=self.is_playing_host)
        hosts, sure, thread = None, True, Thread()
        if not self.name:
            hosts, thread = unmarked(mail) if self.is_playing_host else mail, Thread(own)
        elif self.is_playing_host:
            hosts, mail, sure = split_off_the_hosts(mail)
        unproven = at_the_desk(hosts, thread=thread, sure=sure) if hosts and self.key_alone else ()
        if any(gives_a_new_address(self.game, command) for command in unproven):
            self.needs_the_hosts_yes = True
            return
        if self.name and self.is_playing_host and not hosts and lacks_its_label(self.game, self.name, mail, arrived):
            self.give([Declined(Refusal("needs_label", mail.text.strip()[:200]))], arrived)
        elif self.name and (hosts is None or not is_all_courtesy(mail.text, self.name)):
            self._take_as_a_player(mail, arrived, Thread(own, offers))
        if hosts:  # afterwards, so that an order is in before a "resolve" beside it
            self.actors.add("host")
            self.give(at_the_desk(hosts, thread=thread, sure=sure), arrived)

    def _take_as_a_player(self, mail: Mail, arrived: int, thread: Thread) -> None:
        commands, from_subject = from_player(self.unit, self.game, self.name, mail, thread)
        self.from_subject |= from_subject
        self.give(commands, arrived)

    def give(self, commands: Iterable[Command], at: int) -> None:
        for command in commands:
            self.actors.add(command.actor)
            if command.actor == "host":
                handle(self.unit, Actor("host", self.game.id, COHOST * self.is_cohost), command, at)
            else:
                handle(self.unit, Actor("player", self.game.id, self.name), command, at)

    def decline(self, refusal: Refusal) -> None:
        self.give([Declined(refusal) if self.name else Unclear(refusal)], self.arrived)

    def take_old_button(self, mail: Mail) -> None:
        reading = read_orders(speaker_for(self.game, self.name), self.game.name, mail)[0]
        refusal = Refusal("old_button", mail.text.strip()[:200])
        self.give([Orders((), (refusal,), likely=reading.requests)], self.arrived)

    def only_answers(self, mail: Mail, asked: Question) -> bool:
        said, rest = self._said(mail, asked)
        return said is not None and is_all_courtesy(unquoted(rest), self.name)

    def take_answer(self, mail: Mail, shown: list[Key], asked: Question) -> None:
        unit, game, key = self.unit, self.game, shown[0]
        said, rest = self._said(mail, asked)
        if said is None:  # the question stays open, and a reply to this answer can settle it too
            self.still_open = asked if asked.kind not in ("game", "offer") and key.turn == game.state.turn else None
            self.take(mail, self.arrived, shown, offers=self.still_open is None)
            return
        keys.settle(unit.db, asked)
        keys.reset(unit.db, self.sender, "questions")
        if asked.kind == "address" and said != "no":
            self._recognise(key, read_headers(asked.held).sender or "", keep=said == "always")
        if asked.kind in (*_HOLDS_A_MAIL, "say"):
            self._settle_held(key, asked, yes=said != "no")
        elif asked.kind == "desk" and said != "no" and key.turn != game.state.turn:
            self.decline(Refusal("answered_late", "yes"))
        else:
            self.give(getattr(held_by(asked), said), self.arrived)
        if said == "no" and asked.kind == "post":
            report(unit, game, Note("disowned", self.sender), urgent=True)
        if said == "no" and (not self.name or asked.kind == "desk") and asked.kind != "consent":
            self.give([Unclear(Refusal("host_dropped"))], self.arrived)
        if not is_all_courtesy(own := unquoted(rest), self.name):
            self.take(replace(mail, text=own.strip(), with_quotes=rest.strip()), self.arrived, shown, offers=False)

    def _recognise(self, key: Key, address: str, *, keep: bool) -> None:
        game, name = self.game, self.name
        keys.reset(self.unit.db, key.address, "others")
        known = game.person(name).addresses if name else game.desk_of(key.address)
        keep = (keep or is_same_mailbox(address, known)) and address not in known
        handle(
            self.unit,
            Actor("bot", game.id),
            Recognised(name, address, keep, key.address * self.is_cohost),
            self.arrived,
        )

    def _said(self, mail: Mail, asked: Question) -> tuple[str | None, str]:
        """The answer ("yes", "no", "always" or "command"), if the mail begins with one, and the rest of the mail."""
        mail = unmarked(mail, first=True) if self.is_playing_host and asked.kind == "desk" else mail
        text, name = mail.with_quotes or mail.text, self.name
        if asked.kind == "address" and (below := always(text, name)) is not None:
            return "always", below
        if asked.kind == "game":
            chosen, rest = game_chosen(text, {self.game.id: fold(self.game.name)})
            return "yes" if chosen else None, rest
        if asked.kind in ("sender", "address", "say"):
            said, rest = yes_or_no(text, name)
        elif (held := held_by(asked)).command and (which := text_or_command(text)):
            return which
        else:
            said, rest = assent(text, name, held.shown)
        return None if said is None else "yes" if said else "no", rest

    def _settle_held(self, key: Key, asked: Question, *, yes: bool) -> None:
        game = self.game
        same_phase = key.turn == game.state.turn if key.game else asked.arrived >= game.timer.opened
        is_awaited = not self.name or self.name in game.timer.unproven  # even once the phase has closed
        if not yes:
            if asked.kind in ("sender", "address"):
                report(self.unit, game, Note("disowned", self.sender), urgent=True)
            self.give([Dropped()] if self.name else [], self.arrived)
        elif asked.kind == "say":  # which an earlier release asked
            self.give([Talk("everyone", asked.held.decode(), has_orders=True)], self.arrived)
        elif not same_phase or (game.timer.is_closed_at(self.arrived) and not is_awaited):
            self.decline(Refusal("answered_late", "yes"))
        else:
            self._take_held(replace(read_mail(asked.held).without_keys(), senders=(self.sender,)), asked.arrived)
        if self.name in game.timer.unproven:
            handle(self.unit, Actor("bot", game.id), Unproven(self.name, answered=True), self.arrived)

    def _take_held(self, held: Mail, arrived: int) -> None:
        """It may itself have been the answer to a question."""
        self.key_alone, key_alone = False, self.key_alone  # its sender has been shown it, and has said yes
        held, shown = as_a_reply(self.unit.db, held)
        asked = open_question(self.unit.db, held, self.game, shown, arrived)
        if asked and self._said(held, asked)[0] is not None:
            self.take_answer(held, shown, asked)
        else:
            self.take(held, arrived, shown)
        self.key_alone = key_alone

    def answer(self, *, always: bool = False) -> None:
        if self.name and self.actors != {"host"}:
            self._answer(Reply(self.name), always=always)
        if not self.name or "host" in self.actors:
            self._answer(Reply(cohost=self.is_cohost), always=always)

    def _answer(self, command: Reply, *, always: bool) -> None:
        unit, instead = self.unit, self.mailer.instead
        handle(unit, Actor("bot", self.game.id), command, self.arrived)
        reply = unit.notices[-1]
        changed = always or unit.receipt.changed or any(done.changed for done in unit.done)
        if any(done.changed for done in unit.done):  # what the host was asked before may not fit any more
            keys.settle_all(unit.db, self.game.id, "desk")
        if (left := answer_allowance(unit, self.game, self.sender, changed=changed)) < 0:
            instead[reply] = None
        elif isinstance(reply.news, Received):
            receipt = replace(unit.receipt, from_subject=self.from_subject)
            if self.still_open and not receipt.asks:
                self._ask_again(receipt, self.still_open)
            spared = needs_no_receipt(unit.db, self.game, self.name, receipt, self.mailer.config.mail, unit.now)
            instead[reply] = None if spared and left else Received(receipt, last_answer=left == 0)

    def _ask_again(self, receipt: Receipt, asked: Question) -> None:
        first = held_by(asked).yes[0] if asked.kind == "order" else None
        if not isinstance(first, Accept):
            receipt.asks, receipt.still_asking = asked, True
        elif first.proposal in self.game.proposals.get(self.name, ()):
            receipt.asks, receipt.answers = asked, [*receipt.answers, Proposed(first.proposal)]
