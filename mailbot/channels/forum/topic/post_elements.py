"""Find the posts of a page with an engine's selectors, and tell them from advertisements and withheld posts."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from mailbot.channels.forum.topic.engines import Engine
from mailbot.channels.forum.topic.markup import Ancestors, attribute, exact_time, joined, member_id, select
from mailbot.channels.forum.topic.post_text import TextReader
from mailbot.model.values import NO_SELECTORS

_ID_ATTRIBUTES = (
    *(f"data-{noun}{end}" for noun in ("post", "message", "comment", "node") for end in ("-id", "id")),
    *("data-content", "data-pid", "data-id", "id", "name", "href"),
)
_TIME_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "content", "title")
# In markup that a host's selectors point to: an id such as post-123, and the post's part of a link.
_ANY_ID = re.compile(r"(?:\D*(?:[0-9]+[-_:]\D*)?)([0-9]{1,18})\D*")
_ID_IN_A_LINK = re.compile(
    r"(?:[?&;](?:p|pid|post|post_?id|msg|comment)=|/(?:p|posts?|comments?|messages?)[/-])([0-9]{1,18})\b", re.I
)
_STICKY = re.compile(r"(?i)sticky|pinned")
_ADVERTISER = re.compile(r"(?i)advert|sponsor|publici|werbung|anzeige|reklam|adsense|^(?:google )?ads?(?: ?bot)?$")


class Unreadable(Exception):
    """The page has posts, but one of them cannot be read for certain. The text is a clause that says why."""


@dataclass(frozen=True)
class PostElement:
    node: LexborNode
    id: str  # in digits; empty if the page shows none
    anchor: str  # the id as the page writes it


class PostElements:
    """The posts that one engine finds in a page.

    Each selector runs once over the whole page, and each match belongs to the innermost post around it.
    """

    def __init__(self, root: LexborNode, engine: Engine) -> None:
        self.root, self.engine = root, engine
        self._has_host_selectors = bool(engine.given.post or engine.given.id)
        self._id = re.compile(f"(?:{engine.id_prefix})([0-9]{{1,18}})")
        self.all = self._identified(select(root, engine.post))
        self._posts = Ancestors(post.node for post in self.all)
        self._matches: dict[str, dict[int | None, list[LexborNode]]] = {}
        self._bodies = {post.node.mem_id: self._find_bodies(post) for post in self.all}
        nodes = [post.node for post in self.all]
        # A quote has an author and a time too, and so may a signature or the mark of an edit.
        written = [body for bodies in self._bodies.values() for body in bodies]
        self._written = Ancestors([*written, *select(root, engine.signature), *nodes])
        self._edits = Ancestors([*select(root, engine.edited), *nodes])

    @cached_property  # one of these objects is made for each engine that is tried, and most never need a reader
    def reader(self) -> TextReader:
        unread = ", ".join((self.engine.quote, self.engine.signature, self.engine.unread))
        return TextReader(self.root, unread, (post.node for post in self.all))

    def has_a_whole_post(self) -> bool:
        return any(post.id and self.bodies(post) and self.author(post) for post in self.all)

    def has_part_of_a_post(self) -> bool:
        return any(
            (self.is_withheld(post) or self.bodies(post) or self.author(post))
            if post.id
            else (self.engine.given != NO_SELECTORS and self.bodies(post) and self.author(post))
            for post in self.all
        )

    def public(self) -> list[PostElement]:
        """The posts that every member sees, each once, in the page's order."""
        self._check_none_is_missed()
        withheld = {post.id for post in self.all if self.is_withheld(post)}
        copies: dict[str, list[PostElement]] = defaultdict(list)
        for post in self.all:
            if post.id and post.id not in withheld:
                copies[post.id].append(post)
        real = {self._real_one(posts).node.mem_id for posts in copies.values()}
        posts = [post for post in self.all if post.node.mem_id in real]
        linked = {post.id for post in posts if self._links_to_itself(post)}
        posts = [post for post in posts if not self._is_empty_slot(post, linked)]
        for post in posts:
            if not self.bodies(post):
                raise Unreadable(f"I cannot find the text of post {post.id}, as when its author is on an ignore list")
            if not self.author(post):
                raise Unreadable(f"I cannot find the author of post {post.id}")
        return posts

    def bodies(self, post: PostElement) -> list[LexborNode]:
        return self._bodies[post.node.mem_id]

    def author(self, post: PostElement) -> str:
        elements = (node for selector in self.engine.author for node in self._around_the_text(post, selector))
        named = attribute(post.node, self.engine.author_attribute)
        return named or next(filter(None, (self.reader.name(element) for element in elements)), "")

    def account(self, post: PostElement) -> int:
        return next(filter(None, map(member_id, self._around_the_text(post, self.engine.profile))), 0)

    def time(self, post: PostElement) -> int | None:
        if (at := exact_time(attribute(post.node, self.engine.time_attribute))) is not None:
            return at
        element = next((node for selector in self.engine.time for node in self._around_the_text(post, selector)), None)
        if element is None:
            return None
        written = [*(attribute(element, name) for name in _TIME_ATTRIBUTES), element.text(deep=False).strip()]
        return next((at for at in map(exact_time, written) if at is not None), None)

    def is_edited(self, post: PostElement) -> bool:
        return bool(self._within(post, self.engine.edited))

    def is_withheld(self, post: PostElement) -> bool:
        return bool(self._around_the_text(post, self.engine.withheld))

    def is_sticky(self, post: PostElement) -> bool:
        return any(_STICKY.search(attribute(node, "class")) for node in (post.node, post.node.parent))

    def is_topics_first(self, post: PostElement) -> bool:
        numbered = any(link.text().strip() == "#1" for link in self._around_the_text(post, "a[href]"))
        return numbered or bool(self._around_the_text(post, self.engine.first_post))

    def is_posted(self, node: LexborNode) -> bool:
        """Whether the node is in a post's body or signature."""
        return self._written.around(node) not in (None, self._posts.around(node))

    def _within(self, post: PostElement, selector: str) -> list[LexborNode]:
        if selector not in self._matches:
            self._matches[selector] = defaultdict(list)
            for node in select(self.root, selector):
                self._matches[selector][self._posts.around(node)].append(node)
        return self._matches[selector].get(post.node.mem_id, [])

    def _around_the_text(self, post: PostElement, selector: str) -> list[LexborNode]:
        """The matches in the part of a post that the forum wrote: outside its body, signature and edit mark."""
        own = post.node.mem_id
        found = self._within(post, selector)
        return [node for node in found if self._written.around(node) == own and self._edits.around(node) == own]

    def _find_bodies(self, post: PostElement) -> list[LexborNode]:
        found = next(filter(None, (self._within(post, selector) for selector in self.engine.body)), [])
        if not self.engine.given.body:
            return found[:1]
        # A host's selector may match each paragraph, including those in a quote or a signature.
        apart = [*self._within(post, self.engine.quote), *self._within(post, self.engine.signature)]
        apart += self._within(post, "blockquote")
        around, own = Ancestors([*found, *apart, post.node]), post.node.mem_id
        matched = {node.mem_id for node in found}
        if own in matched:
            return [post.node]
        signatures = {node.mem_id for node in self._within(post, self.engine.signature)}
        return [node for node in found if around.around(node.parent) == own and node.mem_id not in signatures]

    def _identified(self, candidates: list[LexborNode]) -> list[PostElement]:
        """The candidates with their ids, without those that are only part of another post or a copy in a quote."""
        if not candidates:
            return []
        around = Ancestors(candidates)
        ids = {} if self.engine.given.id else {node.mem_id: self._id_of(node) for node in candidates}
        for anchor in select(self.root, self.engine.anchor):
            if (owner := around.around(anchor)) is not None and not ids.get(owner, ("", ""))[0]:
                ids[owner] = self._id_of(anchor)
        posts = [PostElement(node, *ids.get(node.mem_id, ("", ""))) for node in candidates]
        keys = {post.node.mem_id: post.id for post in posts if post.id}
        quotes = select(self.root, "blockquote")
        outer = Ancestors([*(post.node for post in posts if post.id), *quotes])
        return [
            post
            for post in posts
            if (holder := outer.around(post.node.parent)) is None
            or (holder in keys and post.id not in ("", keys[holder]))
        ]

    def _id_of(self, node: LexborNode) -> tuple[str, str]:
        """The id in digits, and as it is written."""
        attributes = node.attributes
        values = {name: attribute(node, name) for name in _ID_ATTRIBUTES if attributes.get(name)}
        for value in values.values():
            if self.engine.id_prefix and (found := self._id.fullmatch(value)):
                return found[1], found[1]
        # NodeBB identifies a federated post by its address, so make a number from that.
        address = values.get("data-pid") or unquote(values.get("href", "").partition("/post/")[2])
        if address.startswith(("http://", "https://")):
            return str(int.from_bytes(blake2b(address.encode(), digest_size=7).digest())), address
        if not self._has_host_selectors:
            return "", ""
        link, _, fragment = values.pop("href", "").partition("#")
        for value in (*values.values(), fragment):
            if found := _ANY_ID.fullmatch(value[:100]):
                return found[1], values.get("id") or fragment or value
        found = _ID_IN_A_LINK.search(link) or re.search(r"/([0-9]{1,18})/?$", joined("", link))
        if not found and self.engine.given.id:
            found = _ANY_ID.fullmatch((attribute(node, "value") or node.text()).strip().replace(",", "")[:100])
        return (found[1], found[1]) if found else ("", "")

    def _check_none_is_missed(self) -> None:
        known = {post.id for post in self.all}
        for body in select(self.root, self.engine.body_with_id):
            found = self._id.fullmatch(attribute(body, "id"))
            if found and found[1] not in known and not self.is_posted(body) and not self.engine.given.id:
                raise Unreadable(f"I cannot tell where post {found[1]} begins and ends")
        # Among an engine's own posts, one without an id is an advertisement. A host's selectors may just miss the id.
        if self._has_host_selectors or not any(known):
            for post in self.all:
                if not post.id and self.bodies(post) and (author := self.author(post)):
                    raise Unreadable(f"I cannot find the id, in digits, of a post by {author[:60]}")

    def _real_one(self, copies: list[PostElement]) -> PostElement:
        """Choose among posts with one id. An advertisement may borrow an id, and a sticky post may be shown twice."""
        if len(copies) == 1:
            return copies[0]
        signs = [self._signs_of_a_real_post(post) for post in copies]
        best = max(signs)
        likeliest = [post for post, own in zip(copies, signs, strict=True) if own == best]
        if self._has_host_selectors:
            differ = len({(self.author(post), self._text(post)) for post in copies if self._text(post)}) > 1
        else:
            differ = len({self.author(post) for post in likeliest}) > 1
        if differ:
            raise Unreadable(f"two different posts have the id {copies[0].id}")
        return min(likeliest, key=self.is_sticky)

    def _signs_of_a_real_post(self, post: PostElement) -> tuple[bool, ...]:
        """What a real post has and an advertisement lacks, the surest sign first."""
        author = self.author(post)
        return (
            bool(author and self.bodies(post)),
            not _ADVERTISER.search(author),
            self._links_to_itself(post),
            bool(self._text(post)),
            self.time(post) is not None,
            any(self.reader.name(link) == author for link in self._around_the_text(post, "a[href]")),
        )

    def _links_to_itself(self, post: PostElement) -> bool:
        links = (attribute(link, "href") for link in self._around_the_text(post, "a[href]"))
        return any(post.id in re.findall("[0-9]+", link) for link in links)

    def _is_empty_slot(self, post: PostElement, linked: set[str]) -> bool:
        """Whether this is an advertisement with an id of its own: no words, and no permalink where posts have one."""
        if post.id in linked or not self.bodies(post):
            return False
        return bool(linked or _ADVERTISER.search(self.author(post))) and not self._text(post)

    def _text(self, post: PostElement) -> str:
        return self.reader.words(*self.bodies(post))[0]
