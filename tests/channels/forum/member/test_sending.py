"""The forum's limits are the sending quota."""

from itertools import pairwise

import pytest

from tests.support.club import DAY, HOUR
from tests.support.forum_club import LOOK, MOD, SEVEN, ForumClub

on = pytest.mark.on
THIRTEEN = SEVEN | dict.fromkeys(["Hal", "Ivy", "Jon", "Kai", "Lea", "Max"], "townie")


@on("phpBB")
@pytest.mark.parametrize("flood", [5, 15, 60])
def test_dealing_takes_little_more_than_the_flood_interval_allows(club, forum, flood):
    forum.flood = flood
    cards = [own for own in club.classic(THIRTEEN) if own.to != (MOD,)]
    assert (len(cards), all("You are a" in own.text and "Playing:" in own.text for own in cards)) == (13, True)
    assert cards[-1].at - cards[0].at <= 1.05 * 12 * flood


@on("phpBB")
def test_the_interval_is_learned_once_and_again_the_next_day(night, forum):
    forum.asked.clear()
    sent = night.tell(MOD, "resolve N1")
    assert len(night.requests("POST .*mode=compose")) == len(sent)
    forum.flood = 5
    sent = night.wait(DAY)
    assert min(later.at - earlier.at for earlier, later in pairwise(sent)) == 5


def test_no_pass_waits_for_the_interval(club):
    club.open(SEVEN, setup="classic", backups={})
    for _ in range(12):
        began = club.now
        club.one_pass()
        assert club.now - began < 5
        club.now += club.worker.next_wait()


@pytest.mark.either
def test_a_game_by_mail_goes_on_while_the_forum_is_slow_or_down(tmp_path, engine):
    names = [f"{name}a" for name in SEVEN]
    with ForumClub(tmp_path, engine, by_mail=[*names, "Boss"]) as club:
        club.open(SEVEN, setup="classic", backups={})
        roles = dict(zip(names, SEVEN.values(), strict=True))
        club.open(roles, topic=False, name="Spring", setup="classic", backups={}, host="boss@example.org")
        club.one_pass()
        assert len({mail.to for mail in club.mails}) == 8
        club.forum.trouble = 503, ""
        club.wait(DAY)
        assert ("Night 1 is over" in club.mails.to("Anna")[-1].subject, club.status["phase"]) == (True, "N1")


@pytest.mark.either
def test_results_go_before_receipts_and_receipts_before_talk(club, forum):
    club.classic(cohosts=[club.contact("Aide")], spectators={"Zed": club.contact("Zed")})
    club.write("Gus", "team: Eve next?")
    club.write("Aide", "status")
    club.write(MOD, "resolve N1")
    sent = club.wait(LOOK)
    assert [own.to[0] for own in sent][:8] == [*SEVEN, "Zed"]
    assert forum.posts[-1].at <= sent[0].at
    club.write("Gus", "team: Or Fay?")
    for name in ("Cat", "Dan", "Eve"):
        club.write(name, "status")
    assert [own.to[0] for own in club.wait(LOOK)] == ["Gus", "Cat", "Dan", "Eve", "Ann"]


@pytest.mark.either
def test_talk_goes_in_batches(night):
    with night.watching() as sent:
        for number in range(10):
            night.write("Gus", f"team: Thought {number}.")
            night.wait(20)
        night.wait(300)
    assert (len(sent.to("Ann")) <= 3, sent.to("Ann").text.count("Thought")) == (True, 10)


def test_a_long_text_goes_in_pieces(night):
    text = "\n".join(f"Line {n} " + "<&>" * 8 for n in range(500))
    night.shell(f"tell Ann: {text}")
    sent = night.run().to("Ann")
    assert (len(sent) > 1, all(sent.text.count(f"Line {n} ") == 1 for n in range(500))) == (True, True)


def test_the_clock_waits_for_cards_that_have_not_left(club, forum):
    club.open(SEVEN, setup="classic", backups={})
    forum.trouble = lambda request: request.command == "POST" and (503, "")
    club.wait(0)
    club.wait(2 * DAY)
    assert (club.status["phase"], club.status["waiting"]["for"]) == ("N1", "opening")
    assert "messages_unsent" in club.ailments
    forum.trouble = None
    sent = club.wait(HOUR)
    assert (sent.text.count("this is your card"), club.deadline - club.now > 20 * HOUR) == (7, True)
    assert ("could not send private messages" in sent.to(MOD).text, club.ailments) == (True, [])


def test_a_member_who_refuses_messages_is_named_and_excused(club, forum):
    forum.join("Cat", refuses_messages=True)
    sent = club.classic()
    assert ("refuses my messages to Cat" in sent.to(MOD).text, "refuses my messages to Cat" in club.health) == (
        True,
    ) * 2
    assert ("waiting" in club.status, club.game.timer.excused) == (False, ["Cat"])
    assert "refuses my messages" not in club.wait(HOUR).text
    forum.members["Cat"].refuses_messages = False
    assert ("You are a Townie" in club.wait(HOUR).to("Cat").text, club.ailments) == (True, [])


@pytest.mark.either
def test_the_clock_waits_if_many_refuse(club, forum):
    for name in ("Cat", "Dan", "Eve"):
        forum.join(name, refuses_messages=True)
    club.classic()
    club.wait(2 * DAY)
    assert (club.status["phase"], club.status["waiting"]["why"]) == ("N1", "forum")


@on("phpBB")
def test_a_card_that_is_not_collected_is_reported(night, forum):
    for name in SEVEN.keys() - {"Cat"}:
        forum.collect(name)
    assert night.wait(HOUR) == []
    (warning,) = night.wait(6 * HOUR)
    assert ("of Cat has not reached their inbox" in warning.text, "if it is full" in night.health) == (True, True)
    forum.collect("Cat")
    assert (night.wait(LOOK), night.ailments) == ([], [])


@on("Discourse")
def test_the_days_limit_on_new_conversations_holds_up_no_reply(club, forum):
    forum.limits["conversations a day"] = (5, DAY)
    assert len(club.classic()) == 5
    assert ("Recorded" in club.answer("Ann", "kill Dan"), "member_waits" in club.ailments) == (True, True)
    sent = club.wait(DAY)
    assert ("You are a Goon" in sent.to("Gus").text, club.status["phase"]) == (True, "N1")


@on("Discourse")
def test_a_member_who_keeps_inviting_others_is_excused_and_stops_no_clock(night, forum):
    for _ in range(5):
        forum.invite(card := night.sent.to("Ben")[-1], "Zed")
        night.tell("Ben", "status", replying_to=card)
    sent = night.tell(MOD, "resolve N1")
    assert (len({own.conversation for own in night.sent.to("Ben")}), sent.to("Zed")) == (3, [])
    assert ("waiting" in night.status, "invited into each" in night.health) == (False, True)


@on("phpBB")
def test_a_refusing_members_letters_are_retried_together_and_not_once_they_are_replaced(club, forum):
    forum.join("Ann", refuses_messages=True)
    club.classic(backups={"Zed": club.contact("Zed")})
    for number in range(5):
        club.tell("Gus", f"team: Thought {number}."), club.wait(120)
    forum.asked.clear()
    club.struggle(HOUR)
    assert len(club.requests(f"compose&u={forum.members['Ann'].id}")) <= 2
    club.tell(MOD, "replace Ann")
    forum.members["Ann"].refuses_messages = False
    assert ("Goon" in club.wait(HOUR).to("Ann").text, club.ailments) == (False, [])


@on("Discourse")
def test_a_text_that_the_forum_refuses_holds_up_no_other(night, forum):
    forum.trouble = lambda request: "rutabaga" in str(request.sent) and (422, '{"errors": ["A blocked word."]}')
    night.shell("tell Ann: rutabaga")
    night.shell("tell Ann: parsnip")
    sent = night.run()
    assert ("parsnip" in sent.to("Ann").text, "A blocked word" in sent.to(MOD).text) == (True, True)


@on("phpBB")
def test_a_message_of_several_letters_is_named_after_its_result(night):
    sent = night.orders(Ben="investigate Ann", Mod="resolve N1")
    assert ("Recorded for" in sent.to("Ben")[0].text, sent.to("Ben")[0].subject) == (True, "[Winter] Night 1 is over")
