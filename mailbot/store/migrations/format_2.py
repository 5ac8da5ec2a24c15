"""The migration from format 1. It works on plain JSON, since the typed records will go on changing."""

import json
import re
from typing import Any

from sqlite_utils import Database

SQL = """
CREATE TABLE people (game INTEGER NOT NULL REFERENCES games, place INTEGER NOT NULL, name TEXT NOT NULL,
    addresses TEXT NOT NULL, timezone TEXT, history_from INTEGER NOT NULL, heard INTEGER NOT NULL,
    last_order INTEGER NOT NULL, spectator INTEGER NOT NULL, quit INTEGER NOT NULL, muted INTEGER NOT NULL,
    PRIMARY KEY (game, place)) WITHOUT ROWID;
CREATE TABLE journal (id INTEGER PRIMARY KEY, origin TEXT NOT NULL, at REAL NOT NULL, game INTEGER,
    moment REAL NOT NULL, mail INTEGER, text TEXT NOT NULL, pending INTEGER NOT NULL, prose INTEGER NOT NULL);
CREATE INDEX journal_pending ON journal (id) WHERE pending;
INSERT INTO journal SELECT id, replace(kind, 'command', 'desk'), at, game, moment, mail, text, pending,
    pending OR kind != 'dropped' FROM steps;
DROP TABLE steps;
CREATE TABLE commands (unit INTEGER NOT NULL, place INTEGER NOT NULL, game INTEGER, actor TEXT NOT NULL,
    name TEXT NOT NULL, at INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (unit, place)) WITHOUT ROWID;
CREATE TABLE notices (id INTEGER PRIMARY KEY, unit INTEGER NOT NULL, mail INTEGER, game INTEGER NOT NULL,
    kind TEXT NOT NULL, audience TEXT NOT NULL, facts TEXT NOT NULL, news TEXT NOT NULL);
CREATE INDEX notices_unit ON notices (unit);
ALTER TABLE setups ADD vocabulary INTEGER NOT NULL DEFAULT 1;
ALTER TABLE talk RENAME channel TO room;
ALTER TABLE keys ADD topic TEXT NOT NULL DEFAULT '';
CREATE INDEX keys_topic ON keys (game, turn, address) WHERE topic != '';
INSERT INTO marks SELECT 'unclaimed', id FROM outbox WHERE echo ORDER BY id LIMIT 1;
DROP INDEX outbox_echo;
ALTER TABLE outbox DROP gist;
ALTER TABLE outbox DROP echo
"""


def convert(db: Database) -> None:
    for row in list(db.table("games").rows):
        record = _with_typed_rulings(json.loads(row["record"]))
        people = record.pop("people")
        db.table("people").insert_all(
            person | {"game": row["id"], "place": place, "addresses": " ".join(person["addresses"])}
            for place, person in enumerate(people)
        )
        public = ["host", *(f"talk {person['name']}" for person in people)]
        for reader, first_mail in record["timer"].pop("threads").items():
            token = re.sub(r"<mb\.(\w+)@.*", r"\1", first_mail)
            db.execute("UPDATE keys SET topic = ? WHERE token = ?", ["talk" if reader in public else "team", token])
        db.table("games").update(row["id"], {"record": json.dumps(record)})
    for key, body in db.execute("SELECT id, body FROM phases").fetchall():
        db.table("phases").update(key, {"body": json.dumps(_with_typed_rulings(json.loads(body)))})


def _with_typed_rulings(record: dict[str, Any]) -> Any:
    """Format 1 stored each ruling as text. A name may contain " with ", so a replacement is read from its event."""
    substitutions = (event for event in record["events"] if event["outcome"] == "substitute")
    rulings = []
    for word, _, name in (ruling.partition(" ") for ruling in record["rulings"]):
        if word == "replace":
            event = next(substitutions)
            rulings.append({"kind": word, "name": event["target"], "backup": event["second"], "why": event["text"]})
        else:
            rulings.append({"kind": word, "name": name} if name else {"kind": word})
    return record | {"rulings": rulings}
