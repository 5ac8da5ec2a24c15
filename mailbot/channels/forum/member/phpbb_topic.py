"""Posting in a topic on phpBB, and locking it."""

import re
from functools import cached_property
from urllib.parse import parse_qs, urlsplit

from mailbot.channels.forum.member.phpbb_site import NotUnderstood, PhpbbSite, Screen
from mailbot.channels.forum.topic.markup import attribute, member_id
from mailbot.channels.forum.topic.pages import read_page
from mailbot.channels.forum.topic.posting import Rights
from mailbot.channels.forum.topic.refusals import held_for_approval
from mailbot.channels.forum.topic.walk import MOST_PAGES
from mailbot.errors import ForumTrouble
from mailbot.files.config import ForumLogin
from mailbot.render.blocks import bbcode

_OF_A_VIEW = {"t", "p", "f", "start", "sid", "ppp", "sk", "sd", "st", "hilit"}  # others may subscribe or bookmark
_TOOLS = 'a[href*="mcp.php"]:not(.post *)'  # a moderator's


def check_address(login: ForumLogin, url: str) -> None:
    """The bot's login opens much besides topics, and none of that is to be read as one."""
    parts = urlsplit(url)
    query = parse_qs(parts.query, keep_blank_values=True)
    if parts.path != urlsplit(login.url).path + "viewtopic.php" or query.keys() - _OF_A_VIEW or not query:
        raise ForumTrouble(
            f"That is not the address of an ordinary topic. Write it like {login.url}viewtopic.php?t=123"
        )


class PhpbbTopic:
    def __init__(self, site: PhpbbSite) -> None:
        self.site = site

    @cached_property
    def id(self) -> str:
        site = self.site
        if found := re.search(r"[?&]t=([0-9]+)", site.venue.url):
            return found[1]
        fetched = site.get(site.venue.url)
        return read_page(fetched.text, site.name, "", site.venue.selectors).topic  # by its canonical link

    def holds(self, token: str, after: int) -> bool:
        """The whole page is searched, since a post that awaits approval is shown to its author alone."""
        site, url = self.site, f"viewtopic.php?p={after}" if after else f"viewtopic.php?t={self.id}"
        for _ in range(MOST_PAGES):
            try:
                shown = site.open(url)
                page = read_page(shown.text, site.name, shown.url, site.venue.selectors)
            except ForumTrouble as trouble:
                if trouble.gone and after:  # that post has been deleted
                    return self.holds(token, 0)
                raise
            if after and not re.search(rf"[?;&]t={self.id}\b", _canonical(shown)):  # or moved
                return self.holds(token, 0)
            if token in shown.text and not any(token in post.text for post in page.posts):
                raise held_for_approval(site.name, site.login.user)
            if token in shown.text or not page.next:
                return token in shown.text
            url = page.next
        raise ForumTrouble(f"That topic at {site.name} is too long to search for my post.")

    def reply(self, subject: str, text: str, not_before: float = 0) -> None:
        """The form's ticked boxes go back with it. Otherwise a moderator's reply would unlock the topic."""
        site, page = self.site, self._reply_page()
        if (form := page.form("form#postform")) is None:
            raise NotUnderstood(site, "shows me no form for a reply", page)
        answer = site.write(form, subject, bbcode(text, on_phpbb=True), not_before)
        if answer.error:
            raise ForumTrouble(f"{site.name} refused the post: {answer.error}")
        if "viewtopic.php" in answer.goes_on_to and not re.search(r"[?&]p=", answer.goes_on_to):
            raise held_for_approval(site.name, site.login.user)
        if not (answer.redirected or answer.goes_on_to):
            raise NotUnderstood(site, "does not say that it has taken my post", answer)

    def _reply_page(self) -> Screen:
        return self.site.open(f"posting.php?mode=reply&t={self.id}")

    def set_closed(self, closed: bool) -> None:
        word, other = ("lock", "unlock") if closed else ("unlock", "lock")
        if link := (tools := _tools(self._first_page())).get(word):
            self.site.confirm(self.site.open(link), f"{word} the topic")
        elif other not in tools:
            raise ForumTrouble(f"{self.site.name} lets only a moderator of that forum {word} it.")

    def _first_page(self) -> Screen:
        return self.site.open(f"viewtopic.php?t={self.id}")

    def rights(self) -> Rights:
        """Whoever began a topic may have the right to lock it, without the right to unlock it."""
        tools = _tools(shown := self._first_page())
        began_it = member_id(shown.page.css_first(".post .postprofile a[href*=viewprofile]")) == self.site.own_id
        may_close = "unlock" in tools or ("lock" in tools and (len(tools) > 1 or not began_it))
        return Rights(self._reply_page().form("form#postform") is not None, may_close)


def _canonical(shown: Screen) -> str:
    return attribute(shown.page.css_first("link[rel=canonical], h2.topic-title a"), "href")


def _tools(shown: Screen) -> dict[str, str]:
    """The links of a moderator's tools, by their action."""
    links = (attribute(link, "href") for link in shown.page.css(_TOOLS))
    return {"".join(parse_qs(urlsplit(link).query).get("action", [])): link for link in links}
