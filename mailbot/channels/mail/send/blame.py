"""Record an SMTP refusal against an address or against the bot's account, and decide when to retry."""

import logging

from mailbot.channels.hub import Hub
from mailbot.channels.mail.bounces import report_failing
from mailbot.channels.mail.send.smtp import Rejection, codes_of
from mailbot.store import outbox, undelivered
from mailbot.store.db import transaction
from mailbot.store.outbox import Waiting
from mailbot.store.undelivered import ACCOUNT, Failing

log = logging.getLogger(__name__)
FIRST_WAIT, LONGEST_WAIT, GIVE_UP_AFTER = 30, 1800, 5 * 86_400
PLAINLY_THE_ACCOUNT = 3  # when this many addresses get the same refusal, the account is taken to be at fault
_QUICK_RETRIES = 3
_TELL_AFTER = 1800  # longer than greylisting lasts


class Ledger:
    """The current failures, of each address and of the account."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.db, self.clock = hub, hub.db, hub.clock
        self._failing = undelivered.failing_addresses(hub.db)

    @property
    def account(self) -> Failing | None:
        return self._failing.get(ACCOUNT)

    def is_known(self, mail: Waiting, rejection: Rejection) -> bool:
        """Whether the recipient was already blamed for the same refusal. If so, it is no sign of account trouble."""
        known = self._failing.get(mail.recipient)
        if known and not known.proven and len(self.unproven(codes_of(rejection.text))) >= PLAINLY_THE_ACCOUNT:
            return False
        owed_error = mail.error if mail.owed else None
        earlier = known.error if known else owed_error
        return earlier is not None and codes_of(earlier) == codes_of(rejection.text)

    def unproven(self, codes: str) -> set[str]:
        """The addresses that were blamed for this refusal only because the server accepted a probe."""
        rows = (row for row in self._failing.values() if row.address != ACCOUNT and not row.proven)
        return {row.address for row in rows if codes_of(row.error) == codes}

    def note_connection(self) -> None:
        if self.account and not self.account.attempts:  # no mail was refused: only connecting had failed
            self.clear(ACCOUNT)

    def clear(self, address: str) -> None:
        if self._failing.pop(address, None):
            undelivered.clear_failing(self.db, address)

    def _record_failure(self, address: str, error: str, tries: int, *, proven: bool = False) -> tuple[Failing, float]:
        """Add failed tries to an address's record. Return the new record and the time of the next try."""
        now = self.clock()
        old = self._failing.get(address) or Failing(address, int(now), 0, error)
        if address != ACCOUNT and codes_of(old.error) == codes_of(error):
            error = old.error  # keep the first wording, so that the host is told only once
        new = Failing(address, min(old.since, int(now)), old.attempts + tries, error, proven or old.proven)
        undelivered.set_failing(self.db, new)
        self._failing[address] = new
        doublings = new.attempts - _QUICK_RETRIES - 1
        return new, now + (0 if doublings < 0 else min(FIRST_WAIT * 2 ** min(doublings, 10), LONGEST_WAIT))

    def blame_address(self, mail: Waiting, rejection: Rejection, tries: int, *, proven: bool = False) -> None:
        with transaction(self.db):
            state, retry = self._record_failure(mail.recipient, rejection.text, tries, proven=proven or bool(mail.owed))
            expired = self.clock() - max(state.since, mail.queued) > GIVE_UP_AFTER and state.attempts > _QUICK_RETRIES
            hopeless = (rejection.permanent and state.proven) or expired
            outbox.blame(self.db, mail, rejection.text, None if hopeless else retry)
            if mail.game and (hopeless or self.clock() - state.since >= _TELL_AFTER):
                with self.hub.unit() as unit:
                    report_failing(unit, unit.game(mail.game), mail.recipient, state.error, to_all=bool(mail.tells))
        outcome = "Given up." if hopeless else "It will be retried."
        log.warning("The SMTP server refused mail %d (%s). %s", mail.id, codes_of(rejection.text), outcome)

    def blame_account(self, rejection: Rejection) -> None:
        advice = "Set mail.daily_limit to keep within its limit." if rejection.quota else "Try `mailbot doctor`."
        with transaction(self.db):
            cause = f"The SMTP server refuses every mail ({rejection.text}). {advice}"
            outbox.hold_all(self.db, self._record_failure(ACCOUNT, cause, 1)[1])
        log.warning("The SMTP server refuses every mail (%s), so all wait. %s", codes_of(rejection.text), advice)

    def note_outage(self, cause: str) -> None:
        """Record that the server could not be used at all. This sets no retry, since the worker backs off itself."""
        self._record_failure(ACCOUNT, cause, 0)
