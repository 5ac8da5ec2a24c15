"""What has been read of each game's thread: its posts as they were first seen, and how far the last look came."""

import json
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlite_utils import Database


@dataclass
class Topic:
    """A forum's."""

    game: int
    url: str
    trail: str = ""  # where to go on from, with spaces between
    read: int = 0  # up to when the last look that came to the end has shown what is posted
    tried: int = 0
    rest: int = 0  # until when the site wants no visit
    failing: int = 0  # since when
    trouble: str = ""
    told: bool = False  # the host knows of that
    doubt: int = 0  # a deadline, if a vote may have been posted on either side of it
    first: str = ""  # the first post that was read, which some themes repeat on every page
    unfinished: bool = False  # the last look stopped at its limit
    shifted: int = 0  # when posts were seen to have moved between pages, so that an earlier page has changed
    checking: int = 0  # since when the open day's pages are being read again
    checked: int = 0  # when the last complete reading of the day's pages began
    post_after: int = 0  # until when the forum takes no post of the bot's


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
    page: str = ""  # where it was last seen, unless it is pinned
    present: bool = True  # false from the start of a check until it is seen again; after the check, it is deleted
    changed: bool = False  # an edit has changed its vote


_SEEN = "game, thread, post, author, at, text, link, edited, page, present, changed"
_ELSEWHERE = """SELECT url FROM topics JOIN posts ON (posts.game, thread) = (topics.game, url)
    WHERE topics.game = ? AND url != ?"""
_ONE = "game = ? AND thread = ? AND post = ?"


def followed(db: Database) -> dict[str, int]:
    """The game of each thread that is in use."""
    return dict(db.conn.execute("SELECT thread, id FROM games WHERE thread != '' AND NOT over").fetchall())


def topic(db: Database, game: int, url: str) -> Topic:
    row = db.execute("SELECT * FROM topics WHERE game = ? AND url = ?", [game, url]).fetchone()
    return Topic(*row) if row else Topic(game, url)


def save(db: Database, topic: Topic) -> None:
    values = tuple(vars(topic).values())
    db.execute(f"INSERT OR REPLACE INTO topics VALUES ({', '.join('?' * len(values))})", values)


def seen(db: Database, game: int, thread: str, posts: Iterable[str]) -> dict[str, Seen]:
    query = f"SELECT {_SEEN} FROM posts WHERE {_ONE}"
    return {post: Seen(*row) for post in posts for row in db.conn.execute(query, [game, thread, post])}


def is_a_copy(db: Database, post: Seen) -> bool:
    """Whether it has been read before, under another address of its topic."""
    query = f"{_ELSEWHERE} AND post = ? AND author = ? AND text = ?"
    return db.conn.execute(query, [post.game, post.thread, post.post, post.author, post.text]).fetchone() is not None


def take_over(db: Database, topic: Topic, links: Iterable[tuple[str, str]]) -> None:
    """If one of these posts (number and link) was read under another address, the topic is the same: keep its posts."""
    same = f"{_ELSEWHERE} AND post = ? AND link = ? AND link != ''"
    kept = "post, author, at, text, link, edited, changed, unowned"
    copy = f"""INSERT OR IGNORE INTO posts (game, thread, {kept}, waiting)
        SELECT game, ?, {kept}, 0 FROM posts WHERE game = ? AND thread = ? ORDER BY id"""
    for url in {url for link in links for (url,) in db.conn.execute(same, [topic.game, topic.url, *link])}:
        db.execute(copy, [topic.url, topic.game, url])
        db.execute("UPDATE posts SET unowned = 0 WHERE game = ? AND thread = ?", [topic.game, url])


def add(db: Database, post: Seen, *, waiting: bool) -> None:
    """One that is `waiting` has yet to be given to its game."""
    values = [*vars(post).values(), waiting]
    db.conn.execute(f"INSERT INTO posts ({_SEEN}, waiting) VALUES ({', '.join('?' * len(values))})", values)


def note_present(db: Database, post: Seen, page: str) -> None:
    db.conn.execute(f"UPDATE posts SET present = 1, page = ? WHERE {_ONE}", [page, post.game, post.thread, post.post])


def note_edit(db: Database, post: Seen, text: str, *, changes_its_vote: bool) -> bool:
    """Says whether it did. One that still waits keeps its text, since the vote as first read stands."""
    query = f"UPDATE posts SET text = ?, changed = changed OR ? WHERE {_ONE} AND NOT waiting"
    return db.execute(query, [text, changes_its_vote, post.game, post.thread, post.post]).rowcount > 0


def following(db: Database, topic: Topic, post: str) -> list[Seen]:
    """The posts with higher numbers, in that order."""
    query = f"""SELECT {_SEEN} FROM posts WHERE game = ? AND thread = ? AND page != ''
        AND CAST(post AS INTEGER) > ? ORDER BY CAST(post AS INTEGER)"""
    return [Seen(*row) for row in db.execute(query, [topic.game, topic.url, int(post)])]


def pages_before(db: Database, topic: Topic, moment: int, most: int) -> list[str]:
    """The last pages on which posts from before a moment were seen, the latest last."""
    query = """SELECT page FROM posts WHERE game = ? AND thread = ? AND at < ? AND present AND page != ''
        GROUP BY page ORDER BY max(at) DESC, max(id) DESC LIMIT ?"""
    return [page for (page,) in db.execute(query, [topic.game, topic.url, moment, most])][::-1]


def doubt_since(db: Database, topic: Topic, moment: int) -> None:
    db.execute(
        "UPDATE posts SET present = 0 WHERE game = ? AND thread = ? AND at >= ?", [topic.game, topic.url, moment]
    )


def altered(db: Database, topic: Topic, since: int) -> list[Seen]:
    """The posts since a moment that the last check missed, or whose vote has been edited."""
    query = f"""SELECT {_SEEN} FROM posts WHERE game = ? AND thread = ? AND at >= ? AND NOT waiting AND NOT unowned
        AND (changed OR NOT present AND at <= ?) ORDER BY at, id"""
    return [Seen(*row) for row in db.execute(query, [topic.game, topic.url, since, topic.checked])]


def next_waiting(db: Database, until: float, but: Collection[int] = ()) -> Seen | None:
    """The oldest post up to a moment that has yet to be given to its game, unless that game is among `but`."""
    query = f"""SELECT {_SEEN} FROM posts INDEXED BY posts_waiting WHERE waiting AND at <= ?
        AND game NOT IN (SELECT value FROM json_each(?)) ORDER BY at, id LIMIT 1"""
    row = db.conn.execute(query, [until, json.dumps(list(but))]).fetchone()
    return Seen(*row) if row else None


def settle(db: Database, post: Seen) -> bool:
    """Says whether it still waited, for another process may have given it."""
    query = f"UPDATE posts SET waiting = 0 WHERE {_ONE} AND waiting"
    return db.conn.execute(query, [post.game, post.thread, post.post]).rowcount > 0


def note_unowned(db: Database, post: Seen) -> None:
    """Mark a post whose account is no player's, so that `give_again` can queue it after an `alias`."""
    db.conn.execute(f"UPDATE posts SET unowned = 1 WHERE {_ONE}", [post.game, post.thread, post.post])


def give_again(db: Database, game: int, since: int) -> None:
    """Queue the posts of unknown accounts again. No hammer may then fall on the strength of an earlier check."""
    query = "UPDATE posts SET waiting = 1, unowned = 0 WHERE game = ? AND at >= ? AND unowned AND present"
    if db.execute(query, [game, since]).rowcount:
        db.execute("UPDATE topics SET checked = 0 WHERE game = ?", [game])


def has_news(db: Database, now: float) -> bool:
    """Whether a post waits for its game, or a forum has just been looked at. Either may let a day end."""
    query = """SELECT 1 FROM games JOIN topics ON (topics.game, url) = (games.id, thread)
        WHERE thread != '' AND NOT over AND tried >= ?"""
    return next_waiting(db, math.inf) is not None or db.execute(query, [int(now)]).fetchone() is not None
