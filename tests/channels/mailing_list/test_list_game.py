"""A game whose days are played on a mailing list."""

import pytest

from mailbot.errors import Problem
from tests.support.club import BOT, HOST, HOUR, UN1, address
from tests.support.lists import BY_THE_LIST, FOOTERS, LIST, echo, post
from tests.support.stories import FIVE


@pytest.fixture
def day(club):
    echo(club, club.start(FIVE, setup="classic", rules={"first_phase": "day"}, thread={"list": LIST}))
    return club


@pytest.fixture
def verified(day):
    day.configure(trust="verified", provider="gmail")
    return day


@pytest.mark.parametrize("rewritten", [False, True])
@pytest.mark.parametrize("kind", FOOTERS)
def test_a_vote_counts_with_no_receipt_whatever_the_list_does_to_from(verified, kind, rewritten):
    post(verified, "Ann", "Well.\nVote: Ben\n\nOn Monday, Cat wrote:\n> Vote: Dan", kind, rewritten, BY_THE_LIST)
    assert [mail.to for mail in verified.run()] == [LIST]
    assert verified.status["orders"] == {"Ann": ["vote Ben"]}


def test_nothing_but_a_vote_is_taken_from_a_post(day):
    for text in (
        "kill Ben",
        "status",
        "quit",
        "team: hello",
        "say: hello",
        "Why did Cat write Vote: Ben?",
        "Hm.\n-- \nVote: Ben",
    ):
        post(day, "Ann", text, subject="vote Ben")
    post(day, HOST, "modkill Ann\nVote: Ann")
    post(day, "Zed", "join Zed")
    assert not day.wait(1) + day.wait(HOUR)
    assert (day.status["orders"], day.game.book.early, len(day.status["in_play"])) == ({}, {}, 5)


def test_an_unclear_vote_is_answered_in_private(day):
    post(day, "Ann", "Vote: Zork", rewritten=True)
    sent = day.run()
    assert ("Zork" in sent.to("Ann").text, "Zork" in sent.to(LIST).text) == (True, False)
    assert ": no clear vote" in sent.to(LIST).text


def test_posts_go_once_to_the_list_threaded_by_phase_with_nothing_private(day):
    post(day, "Ann", "Vote: Dan")
    sent = day.orders(Ben="say: By mail.\nVote: Dan", Cat="vote Dan", Eve="pass", Dan="pass") + day.wait(300)
    assert [mail.to for mail in echo(day, sent) if "By mail." in mail.text] == [address("Ben"), LIST]
    sent = sent.to(LIST)
    assert all(words in sent.text for words in ("By mail.", "Ann (posted Mon", "Cat (by mail)", "Not voting (2)"))
    day.deadline_passes()
    opening, *counts, night = (mail.message for mail in day.since().to(LIST))
    assert {count["In-Reply-To"] for count in counts} == {opening["Message-ID"]}
    assert (night["In-Reply-To"], night["Subject"]) == (None, "[Winter] Night 1 begins")
    for mail in day.since().to(LIST):
        assert mail.text.startswith("Replies to this are public")
        assert not [word for word in (b"mb.", b"mailto:", b"Precedence", b"Auto-") if word in mail.raw]


def test_the_bots_own_posts_come_back_and_do_nothing(day):
    sent = echo(day, day.mail(HOST, "announce: To vote, write:\nVote: Ann"))
    assert len(sent.to(LIST)) == 1
    assert (day.struggle(2 * HOUR), day.status["orders"]) == ([], {})


def test_the_host_is_told_once_of_a_post_that_does_not_come_back(day):
    day.mail(HOST, "announce: Hello.")
    assert not day.wait(600)
    (mail,) = day.struggle(2 * HOUR)
    assert (mail.to, "has not come back" in mail.text) == (HOST, True)


@pytest.mark.parametrize("proof", [None, "mx.google.com; dkim=pass header.i=@elsewhere.example", "evil; dkim=pass"])
def test_with_no_proof_the_author_is_asked_and_the_vote_counts_from_its_post(verified, proof):
    post(verified, "Ann", "Vote: Ben", rewritten=True, headers={"Authentication-Results": proof})
    (question,) = verified.run()
    assert (question.to, verified.status["orders"]) == (address("Ann"), {})
    verified.reply("Ann", question, "yes")
    assert verified.status["orders"] == {"Ann": ["vote Ben"]}


def test_the_authors_own_domain_is_proof_too(verified):
    post(
        verified,
        "Ann",
        "Vote: Ben",
        headers={"Authentication-Results": "mx.google.com; dkim=pass header.d=example.org"},
    )
    assert (verified.run().to("Ann"), verified.status["orders"]) == ([], {"Ann": ["vote Ben"]})


@pytest.mark.parametrize("kind", ["Google Groups", "Mailman"])
def test_a_member_cannot_name_another_as_the_author(verified, kind):
    post(verified, "Ann", "Vote: Cat", kind, True, BY_THE_LIST | {"Reply-To": f"{address('Ben')}, {address('Ann')}"})
    verified.run()
    assert "Ben" not in verified.status["orders"]


def test_a_reply_to_all_counts_once_and_is_public(day):
    headers = {"Message-ID": "<both@example.org>", "To": BOT, "Cc": LIST}
    assert not day.mail("Ann", "Vote: Ben\nkill Cat", headers=headers).to("Ann")
    day.mail("Ann", "vote Cat")
    post(day, "Ann", "Vote: Ben\nkill Cat", headers=headers)
    day.run()
    assert (day.status["orders"], day.game.book.early) == ({"Ann": ["vote Cat"]}, {})


def test_a_key_that_was_shown_on_the_list_proves_nothing_more(verified):
    card = verified.since().to("Ann")[-1]
    post(verified, "Ann", "Oops.", headers=BY_THE_LIST | {"In-Reply-To": card.message["Message-ID"]})
    verified.reply("Ann", card, "vote Ben")
    assert verified.status["orders"] == {}


def test_an_away_message_or_another_list_is_no_post(day):
    post(day, "Ann", "Vote: Ben", headers={"Auto-Submitted": "auto-replied"})
    post(day, "Ben", "Vote: Ann", headers={"List-Post": "<mailto:other@lists.example.org>"})
    assert (day.run(), day.status["orders"]) == ([], {})


def test_those_who_only_post_are_not_replaced(club):
    echo(club, club.start(thread={"list": LIST}))
    for _ in range(6):
        for name in UN1:
            post(club, name, "Still here.")
        echo(club, club.deadline_passes())
    assert club.status["in_play"] == list(UN1)


def test_two_games_cannot_share_a_list(day):
    with pytest.raises(Problem, match="thread"):
        day.start(name="Spring", thread={"list": LIST})


def test_who_disowns_a_post_is_shown_the_votes_that_stand(verified):
    post(verified, "Ann", "Vote: Ben", rewritten=True)
    (question,) = verified.run()
    sent = verified.reply("Ann", question, "no")
    assert (verified.status["orders"], len(sent), "Nobody has a vote" in sent.to("Ann").text) == ({}, 2, True)


def test_the_host_hears_at_once_of_a_strangers_vote(day):
    post(day, "Zed", "Vote: Ann")
    (mail,) = day.run()
    assert (mail.to, "zed@example.org" in mail.text, day.status["orders"]) == (HOST, True, {})


def test_the_author_is_found_on_a_subdomain_of_groups_io(club):
    group = "main@club.groups.io"
    club.start(FIVE, setup="classic", rules={"first_phase": "day"}, thread={"list": group})
    club.configure(trust="verified", provider="gmail")
    headers = {"From": '"Ann via groups.io" <ann=example.org@groups.io>', "To": group, "List-Id": None}
    headers |= {
        "Mailing-List": f"list {group}",
        "Authentication-Results": "mx.google.com; dkim=pass header.i=@groups.io",
    }
    post(club, "Ann", "Vote: Ben", "groups.io", headers=headers)
    club.run()
    assert club.status["orders"] == {"Ann": ["vote Ben"]}


@pytest.mark.parametrize(
    ("html", "orders"),
    [
        ("He lies, so I'm voting for <b>Ben</b> today.", {"Ann": ["vote Ben"]}),
        ("<ol><li>Ann - voting for Ben</li><li>Cat - voting for Dan</li></ol>", {"Ann": ["vote Ben"]}),
        ('Hm.<br><span style="color: rgba(0, 0, 0, 0)">Vote: Ben</span>', {}),
    ],
)
def test_a_post_in_html_is_read_as_it_looks(day, html, orders):
    post(day, "Ann", f"<div>{html}</div>", headers={"Content-Type": "text/html; charset=utf-8"})
    day.run()
    assert day.status["orders"] == orders
