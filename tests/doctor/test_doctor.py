"""`mailbot doctor`."""

import time

import pytest

from mailbot.doctor.mailbox import Doctor
from tests.support.club import BOT, Club, cli, raw_mail
from tests.support.servers import certificate, smtp_server

pytestmark = pytest.mark.servers

VOUCHED = b"Authentication-Results: mx.google.com; dmarc=pass header.from=example.net\r\n"


@pytest.fixture
def club(tmp_path):
    cert = certificate(tmp_path)
    with Club(tmp_path, smtp_server(cert=cert), ca_file=str(cert), trust="verified") as club:
        club.now = time.time()
        club.server.clock = time.time
        yield club


def doctor(club, *arguments):
    done = cli("doctor", "--config", club.config, *arguments)
    failures = [line for line in done.output.splitlines() if line.startswith("FAIL")]
    assert done.exit_code == bool(failures)
    return done.output, "\n".join(failures)


def test_a_sound_mailbox_passes_every_check(club):
    club.configure(provider="gmail")
    club.server.deliver(VOUCHED + raw_mail("a@example.net", "hello"))
    said, failures = doctor(club)
    assert not failures
    for check in ("IMAP login", "SMTP TLS", "SMTP login", "Round trip", "Clock", "Provider's header", "IDLE"):
        assert f"ok    {check}" in said
    assert "500 in 24 hours" in said


def test_the_probe_is_neither_an_order_nor_a_stranger(winter):
    assert not doctor(winter)[1]
    assert not winter.run()
    assert winter.worker.db.execute("SELECT sender, game FROM mails").fetchall() == [(BOT, None)]
    assert not winter.worker.db["notes"].count


def test_a_wrong_password(club):
    club.configure(provider="gmail")
    (club.folder / "password").write_text("wrong-secret")
    said, failures = doctor(club)
    assert failures.count("refused the login") == 2
    assert "apppasswords" in said
    assert "wrong-secret" not in said


def test_a_bad_certificate(club):
    club.configure(ca_file="")
    assert "SMTP TLS: " in (failures := doctor(club)[1])
    assert "mail.ca_file" in failures


def test_a_refused_probe(club):
    club.server.refuse = lambda to: "550 5.4.5 Daily user sending limit exceeded"
    assert "over its sending limit" in doctor(club)[1]


def test_a_probe_that_never_arrives(club):
    club.configure(address="other@example.org", user=BOT)

    def sleep(seconds):
        club.now += seconds * 20

    findings = Doctor(club.worker.config, lambda: club.now, sleep).examine()
    assert [finding.kind for finding in findings if finding.state == "fail"] == ["probe_lost"]
    assert "same mailbox" in doctor(club, "--wait", 0)[1]


@pytest.mark.parametrize(("skew", "word"), [(600, "behind"), (-600, "ahead of")])
def test_a_skewed_clock(club, skew, word):
    club.server.clock = lambda: time.time() + skew
    assert f"s {word} the mail server" in doctor(club)[1]


def test_another_providers_header(club):
    club.configure(provider="yahoo")
    assert "no mail from outside" in doctor(club)[0]
    club.server.deliver(VOUCHED + raw_mail("a@example.net", "hello"))
    assert "Correct mail.provider" in doctor(club)[1]


def test_a_spam_folder_that_is_not_there(club):
    club.configure(spam_folder="Junq")
    assert 'no folder "Junq"' in doctor(club)[1]


def test_a_mailbox_and_a_forum(club, board):
    club.configure({"forum": {"url": board.root}})
    said, failures = doctor(club)
    assert (failures, "ok    Round trip" in said, "ok    Forum login" in said) == ("", True, True)
