"""After a restore, give the commands since the copy again, each at the time that it had.

At the present time they would come out otherwise: a day's votes would be too late for a day that opens only now.
"""

import logging

from sqlite_utils import Database

from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mailing_list.posts import receive
from mailbot.errors import is_the_disks, log_fault
from mailbot.files.config import Config
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, Command, Posted, Recognised, Report
from mailbot.model.notes import Note
from mailbot.read import read_headers, read_mail
from mailbot.store import journal, mails, notices, people
from mailbot.store.db import transaction
from mailbot.store.journal import Work
from mailbot.worker.translate import translate
from mailbot.worker.work import finish, working

log = logging.getLogger(__name__)


def replay(db: Database, config: Config) -> None:
    if not (pending := journal.pending(db)):
        return
    with transaction(db):
        translate(db, config)
    for work in pending:
        with transaction(db):
            if not journal.settle(db, work):  # a command at the desk has just done it
                continue
            sender, raw = mails.stored(db, work.mail) if work.mail else ("", b"")
            try:
                with db.atomic():
                    unit = Unit(db, work.at, config.mail.address, journal.edition_of(db, work))
                    _again(Mailer(unit, config, read_headers(raw)), work, raw)
            except Exception as error:
                if is_the_disks(error):
                    raise
                log_fault("A command could not be given again", error)
                note = Note("set_aside" if work.mail else "stuck", sender, type(error).__name__)
                with working(db, config, Work("bot", work.at)) as mailer:
                    report(mailer.unit, mailer.unit.game(work.game) if work.game else None, note, urgent=True)
    log.info("Did the %d things since the restored copy again.", len(pending))


def _again(mailer: Mailer, work: Work, raw: bytes) -> None:
    unit = mailer.unit
    if work.origin == "start":  # its game has come whole from the replaced database
        people.index(unit.db, unit.game(work.game or 0))
        return
    commands = journal.commands(unit.db, work.id) if work.origin != "dropped" else []
    if raw and _has_changed_hands(mailer, work, commands) and journal.follows_a_drop(unit.db, work):
        receive(mailer, read_mail(raw), int(work.moment))
        journal.replace_commands(unit.db, work.id, unit.commands)
    else:
        for command in commands:
            handle(unit, *command)
    finish(mailer, work, notices.of_unit(unit.db, work.id))


def _has_changed_hands(mailer: Mailer, work: Work, commands: list[tuple[Actor, Command, int]]) -> bool:
    """Whether a mail's sender is no longer who they were taken for, as when a change of address has been dropped."""
    unit, sender = mailer.unit, mailer.answering.sender or ""
    for actor, command, _ in commands:
        if isinstance(command, Recognised | Posted):  # its sender was never taken for a player by their address
            return False
        if actor.kind == "player":
            person = unit.game(actor.game or 0).person_at(sender)
            return person is None or person.name != actor.name
        if isinstance(command, Report) and command.note.kind == "stranger":
            return bool(sender and set(people.games_of(unit.db, sender)) - journal.begun_after(unit.db, work))
    return False
