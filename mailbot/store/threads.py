"""What has been read of each game's thread: its posts as they were first seen, and how far the last look came."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from sqlite_utils import Database


@dataclass
class Topic:
    """A forum's."""

    game: int
    url: str
    trail: str = ""  # where to go on from, with spaces between
    read: int = 0  # when the last look began that came to the end
    tried: int = 0
    rest: int = 0  # until when the site wants no visit
    failing: int = 0  # since when
    trouble: str = ""
    told: bool = False  # the host knows of that
    doubt: int = 0  # a deadline, if a vote may have been posted on either side of it


@dataclass(frozen=True)
class Seen:
    game: int
    thread: str
    post: str  # its number, or a mail's id
    author: str
    at: int
    text: str = ""
    link: str = ""
    edited: bool = False


_SEEN = "game, thread, post, author, at, text, link, edited"


def followed(db: Database) -> dict[str, int]:
    """The game of each thread that is in use."""
    return dict(db.conn.execute("SELECT thread, id FROM games WHERE thread != '' AND NOT over").fetchall())


def topic(db: Database, game: int, url: str) -> Topic:
    row = db.execute("SELECT * FROM topics WHERE game = ? AND url = ?", [game, url]).fetchone()
    return Topic(*row) if row else Topic(game, url)


def save(db: Database, topic: Topic) -> None:
    db.execute("INSERT OR REPLACE INTO topics VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(topic))


def seen(db: Database, game: int, thread: str, posts: Iterable[str]) -> dict[str, Seen]:
    query = f"SELECT {_SEEN} FROM posts WHERE game = ? AND thread = ? AND post = ?"
    return {post: Seen(*row) for post in posts for row in db.conn.execute(query, [game, thread, post])}


def is_a_copy(db: Database, post: Seen) -> bool:
    """Whether it has been read before, under another address of its topic."""
    query = """SELECT 1 FROM topics JOIN posts ON (posts.game, thread) = (topics.game, url)
        WHERE topics.game = ? AND url != ? AND post = ? AND author = ? AND text = ?"""
    return db.conn.execute(query, [post.game, post.thread, post.post, post.author, post.text]).fetchone() is not None


def add(db: Database, post: Seen, *, waiting: bool) -> None:
    """One that is `waiting` has yet to be given to its game."""
    db.conn.execute("INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [*astuple(post), waiting])


def note_edit(db: Database, post: Seen, text: str) -> bool:
    """Says whether it did. One that still waits keeps its text, since the vote as first read stands."""
    query = "UPDATE posts SET text = ? WHERE game = ? AND thread = ? AND post = ? AND NOT waiting"
    return db.execute(query, [text, post.game, post.thread, post.post]).rowcount > 0


def waiting(db: Database) -> list[Seen]:
    return [Seen(*row) for row in db.conn.execute(f"SELECT {_SEEN} FROM posts WHERE waiting ORDER BY at, id")]


def settle(db: Database, post: Seen) -> bool:
    """Says whether it still waited, for another process may have given it."""
    query = "UPDATE posts SET waiting = 0 WHERE game = ? AND thread = ? AND post = ? AND waiting"
    return db.conn.execute(query, [post.game, post.thread, post.post]).rowcount > 0
