"""The notices of each unit of work, and their deliveries. A restore uses them to avoid sending news twice."""

from dataclasses import fields, replace
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from mailbot.model.notices import Audience, Notice
from mailbot.model.views import Table
from mailbot.store.codec import decode, encode


class Stored(NamedTuple):
    """A notice as JSON. Defaults are left out, so that a field which a later release adds does not change it."""

    game: int | None
    kind: str
    audience: str
    facts: str
    news: str


def stored_form(notice: Notice) -> Stored:
    news, compact = notice.news, partial(encode, exclude_defaults=True)
    body = compact(type(news), news, exclude={field.name for field in fields(news) if not field.compare})
    return Stored(notice.game, news.template, compact(Audience, notice.audience), compact(Table, notice.table), body)


def add(db: Database, unit_id: int, notice: Stored) -> int:
    return db.execute("INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?)", [unit_id, *notice]).lastrowid or 0


def of_unit(db: Database, unit_id: int) -> dict[int, Stored]:
    rows = db.execute("SELECT * FROM notices WHERE unit = ? ORDER BY id", [unit_id])
    return {notice_id: Stored(*notice) for notice_id, _, *notice in rows}


def as_it_was(notice: Notice, stored: Stored) -> Notice:
    """The same news, with the audience and the public facts that it had then."""
    return replace(notice, audience=decode(Audience, stored.audience), table=decode(Table, stored.facts))


def add_delivery(db: Database, notice_id: int, channel: str, item: int) -> None:
    """`item` is the channel's own number for what it has queued, such as a row of the outbox."""
    db.execute("INSERT INTO deliveries VALUES (?, ?, ?)", [notice_id, channel, item])


def deliveries(db: Database, notice_id: int) -> list[tuple[str, int]]:
    return db.execute("SELECT channel, item FROM deliveries WHERE notice = ?", [notice_id]).fetchall()


def remove(db: Database, notice_id: int) -> None:
    db.execute("DELETE FROM notices WHERE id = ?", [notice_id])  # its deliveries go with it
