"""Send the outbox's mail. Each mail is recorded as sent before the next leaves, so a crash repeats one at most.

A refusal's text does not show whether the bot's account or the recipient is at fault. So a refused address is only a
suspect until the server accepts another mail and then refuses this one again.
"""

import re
import smtplib
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from mailbot.channels.hub import Hub
from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.letters import AccountCheck
from mailbot.channels.mail.mailer import unqueued
from mailbot.channels.mail.send import smtp
from mailbot.channels.mail.send.blame import PLAINLY_THE_ACCOUNT, Ledger
from mailbot.channels.mail.send.compose import with_links_restored, without_links
from mailbot.channels.mail.send.quota import Quota
from mailbot.channels.mail.send.smtp import Rejection, codes_of
from mailbot.files.config import Mailbox
from mailbot.model.contacts import by_mail
from mailbot.model.notices import Audience, Notice
from mailbot.store import links, outbox
from mailbot.store.db import sync, transaction
from mailbot.store.links import Holder
from mailbot.store.outbox import Label, Rank, Waiting
from mailbot.store.undelivered import ACCOUNT

_TRIED_AT_FIRST, _TRIED_LATER = 10, 3  # addresses refused in a row, before a round ends
_NO_SUCH_ADDRESS = re.compile(r"5\d\d 5\.(?:1\.(?:[123]|10)|2\.1)")
_MOST_PROBES = 2


class Round:
    """One attempt to send all the mail that is ready."""

    def __init__(self, hub: Hub, mail: Mailbox, ledger: Ledger, quota: Quota) -> None:
        self.hub, self.db, self.mail, self.ledger, self.quota = hub, hub.db, mail, ledger, quota
        self.sent = 0
        self.held: list[Waiting] = []  # held back by the sending limits
        self._client: smtplib.SMTP | None = None
        self._queue: deque[Waiting] = deque()
        self._suspects: dict[str, tuple[Waiting, Rejection]] = {}  # refused since the last success
        self._postponed: list[Waiting] = []  # the suspects' other mail
        self._blocked: dict[str, Rejection] = {}  # addresses that are refused whatever the mail's content
        self._probes = _MOST_PROBES

    def run(self, waiting: Sequence[Waiting]) -> None:
        """Raises MailboxTrouble if the server cannot be used at all."""
        self._queue.extend(waiting)
        try:
            self._drain_queue()
            while self._suspects and not self.hub.stopping and self.quota.allows(Rank.RESULT, "") and self._settle():
                self._drain_queue()
            with suppress(OSError):
                if self._client:
                    self._client.quit()
        finally:
            if self._client:
                self._client.close()

    def _drain_queue(self) -> None:
        while self._queue and not self.hub.stopping:
            if len(self._suspects) >= (_TRIED_LATER if self.ledger.account else _TRIED_AT_FIRST):
                return
            mail = self._least_tried() if self._suspects else self._queue.popleft()
            if mail.recipient in self._suspects:
                self._postponed.append(mail)
            elif mail.recipient in self._blocked:
                self.ledger.blame_address(mail, self._blocked[mail.recipient], 0)
            elif not self.quota.allows(mail.rank, mail.cause):
                self.held.append(mail)
            elif raw := outbox.raw(self.db, mail):
                self._send_or_suspect(mail, raw)

    def _least_tried(self) -> Waiting:
        """The first mail of the address that has been refused least, so that each round tries different ones."""
        tries = Counter[str]()
        for mail in self._queue:
            tries[mail.recipient] += mail.attempts
        self._queue.remove(mail := min(self._queue, key=lambda mail: tries[mail.recipient]))
        return mail

    def _send_or_suspect(self, mail: Waiting, raw: bytes) -> None:
        if (rejection := self._try(mail, raw)) is None:
            self._judge_suspects(proven=True)
        elif self.ledger.is_known(mail, rejection):
            self._blame(mail, rejection, 1)
        else:
            twice = any(earlier.broken for _, earlier in self._suspects.values())
            self._suspects[mail.recipient] = mail, rejection
            if rejection.broken and twice:  # each may have cost a whole timeout
                raise rejection.broken

    def _hand_over(self, recipient: str, raw: bytes) -> Rejection | None:
        if self._client is None:
            sync(self.db)
        if self._client is None or self._client.sock is None:  # a 421 closes the connection
            self._client = smtp.connect(self.mail)
            self.ledger.note_connection()
        return smtp.hand_over(self._client, self.mail, recipient, raw)

    def _try(self, mail: Waiting, raw: bytes) -> Rejection | None:
        if mail.bounces and mail.game and (kind := links.SENT_WITH.get(mail.kind)):
            raw = with_links_restored(
                raw, partial(links.add, self.db, Holder(kind, mail.game, by_mail(mail.recipient)))
            )
        if rejection := self._hand_over(mail.recipient, raw):
            outbox.record_refusal(self.db, mail, rejection.text)
            return rejection
        outbox.record_sent(self.db, mail.id, self.hub.clock())
        if self.hub.config.web and (kept := without_links(raw)) != raw:
            outbox.keep_only(self.db, mail.id, kept)
        self.quota.spend(mail.rank, mail.cause)
        self.sent += 1
        self.ledger.clear(mail.recipient)
        return None

    def _blame(self, mail: Waiting, rejection: Rejection, tries: int, *, proven: bool = False) -> None:
        self.ledger.blame_address(mail, rejection, tries, proven=proven)
        if rejection.of_any_mail:
            self._blocked[mail.recipient] = rejection

    def _judge_suspects(self, *, proven: bool) -> None:
        """Retry each suspect after a mail was accepted, since the account may only just have recovered."""
        self.ledger.clear(ACCOUNT)
        suspects, self._suspects = self._suspects, {}
        for mail, first in suspects.values():
            if self.hub.stopping or not self.quota.allows(mail.rank, mail.cause):
                self._postponed = [other for other in self._postponed if other.recipient != mail.recipient]
            elif (raw := outbox.raw(self.db, mail)) and (second := self._try(mail, raw)):
                if codes_of(second.text) == codes_of(first.text):
                    self._blame(mail, second, 2, proven=proven)
                else:
                    self._suspects[mail.recipient] = mail, second
        self._queue.extendleft(reversed(self._postponed))
        self._postponed = []

    def _settle(self) -> bool:
        """With no other mail to try, use a probe to find who is at fault. Return whether the round can go on."""
        rejections = [rejection for _, rejection in self._suspects.values()]
        codes = Counter(codes_of(rejection.text) for rejection in rejections).most_common(1)[0][0]
        refused = {address for address, (_, rejection) in self._suspects.items() if codes_of(rejection.text) == codes}
        alike = len(refused | self.ledger.unproven(codes))
        self._probes -= 1
        if self._probes >= 0 and (self.sent or alike < PLAINLY_THE_ACCOUNT) and self._probe_is_accepted():
            # A provider may let the account write to itself alone, so this proves little unless the code agrees.
            plain = all(_NO_SUCH_ADDRESS.fullmatch(codes_of(rejection.text)) for rejection in rejections)
            self._judge_suspects(proven=plain and alike == 1)
            return True
        self.ledger.blame_account(next(r for r in rejections if codes_of(r.text) == codes))
        return False

    def _probe_is_accepted(self) -> bool:
        """Send a test mail to the bot itself."""
        token, bot, now = tokens.new_token(), self.mail.address, self.hub.clock()
        raw = unqueued(bot, self.hub.config.templates, bot, Notice(Audience("person"), AccountCheck()), token, now)
        if self._hand_over(bot, raw):
            return False
        with transaction(self.db):
            mail_id = outbox.queue(self.db, None, bot, Rank.RESULT, tokens.message_id(token, bot), now, raw, Label())
            outbox.record_sent(self.db, mail_id, now)
        self.quota.spend(Rank.RESULT, "")
        return True
