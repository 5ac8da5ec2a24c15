"""The posts that have been read in each game's thread, and how far the reading has come.

A "look" reads a forum's new posts. A "check" reads all of the open day's pages again, to find edits and deletions.
"""

import json
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database


@dataclass
class Topic:
    """The state of reading one game's forum topic."""

    game: int
    url: str
    trail: str = ""  # the last pages that were read, separated by spaces; the next look continues from them
    read: int = 0  # every post up to this time has been read
    tried: int = 0  # when the last look began
    rest: int = 0  # the site has asked for no requests until this time
    failing: int = 0  # when the looks began to fail, or 0
    trouble: str = ""
    told: bool = False  # the host has been told of the trouble
    doubt: int = 0  # a deadline, if a vote may have been posted on either side of it
    first: str = ""  # the first post that was read, which some themes repeat on every page
    unfinished: bool = False  # the last look stopped at its limit
    shifted: int = 0  # when posts were seen to have moved between pages, so that an earlier page has changed
    checking: int = 0  # since when the open day's pages are being read again
    checked: int = 0  # when the last complete reading of the day's pages began
    post_after: int = 0  # until when the forum takes no post of the bot's
    engine: str = ""
    locked: Literal["", "yes", "unable", "unknown"] = ""  # by the bot; "unable" if it should be and cannot
    unposted: str = ""  # why the bot's latest post went to the host instead
    open_to_guests: bool = False  # it was readable without a login, when that was last seen
    probed: int = 0  # when the bot, which reads it as a member, last tried that


@dataclass(frozen=True)
class Seen:
    game: int
    thread: str
    post: str  # the post's number on a forum, or its author and Message-ID on a list
    author: str
    at: int
    text: str = ""
    link: str = ""
    edited: bool = False
    page: str = ""  # the page on which it was last seen; empty if it is pinned
    present: bool = True  # a check clears this until it sees the post again; still false afterwards means deleted
    changed: bool = False  # an edit has changed its vote
    account: str = ""  # on the forum of which the bot is a member, the id of its author's contact, or UNKNOWN


UNKNOWN = "?"

_SEEN = "game, thread, post, author, at, text, link, edited, page, present, changed, account"
_UNDER_OTHER_URLS = """SELECT url FROM topics JOIN posts ON (posts.game, thread) = (topics.game, url)
    WHERE topics.game = ? AND url != ?"""
_ONE_POST = "game = ? AND thread = ? AND post = ?"


def followed(db: Database) -> dict[str, int]:
    """The game of each thread that is in use."""
    return dict(db.conn.execute("SELECT thread, id FROM games WHERE thread != '' AND NOT over").fetchall())


def topic(db: Database, game: int, url: str) -> Topic:
    row = db.execute("SELECT * FROM topics WHERE game = ? AND url = ?", [game, url]).fetchone()
    return Topic(*row) if row else Topic(game, url)


def save(db: Database, topic: Topic) -> None:
    values = tuple(vars(topic).values())
    db.execute(f"INSERT OR REPLACE INTO topics VALUES ({', '.join('?' * len(values))})", values)


def ever_locked(db: Database) -> list[Topic]:
    return [Topic(*row) for row in db.execute("SELECT * FROM topics WHERE locked != ''")]


def doubt_locks(db: Database) -> None:
    db.execute("UPDATE topics SET locked = 'unknown' WHERE game IN (SELECT id FROM games WHERE NOT over)")


def last_post(db: Database, topic: Topic) -> int:
    """The number of the post that was read last, or 0."""
    query = "SELECT post FROM posts WHERE game = ? AND thread = ? AND present ORDER BY at DESC, id DESC LIMIT 1"
    return int((db.execute(query, [topic.game, topic.url]).fetchone() or [0])[0])


def seen(db: Database, game: int, thread: str, posts: Iterable[str]) -> dict[str, Seen]:
    query = f"SELECT {_SEEN} FROM posts WHERE {_ONE_POST}"
    return {post: Seen(*row) for post in posts for row in db.conn.execute(query, [game, thread, post])}


def is_a_copy(db: Database, post: Seen) -> bool:
    """Whether the post has been read before, under another URL of the same topic."""
    query = f"{_UNDER_OTHER_URLS} AND post = ? AND author = ? AND text = ?"
    return db.conn.execute(query, [post.game, post.thread, post.post, post.author, post.text]).fetchone() is not None


def take_over(db: Database, topic: Topic, links: Iterable[tuple[str, str]]) -> None:
    """If one of these posts (number and link) was read under another URL, copy that URL's posts to this topic."""
    same = f"{_UNDER_OTHER_URLS} AND post = ? AND link = ? AND link != ''"
    kept = "post, author, at, text, link, edited, changed, unowned, account"
    copy = f"""INSERT OR IGNORE INTO posts (game, thread, {kept}, waiting)
        SELECT game, ?, {kept}, 0 FROM posts WHERE game = ? AND thread = ? ORDER BY id"""
    for url in {url for link in links for (url,) in db.conn.execute(same, [topic.game, topic.url, *link])}:
        db.execute(copy, [topic.url, topic.game, url])
        db.execute("UPDATE posts SET unowned = 0 WHERE game = ? AND thread = ?", [topic.game, url])


def add(db: Database, post: Seen, *, waiting: bool) -> None:
    """Store a post. `waiting` queues it to be given to its game."""
    values = [*vars(post).values(), waiting]
    db.conn.execute(f"INSERT INTO posts ({_SEEN}, waiting) VALUES ({', '.join('?' * len(values))})", values)


def note_present(db: Database, post: Seen, page: str) -> None:
    query = f"UPDATE posts SET present = 1, page = ? WHERE {_ONE_POST}"
    db.conn.execute(query, [page, post.game, post.thread, post.post])


def note_edit(db: Database, post: Seen, text: str, *, changes_its_vote: bool) -> bool:
    """Store an edit, and return whether it was stored. A queued post is left alone: its vote stands as first read."""
    query = f"UPDATE posts SET text = ?, changed = changed OR ? WHERE {_ONE_POST} AND NOT waiting"
    return db.execute(query, [text, changes_its_vote, post.game, post.thread, post.post]).rowcount > 0


def following(db: Database, topic: Topic, post: str) -> list[Seen]:
    """The posts with higher numbers than `post`, lowest first."""
    query = f"""SELECT {_SEEN} FROM posts WHERE game = ? AND thread = ? AND page != ''
        AND CAST(post AS INTEGER) > ? ORDER BY CAST(post AS INTEGER)"""
    return [Seen(*row) for row in db.execute(query, [topic.game, topic.url, int(post)])]


def pages_before(db: Database, topic: Topic, moment: int, most: int) -> list[str]:
    """The last pages on which posts from before a moment were seen, the latest last."""
    query = """SELECT page FROM posts WHERE game = ? AND thread = ? AND at < ? AND present AND page != ''
        GROUP BY page ORDER BY max(at) DESC, max(id) DESC LIMIT ?"""
    return [page for (page,) in db.execute(query, [topic.game, topic.url, moment, most])][::-1]


def doubt_since(db: Database, topic: Topic, moment: int) -> None:
    """Mark the posts since a moment as missing, until a check sees them again."""
    query = "UPDATE posts SET present = 0 WHERE game = ? AND thread = ? AND at >= ?"
    db.execute(query, [topic.game, topic.url, moment])


def altered(db: Database, topic: Topic, since: int) -> list[Seen]:
    """The posts since a moment that the last check missed, or whose vote has been edited."""
    query = f"""SELECT {_SEEN} FROM posts WHERE game = ? AND thread = ? AND at >= ? AND NOT waiting AND NOT unowned
        AND (changed OR NOT present AND at <= ?) ORDER BY at, id"""
    return [Seen(*row) for row in db.execute(query, [topic.game, topic.url, since, topic.checked])]


def to_show(db: Database, game: int, own: Iterable[str], since: int, most: int) -> list[Seen]:
    """The last posts that are still in these threads of a game, the latest first."""
    latest = f"""SELECT {_SEEN} FROM posts INDEXED BY posts_time
        WHERE game = ? AND thread = ? AND at >= ? AND present AND text != '' ORDER BY at DESC, id DESC LIMIT ?"""
    posts = (Seen(*row) for thread in own for row in db.conn.execute(latest, [game, thread, since, most]))
    # A topic that has been read under two addresses has each post twice.
    unique = {(post.post, post.author, post.at): post for post in posts}
    return sorted(unique.values(), key=lambda post: -post.at)


def next_waiting(db: Database, until: float, but: Collection[int] = ()) -> Seen | None:
    """The oldest queued post from no later than `until`, leaving out the games in `but`."""
    query = f"""SELECT {_SEEN} FROM posts INDEXED BY posts_waiting WHERE waiting AND at <= ?
        AND game NOT IN (SELECT value FROM json_each(?)) ORDER BY at, id LIMIT 1"""
    row = db.conn.execute(query, [until, json.dumps(list(but))]).fetchone()
    return Seen(*row) if row else None


def all_waiting(db: Database, game: int) -> list[Seen]:
    query = f"SELECT {_SEEN} FROM posts INDEXED BY posts_waiting WHERE waiting AND game = ? ORDER BY at, id"
    return [Seen(*row) for row in db.execute(query, [game])]


def settle(db: Database, post: Seen) -> bool:
    """Take a post off the queue. Return False if another process has taken it already."""
    query = f"UPDATE posts SET waiting = 0 WHERE {_ONE_POST} AND waiting"
    return db.conn.execute(query, [post.game, post.thread, post.post]).rowcount > 0


def note_unowned(db: Database, post: Seen) -> None:
    """Mark a post whose account is no player's, so that `give_again` can queue it after an `alias` or an `address`."""
    db.conn.execute(f"UPDATE posts SET unowned = 1 WHERE {_ONE_POST}", [post.game, post.thread, post.post])


def give_again(db: Database, game: int, since: int) -> None:
    """Queue the posts of unknown accounts again. A hammer then needs a new check."""
    query = "UPDATE posts SET waiting = 1, unowned = 0 WHERE game = ? AND at >= ? AND unowned AND present"
    if db.execute(query, [game, since]).rowcount:
        db.execute("UPDATE topics SET checked = 0 WHERE game = ?", [game])


def has_news(db: Database, now: float) -> bool:
    """Whether a post waits for its game, or a forum has just been looked at. Either may let a day end."""
    query = """SELECT 1 FROM games JOIN topics ON (topics.game, url) = (games.id, thread)
        WHERE thread != '' AND NOT over AND tried >= ?"""
    return next_waiting(db, math.inf) is not None or db.execute(query, [int(now)]).fetchone() is not None
