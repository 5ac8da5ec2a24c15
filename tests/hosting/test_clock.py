from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from mailbot.hosting.clock import first_deadline, later, next_deadline
from mailbot.model.values import Clock
from tests.support.club import DAY, HOST, HOUR, UN1, moment

NEW_YORK = Clock(ends_at="23:00", timezone="America/New_York")


def local(stamp):
    return datetime.fromtimestamp(stamp, ZoneInfo("America/New_York")).isoformat()


@pytest.mark.parametrize(
    ("start", "end"),
    [("2026-12-21T12:00-05:00", "2026-12-22T23:00:00-05:00"), ("2026-12-21T23:01-05:00", "2026-12-23T23:00:00-05:00")],
)
def test_the_first_night_lasts_at_least_its_length(start, end):
    assert local(first_deadline(NEW_YORK, moment(start), DAY)) == end


@pytest.mark.parametrize(
    ("previous", "late_by", "end"),
    [
        ("2027-03-13T23:00-05:00", 1, "2027-03-14T23:00:00-04:00"),
        ("2026-10-31T23:00-04:00", 1, "2026-11-01T23:00:00-05:00"),
        ("2026-12-21T23:00-05:00", 6 * HOUR, "2026-12-22T23:00:00-05:00"),
        ("2026-12-21T23:00-05:00", 6 * HOUR + 1, "2026-12-23T23:00:00-05:00"),
        ("2026-12-21T23:00-05:00", -20 * HOUR, "2026-12-22T23:00:00-05:00"),
    ],
)
def test_the_next_phase_keeps_the_hour_and_three_quarters_of_its_length(previous, late_by, end):
    assert local(next_deadline(NEW_YORK, int(moment(previous)), moment(previous) + late_by, DAY)) == end


def test_an_hour_that_the_clocks_skip_moves_one_deadline_only():
    clock, end, ends = Clock(ends_at="02:30", timezone="America/New_York"), int(moment("2027-03-13T02:30-05:00")), []
    for _ in range(2):
        end = next_deadline(clock, end, end, DAY)
        ends.append(local(end))
    assert ends == ["2027-03-14T03:30:00-04:00", "2027-03-15T02:30:00-04:00"]


def test_doubling_keeps_the_hour_across_a_change_of_the_clocks():
    assert local(later(NEW_YORK, int(moment("2027-03-13T23:00-05:00")), DAY)) == "2027-03-14T23:00:00-04:00"


def test_too_few_orders_extend_a_phase_once_without_names(winter):
    first = winter.deadline
    winter.orders(Rudi="spy Alf", Chloe="invade Rudi", Jade="pass", Uma="leave", Swati="shield", Enzo="pass")
    notice = winter.deadline_passes()
    assert (winter.status["phase"], winter.deadline) == ("N1", first + DAY)
    assert "Too few" in notice.to("Carl").text
    assert not any(name in notice.to("Carl").text for name in UN1)
    winter.deadline_passes()
    assert winter.status["phase"] == "D1"


def test_exactly_half_is_enough(winter):
    winter.orders(Rudi="spy Alf", Chloe="invade Rudi", Jade="pass", Uma="leave", Swati="shield; spy Uma")
    winter.deadline_passes()
    assert winter.status["phase"] == "D1"


def test_four_requests_double_a_phase_once(winter):
    first = winter.deadline
    winter.orders(Rudi="extend\nextend", Alf="extend", Uma="extend")
    assert winter.deadline == first
    assert "doubled" in winter.mail("Jade", "extend").to("Carl").text
    winter.orders(Carl="extend", Nora="extend", Enzo="extend", Swati="extend")
    assert winter.deadline == first + DAY
    winter.deadline_passes()
    assert (winter.status["phase"], winter.deadline) == ("N1", first + 2 * DAY)


def test_a_night_ends_when_all_are_final_and_the_day_keeps_its_end(winter):
    first = winter.deadline
    winter.orders(**{name: "final" for name in UN1 if name != "Uma"})
    winter.orders(Rudi="spy Alf", Uma="final")
    assert winter.status["phase"] == "N1"
    winter.orders(Rudi="[color=red]spy Nora[/color]")
    assert (winter.status["phase"], winter.deadline) == ("D1", first + DAY)


def test_final_does_not_count_beside_an_order_that_failed(winter):
    winter.orders(**{name: "final" for name in UN1 if name != "Rudi"})
    assert "not marked you as done" in winter.answer("Rudi", "spy Brazil\nfinal")
    assert winter.status["phase"] == "N1"


@pytest.mark.mail
def test_a_mail_counts_by_its_arrival_not_its_date_or_its_reading(club):
    club.start(rules={"max_extensions": 0})
    deadline = club.deadline
    club.deliver("Chloe", "invade Rudi", at=deadline - 1, headers={"Date": "Mon, 1 Jan 2035 00:00:00 +0000"})
    club.deliver("Carl", "save Rudi", at=deadline, headers={"Date": "Mon, 21 Dec 2026 18:00:00 +0000"})
    club.deliver("Nora", "spy Uma", at=deadline + 5)
    club.deliver("Alf", "vote Uma", at=deadline + 5)
    club.now = deadline + HOUR
    sent = club.run()
    assert "Rudi" not in club.status["in_play"]
    assert "after Night 1 had closed" in sent.to("Nora").text
    assert (club.status["orders"], club.status["early"]) == ({"Alf": ["vote Uma"]}, {})


def test_after_a_long_outage_only_one_phase_is_resolved(club):
    club.start(rules={"max_extensions": 0})
    club.wait(10 * DAY)
    assert club.status["phase"] == "D1"
    assert club.deadline - club.now >= 18 * HOUR


def test_an_early_order_waits_for_the_night_or_lapses(winter):
    winter.finish_phase()
    assert "Recorded for Night 2: spy Alf" in winter.answer("Rudi", "spy Alf")
    sent = winter.finish_phase(Nora="spy Uma", Carl="vote Alf", Rudi="vote Alf")
    assert winter.status["orders"] == {"Nora": ["spy Uma"]}
    assert '"spy Alf" has lapsed' in sent.to("Rudi").text


def test_orders_count_after_a_phase_was_opened_by_a_clock_that_ran_ahead(club):
    club.start(rules={"max_extensions": 0})
    true_time = club.now
    club.deadline_passes()
    club.now = true_time + HOUR
    assert "Recorded for Day 1: vote Alf" in club.answer("Rudi", "vote Alf")


def test_the_host_sets_the_deadline_again_after_a_clock_that_ran_ahead(winter):
    true_time = winter.now + HOUR
    winter.wait(400 * DAY)
    winter.deadline_passes()
    winter.now = true_time
    assert "Day 1 ends on Thursday 27 January 2028 at 23:00 EST" in winter.answer("Rudi", "vote Alf")
    told = winter.mail(HOST, "deadline tomorrow 18:00").to("Rudi").text
    assert "Day 1 ends on Tuesday 22 December at 18:00 EST" in told
    winter.mail("Rudi", "vote Nora")
    winter.wait(3 * HOUR)
    assert "Rudi votes for Nora" in winter.since().to("Uma")[-1].text
    assert "you pass" in winter.answer("Uma", "pass")


def test_resolve_says_when_it_ends_a_pause(winter):
    assert "ends the pause" not in winter.answer(HOST, "resolve N1")
    winter.mail(HOST, "pause")
    assert "ends the pause" in winter.answer(HOST, "resolve D1")
    assert (winter.status["phase"], winter.status["paused"]) == ("N2", False)
