import pytest

from tests.support.club import HOST, HOUR, UN1
from tests.support.small_game import SEVEN, start

QUIET = {name: "pass" for name in UN1 if name != "Rudi"}


def without_rudi(club, **texts):
    club.orders(**QUIET | texts)
    return club.deadline_passes()


@pytest.mark.mail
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


@pytest.mark.mail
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


@pytest.mark.mail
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


@pytest.mark.mail
@pytest.mark.parametrize("victim", ["Jade", "Rudi"])
def test_the_kept_backup_does_not_show_whose_death_it_was(club, victim):
    club.start(backups={"Bruno": "bruno@example.org"})
    club.finish_phase(Chloe=f"invade {victim}")
    assert "it idles" in club.answer("Carl", "quit")


@pytest.mark.parametrize("silent", ["Cora", "Toni"])
def test_a_silent_night_and_day_cost_any_role_its_seat_after_a_warning_that_says_what_to_send(club, silent):
    start(club)
    club.orders(**dict.fromkeys(SEVEN.keys() - {silent}, "pass"))
    assert 'or just "pass"' in club.deadline_passes().to(silent)[-1].text
    club.orders(**dict.fromkeys(SEVEN.keys() - {silent}, "pass"))
    assert "A warning" in club.wait(club.deadline - club.now - HOUR).to(silent).text
    assert silent in club.status["in_play"]
    club.deadline_passes()
    assert silent not in club.status["in_play"]


def test_a_warned_player_with_nothing_to_order_is_reminded_at_night(club):
    start(club)
    club.finish_phase()
    club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni"}, "pass"))
    club.deadline_passes()
    club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni", "Vera"}, "pass"))
    sent = club.wait(club.deadline - club.now - HOUR)
    assert ("A warning" in sent.to("Toni").text, sent.to("Vera")) == (True, [])


def play_without_toni(club, hours):
    """Each day ends by a hammer on nobody after so many hours, and each night at its deadline. Is Toni still in?"""
    seated = []
    for length in hours:
        if length is None:
            club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni"}, "pass"))
            club.deadline_passes()
        else:
            club.wait(length * HOUR)
            club.orders(**dict.fromkeys(SEVEN.keys() - {"Toni"}, "vote nobody"))
        seated.append("Toni" in club.status["in_play"])
    return seated


@pytest.mark.parametrize(
    ("night", "hours", "seated"),
    [
        ("24h", [None, 1, None], [True, True, False]),  # 25 hours, and then 49
        ("24h", [None, 20], [True, True]),
        ("12h", [None, 1, None, 1, None, 23], [True] * 5 + [False]),
        ("72h", [None, 1, None], [True, True, False]),  # an hour is no time to answer the warning
        ("72h", [None, 13], [True, False]),
    ],
)
def test_after_a_hammer_the_silence_must_have_lasted_48_hours(club, night, hours, seated):
    start(club, rules={"hammer": True}, clock={"night": night, "ends_at": "any"})
    assert play_without_toni(club, hours) == seated


def test_those_hours_run_from_the_last_message_and_leave_out_a_pause(club):
    start(club, rules={"hammer": True}, clock={"ends_at": "any"})
    club.mail("Toni", "hello")
    assert play_without_toni(club, [None, 1]) == [True, True]
    club.mail(HOST, "pause")
    club.wait(100 * HOUR)
    club.mail(HOST, "resume")
    club.wait(13 * HOUR)
    club.mail(HOST, "resolve N2")
    assert "Toni" in club.status["in_play"]  # 38 hours
    assert play_without_toni(club, [11]) == [False]


def test_a_pregame_and_the_night_after_it_are_no_night_and_day(club):
    start(club, rules={"pregame": True})
    assert play_without_toni(club, [None] * 3) == [True, True, False]


@pytest.mark.parametrize("text", ["Lovely weather.", "status", "ask: When?", "no"])
def test_any_mail_shows_that_a_player_is_there(winter, text):
    assert "A warning" not in without_rudi(winter, Rudi=text).to("Rudi").text
