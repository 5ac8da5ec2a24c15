"""Read and write a Discourse topic by its JSON API. A post's id here is its number in the topic, as people see it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from mailbot.channels.forum.topic.engines import DISCOURSE_UNREAD
from mailbot.channels.forum.topic.markup import exact_time, printable
from mailbot.channels.forum.topic.pages import Page, Post
from mailbot.channels.forum.topic.post_text import TextReader
from mailbot.channels.forum.topic.refusals import no_topic
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble
from mailbot.files.thread_table import DISCOURSE_TOPIC

NAME = "Discourse"
_PUBLIC_TYPES = (1, 2)  # an ordinary post and a moderator's; the other types are notices and the staff's whispers
_SHARED_LINK = re.compile(r"/t/(?:[^/?]*[^/?\d][^/?]*/)?\d+(?:/(\d+))?/?(?:[?#]|$)")


@dataclass(frozen=True)
class Rights:
    """What the bot's account may do in a topic. None where Discourse does not say."""

    trust_level: int | None
    is_staff: bool
    owns_the_topic: bool
    may_reply: bool | None
    may_close: bool | None


def is_topic(url: str) -> bool:
    return DISCOURSE_TOPIC.fullmatch(url) is not None


def post_in_link(link: str) -> str | None:
    """The post's number in a link such as /t/SLUG/ID/POST?u=NAME. A link to the topic names its first post."""
    return (found[1] or "1") if (found := _SHARED_LINK.search(link)) else None


def read_json(text: str, source: str, topic: str = "") -> tuple[Page, list[int]]:
    """The page of public posts in a topic's JSON, and the numbers of all its posts, public or not."""
    try:
        stream = json.loads(text)["post_stream"]
        found: list[dict[str, Any]] = stream["posts"]
        posts = [_post(own, topic) for own in found if _is_public(own)]
        ids, held = tuple(map(str, stream.get("stream") or ())), tuple(str(own.get("id")) for own in found)
        return Page(NAME, posts, stream=ids, held=held), [int(own["post_number"]) for own in found]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise no_topic(text, source) from None


def _is_public(post: dict[str, Any]) -> bool:
    """Staff are also shown the posts that are deleted, or hidden by flags."""
    return post.get("post_type", 1) in _PUBLIC_TYPES and not (post.get("deleted_at") or post.get("hidden"))


def _post(found: dict[str, Any], topic: str) -> Post:
    number, body = str(int(found["post_number"])), LexborHTMLParser(found["cooked"] or "").body
    text, marked = TextReader(body, DISCOURSE_UNREAD).words(body) if body else ("", "")
    at, edited = exact_time(found.get("created_at") or ""), found.get("version", 1) > 1
    return Post(number, printable(str(found["username"])), text, marked, at, edited, topic and f"{topic}/{number}")


class DiscourseTopic:
    def __init__(self, site: Site) -> None:
        found = DISCOURSE_TOPIC.fullmatch(site.venue.url)
        assert found
        self.site, self.root, self.id = site, found["root"], int(found["id"])
        self.url = f"{self.root}/t/{self.id}"

    def pages_from(self, number: int, overlap: int = 1) -> Iterator[Page]:
        """All posts after post `number`, and about `overlap` up to it. A page's `next` is the highest number so far.

        If the post that is asked for was deleted, Discourse starts from the nearest, which may be a later one. So only
        a response that reaches back to `number` shows that no post has been skipped.
        """
        while True:
            page, numbers = self._after(start := max(0, number - overlap))
            if not start or min(numbers, default=number + 1) <= number:
                break
            overlap *= 4
        if not numbers:
            raise ForumTrouble(f"{self.site.name} shows no post in that topic. Check its address in a browser.")
        while (highest := max(numbers, default=0)) > start:
            yield replace(page, posts=sorted(page.posts, key=lambda post: int(post.id)), next=str(highest))
            page, numbers = self._after(start := highest)

    def _after(self, number: int) -> tuple[Page, list[int]]:
        """The posts after this number. Post 1 comes only from the topic's own address, so 0 fetches that."""
        url = f"{self.url}/posts.json?post_number={number}&asc=true" if number else f"{self.url}.json"
        return read_json(self.site.get(url).text, self.site.name, self.url)

    def reply(self, markdown: str) -> None:
        response = self.site.request("POST", f"{self.root}/posts.json", {"topic_id": self.id, "raw": markdown})
        found = _object_in(response.text)
        if response.status != 200 or found.get("errors"):
            errors = found.get("errors")
            cause = " ".join(map(str, errors)) if isinstance(errors, list) else response.text
            raise ForumTrouble(f"{self.site.name} refused the post: {printable(cause)[:300].strip()}")
        if found.get("action") == "enqueued":
            raise ForumTrouble(
                f"{self.site.name} has put it in the queue for a moderator's approval, so nobody can read it yet. Have "
                f"it approved, and ask the admin to let {self.site.venue.api_user} post without that."
            )
        if not response.text.lstrip().startswith("{"):
            raise no_topic(response.text, self.site.name)

    def set_closed(self, closed: bool) -> None:
        self.site.request("PUT", f"{self.url}/status.json", {"status": "closed", "enabled": str(closed).lower()})

    def rights(self) -> Rights:
        user = _object_in(self.site.get(f"{self.root}/session/current.json").text).get("current_user") or {}
        details = _object_in(self.site.get(f"{self.url}.json").text).get("details")
        owner = ((details or {}).get("created_by") or {}).get("username", "")
        return Rights(
            user.get("trust_level"),
            bool(user.get("admin") or user.get("moderator")),
            owner.lower() == self.site.venue.api_user.lower(),
            details and bool(details.get("can_create_post")),  # Discourse leaves out a right that the user lacks
            details and bool(details.get("can_close_topic")),
        )


def _object_in(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}
