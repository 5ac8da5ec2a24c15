"""The bot's own posts, in a pass: hand them to Discourse, or to the host, and notice those that a list has lost."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlite_utils import Database

from mailbot.channels.bulletins import ROUND_TRIP, hand_to_the_host, report_lost
from mailbot.errors import ForumTrouble
from mailbot.files.config import Config
from mailbot.hosting.handle import report
from mailbot.model.notes import Note
from mailbot.store import bulletins, threads
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import mark
from mailbot.store.journal import Work
from mailbot.worker.outages import LASTING
from mailbot.worker.work import Working

log = logging.getLogger(__name__)
_BETWEEN_TRIES = 60  # seconds, by when a post that was on its way has arrived
_STILL_LIMITED = "The forum still limits how often that account may post."


@dataclass
class Poster:
    db: Database
    config: Config
    clock: Callable[[], float]
    working: Working
    soonest: float = math.inf  # the next try

    def post(self, stopping: Callable[[], bool]) -> None:
        """Each game's posts in their order."""
        held = set[int]()
        for post in bulletins.for_forums(self.db):
            if post.game in held or stopping() or not self._post(post):
                held.add(post.game)
        for post in bulletins.not_back(self.db, (mark(self.db, "read") or 0) - ROUND_TRIP):
            with self.working(Work("bot", self.clock())) as mailer:
                report_lost(mailer, post)

    def _post(self, post: Outgoing) -> bool:
        """Says whether it is settled."""
        from mailbot.channels.forum.replies import hand_over

        now, topic = self.clock(), threads.topic(self.db, post.game, post.venue.url)
        too_long = LASTING * self.config.patience
        if topic.rest - now > too_long:
            return self._give_up(post, topic.trouble)
        limit = topic.post_after if post.closed is None else 0
        if limit - now > too_long:
            return self._give_up(post, _STILL_LIMITED)
        if (due := max(topic.rest, limit, min(post.retry, now + _BETWEEN_TRIES))) > now:
            self.soonest = min(self.soonest, due)
            return False
        try:
            hand_over(self.db, post, self.config, self.clock)
        except ForumTrouble as trouble:
            log.warning("%s", trouble)
            if trouble.wait:  # the looks go on, since the forum will say so if it limits those as well
                threads.save(self.db, replace(topic, post_after=math.ceil(self.clock() + trouble.wait)))
            if not trouble.passing or trouble.wait > too_long or (post.retry and now - post.queued >= too_long):
                return self._give_up(post, str(trouble))
            bulletins.put_off(self.db, post, self.clock() + min(trouble.wait or _BETWEEN_TRIES, _BETWEEN_TRIES))
            return False
        return True

    def _give_up(self, post: Outgoing, cause: str) -> bool:
        with self.working(Work("bot", self.clock())) as mailer:
            bulletins.close(self.db, post.token)
            if post.closed is None:
                hand_to_the_host(mailer, post, cause)
            else:
                note = Note("topic_stuck", "close" if post.closed else "open", cause)
                report(mailer.unit, mailer.unit.game(post.game), note, urgent=True)
        return True
