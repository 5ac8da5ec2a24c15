"""Go through a topic from where the last look ended."""

from collections.abc import Callable, Iterator, Sequence

from mailbot.model.errors import ForumTrouble
from mailbot.thread.forum import discourse
from mailbot.thread.forum.pages import MOVED, Page, read_page
from mailbot.thread.forum.web import Site

MOST_PAGES = 500  # in one walk
_KEPT = 3  # pages of a trail
_REREAD = 10  # of Discourse's latest posts, as a last page would be, so that an edit is seen

Trail = Sequence[str]  # the last pages that were read; on Discourse, the last post's number


def walk(site: Site, trail: Trail = (), is_known: Callable[[Page], bool] = bool) -> Iterator[tuple[Page, Trail]]:
    """Each page, with the trail to go on from. `is_known` says whether an earlier look saw a post of a page."""
    if discourse.is_topic(site.venue.url):
        last, page = int(trail[-1]) if trail else 0, None
        for page in discourse.Topic(site).pages_after(max(0, last - _REREAD)):
            yield page, [str(max(last, int(page.next)))]
        if page is None:
            raise ForumTrouble(f"{site.name} no longer shows that topic's latest posts. {MOVED}")
        return
    page, kept = _foothold(site, list(trail), is_known)
    seen = set[str]()
    while True:
        yield page, kept
        seen.update(post.id for post in page.posts)
        if not page.next or page.next in kept:
            return
        url, page = _fetch(site, page.next)
        if seen.issuperset(post.id for post in page.posts):  # some forums answer so for a page beyond the last
            return
        kept = [*kept, url][-_KEPT:]


def _fetch(site: Site, url: str) -> tuple[str, Page]:
    answer = site.get(url)
    return answer.url, read_page(answer.text, site.name, answer.url)


def _foothold(site: Site, trail: list[str], is_known: Callable[[Page], bool]) -> tuple[Page, list[str]]:
    """When posts are deleted, later ones slide onto earlier pages. One that is known shows that none has slid past."""
    began = bool(trail)
    while trail:
        try:
            if is_known(page := _fetch(site, trail[-1])[1]):
                return page, trail
        except ForumTrouble as trouble:
            if not trouble.gone:
                raise
        trail.pop()
    url, page = _fetch(site, site.venue.url)
    if began and not is_known(page):
        raise ForumTrouble(f"{site.name} now shows another topic at that address. {MOVED}")
    return page, [url]
