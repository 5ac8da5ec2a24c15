"""How a forum is visited: redirects, sizes, character sets and cookies."""

import gzip

import pytest
from forum import Forum, posts_of

from mailbot.model.errors import ForumTrouble
from mailbot.thread.forum import web


def test_a_next_page_on_another_site_is_not_followed(forum):
    with Forum(forum.clock) as other:
        forum.trouble = 200, forum.page() + f'<a rel="next" href="{other.url}">Next</a>'
        with pytest.raises(ForumTrouble, match="another site"):
            posts_of(forum)
        assert not other.asked


def test_a_redirect_on_the_site_is_followed(forum):
    forum.trouble = lambda request: (301, "", {"Location": "/new.php?t=7"}) if "viewtopic" in request.path else None
    assert len(posts_of(forum)) == 1


def test_a_page_is_measured_once_it_is_unpacked(forum):
    forum.trouble = 200, gzip.compress(b" " * (web.LARGEST_PAGE + 1)), {"Content-Encoding": "gzip"}
    with pytest.raises(ForumTrouble, match="over 10 MB"):
        posts_of(forum)


def test_a_page_is_read_in_its_own_charset(forum):
    forum.post("Zoë", "Olé")
    forum.trouble = 200, forum.page().encode("latin-1"), {"Content-Type": "text/html; charset=ISO-8859-1"}
    assert [(post.author, post.text) for post in posts_of(forum)[1:]] == [("Zoë", "Olé")]


@pytest.mark.parametrize(
    "written",
    [
        "a=1; b=2",
        "\ufeffCookie: a=1; b=2;\r\n",
        "a=1\nb=2\n",
        "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tTRUE\t0\ta\t1\n.bank.example\tTRUE\t/\tTRUE\t0\tpin\t9\n"
        "#HttpOnly_127.0.0.1\tFALSE\t/\tTRUE\t0\tb\t2\n",
    ],
)
def test_a_cookie_comes_from_a_file_and_only_this_sites_is_sent(forum, tmp_path, written):
    (path := tmp_path / "cookie.txt").write_text(written, encoding="utf-8")
    forum.cookie = "a=1; b=2"
    assert len(posts_of(forum, cookie_file=str(path))) == 1
