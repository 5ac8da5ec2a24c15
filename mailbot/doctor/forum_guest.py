"""What a forum tells any visitor: its time, and the wishes in its robots.txt."""

from collections.abc import Callable
from contextlib import closing, suppress
from urllib.parse import urljoin, urlsplit
from urllib.robotparser import RobotFileParser

from mailbot.channels.forum.member.phpbb import Phpbb
from mailbot.channels.forum.topic.web import PAUSE, Site
from mailbot.doctor.diagnosis import Diagnosis
from mailbot.doctor.mailbox import MOST_SKEW
from mailbot.errors import ForumTrouble
from mailbot.files.config import ForumLogin
from mailbot.model.values import Venue

_ON_PHPBB = ("viewtopic.php", "ucp.php", "posting.php", "memberlist.php", "mcp.php")
_ON_DISCOURSE = ("t/", "posts.json", "topics/private-messages/", "u/", "session/current.json")


def clock_of(login: ForumLogin, clock: Callable[[], float]) -> Diagnosis:
    with closing(Site(Venue(url=login.url), clock)) as site, suppress(ForumTrouble):
        asked = int(clock())
        site.get(login.url)
        if site.date:  # it truly answered between those two moments, so whatever lies outside them is skew
            behind = round(site.date - min(max(site.date, asked), clock()))
            return Diagnosis("fail" if abs(behind) > MOST_SKEW else "ok", "forum_clock", {"behind": behind})
    return Diagnosis("note", "forum_no_clock")


def robots_of(login: ForumLogin, engine: str, clock: Callable[[], float]) -> Diagnosis:
    rules = RobotFileParser()
    try:
        with closing(Site(Venue(url=login.url), clock)) as site:
            rules.parse(site.get(urljoin(login.url, "/robots.txt")).text.splitlines())
    except ForumTrouble as trouble:
        return Diagnosis("ok", "forum_no_robots") if trouble.gone else Diagnosis("note", "forum_robots_unread")
    used = (login.url + path for path in (_ON_PHPBB if engine == Phpbb.engine else _ON_DISCOURSE))
    paths = [urlsplit(url).path for url in used if not rules.can_fetch("mailbot", url)]
    delay = asked if (asked := int(rules.crawl_delay("mailbot") or 0)) > PAUSE else 0
    return Diagnosis("note" if paths or delay else "ok", "forum_robots", {"paths": paths, "delay": delay})
