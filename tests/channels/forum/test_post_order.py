"""A forum's posts take their turn among mails, rulings and deadlines, however late they are read."""

import pytest

from tests.support.club import HOST, HOUR, cli
from tests.support.forum import Forum
from tests.support.forum_play import CHALLENGE, LOOK, cast, start, to_players, votes
from tests.support.stories import FIVE


def test_a_post_and_a_mail_count_in_the_order_of_their_times(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben")
    club.now += 5
    club.orders(Ann="vote Cat", Ben="vote Cat")
    cast(club, forum, Ben="Ann")
    assert not to_players(club.wait(LOOK))
    assert votes(club) == {"Ann": "Cat", "Ben": "Ann"}


def test_the_deadline_divides_posts_that_are_read_long_after_it(club, forum):
    start(club, forum)
    club.now = club.deadline - 4
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    club.now += 60
    cast(club, forum, Dan="Eve", Eve="Eve", Ann="Eve")
    sent = club.wait(HOUR)
    assert ("Dan was lynched" in sent.to("Ben").text, club.status["phase"]) == (True, "N1")


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
def test_with_no_exact_times_the_look_at_the_deadline_finds_posts_in_time(club, forum):
    start(club, forum)
    club.now = club.deadline - 10
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    assert "Dan was lynched" in club.wait(30).to("Ben").text


def test_no_day_closes_until_the_thread_is_read_past_its_deadline(club, forum):
    start(club, forum)
    club.orders(Ann="vote Eve", Dan="vote Eve", Eve="pass")
    cast(club, forum, Ben="Ann", Cat="Ann", Eve="Ann")
    forum.trouble = CHALLENGE
    assert "is a person" in club.wait(LOOK).to(HOST).text
    assert 'write "resolve D1"' in club.deadline_passes().to(HOST).text
    assert not club.wait(HOUR)
    assert (club.status["phase"], "forum" in club.ailments) == ("D1", True)
    assert "until its thread can be read" in cli("status", "--config", club.config).output
    forum.trouble = None
    assert "Ann was lynched" in club.wait(LOOK).to("Ben").text


def test_resolve_goes_on_without_the_thread_and_nobody_is_taken_for_silent(club, forum):
    start(club, forum)
    forum.trouble = CHALLENGE
    club.deadline_passes()
    sent = club.mail(HOST, "votes:\nDan (2): Ann, Ben")
    sent += club.mail(HOST, "resolve D1")
    assert "Ann (entered by the host)" in sent.to(HOST).text
    club.finish_phase()
    assert (club.status["phase"], club.status["in_play"]) == ("D2", ["Ann", "Ben", "Cat", "Eve"])


def test_the_hammer_falls_at_its_post(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    cast(club, forum, Cat="", Ann="Eve")
    assert "Dan was lynched" in club.wait(LOOK).to("Eve").text


def test_a_mail_does_not_hammer_past_an_unvote_that_is_still_unread(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan")
    club.wait(LOOK)
    cast(club, forum, Ben="")
    club.mail("Cat", "vote Dan")
    club.wait(5)
    assert (club.status["phase"], votes(club)) == ("D1", {"Ann": "Dan", "Cat": "Dan"})
    club.mail("Eve", "vote Dan")
    club.wait(5)
    assert club.status["phase"] == "N1"


def test_a_shot_does_not_overtake_a_hammer_that_is_still_unread(club, forum):
    start(club, forum, hammer=True, roles=FIVE | {"Dan": "Dayvig"})
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.mail("Dan", "shoot Ben")
    assert club.status["in_play"] == ["Ann", "Ben", "Cat", "Eve"]


def test_a_shot_does_not_overtake_a_hammer_that_was_mailed_just_before(club, forum):
    start(club, forum, hammer=True, roles=FIVE | {"Dan": "Dayvig"})
    cast(club, forum, Ann="Dan", Ben="Dan")
    club.orders(Cat="vote Dan", Dan="shoot Ben")
    assert club.status["in_play"] == ["Ann", "Ben", "Cat", "Eve"]


@pytest.mark.parametrize(("unvotes", "phase"), [(True, "D1"), (False, "T1")])
@pytest.mark.parametrize("down", [False, True])
def test_a_modkill_makes_a_hammer_only_of_votes_that_still_stand(club, forum, down, unvotes, phase):
    start(club, forum, hammer=True, roles=FIVE | {"Fay": "townie"})
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.wait(LOOK)
    cast(club, forum, Cat="" if unvotes else "Dan")
    forum.trouble = (503, "") if down else None
    club.mail(HOST, "modkill Fay")
    forum.trouble = None
    club.wait(LOOK)
    assert club.status["phase"] == phase


@pytest.mark.parametrize("by_mail", [True, False])
def test_a_substitute_inherits_a_vote_that_was_posted_just_before(club, forum, monkeypatch, by_mail):
    start(club, forum)
    club.mail(HOST, "backup Fay fay@example.org")
    cast(club, forum, Ben="Ann")
    club.now += 5
    monkeypatch.setattr("time.time", lambda: club.now)
    club.mail(HOST, "replace Ben with Fay") if by_mail else cli(
        "replace", "Ben", "with", "Fay", "--config", club.config
    )
    club.wait(LOOK)
    assert votes(club) == {"Fay": "Ann"}
    assert "Fay (#2" in cli("post", "--format", "text", "--config", club.config).output


def test_a_move_loses_no_vote_of_the_old_topic_in_silence(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben")
    with Forum(forum.clock, "XenForo") as other:
        assert "old thread" not in club.mail(HOST, f"thread {other.url}").to(HOST).text
        assert votes(club) == {"Ann": "Ben"}
        other.trouble = CHALLENGE
        assert "could not read the old thread" in club.mail(HOST, "thread none").to(HOST).text


def test_a_hammer_that_waits_for_the_forum_falls_when_the_game_leaves_it(club, forum):
    start(club, forum, hammer=True)
    forum.trouble = CHALLENGE
    club.orders(Ann="vote Dan", Ben="vote Dan", Cat="vote Dan")
    assert club.status["phase"] == "D1"
    club.mail(HOST, "thread none")
    assert club.status["phase"] == "N1"


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
def test_with_no_exact_times_a_post_still_goes_before_the_mail_that_follows_it(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben")
    club.mail("Ann", "vote Cat")
    club.wait(LOOK)
    assert votes(club) == {"Ann": "Cat"}


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
@pytest.mark.parametrize("ruling", ["votes:\nDan (3): Ann, Ben, Cat", "extend 1h"])
def test_votes_that_may_be_on_either_side_of_the_deadline_wait_for_the_host(club, forum, ruling):
    start(club, forum)
    club.orders(Ann="vote Eve", Ben="vote Eve", Dan="vote Eve")
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.now = club.deadline + HOUR
    (mail,) = club.wait(1) + club.wait(LOOK)
    assert (mail.to, "which votes were in time" in mail.text, "p=2" in mail.text) == (HOST, True, True)
    assert (club.status["phase"], "undated" in club.ailments) == ("D1", True)
    sent = club.mail(HOST, ruling) + club.mail(HOST, "resolve D1") + club.wait(LOOK)
    assert ("Dan was lynched" in sent.to("Ben").text, "late" in sent.to("Ben").text.split()) == (True, False)
    assert [mail.to for mail in sent].count("ben@example.org") == 1 + ruling.startswith("extend")


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
def test_the_host_hears_of_votes_that_a_late_first_look_cannot_date(club, forum):
    forum.trouble = 503, ""
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan")
    forum.trouble = None
    (mail,) = club.wait(LOOK)
    assert ("for an old one" in mail.text, votes(club)) == (True, {})


def test_a_post_after_the_deadline_counts_if_the_day_is_then_extended(club, forum):
    start(club, forum)
    forum.trouble = 503, ""
    club.deadline_passes()
    cast(club, forum, Ann="Dan")
    forum.trouble = None
    club.wait(LOOK)
    assert (club.status["phase"], votes(club)) == ("D1", {"Ann": "Dan"})


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
def test_posts_that_waited_for_a_deadline_are_taken_in_the_pass_that_extends_it(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan")
    club.now = club.deadline + HOUR
    club.wait(1)
    club.wait(LOOK)
    assert votes(club) == {}
    club.mail(HOST, "extend 2h")
    assert votes(club) == {"Ann": "Dan"}


@pytest.mark.parametrize("forum", ["vBulletin"], indirect=True)
def test_nobody_is_warned_of_silence_while_undated_posts_wait(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Eve="Dan")
    club.now = club.deadline + HOUR
    club.wait(1)
    club.wait(LOOK)
    sent = club.mail(HOST, "resolve D1") + club.wait(LOOK)
    assert (club.status["phase"], "heard nothing from you" in sent.to("Eve").text) == ("N1", False)
