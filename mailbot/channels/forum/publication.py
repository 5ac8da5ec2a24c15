"""Publish the bot's posts on a forum: as a member, or with a game's own key, or else through the host."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from mailbot.channels.forum.membership import Membership
from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.channels.posts import with_a_token
from mailbot.errors import ForumTrouble, TooSoon
from mailbot.files.thread_table import DISCOURSE_TOPIC
from mailbot.hosting.unit import Unit, host_notices
from mailbot.model.notices import Bulletin, News
from mailbot.model.values import Venue
from mailbot.render.blocks import for_a_forum
from mailbot.render.templates import render
from mailbot.store import bulletins, threads
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import sync

if TYPE_CHECKING:
    from mailbot.channels.forum.topic.posting import Writable

log = logging.getLogger(__name__)
BETWEEN_TRIES = 60  # seconds, which is long enough for a text that was on its way to have arrived
_STILL_LIMITED = "The forum still limits how often that account may post."
_WITH_BBCODE = ("phpBB", "XenForo", "vBulletin", "SMF", "MyBB")
_OF_A_BBCODE_FORUM = re.compile(r"/(?:viewtopic|showthread)\.php|/threads/")


class ToPaste(News, template="to_paste"):
    is_passed_on = True
    title: str
    paste: str
    cause: str = ""  # why the bot could not post it itself, if it tried
    markup: str = ""  # "BBCode" or "Markdown", if the forum's is known


def can_post(member: Membership | None, venue: Venue) -> bool:
    return bool(venue.api_key_file or (member and member.login.posts_in(venue)))


def queue_bulletin(hub: Hub, member: Membership | None, unit: Unit, post: Outgoing, news: Bulletin) -> None:
    if news.about == "roster" and not (member and member.login.is_member_at(post.venue)):
        return  # nobody can sign up in that topic
    if not can_post(member, post.venue):
        _hand_to_the_host(hub, unit, post)
        return
    if news.about in ("roster", "opening", "count", "result"):
        bulletins.drop_outdated(unit.db, post.game)
    about = "talk" if news.about == "count" and news.remarks else news.about
    for piece in for_a_forum(post.text):
        bulletins.add(unit.db, with_a_token(replace(post, text=piece, about=about)))


def _hand_to_the_host(hub: Hub, unit: Unit, post: Outgoing, cause: str = "") -> None:
    url = post.venue.url
    engine = threads.topic(unit.db, post.game, url).engine
    if engine in ("Discourse", "NodeBB") or DISCOURSE_TOPIC.fullmatch(url):
        markup = "Markdown"
    else:
        markup = "BBCode" if engine.startswith(_WITH_BBCODE) or _OF_A_BBCODE_FORUM.search(url) else ""
    for notice in host_notices(unit.game(post.game), ToPaste(post.subject, post.text, cause, markup), public=True):
        hub.queue(unit, notice)


def first_in_line(hub: Hub) -> list[Outgoing]:
    """Each game's oldest queued post. Its later ones wait for that."""
    return list({post.game: post for post in reversed(bulletins.for_forums(hub.db))}.values())[::-1]


def publish_by_key(hub: Hub, member: Membership | None) -> float:
    """Send the posts that are not the member's, which go in turn with its messages. Return when to retry."""
    retries: dict[int, float] = {}  # by game, whose later posts wait too
    for post in bulletins.for_forums(hub.db):
        if post.game in retries or hub.stopping or (member and member.login.posts_in(post.venue)):
            continue
        if not post.venue.api_key_file:
            give_up(hub, post, "The configuration no longer has an account on that forum.")
        elif (due := ready_at(hub, post)) <= hub.clock():
            if (retry := try_post(hub, None, post)) is not None:
                retries[post.game] = retry
        else:
            retries[post.game] = due
    return min(retries.values(), default=math.inf)


def ready_at(hub: Hub, post: Outgoing) -> float:
    """When `try_post` next has something to do. If the forum wants too long a pause, that is now: to give up."""
    topic = threads.topic(hub.db, post.game, post.venue.url)
    rest = max(topic.rest, topic.post_after)
    return 0 if _is_too_long(hub, rest - hub.clock()) else max(rest, min(post.retry, hub.clock() + BETWEEN_TRIES))


def _is_too_long(hub: Hub, wait: float) -> bool:
    return bool(wait > LASTING * hub.config.patience)


def try_post(hub: Hub, member: Membership | None, post: Outgoing, not_before: float = 0) -> float | None:
    """Return None if the post was sent or given up, and otherwise when to try again.

    For the member, a short flood interval is raised as TooSoon, since it holds up the messages too.
    """
    now, topic = hub.clock(), threads.topic(hub.db, post.game, post.venue.url)
    if _is_too_long(hub, max(topic.rest, topic.post_after) - now):
        give_up(hub, post, topic.trouble if _is_too_long(hub, topic.rest - now) else _STILL_LIMITED)
        return None
    try:
        _send(hub, member, post, not_before)
    except ForumTrouble as trouble:
        if isinstance(trouble, TooSoon):
            bulletins.note_try(hub.db, post, None)
            if member and trouble.wait <= BETWEEN_TRIES:
                raise
        log.warning("%s", trouble)
        if trouble.wait:  # only posting pauses; the forum will say so if it limits reading as well
            threads.save(hub.db, replace(topic, post_after=math.ceil(hub.clock() + trouble.wait)))
        has_lasted = post.retry and now - post.queued >= LASTING * hub.config.patience
        if trouble.passing and not (_is_too_long(hub, trouble.wait) or has_lasted):
            retry = hub.clock() + min(trouble.wait or BETWEEN_TRIES, BETWEEN_TRIES)
            bulletins.put_off(hub.db, post, retry)
            return retry
        give_up(hub, post, str(trouble))
    else:
        threads.save(hub.db, replace(topic, unposted=""))
    return None


@contextmanager
def writable(hub: Hub, member: Membership | None, venue: Venue) -> Iterator[Writable]:
    from mailbot.channels.forum.topic.discourse import DiscourseTopic  # these load `requests`, which is slow
    from mailbot.channels.forum.topic.web import Site

    board = member.board if member and member.login.posts_in(venue) else None
    with closing(board.site(venue) if board else Site(venue, hub.clock, hub.config.database)) as site:
        yield board.topic(site) if board else DiscourseTopic(site)


def _send(hub: Hub, member: Membership | None, post: Outgoing, not_before: float) -> None:
    """Send a post exactly once. Raises ForumTrouble.

    Each post's first try is synced to disk beforehand. A retry first searches the topic for the token at its foot.
    A topic that has never been read is searched too, which shows that it is an ordinary topic.
    """
    db, last_read = hub.db, threads.last_post(hub.db, threads.topic(hub.db, post.game, post.venue.url))
    with writable(hub, member, post.venue) as topic:
        if (post.after is None and last_read) or not topic.holds(post.token, post.after or 0):
            if post.after is None:
                bulletins.note_try(db, post, last_read)
            sync(db)
            topic.reply(post.subject, with_its_token(hub, post.text, post.token), not_before)
    bulletins.close(db, post.token)


def with_its_token(hub: Hub, text: str, token: str) -> str:
    return render("parts/topic_post.txt", hub.config.templates, text=text, token=token)


def give_up(hub: Hub, post: Outgoing, cause: str) -> None:
    with hub.unit() as unit:
        bulletins.close(hub.db, post.token)
        threads.save(hub.db, replace(threads.topic(hub.db, post.game, post.venue.url), unposted=cause))
        _hand_to_the_host(hub, unit, post, cause)
