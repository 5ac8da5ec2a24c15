"""Read a topic page by page, from where the last look at it ended."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.pages import Page, Post, read_page
from mailbot.channels.forum.topic.refusals import MOVED
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble

MOST_PAGES = 500  # in one walk
KEPT = 3  # pages in a trail
_REREAD = 9  # Discourse's latest posts are read again, as other forums' last page is, so that edits are seen

Trail = Sequence[str]  # the addresses of the last pages that were read; on Discourse, the last post's number


class Memory:
    """What earlier looks have seen. This base class remembers nothing, so that a walk reads the whole topic."""

    def has_any(self, posts: Sequence[Post]) -> bool:
        return False

    def reaches(self, posts: Sequence[Post]) -> bool:
        """Whether earlier looks got as far as these posts, so that nothing older has to be read."""
        return False


def walk(site: Site, trail: Trail = (), memory: Memory | None = None) -> Iterator[tuple[Page, Trail]]:
    """Each page, the oldest first, with the trail from which the next walk can continue."""
    if discourse.is_topic(site.venue.url):
        yield from _discourse(site, int(trail[-1]) if trail else 0)
        return
    page, kept = _starting_page(site, list(trail), memory or Memory())
    if page.newest_first:
        yield from _backwards(site, page, kept[-1], memory or Memory())
    else:
        yield from _onwards(site, page, kept)


def _discourse(site: Site, last: int) -> Iterator[tuple[Page, Trail]]:
    highest = 0
    for page in discourse.DiscourseTopic(site).pages_from(last, _REREAD):
        if (highest := int(page.next)) > last - _REREAD:
            yield page, [str(max(last, highest))]
    if highest <= last - _REREAD:
        raise ForumTrouble(f"{site.name} no longer shows that topic's latest posts. {MOVED}")


def _onwards(site: Site, page: Page, kept: list[str]) -> Iterator[tuple[Page, Trail]]:
    seen, visited = set[str](), {kept[-1]}
    while True:
        yield page, kept
        seen.update(post.id for post in page.posts)
        if not page.next or page.next in visited:
            return
        url, page = _fetch(site, page.next)
        # Some forums answer a page beyond the last with the last.
        is_a_repeat = any(not post.pinned for post in page.posts) and seen.issuperset(post.id for post in page.posts)
        if url in visited or is_a_repeat:
            return
        visited.add(url)
        kept = [*(own for own in kept if own != url), url][-KEPT:]


def _backwards(site: Site, first: Page, url: str, memory: Memory) -> Iterator[tuple[Page, Trail]]:
    """Walk a newest-first topic. Each new post moves all the others, so every look begins at the first page."""
    pages = []
    for page, _ in _onwards(site, first, [url]):
        pages.append(replace(page, newest_first=True, next=""))
        if memory.reaches(page.posts):
            break
        if len(pages) > MOST_PAGES:
            raise ForumTrouble(
                f"{site.name} shows over {MOST_PAGES} pages, newest first. Give an oldest-first address."
            )
    yield from ((page, [url]) for page in reversed(pages))


def _fetch(site: Site, url: str) -> tuple[str, Page]:
    answer = site.get(url)
    return answer.url, read_page(answer.text, site.name, answer.url, site.venue.selectors)


def _starting_page(site: Site, trail: list[str], memory: Memory) -> tuple[Page, list[str]]:
    """The page to continue from, and the trail up to it.

    When posts are deleted, later ones slide onto earlier pages. So go back along the trail to a page that earlier looks
    have reached, which shows that no unread post has slid past.
    """
    began = bool(trail)
    while trail and trail[-1] != site.venue.url:
        try:
            page = _fetch(site, trail[-1])[1]
            if not page.newest_first and memory.reaches(page.posts):
                return page, trail
        except ForumTrouble as trouble:
            if not trouble.gone:
                raise
        trail.pop()
    url, page = _fetch(site, site.venue.url)
    if began and not page.newest_first and not memory.has_any(page.posts):
        raise ForumTrouble(f"{site.name} now shows another topic at that address. {MOVED}")
    return page, [url]
