"""What follows from a refusal, once it is known whose fault it is."""

import logging
from collections.abc import Callable

from sqlite_utils import Database

from mailbot.channels.mail.send.smtp import Rejection, codes_of
from mailbot.store import failing, outbox
from mailbot.store.db import transaction
from mailbot.store.failing import ACCOUNT, Failing
from mailbot.store.outbox import Waiting

log = logging.getLogger(__name__)
FIRST_WAIT, LONGEST_WAIT, GIVE_UP_AFTER = 30, 1800, 5 * 86_400
PLAINLY_THE_ACCOUNT = 3  # addresses that are refused alike
_QUICK_RETRIES = 3
_TELL_AFTER = 1800  # longer than greylisting lasts

Failed = Callable[[Waiting, str], None]


class Ledger:
    """`failed` is called, in a transaction, for a mail that keeps failing or never will leave."""

    def __init__(self, db: Database, clock: Callable[[], float], failed: Failed) -> None:
        self.db, self.clock, self.failed = db, clock, failed
        self._failing = failing.every(db)

    @property
    def account(self) -> Failing | None:
        return self._failing.get(ACCOUNT)

    def is_known(self, mail: Waiting, rejection: Rejection) -> bool:
        """Whether its address has been found at fault for this very refusal, which then says nothing of the account."""
        known = self._failing.get(mail.recipient)
        if known and not known.proven and len(self.unproven(codes_of(rejection.text))) >= PLAINLY_THE_ACCOUNT:
            return False
        earlier = known.error if known else mail.error if mail.owed else None
        return earlier is not None and codes_of(earlier) == codes_of(rejection.text)

    def unproven(self, codes: str) -> set[str]:
        """The addresses that get this refusal, and against which only a mail to the bot itself has spoken."""
        rows = (row for row in self._failing.values() if row.address != ACCOUNT and not row.proven)
        return {row.address for row in rows if codes_of(row.error) == codes}

    def note_connection(self) -> None:
        if self.account and not self.account.attempts:  # which was all that had failed
            self.clear(ACCOUNT)

    def clear(self, address: str) -> None:
        if self._failing.pop(address, None):
            failing.clear(self.db, address)

    def _count(self, address: str, error: str, tries: int, *, proven: bool = False) -> tuple[Failing, float]:
        """The failure as it now stands, and when to try again."""
        now = self.clock()
        old = self._failing.get(address) or Failing(address, int(now), 0, error)
        same = address != ACCOUNT and codes_of(old.error) == codes_of(error)  # so that the host is told it only once
        new = Failing(
            address, min(old.since, int(now)), old.attempts + tries, old.error if same else error, proven or old.proven
        )
        failing.put(self.db, new)
        self._failing[address] = new
        slow = new.attempts - _QUICK_RETRIES - 1
        return new, now + (0 if slow < 0 else min(FIRST_WAIT * 2 ** min(slow, 10), LONGEST_WAIT))

    def blame_address(self, mail: Waiting, rejection: Rejection, tries: int, *, proven: bool = False) -> None:
        with transaction(self.db):
            state, retry = self._count(mail.recipient, rejection.text, tries, proven=proven or bool(mail.owed))
            expired = self.clock() - max(state.since, mail.queued) > GIVE_UP_AFTER and state.attempts > _QUICK_RETRIES
            hopeless = (rejection.permanent and state.proven) or expired
            outbox.blame(self.db, mail, rejection.text, None if hopeless else retry)
            if hopeless or self.clock() - state.since >= _TELL_AFTER:
                self.failed(mail, state.error)
        outcome = "Given up." if hopeless else "It will be retried."
        log.warning("The SMTP server refused mail %d (%s). %s", mail.id, codes_of(rejection.text), outcome)

    def blame_account(self, rejection: Rejection) -> None:
        advice = "Set mail.daily_limit to keep within its limit." if rejection.quota else "Try `mailbot doctor`."
        with transaction(self.db):
            cause = f"The SMTP server refuses every mail ({rejection.text}). {advice}"
            outbox.hold_all(self.db, self._count(ACCOUNT, cause, 1)[1])
        log.warning("The SMTP server refuses every mail (%s), so all wait. %s", codes_of(rejection.text), advice)

    def note_outage(self, cause: str) -> None:
        """The server could not be spoken to at all. The worker has its own intervals for that."""
        self._count(ACCOUNT, cause, 0)
