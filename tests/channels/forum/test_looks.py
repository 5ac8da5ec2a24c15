"""How often a game's forum is visited, and what a look finds."""

import pytest

from tests.support.club import HOST, HOUR
from tests.support.forum_play import CHALLENGE, LOOK, cast, start, to_players, votes
from tests.support.stories import FIVE, traces


def test_a_short_outage_troubles_nobody(club, forum):
    start(club, forum)
    forum.trouble = 503, ""
    assert not club.wait(LOOK)
    assert "busy or down" in club.struggle(2 * HOUR).to(HOST).text


@pytest.mark.parametrize("forum", ["phpBB", "Discourse"], indirect=True)
def test_the_vote_as_first_read_stands_and_the_host_hears_of_the_edit_once(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan")
    club.wait(LOOK)
    next(post for post in forum.posts if post.author == "Ann").body = "<b>Vote: Eve</b>"
    sent = club.wait(LOOK) + club.wait(LOOK)
    assert ("".join(mail.text for mail in sent).count("changed the vote"), votes(club)) == (1, {"Ann": "Dan"})


def test_another_address_of_the_same_topic_brings_no_post_twice(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan", Eve="Zork")
    club.deadline_passes()
    club.mail(HOST, f"thread {forum.url}&start=0")
    assert not to_players(club.wait(LOOK))


def test_a_forum_that_stays_shut_is_not_pestered(club, forum):
    start(club, forum)
    forum.trouble = CHALLENGE
    club.deadline_passes()
    forum.asked.clear()
    club.struggle(5 * LOOK, step=30)
    assert len(forum.asked) == 5


def test_looks_are_minutes_apart_and_leave_old_pages_alone(club, forum):
    start(club, forum)
    for _ in range(52):
        forum.post("Ann", "Talk.")
    club.wait(LOOK)
    forum.asked.clear()
    club.struggle(3 * LOOK, step=30)
    assert [request.path.partition("&_fresh=")[0] for request in forum.asked] == ["/viewtopic.php?t=7&start=50"] * 3
    club.configure()  # as with each `run --once`
    club.wait(1)
    assert len(forum.asked) == 4


def test_a_vote_that_slides_onto_an_old_page_is_found(club, forum):
    start(club, forum)
    for _ in range(10):
        forum.post("Ann", "Talk.")
    club.wait(LOOK)
    cast(club, forum, Ben="Ann")
    for _ in range(6):
        forum.post("Ann", "More.")
    del forum.posts[2:5]
    club.wait(LOOK)
    assert votes(club) == {"Ben": "Ann"}


@pytest.mark.parametrize("asked", ["900", "Mon, 21 Dec 2026 17:18:10 GMT"])
def test_retry_after_is_obeyed_even_by_a_new_process(club, forum, asked):
    start(club, forum)
    forum.trouble = 429, "Slow down.", {"Retry-After": asked}
    club.wait(LOOK)
    forum.trouble, forum.asked = None, []
    club.configure()
    club.struggle(840, step=60)
    assert not forum.asked
    club.wait(70)
    assert forum.asked


def test_a_lapsed_cookie_is_renewed_in_its_file_and_never_shown(club, forum):
    (path := club.folder / "cookie.txt").write_text(cookie := "session=SECRET-old")
    forum.cookie = cookie
    club.start(FIVE, setup="classic", rules={"first_phase": "day"}, thread={"url": forum.url, "cookie_file": path.name})
    forum.cookie = "session=SECRET-new"
    cast(club, forum, Ann="Ben")
    assert "asks for a login" in club.wait(LOOK).to(HOST).text
    path.write_text(forum.cookie)
    club.wait(LOOK)
    assert (votes(club), traces(club.folder, "secret-old", "secret-new")) == ({"Ann": "Ben"}, [])
