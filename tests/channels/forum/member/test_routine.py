"""A host's routine where the days are played in a topic, and everyone writes by private message."""

import pytest

from mailbot.channels.forum.channel import TopicChannel
from tests.support.club import HOUR
from tests.support.forum_club import MOD, SEVEN


def test_posts_count_as_activity_and_may_hold_an_absence_or_a_line_to_the_host(club):
    club.classic(first_phase="day", hosting={"prod_after": "6h"}, story={"opening": club.bold("Seven") + " awoke."})
    assert club.posted[-1].startswith("Seven awoke.")
    sent = club.post(Cat=club.bold("V/LA until Friday"), Dan="Hm.\n\n@mod: can we get a prod on Eve?")
    assert ("prod on Eve" in sent.to(MOD).text, "You are away until" in sent.to("Cat").text) == (True, True)
    club.wait(5 * HOUR)
    club.post(Dan="Vote: Eve")
    sent = club.wait(HOUR)
    assert {name for name in SEVEN if "I have heard nothing" in sent.to(name).text} == SEVEN.keys() - {"Cat", "Dan"}
    assert "Dan: 2 posts in Day 1" in club.answer(MOD, "activity")
    assert "Away (V/LA): Cat until Friday" in club.posted[-1]
    assert "votes for Eve" in club.answer("Ben", "iso Dan")


def test_a_hydras_heads_both_get_the_card_and_both_vote(club):
    players = {name: club.contact(name) for name in SEVEN} | {"Ben": {"heads": list(map(club.contact, ["One", "Two"]))}}
    sent = club.classic(first_phase="day", players=players)
    assert ["You are a Cop" in sent.to(head).text for head in ("One", "Two")] == [True, True]
    club.post(One="Vote: Ann")
    club.post(Two="Vote: Gus")
    assert club.status["orders"] == {"Ben": ["vote Gus"]}


def test_a_backup_says_no_and_the_chats_are_released_in_the_topic(club):
    club.classic(backups={"Bruno": club.contact("Bruno")})
    club.orders(Ann="team: The windmill.", **dict.fromkeys(SEVEN.keys() - {"Ann", "Eve"}, "pass"))
    assert "Could you still take it?" in club.deadline_passes().to("Bruno").text
    club.tell("Bruno", "no")
    assert club.status["backups"] == []
    club.orders(Ann="concede", Gus="concede")
    assert "What was done in Night 1" in club.posted[-1]
    club.post(Ben="Good game.")  # Discourse refuses a fourth reply in a row
    club.shell("release chats")
    club.run()
    assert "The windmill." in club.posted[-1]


@pytest.mark.on("phpBB")
def test_nobody_is_prodded_while_the_topic_cannot_be_read(club, monkeypatch):
    club.classic(first_phase="day", hosting={"prod_after": "6h"})
    club.wait(5 * HOUR)
    club.forum.post("Dan", "Here.")
    with monkeypatch.context() as patch:
        patch.setattr(TopicChannel, "_visit", lambda *_, **__: None)
        club.now += 2 * HOUR
        assert "I have heard nothing" not in club.one_pass().text
    sent = club.wait(200)
    assert {name for name in SEVEN if "I have heard nothing" in sent.to(name).text} == SEVEN.keys() - {"Dan"}
