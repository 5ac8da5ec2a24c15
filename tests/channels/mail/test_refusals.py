"""Whose fault a refusal or a bounce is, and what is owed afterwards."""

import pytest

from mailbot.channels.mail.bounces import RESTS
from mailbot.read import read_mail
from tests.support.club import BOT, DAY, HOST, HOUR, UN1, Club, address, cli
from tests.support.stories import traces
from tests.support.unruly_provider import NO_SUCH_USER, TENANTS_LIMIT, Unruly, gmails_limit, report

pytestmark = pytest.mark.servers

STAGES = ["refuse", "refuse_command", "refuse_data"]
RUDI = address("Rudi")


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path, Unruly) as club:
        yield club


def everyone_has_a_card(club, but=()):
    return all(club.since().to(name).text.count("this is your card") == 1 for name in UN1 if name not in but)


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize(
    "words", ["550 Request failed; Mailbox unavailable", "550 5.1.1 <{to}> unknown", "451 4.3.0 Oops"]
)
def test_the_same_refusal_for_everyone_is_the_accounts(club, stage, words):
    setattr(club.server, stage, lambda to: words.format(to=to))
    club.start()
    assert words[:9] in club.health
    waits = []
    for _ in range(12):
        waits.append(club.worker.next_wait())
        club.wait(waits[-1])
    assert waits == [1, 1, 1, 30, 60, 120, 240, 480, 960, 1, 1800, 1800]  # the last 1 is for word to the host
    assert len(set(club.server.tried)) == 14
    club.struggle(6 * DAY, DAY)
    club.server.calm_down()
    club.wait(1800)
    assert everyone_has_a_card(club)
    assert "is failing" not in club.since().text
    assert club.ailments == []


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("room", [1, 12, 23, 24])
@pytest.mark.sampled(5)
def test_an_account_that_stops_in_mid_batch_and_frees_one_mail_at_a_time(club, stage, room):
    setattr(club.server, stage, lambda to: "550 Request failed" if len(club.server.sent) >= room else None)
    club.start()
    while room < 26:
        assert club.ailments or room == 25
        room += 1
        club.wait(1800)
    club.server.calm_down()
    club.wait(1800)
    assert everyone_has_a_card(club)
    assert "is failing" not in club.since().text


@pytest.mark.parametrize("stage", STAGES)
def test_a_lone_refusal_is_judged_by_a_mail_to_the_bot_itself(winter, stage):
    setattr(winter.server, stage, lambda to: "550 5.7.1 Rejected")
    winter.mail("Rudi", "spy Alf")
    assert (winter.server.tried[-2:], winter.ailments) == ([RUDI, BOT], ["stuck"])
    winter.server.calm_down()
    assert "spy Alf" in winter.run().text
    setattr(winter.server, stage, lambda to: "550 5.1.1 Unknown" if to == RUDI else None)
    winter.mail("Rudi", "spy Uma")
    assert [(mail.to, "is failing (550 5.1.1" in mail.text) for mail in winter.run()] == [(HOST, True)]
    assert winter.ailments == []  # a receipt is no result


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("count", [1, 3])
def test_dead_addresses_at_the_head_of_the_queue_hold_up_nobody(club, stage, count):
    dead = list(UN1)[:count]
    setattr(club.server, stage, lambda to: "550 5.1.1 No such user" if to in map(address, dead) else None)
    club.start()
    assert everyone_has_a_card(club, but=dead)
    assert ("waiting" in club.status, club.ailments) == (False, ["owed"] * count)


@pytest.mark.parametrize("how", ["refused", "bounced"])
@pytest.mark.parametrize("new", ["rudi@home.example", RUDI])
def test_what_was_given_up_goes_out_once_the_address_is_mended(club, how, new):
    club.configure(trust="verified")
    club.server.refuse = lambda to: "550 5.1.1 No such user" if (to, how) == (RUDI, "refused") else None
    club.server.bounce = lambda to: NO_SUCH_USER if to == RUDI else None
    club.start(rules={"max_extensions": 0})
    club.run()
    club.deadline_passes()
    club.struggle(DAY // 2, 4 * HOUR)
    assert f"3 mails with a card or a result could not be delivered to Rudi at {RUDI}" in club.health
    club.server.calm_down()
    sent = club.reply(HOST, club.since().to(HOST)[-1], f"address Rudi {new}")
    sent = (sent if new == RUDI else club.reply(HOST, sent.to(HOST)[-1], "yes")).to(new)
    assert [mail.subject.removeprefix("[Winter] ")[:9] for mail in sent] == ["The playe", "Night 1 i", "Your nati"]
    assert ({mail.message["To"] for mail in sent}, club.ailments) == ({new}, [])
    # Whoever returned a mail may have kept its key.
    assert ("Recorded" in club.reply(new, sent[1], "vote Alf").text) == (how == "refused")


def test_it_also_goes_with_the_next_mail_that_the_address_takes(club):
    club.server.refuse = lambda to: "550 5.1.1 No such user" if to == RUDI else None
    club.start(rules={"max_extensions": 0})
    club.server.calm_down()
    assert [mail.subject[9:18] for mail in club.deadline_passes().to("Rudi")] == ["The playe", "Your nati", "Night 1 i"]
    assert club.ailments == []


def test_or_when_its_reader_writes(club):
    club.server.bounce = lambda to: NO_SUCH_USER if to == RUDI else None
    club.start()
    club.run()
    club.server.calm_down()
    assert "this is your card" in club.mail("Rudi", "I got no card").text


def test_nothing_is_owed_to_someone_who_is_dropped_and_erasing_leaves_no_address(club):
    club.server.refuse = lambda to: f"550 5.1.1 <{to}> unknown" if to == address("Bruno") else None
    club.start()
    assert club.ailments == ["owed"]
    club.mail(HOST, "drop Bruno\nend")
    assert club.ailments == []
    club.configure()
    assert cli("erase", "Winter", "--config", club.config).exit_code == 0
    assert traces(club.folder, address("Bruno"), HOST) == []


@pytest.mark.parametrize("bounce", [gmails_limit, TENANTS_LIMIT, report("5.0.0", "Request failed")])
def test_a_limit_that_comes_as_bounces_loses_nothing_and_holds_the_clock(club, bounce):
    club.server.bounce = lambda to: bounce
    club.start(clock={"ends_at": "any"})
    club.struggle(26 * HOUR, 2 * HOUR)
    club.run()
    assert (club.status["phase"], club.status["waiting"]["why"]) == ("N1", "bounces")
    assert {"waiting", "bounced"} <= set(club.ailments)
    club.server.calm_down()
    club.struggle(8 * HOUR, HOUR)
    assert everyone_has_a_card(club)
    assert all(mail.raw in [raw for _, raw in club.server.failed] for mail in club.since().to("Rudi")[:2])
    assert [mail.subject for mail in club.since().to("Rudi")[2:]] == ["[Winter] Night 1 has a new deadline"]
    assert club.deadline - club.server.times[0] >= 18 * HOUR
    assert ("is failing" in club.since().text, club.ailments) == (False, [])


def test_a_lone_bounce_holds_up_nothing_and_is_believed_only_so_often(club):
    card = club.start(clock={"night": "200h", "ends_at": "any"}).to("Rudi")[-1]
    deadline = club.deadline
    for _ in range(len(RESTS) + 3):
        club.server.deliver(gmails_limit(RUDI, card.raw))
        club.server.deliver(gmails_limit(RUDI, card.raw))
        assert club.mail("Nora", "help").to("Nora")
        assert "waiting" not in club.status
        club.wait(12 * HOUR)
    assert [mail.raw for mail in club.since().to("Rudi")].count(card.raw) == 1 + len(RESTS)
    assert (club.deadline, club.ailments) == (deadline, ["owed"])
    assert "Rudi at rudi@example.org is failing" in club.since().to(HOST).text


def test_a_mail_that_bounces_after_days_goes_again_as_plain_text(club):
    card = club.start(clock={"night": "200h"}).to("Rudi")[-1]
    club.wait(3 * DAY)
    club.mail("Nora", "help")
    club.server.deliver(gmails_limit(RUDI, card.raw))
    club.run()
    (again,) = club.wait(30)
    assert (again.text.strip(), again.message.get_content_type()) == (card.text.strip(), "text/plain")


@pytest.mark.parametrize("bounce", [report("4.4.1", "Sending limit", "delayed"), report("2.0.0", "Ok", "delivered")])
def test_a_delay_sends_nothing_again(winter, bounce):
    winter.server.deliver(bounce(RUDI, winter.since().to("Rudi")[-1].raw))
    assert not winter.struggle(HOUR)


@pytest.mark.parametrize(
    ("notice", "failure"),
    [
        ("You have reached a limit for sending mail. Your message was not sent.", "limit"),
        ("Sie haben das Limit für das Senden von E-Mails erreicht.", "limit"),
        ("Vous avez atteint la limite d'envoi de messages.", "limit"),
        ("Has alcanzado el límite de envío de correo.", "limit"),
        ("Remote server returned '550 5.1.8 Access denied, bad outbound sender'", "limit"),
        ("550 5.7.1 Message blocked", "refused"),
        ("552 5.2.3 Message exceeds the size limit", "address"),
        ("552 5.2.2 Mailbox over its storage limit, at 10.5.4.5", "address"),
        ("550 5.1.1 Unknown\n\n----- Original message -----\nThe mailbox is near its sending limit", "address"),
        ("Your message has been delayed. We will keep trying.", "delay"),
    ],
)
def test_what_a_bounce_says(notice, failure):
    raw = f"From: mailer-daemon@example.org\nContent-Type: text/plain; charset=utf-8\n\n{notice}\n".encode()
    assert read_mail(raw).failure == failure


def test_a_player_whose_mail_is_only_ever_delayed_keeps_the_seat(club):
    club.server.bounce = lambda to: report("4.2.2", "Mailbox full", "delayed") if to == RUDI else None
    club.start(rules={"max_extensions": 0})
    for _ in range(3):
        sent = club.deadline_passes()
        assert "Mail failed for Rudi in this phase" in sent.to(HOST).text
    assert "Rudi" in club.status["in_play"]


@pytest.mark.parametrize("stage", STAGES)
def test_an_account_that_may_write_only_to_itself(club, stage):
    club.start(rules={"max_extensions": 0})
    setattr(club.server, stage, lambda to: None if to == BOT else "550 5.7.1 Rejected")
    for name in UN1:
        club.mail(name, "pass")
    assert "refuses every mail" in club.health
    club.struggle(7 * DAY, 6 * HOUR)
    club.server.calm_down()
    sent = club.wait(1800)
    assert all("you pass" in sent.to(name).text and "== Day 1 begins" in sent.to(name).text for name in UN1)


@pytest.mark.long
def test_the_hosts_mail_has_everything_tried_again_once_the_bounces_have_run_out(club):
    club.server.bounce = lambda to: gmails_limit
    club.start()
    club.struggle(5 * DAY, 3 * HOUR)
    club.server.calm_down()
    assert "Any mail from the host" in club.health
    club.mail(HOST, "status")
    assert everyone_has_a_card(club)


def test_a_passed_outage_is_forgotten_though_one_address_still_fails(winter):
    winter.server.refuse = lambda to: "452 4.2.2 Mailbox full" if to == RUDI else None
    winter.mail("Rudi", "spy Alf")
    winter.server.smtp_busy = "421 4.7.0 Later"
    winter.struggle(1, 1)
    winter.server.smtp_busy = None
    assert "held up" not in winter.struggle(HOUR).text
    assert "unavailable" not in winter.health
