"""The member's posts, and the lock on its topic."""

import pytest

from tests.support.club import HOUR
from tests.support.forum_club import MOD

on = pytest.mark.on
HAMMER = dict.fromkeys(["Ben", "Cat", "Dan", "Eve"], "Vote: Ann")


def test_the_bot_posts_the_whole_game_and_the_host_pastes_nothing(club, forum):
    forum.bot.moderator = True
    club.classic({"Ann": "goon", "Ben": "cop", "Cat": "townie", "Dan": "townie", "Eve": "townie"})
    club.orders(Ann="kill Dan", Mod="resolve N1")
    club.post(Ben="Vote: Ann")
    club.wait(HOUR)
    club.post(Cat="Vote: Ann", Eve="Vote: Ann")
    for words, post in zip(["has begun", "Dan was killed", "votes so far", "Ben was a Cop"], club.posted, strict=True):
        assert words in post
    assert ("paste" in club.sent.to(MOD).text, "attached" in club.sent.text, forum.closed) == (False, False, False)


def test_a_moderator_locks_the_topic_for_the_night(club, forum):
    forum.bot.moderator = True
    club.classic()
    assert forum.closed
    club.tell(MOD, "announce: It is dark.")
    assert (forum.closed, "It is dark." in club.posted[-1]) == (True, True)
    club.tell(MOD, "resolve N1")
    assert not forum.closed


@on("phpBB")
def test_the_lock_does_not_wait_for_the_flood_interval_and_the_day_opens_after_its_post(club, forum):
    forum.bot.moderator, forum.flood = True, 60
    club.classic(first_phase="day")
    club.tell("Ann", "status")
    for name, vote in HAMMER.items():
        forum.post(name, vote)
    club.restart()
    club.one_pass()
    assert (forum.closed, "was lynched" in club.posted[-1]) == (True, False)
    club.run()
    club.shell("resolve N1")
    club.one_pass()
    assert (club.status["phase"], forum.closed) == ("D2", True)
    club.run()
    assert (forum.closed, "Day 2 begins" in club.posted[-1]) == (False, True)


@pytest.mark.either
def test_the_hammer_locks_the_topic_while_its_result_waits_for_the_host(club, forum):
    forum.bot.moderator = True
    club.classic(first_phase="day", hosting={"approve": "2h"})
    club.post(**HAMMER)
    assert (club.status["held"], forum.closed) == (True, True)


@pytest.mark.parametrize(
    ("wanted", "moderator", "told"), [(None, False, False), (True, False, True), (False, True, False)]
)
def test_a_topic_stays_open_if_the_bot_may_not_lock_it_or_is_told_not_to(club, forum, wanted, moderator, told):
    forum.bot.moderator = moderator
    sent = club.classic(thread={"url": forum.url} | ({} if wanted is None else {"close_at_night": wanted}))
    assert (forum.closed, "could not close the topic" in sent.to(MOD).text) == (False, told)


@on("phpBB")
def test_the_bot_makes_no_lock_that_it_could_not_undo(club, forum):
    forum.bot.locks_own_topics, forum.posts[0].member = True, forum.bot
    club.classic()
    assert not forum.closed


def test_a_post_held_for_approval_goes_to_the_host_in_that_forums_markup(night, forum):
    forum.needs_approval = True
    sent = night.tell(MOD, "announce: Hear *this*.") + night.wait(HOUR)
    (paste,) = [own for own in sent if "could not post this" in own.text]
    own, other = ("[b]From the host[/b]", "Markdown") if forum.engine == "phpBB" else ("**From the host**", "BBCode")
    assert (own in paste.text, other in paste.text, "moderator" in paste.text) == (True, False, True)
    assert "approval" in night.health
    forum.needs_approval = False
    night.tell(MOD, "announce: And this.")
    assert night.ailments == []


def test_a_post_for_a_topic_that_the_host_has_locked_goes_to_the_host(night, forum):
    forum.closed = True
    assert "could not post this" in night.tell(MOD, "announce: Hear this.").to(MOD).text


@pytest.mark.either
def test_only_the_latest_count_is_posted_after_a_delay(club, forum):
    club.classic(first_phase="day")
    forum.trouble = lambda request: request.command == "POST" and (429, "{}", {"Retry-After": "1500"})
    for name in ("Ben", "Cat"):
        club.post(**{name: "Vote: Ann"})
        club.worker.db.execute("UPDATE bulletins SET queued = ?", [club.now + HOUR])
        club.wait(HOUR)
    forum.trouble = None
    club.wait(HOUR)
    assert ["2 votes for Ann" in post for post in club.posted if "votes so far" in post] == [True]
