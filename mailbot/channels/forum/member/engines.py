"""Recognise a forum's engine, and choose its board."""

from collections.abc import Callable
from contextlib import closing

from selectolax.lexbor import LexborHTMLParser

from mailbot.channels.forum.member.board import Board
from mailbot.channels.forum.member.discourse import Discourse
from mailbot.channels.forum.member.phpbb import Phpbb
from mailbot.channels.forum.topic.refusals import CHALLENGE, is_challenge
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble
from mailbot.files.config import ForumLogin
from mailbot.model.values import Venue


def recognise(url: str, clock: Callable[[], float]) -> str:
    """The engine of the forum at this address, from its front page as a guest sees it."""
    with closing(Site(Venue(url=url), clock)) as site:
        text = site.get(url).text
        page, has_session = LexborHTMLParser(text), site.cookie("_sid")
    if page.css_first("meta[name=generator][content^=Discourse]"):
        return Discourse.engine
    if has_session or page.css_first('body#phpbb, a[href*="ucp.php"]'):
        return Phpbb.engine
    if is_challenge(text):
        raise ForumTrouble(f"{site.name} {CHALLENGE}")
    raise ForumTrouble(
        f"{site.name} is neither phpBB nor Discourse, the two kinds of forum on which I can be a member. Check that "
        "`url` under [forum] is its front page. On another kind, the players must write by mail."
    )


def open_board(login: ForumLogin, engine: str, clock: Callable[[], float], database: str) -> Board:
    """The login's cookies are kept beside the `database`."""
    return Discourse(login, clock) if engine == Discourse.engine else Phpbb(login, clock, database)
