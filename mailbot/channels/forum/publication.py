"""The bot's own posts on a forum: they go to Discourse if it has a key for that, and otherwise to the host to paste."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.channels.posts import with_a_token
from mailbot.errors import ForumTrouble
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit, host_notices
from mailbot.model.notes import Note
from mailbot.model.notices import Bulletin, News
from mailbot.render.blocks import markdown
from mailbot.store import bulletins, threads
from mailbot.store.bulletins import Outgoing

_MENTION = re.compile(r"(?<![^\W_])@(?=\w)")
_LONGEST_POST = 30_000  # characters of Markdown; Discourse takes 32,000
log = logging.getLogger(__name__)
_BETWEEN_TRIES = 60  # seconds, by when a post that was on its way has arrived
_STILL_LIMITED = "The forum still limits how often that account may post."


class ToPaste(News, template="to_paste"):
    is_passed_on = True
    title: str
    paste: str
    cause: str = ""  # why the bot has not posted it itself, if it was to


def queue_bulletin(hub: Hub, unit: Unit, post: Outgoing, news: Bulletin) -> None:
    if not post.venue.api_key_file:
        _hand_to_the_host(hub, unit, post)
        return
    text = _MENTION.sub("@\u2060", post.text)  # no escape keeps Discourse from calling that user
    table, posts = news.outlook.table, [replace(post, text=piece) for piece in _short_enough(text)]
    if post.venue.close_at_night and (news.about in ("opening", "result") or news.why == "undone"):
        status = replace(post, text="", closed=table.when == "night" and not table.over)
        posts = [*posts, status] if status.closed else [status, *posts]
    for own in posts:
        bulletins.add(unit.db, with_a_token(own))


def _hand_to_the_host(hub: Hub, unit: Unit, post: Outgoing, cause: str = "") -> None:
    for notice in host_notices(unit.game(post.game), ToPaste(post.subject, post.text, cause), public=True):
        hub.queue(unit, notice)


def _short_enough(text: str) -> Iterator[str]:
    if len(markdown(text)) <= _LONGEST_POST:
        yield text
        return
    half = len(text) // 2
    cut = next((at for gap in ("\n\n", "\n") if (at := text.rfind(gap, 1, half)) > half // 2), half)
    rest = text[cut:].lstrip("\n")
    in_a_quote = text[cut] != "\n" and text[text.rfind("\n", 0, cut) + 1 :].startswith("| ")
    yield from _short_enough(text[:cut])
    yield from _short_enough("| " * in_a_quote + rest)


@dataclass
class Poster:
    hub: Hub
    soonest: float = math.inf  # the next try

    def post(self) -> None:
        """Send each game's posts in their order."""
        held = set[int]()
        for post in bulletins.for_forums(self.hub.db):
            if post.game in held or self.hub.stopping or not self._post(post):
                held.add(post.game)

    def _post(self, post: Outgoing) -> bool:
        """Says whether it is settled."""
        from mailbot.channels.forum.replies import hand_over

        now, topic = self.hub.clock(), threads.topic(self.hub.db, post.game, post.venue.url)
        too_long = LASTING * self.hub.config.patience
        if topic.rest - now > too_long:
            return self._give_up(post, topic.trouble)
        limit = topic.post_after if post.closed is None else 0
        if limit - now > too_long:
            return self._give_up(post, _STILL_LIMITED)
        if (due := max(topic.rest, limit, min(post.retry, now + _BETWEEN_TRIES))) > now:
            self.soonest = min(self.soonest, due)
            return False
        try:
            hand_over(self.hub.db, post, self.hub.config, self.hub.clock)
        except ForumTrouble as trouble:
            log.warning("%s", trouble)
            if trouble.wait:  # the looks go on, since the forum will say so if it limits those as well
                threads.save(self.hub.db, replace(topic, post_after=math.ceil(self.hub.clock() + trouble.wait)))
            if not trouble.passing or trouble.wait > too_long or (post.retry and now - post.queued >= too_long):
                return self._give_up(post, str(trouble))
            bulletins.put_off(self.hub.db, post, self.hub.clock() + min(trouble.wait or _BETWEEN_TRIES, _BETWEEN_TRIES))
            return False
        return True

    def _give_up(self, post: Outgoing, cause: str) -> bool:
        with self.hub.unit() as unit:
            bulletins.close(self.hub.db, post.token)
            if post.closed is None:
                _hand_to_the_host(self.hub, unit, post, cause)
            else:
                note = Note("topic_stuck", "close" if post.closed else "open", cause)
                report(unit, unit.game(post.game), note, urgent=True)
        return True
