"""The forums' part of a pass: look at each forum, and give its posts to its game in their turn."""

import logging
import math
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from sqlite_utils import Database

from mailbot.files.config import Config
from mailbot.hosting.hammer import awaits_forum
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, ThreadRead
from mailbot.model.errors import ForumTrouble, is_the_disks, log_fault
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.runtime.outages import LASTING
from mailbot.runtime.work import Working
from mailbot.store import games, notes, threads
from mailbot.store.journal import Work
from mailbot.store.threads import Seen, Topic
from mailbot.thread import looking
from mailbot.thread.posts import give_forum_post

log = logging.getLogger(__name__)


@dataclass
class Forums:
    db: Database
    config: Config
    clock: Callable[[], float]
    working: Working
    waiting: deque[Seen] = field(default_factory=deque)  # the posts that have been read and not given, oldest first
    soonest: float = math.inf  # the next look
    _topics: dict[int, Topic] = field(default_factory=dict)  # of the games in play
    _looked: set[tuple[int, str]] = field(default_factory=set)  # by this process, whose first pass always looks
    _latest: dict[int, float] = field(default_factory=dict)  # the pass that last looked for each game

    def look(self, now: float, stopping: Callable[[], bool]) -> None:
        """At each forum that is due a look."""
        self._topics, self.soonest = {}, math.inf
        for game, topic in self._followed():
            assert game.thread
            self._topics[game.id] = topic
            fresh = (game.id, topic.url) not in self._looked and topic.rest <= now
            if not stopping() and (fresh or looking.next_look(game, game.thread, topic, now) <= now):
                self._looked.add((game.id, topic.url))
                self._look_at(game, game.thread, topic, now, stopping, int(now))
            self.soonest = min(self.soonest, looking.next_look(game, game.thread, topic, now))
        self.waiting = deque(threads.waiting(self.db))

    def look_before(self, senders: Collection[str], arrived: int, now: float, stopping: Callable[[], bool]) -> None:
        """A mail by day may do what cannot be undone, so what was posted before it goes first."""
        for game_id, topic in self._topics.items():
            if topic.read <= arrived and self._latest.get(game_id) != now:
                game = games.load(self.db, game_id)
                if any(game.desk_of(sender) or game.person_at(sender) for sender in senders):
                    self._look_out_of_turn(game, topic, now, stopping, arrived)

    def before_the_desk(self) -> None:
        """The same for the command line. No hammer falls here, since an unvote may lie in the inbox."""
        for game, topic in self._followed():
            self._look_out_of_turn(game, topic, now := self.clock(), lambda: False, int(now))
            for post in threads.waiting(self.db):
                if post.game == game.id and post.at < looking.closes_at(game):
                    self.take(post, judge=False)

    def _look_out_of_turn(self, game: Game, topic: Topic, now: float, stopping: Callable[[], bool], at: int) -> None:
        if game.thread and game.thread.url == topic.url and game.state.phase.is_day and not topic.failing:
            self._look_at(game, game.thread, topic, now, stopping, at)
            self.waiting = deque(threads.waiting(self.db))

    def _followed(self) -> Iterator[tuple[Game, Topic]]:
        for address, game_id in threads.followed(self.db).items():
            if "://" in address and (game := games.load(self.db, game_id)).running:
                yield game, threads.topic(self.db, game_id, address)

    def _look_at(
        self, game: Game, venue: Venue, topic: Topic, now: float, stopping: Callable[[], bool], found: int
    ) -> None:
        topic.tried, self._latest[game.id], trouble = int(now), now, None
        try:
            for page in looking.pages_since(self.db, venue, topic, self.clock):
                with self.working(Work("bot", self.clock())) as mailer:
                    for note, urgent in looking.keep(self.db, game, topic, page, self.clock(), found):
                        report(mailer.unit, mailer.unit.game(game.id), note, urgent=urgent)
                    threads.save(self.db, topic)
                if stopping():
                    break
        except ForumTrouble as error:
            log.warning("%s: %s", game.name, trouble := error)
        except Exception as error:  # a fault in one game holds up no other
            if is_the_disks(error):
                raise
            log_fault(f"The forum of game {game.id} could not be read", error)
            stored = threads.topic(self.db, game.id, topic.url)
            topic.trail, topic.doubt = stored.trail, stored.doubt
            trouble = ForumTrouble(f"I could not handle one of its pages ({type(error).__name__}).")
        looking.note_trouble(topic, trouble, self.clock())
        with self.working(Work("bot", self.clock())) as mailer:
            lasts = max(now, topic.rest) - topic.failing >= LASTING * self.config.patience
            if trouble and not topic.told and (lasts or not trouble.passing):
                topic.told = True
                report(mailer.unit, mailer.unit.game(game.id), Note("thread_unread", text=topic.trouble), urgent=True)
            threads.save(self.db, topic)

    def holds(self, post: Seen) -> bool:
        """Whether it came after a deadline that has yet to end the day, or to be put off."""
        timer = games.load(self.db, post.game).timer
        return timer.unread and post.at >= timer.deadline

    def take(self, post: Seen, *, judge: bool = True) -> None:
        try:
            with self.working(Work("bot", self.clock())) as mailer:
                if threads.settle(self.db, post):
                    give_forum_post(mailer.unit, mailer.unit.game(post.game), post, judge=judge)
        except Exception as error:
            if is_the_disks(error):
                raise
            log_fault("A post was set aside", error)
            with self.working(Work("bot", self.clock())) as mailer:
                threads.settle(self.db, post)
                note = Note("post_aside", post.author, post.link or post.post)
                report(mailer.unit, mailer.unit.game(post.game), note, urgent=True)

    def vouch(self, unit: Unit, game_id: int, until: float) -> None:
        """Tell a game how far its forum has been read. Its posts up to `until` have been given."""
        topic, game = self._topics.get(game_id), unit.game(game_id)
        if topic and game.thread and game.thread.url == topic.url:
            handle(unit, Actor("bot", game_id), ThreadRead(), int(min(until, looking.known_until(game, topic))))

    def may_close(self, now: float) -> bool:
        """Whether a look of this pass may let a day end."""
        return bool(self.waiting) or any(topic.read == int(now) for topic in self._topics.values())

    def release(self, until: float) -> bool:
        """Vouch to each game whose deadline or hammer waits for that. Says whether any game has a forum."""
        for game_id, topic in self._topics.items():
            game = games.load(self.db, game_id)
            read = min(until, looking.known_until(game, topic))
            timer, entered = game.timer, game.timer.latest_entry
            unjudged = awaits_forum(game) and not game.book.hammered and timer.read < min(entered, read)
            if (
                unjudged
                or (timer.unread and read >= timer.deadline)
                or (entered <= read and looking.waits_for_a_hammer(game))
            ):
                with self.working(Work("bot", self.clock())) as mailer:
                    self.vouch(mailer.unit, game_id, until)
        return bool(self._topics)

    def tell_of_holds(self) -> None:
        for game_id, topic in self._topics.items():
            if topic.failing and (
                (game := games.load(self.db, game_id)).timer.unread or looking.waits_for_a_hammer(game)
            ):
                note = Note("thread_holds", str(game.state.phase), topic.trouble)
                if not any(
                    (own.kind, own.who) == (note.kind, note.who) for own in notes.since_digest(self.db, game)[0]
                ):
                    with self.working(Work("bot", self.clock())) as mailer:
                        report(mailer.unit, mailer.unit.game(game_id), note, urgent=True)
