"""Finish a unit of work: journal its commands, hand its notices to their channel, and save its games."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from sqlite_utils import Database

from mailbot.channels.bulletins import deliver
from mailbot.channels.mail.mailer import Mailer
from mailbot.files.config import Config
from mailbot.hosting.digest import post_of
from mailbot.hosting.unit import Unit
from mailbot.model.notices import Notice, Trouble
from mailbot.render.posts import post_text
from mailbot.store import games, journal, notices
from mailbot.store.journal import Work
from mailbot.store.notices import Stored

Working = Callable[[Work], AbstractContextManager[Mailer]]  # a unit of work in a transaction of its own


@contextmanager
def working(db: Database, config: Config, work: Work) -> Iterator[Mailer]:
    """A new unit of work, within the caller's transaction."""
    mailer = Mailer(unit := Unit(db, work.at, config.mail.address), config)
    yield mailer
    if unit.commands or unit.notices or work.mail:
        work.game = work.game or next((actor.game for actor, _, _ in unit.commands if not work.mail), None)
        work.id = journal.add(db, work)
        journal.add_commands(db, work.id, unit.commands)
    finish(mailer, work, {})


def finish(mailer: Mailer, work: Work, told: dict[int, Stored]) -> None:
    """`told` are the notices that this work gave the first time, if a restore is doing it again."""
    unit, db = mailer.unit, mailer.unit.db
    for game, phase_id, phase in unit.resolved:
        # A post is kept as it was worded, whatever becomes of the templates.
        games.set_phase(
            db, phase_id, replace(phase, post=post_text(game.setup, post_of(phase), mailer.config.templates))
        )
    for notice in unit.notices:
        stored = notices.stored_form(notice)
        if same := next((key for key, old in told.items() if _is_told(mailer, notice, stored, old)), None):
            del told[same]
        elif notice.audience.kind == "thread":
            deliver(mailer, notice, notices.add(db, work.id, stored, None))
        else:
            notices.add(db, work.id, stored, mailer.deliver(notice))
    for notice_id, old in told.items():
        if old.kind != Trouble.template:  # which is not told twice, and holds whatever became of the game
            notices.withdraw(db, notice_id)
    for game in unit.games.values():
        games.save(db, game)


def _is_told(mailer: Mailer, notice: Notice, stored: Stored, old: Stored) -> bool:
    """A dropped command changes the facts in every later notice, but most do not show the ones that it changed."""
    if not notices.has_same_news(old, stored):
        return False
    if old == stored:
        return True
    then = notices.as_it_was(notice, old)
    return then.audience.addresses == notice.audience.addresses and mailer.reads_alike(then, notice)
