"""Keeping games going for weeks: the pass and its schedule, copies, restoring, erasing and health."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Self

from sqlite_utils import Database

from mailbot.channels.mail.aside import set_aside, set_unfetched_aside
from mailbot.channels.mail.inbox.folders import Arrival, Inbox
from mailbot.channels.mail.inbox.session import Moved, NothingFetched
from mailbot.channels.mail.incoming import Fate
from mailbot.channels.mail.letters import AccountCheck, ClockCheck
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mailing_list.posts import receive
from mailbot.errors import MailboxTrouble, Problem, is_the_disks, log_fault
from mailbot.files.config import Config
from mailbot.files.game import Plan
from mailbot.hosting.handle import handle, report
from mailbot.hosting.starting import create
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, CaughtUp, Tick
from mailbot.model.notes import Note
from mailbot.model.notices import Audience, News, Notice
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Mail
from mailbot.store import games, journal, mails, notes, threads
from mailbot.store.db import mark, open_database, set_mark, transaction
from mailbot.store.journal import Work
from mailbot.store.mails import Position
from mailbot.store.overview import a_host_plays
from mailbot.worker import outages
from mailbot.worker.backlog import in_runs, take_together
from mailbot.worker.clock import Timekeeper
from mailbot.worker.copies import Copier
from mailbot.worker.forum_looks import Forums
from mailbot.worker.pages import keep_current
from mailbot.worker.posting import Poster
from mailbot.worker.replay import replay
from mailbot.worker.sending import Sender, pass_talk_on, tend_clocks
from mailbot.worker.work import Working, working

log = logging.getLogger(__name__)
_MOST_SURVEYS = 3
_FETCH_TRIES = 3
_SURVEY_EVERY = 120  # seconds, in case a server shows new mail only in a folder that is opened afresh
_KEPT_OF_A_BAD_MAIL = 1_000_000
_Take = Callable[[Mailer, Mail, int], Fate]


class Worker:
    def __init__(self, config: Config, clock: Callable[[], float]) -> None:
        self.config, self.clock = config, clock
        self.inbox = Inbox(config.mail)
        self.stopping = False
        self.retrying = False  # the last pass stopped at a mail that it could not fetch
        self._stuck: set[int] = set()  # games whose due work raised in this pass
        self.next_talk = math.inf  # when some that waits may go
        self._surveyed = 0.0
        self._copier, self._disk = Copier(config), outages.DiskWatch(config)
        self._asked_the_time = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.inbox.close()
        if "db" in vars(self):
            self.db.close()

    @cached_property
    def db(self) -> Database:
        return open_database(self.config.database)

    @cached_property
    def forums(self) -> Forums:
        return Forums(self.db, self.config, lambda: self.clock(), self._working, lambda: self.stopping)

    @contextmanager
    def _working(self, work: Work) -> Iterator[Mailer]:
        with self._copier.transaction(self.db, work.at), working(self.db, self.config, work) as mailer:
            yield mailer

    @contextmanager
    def step(self, command: str = "") -> Iterator[Unit]:
        """A unit of work for the host's desk. `command` is what was typed, for a restore to show."""
        replay(self.db, self.config)
        self.forums.before_the_desk()
        with self._working(work := Work("desk", self.clock())) as mailer:
            yield mailer.unit
            if obeyed := [done.source for done in mailer.unit.done if not done.refusal]:
                work.text = command or "\n".join(obeyed)

    def start(self, plans: Sequence[Plan]) -> None:
        """Start all of these games or none. The first time, note where the inbox stands."""
        first = not Path(self.config.database).exists() or not mails.positions(self.db)
        positions, old = self._present() if first else ([], set())
        replay(self.db, self.config)
        with transaction(self.db):
            now = self.clock()
            for position in positions:
                # One old mail with a date in the future must not make all new mail look old.
                mails.set_position(self.db, replace(position, since=min(position.since, int(now))))
            mails.remember_old(self.db, old)
            for plan in plans:
                with working(self.db, self.config, work := Work("start", now)) as mailer:
                    work.game = create(mailer.unit, plan).id
        self._tend_clocks()
        if any(plan.file.thread for plan in plans):  # what is there by now is older than the game
            self.forums.look(self.clock())

    def _present(self) -> tuple[list[Position], set[str]]:
        try:
            return self.inbox.present()
        except Moved:
            raise MailboxTrouble("The spam folder vanished while it was read. Try again.") from None

    def run_pass(self) -> None:
        """Raises MailboxTrouble if either server fails, once all that could be done without it is done."""
        self._stuck.clear()
        self.retrying = False
        with self._disk.watching(self.db, self.clock), self._copier.once(self.db, self.clock):
            replay(self.db, self.config)
            self._check_clock()
            try:
                self._read()
            except BaseException as error:
                self.inbox.close()
                if isinstance(error, NothingFetched) and mark(self.db, "trouble:inbox") is None:
                    self._mail_ourselves(AccountCheck())
                if isinstance(error, Problem):
                    outages.begin(self.db, self.config, self.clock(), "inbox", str(error))
                    self.send()
                raise
            outages.end(self.db, "inbox")
            try:
                self.send()
            finally:
                if self.config.pages:
                    keep_current(self.db, self.config, self.clock())

    def _check_clock(self) -> None:
        """After a jump, mail ourselves: the server stamps that mail with its own time."""
        if not isinstance(self.clock, Timekeeper):
            return
        now = self.clock()
        if not self.clock.doubted:
            self._asked_the_time = False
            outages.end(self.db, "clock")
            return
        outages.begin(self.db, self.config, now, "clock")
        if not self._asked_the_time:
            log.warning("The clock has jumped %d s ahead. Asking the mail server for the time.", self.clock.doubted)
            self._mail_ourselves(ClockCheck())
            self._asked_the_time = True

    def _mail_ourselves(self, news: News) -> None:
        with self._working(Work("bot", self.clock())) as mailer:
            mailer.queue(Notice(Audience("address", (self.config.mail.address,)), news))

    def _read(self) -> None:
        if not mails.positions(self.db):
            return
        for attempts_left in reversed(range(_MOST_SURVEYS)):
            read_at, was_connected = self.clock(), self.inbox.connected
            self._tend_clocks()
            try:
                self.forums.look(read_at)
                if self._take_new_mail(read_at):
                    self.forums.look(read_at)  # a mail may have made a majority
                    self._catch_up(read_at)
                    for game_id in games.in_a_hurry(self.db):
                        if self.forums.may_end_early(game_id):
                            self._advance(game_id, read_at, early=True)
                    self.forums.tell_of_holds()
                    self.next_talk = pass_talk_on(self.db, self.config, self.clock())
                    set_mark(self.db, "read", read_at)
                return
            except Moved:
                continue
            except MailboxTrouble:
                # A server may drop a connection that has lain idle. Only a fresh one that fails is trouble.
                self.inbox.close()
                if not was_connected or not attempts_left:
                    raise
        raise MailboxTrouble("Mail kept moving between folders while the inbox was read. The next pass tries again.")

    def _take_new_mail(self, read_at: float) -> bool:
        stored = mails.positions(self.db)
        # A glance will do, unless a phase may close on the strength of it.
        due = games.due_by(self.db, read_at) or games.in_a_hurry(self.db) or self.forums.may_close()
        if not due and 0 <= read_at - self._surveyed < _SURVEY_EVERY and self.inbox.is_quiet(stored):
            return True
        self.inbox.session.unfetched = unfetched = mails.failed_fetches(self.db)
        positions, listed = self.inbox.survey(stored)
        if listed and isinstance(self.clock, Timekeeper) and self.clock.witness(listed[-1].arrived):
            raise Moved  # it is later than was thought, so look again
        self._surveyed = read_at
        # When our clock has jumped back, new mail must not seem older than what it follows.
        latest = int(max(read_at, journal.latest_time(self.db))) if listed else 0
        for position in positions.values():
            if position != stored.get(position.name):
                mails.set_position(self.db, position)
        if listed:
            if not self._take_all(self.inbox.fetch(positions, listed), unfetched, latest):
                return False
            if not a_host_plays(self.db):
                log.info("Read %d mail%s.", len(listed), "s" * (len(listed) > 1))
        return True

    def _take_all(self, arrivals: Iterable[Arrival], unfetched: dict[str, int], latest: int) -> bool:
        """None counts as later than `latest`: a server whose clock is ahead must not close a phase before its time."""
        # A forum may need a look before any mail, and no transaction may wait for that.
        has_forums = any("://" in address for address in threads.followed(self.db))
        has_forums |= threads.next_waiting(self.db, math.inf) is not None

        def in_passing(arrival: Arrival, mail: Mail) -> bool:
            arrived = min(arrival.arrived, latest)
            if self.stopping or arrival.place in unfetched or games.due_by(self.db, arrived):
                return False
            if mails.is_old(self.db, arrival.key):
                mails.set_position(self.db, arrival.position)
            else:
                self._store(arrival, arrived, mail, receive, partial(working, self.db, self.config))
            return True

        for run in in_runs(arrivals):
            taken = 0 if has_forums else take_together(self.db, run, in_passing)
            for arrival in run[taken:]:
                if self.stopping:
                    return False
                if arrival.place in unfetched and not arrival.failed:
                    mails.set_failed_fetches(self.db, arrival.place, None)
                if arrival.failed:
                    if not self._pass_over(arrival, unfetched.get(arrival.place, 0) + 1):
                        return False
                elif mails.is_old(self.db, arrival.key):
                    mails.set_position(self.db, arrival.position)
                else:
                    self._take(arrival, min(arrival.arrived, latest))
                del arrival  # or it would stay in memory while the next is fetched
            if self.stopping:
                return False
        return True

    def _pass_over(self, arrival: Arrival, tries: int) -> bool:
        """Whether a mail that cannot be fetched is set aside now. Until it is, nothing after it is taken."""
        if tries < _FETCH_TRIES:
            mails.set_failed_fetches(self.db, arrival.place, tries)
            log.warning("The IMAP server would not hand over a mail. The next pass tries again.")
            self.retrying = True
            return False
        headers = read_headers(self.inbox.headers_at(arrival.place)) if tries == _FETCH_TRIES else None
        with self._working(Work("bot", self.clock())) as mailer:
            if headers:
                log.warning("A mail that the IMAP server will not hand over was set aside.")
                set_unfetched_aside(mailer, headers, arrival)
            mails.set_failed_fetches(self.db, arrival.place, tries)
            mails.set_position(self.db, arrival.position)
        return True

    def _take(self, arrival: Arrival, arrived: int) -> None:
        mail, aside = Mail(stored=arrival.raw[:_KEPT_OF_A_BAD_MAIL]), None
        try:
            mail = read_mail(arrival.raw) if arrival.whole else read_headers(arrival.raw)
        except Exception as error:
            aside = _aside_for(error)
        self.forums.look_before(mail.senders, arrived)
        self._catch_up(arrived)
        try:
            self._store(arrival, arrived, mail, aside or receive, self._working)
        except Exception as error:
            self._store(arrival, arrived, mail, _aside_for(error), self._working)

    def _store(self, arrival: Arrival, arrived: int, mail: Mail, take: _Take, within: Working) -> None:
        key = _fingerprint(mail, arrival.arrived)
        with within(work := Work("mail", self.clock(), moment=arrived)) as mailer:
            if not mails.is_known(self.db, key):
                work.game, fate = take(mailer, mail, arrived)
                work.mail = mails.add(
                    self.db, key, arrived, ascii(mail.sender or "")[1:-1], work.game, fate, mail.stored
                )
            mails.set_position(self.db, arrival.position)

    def _catch_up(self, until: float) -> None:
        """The forums' posts and the deadlines, in order of time."""
        forums, held = self.forums, set[int]()
        while True:
            post = threads.next_waiting(self.db, until, held)
            moment, only = (post.at, post.game) if post else (until, None)
            if forums.check(moment, only):  # which may have found earlier posts
                continue
            self._ring(moment)
            if forums.release(moment, only):
                self._ring(moment)
            if post is None:
                return
            if forums.holds(post):
                held.add(post.game)
            else:
                forums.take(post)

    def _ring(self, until: float) -> None:
        for game_id in games.due_by(self.db, until):
            tend_clocks(self.db, self.config, self.clock(), game_id)  # its mail may have bounced since the pass began
            self._advance(game_id, until)

    def _advance(self, game_id: int, until: float, *, early: bool = False) -> None:
        """Do what is due by then, or end the phase `early`. A fault in one game holds up no other."""
        if game_id in self._stuck:
            return
        try:
            with self._working(Work("early" if early else "due", self.clock(), game_id, until)) as mailer:
                self.forums.vouch(mailer.unit, game_id, until)
                handle(mailer.unit, Actor("bot", game_id), CaughtUp() if early else Tick(), int(until))
        except Exception as error:
            if is_the_disks(error):
                raise
            self._stuck.add(game_id)
            log_fault(f"Game {game_id} could not be advanced", error)
            with self._working(Work("bot", self.clock())) as mailer:
                game, note = mailer.unit.game(game_id), Note("stuck", text=type(error).__name__)
                if note not in notes.since_digest(self.db, game)[0]:  # or every pass would add to the journal
                    report(mailer.unit, game, note, urgent=True)

    def send(self) -> None:
        poster = Poster(self.db, self.config, self.clock, self._working)
        poster.post(lambda: self.stopping)
        self.forums.soonest = min(self.forums.soonest, poster.soonest)
        self._tend_clocks()
        for _ in range(2):  # the second time, word of a deadline that the first has moved
            self._deliver()
            if not self._tend_clocks():
                return

    def _deliver(self) -> None:
        Sender(self.db, self.config, self.clock).send(lambda: self.stopping)

    def _tend_clocks(self) -> bool:
        return tend_clocks(self.db, self.config, self.clock())


def _aside_for(error: Exception) -> _Take:
    if is_the_disks(error):
        raise error
    log_fault("A mail was set aside", error)
    return partial(set_aside, type(error).__name__)


def _fingerprint(mail: Mail, arrived: int) -> str:
    """The same for a mail that is delivered twice or moved; different for the same words sent again."""
    identity = mail.message_id or (arrived if mail.senders else sha256(mail.stored).hexdigest())
    return sha256(ascii((mail.senders, identity, mail.date, mail.subject, mail.text)).encode()).hexdigest()
