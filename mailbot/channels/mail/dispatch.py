"""Send the outbox, and tell the games and their hosts what they must hear of that."""

import logging
from dataclasses import replace

from mailbot.channels import outages
from mailbot.channels.hub import Hub
from mailbot.channels.mail.bounces import report_failing
from mailbot.channels.mail.letters import AccountCheck, NearLimit
from mailbot.channels.mail.mailer import unqueued
from mailbot.channels.mail.send.blame import LONGEST_WAIT, Ledger
from mailbot.channels.mail.send.compose import trimmed
from mailbot.channels.mail.send.delivery import Round
from mailbot.channels.mail.send.quota import DAY, FLOOD, Quota, Usage, in_order
from mailbot.channels.mail.talk_pace import SUPERSEDED
from mailbot.errors import Problem
from mailbot.files.config import Mailbox
from mailbot.hosting.unit import host_notice, host_notices
from mailbot.model.contacts import MAIL
from mailbot.model.notices import Audience, Notice
from mailbot.store import outbox, undelivered
from mailbot.store.db import mark, set_mark, transaction
from mailbot.store.failures import ACCOUNT
from mailbot.store.outbox import Waiting
from mailbot.store.overview import a_host_plays

log = logging.getLogger(__name__)
_KEPT_WHOLE = 2 * DAY  # in case it bounces; after that its plain text is enough


class Sender:
    def __init__(self, hub: Hub, mailbox: Mailbox) -> None:
        self.hub, self.db, self.clock, self.mailbox = hub, hub.db, hub.clock, mailbox

    def send(self) -> None:
        """What is ready and within the limits. Raises MailboxTrouble if the server cannot be spoken to."""
        db, ledger = self.db, Ledger(self.db, self.clock, self._undeliverable)
        undelivered.retry_for_clocks(db, self.clock() + LONGEST_WAIT)
        try:
            if waiting := self._ready(ledger):
                self._go_through(waiting, ledger)
            elif ledger.account and not outbox.unsent(db)[0]:
                ledger.clear(ACCOUNT)
        except Problem as problem:
            ledger.note_outage(str(problem))
            raise
        finally:
            if ledger.account:
                outages.begin(self.hub, "sending", ledger.account.error, MAIL)
            else:
                outages.end(db, "sending")

    def _ready(self, ledger: Ledger) -> list[Waiting]:
        return outbox.ready(self.db, self.clock(), LONGEST_WAIT, together=ledger.account is not None)

    def _go_through(self, waiting: list[Waiting], ledger: Ledger) -> None:
        db, quota = self.db, Quota(self.db, self.mailbox, self.clock())
        warnings = []
        if usage := quota.warning(waiting):
            self._warn(usage)
            warnings = [
                mail for mail in self._ready(ledger) if mail.id > waiting[-1].id and mail.kind == NearLimit.template
            ]
        round_ = Round(db, self.mailbox, ledger, quota, self._probe, lambda: self.hub.stopping)
        round_.run(warnings + in_order(waiting, quota))
        if (limited := any(mail.tells for mail in round_.held)) != bool(mark(db, "limited")):
            set_mark(db, "limited", limited or None)
        if sum(not quota.has_room_today(mail.rank, mail.cause) for mail in round_.held) > FLOOD:
            outbox.drop_superseded(db, SUPERSEDED, FLOOD)
        if round_.sent:
            if not a_host_plays(db):
                log.info("Sent %d mail%s.", round_.sent, "s" * (round_.sent > 1))
            with transaction(db):
                for mail_id, raw in outbox.sent_before(db, self.clock() - _KEPT_WHOLE):
                    if (kept := trimmed(raw)) != raw:
                        outbox.keep_only(db, mail_id, kept)

    def _probe(self, token: str) -> bytes:
        bot, notice = self.mailbox.address, Notice(Audience("person"), AccountCheck())
        return unqueued(bot, self.hub.config.templates, bot, notice, token, self.clock())

    def _warn(self, usage: Usage) -> None:
        """Tell each running game's hosts, once a day, that the sending limit is near."""
        for game_id in outbox.running_games(self.db):
            warned = mark(self.db, f"limit_warning:{game_id}")
            if warned is None or abs(self.clock() - warned) >= DAY:
                used = "Most" if a_host_plays(self.db) else usage.sent
                log.warning("%s of the %d mails that may be sent in a day are used.", used, usage.limit)
                with self.hub.unit() as unit:
                    notices = host_notices(game := unit.game(game_id), NearLimit(usage), public=False)
                    if game.host_plays:  # how many mails have gone would show how much is said in private
                        notices.append(host_notice(game, game.host, NearLimit(replace(usage, sent=0, waiting=0))))
                    for notice in notices:
                        self.hub.queue(unit, notice)
                    set_mark(self.db, f"limit_warning:{game_id}", unit.now)

    def _undeliverable(self, mail: Waiting, error: str) -> None:
        if mail.game:
            with self.hub.unit() as unit:
                report_failing(unit, unit.game(mail.game), mail.recipient, error, to_all=bool(mail.tells))
