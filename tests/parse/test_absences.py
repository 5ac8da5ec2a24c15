"""V/LA as people write it, in a message and in a post; and the lines of a post that are for the host."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from mailbot.model.absences import absence_of
from mailbot.parse.absences import absence_in
from mailbot.parse.posts.asides import asides_in
from tests.support.club import moment

ZONE, NOW = "Europe/Berlin", int(moment("2026-12-23T12:00:00+01:00"))  # a Wednesday


def days(line):
    absence = absence_of(absence_in(line), NOW, ZONE)
    times = (absence.since, absence.until) if absence else ()
    return " to ".join(f"{datetime.fromtimestamp(at, ZoneInfo(ZONE)):%d %b %H:%M}" for at in times if at != NOW)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("V/LA until Monday", "28 Dec 23:59"),
        ("**V/LA until Monday.**", "28 Dec 23:59"),
        ("vla til mon", "28 Dec 23:59"),
        ("@mod: I'll be V/LA through Sunday, family stuff", "27 Dec 23:59"),
        ("Sorry all. I'm going to be on V/LA until tomorrow evening!", "24 Dec 23:59"),
        ("V/LA until Wednesday", "30 Dec 23:59"),
        ("V/LA for 2 days", "25 Dec 12:00"),
        ("V/LA for the next 36 hours", "25 Dec 00:00"),
        ("I'm away for a week", "30 Dec 12:00"),
        ("V/LA until 5 January", "05 Jan 23:59"),
        ("V/LA until Tuesday, Jan 5th", "05 Jan 23:59"),
        ("V/LA until the 2nd", "02 Jan 23:59"),
        ("V/LA until 2027-01-05", "05 Jan 23:59"),
        ("V/LA Friday to Monday", "25 Dec 00:00 to 28 Dec 23:59"),
        ("V/LA Fri-Sun", "25 Dec 00:00 to 27 Dec 23:59"),
        ("V/LA this weekend", "25 Dec 00:00 to 27 Dec 23:59"),
        ("V/LA from Saturday for 2 days", "26 Dec 00:00 to 27 Dec 23:59"),
        ("V/LA on Friday", "25 Dec 00:00 to 25 Dec 23:59"),
        ("V/LA tomorrow", "24 Dec 00:00 to 24 Dec 23:59"),
        ("V/LA until 1/5", ""),
        ("V/LA until 30 February", ""),
        ("V/LA until 2026-12-01", ""),
        ("V/LA from Friday", ""),
        ("V/LA", ""),
    ],
)
def test_until_when(line, meant):
    assert days(line) == meant


def test_a_weekend_that_has_begun_is_this_one():
    saturday = NOW + 3 * 86_400
    absence = absence_of(absence_in("V/LA this weekend"), saturday, ZONE)
    assert (absence.since, absence.until) == (saturday, moment("2026-12-27T23:59:00+01:00"))


@pytest.mark.parametrize(
    "text",
    [
        "Emil is V/LA until Monday",
        "Is Emil V/LA until Monday?",
        "V/LA until Monday?",
        "V/LA is no excuse",
        "I'm not V/LA until Monday",
        "He got away for 2 days",
        "Away with him",
        "> V/LA until Monday\nHow convenient.",
        "[spoiler]V/LA until Monday[/spoiler]",
        "The mod: a fine person",
        "I modded that game. Write to mod@example.org",
        "> @mod: prod Emil\nAgreed.",
        "Back to Emil: why?",
    ],
)
def test_talk_is_only_talk(text):
    assert not asides_in(text)


@pytest.mark.parametrize(
    ("text", "passed_on"),
    [
        ("Hm.\n@mod: can we get a prod on Emil?\nVote: Emil", "@mod: can we get a prod on Emil?"),
        ("**Mod: requesting replacement**", "Mod: requesting replacement"),
        ("Mod, is the count right?", "Mod, is the count right?"),
        ("Can we get a count, @Moderator?", "Can we get a count, @Moderator?"),
        ("@Araver the deadline is wrong", "@Araver the deadline is wrong"),
        ("**@mod:**\n\nPlease prod Emil.", "@mod: Please prod Emil."),
    ],
)
def test_a_line_to_the_host(text, passed_on):
    assert asides_in(text, ["Araver"]).to_host == (passed_on,)
