"""After a restore, run the commands since the copy again, each at its original time.

At the present time they would come out differently: a day's votes would be too late for a day that opens only now.
"""

import logging
from dataclasses import replace

from mailbot.channels.hub import Hub
from mailbot.channels.interface import Channel
from mailbot.errors import log_or_raise
from mailbot.hosting.commands.bot import CaughtUp, Tick
from mailbot.hosting.handle import report
from mailbot.model.commands import Actor
from mailbot.model.contacts import SHELL
from mailbot.model.notes import Note
from mailbot.store import journal, mails, notices, people
from mailbot.store.db import transaction
from mailbot.store.journal import Journalled, Work
from mailbot.store.migrations.old_journals import translate

log = logging.getLogger(__name__)


def replay(hub: Hub) -> None:
    db = hub.db
    if not (pending := journal.pending(db)):
        return
    with transaction(db):
        find_old_commands(hub)
    for work in pending:
        with transaction(db):
            if not journal.settle(db, work):  # a command in the shell has just done it
                continue
            try:
                with db.atomic():
                    _redo(hub, work, [] if work.origin == "dropped" else journal.commands(db, work.id))
            except Exception as error:
                log_or_raise("A command could not be given again", error)
                sender = mails.stored(db, work.mail)[0] if work.mail else ""
                note = Note("set_aside" if work.mail else "stuck", sender, type(error).__name__)
                with hub.unit(Work("bot", work.at)) as unit:
                    report(unit, unit.game(work.game) if work.game else None, note, urgent=True)
    log.info("Did the %d things since the restored copy again.", len(pending))


def find_old_commands(hub: Hub) -> None:
    """Journal the commands of the pending work that format 1 recorded without them."""
    translate(hub.db, lambda work: _redo(hub, work, None))


def _redo(hub: Hub, work: Work, commands: Journalled | None) -> None:
    unit = replace(hub.new_unit(work), edition=journal.edition_of(hub.db, work))
    if work.origin == "start":  # its game has come whole from the replaced database
        people.index(unit.db, unit.game(work.game or 0))
        return
    if commands is None and work.origin in ("due", "early"):
        commands = [(Actor("bot", work.game), Tick() if work.origin == "due" else CaughtUp(), int(work.moment))]
    hub.channels.get(SHELL if work.origin == "dropped" else work.origin, Channel()).replay(unit, work, commands)
    if unit.commands:  # they differ from the journal's if a channel has read its message again
        journal.replace_commands(unit.db, work.id, unit.commands)
    hub.finish(unit, work, notices.of_unit(unit.db, work.id))
