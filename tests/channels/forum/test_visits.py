"""How a forum is visited: redirects, sizes, character sets and cookies."""

import gzip

import pytest

from mailbot.channels.forum.topic import web
from mailbot.errors import ForumTrouble
from tests.support.forum import Forum, posts_of
from tests.support.forum_play import LOOK, cast, start, votes
from tests.support.stories import FIVE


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
        "127.0.0.1\tFALSE\t/\tTRUE\t\ta\t1\n127.0.0.1\tfalse\t/\ttrue\t1830145430.5\tb\t2\n",
    ],
)
def test_a_cookie_comes_from_a_file_and_only_this_sites_is_sent(forum, tmp_path, written):
    (path := tmp_path / "cookie.txt").write_text(written, encoding="utf-8")
    forum.cookie = "a=1; b=2"
    assert len(posts_of(forum, cookie_file=str(path))) == 1


def renewing(forum):
    """A forum that replaces its cookie at each use, as phpBB does with the key of "remember me"."""
    valid = ["k=0"]

    def members_only(request):
        if sorted((request.headers["Cookie"] or "").split("; ")) != [valid[-1], "u=2"]:
            return 200, '<html><form><input name="user"><input type="password"></form>'
        valid.append(f"k={len(valid)}")
        return *forum.answer(request), {"Set-Cookie": f"{valid[-1]}; Path=/; HttpOnly"}

    forum.trouble = members_only
    return valid


def test_a_renewed_cookie_is_kept_where_only_its_owner_can_read_it(forum, tmp_path):
    (path := tmp_path / "cookie.txt").write_text("k=0; u=2")
    valid = renewing(forum)
    for _ in range(3):
        assert len(posts_of(forum, cookie_file=str(path))) == 1
    (jar,) = tmp_path.glob("*.jar")
    assert (len(valid), jar.stat().st_mode & 0o777, path.read_text()) == (4, 0o600, "k=0; u=2")
    valid.append("k=new")
    path.write_text("k=new; u=2")
    assert len(posts_of(forum, cookie_file=str(path))) == 1


def test_the_jar_is_kept_beside_the_database_if_the_cookies_folder_is_read_only(club, forum, monkeypatch):
    (club.folder / "cookie.txt").write_text("k=0; u=2")
    renewing(forum)
    monkeypatch.setattr("mailbot.channels.forum.topic.cookies.os.access", lambda *_: False)
    thread = {"url": forum.url, "cookie_file": "cookie.txt"}
    club.start(FIVE, setup="classic", rules={"first_phase": "day"}, thread=thread)
    cast(club, forum, Ann="Ben")
    club.configure()
    club.wait(LOOK)
    assert (votes(club), len(list(club.folder.glob("mailbot.db-cookies/*.jar")))) == ({"Ann": "Ben"}, 1)


def test_a_guests_session_is_kept_too(club, forum):
    forum.trouble = lambda request: (*forum.answer(request), {"Set-Cookie": "sid=7"})
    start(club, forum)
    club.configure()
    club.wait(LOOK)
    assert [request.headers["Cookie"] for request in forum.asked] == [None] + ["sid=7"] * (len(forum.asked) - 1)


def test_a_forum_that_sends_unknown_parameters_away_is_still_read(forum):
    forum.trouble = lambda request: "_fresh" in request.path and (301, "", {"Location": "/viewtopic.php?t=7"})
    assert len(posts_of(forum)) == 1
