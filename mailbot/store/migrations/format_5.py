"""The migration from format 4: a day's pages on a forum are read again, and the rules have a second edition."""

from sqlite_utils import Database

_STEPS = """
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
    WHERE id IN (BY_DAY) AND json_extract(record, '$.timer.read') < json_extract(record, '$.timer.latest_entry');
UPDATE posts SET waiting = 1 WHERE game IN (BY_DAY)
    AND at >= (SELECT json_extract(record, '$.timer.opened') FROM games WHERE (id, games.thread) = (game, posts.thread))
    AND post NOT IN (SELECT coalesce(json_extract(body, '$.mark.post'), '') FROM entries
        WHERE entries.game = posts.game);
UPDATE games SET record = json_remove(record, '$.quiet_days');
INSERT INTO marks SELECT 'edition_1_until', coalesce(max(id), 0) FROM journal
"""
_BY_DAY = "SELECT id FROM games WHERE instr(thread, '://') AND NOT over AND json_extract(summary, '$.phase') LIKE 'D%'"


def to_format_5(db: Database) -> None:
    """In a day that is open, a majority that waits is marked, and the posts that entered no vote are read again."""
    for statement in _STEPS.replace("BY_DAY", _BY_DAY).split(";"):
        db.execute(statement)
