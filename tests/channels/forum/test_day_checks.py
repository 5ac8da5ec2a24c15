"""Before a day closes or a hammer falls, the day's pages are read again."""

from email.utils import formatdate

import pytest

from tests.support.club import HOST, HOUR, cli
from tests.support.forum_play import (
    LOOK,
    SEVEN,
    cast,
    delete,
    edit,
    lynched,
    majority_with_a_deleted_vote,
    post_by,
    start,
    talk,
    to_players,
    votes,
)
from tests.support.stories import FIVE

some_engines = pytest.mark.parametrize("forum", ["phpBB", "vBulletin", "Discourse"], indirect=True)


@pytest.mark.parametrize(
    "headers",
    [
        lambda made, now: {"Age": int(now - made)},
        lambda made, now: {"Date": formatdate(made, usegmt=True)},
        lambda made, now: {"X-XF-Cache-Status": "HIT"},
    ],
    ids=["Age", "Date", "HIT"],
)
def test_a_stale_page_is_no_proof_that_the_topic_has_been_read(club, forum, headers):
    start(club, forum)
    cast(club, forum, Ann="Eve", Ben="Eve")
    club.now = made = club.deadline - 200
    club.run()
    cached = forum.page()
    forum.trouble = lambda _: (200, cached, headers(made, club.now))
    cast(club, forum, Cat="Dan", Eve="Dan", Ben="Dan")
    assert (club.deadline_passes(), club.status["phase"]) == ([], "D1")
    forum.trouble = None
    club.wait(60)
    assert lynched(club) == ["Dan"]


def test_a_cache_that_is_keyed_by_the_address_is_passed(club, forum):
    cache = {}
    forum.trouble = lambda request: cache.setdefault(request.path, forum.answer(request))
    start(club, forum)
    cast(club, forum, Ann="Eve", Ben="Eve")
    club.wait(LOOK)
    club.now = club.deadline - 10
    cast(club, forum, Cat="Dan", Eve="Dan", Ben="Dan")
    sent = club.deadline_passes()
    assert (lynched(club), "_fresh" in sent.text) == (["Dan"], False)


def test_the_host_hears_of_pages_that_stay_old_and_the_forum_is_not_pestered(club, forum):
    start(club, forum)
    cached, made = forum.page(), club.now
    forum.trouble = lambda _: (200, cached, {"Age": int(club.now - made)})
    club.deadline_passes()
    forum.asked.clear()
    (mail,) = club.struggle(900, step=10)
    assert (mail.to, "a cache keeps them" in mail.text, len(forum.asked)) == (HOST, True, 15)
    club.mail(HOST, "resolve D1")
    assert club.status["phase"] == "N1"


def test_a_forum_whose_clock_is_a_little_behind_delays_the_day_by_that_much(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    forum.clock = lambda: club.now - 20
    assert not to_players(club.deadline_passes())
    assert club.worker.channels["topic"].due() == club.now + 21
    club.wait(21)
    assert lynched(club) == ["Dan"]


@some_engines
@pytest.mark.parametrize("hammer", [False, True])
def test_a_post_that_was_approved_late_counts(club, forum, hammer):
    start(club, forum, hammer=hammer, roles=SEVEN)
    cast(club, forum, Ann="Dan", Gil="Dan", Ben="Dan", Cat="Dan", Dan="Ann", Eve="Ann", Fay="Ann")
    place = forum.posts.index(held := post_by(forum, "Gil"))
    forum.posts.remove(held)
    talk(club, forum)
    forum.posts.insert(place, held)
    club.deadline_passes()
    assert lynched(club) == ["Dan"]
    assert "Gil" in club.since().to("Ann")[-1].text.partition("4 votes for Dan")[2].partition("\n")[0]


@pytest.mark.parametrize("forum", ["phpBB", "vBulletin"], indirect=True)
def test_a_late_post_is_found_as_soon_as_it_moves_the_others_and_replaces_no_later_vote(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben", Ben="Ann")
    held, forum.posts = forum.posts[1:], forum.posts[:1]
    cast(club, forum, Ann="Cat")
    talk(club, forum)
    forum.posts[1:1] = held
    club.wait(LOOK)
    assert votes(club) == {"Ann": "Cat", "Ben": "Ann"}


@some_engines
@pytest.mark.parametrize("change", [delete, edit])
def test_a_changed_vote_that_decides_the_day_leaves_it_to_the_host(club, forum, change):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    change(forum, "Ann")
    sent = club.deadline_passes() + club.struggle(HOUR)
    assert (to_players(sent), sent.text.count("The day waits for you"), club.status["phase"]) == ([], 1, "D1")
    assert ("disputed" in club.ailments, "rule on a changed vote" in cli("status", "--config", club.config).output) == (
        True,
        True,
    )
    club.mail(HOST, "as Ann: vote Eve")
    assert club.status["phase"] == "D1"
    club.mail(HOST, "resolve D1")
    assert (lynched(club), "disputed" in club.ailments) == (["Eve"], False)


@pytest.mark.parametrize("change", [delete, edit])
def test_a_changed_vote_that_decides_nothing_holds_nothing(club, forum, change):
    start(club, forum, roles=SEVEN)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan", Fay="Dan")
    talk(club, forum)
    change(forum, "Ann")
    assert "Ann" in club.deadline_passes().to(HOST).text.partition("as I first read it")[0][-200:]
    assert lynched(club) == ["Dan"]


def test_a_vote_that_an_edit_adds_is_weighed_too(club, forum):
    start(club, forum)
    forum.post("Dan", "Hm.")
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    edit(forum, "Dan")
    assert "Dan's, edited" in club.deadline_passes().to(HOST).text


def test_the_hosts_resolve_waits_once_for_a_change_that_they_have_not_heard_of(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    edit(forum, "Ann")
    assert "The day waits for you" in club.mail(HOST, "resolve D1").text
    club.mail(HOST, "resolve D1")
    assert lynched(club) == ["Dan"]


@pytest.fixture
def disputed(club, forum):
    majority_with_a_deleted_vote(club, forum)
    assert '"lynch Dan" lets the hammer stand' in club.wait(LOOK).to(HOST).text
    return club


@some_engines
def test_no_hammer_falls_on_a_deleted_vote_nor_on_any_other_until_the_host_has_ruled(disputed, forum):
    cast(disputed, forum, Ben="Eve", Cat="Eve", Dan="Eve")
    disputed.wait(LOOK)
    disputed.deadline_passes()
    assert disputed.status["phase"] == "D1"
    disputed.mail(HOST, "lynch Dan")
    assert lynched(disputed) == ["Dan"]


def test_the_day_goes_on_once_the_host_has_taken_the_vote_out(disputed, forum):
    disputed.mail(HOST, "as Ann: unvote")
    disputed.wait(LOOK)
    assert (disputed.status["phase"], votes(disputed)) == ("D1", {"Ben": "Dan", "Cat": "Dan"})
    cast(disputed, forum, Eve="Dan")
    disputed.wait(LOOK)
    assert lynched(disputed) == ["Dan"]


def test_the_hammer_falls_once_the_host_has_vouched_for_the_vote(disputed):
    disputed.mail(HOST, "as Ann: vote Dan")
    assert lynched(disputed) == ["Dan"]


def test_a_vote_from_before_a_death_is_checked_too(club, forum):
    start(club, forum, hammer=True, roles=SEVEN)
    cast(club, forum, Ann="Dan", Ben="Dan")
    talk(club, forum)
    club.mail(HOST, "modkill Gil")
    edit(forum, "Ann")
    cast(club, forum, Cat="Dan", Fay="Dan")
    assert "Ann's, edited" in club.wait(LOOK).to(HOST).text
    assert lynched(club) == ["Gil"]


def test_a_hammer_waits_for_a_check_that_fails_and_then_falls_at_its_post(club, forum):
    start(club, forum, hammer=True)
    talk(club, forum)
    forum.trouble = lambda request: "start=" not in request.path and (503, "")
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    cast(club, forum, Cat="")
    assert "The day cannot close" in club.wait(LOOK).to(HOST).text
    forum.trouble = None
    club.wait(60)
    assert lynched(club) == ["Dan"]


def test_a_check_reads_only_that_days_pages_and_may_take_several_looks(club, forum, monkeypatch):
    for _ in range(49):
        forum.post("Eve", "Long ago.", at=club.now - HOUR)
    start(club, forum)
    club.struggle(10, step=1)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    talk(club, forum, 25)
    monkeypatch.setattr("mailbot.channels.forum.looks.MOST_PAGES", 2)
    forum.asked.clear()
    assert not to_players(club.deadline_passes())
    club.struggle(10, step=1)
    starts = {int(request.path.partition("start=")[2].partition("&")[0]) for request in forum.asked}
    assert (lynched(club), starts) == (["Dan"], set(range(45, 80, 5)))


@pytest.mark.parametrize("forum", ["phpBB", "vBulletin"], indirect=True)
@pytest.mark.parametrize("theme", ["newest_first", "repeats_the_first"])
def test_a_game_is_followed_through_an_odd_theme(club, forum, theme):
    setattr(forum, theme, True)
    for _ in range(7):
        forum.post("Eve", "Long ago.", at=club.now - HOUR)
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Ben", Ben="Dan")
    cast(club, forum, Ann="Dan")
    talk(club, forum)
    assert votes(club) == {"Ann": "Dan", "Ben": "Dan"}
    cast(club, forum, Ben="Eve")
    del forum.posts[-8:-1]
    talk(club, forum)
    assert votes(club) == {"Ann": "Dan", "Ben": "Eve"}
    cast(club, forum, Cat="Dan", Eve="Dan")
    talk(club, forum)
    assert lynched(club) == ["Dan"]


@pytest.mark.parametrize("more", [{}, {"hosting": {"approve": "2h"}}, {"roles": FIVE | {"Dan": "Vengeful"}}])
def test_a_night_order_that_is_sent_before_the_hammer_is_announced_stands(club, forum, more):
    start(club, forum, hammer=True, **more)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.now += 60
    answer = club.answer("Ann", "kill Eve\nunvote")
    assert ("Recorded for Night 1: kill Eve" in answer, "had closed" in answer) == (True, True)
    while club.status["phase"] != "N1":
        club.wait(HOUR)
    assert (club.status["orders"], lynched(club)) == ({"Ann": ["kill Eve"]}, ["Dan"])
