"""After a restore, take the steps since the copy again, each at the time that it had.

At the present time they would come out otherwise: a day's votes would be too late for a day that opens only now.
"""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import cast

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.hosting.desk import run_commands
from mailbot.hosting.due import do_due, end_early
from mailbot.hosting.unit import Step
from mailbot.mail.incoming import receive
from mailbot.mail.read import read_headers, read_mail
from mailbot.mail.read.mail import Limit
from mailbot.model.errors import is_the_disks, log_fault
from mailbot.model.records import Note
from mailbot.store import echoes, games, journal, mails
from mailbot.store.db import transaction
from mailbot.store.journal import Taken

log = logging.getLogger(__name__)


def replay(db: Database, config: Config) -> None:
    pending = journal.pending(db)
    for taken in pending:
        with transaction(db):
            step, before = Step(db, config, taken.at), echoes.last_queued(db)
            try:
                with db.atomic():
                    _take_again(step, taken)
            except Exception as error:
                if is_the_disks(error):
                    raise
                log_fault("A step could not be taken again", error)
                kind, who = ("set_aside", mails.stored(db, taken.mail)[0]) if taken.mail else ("stuck", "")
                if taken.game:
                    step.alert(games.load(db, taken.game), Note(kind, who, type(error).__name__))
            echoes.absorb(db, before)
            journal.settle(db, taken)
            if taken is pending[-1]:
                echoes.forget(db)
    if pending:
        log.info("Took the %d steps since the restored copy again.", len(pending))


def _take_again(step: Step, taken: Taken) -> None:
    if taken.mail:
        if raw := mails.stored(step.db, taken.mail)[1]:  # or it has been erased
            mail = replace(read_headers(raw), over_limit=cast(Limit, taken.text)) if taken.text else read_mail(raw)
            mails.set_fate(step.db, taken.mail, *receive(step, mail, int(taken.moment)))
        return
    game = games.load(step.db, taken.game or 0)
    if taken.kind == "start":
        games.index_addresses(step.db, game)
    elif taken.kind == "due":
        do_due(step, game, taken.moment)
    elif taken.kind == "early":
        end_early(step, game)
    elif taken.kind == "command":
        run_commands(step, game, taken.text, int(taken.at))
    games.save(step.db, game)
