"""The migration from format 3: a game can have a public thread."""

SQL = """
ALTER TABLE games ADD thread TEXT NOT NULL DEFAULT '';
CREATE INDEX games_thread ON games (thread) WHERE thread != '' AND NOT over;
CREATE TABLE topics (game INTEGER NOT NULL, url TEXT NOT NULL, trail TEXT NOT NULL, read INTEGER NOT NULL,
    tried INTEGER NOT NULL, rest INTEGER NOT NULL, failing INTEGER NOT NULL, trouble TEXT NOT NULL,
    told INTEGER NOT NULL, doubt INTEGER NOT NULL, PRIMARY KEY (game, url)) WITHOUT ROWID;
CREATE TABLE posts (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, thread TEXT NOT NULL, post TEXT NOT NULL,
    author TEXT NOT NULL, at INTEGER NOT NULL, text TEXT NOT NULL, link TEXT NOT NULL, edited INTEGER NOT NULL,
    waiting INTEGER NOT NULL, UNIQUE (game, thread, post));
CREATE INDEX posts_waiting ON posts (at) WHERE waiting;
CREATE TABLE bulletins (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, notice INTEGER NOT NULL, turn INTEGER NOT NULL,
    token TEXT NOT NULL, queued INTEGER NOT NULL, venue TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    mail INTEGER, closed INTEGER, after INTEGER, retry INTEGER NOT NULL, open INTEGER NOT NULL);
CREATE INDEX bulletins_game ON bulletins (game, turn);
CREATE INDEX bulletins_open ON bulletins (id) WHERE open;
CREATE INDEX talk_waiting ON talk (game, room) WHERE waiting
"""
