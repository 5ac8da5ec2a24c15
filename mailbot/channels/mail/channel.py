"""Mail over IMAP and SMTP as a channel."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from typing import cast

from mailbot.channels.hub import Hub
from mailbot.channels.interface import Ailment, Arrival, Backlog, Channel, Pace
from mailbot.channels.mail.backlog import backlog_of, mail_ailments, void_keys
from mailbot.channels.mail.dispatch import send_outbox
from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.inbox.idle import Watch
from mailbot.channels.mail.intake import Intake
from mailbot.channels.mail.mailer import Mailer, unqueued
from mailbot.channels.mail.reception import receive
from mailbot.channels.mail.send import smtp
from mailbot.channels.mail.send.compose import words_in
from mailbot.channels.mail.send.quota import Quota, next_chance
from mailbot.channels.mail.talk_pace import needs_no_receipt, pace_of
from mailbot.channels.private_quotes import MOST_TOLD, Told
from mailbot.files.config import Mailbox
from mailbot.files.plan import Plan
from mailbot.hosting.commands.bot import Recognised
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import BY_MAIL, MAIL, Contact, addresses_of, by_mail
from mailbot.model.notices import Notice, ProofsVoid, Received
from mailbot.model.readings import Posted, Report
from mailbot.model.records import Game
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Limit
from mailbot.store import journal, keys, mails, outbox, people, undelivered
from mailbot.store.journal import Journalled, Work

_POLL_WITHOUT_IDLE, _BETWEEN_FETCHES = 5, 5  # seconds


class MailChannel(Channel):
    name, medium = MAIL, BY_MAIL

    def __init__(self, hub: Hub, mailbox: Mailbox, intake: Callable[..., Intake] = Intake) -> None:
        self.hub, self.mailbox = hub, mailbox
        self.intake = intake(hub, mailbox, self.mailer)
        self._mailer: Mailer | None = None
        self._watch: Watch | None = None

    def mailer(self, unit: Unit) -> Mailer:
        """The unit's Mailer. It is kept for the whole unit, since it remembers which mail is being answered."""
        if self._mailer is None or self._mailer.unit is not unit:
            self._mailer = Mailer(unit, self.mailbox, self.hub.config.templates, self.hub.told)
        return self._mailer

    def starting(self, plans: Sequence[Plan]) -> AbstractContextManager[None]:
        self.intake.note_the_present()
        return nullcontext()

    def look(self, now: float) -> None:
        self.intake.look(now)

    def oldest(self) -> Arrival | None:
        return self.intake.oldest()

    def read_until(self) -> float:
        return self.intake.read_until

    def replay(self, unit: Unit, work: Work, commands: Journalled | None) -> None:
        """A mail is read again only if format 1 recorded it, or if a dropped command has changed whose it is."""
        raw, mailer = mails.stored(unit.db, work.mail)[1] if work.mail else b"", self.mailer(unit)
        mailer.answer(headers := read_headers(raw))
        if raw and commands is None:  # format 1 noted in `text` which limit a mail was over
            mail = replace(headers, over_limit=cast(Limit, work.text)) if work.text else read_mail(raw)
            receive(mailer, mail, int(work.moment))
        elif raw and commands and _sender_has_changed(mailer, work, commands) and journal.follows_a_drop(unit.db, work):
            self.intake.receive(mailer, read_mail(raw), int(work.moment))
        else:
            super().replay(unit, work, commands)

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> int | None:
        news = notice.news
        if isinstance(news, ProofsVoid):
            addresses, everywhere = addresses_of(notice.audience.contacts), unit.voids_everywhere(notice)
            void_keys(unit.db, notice.game, addresses, news, everywhere=everywhere)
            return None
        if isinstance(news, Received) and notice.reply and not news.last_answer:
            game, name = unit.game(notice.game or 0), notice.audience.name
            if needs_no_receipt(unit.db, game, name, news.answer, self.mailbox, unit.now):
                return None
        return self.mailer(unit).queue(notice, to.id, news.question)

    def withdraw(self, item: int) -> bool:
        return outbox.withdraw(self.hub.db, item)

    def send(self) -> None:
        send_outbox(self.hub, self.mailbox)

    def send_unqueued(self, notices: Sequence[Notice]) -> bool:
        refusals, bot, templates = [], self.mailbox.address, self.hub.config.templates
        with closing(smtp.connect(self.mailbox)) as client:
            for notice in notices:
                to = notice.audience.contacts[0].id
                raw = unqueued(bot, templates, to, notice, tokens.new_token(), self.hub.clock())
                refusals.append(smtp.hand_over(client, self.mailbox, to, raw))
        return not all(refusals)

    def told(self, game: Game, contacts: Sequence[Contact]) -> Iterator[Told]:
        sent = outbox.sent_to(self.hub.db, addresses_of(contacts), MOST_TOLD + 1)
        for own_game, message_id, raw in sent:
            key = keys.get(self.hub.db, tokens.token_of(message_id)) if own_game == game.id else None
            yield Told(key.topic if key else "", words_in(raw) if raw or own_game != game.id else None)
        if len(sent) > MOST_TOLD and sent[-1][0] == game.id:
            yield Told("", None)

    def pace(self, game: Game, room: str) -> Pace:
        db, now = self.hub.db, self.hub.clock()
        return pace_of(db, game, room, Quota(db, self.mailbox, now), now)

    def owing(self, only: int | None = None) -> Iterable[int]:
        return undelivered.games_concerned(self.hub.db, only)

    def backlog(self, game: Game) -> Backlog:
        return backlog_of(self.hub.db, game, int(self.hub.clock()))

    def ailments(self) -> Iterable[Ailment]:
        return mail_ailments(self.hub.db, self.hub.config, self.hub.clock())

    def due(self) -> float:
        if self.intake.retrying:  # pause, so that a short outage does not use up a mail's tries
            return self.hub.clock() + _BETWEEN_FETCHES
        return next_chance(self.hub.db, self.mailbox, self.hub.clock())

    def listen(self, wake: Callable[[], None]) -> float:
        inbox, self._watch = self.intake.inbox, self._watch or Watch(self.mailbox, wake)
        self._watch.follow(inbox.folders if inbox.offers_idle else [])
        return float(self.mailbox.poll if self._watch.listening else min(self.mailbox.poll, _POLL_WITHOUT_IDLE))

    def close(self) -> None:
        self.intake.inbox.close()
        if self._watch:
            self._watch.close()


def _sender_has_changed(mailer: Mailer, work: Work, commands: Journalled) -> bool:
    """Whether a mail's address now belongs to someone else, as when a restore has dropped a change of address."""
    unit, sender = mailer.unit, by_mail(mailer.answering.sender)
    for actor, command, _ in commands:
        if isinstance(command, Recognised | Posted):  # these do not rest on the mail's From address
            return False
        if actor.kind == "player":
            person = unit.game(actor.game or 0).person_at(sender)
            return person is None or person.name != actor.name
        if isinstance(command, Report) and command.note.kind == "stranger":
            return bool(sender.id and set(people.games_of(unit.db, sender)) - journal.begun_after(unit.db, work))
    return False
