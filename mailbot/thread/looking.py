"""One look at a game's forum: when it is due, and what it stores. A post is given to its game later, in its turn."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from sqlite_utils import Database

from mailbot.hosting.hammer import awaits_forum, has_majority
from mailbot.model.commands import Mark
from mailbot.model.errors import ForumTrouble
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store import threads
from mailbot.store.threads import Seen, Topic
from mailbot.thread.forum.pages import Page
from mailbot.thread.posts import by_handle, handle_of, read_post

_LONGEST_LOOK = 60  # seconds, after which the next pass goes on with it
_BETWEEN_TRIES = 60  # while something waits for a forum that has only just failed
_GRACE = 120  # a look that is no later than this after a deadline is the look at that deadline
_LONGEST_TEXT = 100_000


def closes_at(game: Game) -> float:
    """From when on a post is too late for the open phase."""
    return game.timer.closed or (game.timer.deadline if game.ticking else math.inf)


def waits_for_a_hammer(game: Game) -> bool:
    return awaits_forum(game) and not game.book.hammered and has_majority(game)


def known_until(game: Game, topic: Topic) -> int:
    """Up to when it is certain what has been posted."""
    return min(topic.read, topic.doubt - 1) if topic.doubt == closes_at(game) else topic.read


def next_look(game: Game, venue: Venue, topic: Topic, now: float) -> float:
    needed = closes_at(game) - bool(game.timer.closed)
    if waits_for_a_hammer(game) and topic.read < game.timer.latest_entry:
        needed = game.timer.latest_entry
    if topic.tried > now:  # the clock has jumped back
        return now
    usual = topic.tried + venue.look_every
    if topic.failing:
        is_lasting = topic.told and topic.tried >= needed
        return max(topic.rest, usual if is_lasting else min(usual, max(needed, topic.tried + _BETWEEN_TRIES)))
    if topic.read < topic.tried:  # the last did not come to the end
        return max(topic.rest, topic.tried + 1)
    return max(topic.rest, min(usual, needed if topic.read < needed else math.inf))


def pages_since(db: Database, venue: Venue, topic: Topic, clock: Callable[[], float]) -> Iterator[Page]:
    """The topic's trail follows each page, and `read` the last, so the caller saves it with each and at the end."""
    from mailbot.thread.forum.walk import MOST_PAGES, walk  # slow to import, and most games have no forum
    from mailbot.thread.forum.web import Site

    def is_known(page: Page) -> bool:
        return bool(threads.seen(db, topic.game, topic.url, (post.id for post in page.posts)))

    began = time.monotonic()
    with closing(Site(venue, clock)) as site:
        for count, (page, trail) in enumerate(walk(site, topic.trail.split(), is_known), 1):
            topic.trail = " ".join(trail)
            yield page
            if page.next and count > 1 and (count >= MOST_PAGES or time.monotonic() - began > _LONGEST_LOOK):
                return
    topic.read = topic.tried


def note_trouble(topic: Topic, trouble: ForumTrouble | None, now: float) -> None:
    if trouble is None:
        topic.failing, topic.trouble, topic.told = 0, "", False
    else:
        topic.failing, topic.trouble = topic.failing or int(now), str(trouble)
        topic.rest = math.ceil(now + trouble.wait) if trouble.wait else topic.rest


def keep(db: Database, game: Game, topic: Topic, page: Page, now: float, found: int) -> Iterator[tuple[Note, bool]]:
    """Store a page's new posts, as of `found` where it shows no time. Each note comes with whether it is urgent."""
    known, timer = threads.seen(db, game.id, topic.url, (post.id for post in page.posts)), game.timer
    players, oldest = by_handle(game.players, game.aliases), timer.previous_opened or timer.opened
    for post in page.posts:
        text, old, name = post.marked[-_LONGEST_TEXT:], known.get(post.id), players.get(handle_of(post.author))
        if old is None:
            at = min(post.at, int(now)) if post.at is not None else _guessed_time(game, topic, found)
            new = Seen(game.id, topic.url, post.id, post.author, at, text, post.link, post.edited)
            is_news = not threads.is_a_copy(db, new)
            threads.add(db, new, waiting=is_news and at >= oldest)
            if is_news and name and post.at is None and (note := _doubt_about(game, topic, name, new)):
                yield note, True
        elif name and old.text != text and old.at >= oldest and threads.note_edit(db, old, text):
            then, since = ([v.target for v in read_post(game, name, own, Mark(0)).votes] for own in (old.text, text))
            yield Note("vote_edited" if then != since else "post_edited", name, post.link or post.id), then != since


def _guessed_time(game: Game, topic: Topic, found: int) -> int:
    if not topic.read:  # it was there at the first look, so it may be of any age
        return 0
    closing = closes_at(game)
    return int(closing - 1 if topic.read < closing <= found <= closing + _GRACE else found)


def _doubt_about(game: Game, topic: Topic, name: str, post: Seen) -> Note | None:
    """Of a vote with no time, if nobody was looking when the day opened or ended. The latter holds the day."""
    timer, phase = game.timer, game.state.phase
    is_open = phase.is_day and timer.closed is None and not game.book.hammered and topic.doubt != timer.deadline
    missed_the_end = topic.read < timer.deadline < topic.tried - _GRACE and timer.is_closed_at(topic.tried)
    missed_the_start = not topic.read and topic.tried > timer.opened + _GRACE
    if not (is_open and (missed_the_end or missed_the_start) and read_post(game, name, post.text, Mark(0)).votes):
        return None
    if not missed_the_end:
        return Note("undated_start", str(phase), topic.url)
    topic.doubt = timer.deadline
    return Note("undated_end", str(phase), post.link or post.post)
