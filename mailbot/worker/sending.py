"""The sending half of a pass, and what the games and their hosts must hear of it."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace

from sqlite_utils import Database

from mailbot.channels.mail.announcing import news_for_the_clock
from mailbot.channels.mail.bounced import report_failing
from mailbot.channels.mail.labels import SUPERSEDED
from mailbot.channels.mail.letters import AccountCheck, NearLimit
from mailbot.channels.mail.mailer import unqueued
from mailbot.channels.mail.pacing import must_hold, next_batch
from mailbot.channels.mail.send.blame import LONGEST_WAIT, Ledger
from mailbot.channels.mail.send.compose import trimmed
from mailbot.channels.mail.send.deliver import Round
from mailbot.channels.mail.send.quota import DAY, FLOOD, Quota, Usage, in_order
from mailbot.errors import Problem, is_the_disks, log_fault
from mailbot.files.config import Config
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import host_notices, notice_for
from mailbot.model.commands import Actor, HoldTalk, PassOn
from mailbot.store import games, outbox, talk, undelivered
from mailbot.store.db import mark, set_mark, transaction
from mailbot.store.failing import ACCOUNT
from mailbot.store.journal import Work
from mailbot.store.outbox import Waiting
from mailbot.store.overview import a_host_plays
from mailbot.worker import outages
from mailbot.worker.work import working

log = logging.getLogger(__name__)
_KEPT_WHOLE = 2 * DAY  # in case it bounces; after that its plain text is enough


def tend_clocks(db: Database, config: Config, now: float, only: int | None = None) -> bool:
    """Stop each clock whose news has not left, and start those whose news has. Says whether that queued any mail."""
    told = False
    for game_id in undelivered.games_concerned(db, only):
        try:
            with transaction(db):
                game = games.load(db, game_id)
                if commands := news_for_the_clock(db, game, int(now)):
                    with working(db, config, Work("bot", now)) as mailer:
                        mailer.unit.games[game_id] = game
                        for command, at in commands:
                            handle(mailer.unit, Actor("bot", game_id), command, at)
                    told |= bool(mailer.unit.notices)
        except Exception as error:  # a fault in one game holds up no other
            if is_the_disks(error):
                raise
            log_fault(f"The clock of game {game_id} could not be set by its mail", error)
    return told


def pass_talk_on(db: Database, config: Config, now: float) -> float:
    """Whatever talk the limits can bear now. Says when more may go."""
    if not (rooms := talk.rooms_with_talk(db)):
        return math.inf
    quota, soonest = Quota(db, config.mail, now), math.inf
    for game_id, room in rooms:
        try:
            if (due := next_batch(db, game := games.load(db, game_id), room, quota, now)) > now:
                soonest = min(soonest, due)
            if due <= now or must_hold(game, room, quota):
                with transaction(db), working(db, config, Work("bot", now)) as mailer:
                    handle(mailer.unit, Actor("bot", game_id), PassOn(room) if due <= now else HoldTalk(room), int(now))
        except Exception as error:  # a fault in one game holds up no other
            if is_the_disks(error):
                raise
            log_fault(f"The talk of game {game_id} could not be passed on", error)
    return soonest


class Sender:
    def __init__(self, db: Database, config: Config, clock: Callable[[], float]) -> None:
        self.db, self.config, self.clock = db, config, clock

    def send(self, stopping: Callable[[], bool]) -> None:
        """What is ready and within the limits. Raises MailboxTrouble if the server cannot be spoken to."""
        db, ledger = self.db, Ledger(self.db, self.clock, self._undeliverable)
        undelivered.retry_for_clocks(db, self.clock() + LONGEST_WAIT)
        try:
            if waiting := self._ready(ledger):
                self._go_through(waiting, ledger, stopping)
            elif ledger.account and not outbox.unsent(db)[0]:
                ledger.clear(ACCOUNT)
        except Problem as problem:
            ledger.note_outage(str(problem))
            raise
        finally:
            if ledger.account:
                outages.begin(db, self.config, self.clock(), "sending", ledger.account.error)
            else:
                outages.end(db, "sending")

    def _ready(self, ledger: Ledger) -> list[Waiting]:
        return outbox.ready(self.db, self.clock(), LONGEST_WAIT, together=ledger.account is not None)

    def _go_through(self, waiting: list[Waiting], ledger: Ledger, stopping: Callable[[], bool]) -> None:
        db, quota = self.db, Quota(self.db, self.config.mail, self.clock())
        warnings = []
        if usage := quota.warning(waiting):
            self._warn(usage)
            warnings = [
                mail for mail in self._ready(ledger) if mail.id > waiting[-1].id and mail.kind == NearLimit.template
            ]
        round_ = Round(db, self.config.mail, ledger, quota, self._probe, stopping)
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
        return unqueued(self.config, self.config.mail.address, AccountCheck(), token, self.clock())

    def _warn(self, usage: Usage) -> None:
        """Tell each running game's host, once a day, that the sending limit is near."""
        for game_id in outbox.running_games(self.db):
            warned = mark(self.db, f"limit_warning:{game_id}")
            if warned is None or abs(self.clock() - warned) >= DAY:
                used = "Most" if a_host_plays(self.db) else usage.sent
                log.warning("%s of the %d mails that may be sent in a day are used.", used, usage.limit)
                with transaction(self.db), working(self.db, self.config, Work("bot", self.clock())) as mailer:
                    for notice in host_notices(game := mailer.unit.game(game_id), NearLimit(usage), public=False):
                        mailer.queue(notice)
                    if game.host_plays:  # how many mails have gone would show how much is said in private
                        mailer.queue(notice_for(game, None, NearLimit(replace(usage, sent=0, waiting=0))))
                    set_mark(self.db, f"limit_warning:{game_id}", mailer.unit.now)

    def _undeliverable(self, mail: Waiting, error: str) -> None:
        if mail.game:
            with working(self.db, self.config, Work("bot", self.clock())) as mailer:
                report_failing(mailer.unit, mailer.unit.game(mail.game), mail.recipient, error, to_all=bool(mail.tells))
