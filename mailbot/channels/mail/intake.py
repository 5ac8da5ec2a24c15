"""Fetch the new mail in order of arrival, and give each mail to its game.

A mail that cannot be fetched or handled is set aside: it stays in the mailbox, the host is told, and the rest go on.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path

from mailbot.channels import outages
from mailbot.channels.clock import Timekeeper
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Arrival, ReadAgain
from mailbot.channels.limits import allowance
from mailbot.channels.mail.bounces import excuse
from mailbot.channels.mail.inbox.folders import FetchedMail, Inbox
from mailbot.channels.mail.inbox.session import Moved, NothingFetched
from mailbot.channels.mail.letters import AccountCheck, ClockCheck, SetAside
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.reception import Fate, receive
from mailbot.errors import MailboxTrouble, Problem, log_or_raise
from mailbot.files.config import Mailbox
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit, notice_for
from mailbot.model.contacts import MAIL, by_mail
from mailbot.model.notes import Note
from mailbot.model.notices import Audience, News, Notice
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Mail
from mailbot.store import games, journal, mails, outbox, people, threads
from mailbot.store.db import mark, set_mark, transaction
from mailbot.store.journal import Work
from mailbot.store.mails import Position
from mailbot.store.overview import a_host_plays

log = logging.getLogger(__name__)
_MOST_SURVEYS = 3
_FETCH_TRIES = 3
_SURVEY_EVERY = 120  # seconds, in case a server shows new mail only in a folder that is opened afresh
_KEPT_OF_A_BAD_MAIL = 1_000_000
Receive = Callable[[Mailer, Mail, int], Fate]


class Intake:
    def __init__(self, hub: Hub, mailbox: Mailbox, mailer: Callable[[Unit], Mailer]) -> None:
        self.hub, self.mailbox, self.mailer = hub, mailbox, mailer
        self.inbox = Inbox(mailbox)
        self.receive: Receive = receive  # the list channel replaces this, to pick out its posts first
        self.read_until = 0.0
        self.retrying = False  # this pass has stopped at a mail that it could not fetch
        self._new: Iterator[Arrival] = iter(())
        self._oldest: Arrival | None = None
        self._parked: list[tuple[int, int, int]] = []
        self._surveyed, self._surveys, self._was_connected, self._asked_the_time = 0.0, 0, False, False

    def note_the_present(self) -> None:
        """Before the first game, store the inbox's position, so that the mail already in it is ignored."""
        if Path(self.hub.config.database).exists() and mails.positions(self.hub.db):
            return
        try:
            positions, old = self.inbox.present()
        except Moved:
            raise MailboxTrouble("The spam folder vanished while it was read. Try again.") from None
        with transaction(db := self.hub.db):
            for position in positions:
                # One old mail with a date in the future must not make all new mail look old.
                mails.set_position(db, replace(position, since=min(position.since, int(self.hub.clock()))))
            mails.remember_old(db, old)

    def look(self, now: float) -> None:
        self._ask_the_time()
        self._new, self._oldest, self._parked = self.new_mail(now), None, mails.parked(self.hub.db)
        self.read_until, self.retrying, self._was_connected = now, False, self.inbox.session.connected

    def oldest(self) -> Arrival | None:
        with self._noting_trouble():
            self._oldest = self._oldest or next(self._new, None)
        for number, game, arrived in self._parked if self.read_until else ():
            if not self.hub.is_held(game):  # it came before any mail that is still in the inbox
                return self._unparked(number, game, arrived)
        return self._oldest

    def _unparked(self, number: int, game: int, arrived: int) -> Arrival:
        mail = read_mail(mails.stored(self.hub.db, number)[1])

        def give(receive: Receive) -> None:
            with self.hub.unit(Work(MAIL, self.hub.clock(), game, arrived, number)) as unit:
                mails.set_fate(unit.db, number, receive(self.mailer(unit), mail, arrived)[1])

        def take() -> None:
            self._parked.remove((number, game, arrived))
            self._give_or_set_aside(give, self.receive)

        return Arrival(arrived, take, tuple(map(by_mail, mail.senders)))

    def _give_or_set_aside(self, give: Callable[[Receive], None], receive: Receive) -> None:
        with self._noting_trouble():
            try:
                give(receive)
            except Exception as error:
                give(_aside_for(error))

    def _ask_the_time(self) -> None:
        """After the clock has jumped, mail ourselves: the server stamps that mail with its own time."""
        doubted = self.hub.clock.doubted if isinstance(self.hub.clock, Timekeeper) else 0
        if doubted and not self._asked_the_time:
            log.warning("The clock has jumped %d s ahead. Asking the mail server for the time.", doubted)
            self._mail_ourselves(ClockCheck())
        self._asked_the_time = bool(doubted)

    def _mail_ourselves(self, news: News) -> None:
        with self.hub.unit() as unit:
            self.mailer(unit).queue(Notice(Audience("person"), news), self.mailbox.address)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        """After an error, have the worker read again if that may help, and otherwise record an outage."""
        try:
            yield
        except BaseException as error:
            self.read_until, self._surveys = 0, self._surveys + 1
            moved = isinstance(error, Moved)
            if not moved:
                self.inbox.close()
            # A server may drop a connection that has lain idle. Only a fresh one that fails is trouble.
            if (moved or (isinstance(error, MailboxTrouble) and self._was_connected)) and self._surveys < _MOST_SURVEYS:
                raise ReadAgain from None
            self._surveys = 0
            if isinstance(error, NothingFetched) and mark(self.hub.db, "trouble:inbox") is None:
                self._mail_ourselves(AccountCheck())
            if moved:
                error = MailboxTrouble(
                    "Mail kept moving between folders while the inbox was read. The next pass tries again."
                )
            if isinstance(error, Problem):
                outages.begin(self.hub, "inbox", str(error), MAIL)
            raise error from None

    def new_mail(self, now: float) -> Iterator[Arrival]:
        """Yield the new mails lazily: each is fetched only when the one before it has been handled."""
        db = self.hub.db
        if not (stored := mails.positions(db)):  # no game has begun with this mailbox
            self.read_until = 0
            return
        # A quick check is enough, unless a phase may close: then a missed mail would be a lost order.
        may_close = games.due_by(db, now) or games.in_a_hurry(db) or threads.has_news(db, now)
        if may_close or not 0 <= now - self._surveyed < _SURVEY_EVERY or not self.inbox.is_quiet(stored):
            yield from self._survey(stored, now)
        if not self.retrying:
            set_mark(db, "read", now)
        self._surveys = 0
        outages.end(db, "inbox")

    def _survey(self, stored: dict[str, Position], now: float) -> Iterator[Arrival]:
        db, clock = self.hub.db, self.hub.clock
        self.inbox.session.unfetched = unfetched = mails.failed_fetches(db)
        positions, listed = self.inbox.survey(stored)
        if listed and isinstance(clock, Timekeeper) and clock.witness(listed[-1].arrived):
            raise Moved  # it is later than was thought, so look again
        self._surveyed = now
        for position in positions.values():
            if position != stored.get(position.name):
                mails.set_position(db, position)
        # A server whose clock is ahead must not close a phase early. But when our own clock has jumped back, new mail
        # must not seem older than what it follows.
        latest = int(max(now, journal.latest_time(db))) if listed else 0
        for fetched in self.inbox.fetch(positions, listed):
            if fetched.failed:
                if self._skip_unfetched(fetched, unfetched.get(fetched.place, 0) + 1):
                    continue
                self.retrying, self.read_until = True, 0
                return
            if fetched.place in unfetched:
                mails.set_failed_fetches(db, fetched.place, None)
            if mails.is_old(db, fetched.key):
                mails.set_position(db, fetched.position)
            else:
                yield self.arrival(fetched, min(fetched.arrived, latest))
            del fetched  # or it would stay in memory while the next is fetched
        if listed and not a_host_plays(db):
            log.info("Read %d %s.", len(listed), "mails" if len(listed) > 1 else "mail")

    def _skip_unfetched(self, fetched: FetchedMail, tries: int) -> bool:
        """Count a failed fetch, and return whether the mail is now set aside. Until it is, all later mail waits."""
        db = self.hub.db
        if tries < _FETCH_TRIES:
            mails.set_failed_fetches(db, fetched.place, tries)
            log.warning("The IMAP server would not hand over a mail. The next pass tries again.")
            return False
        headers = read_headers(self.inbox.headers_at(fetched.place)) if tries == _FETCH_TRIES else None
        with self.hub.unit() as unit:
            if headers:
                log.warning("A mail that the IMAP server will not hand over was set aside.")
                _set_unfetched_aside(self.mailer(unit), headers, fetched)
            mails.set_failed_fetches(db, fetched.place, tries)
            mails.set_position(db, fetched.position)
        return True

    def arrival(self, fetched: FetchedMail, arrived: int) -> Arrival:
        """Parse a mail. If that raises, or applying it does, the mail is set aside."""
        try:
            mail, give = read_mail(fetched.raw) if fetched.whole else read_headers(fetched.raw), self.receive
        except Exception as error:
            mail, give = Mail(stored=fetched.raw[:_KEPT_OF_A_BAD_MAIL]), _aside_for(error)
        store = partial(self._store, mail, _fingerprint(mail, fetched.arrived), arrived, fetched.position)

        def take() -> None:
            self._oldest = None
            self._give_or_set_aside(store, give)

        return Arrival(arrived, take, tuple(map(by_mail, mail.senders)))

    def _store(self, mail: Mail, fingerprint: str, arrived: int, position: Position, give: Receive) -> None:
        with self.hub.unit(work := Work(MAIL, self.hub.clock(), moment=arrived)) as unit:
            if not mails.is_known(unit.db, fingerprint):
                mailer = self.mailer(unit)
                if not mail.over_limit:  # such a mail changes nothing, and is not stored whole
                    mailer.must_wait = self.hub.is_held
                work.game, fate = give(mailer, mail, arrived)
                sender = ascii(mail.sender or "")[1:-1]
                work.mail = mails.add(unit.db, fingerprint, arrived, sender, work.game, fate, mail.stored)
            mails.set_position(unit.db, position)


def _aside_for(error: Exception) -> Receive:
    log_or_raise("A mail was set aside", error)
    return partial(_set_aside, type(error).__name__)


def _fingerprint(mail: Mail, arrived: int) -> str:
    """The same for a mail that is delivered twice or moved; different for the same words sent again."""
    identity = mail.message_id or (arrived if mail.senders else sha256(mail.stored).hexdigest())
    return sha256(ascii((mail.senders, identity, mail.date, mail.subject, mail.text)).encode()).hexdigest()


def _set_aside(error: str, mailer: Mailer, mail: Mail, arrived: int) -> Fate:
    """Stands in for `receive` when a mail has made that raise. It does not read the mail's text again."""
    note = Note("set_aside", ascii(mail.sender or "")[1:-1], error)
    found = _tell_sender_and_hosts(mailer, mail, note)
    if not found:
        report(mailer.unit, None, note)
    return found[0] if found else None, "set_aside"


def _set_unfetched_aside(mailer: Mailer, headers: Mail, arrival: FetchedMail) -> None:
    """If no game knows the sender, the mail could be anyone's, so every host is told."""
    unit, (_, uid, folder) = mailer.unit, arrival.place.split(":", 2)
    when = f"of {datetime.fromtimestamp(arrival.arrived, UTC):%Y-%m-%d %H:%M} UTC" if arrival.arrived else f"UID {uid}"
    note = Note("unfetched", ascii(headers.sender or "")[1:-1], f"in {folder}, {when}")
    if not _tell_sender_and_hosts(mailer, headers, note):
        for game in outbox.running_games(unit.db):
            report(unit, unit.game(game), note, urgent=True)


def _tell_sender_and_hosts(mailer: Mailer, mail: Mail, note: Note) -> list[int]:
    """Return the ids of the sender's games."""
    unit = mailer.unit
    found = [unit.game(game_id) for game_id in people.games_of(unit.db, by_mail(note.who))] if note.who else []
    mailer.answer(Mail((note.who,), message_id=mail.message_id))
    for game in found:
        report(unit, game, note, urgent=True)
        excuse(unit, game, note.who)
    person = found[0].person_at(by_mail(note.who)) if found and not mail.automatic else None
    if person and allowance(unit, found[0], by_mail(note.who), "answers") >= 0:
        mailer.queue(notice_for(found[0], person, SetAside(), reply=True), note.who)
    return [game.id for game in found]
