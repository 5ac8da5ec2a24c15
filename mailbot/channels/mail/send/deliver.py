"""Empty the outbox. Each mail is recorded as sent before the next leaves, so a crash repeats one at most.

No list of words tells an account's trouble from an address's. So a refusal is held against an address only if the
server then takes someone else's mail, and refuses this one again.
"""

import re
import smtplib
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from sqlite_utils import Database

from mailbot.channels.mail.identity import tokens
from mailbot.channels.mail.send import smtp
from mailbot.channels.mail.send.blame import PLAINLY_THE_ACCOUNT, Ledger
from mailbot.channels.mail.send.quota import Quota
from mailbot.channels.mail.send.smtp import Rejection, codes_of
from mailbot.files.config import Mailbox
from mailbot.store import outbox
from mailbot.store.db import sync, transaction
from mailbot.store.failing import ACCOUNT
from mailbot.store.outbox import Rank, Waiting

_TRIED_AT_FIRST, _TRIED_LATER = 10, 3  # addresses refused in a row, before a round ends
_NO_SUCH_ADDRESS = re.compile(r"5\d\d 5\.(?:1\.(?:[123]|10)|2\.1)")
_MOST_PROBES = 2


class Round:
    """One go through the mail that is ready. `probe` gives a mail to the bot itself, with a token for its id."""

    def __init__(
        self,
        db: Database,
        mail: Mailbox,
        ledger: Ledger,
        quota: Quota,
        probe: Callable[[str], bytes],
        stopping: Callable[[], bool],
    ) -> None:
        self.db, self.mail, self.ledger, self.quota, self.probe = db, mail, ledger, quota, probe
        self.sent = 0
        self.held: list[Waiting] = []  # by the limits
        self._client: smtplib.SMTP | None = None
        self._queue: deque[Waiting] = deque()
        self._suspects: dict[str, tuple[Waiting, Rejection]] = {}  # refused since the last success
        self._behind: list[Waiting] = []  # their other mail
        self._shut: dict[str, Rejection] = {}  # the addresses that take no mail just now, whatever it says
        self._probes = _MOST_PROBES
        self._stopping = stopping

    def run(self, waiting: Sequence[Waiting]) -> None:
        """Raises MailboxTrouble if the server cannot be spoken to."""
        self._queue.extend(waiting)
        try:
            self._work()
            while self._suspects and not self._stopping() and self.quota.allows(Rank.RESULT, "") and self._settle():
                self._work()
            with suppress(OSError):
                if self._client:
                    self._client.quit()
        finally:
            if self._client:
                self._client.close()

    def _work(self) -> None:
        while self._queue and not self._stopping():
            if len(self._suspects) >= (_TRIED_LATER if self.ledger.account else _TRIED_AT_FIRST):
                return
            mail = self._least_tried() if self._suspects else self._queue.popleft()
            if mail.recipient in self._suspects:
                self._behind.append(mail)
            elif mail.recipient in self._shut:
                self.ledger.blame_address(mail, self._shut[mail.recipient], 0)
            elif not self.quota.allows(mail.rank, mail.cause):
                self.held.append(mail)
            elif raw := outbox.raw(self.db, mail):
                self._take(mail, raw)

    def _least_tried(self) -> Waiting:
        """The first mail of the address that has been refused least, so that each round asks about others."""
        tries = Counter[str]()
        for mail in self._queue:
            tries[mail.recipient] += mail.attempts
        self._queue.remove(mail := min(self._queue, key=lambda mail: tries[mail.recipient]))
        return mail

    def _take(self, mail: Waiting, raw: bytes) -> None:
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
        if rejection := self._hand_over(mail.recipient, raw):
            outbox.record_refusal(self.db, mail, rejection.text)
            return rejection
        outbox.record_sent(self.db, mail.id, self.ledger.clock())
        self.quota.spend(mail.rank, mail.cause)
        self.sent += 1
        self.ledger.clear(mail.recipient)
        return None

    def _blame(self, mail: Waiting, rejection: Rejection, tries: int, *, proven: bool = False) -> None:
        self.ledger.blame_address(mail, rejection, tries, proven=proven)
        if rejection.of_any_mail:
            self._shut[mail.recipient] = rejection

    def _judge_suspects(self, *, proven: bool) -> None:
        """A mail has just been taken. The account may have come back only now, so each is tried once more."""
        self.ledger.clear(ACCOUNT)
        suspects, self._suspects = self._suspects, {}
        for mail, first in suspects.values():
            if self._stopping() or not self.quota.allows(mail.rank, mail.cause):
                self._behind = [other for other in self._behind if other.recipient != mail.recipient]
            elif (raw := outbox.raw(self.db, mail)) and (second := self._try(mail, raw)):
                if codes_of(second.text) == codes_of(first.text):
                    self._blame(mail, second, 2, proven=proven)
                else:
                    self._suspects[mail.recipient] = mail, second
        self._queue.extendleft(reversed(self._behind))
        self._behind = []

    def _settle(self) -> bool:
        """No other mail is left to show whose fault it is. Says whether the round can go on."""
        rejections = [rejection for _, rejection in self._suspects.values()]
        codes = Counter(codes_of(rejection.text) for rejection in rejections).most_common(1)[0][0]
        refused = {address for address, (_, rejection) in self._suspects.items() if codes_of(rejection.text) == codes}
        alike = len(refused | self.ledger.unproven(codes))
        self._probes -= 1
        if self._probes >= 0 and (self.sent or alike < PLAINLY_THE_ACCOUNT) and self._takes_a_probe():
            # A provider may let the account write to itself alone, so this proves little unless the code agrees.
            plain = all(_NO_SUCH_ADDRESS.fullmatch(codes_of(rejection.text)) for rejection in rejections)
            self._judge_suspects(proven=plain and alike == 1)
            return True
        self.ledger.blame_account(next(r for r in rejections if codes_of(r.text) == codes))
        return False

    def _takes_a_probe(self) -> bool:
        token, bot, now = tokens.new_token(), self.mail.address, self.ledger.clock()
        if self._hand_over(bot, raw := self.probe(token)):
            return False
        with transaction(self.db):
            mail_id = outbox.queue(self.db, None, bot, Rank.RESULT, tokens.message_id(token, bot), now, raw)
            outbox.record_sent(self.db, mail_id, now)
        self.quota.spend(Rank.RESULT, "")
        return True
