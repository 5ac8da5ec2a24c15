"""The notices of each unit of work, by which a restore knows what has been told already."""

import json
from dataclasses import fields, replace
from typing import Any, NamedTuple

from sqlite_utils import Database

from mailbot.model.notices import Audience, Notice
from mailbot.model.views import Table
from mailbot.store import bulletins
from mailbot.store.codec import decode, encode

_ADDED = ("final", "not_final", "uses", "uses_left")  # fields that an earlier release's news lacks


class Stored(NamedTuple):
    """Defaults are left out, so that a field which a later release adds does not make old news look new."""

    game: int | None
    kind: str
    audience: str
    facts: str
    news: str


def stored_form(notice: Notice) -> Stored:
    news = notice.news
    unstored = {field.name for field in fields(news) if not field.compare}
    return Stored(
        notice.game,
        news.template,
        encode(Audience, notice.audience, exclude_defaults=True),
        encode(Table, notice.table, exclude_defaults=True),
        encode(type(news), news, exclude_defaults=True, exclude=unstored),
    )


def has_same_news(old: Stored, new: Stored) -> bool:
    """A copy may be from an earlier release, whose news lacked some of today's fields."""

    def as_then(found: dict[str, Any]) -> dict[str, Any]:
        later = ("number",) if "who" in found else ("count", "outlook") if "events" in found else ()
        unknown = [key for key in (*later, *_ADDED) if f'"{key}":' not in old.news]
        return {key: value for key, value in found.items() if key not in unknown}

    if (old.game, old.kind) != (new.game, new.kind):
        return False
    return old.news == new.news or json.loads(old.news) == json.loads(new.news, object_hook=as_then)


def add(db: Database, unit_id: int, notice: Stored, mail_id: int | None) -> int:
    """`mail_id` is the mail that delivers it, whose row in the outbox says when it has."""
    values = [unit_id, mail_id, *notice]
    return db.conn.execute("INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def of_unit(db: Database, unit_id: int) -> dict[int, Stored]:
    rows = db.execute("SELECT * FROM notices WHERE unit = ? ORDER BY id", [unit_id])
    return {notice_id: Stored(*notice) for notice_id, _, _, *notice in rows}


def as_it_was(notice: Notice, stored: Stored) -> Notice:
    """The same news, with the audience and the public facts that it had then."""
    return replace(notice, audience=decode(Audience, stored.audience), table=decode(Table, stored.facts))


def withdraw(db: Database, notice_id: int) -> None:
    """It tells of something that has not happened after all. If it has left, it is kept, as something told."""
    query = "DELETE FROM outbox WHERE (retry IS NOT NULL OR owed) AND id = (SELECT mail FROM notices WHERE id = ?)"
    if db.execute(query, [notice_id]).rowcount or bulletins.withdraw(db, notice_id):
        db.table("notices").delete(notice_id)
