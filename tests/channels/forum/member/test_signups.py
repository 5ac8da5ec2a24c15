"""Members sign up in the topic or by message."""

import pytest

from tests.support.club import HOUR
from tests.support.forum_club import MOD, ForumClub

pytestmark = pytest.mark.either
DEAL = {"Goon": 1, "Cop": 1, "Townie": 2}


def open_signups(club, **changes):
    club.forum.bot.moderator = True
    return club.start({}, **{"setup": "classic", "deal": DEAL, "backups": {}} | changes)


@pytest.fixture
def waiting(club):
    open_signups(club)
    return club


def test_the_topic_fills_the_table_and_the_game_begins(waiting):
    assert "Nobody has signed up yet" in waiting.posted[-1]
    sent = waiting.post(Ann="/in", Ben="Sounds fun, count me in!", Zed="Who else is in?")
    assert (waiting.status["in_play"], "You have a seat" in sent.to("Ben").text) == (["Ann", "Ben"], True)
    assert (len(waiting.posted), "2. Ben" in waiting.posted[-1], "2 more players" in waiting.posted[-1]) == (
        2,
        True,
        True,
    )
    sent = waiting.post(Cat="1. Ann\n2. Ben\n3. Cat") + waiting.tell("Dan", "join as Dante")
    assert (waiting.status["phase"], waiting.status["in_play"]) == ("N1", ["Ann", "Ben", "Cat", "Dante"])
    assert all("this is your card" in sent.to(name).text for name in ("Ann", "Ben", "Cat", "Dan"))


def test_those_who_posted_before_the_start_are_in_unless_they_have_withdrawn(club, forum):
    posts = [("Ann", "/in"), ("Ben", "/in"), ("Cat", "/in"), ("Dan", "/in"), ("Ben", "/out"), (MOD, "/in to play")]
    for number, (name, text) in enumerate(posts):
        forum.post(name, text, at=club.now - HOUR + number)
    sent = open_signups(club)
    assert (club.status["phase"], club.status["in_play"], sent.to("Ben")) == (None, ["Ann", "Cat", "Dan"], [])


def test_someone_can_withdraw_by_post_or_by_message(waiting):
    waiting.post(Ann="/in", Ben="/in", Cat="/in")
    waiting.post(Ann="/out")
    waiting.tell("Ben", "/out")
    assert (waiting.status["in_play"], "1. Cat" in waiting.posted[-1]) == (["Cat"], True)


def test_a_withdrawal_counts_before_a_sign_up_that_would_fill_the_table(waiting):
    waiting.post(Ann="/in", Ben="/in", Cat="/in")
    waiting.post(Dan="/in", Ann="/out")
    assert (waiting.status["phase"], waiting.status["in_play"]) == (None, ["Ben", "Cat", "Dan"])


def test_a_hedge_is_asked_about(waiting):
    sent = waiting.post(Ann="maybe in")
    assert (waiting.status["in_play"], "could not tell for certain" in sent.to("Ann").text) == ([], True)
    waiting.tell("Ann", "/in")
    assert waiting.status["in_play"] == ["Ann"]


def test_a_lookalike_must_choose_another_name(waiting):
    sent = waiting.post(Nora="/in", N0ra="/in")
    assert (waiting.status["in_play"], "join as" in sent.to("N0ra").text) == (["Nora"], True)


def test_a_backup_can_sign_up_once_the_game_runs_and_a_players_post_signs_up_nobody(waiting):
    waiting.post(Ann="/in", Ben="/in", Cat="/in", Dan="/in")
    sent = waiting.post(Eve="/backup", Fay="/in", Ann="/out")
    assert (waiting.status["backups"], len(waiting.status["in_play"])) == (["Eve"], 4)
    assert "table is full" in sent.to("Fay").text


def test_only_the_allowed_members_get_a_place(club):
    open_signups(club, signup={"allow": ["forum:ann"]})
    club.post(Ann="/in", Ben="/in")
    assert club.status["in_play"] == ["Ann"]


def test_a_game_with_no_topic_takes_sign_ups_by_message(club):
    assert 'send me "/in"' in open_signups(club, topic=False).to(MOD).text.replace("“", '"').replace("”", '"')
    assert "taking sign-ups" in club.answer("Ann", "Hello, how does this work?")
    club.tell("Ann", "I would like to join")
    assert club.status["in_play"] == ["Ann"]


def test_a_players_words_in_one_game_do_not_sign_them_up_for_another(club):
    club.classic(topic=False)
    open_signups(club, name="Spring")
    club.tell("Ann", "count me in")
    assert "You have a seat" not in club.sent.to("Ann").text
    assert "You have a seat in Spring" in club.answer("Ann", "/in", subject="hello")


def test_mail_and_forum_fill_one_table(tmp_path, engine):
    with ForumClub(tmp_path, engine, by_mail=["Ann"]) as club:
        open_signups(club, signup={}, players={"Ann": "ann@example.org"})
        club.post(Ben="/in", Cat="/in", Dan="/in")
        assert (club.status["phase"], "this is your card" in club.mails.to("Ann").text) == ("N1", True)


def test_one_member_cannot_have_the_roster_posted_without_end(waiting):
    for _ in range(8):
        waiting.post(Ann="/in"), waiting.post(Ann="/out")
    assert len(waiting.posted) == 11
