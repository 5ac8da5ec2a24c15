"""The stand-in for phpBB keeps the rules of a real board, so that a client cannot pass by breaking them."""

import re
from html import unescape
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.support.forum import posts_of
from tests.support.phpbb import PASSWORD, Phpbb
from tests.support.phpbb_markup import plain, render

INBOX, REPLY = "ucp.php?i=pm&folder=inbox", "posting.php?mode=reply&t=7"


class Browser:
    now = 1_800_000_000

    def __init__(self):
        self.opener = build_opener(HTTPCookieProcessor())

    def get(self, path, fields=None):
        try:
            answer = self.opener.open(urljoin(self.forum.url, path), fields and urlencode(fields).encode())
        except HTTPError as error:
            answer = error
        with answer:
            return answer.read().decode()

    def submit(self, page, wait=15, **fields):
        action, inside = re.search(r'(?s)method="post" action="(.*?)"(.*?)</form>', page).groups()
        self.now += wait
        return self.get(unescape(action), dict(re.findall(r'"hidden" name="(.*?)" value="(.*?)"', inside)) | fields)

    def log_in(self, password=PASSWORD, **more):
        return self.submit(self.get("ucp.php?mode=login"), username="mailbot", password=password, login=1, **more)

    def listed(self, path=INBOX):
        return [int(id) for id in re.findall(r'marked_msg_id\[\]" value="(\d+)', self.get(path))]


@pytest.fixture
def browser():
    browser = Browser()
    with Phpbb(lambda: browser.now) as browser.forum:
        assert "mode=logout" in browser.log_in(autologin="on")
        yield browser


def test_a_form_needs_a_second_lasts_two_hours_and_shares_the_flood_interval(browser):
    forum = browser.forum
    page = browser.get(f"ucp.php?i=pm&mode=compose&u={forum.join('Rudi').id}")
    for wait, count in [(0, 0), (1, 1), (14, 1), (1, 2), (3000, 3), (3000, 4), (1200, 4)]:
        browser.submit(page, wait, subject="Role", message="[b]Cop[/b]", post=1)
        assert len(forum.sent) == count
    assert (forum.sent[0].to, forum.sent[0].text) == (("Rudi",), "Cop")
    browser.submit(browser.get(REPLY), message="Day 1", post=1)
    assert 'class="error"' in browser.submit(browser.get(REPLY), 14, message="Day 2", post=1)
    assert forum.own_posts == ["Day 1"]


def test_a_key_outlives_the_session_and_three_wrong_passwords_bring_a_captcha(browser):
    browser.now += 3601
    assert "mode=logout" in browser.get(INBOX)
    browser.forum.lapse_sessions(keys_too=True)
    assert 'id="login"' in browser.get(INBOX)
    assert not any("confirm_id" in browser.log_in("wrong") for _ in range(3))
    assert "confirm_id" in browser.log_in()
    assert browser.forum.wrong_passwords == 3


def test_a_message_on_hold_waits_for_room_and_for_its_release(browser):
    forum = browser.forum
    forum.fill_inbox("mailbot")
    late = forum.write("Rudi", "kill Nora")
    page = browser.get(INBOX)
    assert "release=1" in page
    with pytest.raises(AssertionError):
        forum.edit(late, "kill Uma")
    asked = browser.submit(page, mark_option="delete_marked", submit_mark=1, **{"marked_msg_id[]": 1})
    browser.submit(asked, 0, confirm="Yes")
    assert late.id not in browser.listed()
    assert late.id in browser.listed(INBOX + "&release=1")


def test_an_edited_message_keeps_its_time(browser):
    browser.submit(browser.get("ucp.php?i=ucp_prefs&mode=personal"), dateformat="U", submit=1)
    message = browser.forum.write("Rudi", "kill Nora")
    browser.now += 60
    browser.forum.edit(message, "kill Uma")
    page = browser.get(f"ucp.php?i=pm&mode=view&p={message.id}")
    assert re.search(f'(?s)"author".*{message.at}.*kill Uma.*"notice".*{message.at + 60}', page)


def test_a_moderator_locks_and_a_reply_without_the_box_unlocks(browser):
    browser.forum.bot.moderator = True
    browser.submit(browser.get("mcp.php?t=7&quickmod=1&action=lock"), 0, confirm="Yes")
    assert browser.forum.closed
    browser.submit(browser.get(REPLY), message="Night", post=1)
    assert not browser.forum.closed


def test_the_topic_is_read_like_any_other(browser):
    for number in range(24):
        browser.forum.post("Rudi", f"[b]Vote: Nora[/b] {number}")
    assert len(posts_of(browser.forum)) == 25


def test_text_can_be_kept_from_being_read_as_bbcode():
    assert plain(render("[[b][/b]i]<a>\n[code][b]x[/code]")) == "[i]<a>\n[b]x"
