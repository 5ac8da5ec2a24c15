"""On Discourse the bot posts by itself."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.club import HOST, HOUR, cli, game_table, write_toml
from tests.support.forum import posts_of, thread_table
from tests.support.forum_play import LOOK, cast, start, votes
from tests.support.stories import FIVE

pytestmark = pytest.mark.parametrize("forum", ["Discourse"], indirect=True)


@pytest.fixture
def day(club, forum):
    thread = thread_table(club, forum, close_at_night=True)
    club.start(FIVE, setup="classic", rules={"first_phase": "day"}, thread=thread)
    club.now += 10
    return club


def test_the_topic_is_closed_for_the_night_and_opened_again(day, forum):
    assert (len(forum.own_posts), forum.closed) == (1, False)
    day.finish_phase()
    assert (len(forum.own_posts), forum.closed) == (2, True)
    day.finish_phase()
    assert (len(forum.own_posts), forum.closed) == (3, False)
    assert "To paste" not in "".join(mail.subject for mail in day.since())


def test_a_vote_by_mail_reaches_the_topic_and_the_bots_own_posts_are_no_votes(day, forum):
    day.mail("Ann", "say: Look at this.\n\nVote: Ben")
    sent = day.struggle(HOUR, step=200)
    assert (len(forum.own_posts), "Ann (by mail)" in forum.own_posts[-1], sent) == (2, True, [])


def test_a_players_text_stays_text(day, forum):
    day.mail("Ann", "say: <img src=x> [a](https://example.org) **b** @staff\n# big")
    day.wait(300)
    post = LexborHTMLParser(forum.own_posts[-1])
    assert "<img src=x> [a](https://example.org) **b**" in post.text()
    assert (post.css("img, a, h1"), "@staff" in post.text()) == ([], False)


def test_a_long_post_goes_in_pieces(day, forum):
    day.mail(HOST, "announce: " + "\n".join(f"Line {n} *_*_*_*_*_*_*_*_*_*_*_*_*_*_*_*" for n in range(450)))
    assert len(forum.own_posts) > 2
    assert all("".join(forum.own_posts).count(f"Line {n} ") == 1 for n in range(450))


@pytest.mark.parametrize("stored", [True, False])
def test_a_post_whose_answer_is_lost_appears_once(day, forum, stored):
    def gateway(request):
        if request.command == "POST":
            forum.trouble = None
            return (stored and forum.answer(request) and None) or (504, "")
        return None

    forum.trouble = gateway
    day.mail(HOST, "announce: Hear this.")
    day.struggle(600, step=60)
    assert "".join(forum.own_posts).count("Hear this.") == 1


@pytest.mark.parametrize(("status", "cause"), [(403, "Check the API key"), (422, "too similar"), (503, "busy or down")])
def test_a_post_that_cannot_be_made_goes_to_the_host(day, forum, status, cause):
    forum.trouble = lambda request: (status, '{"errors": ["too similar"]}') if request.command == "POST" else None
    sent = day.mail(HOST, "announce: Hear this.") + day.struggle(3 * HOUR)
    (mail,) = [mail for mail in sent if "To paste" in mail.subject]
    assert (mail.to, cause in mail.text, "Hear this." in mail.text) == (HOST, True, True)


def test_the_host_is_told_if_the_topic_cannot_be_closed(day, forum):
    forum.trouble = lambda request: (403, "") if request.command == "PUT" else None
    assert "could not close the topic" in day.finish_phase().to(HOST).text


def test_a_limit_on_posting_hands_the_posts_to_the_host_and_the_reading_goes_on(day, forum):
    forum.discourse.staff, forum.discourse.trust_level = False, 1
    for number in range(11):
        forum.post("Ann", "Talk.")
        sent = day.mail(HOST, f"announce: Hear this, for time number {number}.")
    assert (len(forum.own_posts), "limits how often" in sent.to(HOST).text) == (10, True)
    forum.asked.clear()
    cast(day, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    day.wait(LOOK)
    assert (len(votes(day)), [own for own in forum.asked if own.command == "POST"]) == (3, [])
    assert "Dan was lynched" in day.deadline_passes().to("Ann").text


def test_a_short_limit_on_posting_is_waited_out(day, forum):
    forum.trouble = lambda request: request.command == "POST" and (429, "{}", {"Retry-After": "300"})
    day.mail(HOST, "announce: Hear this.")
    forum.trouble = None
    day.struggle(240, step=60)
    assert "Hear this." not in "".join(forum.own_posts)
    assert (day.struggle(120, step=60), "Hear this." in forum.own_posts[-1]) == ([], True)


def test_a_post_that_is_queued_for_approval_is_not_taken_for_published(day, forum):
    forum.discourse.staff, forum.discourse.needs_approval = False, True
    sent = day.mail(HOST, "announce: Hear this.") + day.struggle(HOUR)
    (mail,) = [mail for mail in sent if "To paste" in mail.subject]
    assert ("moderator's approval" in mail.text, "Hear this." in mail.text) == (True, True)
    assert len(forum.discourse.queue) == 1


def test_a_fourth_reply_in_a_row_goes_to_the_host_with_the_cause(day, forum):
    forum.discourse.staff = False
    sent = [day.mail(HOST, f"announce: Hear this, for time number {number}.") for number in range(3)]
    assert ["3 consecutive replies" in own.to(HOST).text for own in sent] == [False, False, True]


def test_the_first_post_is_read(forum):
    assert [post.id for post in posts_of(forum)] == ["1"]


def test_no_post_is_skipped_where_the_last_ones_that_were_read_are_gone(day, forum):
    for _ in range(30):
        forum.post("Ann", "Talk.")
    day.wait(LOOK)
    cast(day, forum, Ben="Ann")
    del forum.posts[5:-1]
    day.wait(LOOK)
    assert votes(day) == {"Ben": "Ann"}


def test_an_underscore_stands_for_a_space(club, forum):
    start(club, forum, roles=FIVE | {"Mary Ann": "townie"})
    cast(club, forum, mary_ann="Ben")
    club.wait(LOOK)
    assert votes(club) == {"Mary Ann": "Ben"}


@pytest.mark.servers
@pytest.mark.parametrize(
    ("staff", "level", "said"),
    [
        (True, 0, "none of Discourse's limits"),
        (False, 1, "has trust level 1"),
        (False, 2, "may not close that topic"),
        (False, 4, "fourth reply in a row"),
    ],
)
def test_doctor_says_what_the_account_lacks(club, forum, staff, level, said):
    forum.discourse.staff, forum.discourse.trust_level = staff, level
    table = game_table(FIVE, setup="classic", thread=thread_table(club, forum, close_at_night=True))
    result = cli("doctor", "--config", club.config, "--game", write_toml(club.folder / "game.toml", table))
    assert (said in " ".join(result.output.split()), forum.own_posts) == (True, [])


def test_a_topic_whose_posts_were_moved_away_is_not_a_quiet_one(day, forum):
    for _ in range(12):
        forum.post("Ann", "Talk.")
    day.wait(600)
    del forum.posts[1:]
    assert "no longer shows" in day.wait(600).to(HOST).text


def test_the_worker_wakes_to_retry_a_post(day, forum):
    forum.trouble = lambda request: request.command == "POST" and (503, "")
    day.finish_phase()
    assert (len(forum.own_posts), day.worker.next_wait()) == (1, 60)
