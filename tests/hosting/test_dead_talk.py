"""The talk of the dead, and talk after the end."""

import pytest

from tests.support.club import DAY, HOST, HOUR, cli
from tests.support.small_game import SEVEN, readers, ruled, start


@pytest.fixture
def two_dead(club):
    start(club)
    club.mail(HOST, "modkill Toni\nmodkill Vera\nreplace Emil with Bruno")
    return club


def test_the_dead_hear_each_other_and_a_plain_reply_goes_back(two_dead):
    sent = two_dead.mail("Toni", "dead: lighthouse")
    assert "This goes to the dead alone" in sent.to("Toni").text
    answered = two_dead.reply("Vera", sent.to("Vera")[0], "I would vote Gus, harbour")
    sent += answered + two_dead.finish_phase() + two_dead.finish_phase()
    assert readers(sent, "lighthouse") == readers(sent, "harbour") == {"Toni", "Vera"}


@pytest.mark.parametrize("name", ["Cora", "Gus", "Emil", "Mirela"])
def test_nobody_else_can_write_there(two_dead, name):
    sent = two_dead.mail(name, "Dead: kill Cora, lighthouse")
    assert "Only those who have died or left" in sent.to(name).text
    assert two_dead.status["orders"] == {}
    assert readers(sent + two_dead.finish_phase(), "lighthouse") == {name}


def test_a_list_of_the_dead_swallows_no_order(two_dead):
    two_dead.mail("Cora", "Dead: Toni, Vera\n\ninvestigate Gus")
    assert two_dead.status["orders"] == {"Cora": ["investigate Gus"]}


def test_one_with_a_choice_to_make_is_kept_out_until_it_is_made(club):
    start(club, SEVEN | {"Emil": "Hunter"})
    club.mail(HOST, "modkill Toni\nmodkill Vera\nmodkill Emil")
    for phase in ("N1", "T1"):
        assert club.status["phase"] == phase
        assert "your last choice" in club.answer("Emil", "dead: whom?")
        assert readers(club.mail("Toni", "dead: take Gus along") + club.deadline_passes(), "take Gus") == {
            "Toni",
            "Vera",
        }
    assert readers(club.mail("Toni", "dead: well"), "well") == {"Toni", "Vera", "Emil"}


def test_talk_that_waits_does_not_follow_a_player_back_to_life_or_to_their_backup(club):
    start(club, hosting={"talk_every": "2h"})
    club.mail(HOST, "modkill Toni\nmodkill Vera\nmodkill Emil")
    club.mail("Vera", "dead: first")
    club.wait(1)
    sent = (
        club.mail("Toni", "dead: lighthouse")
        + club.mail(HOST, "revive Vera anyway\nreplace Vera")
        + club.wait(3 * HOUR)
    )
    assert readers(sent, "lighthouse") == {"Toni", "Emil"}
    assert not readers(sent, "first")


@pytest.mark.parametrize("command", ["revive Vera", "undo modkill Vera"])
def test_the_host_is_warned_before_a_reader_comes_back(two_dead, command):
    two_dead.mail("Toni", "dead: It is Gus.")
    (warning,) = two_dead.mail(HOST, command)
    assert "Vera, who could read the talk of the dead" in warning.text
    assert "Vera" not in two_dead.status["in_play"]
    two_dead.reply(HOST, warning, "yes")
    assert "Vera" in two_dead.status["in_play"]
    assert "Done" in ruled(two_dead, "revive Toni")[0]  # who has only written there


@pytest.mark.mail
def test_and_before_a_phase_is_reopened_that_way(club):
    start(club)
    club.mail(HOST, "modkill Toni")
    club.finish_phase(Gus="kill Vera")
    club.mail("Toni", "dead: It is Gus.")
    warned = cli("undo", "N1", "--config", club.config)
    assert (warned.exit_code, 'write "undo N1 anyway"' in warned.output, club.status["phase"]) == (1, True, "T1")
    assert cli("undo", "N1", "anyway", "--config", club.config).exit_code == 0
    assert "Vera" in club.status["in_play"]


def test_everyone_can_talk_for_a_week_after_the_end(two_dead):
    two_dead.mail(HOST, "modkill Mia")
    assert 'you can still talk it over: begin a line with "say:"' in two_dead.mail(HOST, "end").to("Toni").text
    two_dead.wait(6 * DAY)
    everyone = {*SEVEN, "Bruno", "Mirela", "Host"}
    for name in ("Toni", "Emil", "Mirela", "Gus"):
        sent = two_dead.mail(name, f"say: {name} here. I meant to kill Cora.") + two_dead.wait(3 * HOUR)
        assert readers(sent, f"{name} here") == everyone
    assert readers(two_dead.mail("Gus", "team: sorry") + two_dead.wait(HOUR), "sorry") == {"Gus", "Mia"}
    assert two_dead.answer("Gus", "kill Cora").count("The game is over.") == 1
    two_dead.wait(DAY)
    sent = two_dead.mail("Toni", "say: late") + two_dead.wait(DAY)
    assert (readers(sent), "its talk has closed" in sent.text) == ({"Toni"}, True)


def test_talk_that_still_waits_does_not_reach_one_whom_an_undo_brings_back(club):
    start(club, SEVEN | {"Ida": "Townie"}, hosting={"talk_every": "2h"})
    club.mail(HOST, "modkill Toni\nmodkill Ida")
    club.finish_phase(Gus="kill Vera")
    club.mail("Vera", "dead: Hello.")
    sent = club.mail("Toni", "dead: lighthouse") + club.mail(HOST, "undo N1") + club.wait(3 * HOUR)
    assert (readers(sent, "lighthouse"), "Vera" in club.status["in_play"]) == ({"Toni", "Ida"}, True)
