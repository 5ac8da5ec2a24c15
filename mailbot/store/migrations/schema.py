"""The tables. A change is a new migration at the end; one that has been released is never edited."""

import secrets
from collections.abc import Callable

from sqlite_utils import Database, Migrations

from mailbot.store.migrations import format_2, format_3, format_4, format_5

FORMAT = 5  # the number of migrations, kept in the file as its user_version

migrations = Migrations("mailbot")

_FIRST = """
CREATE TABLE folders (name TEXT PRIMARY KEY, validity INTEGER NOT NULL, last_uid INTEGER NOT NULL,
    since INTEGER NOT NULL, rereading INTEGER NOT NULL);
CREATE TABLE mails (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, arrived INTEGER NOT NULL,
    sender TEXT NOT NULL, game INTEGER, fate TEXT NOT NULL, raw BLOB NOT NULL);
CREATE TABLE setups (id TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE games (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, over INTEGER NOT NULL, due INTEGER,
    hurry INTEGER NOT NULL, summary TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX games_due ON games (due) WHERE due IS NOT NULL;
CREATE INDEX games_hurry ON games (hurry) WHERE hurry;
CREATE TABLE members (address TEXT NOT NULL, game INTEGER NOT NULL REFERENCES games, PRIMARY KEY (address, game));
CREATE INDEX members_game ON members (game);
CREATE TABLE entries (id INTEGER PRIMARY KEY, game INTEGER NOT NULL REFERENCES games, turn INTEGER NOT NULL,
    arrived INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX entries_turn ON entries (game, turn);
CREATE TABLE phases (id INTEGER PRIMARY KEY, game INTEGER NOT NULL REFERENCES games,
    undone INTEGER NOT NULL DEFAULT 0, body TEXT NOT NULL);
CREATE INDEX phases_game ON phases (game);
CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER, at INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX notes_game ON notes (game);
CREATE TABLE outbox (id INTEGER PRIMARY KEY, game INTEGER, recipient TEXT NOT NULL, rank INTEGER NOT NULL,
    message_id TEXT NOT NULL, queued INTEGER NOT NULL, retry INTEGER, attempts INTEGER NOT NULL DEFAULT 0,
    sent INTEGER, error TEXT, raw BLOB NOT NULL, gist BLOB, echo INTEGER NOT NULL DEFAULT 0);
CREATE INDEX outbox_echo ON outbox (gist) WHERE echo;
CREATE INDEX outbox_retry ON outbox (retry) WHERE retry IS NOT NULL;
CREATE INDEX outbox_sent ON outbox (sent) WHERE sent IS NOT NULL;
CREATE TABLE keys (token TEXT PRIMARY KEY, game INTEGER, address TEXT NOT NULL, turn INTEGER NOT NULL,
    issued INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE questions (token TEXT PRIMARY KEY REFERENCES keys ON DELETE CASCADE, kind TEXT NOT NULL,
    arrived INTEGER NOT NULL, held BLOB NOT NULL);
CREATE TABLE counts (address TEXT NOT NULL, kind TEXT NOT NULL, total INTEGER NOT NULL, since INTEGER NOT NULL,
    PRIMARY KEY (address, kind)) WITHOUT ROWID;
CREATE TABLE talk (id INTEGER PRIMARY KEY, game INTEGER NOT NULL REFERENCES games, turn INTEGER NOT NULL,
    channel TEXT NOT NULL, waiting INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX talk_game ON talk (game, waiting);
CREATE TABLE steps (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, at REAL NOT NULL, game INTEGER, moment REAL NOT NULL,
    mail INTEGER, text TEXT NOT NULL, pending INTEGER NOT NULL);
CREATE INDEX steps_pending ON steps (id) WHERE pending;
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL)
"""


def new_lineage() -> int:
    """A number that a database shares with its copies, and with no other."""
    return secrets.randbits(62)


def _add(name: str, sql: str, convert: Callable[[Database], object] | None = None) -> None:
    """Register a migration, which runs its SQL and then converts the stored data."""

    @migrations(name=name)
    def run(db: Database) -> None:
        for statement in sql.split(";"):  # `executescript` would commit the transaction
            db.execute(statement)
        if convert:
            convert(db)


_add("001_first_tables", _FIRST, lambda db: db.execute("INSERT INTO marks VALUES ('lineage', ?)", [new_lineage()]))
_add("002_commands_and_notices", format_2.SQL, format_2.convert)
_add("003_whose_fault", format_3.SQL)
_add("004_threads", format_4.SQL)
_add("005_days_read_again", format_5.SQL, format_5.convert)
