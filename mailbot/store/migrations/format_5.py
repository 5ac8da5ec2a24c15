"""The migration from format 4.

People have contacts, all questions are of one kind, and a notice's delivery is kept for each channel. A day's pages on
a forum are read again, the bot can be a member of a forum and can serve a site, and the rules have a second edition.
"""

import json

from sqlite_utils import Database

from mailbot.store.migrations.format_5_choices import convert_choices
from mailbot.store.migrations.format_5_questions import Json, convert_questions, name_at

# In a forum game's open day, a majority is marked for a new check, and the posts that entered no vote are read again.
_BY_DAY = "SELECT id FROM games WHERE instr(thread, '://') AND NOT over AND json_extract(summary, '$.phase') LIKE 'D%'"
SQL = f"""
ALTER TABLE topics ADD first TEXT NOT NULL DEFAULT '';
ALTER TABLE topics ADD unfinished INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD shifted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD checking INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD checked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD post_after INTEGER NOT NULL DEFAULT 0;
ALTER TABLE posts ADD page TEXT NOT NULL DEFAULT '';
ALTER TABLE posts ADD present INTEGER NOT NULL DEFAULT 1;
ALTER TABLE posts ADD changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE posts ADD unowned INTEGER NOT NULL DEFAULT 0;
CREATE INDEX posts_time ON posts (game, thread, at);
UPDATE topics SET unfinished = read < tried AND NOT failing,
    first = coalesce((SELECT post FROM posts WHERE (posts.game, thread) = (topics.game, url) ORDER BY id LIMIT 1), '');
UPDATE games SET record = json_set(record, '$.timer.majority', json_extract(record, '$.timer.latest_entry'))
    WHERE id IN ({_BY_DAY}) AND json_extract(record, '$.timer.read') < json_extract(record, '$.timer.latest_entry');
UPDATE posts SET waiting = 1 WHERE game IN ({_BY_DAY})
    AND at >= (SELECT json_extract(record, '$.timer.opened') FROM games WHERE (id, games.thread) = (game, posts.thread))
    AND post NOT IN (SELECT coalesce(json_extract(body, '$.mark.post'), '') FROM entries
        WHERE entries.game = posts.game);
UPDATE games SET record = json_remove(record, '$.quiet_days');
INSERT INTO marks SELECT 'edition_1_until', coalesce(max(id), 0) FROM journal;

CREATE INDEX mails_parked ON mails (arrived) WHERE fate = 'parked';
ALTER TABLE journal ADD sender TEXT NOT NULL DEFAULT '';
UPDATE journal SET origin = 'shell' WHERE origin = 'desk';
CREATE TABLE contacts (channel TEXT NOT NULL, address TEXT NOT NULL, game INTEGER NOT NULL REFERENCES games,
    PRIMARY KEY (channel, address, game));
INSERT INTO contacts SELECT iif(address = '', '', 'mail'), address, game FROM members;
DROP TABLE members;
ALTER TABLE contacts RENAME TO members;
CREATE INDEX members_game ON members (game);
CREATE TABLE deliveries (notice INTEGER NOT NULL REFERENCES notices ON DELETE CASCADE, channel TEXT NOT NULL,
    item INTEGER NOT NULL, PRIMARY KEY (notice, channel, item)) WITHOUT ROWID;
INSERT INTO deliveries SELECT id, 'mail', mail FROM notices WHERE mail;
INSERT INTO deliveries SELECT DISTINCT notice, iif(mail, 'list', 'topic'), notice FROM bulletins
    WHERE notice IN (SELECT id FROM notices);
ALTER TABLE notices DROP mail;
ALTER TABLE keys ADD question TEXT NOT NULL DEFAULT '';
ALTER TABLE questions RENAME TO old_questions;
CREATE TABLE questions (id INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, game INTEGER, kind TEXT NOT NULL,
    who TEXT NOT NULL, lapsed INTEGER NOT NULL, by_channel INTEGER NOT NULL, body TEXT NOT NULL, message BLOB NOT NULL);
CREATE INDEX questions_game ON questions (game, kind, lapsed);

ALTER TABLE topics ADD engine TEXT NOT NULL DEFAULT '';
ALTER TABLE topics ADD locked TEXT NOT NULL DEFAULT '';
ALTER TABLE topics ADD unposted TEXT NOT NULL DEFAULT '';
UPDATE topics SET locked = 'unknown'
    WHERE game IN (SELECT id FROM games WHERE json_extract(record, '$.thread.close_at_night') AND NOT over)
    OR game IN (SELECT game FROM bulletins WHERE open AND closed IS NOT NULL);
ALTER TABLE posts ADD account TEXT NOT NULL DEFAULT '';
DELETE FROM bulletins WHERE closed IS NOT NULL;
ALTER TABLE bulletins DROP closed;
ALTER TABLE bulletins ADD about TEXT NOT NULL DEFAULT '';
CREATE TABLE forums (site TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE accounts (site TEXT NOT NULL, id INTEGER NOT NULL, name TEXT NOT NULL, contact TEXT NOT NULL,
    PRIMARY KEY (site, id)) WITHOUT ROWID;
CREATE INDEX accounts_contact ON accounts (contact);
CREATE TABLE conversations (site TEXT NOT NULL, id INTEGER NOT NULL, highest INTEGER NOT NULL,
    read INTEGER NOT NULL, member INTEGER NOT NULL, PRIMARY KEY (site, id)) WITHOUT ROWID;
CREATE TABLE messages (id INTEGER PRIMARY KEY, site TEXT NOT NULL, number INTEGER NOT NULL, fingerprint TEXT NOT NULL,
    sender TEXT NOT NULL, at INTEGER NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
    conversation INTEGER NOT NULL, answers INTEGER NOT NULL, overheard INTEGER NOT NULL, game INTEGER,
    fate TEXT NOT NULL);
CREATE INDEX messages_number ON messages (number);
CREATE INDEX messages_fate ON messages (fate, at);
CREATE INDEX messages_sender ON messages (sender, at);
CREATE INDEX messages_game ON messages (game, at);
CREATE TABLE letters (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER, recipient TEXT NOT NULL, kind TEXT NOT NULL,
    rank INTEGER NOT NULL, tells INTEGER NOT NULL, queued INTEGER NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    topic TEXT NOT NULL, turn INTEGER, question TEXT NOT NULL, alone INTEGER NOT NULL, watch INTEGER NOT NULL,
    conversation INTEGER NOT NULL, retry INTEGER, error TEXT NOT NULL, blamed INTEGER NOT NULL, token TEXT NOT NULL,
    tried INTEGER NOT NULL, sent INTEGER, number INTEGER NOT NULL);
CREATE INDEX letters_unsent ON letters (game) WHERE retry IS NOT NULL;
CREATE INDEX letters_watched ON letters (watch) WHERE watch;
CREATE INDEX letters_recipient ON letters (recipient, sent);
CREATE INDEX letters_told ON letters (game, sent) WHERE tells;
ALTER TABLE topics ADD open_to_guests INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD probed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX talk_room ON talk (game, room);
CREATE TABLE ballots (id INTEGER PRIMARY KEY, game INTEGER NOT NULL REFERENCES games, turn INTEGER NOT NULL,
    at INTEGER NOT NULL, voter TEXT NOT NULL, target TEXT NOT NULL, post TEXT NOT NULL);
CREATE INDEX ballots_turn ON ballots (game, turn, voter);
INSERT INTO ballots SELECT NULL, game, turn, json_extract(body, '$.at'), json_extract(body, '$.who'),
    coalesce(json_extract(body, '$.text'), ''), '' FROM talk
    WHERE json_extract(body, '$.kind') IN ('vote', 'unvote') ORDER BY id;
CREATE TABLE links (digest TEXT PRIMARY KEY, kind TEXT NOT NULL, game INTEGER NOT NULL, channel TEXT NOT NULL,
    address TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX links_contact ON links (channel, address, game);
CREATE INDEX links_game ON links (game);
CREATE TABLE submissions (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, kind TEXT NOT NULL, channel TEXT NOT NULL,
    address TEXT NOT NULL, link TEXT NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL, fate TEXT NOT NULL);
CREATE INDEX submissions_sender ON submissions (game, address, kind);
CREATE INDEX submissions_waiting ON submissions (at) WHERE fate = 'waiting';
CREATE TABLE shelf (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER NOT NULL, reader TEXT NOT NULL,
    is_host INTEGER NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL, turn INTEGER NOT NULL,
    is_answer INTEGER NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL, question TEXT NOT NULL);
CREATE INDEX shelf_reader ON shelf (game, reader, is_host, is_answer);
CREATE INDEX shelf_asking ON shelf (game, reader, turn) WHERE question != '';
CREATE TABLE invited (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, may_use_forum INTEGER NOT NULL);
CREATE TABLE drafts (id INTEGER PRIMARY KEY AUTOINCREMENT, organiser INTEGER NOT NULL, body TEXT NOT NULL)
"""
_ERASED = "nobody@erased.invalid"  # stood for every address of an erased game


def convert(db: Database) -> None:
    records = {row["id"]: _with_people(db, row["id"], json.loads(row["record"])) for row in db.table("games").rows}
    convert_questions(db, records)
    _name_the_hosts(db, records)
    _convert_notices(db, records)
    convert_choices(db)
    for game, record in records.items():
        kept = {key: value for key, value in record.items() if key not in ("proposals", "awaited", "people_stamp")}
        db.table("games").update(game, {"record": json.dumps(kept)})
    db.execute("DROP TABLE people")
    db.execute("DROP TABLE old_questions")


def _contacts(addresses: list[str]) -> list[list[str]]:
    return [["mail", address] for address in addresses if address != _ERASED]


def _with_people(db: Database, game: int, record: Json) -> Json:
    people = []
    for row in db.table("people").rows_where("game = ?", [game], order_by="place"):
        same = {key: row[key] for key in ("name", "timezone", "history_from", "heard", "last_order")}
        flags = {key: bool(row[key]) for key in ("spectator", "quit", "muted")}
        people.append(same | flags | {"contacts": _contacts(row["addresses"].split())})
    cohosts = [
        {"name": "cohost" if number == 1 else f"cohost {number}", "contacts": _contacts(addresses)}
        for number, addresses in enumerate(record.get("cohosts", ()), 1)
    ]
    host = {"name": "host", "contacts": _contacts(record["host"])}
    return record | {"people": people, "host": host, "cohosts": cohosts}


def _name_the_hosts(db: Database, records: dict[int, Json]) -> None:
    """The journal said only whether a cohost had written. The mail's sender tells which one."""
    query = """SELECT unit, place, commands.game, actor, name, kind, body, coalesce(mails.sender, '') FROM commands
        JOIN journal ON journal.id = unit LEFT JOIN mails ON mails.id = mail
        WHERE actor = 'host' OR kind IN ('reply', 'recognised', 'accept', 'join')"""
    for unit, place, game, actor, name, kind, text, sender in db.execute(query).fetchall():
        body, record = json.loads(text), records.get(game, {})
        if actor == "host":
            name = name_at(record.get("cohosts", ()), sender, "cohost") if name else "host"
        elif kind == "accept":
            body = body["proposal"]
        elif kind == "join":
            body["contact"] = ["mail", body.pop("address")]
        elif kind == "reply":
            host = name_at(record.get("cohosts", ()), sender, "cohost") if body.get("cohost") else "host"
            body = {"to": body.get("to") or host, "is_host": not body.get("to")}
        else:
            host = name_at(record.get("cohosts", ()), body.pop("known_as", ""), "host")
            body |= {"name": body["name"] or host, "is_host": not body["name"]}
        db.table("commands").update((unit, place), {"name": name, "body": json.dumps(body)})


def _convert_notices(db: Database, records: dict[int, Json]) -> None:
    query = """SELECT notices.id, notices.game, audience, news, coalesce(recipient, '') FROM notices
        LEFT JOIN deliveries ON notice = notices.id AND channel = 'mail' LEFT JOIN outbox ON outbox.id = item"""
    for notice, game, audience_text, news_text, recipient in db.execute(query).fetchall():
        audience, news = json.loads(audience_text), json.loads(news_text, object_hook=_without_its_question)
        addresses, cohosts = audience.pop("addresses"), records.get(game, {}).get("cohosts", [])
        audience["contacts"] = _contacts(addresses)
        if audience["kind"] == "thread":
            audience |= {"kind": "room", "contacts": [["topic" if "://" in own else "list", own] for own in addresses]}
        elif reader := name_at(cohosts, recipient):  # an answer to one cohost listed the addresses of them all
            others = [contact for cohost in cohosts if cohost["name"] != reader for contact in cohost["contacts"]]
            audience["contacts"] = [contact for contact in audience["contacts"] if contact not in others]
        if "retired" in news:
            news["retired"] = _contacts(news["retired"])
        db.table("notices").update(notice, {"audience": json.dumps(audience), "news": json.dumps(news)})


def _without_its_question(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name != "asks"}
