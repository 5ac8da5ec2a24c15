"""Read and write a Discourse topic by its JSON API. A post's id here is its number in the topic, as people see it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from mailbot.channels.forum.topic.engines import DISCOURSE_UNREAD
from mailbot.channels.forum.topic.markup import exact_time, printable
from mailbot.channels.forum.topic.pages import Page, Post
from mailbot.channels.forum.topic.post_text import TextReader
from mailbot.channels.forum.topic.posting import Rights
from mailbot.channels.forum.topic.refusals import PRIVATE, held_for_approval, no_topic
from mailbot.channels.forum.topic.web import Fetched, Site
from mailbot.errors import ForumTrouble
from mailbot.files.thread_table import DISCOURSE_TOPIC
from mailbot.render.blocks import markdown

NAME = "Discourse"
_PUBLIC_TYPES = (1, 2)  # an ordinary post and a moderator's; the other types are notices and the staff's whispers
_SHARED_LINK = re.compile(r"/t/(?:[^/?]*[^/?\d][^/?]*/)?\d+(?:/(\d+))?/?(?:[?#]|$)")

Json = dict[str, Any]


def is_topic(url: str) -> bool:
    return DISCOURSE_TOPIC.fullmatch(url) is not None


def post_in_link(link: str) -> str | None:
    """The post's number in a link such as /t/SLUG/ID/POST?u=NAME. A link to the topic names its first post."""
    return (found[1] or "1") if (found := _SHARED_LINK.search(link)) else None


def read_json(text: str, source: str, topic: str = "") -> Page:
    """The public posts in a topic's JSON."""
    try:
        whole = json.loads(text)
        found: list[Json] = whole["post_stream"]["posts"]
        posts = [_post(own, topic) for own in found if is_shown(own)]
        ids, held = tuple(map(str, whole["post_stream"].get("stream") or ())), tuple(str(p.get("id")) for p in found)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise no_topic(text, source) from None
    if whole.get("archetype") == "private_message":
        raise ForumTrouble(f"{source} {PRIVATE}")
    return Page(NAME, posts, stream=ids, held=held)


def is_shown(post: Json) -> bool:
    """Staff are also shown the posts that are deleted, or hidden by flags."""
    return post.get("post_type", 1) in _PUBLIC_TYPES and not (post.get("deleted_at") or post.get("hidden"))


def _post(found: Json, topic: str) -> Post:
    number, body = str(int(found["post_number"])), LexborHTMLParser(found["cooked"] or "").body
    text, marked = TextReader(body, DISCOURSE_UNREAD).words(body) if body else ("", "")
    at, edited = exact_time(found.get("created_at") or ""), found.get("version", 1) > 1
    author, account = printable(str(found["username"])), int(found.get("user_id") or 0)
    return Post(number, author, text, marked, at, edited, topic and f"{topic}/{number}", account=account)


def posts_in(text: str, source: str) -> list[Json]:
    """All the posts in the JSON of a topic or a private conversation, in order."""
    try:
        return sorted(json.loads(text)["post_stream"]["posts"], key=lambda post: int(post["post_number"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise no_topic(text, source) from None


def stretches(site: Site, url: str, number: int, overlap: int, more: str = "") -> Iterator[tuple[str, int]]:
    """The JSON of all posts after post `number`, and of about `overlap` up to it, each with its highest number.

    If the post that is asked for was deleted, Discourse starts from the nearest, which may be a later one. So only
    a response that reaches back to `number` shows that no post has been skipped. `more` is one more parameter.
    """

    def after(start: int) -> tuple[str, list[int]]:  # post 1 comes only from the topic's own address
        address = f"{url}/posts.json?post_number={start}&asc=true&{more}" if start else f"{url}.json?{more}"
        text = site.get(address).text
        return text, [int(post["post_number"]) for post in posts_in(text, site.name)]

    while True:
        text, numbers = after(start := max(0, number - overlap))
        if not start or min(numbers, default=number + 1) <= number:
            break
        overlap *= 4
    if not numbers:
        raise ForumTrouble(f"{site.name} shows no post in that topic. Check its address in a browser.")
    is_first = True
    while (highest := max(numbers, default=0)) > start:
        yield text, highest
        # A response holds 20 posts, so one that ends where the last look did has room for any that were newer.
        listed = object_in(text)["post_stream"].get("stream")
        if is_first and (len(listed) <= len(numbers) if listed else highest == number):
            return
        is_first = False
        text, numbers = after(start := highest)


def refusal_in(response: Fetched) -> str:
    """Discourse's own words for why it has not taken a post, or "" if it has."""
    errors = object_in(response.text).get("errors")
    if response.status == 200 and not errors:
        return ""
    cause = " ".join(map(str, errors)) if isinstance(errors, list) else response.text
    return printable(cause)[:300].strip() or "It gave no reason."


class DiscourseTopic:
    def __init__(self, site: Site) -> None:
        if not (found := DISCOURSE_TOPIC.fullmatch(site.venue.url)):
            raise ForumTrouble(f"That address at {site.name} is not a topic's, which holds /t/. Correct it.")
        self.site, self.root, self.id = site, found["root"], int(found["id"])
        self.url = f"{self.root}/t/{self.id}"

    def pages_from(self, number: int, overlap: int = 1) -> Iterator[Page]:
        """All posts after post `number`, and about `overlap` up to it. A page's `next` is the highest number so far."""
        for text, highest in stretches(self.site, self.url, number, overlap):
            page = read_json(text, self.site.name, self.url)
            yield replace(page, posts=sorted(page.posts, key=lambda post: int(post.id)), next=str(highest))

    def holds(self, token: str, after: int) -> bool:
        user, posts = self.site.venue.api_user.lower(), (post for page in self.pages_from(after) for post in page.posts)
        return any(token in post.text and post.author.lower() == user for post in posts)

    def reply(self, subject: str, text: str, not_before: float = 0) -> None:
        response = self.site.request("POST", f"{self.root}/posts.json", {"topic_id": self.id, "raw": markdown(text)})
        if cause := refusal_in(response):
            raise ForumTrouble(f"{self.site.name} refused the post: {cause}")
        if object_in(response.text).get("action") == "enqueued":
            raise held_for_approval(self.site.name, self.site.venue.api_user)
        if not response.text.lstrip().startswith("{"):
            raise no_topic(response.text, self.site.name)

    def set_closed(self, closed: bool) -> None:
        self.site.request("PUT", f"{self.url}/status.json", {"status": "closed", "enabled": str(closed).lower()})

    def rights(self) -> Rights:
        user = object_in(self.site.get(f"{self.root}/session/current.json").text).get("current_user") or {}
        details = object_in(self.site.get(f"{self.url}.json").text).get("details")
        owner = ((details or {}).get("created_by") or {}).get("username", "")
        return Rights(
            details and bool(details.get("can_create_post")),  # Discourse leaves out a right that the user lacks
            details and bool(details.get("can_close_topic")),
            user.get("trust_level"),
            bool(user.get("admin") or user.get("moderator")),
            owner.lower() == self.site.venue.api_user.lower(),
        )


def object_in(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}
