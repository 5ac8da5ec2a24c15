"""An IMAP server that refuses a mail, or a login, or everything for a while."""

import pytest

from mailbot.errors import MailboxTrouble
from tests.support.club import HOST, HOUR, Club, raw_mail
from tests.support.dovecot import dovecot, tls_club  # noqa: F401
from tests.support.unruly_provider import CURSE, Unruly

pytestmark = pytest.mark.servers


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path, Unruly) as club:
        yield club


@pytest.mark.parametrize("fault", ["refuse", "nil", "drop"])
@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_a_mail_is_tried_alone_on_three_passes_and_then_set_aside(winter, fault, folder):
    winter.server.fetch_fault = fault
    winter.deliver("Nora", "spy Uma", folder=folder)
    winter.deliver("a@example.net", "buy now", folder=folder, headers={CURSE: "yes"})
    winter.deliver("Rudi", "spy Alf", folder=folder)
    for _ in range(2):
        winter.configure()  # as under cron, where only the database remembers
        winter.run()
        assert (list(winter.status["orders"]), winter.worker.next_wait()) == (["Nora"], 5)
    assert f"would not hand over a mail (in {folder}, of 2026-12-21 17:00 UTC)" in winter.run().to(HOST).text
    assert list(winter.status["orders"]) == ["Nora", "Rudi"]
    assert not winter.struggle(HOUR)
    assert sum(b"," not in command and b"PEEK[]" in command for command in winter.server.cursed_fetches) == 3 * 2
    assert winter.ailments == []


def test_its_sender_is_told_if_the_headers_can_be_had(winter):
    winter.deliver("Rudi", f"spy Alf\n{CURSE}")
    sent = winter.struggle(3, 1)
    assert "a mail from rudi@example.org" in sent.to(HOST).text
    assert "nothing in it was recorded" in sent.to("Rudi").text


def test_no_phase_closes_over_a_mail_that_may_yet_come(club, monkeypatch):
    club.start(rules={"max_extensions": 0})
    club.deliver("Chloe", f"invade Rudi\n{CURSE}")
    club.deadline_passes()
    club.run()
    assert club.status["phase"] == "N1"
    monkeypatch.setattr("tests.support.unruly_provider.CURSE", "lifted")
    club.run()
    assert (club.status["phase"], "Rudi" in club.status["in_play"]) == ("D1", False)


@pytest.mark.parametrize("refusal", ["NO [UNAVAILABLE] Not now", "drop", "OK Done"])
def test_a_server_that_hands_over_nothing_sets_nothing_aside(winter, refusal):
    winter.mail("Uma", "pass")
    winter.deliver("Rudi", "spy Alf")
    winter.server.imap_refusal = ("FETCH", refusal)
    assert not winter.struggle(10, 1)
    assert winter.ailments == ["inbox"]
    winter.server.calm_down()
    assert "spy Alf" in winter.run().to("Rudi").text


@pytest.mark.parametrize("refusal", ["NO [UNAVAILABLE] Not now", "drop", "OK Done"])
def test_a_sound_mail_is_not_blamed_for_trouble_that_has_passed(winter, monkeypatch, refusal):
    """The server refuses every whole mail until it is asked for a sample of another, and so on each pass."""
    winter.mail("Uma", "pass")
    winter.deliver("Rudi", "spy Alf")
    answer = winter.server._answer

    def recovering(command, *ends):
        if b"<0.1000>" in command:
            winter.server.calm_down()
        return answer(command, *ends)

    monkeypatch.setattr(winter.server, "_answer", recovering)
    for _ in range(3):
        winter.server.imap_refusal = ("(BODY.PEEK[]", refusal)
        winter.run()
    assert winter.status["orders"].get("Rudi") == ["spy Alf"]


def test_dovecot_with_a_file_that_it_cannot_read(tls_club):  # noqa: F811
    club = tls_club

    def spoil():
        club.imap.spoil(raw_mail("a@example.net", "buy now"))

    club.deliver("a@example.net", "hello")
    spoil()
    club.start()
    spoil()
    club.deliver("Rudi", "spy Alf")
    sent = club.struggle(3, 1)
    assert (sent.to(HOST).text.count("would not hand over"), club.status["orders"]) == (1, {"Rudi": ["spy Alf"]})


@pytest.mark.parametrize(
    "refusal",
    [
        "NO [LIMIT] LOGIN Rate limit hit.",
        "NO [UNAVAILABLE] Temporary authentication failure.",
        "NO [ALERT] Too many simultaneous connections. (Failure)",
        "drop",
    ],
)
def test_passing_trouble_at_login_is_not_blamed_on_the_password(winter, refusal):
    winter.configure()
    winter.server.imap_refusal = ("LOGIN", refusal)
    with pytest.raises(MailboxTrouble, match=r"usually passes|broke off") as raised:
        winter.run()
    assert "password" not in str(raised.value)


def test_nor_at_the_smtp_server(winter):
    winter.server.smtp_busy = "421 4.7.0 Too many login attempts"
    with pytest.raises(MailboxTrouble, match="usually passes"):
        winter.mail("Rudi", "spy Alf")
    assert "usually passes" in winter.health


@pytest.mark.parametrize(("command", "answer"), [("EXAMINE", "OK Done"), ("LIST", "what?"), ("SEARCH", "BAD Eh")])
def test_an_answer_that_makes_no_sense_is_passing_trouble_too(winter, command, answer):
    winter.configure()
    winter.server.imap_refusal = (command, answer)
    with pytest.raises(MailboxTrouble):
        winter.mail("Rudi", "spy Alf")
    winter.server.calm_down()
    assert winter.run().to("Rudi")


def test_several_bad_mails_in_a_row_are_each_set_aside(winter):
    winter.mail("Uma", "pass")
    for _ in range(6):
        winter.deliver("a@example.net", "buy now", headers={CURSE: "yes"})
    winter.deliver("Rudi", "spy Alf")
    assert winter.struggle(18, 1).to("Rudi")


def test_bad_mails_with_no_good_one_beside_them(winter):
    for _ in range(2):
        winter.deliver("a@example.net", "buy now", headers={CURSE: "yes"})
    assert "would not hand over" in winter.struggle(7, 1).to(HOST).text
    assert winter.ailments == []


def test_health_does_not_ask_for_a_worker_that_is_running(club):
    club.start()
    club.worker.db.execute("DELETE FROM marks WHERE name = 'read'")
    club.configure()
    club.server.imap_refusal = ("LOGIN", "drop")
    club.struggle(1, 1)
    assert club.ailments == ["inbox"]
