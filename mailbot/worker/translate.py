"""Format 1 journalled mails and typed words, not commands. Where a restore needs that work, it is read once more.

It is done on trial, to learn each unit's commands and notices. A replay then treats it like any other.
"""

from dataclasses import dataclass, field, replace
from typing import cast

from sqlite_utils import Database

from mailbot.channels.mail.identity.tokens import tokens_in
from mailbot.channels.mail.incoming import receive
from mailbot.channels.mail.labels import rank_of
from mailbot.channels.mail.mailer import Mailer
from mailbot.errors import is_the_disks, log_fault
from mailbot.files.config import Config
from mailbot.hosting.handle import handle
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, CaughtUp, Report, Tick
from mailbot.model.notes import Note
from mailbot.model.notices import FromHost, Notice
from mailbot.read import read_headers, read_mail
from mailbot.read.mail import Limit, Mail
from mailbot.store import journal, mails, merge, outbox, people
from mailbot.store.db import mark
from mailbot.store.journal import Work
from mailbot.store.keys import Key
from mailbot.store.outbox import Rank
from mailbot.worker.desk import run_commands
from mailbot.worker.work import finish


@dataclass
class _Recaller(Mailer):
    """Writes nothing. It finds the mail that format 1 queued at that time, whose key a later `yes` will show."""

    claimed: set[int] = field(default_factory=set)

    def post(self, notice: Notice, key: Key, thread: str | None) -> list[tuple[int | None, Key]]:
        db = self.unit.db
        found = outbox.queued_at(
            db, mark(db, "unclaimed") or 0, key.game, key.address, _rank_then(notice), self.unit.now
        )
        for mail_id in sorted(found.keys() - self.claimed):
            self.claimed.add(mail_id)
            return [(mail_id, replace(key, token=tokens_in(Mail(references=(found[mail_id],)))[0]))]
        return [(merge.NO_MAIL, key)]


def _rank_then(notice: Notice) -> Rank:
    """In format 1, the host's mail and the host's words ranked with results."""
    by_the_host = notice.audience.kind == "host" or isinstance(notice.news, FromHost)
    return Rank.RESULT if by_the_host and rank_of(notice) == Rank.ANSWER else rank_of(notice)


def translate(db: Database, config: Config) -> None:
    """Within the caller's transaction."""
    if not (pending := journal.pending(db, prose=True)):
        return
    claimed = set[int]()
    with merge.only_the_journal_kept(db):
        for work in pending:
            unit = Unit(db, work.at, config.mail.address, journal.edition_of(db, work))
            mailer = _Recaller(unit, config, claimed=claimed)
            try:
                with db.atomic():
                    _read_again(mailer, work)
            except Exception as error:
                if is_the_disks(error):
                    raise
                # Its commands are unknown, so the replay can only tell the host.
                log_fault("Something from before the upgrade could not be read again", error)
                note = Note("set_aside" if work.mail else "stuck", text=type(error).__name__)
                journal.add_commands(db, work.id, [(Actor("bot", work.game), Report(note, urgent=True), int(work.at))])


def _read_again(mailer: Mailer, work: Work) -> None:
    unit, bot = mailer.unit, Actor("bot", work.game)
    if work.mail:
        if raw := mails.stored(unit.db, work.mail)[1]:  # or it has been erased
            mail = replace(read_headers(raw), over_limit=cast(Limit, work.text)) if work.text else read_mail(raw)
            receive(mailer, mail, int(work.moment))
    elif work.origin == "start":
        people.index(unit.db, unit.game(work.game or 0))
    elif work.origin in ("due", "early"):
        handle(unit, bot, Tick() if work.origin == "due" else CaughtUp(), int(work.moment))
    else:
        run_commands(unit, unit.game(work.game or 0), work.text, int(work.at))
    journal.add_commands(unit.db, work.id, unit.commands)
    finish(mailer, work, {})
