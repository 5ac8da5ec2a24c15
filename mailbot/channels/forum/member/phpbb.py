"""Private messages on phpBB 3.3, through the pages that any member uses."""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from mailbot.channels.forum.member.board import Draft, Sent, Shelf
from mailbot.channels.forum.member.phpbb_site import FORM_AGE, NotUnderstood, PhpbbSite, Screen
from mailbot.channels.forum.member.phpbb_topic import PhpbbTopic, check_address
from mailbot.channels.forum.topic.markup import attribute, member_id, printable
from mailbot.channels.forum.topic.web import Forbidden, Site
from mailbot.errors import ForumTrouble, TextRefused, Undeliverable
from mailbot.files.config import ForumLogin
from mailbot.model.contacts import Account
from mailbot.model.values import Venue
from mailbot.render.blocks import bbcode
from mailbot.store.messages import Incoming

_BOXES = "ucp.php?i=pm&folder="
_NAME = ".username, .username-coloured"
_HELD = '#viewfolder a[href*="release=1"]'
_NEXT = ".pagination a[rel~=next]"
_UNIX_TIME = re.compile(r"(?<![0-9])[0-9]{10}(?![0-9])")
_MESSAGE_ID = re.compile(r"mode=view\b.*?[?&]p=([0-9]{1,15})")


class Phpbb:
    engine, lead, empties_the_inbox, is_rationed = "phpBB", float(FORM_AGE), True, False

    def __init__(self, login: ForumLogin, clock: Callable[[], float], database: str) -> None:
        self.login, self.clock, self.database = login, clock, database
        self._own: PhpbbSite | None = None
        self._outbox_start = 0

    @property
    def own(self) -> PhpbbSite:
        self._own = self._own or PhpbbSite(self.login, Venue(url=self.login.url), self.clock, self.database)
        return self._own

    def close(self) -> None:
        if self._own:
            self._own.close()
        self._own = None

    def site(self, venue: Venue) -> Site:
        check_address(self.login, venue.url)
        self.close()  # the topic's site may log in again, and the next visit must then load its cookies
        return PhpbbSite(self.login, venue, self.clock, self.database)

    def topic(self, site: Site) -> PhpbbTopic:
        assert isinstance(site, PhpbbSite)
        return PhpbbTopic(site)

    def me(self) -> Account:
        if not self.own.own_id:
            self.own.log_in()
        return Account(self.own.own_id, self.login.user)

    def find(self, name: str) -> Account | None:
        try:
            profile = self.own.open("memberlist.php?" + urlencode({"mode": "viewprofile", "un": name}))
        except ForumTrouble as trouble:
            if trouble.gone:
                return None
            raise
        # A signature may link to anyone, but stands below these details.
        shown = profile.words("#viewprofile .profile-details dd span")
        links = profile.page.css('#viewprofile a[href*="author_id="]:not(.signature *)')
        if not (found := next(filter(None, map(member_id, links)), 0)):
            raise NotUnderstood(self.own, f'does not show me the id in the profile of "{name}"', profile)
        return Account(found, shown or name)

    # Reading

    def fetch(self, shelf: Shelf, again: Collection[int] = ()) -> bool:
        """New messages are first in the list, and are deleted once stored, so the first page is all that is read.

        Messages from before the first game are left alone, unless they keep a new one out. phpBB holds messages that
        do not fit, and lets them into an empty inbox however many they are.
        """
        deleted = set[int]()
        while not shelf.is_time_up():
            box = self._box("inbox&release=1")
            is_full, listed = box.page.css_first(_HELD) is not None, _listed(box)
            for number in sorted(listed - deleted - set(shelf.old())):
                shelf.keep([self._message(number)])
            done = listed if is_full else listed - set(shelf.old())
            has_more = is_full or box.page.css_first(_NEXT) is not None
            if done <= deleted and (is_full or (done and has_more)):
                raise ForumTrouble(
                    f"My inbox at {self.own.name} is filling up, and I cannot delete from it. Ask the admin to let "
                    f"{self.login.user} delete private messages."
                )
            if done:
                shelf.flush()
                with suppress(NotUnderstood, Forbidden):  # it matters only once the inbox has filled up
                    self._delete(box, done)
                deleted |= done
            if not (done and has_more):
                return True
        return False

    def _box(self, name: str) -> Screen:
        box = self.own.open(_BOXES + name)
        if box.form("form#viewfolder") is None:
            raise NotUnderstood(self.own, "does not show me my messages", box)
        return box

    def _message(self, number: int, *, may_ask_for_times: bool = True) -> Incoming:
        try:
            view = self.own.open(f"ucp.php?i=pm&mode=view&f=0&p={number}")
        except Forbidden:
            if not self._box("inbox").page.css_first(f'li:has(.error) input[value="{number}"]'):
                raise
            return Incoming(number, None, int(self.clock()))  # its sender has deleted it unread
        post = view.page.css_first(f"#post-{number}")
        head, body = (post and post.css_first(part) for part in ("p.author", ".content"))
        if not (post and head and body and head.css_first(_NAME)):
            raise NotUnderstood(self.own, "shows a message in a form that I cannot read", view)
        edit = post.css_first(".notice:not(.content *, .signature *)")
        if (at := _time_in(edit or head)) is None:
            if not may_ask_for_times:
                raise NotUnderstood(self.own, "does not show me when a message was sent", view)
            self._ask_for_exact_times()
            return self._message(number, may_ask_for_times=False)
        name, subject = head.css_first(_NAME), post.css_first("h3")
        assert name
        sender = Account(member_id(name), printable(name.text()).strip())
        if not sender.id and head.css_first("a[href*=viewprofile]") is None:  # else its sender's account is deleted
            raise NotUnderstood(self.own, "does not show me the id of a message's sender", view)
        quoted = attribute(body.css_first("blockquote cite [data-msg-id]"), "data-msg-id")
        title = printable(subject.text()).strip() if subject else ""
        answers = int(quoted[:15]) if quoted.isdecimal() else 0
        return Incoming(number, sender if sender.id else None, at, title, body.html or "", answers=answers)

    def _ask_for_exact_times(self) -> None:
        """Set the account's date format to Unix time. The usual format has no seconds and no zone."""
        page = self.own.open("ucp.php?i=ucp_prefs&mode=personal")
        if (form := page.form("form#ucp")) is None:
            raise NotUnderstood(self.own, "does not show me my preferences", page)
        self.own.submit(form, {"dateformat": "U", "submit": "Submit"})

    def _delete(self, box: Screen, numbers: Collection[int]) -> None:
        form, marked = box.form("form#viewfolder"), [("marked_msg_id[]", str(number)) for number in sorted(numbers)]
        assert form
        fields = {"mark_option": "delete_marked", "submit_mark": "Go"}
        self.own.confirm(self.own.submit(form, fields, marked, waits=False), "delete messages")

    # Sending

    def least_gap(self, *, opens_a_conversation: bool) -> float:
        return 0  # phpBB shows its flood interval nowhere

    def send(self, draft: Draft, not_before: float = 0) -> Sent:
        own, addressed = self.own, f"address_list[u][{draft.to.id}]"
        page = own.open(f"ucp.php?i=pm&mode=compose&u={draft.to.id}")
        if (form := page.form("form#postform")) is None:
            if page.form("form#viewfolder") is None:
                raise NotUnderstood(own, "shows me no form for a message", page)
            raise ForumTrouble(
                f"{own.name} does not let {self.login.user} send private messages. Ask the admin to take that account "
                'out of the group "Newly registered users", or to give it the right.'
            )
        if not form.has(addressed):
            raise Undeliverable(page.error or "That member takes no messages.")
        draft.leaving()
        answer = own.write(form, draft.subject, bbcode(draft.text, on_phpbb=True), not_before)
        if sent := _MESSAGE_ID.search(answer.goes_on_to):
            return Sent(int(sent[1]))
        if again := answer.error and answer.form("form#postform"):
            raise (TextRefused if again.has(addressed) else Undeliverable)(answer.error)
        raise NotUnderstood(own, "does not say that it has sent my message", answer)

    def find_sent(self, to: Account, token: str) -> Sent | None:
        """A message moves from the Outbox to the Sentbox, so the two are searched in that order."""
        for name in ("outbox", "sentbox"):
            for row in self._box(name).page.css("li:has(input[name^=marked_msg_id])"):
                if to.id not in map(member_id, row.css(_NAME)):
                    continue
                number = int(attribute(row.css_first("input[name^=marked_msg_id]"), "value"))
                view = self.own.open(f"ucp.php?i=pm&mode=view&p={number}")
                if not (body := view.page.css_first(f"#post-{number} .content")):
                    raise NotUnderstood(self.own, "shows a message in a form that I cannot read", view)
                if token in body.text():
                    return Sent(number)
                break  # the bot sends one at a time, so only the latest to this member can be it
        return None

    def uncollected(self, numbers: Collection[int]) -> dict[int, bool]:
        """Each call reads one page of the Outbox, and the next call goes on from there."""
        box = self._box(f"outbox&start={(start := self._outbox_start)}")
        listed, has_more = _listed(box), box.page.css_first(_NEXT) is not None
        lowest, highest = min(listed) if has_more else 0, max(listed, default=0) if start else math.inf
        self._outbox_start = start + len(listed) if min(numbers) < lowest else 0
        return {number: number in listed for number in numbers if lowest <= number <= highest}


def _listed(box: Screen) -> set[int]:
    """The ids in a folder's list. They are taken from its tick boxes and its links, which no theme can leave out."""
    ticks = (attribute(tick, "value") for tick in box.page.css("input[name^=marked_msg_id]"))
    links = (_MESSAGE_ID.search(attribute(link, "href")) for link in box.page.css("#viewfolder a[href]"))
    return {int(tick) for tick in ticks if tick.isdecimal()} | {int(link[1]) for link in links if link}


def _time_in(node: LexborNode | None) -> int | None:
    """The Unix time in an element's own text. Its children are left out, since a name may be all digits."""
    found = _UNIX_TIME.search(node.text(deep=False, separator=" ")) if node else None
    return int(found[0]) if found else None
