"""One page of a topic, as its posts and the address of the next. What is not a topic is never an empty one."""

import re
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qs, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.model.errors import ForumTrouble
from mailbot.model.values import NO_SELECTORS, Selectors
from mailbot.thread.forum.engines import ENGINES, Engine
from mailbot.thread.forum.words import own_words

_ID = re.compile(r"(?:p|post[-_]|elComment_)(\d{1,18})")
_CHALLENGE = re.compile(
    r"<title>[^<]{0,80}(?:just a moment|attention required|not a bot|ddos|security check|captcha)"
    r"|_cf_chl_|cf-browser-verification|anubis_challenge|checking your browser"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human",
    re.I,
)
_BY_HAND = "save its pages in your browser and use `mailbot count`"
CHALLENGE = f"asks for proof that its visitor is a person. Ask the forum's admin to let mailbot in, or {_BY_HAND}."
LOGIN = f"asks for a login. Put a member's cookie in a cookie file, or renew it if it has lapsed; or {_BY_HAND}."
MOVED = "The topic may have been moved or deleted. Check its address in a browser."


@dataclass(frozen=True)
class Post:
    id: str  # in digits
    author: str
    text: str  # the author's own words
    marked: str  # the same, with bold and vote tags as a player would type them
    at: int | None = None  # if the page is exact about it
    edited: bool = False
    link: str = ""
    pinned: bool = False  # the markup shows that it is repeated on every page, or out of order


@dataclass(frozen=True)
class Page:
    engine: str
    posts: list[Post]  # in the page's own order, pinned ones included
    next: str = ""
    newest_first: bool = False
    stream: tuple[str, ...] = ()  # on Discourse, the ids of all the topic's posts, if the JSON lists them
    held: tuple[str, ...] = ()  # in the same numbering, every post in this JSON, whispers and notices included


def read_page(markup: str, source: str, url: str = "", selectors: Selectors = NO_SELECTORS) -> Page:
    """`source` names it in a message. A saved page has no `url`, but may say what it was."""
    document = LexborHTMLParser(markup)
    url = url or _attribute(document.css_first("link[rel=canonical]"), "href")
    base = joined(url, _attribute(document.css_first("base"), "href"))
    signed = [engine for engine in ENGINES if document.css_first(engine.sign)]
    for engine in signed or ENGINES:
        nodes = {key: node for node in document.css(engine.post) if (key := _id_of(node))}
        if nodes and (signed or document.css_first(engine.body)):
            posts = [_post(engine, key, node, source, _link(engine, key, url, base)) for key, node in nodes.items()]
            return Page(engine.name, posts, _next_page(engine, document, url, base))
    raise no_topic(markup, source)


def no_topic(markup: str, source: str) -> ForumTrouble:
    document = LexborHTMLParser(markup)
    engine = next((engine for engine in ENGINES if document.css_first(engine.sign)), None)
    if is_challenge(markup):
        return ForumTrouble(f"{source} {CHALLENGE}")
    if document.css_first("meta[name=generator][content^=Discourse]"):
        fix = "Give the address of a topic, which holds /t/. To save one, add .json to that address."
        return ForumTrouble(f"{source} is a page of Discourse, whose HTML does not hold all the posts. {fix}")
    changed = f"Its theme may have changed, and if so, {_BY_HAND} with the forum's default theme."
    asks = document.css_first("input[type=password]")
    if engine:  # whose every page may have a box to log in with
        cause = f"It {LOGIN} If it does not in a browser: " if asks else ""
        return ForumTrouble(
            f"{source} is a page of {engine.name} with no post that I can find. {cause}{MOVED} {changed}", gone=True
        )
    if asks:
        return ForumTrouble(f"{source} {LOGIN}")
    return ForumTrouble(
        f"{source} is no topic of phpBB, XenForo, vBulletin, Invision or Discourse. Check the address. "
        'For any other forum, paste its count to the bot under "votes:".'
    )


def is_challenge(markup: str) -> bool:
    return _CHALLENGE.search(markup) is not None


def exact_time(written: str) -> int | None:
    """A Unix time, or an ISO one that has its zone."""
    try:
        if written.isdecimal():
            return int(written[:12])
        moment = datetime.fromisoformat(written)
        return int(moment.timestamp()) if moment.tzinfo else None
    except (ValueError, OverflowError):
        return None


def joined(base: str, link: str) -> str:
    """Without phpBB's and vBulletin's session, which would lapse, and must not be published."""
    try:
        url = urljoin(base, link).partition("#")[0]
    except ValueError:
        return ""
    return re.sub(r"(?<=[?&])s(?:id)?=[0-9a-f]{32}(?:&|$)", "", url).rstrip("?&")


def _attribute(node: LexborNode | None, *names: str) -> str:
    return next(filter(None, map(node.attributes.get, names)), "").strip() if node else ""


def _id_of(node: LexborNode) -> str:
    """Advertisements imitate posts, but have none."""
    found = _ID.fullmatch(_attribute(node, "data-content", "id"))
    return found[1] if found else ""


def _post(engine: Engine, key: str, node: LexborNode, source: str, link: str) -> Post:
    body = node.css_first(engine.body)

    def outside(selector: str) -> list[LexborNode]:
        """A quote has an author and a time too, and so has the mark of an edit."""
        inner = {own.mem_id for part in (body, node.css_first(engine.edited)) if part for own in part.css(selector)}
        return [own for own in node.css(selector) if own.mem_id not in inner]

    names = (" ".join(own.text().split()) for own in outside(engine.author))
    author = _attribute(node, "data-author") or next(filter(None, names), "")
    if body is None or not author:
        raise ForumTrouble(
            f"{source} is a page of {engine.name}, but I cannot find the {'text' if author else 'author'} of post "
            f'{key}. Its theme may have changed. Use the default theme, or paste its count under "votes:".'
        )
    at = exact_time(_attribute(next(iter(outside(engine.time)), None), "datetime", "data-time"))
    return Post(key, author, *own_words(body, engine.unread), at, node.css_first(engine.edited) is not None, link)


def _link(engine: Engine, key: str, url: str, base: str) -> str:
    if not url.startswith(("http://", "https://")):
        return ""
    page = joined(url, "")
    if engine.permalink.startswith("post-"):  # which stands below the topic's own address
        return f"{re.sub(r'/(?:page|post)-[0-9]+/?$', '', page).rstrip('/')}/post-{key}"
    return urljoin(base, engine.permalink.format(id=key, page=page + ("&" if "?" in page else "?")))


def _next_page(engine: Engine, document: LexborHTMLParser, url: str, base: str) -> str:
    def links(selector: str) -> list[str]:
        posted = {own.mem_id for body in document.css(engine.body) for own in body.css(selector)}
        found = (_attribute(own, "href") for own in document.css(selector) if own.mem_id not in posted)
        return [link for own in found if own and (link := joined(base, own))]

    if named := links(engine.next_page):
        return named[0]
    # Old phpBB only numbers its pages, and shows the present one in bold.
    shown = document.css_first(".pagination span strong, .pagination li.active")
    number = shown.text().strip() if shown else ""
    following = [
        own
        for own in document.css(".pagination a[href*='start=']")
        if number.isdecimal() and own.text().strip() == str(int(number[:9]) + 1)
    ]
    if following:
        return joined(base, _attribute(following[0], "href"))
    later = [] if number else [link for link in links(".pagination a[href*='start=']") if _start(link) > _start(url)]
    return min(later, key=_start, default="")


def _start(url: str) -> int:
    written = parse_qs(urlsplit(url).query).get("start", ["0"])[0]
    return int(written[:9]) if written.isdecimal() else 0
