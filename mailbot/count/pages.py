"""The pages that `mailbot count` is given: fetch or open them, put their posts in order, and find gaps."""

import re
import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median_low

from rich.console import Console
from rich.progress import BarColumn, Progress

from mailbot.channels.forum.member.engines import open_board, recognise
from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.pages import Page, Post, read_page, trend
from mailbot.channels.forum.topic.walk import MOST_PAGES, walk
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble, Problem
from mailbot.files.config import load_config
from mailbot.files.text import read_text
from mailbot.model import values
from mailbot.model.values import Selectors, Venue, is_same_site

_IN_A_LINK = re.compile(r"(?:[?&;#](?:p|pid|post|comment)=?|\bposts?[-/]|\bmsg=?|[cC]omment[-_/])(\d+)")


def read_sources(sources: Sequence[str], venue: Venue, config: Path | None = None) -> list[Page]:
    """Read saved files and web addresses. The cookie and key of `venue` go to its own site or, with no url, to any.

    A topic that a guest may not read is read with the [forum] login of `config`, if it is on that forum.
    """
    console, pages, posts = Console(stderr=True), [], 0
    columns = "Reading", BarColumn(), "{task.completed} pages, {task.fields[posts]} posts"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        saved = all(Path(source[:200]).is_file() for source in sources)
        task = progress.add_task("", total=len(sources) if saved else None, posts=0)
        for source in sources:
            for page in _fetched(source, venue, config) if "://" in source else _saved(Path(source), venue.selectors):
                pages.append(page)
                progress.update(task, advance=1, posts=(posts := posts + len(page.posts)))
    return pages


def _saved(path: Path, selectors: Selectors) -> list[Page]:
    if path.is_dir():
        files = sorted(own for own in path.iterdir() if own.suffix.lower() in (".html", ".htm", ".json"))
        if not files:
            raise Problem(f"{path} holds no saved page. Save each page of the topic there, as HTML.")
        return [page for own in files for page in _saved(own, selectors)]
    text = read_text(path)
    if "multipart/related" in text[:2000].lower():
        raise Problem(f'{path} is a web archive. Save the page again, as "HTML only".')
    if text.lstrip().startswith("{"):
        return [discourse.read_json(text, str(path))]
    return [read_page(text, str(path), selectors=selectors)]


def _fetched(source: str, venue: Venue, config: Path | None) -> Iterator[Page]:
    try:
        url = values.web_address(source)
    except ValueError as error:
        raise Problem(f"The source: {error}") from None
    may_log_in = not venue.url or is_same_site(venue.url, url)
    venue = replace(venue, url=url) if may_log_in else Venue(url=url)
    try:
        yield from _pages(Site(venue))
        return
    except ForumTrouble as trouble:
        is_shut_out = not (trouble.passing or venue.cookie_file or venue.api_key_file)
        settings = load_config(config) if is_shut_out and config and config.exists() else None
        if not (settings and (login := settings.forum) and login.has(url)):
            raise
    with closing(open_board(login, recognise(login.url, time.time), time.time, settings.database)) as board:
        yield from _pages(board.site(venue))


def _pages(site: Site) -> Iterator[Page]:
    with closing(site):
        for number, (page, _) in enumerate(walk(site)):
            if number == MOST_PAGES:
                raise Problem(f"That topic has over {MOST_PAGES} pages. Give the address of the day's first page.")
            yield page


def post_number(written: str) -> str:
    """A post's number, from the number itself or a link. A link's other numbers may be a page's or a topic's."""
    if number := discourse.post_in_link(written):
        return number
    found = _IN_A_LINK.findall(written) or re.findall(r"\d+", written)
    return found[-1] if found else written


def in_order(pages: Sequence[Page], first: str = "") -> list[Post]:
    """Each post once, oldest first, from the post `first` on. The pages may be named in any order."""
    posts = _in_the_topics_order(pages)
    if all(post.at is not None for post in posts):
        posts.sort(key=lambda post: post.at or 0)  # posts of the same second stay as the topic has them
    ids = [post.id for post in posts]
    if first and first not in ids:
        known = f"Their numbers run from {ids[0]} to {ids[-1]}" if ids else "They are empty"
        raise Problem(f"--from: these pages have no post {first}. {known}; a post's own link shows its number.")
    return posts[ids.index(first) :] if first else posts


def gaps(pages: Sequence[Page]) -> list[str]:
    """A sentence for each part of the topic that the saved pages lack."""
    found = []
    stream = {key for page in pages for key in page.stream}
    if missing := len(stream.difference(key for page in pages for key in page.held)):
        found.append(
            f"{missing} of the topic's {len(stream)} posts {'is' if missing == 1 else 'are'} not in the files, so the "
            "count may be wrong. A saved topic holds 20 posts: give the topic's address instead."
        )
    for topic in _topics([page for page in pages if page.engine != discourse.NAME]):
        found += _missing_pages(topic)
    if any(page.folded for page in pages):
        found.append("Some replies are folded away, and are not in the files. Save the topic in its flat view.")
    return found


def _missing_pages(pages: list[Page]) -> Iterator[str]:
    numbers = sorted({page.number for page in pages if page.number})
    unnumbered = [page for page in pages if not page.number]
    runs = [(low + 1, high - 1) for low, high in pairwise([0, *numbers]) if high > low + 1]
    for low, high in runs:
        named = f"Page {low} is" if low == high else f"Pages {low} to {high} are"
        if low == 1:
            yield f"{named} not in the files. That matters only if the day began on a page that is missing."
        else:
            yield f"{named} missing between the saved pages, so the count may be wrong. Save the whole day."
    highest = max(numbers, default=0)
    # A page that was saved twice may have been the last one the first time.
    goes_on = any(page.last_number > highest > 0 or (page.next and page.number == highest > 0) for page in pages)
    if all(page.next for page in unnumbered) and (goes_on or not numbers):
        after = f"page {highest}" if highest else "the last saved page"
        yield f"The topic goes on after {after}, so the count may be wrong. Save its later pages too."


def _topics(pages: Sequence[Page]) -> list[list[Page]]:
    """The pages of each topic, since a game may go on in a new one."""
    topics: dict[str, list[Page]] = defaultdict(list)
    several = len({page.topic for page in pages if page.topic}) > 1
    for page in pages:
        topics[page.topic if several else ""].append(page)
    return list(topics.values())


def _in_the_topics_order(pages: Sequence[Page]) -> list[Post]:
    """Order the posts by their place on the pages. Ids mostly rise, but a merged or copied post's is out of line."""
    if all(page.engine == discourse.NAME for page in pages):
        return sorted(_each_once([post for page in pages for post in page.posts]), key=_number)
    pinned = _pinned(pages)
    rest = [replace(page, posts=[post for post in page.posts if post.id not in pinned]) for page in pages]
    topics = sorted(_topics([page for page in rest if page.posts]), key=_middle_id)
    posts = _each_once([post for topic in topics for post in _of_one_topic(topic)])
    for post in _each_once([post for page in pages for post in page.posts if post.id in pinned]):
        insort(posts, post, key=_number)
    return posts


def _of_one_topic(pages: list[Page]) -> Iterator[Post]:
    trends = [trend(page.posts) for page in pages]
    backwards = sum(trends) < 0
    # Two posts are too few to show a page's direction, since one may have an odd id.
    turned = [
        replace(page, posts=page.posts[::-1]) if (own < 0 if abs(own) > 1 else backwards) else page
        for page, own in zip(pages, trends, strict=True)
    ]
    turned.sort(key=lambda page: _middle_id([page]))
    if _are_numbered_alike(pages):
        turned.sort(key=lambda page: -page.number if backwards else page.number)
    return (post for page in turned for post in page.posts)


def _are_numbered_alike(pages: list[Page]) -> bool:
    """Whether page numbers can be compared. Two pages with one number and no shared post show that they cannot."""
    seen: dict[int, set[str]] = {}
    for page in pages:
        ids = {post.id for post in page.posts}
        if not page.number or seen.setdefault(page.number, ids).isdisjoint(ids):
            return False
    return True


def _pinned(pages: Sequence[Page]) -> set[str]:
    """The ids of the posts that are marked as pinned, or that stand on top of pages with different second posts."""
    below: dict[str, set[str]] = defaultdict(set)
    for page in pages:
        if len(page.posts) > 1:
            below[page.posts[0].id].add(page.posts[1].id)
    marked = {post.id for page in pages for post in page.posts if post.pinned}
    return marked | {key for key, following in below.items() if len(following) > 1}


def _each_once(posts: list[Post]) -> list[Post]:
    found: dict[str, Post] = {}
    for post in posts:
        found.setdefault(post.id, post)
    return list(found.values())


def _middle_id(pages: list[Page]) -> int:
    return median_low(_number(post) for page in pages for post in page.posts)


def _number(post: Post) -> int:
    return int(post.id)
