"""A page's place in its topic: its number, the next page's address, and the address of each post."""

import re
from collections.abc import Callable
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from mailbot.channels.forum.topic.engines import Engine
from mailbot.channels.forum.topic.markup import Ancestors, attribute, joined, select

# MyBB also lists the pages of the topic's board, in its breadcrumbs.
_PAGERS = """.pagination:not(.pagination_breadcrumb), .pageNav, .PageNav, .pagenav, .ipsPagination, .pagelinks,
    td.middletext, td.gensmall > b"""
_CURRENT_PAGE = """span > strong, li.active, .selected, .current, .pageNav-page--current, .currentPage, .current_page,
    .ipsPagination_active, .ipsPagination__active, .pagination_current, input.js-pagenum, .pagelinks > strong,
    td.middletext > b, td.gensmall > b > strong"""  # within a pager
_ANOTHER_TOPIC = re.compile(r"prev_next=|goto=next|view=next|action=next")  # SMF marks such a link as rel=next
_PAGE_IN_AN_ADDRESS = re.compile(r"[/?&;-]page[-/=]?([0-9]{1,9})\b")
_PAGE_IN_A_TITLE = re.compile(r"[-|–•] Page ([0-9]{1,9})\b")
_START = re.compile(r"[?&;]start=([0-9]{1,9})\b")
_TOPIC = re.compile(
    r"(?:[?&;](?:t|tid|topic)=|/topic/|/thread-|showthread\.php[?/]|threads/(?:[^/.]{0,200}\.)?)([0-9]{1,18})"
    r"|/([0-9]{1,18})-[^/]{0,200}(?:/page[0-9]+)?$"
)
_BELOW_THE_TOPIC = re.compile(r"/(?:page|post)-?[0-9]+/?$")


class Pagination:
    def __init__(self, root: LexborNode, engine: Engine, url: str, is_posted: Callable[[LexborNode], bool]) -> None:
        """`is_posted` says whether a member wrote an element. Such elements are ignored, as anyone can fake a link."""
        self._root, self._engine, self._is_posted = root, engine, is_posted
        self.url = joined(url or attribute(root.css_first("link[rel=canonical]"), "href"), "")
        self._base = joined(self.url, attribute(root.css_first("base"), "href"))
        self._pagers = Ancestors(self._elements(_PAGERS))
        self._current = next(filter(None, map(_number_shown, self._in_a_pager(_CURRENT_PAGE))), 0)
        self._numbered = {
            number: address
            for link in reversed(self._in_a_pager("a[href]"))
            if (number := _number_shown(link)) and (address := self._address(link))
        }
        self.next = self._next()

    def number(self, posts: int) -> int:
        """The page's number, or 0 if nothing shows it. `posts` is how many the page has."""
        title = self._root.css_first("title")
        following = _number_in(_PAGE_IN_AN_ADDRESS, self.next)
        full_pages, rest = divmod(_number_in(_START, self.next), max(posts, 1))
        return (
            self._current
            or _number_in(_PAGE_IN_AN_ADDRESS, self.url)
            or _number_in(_PAGE_IN_A_TITLE, title.text() if title else "")
            or max(following - 1, 0)
            or (0 if rest else full_pages)
        )

    @property
    def last_number(self) -> int:
        """The highest page that this one links to."""
        return max(self._numbered, default=0)

    @property
    def topic(self) -> str:
        """The topic's number on its forum, if an address shows it."""
        found = next(filter(None, map(_TOPIC.search, (self.url, self.next, *self._numbered.values()))), None)
        return found[1] or found[2] if found else ""

    def permalink(self, key: str, anchor: str) -> str:
        """`anchor` is the post's id as the page writes it."""
        if not self.url.startswith(("http://", "https://")):
            return ""
        # XenForo and Invision can have a path within the query: index.php?threads/name.7/
        topic = _BELOW_THE_TOPIC.sub("", re.sub(r"[?&][^/?&]*=[^/?]*$", "", self.url)).rstrip("/")
        link = self._engine.permalink.format(
            id=key,
            anchor=quote(anchor, safe=""),
            page=self.url,
            query=self.url + ("&" if "?" in self.url else "?"),
            topic=topic,
            root=self.url.partition("/topic/")[0] if "/topic/" in self.url else joined(self.url, ".").rstrip("/"),
        )
        address, mark, fragment = link.partition("#")
        return joined(re.sub(r"(?<=\.php)/.*", "", self._base), address) + mark + fragment

    def _elements(self, selector: str) -> list[LexborNode]:
        return [node for node in select(self._root, selector) if not self._is_posted(node)]

    def _in_a_pager(self, selector: str) -> list[LexborNode]:
        return [node for node in self._elements(selector) if self._pagers.around(node) is not None]

    def _address(self, element: LexborNode) -> str:
        written = attribute(element.css_first("[href]"), "href")
        if not written or written.startswith(("#", "javascript:")) or _ANOTHER_TOPIC.search(written):
            return ""
        return joined(self._base, written)

    def _next(self) -> str:
        named = next(filter(None, map(self._address, self._elements(self._engine.next_page))), "")
        if named or self._engine.given.next:
            return named
        if self._current:  # older engines only number their pages
            return self._numbered.get(self._current + 1, "")
        links = map(self._address, self._in_a_pager("a[href*='start=']"))
        later = (link for link in links if _number_in(_START, link) > _number_in(_START, self.url))
        return min(later, key=lambda link: _number_in(_START, link), default="")


def _number_shown(element: LexborNode) -> int:
    written = attribute(element, "value") if element.tag == "input" else element.text()
    found = re.fullmatch(r"([0-9]{1,9})(?:\s*\(current\))?", written.strip().replace(",", ""))
    return int(found[1]) if found else 0


def _number_in(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.search(text)
    return int(found[1]) if found else 0
