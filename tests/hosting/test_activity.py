"""Prods, limits on posts, absences, lines to the host, and the question to the next backup."""

import pytest

from tests.support.club import DAY, HOST, HOUR, address
from tests.support.small_game import SEVEN, readers, ruled, start, verified

ALL = set(SEVEN)
PROD = "I have heard nothing from you for"


def day(club, length="10d", rules=None, **hosting):
    rules = {"first_phase": "day", "max_extensions": 0} | (rules or {})
    return start(club, rules=rules, clock={"day": length}, hosting=hosting)


def test_the_silent_are_prodded_and_the_host_hears_of_a_second_prod(club):
    assert "nothing for 48 hours, not counting nights, is prodded" in day(club, prod_after="48h").to("Toni").text
    club.wait(DAY)
    club.orders(Toni="say: Hello", Cora="vote Gus")
    assert not readers(club.wait(DAY - 60), PROD)
    assert readers(sent := club.wait(60), PROD) == ALL - {"Toni", "Cora"}
    assert "prod" not in sent.to(HOST).text
    club.orders(**dict.fromkeys(ALL - {"Emil", "Toni", "Cora"}, "pass"))
    assert readers(club.wait(DAY), PROD) == {"Toni", "Cora"}
    assert "Emil has not answered a prod" in club.wait(DAY).to(HOST).text


def test_silence_adds_up_over_days_without_nights_and_pauses(club):
    day(club, "24h", {"replace_inactive": False}, prod_after="30h")
    club.deadline_passes()
    club.mail("Cora", "investigate Gus")
    club.deadline_passes()
    club.wait(2 * HOUR)
    club.mail(HOST, "pause")
    assert not readers(club.wait(3 * DAY) + club.mail(HOST, "resume") + club.wait(3 * HOUR), PROD)
    assert readers(club.wait(HOUR + 60), PROD) == ALL - {"Cora"}


def test_a_substitute_and_a_silenced_player_are_not_prodded(club):
    start(club, SEVEN | {"Dora": "Silencer"}, clock={"day": "10d"}, hosting={"prod_after": "48h"})
    club.finish_phase(Dora="silence Toni")
    assert "Because of what was done to you last night, you cannot talk" in club.answer("Toni", "say: Hello")
    club.wait(DAY)
    club.mail(HOST, "replace Emil")
    assert readers(club.wait(DAY + 60), PROD) == ALL - {"Toni", "Emil"}
    assert readers(club.wait(DAY), PROD) == {"Bruno"}


def test_activity_lists_the_longest_silent_first(club):
    day(club)
    club.orders(Toni="say: One", Vera="say: Two")
    club.wait(5 * HOUR)
    club.orders(Toni="say: Three", Gus="team: Not a post")
    club.wait(HOUR)
    lines = [line for line in club.answer(HOST, "activity").splitlines() if line.startswith("- ")]
    assert lines[0] == "- Mia: 0 posts in Day 1, 0 in all. No sign of life yet."
    assert lines[4:] == [
        "- Vera: 1 post in Day 1, 1 in all. Last sign of life 6 hours ago.",
        "- Toni: 2 posts in Day 1, 2 in all. Last sign of life 1 hour ago.",
        "- Gus: 0 posts in Day 1, 0 in all. Last sign of life 1 hour ago.",
    ]


def test_too_many_posts_are_told_to_the_player_and_then_to_the_host(club):
    day(club, max_posts=2)
    told = [club.mail("Toni", f"say: Number {number}") for number in range(4)]
    assert [readers(sent, "this game allows") for sent in told] == [set(), {"Toni"}, {"Toni"}, set()]
    assert [readers(sent, "has posted more than 2") for sent in told] == [set(), set(), {"Host"}, set()]


def test_too_few_posts_are_told_to_the_player_and_then_to_the_host(club):
    day(club, "48h", min_posts=1)
    club.orders(Toni="say: Hi", Vera="V/LA for 3 days", Gus="vote Toni")
    assert readers(sent := club.wait(37 * HOUR), "asks for at least 1") == ALL - {"Toni", "Vera"}
    assert "Too few" not in sent.to(HOST).text
    club.orders(Mia="say: Hi", Cora="say: Hi", Dora="say: Hi")
    assert "ended, in spite of a warning: Gus (0), Emil (0)." in club.deadline_passes().to(HOST).text


def test_a_day_that_is_cut_short_asks_for_no_posts(club):
    day(club, "48h", min_posts=1)
    club.wait(37 * HOUR)
    assert "Too few" not in club.mail(HOST, "resolve D1").text


def test_an_absence_stops_prods_and_replacement_until_it_ends(club):
    day(club, "24h", prod_after="6h")
    sent = club.mail("Toni", "I'll be V/LA until Thursday, sorry. Vote Gus")
    assert "Toni is away (V/LA) until Thursday" in sent.to(HOST).text
    assert club.status["orders"] == {"Toni": ["vote Gus"]}
    assert "Away (V/LA): Toni until Thursday 24 December." in club.answer("Vera", "count")
    for _ in range(5):  # the absence ends during the fourth, and the fifth earns a warning
        sent = club.orders(**dict.fromkeys(ALL - {"Toni"}, "pass")) + club.wait(7 * HOUR)
        assert ("Toni" in readers(sent, PROD)) == (club.status["phase"] == "D3")
        sent = club.deadline_passes()
    assert "A warning" in sent.to("Toni").text
    assert "Away" not in club.answer("Vera", "count")
    club.orders(**dict.fromkeys(ALL - {"Toni"}, "pass"))
    club.deadline_passes()
    assert "Bruno" in club.status["in_play"]


def test_back_ends_an_absence(club):
    day(club, prod_after="6h")
    club.mail("Toni", "V/LA for a week")
    club.wait(DAY)
    assert "no longer listed as away" in club.answer("Toni", "I'm back!")
    assert "Toni" in readers(club.wait(6 * HOUR + 1), PROD)


@pytest.mark.parametrize("text", ["V/LA until 1/5", "V/LA for 6 weeks", "V/LA"])
def test_an_absence_with_no_clear_end_is_refused(club, text):
    day(club)
    assert "could not tell until when" in club.answer("Toni", f"{text}\nvote Gus")
    assert (club.game.person("Toni").presence.absence, club.status["orders"]) == (None, {"Toni": ["vote Gus"]})


def test_public_talk_can_hold_an_absence_and_a_line_to_the_host(club):
    day(club)
    assert "You are away until" in club.answer("Toni", "say: Bye all. V/LA until Friday")
    assert "Gus has written to you in the public talk" in club.mail("Gus", "say: @mod: a count, please?").to(HOST).text
    assert not club.mail("Gus", "say: @mod: (privately) I am the windmill").to(HOST)
    (question,) = club.mail("Vera", "say: Can we get a prod on Emil, @mod?\n@mod: please").to("Vera")
    assert "Vera has written to you in the public talk" in club.reply("Vera", question, "yes").to(HOST).text


def warn_emil(club):
    start(club)
    club.orders(**dict.fromkeys(ALL - {"Emil"}, "pass"))
    sent = club.deadline_passes()
    assert readers(sent, "Could you still take it?") == {"Bruno"}
    assert "Emil" not in sent.to("Bruno")[-1].text
    return sent.to("Bruno")[-1]


@pytest.mark.mail
@pytest.mark.parametrize(
    ("answer", "heir"),
    [("no", "Mirela"), ("Sorry, no.", "Mirela"), ("Sorry, I can't", "Mirela"), ("Yes!", "Bruno"), ("Hm", "Bruno")],
)
def test_the_next_backup_is_asked_and_skipped_if_not_free(club, answer, heir):
    sent = club.reply("Bruno", warn_emil(club), answer)
    assert readers(sent, "Could you still take it?") == ({"Mirela"} & {heir})
    assert ("Bruno is no longer free" in sent.to(HOST).text) == (heir == "Mirela")
    club.orders(**dict.fromkeys(ALL - {"Emil"}, "pass"))
    club.deadline_passes()
    assert club.status["in_play"][-1] == heir
    assert verified(club).startswith("Verified")


def test_a_backup_who_said_no_can_be_added_again(club):
    club.reply("Bruno", warn_emil(club), "no")
    assert "Bruno is added" in ruled(club, f"backup Bruno memory:{address('Bruno')}")[0]
    assert club.status["backups"] == ["Mirela", "Bruno"]


def test_a_no_from_a_backup_who_has_a_seat_by_now_changes_nothing(club):
    question = warn_emil(club)
    club.mail(HOST, "replace Emil")
    assert "given a seat since I asked" in club.reply("Bruno", question, "no").to("Bruno").text
    assert "Bruno" in club.status["in_play"]


def test_the_holiday_rules_can_be_switched_off(club):
    opening = club.start(rules={"extend_requests": 0, "max_extensions": 0, "replace_inactive": False}).text
    assert [words for words in ("doubled", "runs another", "replaced by a backup") if words in opening] == []
    assert "only the host can move a deadline" in club.answer("Rudi", "extend")
    assert '"extend"' not in club.answer("Rudi", "help")
    for _ in range(3):
        club.deadline_passes()
    assert (club.status["phase"], club.status["backups"]) == ("D2", ["Bruno", "Mirela"])
