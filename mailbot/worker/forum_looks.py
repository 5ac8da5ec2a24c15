"""The forums' part of a pass: look at each forum, and give its posts to its game in their turn."""

import logging
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from sqlite_utils import Database

from mailbot.channels.forum.schedule import check_needed, closes_at, known_until, needed_until, next_look
from mailbot.channels.posts import give_forum_post
from mailbot.errors import ForumTrouble, is_the_disks, log_fault
from mailbot.files.config import Config
from mailbot.hosting.hammer import public_majority
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, ThreadRead
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import games, notes, threads
from mailbot.store.journal import Work
from mailbot.store.threads import Seen, Topic
from mailbot.worker.outages import LASTING
from mailbot.worker.work import Working

log = logging.getLogger(__name__)
_STALE = (
    "Its pages are {minutes} minutes behind my clock. Either a cache keeps them, which the forum's admin can switch "
    "off for mailbot, or the forum's clock or mine is wrong."
)


@dataclass
class Forums:
    db: Database
    config: Config
    clock: Callable[[], float]
    working: Working
    stopping: Callable[[], bool]
    soonest: float = math.inf  # the next look
    _urls: dict[int, str] = field(default_factory=dict)  # of the games in play
    _looked: set[tuple[int, str]] = field(default_factory=set)  # by this process, whose first pass always looks
    _latest: dict[int, float] = field(default_factory=dict)  # the pass that last looked for each game
    _now: float = 0  # when the pass began

    def look(self, now: float) -> None:
        """At each forum that is due a look."""
        self._begin(now)
        self.soonest = math.inf
        for game, topic in self._followed():
            assert game.thread
            fresh = (game.id, topic.url) not in self._looked and topic.rest <= now
            if not self.stopping() and (fresh or next_look(game, game.thread, topic, now) <= now):
                self._looked.add((game.id, topic.url))
                self._look_at(game, topic, int(now))
            self.soonest = min(self.soonest, next_look(game, game.thread, topic, now))

    def look_before(self, senders: Collection[str], arrived: int) -> None:
        """A mail by day may do what cannot be undone, so what was posted before it goes first."""
        unvisited = [key for key in self._urls if self._latest.get(key) != self._now]
        for game, topic in self._followed(unvisited):
            if topic.read <= arrived and any(game.desk_of(sender) or game.person_at(sender) for sender in senders):
                self._look_out_of_turn(game, topic, arrived)

    def before_the_desk(self) -> None:
        """The same for the command line. No hammer falls here, since an unvote may lie in the inbox."""
        self._begin(self.clock())
        passed = set[int]()
        for game, topic in self._followed():
            self._look_out_of_turn(game, topic, int(self._now))
        while post := threads.next_waiting(self.db, math.inf, passed):
            if post.at < closes_at(games.load(self.db, post.game)):
                self.take(post)
            else:
                passed.add(post.game)

    def check(self, until: float, only: int | None = None) -> bool:
        """Read a day's pages again, if the day may end by this moment. Says whether that was done for any game."""
        due = [
            (game, topic)
            for game, topic in self._followed(None if only is None else [only])
            if check_needed(game, topic) <= min(until, topic.read)
            if not (topic.failing or topic.checking or topic.unfinished or topic.rest > self._now or self.stopping())
        ]
        for game, topic in due:
            self._look_at(game, topic, int(self._now), check=True)
            assert game.thread
            self.soonest = min(self.soonest, next_look(game, game.thread, topic, self._now))
        return bool(due)

    def _begin(self, now: float) -> None:
        self._urls = {key: url for url, key in threads.followed(self.db).items() if "://" in url}
        self._now = now

    def _tell_host(self, game_id: int, note: Note) -> None:
        with self.working(Work("bot", self.clock())) as mailer:
            report(mailer.unit, mailer.unit.game(game_id), note, urgent=True)

    def _look_out_of_turn(self, game: Game, topic: Topic, found: int) -> None:
        if game.state.phase.is_day and not topic.failing:
            self._look_at(game, topic, found)

    def _followed(self, only: Collection[int] | None = None) -> Iterator[tuple[Game, Topic]]:
        for game_id in self._urls if only is None else (key for key in only if key in self._urls):
            game = games.load(self.db, game_id)
            if game.running and game.thread and game.thread.url == self._urls[game_id]:
                yield game, threads.topic(self.db, game_id, game.thread.url)

    def _look_at(self, game: Game, topic: Topic, found: int, *, check: bool = False) -> None:
        from mailbot.channels.forum.looks import Look, edits_in, note_trouble

        look, now, trouble = Look(self.db, game, topic, found), self._now, None
        topic.tried, self._latest[game.id] = int(now), now
        if check:
            with self.working(Work("bot", self.clock())):
                look.begin_check(int(now))
                threads.save(self.db, topic)
        was_checking = bool(topic.checking)
        try:
            for page in look.pages(self.clock, self.config.database):
                with self.working(Work("bot", self.clock())) as mailer:
                    for note, urgent in look.keep(page, self.clock()):
                        report(mailer.unit, mailer.unit.game(game.id), note, urgent=urgent)
                    threads.save(self.db, topic)
                if self.stopping():
                    break
            trouble = self._staleness(game, topic)
        except ForumTrouble as error:
            log.warning("%s: %s", game.name, trouble := error)
        except Exception as error:  # a fault in one game holds up no other
            if is_the_disks(error):
                raise
            log_fault(f"The forum of game {game.id} could not be read", error)
            stored = threads.topic(self.db, game.id, topic.url)
            topic.trail, topic.doubt = stored.trail, stored.doubt
            trouble = ForumTrouble(f"I could not handle one of its pages ({type(error).__name__}).")
        note_trouble(topic, trouble, self.clock())
        with self.working(Work("bot", self.clock())) as mailer:
            lasts = max(now, topic.rest) - topic.failing >= LASTING * self.config.patience
            if trouble and not topic.told and (lasts or not trouble.passing):
                topic.told = True
                report(mailer.unit, mailer.unit.game(game.id), Note("thread_unread", text=topic.trouble), urgent=True)
            for edit in edits_in(self.db, game, topic) if was_checking and not topic.checking else ():
                if edit.deleted:  # if the day is about to end, the digest or a dispute will tell of it
                    note = Note("vote_deleted", edit.name, edit.mark.place)
                    report(mailer.unit, mailer.unit.game(game.id), note, urgent=needed_until(game) > now)
            threads.save(self.db, topic)

    def _staleness(self, game: Game, topic: Topic) -> ForumTrouble | None:
        """Old pages are no proof, so the day waits for newer ones. If that lasts, it is trouble like any other."""
        needed = needed_until(game)
        is_behind = not topic.unfinished and (topic.read < needed or topic.checking)
        if not is_behind or not game.state.phase.is_day or self._now - needed < self.config.patience:
            return None
        return ForumTrouble(_STALE.format(minutes=int(self._now - min(topic.read, needed)) // 60), passing=True)

    def may_end_early(self, game_id: int) -> bool:
        """Whether a day that the host has closed need not wait for its pages any more."""
        for game, topic in self._followed([game_id]):
            if game.state.verdict is not None or check_needed(game, topic) > self._now:
                continue
            is_known = topic.told or game.timer.unread or game.timer.majority  # the host has heard that it fails
            if not topic.failing or not (is_known or self._now - topic.failing >= self.config.patience):
                return False
            if not is_known:
                self._tell_host(game_id, Note("closed_unread", str(game.state.phase), topic.trouble))
        return True

    def holds(self, post: Seen) -> bool:
        """Whether it came after a deadline that has yet to end the day, or to be put off."""
        timer = games.load(self.db, post.game).timer
        return timer.unread and post.at >= timer.deadline

    def take(self, post: Seen) -> None:
        try:
            with self.working(Work("bot", self.clock())) as mailer:
                if threads.settle(self.db, post):
                    give_forum_post(mailer.unit, mailer.unit.game(post.game), post)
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
        game = unit.game(game_id)
        if game.thread and game.thread.url == self._urls.get(game_id):
            from mailbot.channels.forum.looks import edits_in

            topic = threads.topic(self.db, game_id, game.thread.url)
            read = int(min(until, known_until(game, topic)))
            may_end = game.state.phase.is_day and needed_until(game) <= read
            handle(unit, Actor("bot", game_id), ThreadRead(edits_in(self.db, game, topic) if may_end else ()), read)

    def may_close(self) -> bool:
        """Whether a look of this pass may let a day end."""
        return self._now in self._latest.values() or threads.next_waiting(self.db, math.inf) is not None

    def release(self, until: float, only: int | None = None) -> bool:
        """Vouch to each game whose deadline or hammer waits for that. Says whether there was any."""
        due = []
        for game, topic in self._followed(None if only is None else [only]):
            timer, read = game.timer, min(until, known_until(game, topic))
            if 0 < timer.majority <= read or (timer.unread and not timer.disputed and read >= timer.deadline):
                due.append(game.id)
        for game_id in due:
            with self.working(Work("bot", self.clock())) as mailer:
                self.vouch(mailer.unit, game_id, until)
        return bool(due)

    def tell_of_holds(self) -> None:
        for game, topic in self._followed():
            if topic.failing and not game.timer.disputed and (game.timer.unread or game.timer.majority):
                # A host who plays must not learn of a majority that only a secret weight makes.
                public = game.timer.unread or public_majority(self.db, game, game.book) is not None
                note = Note("thread_holds", str(game.state.phase), topic.trouble, public=public)
                told = notes.since_digest(self.db, game)[0]
                if not any((own.kind, own.who) == (note.kind, note.who) and own.public >= public for own in told):
                    self._tell_host(game.id, note)
