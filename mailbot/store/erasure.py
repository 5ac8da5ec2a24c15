"""Take a game's addresses, keys and raw mail out of every table, and leave the record of its play."""

import json
import re
from typing import Any

from sqlite_utils import Database

from mailbot.store.db import set_mark

_DELETED = ("members", "entries", "notices", "questions", "topics", "posts", "bulletins", "letters")
_OF_THE_SITE = ("links", "submissions", "shelf")
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]+(?:\.[\w-]+)+|\bforum:[^,\n]{1,100}")


def addresses_in(db: Database, game: int) -> set[str]:
    """A game's addresses: the present ones, the former ones, and those of people who only asked to join."""
    query = """SELECT address FROM main.members WHERE game = :game
        UNION SELECT address FROM main.keys WHERE game = :game
        UNION SELECT recipient FROM main.outbox WHERE game = :game
        UNION SELECT sender FROM main.mails WHERE game = :game
        UNION SELECT recipient FROM main.letters WHERE game = :game
        UNION SELECT sender FROM main.messages WHERE game = :game
        UNION SELECT account FROM main.posts WHERE game = :game AND account != '?'"""
    return {address for (address,) in db.execute(query, {"game": game}) if address}


def still_needed(db: Database, game: int, addresses: set[str]) -> set[str]:
    return addresses & {address for (address,) in db.execute("SELECT address FROM members WHERE game != ?", [game])}


def scrub(db: Database, game: int, addresses: set[str]) -> None:
    """Erase a game's personal data. Its addresses, and these, are also erased from rows that belong to no game."""
    db.execute("PRAGMA secure_delete = ON")
    addresses = addresses | addresses_in(db, game)
    gone = json.dumps(sorted(addresses - still_needed(db, game, addresses)))
    listed = "IN (SELECT value FROM json_each(:gone))"
    names_one = "EXISTS (SELECT 1 FROM json_each(:all) WHERE instr(lower({}), lower(value)))"
    for statement in (
        f"""UPDATE mails SET sender = '', raw = x'' WHERE game = :game
            OR game IS NULL AND {names_one.format("sender || ' ' || CAST(raw AS TEXT)")}""",
        f"""UPDATE outbox SET recipient = '', message_id = '', retry = NULL, error = NULL, raw = x'',
            cause = '', owed = 0 WHERE game = :game OR game IS NULL AND recipient {listed}""",
        f"DELETE FROM keys WHERE game = :game OR game IS NULL AND address {listed}",
        f"UPDATE outbox SET cause = '' WHERE cause {listed}",
        f"DELETE FROM counts WHERE address {listed} OR replace(address, 'forum:', '') {listed}",
        f"""UPDATE messages SET sender = '', subject = '', body = '', fate = iif(fate = 'old', fate, 'erased')
            WHERE game = :game OR game IS NULL AND sender {listed}""",
        f"""DELETE FROM letters WHERE game IS NULL AND recipient {listed}
            OR sent AND EXISTS (SELECT 1 FROM json_each(:gone) WHERE instr(lower(text), lower(value)))""",
        f"DELETE FROM accounts WHERE contact {listed}",
        f"DELETE FROM failing WHERE {names_one.format('address || error')}",
        f"""DELETE FROM notes WHERE game = :game AND json_extract(body, '$.kind') != 'command'
            OR game IS NULL AND {names_one.format("body")}""",
        f"DELETE FROM commands WHERE game = :game OR game IS NULL AND {names_one.format('body')}",
        f"DELETE FROM questions WHERE game IS NULL AND who {listed}",
        *(f"DELETE FROM {table} WHERE game = :game" for table in (*_DELETED, *_OF_THE_SITE)),
        "DELETE FROM marks WHERE name = 'signup:' || :game",
        "DELETE FROM drafts WHERE EXISTS (SELECT 1 FROM json_each(:gone) WHERE instr(lower(body), lower(value)))",
        # Other games' digests have shown the notes of no game.
        "DELETE FROM notices WHERE EXISTS (SELECT 1 FROM json_each(:gone) WHERE instr(lower(news), lower(value)))",
        "DELETE FROM shelf WHERE EXISTS (SELECT 1 FROM json_each(:gone) WHERE instr(lower(text), lower(value)))",
        """UPDATE outbox SET raw = x'' WHERE sent IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(:gone)
            WHERE instr(lower(replace(CAST(raw AS TEXT), '=' || char(13, 10), '')), value))""",
        "UPDATE journal SET text = '', sender = '' WHERE game = :game",
    ):
        db.execute(statement, {"game": game, "gone": gone, "all": json.dumps(sorted(addresses))})
    for table in map(db.table, ("phases", "talk", "notes")):
        for row in list(table.rows_where("game = ?", [game])):
            table.update(row["id"], {"body": json.dumps(_blanked(json.loads(row["body"])))})
    for row in list(db.table("games").rows_where("id = ?", [game])):  # a copy may be older than the game
        record, summary = json.loads(row["record"]), _blanked(json.loads(row["summary"]))
        # The setup's name is part of the commitment, whatever it looks like.
        record = _blanked(record) | {"setup_name": record["setup_name"], "signup": None, "thread": None, "cohosts": []}
        record |= {"accounts": {}, "approved_accounts": []}
        for person in (record["host"], *record["people"]):
            person.update(contacts=[], timezone=None, muted=True)
        summary.pop("thread", None)
        db.table("games").update(game, {"record": json.dumps(record), "summary": json.dumps(summary), "thread": ""})
        set_mark(db, f"erased:{game}", 1)


def _blanked(value: Any) -> Any:
    """Mask the addresses anywhere in a JSON value, since people write them in their talk too."""
    if isinstance(value, str):
        return _ADDRESS.sub("(address)", value) if "@" in value or "forum:" in value else value
    if isinstance(value, dict):
        return {key: _blanked(item) for key, item in value.items()}
    return [_blanked(item) for item in value] if isinstance(value, list) else value


def compact(db: Database) -> bool:
    """Rewrite the file and empty its log, since both keep deleted data. Return False if a reader prevented it."""
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
