"""Sending limits, refusals and retries."""

import pytest

from mailbot.channels.mail.send.quota import Limits, limits
from mailbot.errors import MailboxTrouble
from mailbot.files.config import Mailbox
from mailbot.store import outbox
from mailbot.store.outbox import Rank
from tests.support.club import DAY, HOST, HOUR, Club, address
from tests.support.servers import certificate, smtp_server

pytestmark = pytest.mark.servers

PEOPLE = 14  # who get each result: the players, the backups and the host


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path, smtp_server()) as club:
        yield club


def queue(club, *ranks):
    for number, rank in enumerate(ranks):
        raw = f"Subject: {rank.name}\r\n\r\ntext\r\n".encode()
        outbox.queue(
            club.worker.db, None, f"p{number}@example.org", rank, f"<{number}@x>", club.now, raw, outbox.Label()
        )


def subjects(mails):
    return [mail.subject for mail in mails]


def warnings(mails):
    return [mail for mail in mails.to(HOST) if "sending limit" in mail.subject]


@pytest.mark.parametrize(
    ("smtp", "keys", "expected"),
    [
        ("smtps://smtp.gmail.com", {}, Limits(500, None)),
        ("smtps://smtp.gmail.com", {"daily_limit": 2000, "per_minute": 9}, Limits(2000, 9)),
        ("smtps://smtp.gmail.com", {"daily_limit": 0}, Limits(None, None)),
        ("smtp://smtp-mail.outlook.com", {}, Limits(None, 30)),
        ("smtps://relay.example.org", {}, Limits(None, None)),
    ],
)
def test_the_limit_is_the_sending_servers(smtp, keys, expected):
    assert limits(Mailbox("un@gmail.com", "imaps://imap.gmail.com", smtp, **keys)) == expected


def test_mail_leaves_as_it_was_queued_while_there_is_room(club):
    club.configure(per_minute=3)
    queue(club, Rank.CHATTER, Rank.ANSWER, Rank.RESULT)
    assert subjects(club.run()) == ["CHATTER", "ANSWER", "RESULT"]


def test_results_go_first_when_a_minute_is_full(club):
    club.configure(per_minute=2)
    queue(club, Rank.CHATTER, Rank.ANSWER, Rank.RESULT)
    assert subjects(club.run()) == ["RESULT", "ANSWER"]
    assert club.worker.next_wait() == 60
    assert not club.wait(59)
    assert subjects(club.wait(1)) == ["CHATTER"]
    assert club.worker.next_wait() is None


def test_answers_leave_room_for_the_next_results(club):
    club.start(rules={"max_extensions": 0}, clock={"night": "2h", "day": "48h"})
    limit = len(club.since()) + PEOPLE + 4
    club.configure(daily_limit=limit)
    for name in ["Alf", "Nora", "Uma"] * 2:
        club.mail("Rudi", f"spy {name}")
    assert len(club.since()) == limit - PEOPLE
    assert club.status["orders"] == {"Rudi": ["spy Uma"]}
    assert len(club.deadline_passes()) == PEOPLE
    assert not club.wait(HOUR)
    late = [mail for mail in club.wait(DAY).to("Rudi") if mail.message["In-Reply-To"]]
    assert len(late) == 3


def test_the_host_is_warned_before_the_limit_binds_and_once_a_day(club):
    club.configure(daily_limit=50)
    assert not warnings(club.start(clock={"night": "96h"}))
    while not warnings(club.since()):
        assert club.answer("Rudi", f"spy {'Alf' if club.now % 2 else 'Nora'}")
    assert not warnings(club.mail("Nora", "spy Uma"))
    club.now += DAY
    queue(club, *[Rank.RESULT] * 60)
    sent = club.run()
    assert (len(sent), warnings(sent)) == (50, sent[:1])


def test_a_4xx_is_retried_at_once_three_times_and_then_ever_later(winter):
    winter.server.refuse = lambda to: "451 4.7.1 Greylisted" if to == address("Rudi") else None
    winter.server.tried.clear()
    assert [mail.to for mail in winter.orders(Rudi="spy Alf", Nora="spy Uma")] == [address("Nora")]
    for _ in range(5):
        winter.run()
    assert winter.server.tried.count(address("Rudi")) == 4
    for wait in (30, 60, 120, 240, 480, 960):
        assert winter.worker.next_wait() == wait
        sent = winter.wait(wait)
    assert "rudi@example.org is failing" in winter.run().to(HOST).text + sent.text
    winter.server.refuse = lambda to: None
    assert "spy Alf" in winter.wait(1800).to("Rudi").text


def test_a_quota_refusal_holds_all_mail_and_results_then_go_first(club):
    club.server.refuse = lambda to: "550 5.4.5 Daily user sending limit exceeded"
    queue(club, Rank.CHATTER, Rank.RESULT, Rank.ANSWER)
    for _ in range(9):
        club.run()
    assert (len(club.server.tried), club.worker.next_wait()) == (4 * 3, 30)
    club.server.refuse = lambda to: None
    queue(club, Rank.CHATTER)
    assert subjects(club.run()) == ["RESULT", "ANSWER", "CHATTER", "CHATTER"]


@pytest.mark.parametrize(
    ("refusal", "kept"),
    [
        ("550 5.1.1 No such user", False),
        ("552 5.2.2 Mailbox over quota", True),
        ("450 4.2.1 Rate limit for this recipient", True),
        ("554 5.7.1 Relay access denied", True),
        ("421 4.7.0 Closing", True),
        ("drop", True),
    ],
)
def test_one_bad_address_holds_up_nobody(winter, refusal, kept):
    winter.server.refuse = lambda to: refusal if to == address("Rudi") else None
    winter.deliver("Rudi", "spy Nora")
    assert winter.orders(Rudi="spy Alf", Nora="spy Uma").to("Nora")
    winter.server.refuse = lambda to: None
    sent = winter.run()
    assert (len(sent.to("Rudi")), len(sent.to(HOST))) == ((2, 0) if kept else (0, 1))


def test_a_server_that_hangs_up_on_everyone_is_trouble(club):
    club.server.refuse = lambda to: "drop"
    queue(club, *[Rank.RESULT] * 5)
    with pytest.raises(MailboxTrouble, match="SMTP"):
        club.run()
    club.server.refuse = lambda to: None
    assert len(club.run()) == 5


def test_an_idle_pass_does_no_more_for_old_mail(winter):
    def steps():
        counted = []
        winter.worker.db.conn.set_progress_handler(lambda: counted.append(1), 1)
        winter.run()
        return len(counted)

    winter.configure(daily_limit=500)
    steps()
    before, old = steps(), [(str(n),) for n in range(20_000)]
    with winter.worker.step():
        insert = winter.worker.db.conn.executemany
        insert("INSERT INTO outbox (recipient, rank, message_id, queued, sent, raw) VALUES ('', 0, ?, 0, 1, '')", old)
        insert("INSERT INTO mails (fingerprint, arrived, sender, fate, raw) VALUES (?, 0, '', '', '')", old)
    assert steps() <= before + 10


@pytest.mark.parametrize(("scheme", "port"), [("smtp", "smtp_port"), ("smtps", "smtps_port")])
@pytest.mark.parametrize("flaw", [None, "unknown", "expired", "another's", "password"])
def test_smtp_checks_the_certificate_before_it_logs_in(tmp_path, scheme, port, flaw):
    cert = certificate(tmp_path, "127.0.0.2" if flaw == "another's" else "127.0.0.1", -1 if flaw == "expired" else 2)
    with Club(tmp_path, smtp_server(cert=cert), ca_file="" if flaw == "unknown" else str(cert)) as club:
        club.configure(smtp=f"{scheme}://127.0.0.1:{getattr(club.server, port)}")
        queue(club, Rank.RESULT)
        if flaw is None:
            assert len(club.run()) == 1
            return
        club.server.password = "changed"
        with pytest.raises(MailboxTrouble, match="refused the login" if flaw == "password" else "not trusted"):
            club.run()
        assert bool(club.server.logins) == (flaw == "password")


def test_only_loopback_may_go_without_tls(winter, monkeypatch):
    winter.inbox.close()
    monkeypatch.setattr("mailbot.files.config.is_loopback", lambda host: False)
    with pytest.raises(MailboxTrouble, match=r"IMAP .* offers no STARTTLS"):
        winter.run()
    queue(winter, Rank.RESULT)
    with pytest.raises(MailboxTrouble, match=r"SMTP .* offers no STARTTLS"):
        raise winter.worker.send()["mail"]
