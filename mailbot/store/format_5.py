"""The migration from format 4: a day's pages on a forum are read again before the day ends."""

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
    WHERE instr(thread, '://') AND NOT over
    AND json_extract(record, '$.timer.read') < json_extract(record, '$.timer.latest_entry')
    AND json_extract(record, '$.state.phase.kind') = 'D'
"""


def to_format_5(db: Database) -> None:
    """Votes that the forum had not been read past may hold a majority, so they are marked to be judged."""
    for statement in _STEPS.split(";"):
        db.execute(statement)
