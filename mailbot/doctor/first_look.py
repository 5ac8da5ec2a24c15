"""What `mailbot init` learns of a forum and a topic, as a guest."""

import re
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from textwrap import shorten
from urllib.parse import parse_qs, urlsplit

from selectolax.lexbor import LexborHTMLParser

from mailbot.channels.forum.member.engines import recognise
from mailbot.channels.forum.member.phpbb import Phpbb
from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.markup import printable
from mailbot.channels.forum.topic.pages import read_page
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble
from mailbot.model import values
from mailbot.model.values import Venue


@dataclass(frozen=True)
class Opening:
    url: str  # of the topic's first page
    title: str = ""
    author: str = ""
    trouble: str = ""  # why it could not be read


def engine_by_address(url: str) -> str:
    """The engine whose topics have such addresses, or ""."""
    if discourse.is_topic(url):
        return discourse.NAME
    return Phpbb.engine if re.search(r"/viewtopic\.php\?(?:.*&)?[tp]=\d", url) else ""


def engine_at(root: str, topic: str) -> str:
    """The forum's engine. If its front page does not tell, the topic's address may. Raises ValueError."""
    try:
        return recognise(root, time.time)
    except ForumTrouble as trouble:
        if (engine := engine_by_address(topic)) or trouble.passing:
            return engine
        raise ValueError(str(trouble).replace("`url` under [forum]", root)) from None


def opening_of(url: str) -> Opening:
    url = _first_page(url)
    try:
        with closing(Site(Venue(url=url))) as site:
            return _on_discourse(site) if discourse.is_topic(url) else _on_phpbb(site)
    except ForumTrouble as trouble:
        return Opening(url, trouble=re.split(r"(?<=\.) ", str(trouble))[0])  # its advice is for a bot with no account


def _first_page(url: str) -> str:
    """A phpBB address may name a later page, and may hold the host's own session."""
    query = parse_qs(urlsplit(url).query)
    key = next((key for key in "tp" if key in query), "")
    return f"{url.partition('?')[0]}?{key}={query[key][0]}" if engine_by_address(url) == Phpbb.engine else url


def _on_discourse(site: Site) -> Opening:
    text = site.get(f"{discourse.DiscourseTopic(site).url}.json").text
    first = next((post.author for post in discourse.read_json(text, site.name).posts if post.id == "1"), "")
    return Opening(site.venue.url, _as_a_name(str(discourse.object_in(text).get("title") or "")), first)


def _on_phpbb(site: Site) -> Opening:
    text = site.get(url := site.venue.url).text
    page = read_page(text, site.name)  # with no address given, its canonical link names the topic
    if "?p=" in url and page.topic:
        text = site.get(url := f"{url.partition('?')[0]}?t={page.topic}").text
        page = read_page(text, site.name)
    heading = LexborHTMLParser(text).css_first('.topic-title, h2 a[href*="viewtopic.php"]')
    first = page.posts[0].author if page.posts and not page.newest_first else ""
    return Opening(url, _as_a_name(heading.text() if heading else ""), first)


def _as_a_name(title: str) -> str:
    with suppress(ValueError):
        return values.name(shorten(printable(title), 60, placeholder=""))
    return ""
