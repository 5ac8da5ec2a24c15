"""A Discourse topic, through its JSON. A post's id here is its number in the topic, which is what people see."""

import json
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from mailbot.files.venue import DISCOURSE_TOPIC
from mailbot.model.errors import ForumTrouble
from mailbot.thread.forum.engines import DISCOURSE_UNREAD
from mailbot.thread.forum.pages import Page, Post, exact_time, no_topic
from mailbot.thread.forum.web import Site
from mailbot.thread.forum.words import own_words

NAME = "Discourse"
_PUBLIC = (1, 2)  # a post and a moderator's; the others are notices and the staff's whispers


def is_topic(url: str) -> bool:
    return DISCOURSE_TOPIC.fullmatch(url) is not None


def read_json(text: str, source: str, topic: str = "") -> tuple[Page, int]:
    """The public posts, and the highest number of any."""
    try:
        found: list[dict[str, Any]] = json.loads(text)["post_stream"]["posts"]
        posts = [_post(own, topic) for own in found if own.get("post_type", 1) in _PUBLIC and not own.get("deleted_at")]
        return Page(NAME, posts), max((int(own["post_number"]) for own in found), default=0)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise no_topic(text, source) from None


def _post(found: dict[str, Any], topic: str) -> Post:
    number, body = str(int(found["post_number"])), LexborHTMLParser(found["cooked"] or "").body
    text, marked = own_words(body, DISCOURSE_UNREAD) if body else ("", "")
    at, edited = exact_time(found.get("created_at") or ""), found.get("version", 1) > 1
    return Post(number, str(found["username"]), text, marked, at, edited, topic and f"{topic}/{number}")


class Topic:
    def __init__(self, site: Site) -> None:
        found = DISCOURSE_TOPIC.fullmatch(site.venue.url)
        assert found
        self.site, self.root, self.id = site, found["root"], int(found["id"])
        self.url = f"{self.root}/t/{self.id}"

    def pages_after(self, number: int) -> Iterator[Page]:
        while True:
            text = self.site.get(f"{self.url}/posts.json?post_number={number}&asc=true").text
            page, highest = read_json(text, self.site.name, self.url)
            if not highest and not number:
                raise ForumTrouble(f"{self.site.name} shows no post in that topic. Check its address in a browser.")
            if highest <= number:
                return
            yield Page(NAME, sorted(page.posts, key=lambda post: int(post.id)), str(number := highest))

    def reply(self, markdown: str) -> None:
        answer = self.site.request("POST", f"{self.root}/posts.json", {"topic_id": self.id, "raw": markdown})
        if answer.status != 200:
            raise ForumTrouble(f"{self.site.name} refused the post: {' '.join(answer.text.split())[:300]}")
        if not answer.text.lstrip().startswith("{"):
            raise no_topic(answer.text, self.site.name)

    def set_closed(self, closed: bool) -> None:
        self.site.request("PUT", f"{self.url}/status.json", {"status": "closed", "enabled": str(closed).lower()})
