"""A game's forum topic as a channel. It decides when to read the topic, and hands over its posts in order of time."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from mailbot.channels.forum.locks import Locks
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.posts import edits_in, give_forum_post
from mailbot.channels.forum.publication import publish_by_key, queue_bulletin
from mailbot.channels.forum.schedule import check_needed, closes_at, known_until, needed_until, next_look
from mailbot.channels.forum.signups import take_posts
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Ailment, Arrival, Channel
from mailbot.channels.posts import worded
from mailbot.errors import log_or_raise
from mailbot.files.plan import Plan
from mailbot.hosting.commands.bot import ThreadRead
from mailbot.hosting.hammer import public_majority
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import FORUM, TOPIC, Contact
from mailbot.model.notes import Note
from mailbot.model.notices import Bulletin, Notice
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store import bulletins, games, notes, threads
from mailbot.store.threads import Seen, Topic


class TopicChannel(Channel):
    name, is_private = TOPIC, False

    def __init__(self, hub: Hub, member: Membership | None = None) -> None:
        self.hub, self.member, self._locks = hub, member, Locks(hub, member)
        self._soonest = math.inf  # when the next look, or the next retry of a post, is due
        self._urls: dict[int, str] = {}  # the topic of each game in play
        self._visited: set[tuple[int, str]] = set()  # since this process began; its first pass reads every topic
        self._latest: dict[int, float] = {}  # the time of the pass that last looked for each game
        self._now = 0.0  # when the pass began
        self._waiting: dict[int, Seen] = {}  # by game: the next post, where it cannot be taken yet
        self._looked_again = False

    @contextmanager
    def starting(self, plans: Sequence[Plan]) -> Iterator[None]:
        yield
        if any(plan.file.thread for plan in plans):  # so that the posts already there count as older than the game
            self.look(self.hub.clock())

    def look(self, now: float) -> None:
        self._waiting, self._looked_again = {}, False
        self._look_where_due(now)

    def _look_where_due(self, now: float) -> None:
        self._begin(now)
        self._soonest = math.inf
        for game, venue, topic in self._followed():
            fresh = (game.id, topic.url) not in self._visited and topic.rest <= now
            if not self.hub.stopping and (fresh or next_look(game, venue, topic, now) <= now):
                self._visited.add((game.id, topic.url))
                self._visit(game, topic, int(now))
            self._soonest = min(self._soonest, next_look(game, venue, topic, now))

    def _begin(self, now: float) -> None:
        self._now, self._urls = now, {game: url for url, game in threads.followed(self.hub.db).items() if "://" in url}

    def _followed(self, only: int | None = None) -> Iterator[tuple[Game, Venue, Topic]]:
        for game_id, url in list(self._urls.items()):
            game = games.load(self.hub.db, game_id) if only in (None, game_id) else None
            if game and game.thread and game.thread.url == url and (game.running or self._takes_signups(game)):
                yield game, game.thread, threads.topic(self.hub.db, game_id, url)

    def _takes_signups(self, game: Game) -> bool:
        """Only a member can answer someone who signs up in a topic."""
        return bool(game.signup and game.thread and self.member and self.member.login.is_member_at(game.thread))

    def _visit(self, game: Game, topic: Topic, found: int, *, check: bool = False) -> None:
        from mailbot.channels.forum.looks import visit

        self._latest[game.id] = self._now
        visit(self.hub, self.member, game, topic, self._now, found, check=check)

    def oldest(self) -> Arrival | None:
        self._waiting = {game: post for game, post in self._waiting.items() if self._must_wait(post)}
        while post := threads.next_waiting(self.hub.db, self._now, set(self._waiting)):
            if not self.hub.is_held(post.game):
                return Arrival(post.at, partial(self._take_in_turn, post), game=post.game)
            self._waiting[post.game] = post
        return None

    def _must_wait(self, post: Seen) -> bool:
        """A post made after a deadline waits until that deadline has ended the day, or has been moved."""
        game = games.load(self.hub.db, post.game)
        if not game.state.seats:  # sign-ups wait for the rest of the topic, in which someone may withdraw
            topic = threads.topic(self.hub.db, post.game, post.thread)
            return self.hub.is_held(post.game) or bool(topic.unfinished or topic.failing)
        return self.hub.is_held(post.game) or (game.timer.unread and post.at >= game.timer.deadline)

    def _take_in_turn(self, post: Seen) -> None:
        if self._must_wait(post):
            self._waiting[post.game] = post
        else:
            self._take(post)

    def _take(self, post: Seen) -> None:
        try:
            with self.hub.unit() as unit:
                if threads.settle(unit.db, post):
                    self._apply(unit, post)
        except Exception as error:
            log_or_raise("A post was set aside", error)
            with self.hub.unit() as unit:
                threads.settle(unit.db, post)
                report(unit, unit.game(post.game), Note("post_aside", post.author, post.link or post.post), urgent=True)

    def _apply(self, unit: Unit, post: Seen) -> None:
        game, member = unit.game(post.game), self.member
        if member and post.account and post.author.casefold() == member.login.user.casefold():
            return
        is_a_newcomer = not game.state.seats or not game.anyone_at(Contact(FORUM, post.account))
        if member and is_a_newcomer and self._takes_signups(game):
            own = member.login.user.casefold()
            later = [] if game.state.seats else threads.all_waiting(unit.db, game.id)
            posts = [other for other in later if threads.settle(unit.db, other) and other.author.casefold() != own]
            del unit.games[game.id]  # each sign-up is a unit of its own, which saves the game
            take_posts(member, game.id, [post, *posts])
            if not game.state.seats:
                return
        give_forum_post(unit, unit.game(post.game), post)

    def refresh(self, until: float, arrival: Arrival | None) -> bool:
        if arrival is None and not self._looked_again:  # a message may have made a majority, or moved a thread
            self._looked_again = True
            self._look_where_due(self._now)
            return True
        return bool(arrival and self._look_before(arrival)) or self._check(until, arrival.game if arrival else None)

    def _look_before(self, arrival: Arrival) -> bool:
        """Read a day's new posts before a player's message, which may do what cannot be undone, such as a hammer."""
        unvisited = [game for game in self._urls if arrival.senders and self._latest.get(game) != self._now]
        due = [
            (game, topic)
            for game_id in unvisited
            for game, _, topic in self._followed(game_id)
            if topic.read <= arrival.at and any(map(game.anyone_at, arrival.senders)) and _is_worth_a_look(game, topic)
        ]
        for game, topic in due:
            self._visit(game, topic, arrival.at)
        return bool(due)

    def _check(self, until: float, only: int | None) -> bool:
        """Read all of a day's pages again, if the day may end by `until`. Return whether any were read."""
        due = [
            (game, venue, topic)
            for game, venue, topic in self._followed(only)
            if check_needed(game, topic) <= min(until, topic.read) and not self.hub.is_held(game.id)
            if not (topic.failing or topic.checking or topic.unfinished or topic.rest > self._now or self.hub.stopping)
        ]
        for game, venue, topic in due:
            self._visit(game, topic, int(self._now), check=True)
            self._soonest = min(self._soonest, next_look(game, venue, topic, self._now))
        return bool(due)

    def before_shell(self) -> None:
        """Apply the new posts. No hammer falls here, since an unvote may lie unread on another channel."""
        self._begin(self.hub.clock())
        for game, _, topic in self._followed():
            if _is_worth_a_look(game, topic):
                self._visit(game, topic, int(self._now))
        too_late = set[int]()
        while post := threads.next_waiting(self.hub.db, math.inf, too_late):
            if post.at < closes_at(games.load(self.hub.db, post.game)):
                self._take(post)
            else:
                too_late.add(post.game)

    def vouch(self, unit: Unit, game: int, until: float) -> None:
        """The caller has already applied the game's posts up to `until`."""
        own = unit.game(game)
        if own.thread and own.thread.url == self._urls.get(game):
            topic = threads.topic(unit.db, game, own.thread.url)
            read = int(min(until, known_until(own, topic)))
            may_end = own.state.phase.is_day and needed_until(own) <= read
            edits = edits_in(unit.db, own, topic) if may_end else ()
            handle(unit, Actor("bot", game), ThreadRead(edits, int(min(until, topic.read))), read)

    def release(self, until: float, arrival: Arrival | None) -> bool:
        if arrival and arrival.game is None:  # this message may close the day, which must not skip the posts that wait
            self._waiting = {}
        due = []
        for game, _, topic in self._followed(arrival.game if arrival else None):
            timer, read = game.timer, min(until, known_until(game, topic))
            waits = 0 < timer.majority <= read or (timer.unread and not timer.disputed and read >= timer.deadline)
            if waits and not self.hub.is_held(game.id):
                due.append(game.id)
        for game_id in due:
            with self.hub.unit() as unit:
                self.vouch(unit, game_id, until)
        return bool(due)

    def may_close(self, game: int) -> bool:
        """A day that the host has closed waits for its pages, unless the forum has been failing for a while."""
        for own, _, topic in self._followed(game):
            if own.state.verdict is not None or check_needed(own, topic) > self._now:
                continue
            is_known = topic.told or own.timer.unread or own.timer.majority  # the host has heard that it fails
            if not topic.failing or not (is_known or self._now - topic.failing >= self.hub.config.patience):
                return False
            if not is_known:
                self._tell_host(game, Note("closed_unread", str(own.state.phase), topic.trouble))
        return True

    def _tell_host(self, game: int, note: Note) -> None:
        with self.hub.unit() as unit:
            report(unit, unit.game(game), note, urgent=True)

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> int:
        assert isinstance(notice.news, Bulletin)
        queue_bulletin(self.hub, self.member, unit, worded(self.hub, unit, notice, number), notice.news)
        return number

    def withdraw(self, item: int) -> bool:
        return bulletins.withdraw(self.hub.db, item)

    def send(self) -> None:
        followed = list(self._followed())
        self._tell_of_held_days(followed)
        self._locks.tend(game for game, _, _ in followed)
        self._soonest = min(self._soonest, publish_by_key(self.hub, self.member))
        if self._locks.due() <= self.hub.clock():
            self._locks.tend(game for game, _, _ in followed)

    def _tell_of_held_days(self, followed: Sequence[tuple[Game, Venue, Topic]]) -> None:
        for game, _, topic in followed:
            if topic.failing and not game.timer.disputed and (game.timer.unread or game.timer.majority):
                # A host who plays must not learn of a majority that only a secret weight makes.
                public = game.timer.unread or public_majority(self.hub.db, game, game.book) is not None
                note = Note("thread_holds", str(game.state.phase), topic.trouble, public=public)
                told = notes.since_digest(self.hub.db, game)[0]
                if not any((own.kind, own.who) == (note.kind, note.who) and own.public >= public for own in told):
                    self._tell_host(game.id, note)

    def ailments(self) -> Iterator[Ailment]:
        db, now = self.hub.db, self.hub.clock()
        for address, game_id in threads.followed(db).items():
            topic, game = threads.topic(db, game_id, address), games.load(db, game_id)
            if topic.failing and (topic.told or now - topic.failing > self.hub.config.patience or game.timer.unread):
                yield Ailment("forum", int(now - topic.failing) // 60, game.name, cause=topic.trouble)
            elif game.timer.disputed and (game.timer.unread or not game.host_plays):
                yield Ailment("disputed", name=game.name)
            elif game.timer.unread and topic.doubt == game.timer.deadline:
                yield Ailment("undated", int(now - topic.doubt) // 60, game.name)
            if topic.unposted:
                yield Ailment("unposted", name=game.name, cause=topic.unposted)

    def due(self) -> float:
        return min(self._soonest, self._locks.due())


def _is_worth_a_look(game: Game, topic: Topic) -> bool:
    return game.state.phase.is_day and not topic.failing
