"""Read one page of a topic. A page that is no topic raises ForumTrouble, and never passes for an empty topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.channels.forum.topic.engines import ENGINES, UNKNOWN, with_selectors
from mailbot.channels.forum.topic.markup import printable
from mailbot.channels.forum.topic.pagination import Pagination
from mailbot.channels.forum.topic.post_elements import PostElement, PostElements, Unreadable
from mailbot.channels.forum.topic.refusals import CHANGED, PRIVATE, no_topic
from mailbot.errors import ForumTrouble
from mailbot.model.values import NO_SELECTORS, Selectors

# Pages that a login opens, and that show messages in the markup of posts.
_PRIVATE_PAGES = """body:is(.section-ucp, .section-mcp, .section-posting, .section-search), body#phpbb #cp-main,
    body[data-template^=conversation_], body[data-template^=direct_message], #content.conversation_view,
    body[data-pagemodule=messaging], #personal_messages, .template-chats"""


@dataclass(frozen=True)
class Post:
    id: str  # in digits. A later post usually has a higher one, but not always.
    author: str
    text: str  # the author's own words, without quotes, signature or hidden text
    marked: str  # the same, with bold, vote tags and list numbers as a player would type them
    at: int | None = None  # when it was posted, if the page gives an exact time
    edited: bool = False
    link: str = ""
    pinned: bool = False  # the markup shows that it is repeated on every page, or out of order
    account: int = 0  # the author's id on phpBB or Discourse, if the page shows it


@dataclass(frozen=True)
class Page:
    engine: str
    posts: list[Post]  # in the page's own order, pinned ones included
    next: str = ""
    newest_first: bool = False
    stream: tuple[str, ...] = ()  # on Discourse, the ids of all the topic's posts, if the JSON lists them
    held: tuple[str, ...] = ()  # in the same numbering, every post in this JSON, whispers and notices included
    topic: str = ""  # the topic's number on its forum, if the page shows it
    number: int = 0  # the page's number, if it shows it
    last_number: int = 0  # the highest page that it links to
    folded: bool = False  # it has replies that only a click would load


def read_page(markup: str, source: str, url: str = "", selectors: Selectors = NO_SELECTORS) -> Page:
    """Read a page's HTML. `source` names it in errors. A saved page has no `url`, but its HTML may give one."""
    root, source = LexborHTMLParser(markup).root, printable(source)
    if root is None or (found := _recognised(root, selectors)) is None:
        raise no_topic(markup, source, selectors)
    if root.css_first(_PRIVATE_PAGES):
        raise ForumTrouble(f"{source} {PRIVATE}", gone=True)
    engine = found.engine
    try:
        elements = found.public()
    except Unreadable as cause:
        fix = CHANGED if selectors == NO_SELECTORS else "Check [thread.selectors] against the page's HTML."
        raise ForumTrouble(f"{source} is a page of {engine.name}, but {cause}. {fix}") from None
    folded = root.css_first(engine.folded) is not None
    if folded and url:  # a saved page gets a warning instead, since its reader can see what it lacks
        fix = "Switch the topic to its flat view, oldest first, and give that address."
        raise ForumTrouble(f"{source} shows replies under the posts that they answer, and leaves some out. {fix}")
    place = Pagination(root, engine, url, found.is_posted)
    posts = [_post(found, element, place) for element in elements]
    number = place.number(len({element.id for element in found.all if element.id}))
    pinned = _pinned(found, elements, posts, number)
    posts = [replace(post, pinned=True) if post.id in pinned else post for post in posts]
    return Page(
        engine.name,
        posts,
        place.next,
        newest_first=trend([post for post in posts if not post.pinned]) < 0,
        topic=place.topic,
        number=number,
        last_number=place.last_number,
        folded=folded,
    )


def trend(posts: Sequence[Post]) -> int:
    """How many posts are newer than the one before them, less how many are older: by exact times, or else by ids."""
    timed = all(post.at is not None for post in posts)
    keys = [(post.at or 0 if timed else 0, int(post.id)) for post in posts]
    return sum((earlier < later) - (later < earlier) for earlier, later in pairwise(keys))


def _recognised(root: LexborNode, selectors: Selectors) -> PostElements | None:
    """Find the engine that fits. Those whose `sign` matches come first, but a saved page may have lost its sign."""
    signed = [engine for engine in ENGINES if root.css_first(engine.sign)]
    signed.sort(key=lambda engine: not root.css_first(engine.body[0]))  # an engine's versions share their sign
    if selectors.post and not signed:  # the host's selectors would make any engine fit, so first try without them
        own = _recognised(root, NO_SELECTORS)
        signed = [own.engine] if own else [UNKNOWN]
    others = [engine for engine in ENGINES if engine not in signed]
    partly = None
    for engine in (*signed, *others):
        found = PostElements(root, with_selectors(engine, selectors))
        if found.has_a_whole_post():
            return found
        if partly is None and engine in signed and found.has_part_of_a_post():
            partly = found
    return partly


def _post(found: PostElements, element: PostElement, place: Pagination) -> Post:
    text, marked = found.reader.words(*found.bodies(element))
    at, link = found.time(element), place.permalink(element.id, element.anchor)
    author, edited = found.author(element), found.is_edited(element)
    return Post(element.id, author, text, marked, at, edited, link, account=found.account(element))


def _pinned(found: PostElements, elements: list[PostElement], posts: list[Post], number: int) -> set[str]:
    """The ids of the posts that are marked as sticky, and of a top post that does not belong with those below it."""
    sticky = {element.id for element in elements if found.is_sticky(element)}
    if len(sticky) == len(elements) > 1:  # a theme in which each author's box sticks to the top of the screen
        sticky = set()
    if not posts:
        return sticky
    top, *rest = posts
    direction = trend(rest)
    repeated = found.is_topics_first(elements[0]) and (number > 1 or direction < 0)
    timed = all(post.at is not None for post in posts)
    misplaced = timed and abs(direction) == len(rest) - 1 > 0 and ((rest[0].at or 0) - (top.at or 0)) * direction < 0
    return sticky | {top.id} if repeated or misplaced else sticky
