"""Messages say only what holds in their game, and say it once."""

import pytest

from mailbot.render.filters import length_of_time
from tests.support.club import HOST, cli
from tests.support.lists import LIST
from tests.support.small_game import start


@pytest.mark.parametrize(
    ("rules", "said"),
    [({}, None), ({"hammer": True}, "4 votes to make a majority"), ({"lynch": "majority"}, "4 votes at the deadline")],
)
def test_a_count_speaks_of_a_majority_only_where_one_matters(club, rules, said):
    (opening,) = start(club, rules={"first_phase": "day"} | rules, thread={"list": LIST}).to(LIST)
    count = opening.text.partition("In play")[0]
    assert said in count if said else "It takes" not in count


def test_a_prisoner_is_told_why_they_cannot_vote(winter):
    winter.finish_phase(Audrey="imprison Nora")
    assert "You were imprisoned last night, so you cannot vote today." in winter.answer("Nora", "vote Uma")


def test_a_status_that_takes_the_vote_is_named(club):
    start(club, rules={"first_phase": "day"})
    club.mail(HOST, "give Toni: no vote")
    assert 'Your card has "no vote", so you cannot vote today.' in club.answer("Toni", "vote Gus")


def test_long_times_are_in_days():
    assert [length_of_time(hours * 3600) for hours in (48, 84, 240)] == ["48 hours", "84 hours", "10 days"]


def test_status_gives_the_deadline_in_words(winter):
    assert "Night 1, ends on Tuesday 22 December at 23:00 EST" in cli("status", "--config", winter.config).output


def test_a_replacement_is_announced_once(club):
    start(club, thread={"list": LIST})
    sent = club.mail("Toni", "quit")
    assert [len(sent.to(name)) for name in ("Toni", "Bruno", "Vera", HOST)] == [1, 1, 1, 1]
    later = club.finish_phase()
    for reader in (LIST, "Vera"):
        assert [own.to(reader).text.count("Bruno takes over from Toni") for own in (sent, later)] == [1, 0]
    assert "Bruno (for Toni)" in later.to(LIST).text


@pytest.mark.servers
def test_a_pass_with_no_game_says_so(club):
    assert "There is no game yet" in cli("run", "--once", "--config", club.config).output
