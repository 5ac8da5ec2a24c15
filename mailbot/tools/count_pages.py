"""The pages that `mailbot count` is given: fetch or open them, and put their posts in order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mailbot.files.text import read_text
from mailbot.model import values
from mailbot.model.errors import Problem
from mailbot.model.values import Venue, is_same_site
from mailbot.thread.forum import discourse
from mailbot.thread.forum.pages import Page, Post, read_page
from mailbot.thread.forum.walk import MOST_PAGES, walk
from mailbot.thread.forum.web import Site


def read_sources(sources: Sequence[str], venue: Venue, on_page: Callable[[Page], None]) -> list[Page]:
    """`venue` has the cookie or key, for its own site or, if it names none, for any."""
    pages = []
    for source in sources:
        for page in _fetched(source, venue) if "://" in source else _saved(Path(source)):
            on_page(page)
            pages.append(page)
    return pages


def _saved(path: Path) -> list[Page]:
    if path.is_dir():
        files = sorted(own for own in path.iterdir() if own.suffix.lower() in (".html", ".htm", ".json"))
        if not files:
            raise Problem(f"{path} holds no saved page. Save each page of the topic there, as HTML.")
        return [page for own in files for page in _saved(own)]
    text = read_text(path)
    if "multipart/related" in text[:2000].lower():
        raise Problem(f'{path} is a web archive. Save the page again, as "HTML only".')
    return [discourse.read_json(text, str(path))[0] if text.lstrip().startswith("{") else read_page(text, str(path))]


def _fetched(source: str, venue: Venue) -> Iterator[Page]:
    try:
        url = values.web_address(source)
    except ValueError as error:
        raise Problem(f"The source: {error}") from None
    with closing(
        Site(replace(venue, url=url) if not venue.url or is_same_site(venue.url, url) else Venue(url=url))
    ) as site:
        for number, (page, _) in enumerate(walk(site)):
            if number == MOST_PAGES:
                raise Problem(f"That topic has over {MOST_PAGES} pages. Give the address of the day's first page.")
            yield page


def in_order(pages: Sequence[Page], first: str = "") -> list[Post]:
    """Each post once, from the post `first` on. Pages may be named in any order, and Discourse's may run backwards."""
    posts: dict[str, Post] = {}
    for page in sorted((page for page in pages if page.posts), key=lambda page: max(int(p.id) for p in page.posts)):
        for post in sorted(page.posts, key=lambda post: int(post.id)) if page.engine == discourse.NAME else page.posts:
            posts.setdefault(post.id, post)
    if first and first not in posts:
        known = f"Their numbers run from {next(iter(posts))} to {next(reversed(posts))}" if posts else "They are empty"
        raise Problem(f"--from: these pages have no post {first}. {known}; a post's own link shows its number.")
    ordered = list(posts.values())
    return ordered[list(posts).index(first) :] if first else ordered


def gaps(pages: Sequence[Page]) -> list[str]:
    """A sentence for each part of the topic that the saved pages lack."""
    stream = {key for page in pages for key in page.stream}
    missing = stream.difference(key for page in pages for key in page.held)
    return [f"{len(missing)} of the topic's {len(stream)} posts are not in these files."] if missing else []
