"""Keep a topic locked from the hammer, or else from dusk, until the next day has been posted."""

import logging
import math
from collections.abc import Iterable
from dataclasses import replace

from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.publication import BETWEEN_TRIES, can_post, writable
from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.errors import ForumTrouble
from mailbot.hosting.handle import report
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.model.values import Venue
from mailbot.store import bulletins, games, threads
from mailbot.store.threads import Topic

log = logging.getLogger(__name__)


def is_closed(game: Game) -> bool:
    """Whether nobody may post just now. This rests on public facts alone."""
    when, timer = game.state.phase.when, game.timer
    has_ended = game.book.hammered or timer.held if when == "day" else when == "twilight" and timer.previous_acted
    return game.running and bool(when == "night" or has_ended)


class Locks:
    """The store says how the bot last left each topic, so a crash at worst makes it ask for the same again."""

    def __init__(self, hub: Hub, member: Membership | None) -> None:
        self.hub, self.member = hub, member
        self._failed: dict[int, tuple[float, float]] = {}  # by game: since when, and when to try again
        self._awaiting: set[int] = set()  # the games whose topics are opened once their posts have left

    def due(self) -> float:
        is_posted = self._awaiting and self._awaiting - self._posting()
        return 0 if is_posted else min((retry for _, retry in self._failed.values()), default=math.inf)

    def _posting(self) -> set[int]:
        return {own.game for own in bulletins.for_forums(self.hub.db) if own.about in ("opening", "result", "deadline")}

    def tend(self, running: Iterable[Game]) -> None:
        db, found = self.hub.db, {game.id: game for game in running}
        for topic in threads.ever_locked(db):
            if topic.game not in found:
                found[topic.game] = games.load(db, topic.game)
            game = found[topic.game]
            if not game.thread or game.thread.url != topic.url:  # the game has left it
                threads.save(db, replace(topic, locked=""))
        posting = self._posting()
        failed, self._failed, self._awaiting = self._failed, {}, set()
        for game in found.values():
            if not (venue := game.thread) or not venue.url or (self.member and self.member.holds_up(game.id)):
                continue
            topic, wanted = threads.topic(db, game.id, venue.url), self._locks(venue) and is_closed(game)
            is_so = topic.locked in ("yes", "unable") if wanted else not topic.locked
            if not (is_so or wanted) and game.id in posting:
                self._awaiting.add(game.id)
                continue
            since, retry = failed.get(game.id, (self.hub.clock(), 0))
            if not is_so and max(retry, topic.rest) > self.hub.clock():
                self._failed[game.id] = since, max(retry, topic.rest)
            elif not is_so and not self.hub.stopping:
                self._set(game, venue, topic, since, locked=wanted)

    def _locks(self, venue: Venue) -> bool:
        by_default = venue.close_at_night is None and self.member and self.member.login.posts_in(venue)
        return bool(by_default or (venue.close_at_night and can_post(self.member, venue)))

    def _set(self, game: Game, venue: Venue, topic: Topic, since: float, *, locked: bool) -> None:
        hub, done, cause = self.hub, False, ""
        try:
            if locked or (topic.locked != "unable" and self._locks(venue)):
                with writable(hub, self.member, venue) as own:
                    if done := bool(venue.close_at_night or topic.locked == "yes" or own.rights().may_close):
                        own.set_closed(locked)
        except ForumTrouble as trouble:
            log.warning("%s: %s", game.name, trouble)
            if trouble.passing and hub.clock() - since < LASTING * hub.config.patience:
                self._failed[game.id] = since, hub.clock() + max(trouble.wait, BETWEEN_TRIES)
                return
            done, cause = False, str(trouble)
        with hub.unit() as unit:
            threads.save(hub.db, replace(topic, locked=("yes" if done else "unable") if locked else ""))
            if cause:
                report(unit, unit.game(game.id), Note("topic_stuck", "close" if locked else "open", cause), urgent=True)
