import pytest
from helpers import HOST, HOUR, UN1
from mended import SEVEN, start

QUIET = {name: "pass" for name in UN1 if name != "Rudi"}


def without_rudi(club, **texts):
    club.orders(**QUIET | texts)
    return club.deadline_passes()


def test_one_reminder_to_the_silent_and_an_early_digest(winter):
    winter.orders(**QUIET)
    winter.now = winter.deadline - 4 * HOUR
    (reminder,) = winter.run()
    assert (reminder.to, "no order from you" in reminder.text) == ("rudi@example.org", True)
    (digest,) = winter.wait(HOUR)
    assert "No order from Rudi." in digest.text
    assert not winter.wait(2 * HOUR)


def test_a_phase_of_an_hour_has_neither(club):
    club.start(clock={"night": "1h", "day": "1h"})
    assert not club.wait(HOUR - 1)


def test_deadlines_in_a_players_own_zone(winter):
    assert "Wednesday 23 December at 05:00 CET" in winter.answer("Rudi", "timezone europe/berlin")
    assert "no time zone" in winter.answer("Rudi", "timezone Mars")
    assert "23:00 EST" in winter.answer("Nora", "pass")


def test_silence_earns_a_warning_and_then_a_backup_with_the_seats_history(winter):
    winter.finish_phase(Rudi="spy Nora")
    assert "A warning" in without_rudi(winter).to("Rudi").text
    sent = without_rudi(winter)
    assert "You spied on Nora: North Korea" in sent.to("Mirela").text
    assert "Mirela takes over from Rudi" in sent.to("Uma").text
    assert "Rudi, who sent nothing" in sent.to(HOST).text


def test_an_early_order_counts_for_its_night(winter):
    winter.finish_phase()
    winter.finish_phase(Rudi="spy Nora")
    assert "A warning" not in without_rudi(winter).text
    without_rudi(winter)
    assert "Rudi" in winter.status["in_play"]


def test_the_last_backup_is_kept_for_the_assassin_unless_the_host_says(club):
    club.start(backups={"Bruno": "bruno@example.org"})
    without_rudi(club)
    assert "is kept for" in without_rudi(club).to(HOST).text
    assert "it idles" in club.answer("Uma", "quit")
    club.mail(HOST, "replace Rudi")
    assert "Bruno" in club.status["in_play"]


def test_a_quit_is_no_death_and_the_backup_catches_up_with_the_team(winter):
    winter.mail("Chloe", "invade Uma\nteam: lighthouse")
    sent = winter.mail("Chloe", "I quit")
    assert all(words in sent.to("Mirela").text for words in ("You are China", "lighthouse", "invade Uma"))
    assert len(winter.status["in_play"]) == 11
    winter.mail("Chloe", "quit")
    assert not winter.finish_phase().to("Chloe")


def test_the_special_backup_gets_no_other_seat_even_once_the_shot_is_spent(club):
    club.start(backups={"Bruno": "bruno@example.org"})
    club.finish_phase(Jade="assassinate Rudi", Audrey="imprison Rudi")
    assert "it idles" in club.answer("Carl", "quit")
    assert club.status["backups"] == ["Bruno"]


def test_without_that_rule_only_as_many_are_kept_as_may_still_be_needed(club):
    club.start(rules={"special_backup": False})
    club.mail("Carl", "quit")
    assert "it idles" in club.answer("Uma", "quit")
    assert club.status["backups"] == ["Mirela"]


@pytest.mark.parametrize("victim", ["Jade", "Rudi"])
def test_the_kept_backup_does_not_show_whose_death_it_was(club, victim):
    club.start(backups={"Bruno": "bruno@example.org"})
    club.finish_phase(Chloe=f"invade {victim}")
    assert "it idles" in club.answer("Carl", "quit")


def test_a_phase_with_nothing_to_order_is_not_counted_and_the_warning_says_what_to_send(club):
    start(club)
    mails = []
    for _ in range(4):
        assert "Toni" in club.status["in_play"]
        club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni"}, "pass"))
        mails.append((club.wait(club.deadline - club.now - HOUR) + club.deadline_passes()).to("Toni"))
    assert ['or just "pass"' in own[-1].text for own in mails] == [False, True, True, False]
    assert [len(own) for own in mails] == [1, 2, 1, 2]  # a reminder only by day
    assert "Toni" not in club.status["in_play"]


@pytest.mark.parametrize("text", ["Lovely weather.", "status", "ask: When?", "no"])
def test_any_mail_shows_that_a_player_is_there(winter, text):
    assert "A warning" not in without_rudi(winter, Rudi=text).to("Rudi").text
