"""The clock waits for the mail."""

import pytest

from mailbot.store import backups
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOST, HOUR, UN1, Club, address, cli
from tests.support.unruly_provider import Unruly, gmails_limit

pytestmark = pytest.mark.servers

PLAIN = {"clock": {"ends_at": "any"}, "rules": {"max_extensions": 0}}


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path, Unruly) as club:
        yield club


def block(club, refusal="550 5.7.1 Message rejected as unsolicited mail"):
    club.server.refuse_data = lambda to: refusal


def mend(club):
    club.server.calm_down()
    return club.wait(1800)


def test_six_days_of_refusals_pass_no_phase_and_lose_no_seat(club):
    club.start(**PLAIN)
    block(club)
    assert not club.struggle(6 * DAY, 4 * HOUR)
    assert (club.status["phase"], club.status["in_play"]) == ("D1", list(UN1))
    assert "waiting" in club.ailments
    for said in (club.health, cli("status", "--config", club.config).output):
        assert "Its opening has not reached the players" in said
        assert "550 5.7.1 Message rejected" in said
    assert club.worker.next_wait() == 1800
    sent = mend(club)
    assert club.deadline == club.now + DAY
    for name in UN1:
        assert [mail.subject for mail in sent.to(name) if "reminder" not in mail.subject] == [
            "[Winter] Night 1 is over",
            "[Winter] Day 1 has a new deadline",
        ]
        assert "ends on Monday 28 December at 12:30 EST" in sent.to(name)[-1].text
    assert ("waiting" not in club.status, club.ailments) == (True, [])
    assert any("reminder" in mail.subject for mail in club.wait(DAY - HOUR))
    club.deadline_passes()
    assert club.status["in_play"] == list(UN1)


@pytest.mark.parametrize(("delay", "moved"), [(6 * HOUR, False), (6 * HOUR + 1, True)])
def test_the_deadline_moves_only_if_less_than_three_quarters_are_left(club, delay, moved):
    block(club)
    club.start(**PLAIN)
    first = club.deadline
    club.server.calm_down()
    sent = club.wait(delay)
    assert (club.deadline != first, "no longer holds" in sent.text) == (moved, moved)


def test_a_fixed_hour_is_kept(club):
    block(club)
    club.start()
    club.struggle(3 * DAY, 12 * HOUR)
    mend(club)
    assert club.status["deadline"] == "2026-12-25T23:00:00-05:00"


def test_a_worker_that_starts_late_gives_the_first_night_its_time(club, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(club, "run", lambda: None)
        club.start(**PLAIN)
    assert club.status["waiting"]["why"] == "queued"
    club.wait(3 * DAY)
    assert (club.status["phase"], club.deadline) == ("N1", club.now + DAY)


def test_the_bots_own_limit_holds_the_clock_too(club):
    club.configure(daily_limit=20)
    club.start(**PLAIN)
    club.wait(HOUR)
    assert (club.status["waiting"]["why"], "limit is used up" in club.health) == ("limit", True)
    club.struggle(DAY, HOUR)
    assert club.status["phase"] == "N1"
    assert all("this is your card" in club.since().to(name).text for name in UN1)
    assert club.deadline - club.now > 18 * HOUR


def test_orders_count_while_it_waits_and_final_or_resolve_still_end_it(club):
    block(club)
    club.start(**PLAIN)
    club.wait(2 * DAY)
    club.mail("Rudi", "spy Alf")
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}
    club.orders(**dict.fromkeys(UN1, "final"))
    assert club.status["phase"] == "D1"
    club.mail(HOST, "resolve D1")
    assert (club.status["phase"], club.status["waiting"]["for"]) == ("N2", "opening")
    assert "Night 1 is still open" in mend(club).to("Rudi").text


def test_an_order_for_a_night_that_closed_unheard_is_not_kept_for_the_next(club):
    club.start(**PLAIN)
    block(club)
    club.deadline_passes()
    club.wait(5 * HOUR)
    club.mail("Rudi", "spy Alf")
    assert club.status["early"] == {}


def test_a_new_deadline_waits_for_its_word_as_well(club):
    club.start(clock={"ends_at": "any"})
    block(club)
    club.struggle(4 * DAY, 6 * HOUR)
    assert (club.status["phase"], club.status["waiting"]["for"]) == ("N1", "deadline")
    mend(club)
    assert club.deadline - club.now == 8 * HOUR


def test_a_short_deadline_that_the_host_chose_stays_short(club):
    block(club)
    club.start(**PLAIN)
    club.mail(HOST, "deadline 2026-12-21 16:00")
    chosen = club.deadline
    mend(club)
    assert club.deadline == chosen


def test_a_pause_does_not_cost_the_time_that_is_owed(club):
    block(club)
    club.start(**PLAIN)
    club.wait(2 * DAY)
    club.mail(HOST, "pause")
    mend(club)
    club.mail(HOST, "resume")
    assert club.deadline - club.now >= 18 * HOUR


@pytest.mark.parametrize("refusal", ["550 5.1.1 No such user", "452 4.2.2 Mailbox full"])
def test_one_failing_address_holds_up_nobody_and_keeps_its_seat(club, refusal):
    club.server.refuse = lambda to: refusal if to == address("Rudi") else None
    club.start(**PLAIN)
    start = club.now
    for turn in range(1, 5):
        club.orders(**{name: "pass" for name in UN1 if name not in ("Rudi", "Uma")})
        club.struggle(2 * HOUR, HOUR)
        assert "waiting" not in club.status
        club.deadline_passes()
        assert (club.game.state.turn, club.now) == (turn, start + turn * DAY)
    assert {"Rudi", "Uma"} & set(club.status["in_play"]) == {"Rudi"}
    assert "Rudi at rudi@example.org is failing" in club.since().to(HOST).text
    assert club.ailments


def test_it_waits_while_many_addresses_fail(club):
    failing = set(map(address, ["Chloe", "Alf", "Rudi", "Carl"]))
    club.server.refuse = lambda to: "550 5.1.1 No such user" if to in failing else None
    club.start(**PLAIN)
    club.struggle(2 * DAY, 6 * HOUR)
    assert (club.status["phase"], club.status["waiting"]["why"]) == ("N1", "addresses")
    assert "Mail to many of them is failing" in club.answer(HOST, "status")
    club.mail(HOST, "address Chloe chloe@home.example")
    assert ("waiting" not in club.status, club.deadline) == (True, club.now + DAY)


@pytest.mark.parametrize("side", ["smtp", "imap"])
def test_silence_during_an_outage_does_not_count(club, side):
    club.start(**PLAIN)
    club.deadline_passes()
    if side == "smtp":
        block(club)
    else:
        club.server.imap_refusal = ("LIST", "NO [UNAVAILABLE] Not now")
    club.struggle(DAY + HOUR, HOUR)
    mend(club)
    assert (club.status["phase"], club.status["in_play"]) == ("N2", list(UN1))


def test_a_restore_waits_as_the_game_did(club):
    block(club)
    club.start(**PLAIN)
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")
    club.wait(2 * DAY)
    club.mail("Rudi", "spy Alf")
    mend(club)
    club.deadline_passes()
    before = club.game
    club.configure()
    restore(club.worker.config, copy, club.now)
    assert not club.run()
    assert club.game == before


def test_addresses_that_hold_the_clock_are_tried_until_they_work(club):
    club.server.refuse = lambda to: "550 5.1.1 No such user" if to in map(address, list(UN1)[::2]) else None
    club.start(**PLAIN)
    club.struggle(2 * DAY, 6 * HOUR)
    club.server.calm_down()
    club.struggle(HOUR, 1800)
    assert ("waiting" in club.status, club.ailments) == (False, [])


def test_an_excused_player_is_still_reminded_but_not_warned(club):
    club.start(**PLAIN)
    club.deadline_passes()
    club.deadline_passes()
    club.server.imap_refusal = ("LIST", "NO [UNAVAILABLE] Not now")
    club.struggle(2 * HOUR, HOUR)
    club.server.calm_down()
    (reminder,) = club.wait(club.deadline - club.now - HOUR).to("Rudi")
    assert ("reminder" in reminder.subject, "backup" in reminder.text) == (True, False)


def test_the_public_page_shows_no_deadline_that_has_lapsed(club):
    club.configure({"pages": "site"})
    block(club)
    club.start(**PLAIN)
    assert "ends on Tuesday 22 December 2026 at" in (page := club.folder / "site/winter/index.html").read_text()
    club.wait(2 * DAY)
    assert "its new deadline is to come" in page.read_text()


def test_bounces_that_are_read_only_after_the_deadline_still_hold_it(club):
    club.server.bounce = lambda to: gmails_limit
    club.start(**PLAIN)
    club.server.calm_down()
    club.wait(2 * DAY)
    assert (club.status["phase"], club.status["waiting"]["why"]) == ("N1", "bounces")
