"""Publish the bot's posts on a forum: by Discourse's API if there is a key, and otherwise through the host."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.channels.posts import with_a_token
from mailbot.errors import ForumTrouble
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit, host_notices
from mailbot.model.notes import Note
from mailbot.model.notices import Bulletin, News
from mailbot.render.blocks import markdown
from mailbot.render.templates import render
from mailbot.store import bulletins, threads
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import sync

log = logging.getLogger(__name__)
_MENTION = re.compile(r"(?<![^\W_])@(?=\w)")
_LONGEST_POST = 30_000  # characters of Markdown; Discourse takes 32,000
_BETWEEN_TRIES = 60  # seconds, which is long enough for a post that was on its way to have arrived
_STILL_LIMITED = "The forum still limits how often that account may post."


class ToPaste(News, template="to_paste"):
    is_passed_on = True
    title: str
    paste: str
    cause: str = ""  # why the bot could not post it itself, if it tried


def queue_bulletin(hub: Hub, unit: Unit, post: Outgoing, news: Bulletin) -> None:
    if not post.venue.api_key_file:
        _hand_to_the_host(hub, unit, post)
        return
    text = _MENTION.sub("@\u2060", post.text)  # Discourse would notify that user, even with the @ escaped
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
    yield from _short_enough(f"| {rest}" if in_a_quote else rest)


def publish(hub: Hub) -> float:
    """Send each game's queued posts in order. Return the time of the next retry."""
    retries: dict[int, float] = {}  # by game, whose later posts wait too
    for post in bulletins.for_forums(hub.db):
        if post.game not in retries and not hub.stopping and (retry := _try(hub, post)) is not None:
            retries[post.game] = retry
    return min(retries.values(), default=math.inf)


def _try(hub: Hub, post: Outgoing) -> float | None:
    """Return None if the post was sent or given up, and otherwise when to wake the worker for it."""
    now, topic = hub.clock(), threads.topic(hub.db, post.game, post.venue.url)
    too_long = LASTING * hub.config.patience
    limit = topic.post_after if post.closed is None else 0
    if max(topic.rest, limit) - now > too_long:
        _give_up(hub, post, topic.trouble if topic.rest - now > too_long else _STILL_LIMITED)
        return None
    if (due := max(topic.rest, limit, min(post.retry, now + _BETWEEN_TRIES))) > now:
        return due
    try:
        _send(hub, post)
    except ForumTrouble as trouble:
        log.warning("%s", trouble)
        if trouble.wait:  # only posting pauses; the forum will say so if it limits reading as well
            threads.save(hub.db, replace(topic, post_after=math.ceil(hub.clock() + trouble.wait)))
        if trouble.passing and trouble.wait <= too_long and not (post.retry and now - post.queued >= too_long):
            retry = hub.clock() + min(trouble.wait or _BETWEEN_TRIES, _BETWEEN_TRIES)
            bulletins.put_off(hub.db, post, retry)
            return retry
        _give_up(hub, post, str(trouble))
    return None


def _send(hub: Hub, post: Outgoing) -> None:
    """Send a post exactly once. Raises ForumTrouble.

    Each post's first try is synced to disk beforehand. A retry first searches the topic for the token at its foot.
    """
    from mailbot.channels.forum.topic.discourse import DiscourseTopic  # these load `requests`, which is slow
    from mailbot.channels.forum.topic.web import Site

    db, user = hub.db, post.venue.api_user.lower()
    with closing(Site(post.venue, hub.clock, hub.config.database)) as site:
        topic = DiscourseTopic(site)
        pages = () if post.after is None else topic.pages_from(post.after)
        if post.closed is not None:
            topic.set_closed(bool(post.closed))
        elif not any(post.token in own.text and own.author.lower() == user for page in pages for own in page.posts):
            if post.after is None:
                last_read = threads.topic(db, post.game, post.venue.url).trail.rpartition(" ")[2]
                bulletins.note_try(db, post, int(last_read or 0))
                sync(db)
            text = render("parts/topic_post.txt", hub.config.templates, text=post.text, token=post.token)
            topic.reply(markdown(text))
    bulletins.close(db, post.token)


def _give_up(hub: Hub, post: Outgoing, cause: str) -> None:
    with hub.unit() as unit:
        bulletins.close(hub.db, post.token)
        if post.closed is None:
            _hand_to_the_host(hub, unit, post, cause)
        else:
            note = Note("topic_stuck", "close" if post.closed else "open", cause)
            report(unit, unit.game(post.game), note, urgent=True)
