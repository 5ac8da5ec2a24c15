"""Read a forum's pages, store their posts, and tell the host if that fails. The posts reach the game later."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from sqlite_utils import Database

from mailbot.channels.forum.membership import Membership, site_of
from mailbot.channels.forum.posts import edits_in
from mailbot.channels.forum.schedule import check_needed, closes_at, needed_until
from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.pages import Page, Post
from mailbot.channels.forum.topic.walk import KEPT, MOST_PAGES, Memory, walk
from mailbot.channels.forum.topic.web import Site
from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.channels.posts import read_post
from mailbot.errors import ForumTrouble, log_or_raise
from mailbot.hosting.accounts import Accounts
from mailbot.hosting.handle import report
from mailbot.model.contacts import Account
from mailbot.model.notes import Note
from mailbot.model.readings import PostRef
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store import links, members, threads
from mailbot.store.threads import Seen, Topic

_LONGEST_LOOK = 60  # seconds; the next pass continues a look that takes longer
_GRACE = 120  # seconds after a deadline within which a look still counts as made at that deadline
_LONGEST_TEXT = 100_000

Finding = tuple[Note, bool]  # a note for the host, and whether it is urgent


@dataclass
class Look(Memory):
    db: Database
    game: Game
    topic: Topic
    found: int  # the time of a new post, where the forum shows none
    forum: str = ""  # the site's name in the database, if the bot is a member there
    _made: int = 0  # when the oldest page so far was generated; a cache may serve an old one

    @property
    def oldest(self) -> int:
        """The time before which a post is of no use to the game."""
        timer = self.game.timer
        return min(timer.previous_opened or timer.opened, timer.first_opened)

    def _known(self, posts: Sequence[Post]) -> dict[str, Seen]:
        return threads.seen(self.db, self.game.id, self.topic.url, (post.id for post in posts))

    def has_any(self, posts: Sequence[Post]) -> bool:
        return bool(self._known(posts))

    def reaches(self, posts: Sequence[Post]) -> bool:
        placed = [post for post in posts if not post.pinned and post.id != self.topic.first]
        is_old = any(post.at is not None and post.at < self.oldest for post in placed) and not self.topic.read
        return is_old or any(seen.present for seen in self._known(placed).values())

    def begin_check(self, now: int) -> None:
        """Go back to where the day began. Each of the day's posts is marked as missing until it is seen again."""
        topic, opened = self.topic, self.game.timer.first_opened
        topic.trail = " ".join(threads.pages_before(self.db, topic, opened, KEPT))
        topic.checking, topic.shifted, topic.unfinished = now, 0, True
        threads.doubt_since(self.db, topic, opened)

    def pages(self, open_site: Callable[[Venue], Site]) -> Iterator[Page]:
        """Fetch the pages, and update the topic's progress. The caller saves the topic after each, and at the end."""
        topic, began, needed = self.topic, time.monotonic(), check_needed(self.game, self.topic)
        assert self.game.thread
        topic.unfinished = True
        with closing(open_site(self.game.thread)) as site:
            for count, (page, trail) in enumerate(walk(site, topic.trail.split(), self), 1):
                made = self._made = int(min(site.oldest, topic.tried))
                if topic.checking and made < needed <= topic.checking:  # a cache has answered, so try again later
                    topic.unfinished = False
                    return
                topic.trail, topic.checking = " ".join(trail), min(topic.checking, made)
                yield page
                if page.next and count > 1 and (count >= MOST_PAGES or time.monotonic() - began > _LONGEST_LOOK):
                    return
            made = int(min(site.oldest, topic.tried))
        topic.read, topic.unfinished = min(max(topic.read, made), topic.tried), False
        if topic.checking and not made < needed <= topic.checking:
            topic.checked, topic.checking = min(topic.checking, made), 0

    def keep(self, page: Page, now: float) -> Iterator[Finding]:
        """Store a page's new posts, and compare the others with what is stored."""
        if not self.topic.read:
            threads.take_over(self.db, self.topic, [(own.id, own.link) for own in page.posts])
        topic, known, accounts = self.topic, self._known(page.posts), Accounts.in_game(self.game)
        posts = page.posts[::-1] if page.newest_first else page.posts
        topic.engine = page.engine
        topic.first = topic.first or (posts[0].id if posts else "")
        last_known = max((place for place, post in enumerate(posts) if post.id in known and not post.pinned), default=0)
        for place, post in enumerate(posts):
            old = known.get(post.id)
            contact = old.account if old else self._contact_of(post)
            name = accounts.owner(post.author, contact)
            if old is None:
                yield from self._add(post, contact, self._page_of(post, page), name, now, is_between=place < last_known)
            elif topic.checking or self._made >= topic.read:  # in a cached older copy, a different text is no edit
                self._note_place(old, self._page_of(post, page))
                yield from self._compare(old, post, name)

    def _contact_of(self, post: Post) -> str:
        if self.forum and post.account > 0:
            return members.meet(self.db, self.forum, Account(post.account, post.author))
        return threads.UNKNOWN if self.forum else ""

    def _page_of(self, post: Post, page: Page) -> str:
        """The page from which a walk would find this post again."""
        if page.engine == discourse.NAME:
            return post.id
        return "" if post.pinned or post.id == self.topic.first else self.topic.trail.rpartition(" ")[2]

    def _note_place(self, old: Seen, place: str) -> None:
        if old.page and place and old.page != place and not self.topic.checking:
            self.topic.shifted = self._made
        if old.page != place or not old.present:
            threads.note_present(self.db, old, place)

    def _add(
        self, post: Post, contact: str, place: str, name: str | None, now: float, *, is_between: bool
    ) -> Iterator[Finding]:
        game, topic = self.game, self.topic
        later = threads.following(self.db, topic, post.id) if post.at is None and (is_between or topic.checking) else []
        if post.at is not None:
            at = min(post.at, int(now))
        elif later:  # it was approved late, and is no newer than the post after it
            is_tied = any(own.author == post.author and own.at == later[0].at for own in later)
            at = later[0].at - 1 if is_tied else later[0].at  # so that its author's later vote stands
        else:
            at = self._guessed_time()
        text = post.marked[-_LONGEST_TEXT:]
        new = Seen(game.id, topic.url, post.id, post.author, at, text, post.link, post.edited, place, account=contact)
        is_news = not threads.is_a_copy(self.db, new)
        links.cancel_shown(self.db, text)
        threads.add(self.db, new, waiting=is_news and at >= self.oldest)
        if is_news and name and post.at is None and not later and (note := self._undated_vote_note(name, new)):
            yield note, True

    def _compare(self, old: Seen, post: Post, name: str | None) -> Iterator[Finding]:
        text = post.marked[-_LONGEST_TEXT:]
        if old.text == text or old.at < self.oldest:
            return
        then, since = (_votes_in(self.game, name or post.author, own) for own in (old.text, text))
        is_noted = threads.note_edit(self.db, old, text, changes_its_vote=bool(name) and then != since)
        if is_noted and name and (post.edited or then != since):
            yield Note("vote_edited" if then != since else "post_edited", name, post.link or post.id), then != since

    def _guessed_time(self) -> int:
        if not self.topic.read:  # it was there at the first look, so it may be of any age
            return 0
        closing = closes_at(self.game)
        return int(closing - 1 if self.topic.read < closing <= self.found <= closing + _GRACE else self.found)

    def _undated_vote_note(self, name: str, post: Seen) -> Note | None:
        """Warn of an undated vote if no look was made when the day opened or ended. The latter also holds the day."""
        game, topic, timer, phase = self.game, self.topic, self.game.timer, self.game.state.phase
        is_open = phase.is_day and timer.closed is None and not game.book.hammered and topic.doubt != timer.deadline
        missed_the_end = topic.read < timer.deadline < topic.tried - _GRACE and timer.is_closed_at(topic.tried)
        missed_the_start = not topic.read and topic.tried > timer.opened + _GRACE
        if not (is_open and (missed_the_end or missed_the_start) and _votes_in(game, name, post.text)):
            return None
        if not missed_the_end:
            return Note("undated_start", str(phase), topic.url)
        topic.doubt = timer.deadline
        return Note("undated_end", str(phase), post.link or post.post)


def _votes_in(game: Game, name: str, text: str) -> list[str | None]:
    return [vote.target for vote in read_post(game, name, text, PostRef(0)).votes[-1:]]


log = logging.getLogger(__name__)
_BETWEEN_PROBES = 3600  # seconds
_STALE = (
    "Its pages are {minutes} minutes behind my clock. Either a cache keeps them, which the forum's admin can switch "
    "off for mailbot, or the forum's clock or mine is wrong."
)


def visit(
    hub: Hub, member: Membership | None, game: Game, topic: Topic, now: float, found: int, *, check: bool
) -> None:
    """Store a topic's new posts; with `check`, read the whole day again. An undated post gets the time `found`."""
    assert game.thread
    forum = member.login.site if member and member.login.is_member_at(game.thread) else ""
    has_login = bool(forum or game.thread.cookie_file or game.thread.api_key_file)
    if forum and hub.config.web:
        _probe_as_a_guest(hub, game.thread, topic, int(now))
    elif has_login:
        topic.open_to_guests, topic.probed = False, 0
    look, trouble = Look(hub.db, game, topic, found, forum), None
    topic.tried = int(now)
    if check:
        with hub.unit():
            look.begin_check(int(now))
            threads.save(hub.db, topic)
    was_checking = bool(topic.checking)
    try:
        for page in look.pages(partial(site_of, hub, member)):
            if not has_login and page.posts:
                topic.open_to_guests, topic.probed = True, 0
            with hub.unit() as unit:
                for note, urgent in look.keep(page, hub.clock()):
                    report(unit, unit.game(game.id), note, urgent=urgent)
                threads.save(hub.db, topic)
            if hub.stopping:
                break
        trouble = _staleness(game, topic, now, hub.config.patience)
    except ForumTrouble as error:
        log.warning("%s: %s", game.name, error)
        trouble = error
    except Exception as error:  # a fault in one game holds up no other
        log_or_raise(f"The forum of game {game.id} could not be read", error)
        stored = threads.topic(hub.db, game.id, topic.url)
        topic.trail, topic.doubt = stored.trail, stored.doubt
        trouble = ForumTrouble(f"I could not handle one of its pages ({type(error).__name__}).")
    if trouble is None:
        topic.failing, topic.trouble, topic.told = 0, "", False
    else:
        topic.failing, topic.trouble = topic.failing or int(hub.clock()), str(trouble)
        topic.rest = math.ceil(hub.clock() + trouble.wait) if trouble.wait else topic.rest
    with hub.unit() as unit:
        lasts = max(now, topic.rest) - topic.failing >= LASTING * hub.config.patience
        if trouble and not topic.told and (lasts or not trouble.passing):
            topic.told = True
            report(unit, unit.game(game.id), Note("thread_unread", text=topic.trouble), urgent=True)
        edits = edits_in(hub.db, game, topic) if was_checking and not topic.checking else ()
        for edit in edits:
            if edit.deleted:  # if the day is about to end, the digest or a dispute will tell of it
                note = Note("vote_deleted", edit.name, edit.mark.place)
                report(unit, unit.game(game.id), note, urgent=needed_until(game) > now)
        threads.save(hub.db, topic)


def _probe_as_a_guest(hub: Hub, venue: Venue, topic: Topic, now: int) -> None:
    """Find out now and then whether the public page may show, by default, a topic that the bot reads as a member."""
    if abs(now - topic.probed) < _BETWEEN_PROBES:
        return
    was_open, topic.open_to_guests, topic.probed = topic.open_to_guests and bool(topic.probed), False, now
    try:
        with closing(Site(replace(venue, cookie_file="", api_key_file=""), hub.clock)) as site:
            topic.open_to_guests = bool(next(walk(site))[0].posts)
    except ForumTrouble as trouble:
        topic.open_to_guests = was_open and trouble.passing
    except Exception as error:
        log_or_raise("A topic could not be read as a guest", error)


def _staleness(game: Game, topic: Topic, now: float, patience: int) -> ForumTrouble | None:
    """A cached page may lack a vote, so the day waits for a newer one. Report it as trouble if that lasts."""
    needed = needed_until(game)
    is_behind = not topic.unfinished and (topic.read < needed or topic.checking)
    if not is_behind or not game.state.phase.is_day or now - needed < patience:
        return None
    return ForumTrouble(_STALE.format(minutes=int(now - min(topic.read, needed)) // 60), passing=True)
