"""What a restore needs in order to repeat work that an earlier release journalled."""

import json
from collections.abc import Callable
from typing import Any

from sqlite_utils import Database

from mailbot.errors import log_or_raise
from mailbot.store import journal
from mailbot.store.db import mark
from mailbot.store.journal import Work
from mailbot.store.notices import Stored

_ADDED = ("final", "not_final", "uses", "uses_left", "asks", "price", "within")  # an earlier release's news lacks these
# Newer fields, which count only if they hold something
_OPTIONAL = (
    "unused", "others", "when", "otherwise", "flip", "counts", "sheet", "added", "shared", "since", "readers", "timing",
    "with_result", "waits", "later", "lasts", "winners", "by_hand", "only_on", "costs", "used", "succeeded", "counter",
    "side", "teams", "inert",
)  # fmt: skip
_KEPT = ("commands", "notices", "deliveries", "keys", "counts")


def has_same_news(old: Stored, new: Stored) -> bool:
    """Compare two notices' news, leaving out the fields that the release which stored `old` did not have."""

    def without_new_fields(found: dict[str, Any]) -> dict[str, Any]:
        later = ("number",) if "who" in found else ("count", "outlook") if "events" in found else ()
        unknown = [key for key in (*later, *_ADDED) if f'"{key}":' not in old.news]
        return {key: value for key, value in found.items() if key not in unknown and (value or key not in _OPTIONAL)}

    if (old.game, old.kind) != (new.game, new.kind):
        return False
    return old.news == new.news or json.loads(old.news, object_hook=without_new_fields) == json.loads(
        new.news, object_hook=without_new_fields
    )


def translate(db: Database, do_again: Callable[[Work], None]) -> None:
    """Format 1 journalled mails and typed words, not commands. Find the commands of the pending work of that format.

    Each unit is done on trial, and the games are then rolled back. Its commands and notices stay, so that the replay
    can treat it like any other. The caller holds a transaction.
    """
    if not (pending := journal.pending(db, prose=True)):
        return
    db.execute("SAVEPOINT trial")
    # A later game must not make mail ambiguous that came before it.
    db.execute("DELETE FROM members WHERE game IN (SELECT game FROM journal WHERE pending AND origin = 'start')")
    (last_old,), claimed = db.execute("SELECT coalesce(max(id), 0) FROM outbox").fetchone(), set[int]()
    for work in pending:
        try:
            with db.atomic():
                do_again(work)
                _claim_old_mails(db, last_old, claimed)
        except Exception as error:
            # Its commands are unknown, so the replay can only tell the host.
            log_or_raise("Something from before the upgrade could not be read again", error)
            note = {"kind": "set_aside" if work.mail else "stuck", "text": type(error).__name__}
            row = [work.id, work.game, int(work.at), json.dumps({"note": note, "urgent": True})]
            db.execute("INSERT INTO commands VALUES (?, 0, ?, 'bot', '', ?, 'report', ?)", row)
    kept = {table: list(db.table(table).rows) for table in _KEPT}
    asked = [row | {"id": None} for row in db.table("questions").rows_where("by_channel")]
    db.execute("ROLLBACK TO trial")
    for table, rows in kept.items():
        db.table(table).delete_where()
        db.table(table).insert_all(rows)
    db.table("questions").delete_where("by_channel")
    db.table("questions").insert_all(asked)
    db.execute("UPDATE journal SET prose = 0 WHERE pending")


def _claim_old_mails(db: Database, last_old: int, claimed: set[int]) -> None:
    """Match each mail that the trial queued to the one that format 1 sent, since later replies contain its key."""
    new_mails = """SELECT outbox.id, outbox.game, recipient, queued, message_id, notice,
            iif(rank = 1 AND (json_extract(audience, '$.kind') = 'host' OR outbox.kind = 'from_host'), 0, rank)
        FROM outbox LEFT JOIN deliveries ON (channel, item) = ('mail', outbox.id)
        LEFT JOIN notices ON notices.id = notice WHERE outbox.id > ? ORDER BY outbox.id"""
    old_mails = """SELECT id, message_id FROM outbox
        WHERE id BETWEEN ? AND ? AND game IS ? AND recipient = ? AND queued = ? AND rank = ? ORDER BY id"""
    # In format 1, mail to the host and the host's own words had the rank of a result.
    for _, game, recipient, queued, message_id, notice, rank in db.execute(new_mails, [last_old]).fetchall():
        found = db.execute(old_mails, [mark(db, "unclaimed") or 0, last_old, game, recipient, queued, rank]).fetchall()
        old = next((row for row in found if row[0] not in claimed), None)
        if old is None:  # format 1 did not send it, so the replay will
            db.execute("DELETE FROM notices WHERE id = ?", [notice])
            continue
        claimed.add(old[0])
        db.execute("UPDATE deliveries SET item = ? WHERE notice = ?", [old[0], notice])
        db.execute("UPDATE OR REPLACE keys SET token = ? WHERE token = ?", [_token(old[1]), _token(message_id)])
    db.execute("DELETE FROM outbox WHERE id > ?", [last_old])


def _token(message_id: str) -> str:
    return message_id.removeprefix("<mb.").partition("@")[0]
