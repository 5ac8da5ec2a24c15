"""Hand the bot's posts to Discourse, each exactly once.

That a post is being tried is on the disk before it leaves. One whose fate is unknown is sought in the topic, by the
token at its foot, before it is sent again.
"""

from collections.abc import Callable
from contextlib import closing

from sqlite_utils import Database

from mailbot.channels.forum.topic.discourse import DiscourseTopic
from mailbot.channels.forum.topic.web import Site
from mailbot.files.config import Config
from mailbot.render.blocks import markdown
from mailbot.render.templates import render
from mailbot.store import bulletins, threads
from mailbot.store.bulletins import Outgoing
from mailbot.store.db import sync


def hand_over(db: Database, post: Outgoing, config: Config, clock: Callable[[], float]) -> None:
    """Raises ForumTrouble."""
    with closing(Site(post.venue, clock, config.database)) as site:
        topic = DiscourseTopic(site)
        if post.closed is not None:
            topic.set_closed(bool(post.closed))
        elif post.after is None or not _is_there(topic, post, post.after):
            if post.after is None:
                last_read = threads.topic(db, post.game, post.venue.url).trail.rpartition(" ")[2]
                bulletins.note_try(db, post, int(last_read or 0))
                sync(db)
            topic.reply(markdown(render("parts/topic_post.txt", config.templates, text=post.text, token=post.token)))
    bulletins.close(db, post.token)


def _is_there(topic: DiscourseTopic, post: Outgoing, after: int) -> bool:
    posts = (own for page in topic.pages_from(after) for own in page.posts)
    return any(post.token in own.text and own.author.lower() == post.venue.api_user.lower() for own in posts)
