"""Whether games are being served, from the database alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.store import failing, games, outbox, threads, undelivered
from mailbot.store.db import mark, open_database
from mailbot.store.overview import a_host_plays, waiting_games

_STILL_OWED = 7 * 86_400  # for how long after its game has ended a mail that never arrived is trouble


@dataclass(frozen=True)
class Ailment:
    kind: str
    minutes: int | None = None  # for how long
    name: str = ""
    mails: int = 0  # none are counted where a host plays
    cause: str = ""
    who: str = ""  # a person, or else the host
    address: str = ""
    game: dict[str, Any] | None = None  # as `status --json` gives it


def examine(config: Config, now: float) -> list[Ailment] | None:
    """None if there is no game yet, and so nothing that could be wrong."""
    if not Path(config.database).exists():
        return None
    with closing(open_database(config.database)) as db:
        if not games.every(db):
            return None
        found = [*_inbox(db, config, now), *_deadlines(db, config, now), *_outbox(db, config, now)]
        found += [*_waiting(db, config, now), *_owed(db, now), *_forums(db, config, now)]
        found = [replace(ailment, mails=0) for ailment in found] if a_host_plays(db) else found
        return found + [Ailment(kind) for kind in ("copy", "clock") if mark(db, f"trouble:{kind}") is not None]


def _minutes(seconds: float) -> int:
    return int(seconds // 60)


def _inbox(db: Database, config: Config, now: float) -> list[Ailment]:
    failed = [Ailment("inbox")] if mark(db, "trouble:inbox") is not None else []
    if (read := mark(db, "read")) is None:
        return failed or [Ailment("never_read")]
    # A time in the future was noted before the clock jumped back, and says nothing of now.
    if abs(now - read) > max(config.patience, 3 * config.mail.poll):
        return [Ailment("unread", _minutes(now - read)) if now > read else Ailment("read_ahead")]
    return failed


def _deadlines(db: Database, config: Config, now: float) -> list[Ailment]:
    return [Ailment("overdue", _minutes(now - due), name) for due, name in games.overdue(db, now - config.patience)]


def _outbox(db: Database, config: Config, now: float) -> Iterator[Ailment]:
    account = failing.every(db).get(failing.ACCOUNT)
    mails, oldest = outbox.unsent(db) if account else outbox.unsent(db, now - config.patience)
    if mails:
        yield Ailment("stuck", _minutes(max(0, now - oldest)), mails=mails, cause=account.error if account else "")
    if resting := undelivered.resting(db):
        yield Ailment("bounced", mails=resting)


def _waiting(db: Database, config: Config, now: float) -> Iterator[Ailment]:
    """Every phase waits for a moment, until the worker has sent its mail."""
    for game_id, summary in waiting_games(db).items():
        if summary["waiting"]["why"] not in ("queued", "limit") or outbox.unsent(db, now - config.patience, game_id)[0]:
            yield Ailment("waiting", name=summary["name"], game=summary)


def _forums(db: Database, config: Config, now: float) -> Iterator[Ailment]:
    for address, game_id in threads.followed(db).items():
        topic, game = threads.topic(db, game_id, address), games.load(db, game_id)
        if topic.failing and (topic.told or now - topic.failing > config.patience or game.timer.unread):
            yield Ailment("forum", _minutes(now - topic.failing), game.name, cause=topic.trouble)
        elif game.timer.disputed and (game.timer.unread or not game.host_plays):
            yield Ailment("disputed", name=game.name)
        elif game.timer.unread and topic.doubt == game.timer.deadline:
            yield Ailment("undated", _minutes(now - topic.doubt), game.name)


def _owed(db: Database, now: float) -> Iterator[Ailment]:
    mails = undelivered.owed(db)
    latest = {(mail.game, mail.recipient): mail for mail in mails}
    for (game_id, address), count in Counter((mail.game, mail.recipient) for mail in mails).items():
        game, mail = games.load(db, game_id or 0), latest[game_id, address]
        person = game.person_at(address)
        wanted = not person.muted if person else bool(game.desk_of(address))
        if wanted and not (game.state.over and now - game.timer.opened > _STILL_OWED):
            who = person.name if person else ""
            yield Ailment("owed", name=game.name, mails=count, cause=mail.error or "", who=who, address=address)
