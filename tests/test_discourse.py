"""On Discourse the bot posts by itself."""

import pytest
from forum import thread_table
from helpers import HOST, HOUR
from selectolax.lexbor import LexborHTMLParser
from stories import FIVE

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


def test_a_long_retry_after_hands_the_post_to_the_host_who_hears_that_the_day_waits(day, forum):
    forum.trouble = lambda request: request.command == "POST" and (429, "{}", {"Retry-After": "86400"})
    day.now = day.deadline - 3600
    assert "answered 429" in (day.mail("Ann", "vote Ben") + day.wait(600)).to(HOST).text
    assert 'write "resolve D1"' in day.deadline_passes().to(HOST).text


def test_a_topic_whose_posts_were_moved_away_is_not_a_quiet_one(day, forum):
    for _ in range(12):
        forum.post("Ann", "Talk.")
    day.wait(600)
    del forum.posts[1:]
    assert "no longer shows" in day.wait(600).to(HOST).text
