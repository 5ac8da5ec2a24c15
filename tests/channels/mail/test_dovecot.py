"""Games against Dovecot over TLS, and what real mailboxes do to their mail."""

import pytest

from mailbot.errors import MailboxTrouble
from tests.support.club import DAY, HOST
from tests.support.dovecot import SPAM, dovecot, tls_club  # noqa: F401

pytestmark = pytest.mark.servers


@pytest.fixture
def club(tls_club):  # noqa: F811
    return tls_club


def test_a_game_is_played_to_its_end(club):
    roles = {"Ann": "goon", "Ben": "cop", "Cat": "townie", "Dan": "townie", "Eve": "townie"}
    club.start(roles, setup="classic", backups=None)
    while not club.status["over"]:
        if club.status["phase"].startswith("N"):
            club.deliver("Ann", "kill Eve", folder=SPAM)
            club.deliver("Ben", "investigate Ann")
        else:
            club.orders(**{name: "vote Ann" for name in club.status["in_play"] if name != "Ann"})
        club.deadline_passes()
        assert club.game.state.turn < 4
    assert "Ben" in club.status["winners"]
    assert "Ann" not in club.status["winners"]
    assert set(club.server.logins) == {"PLAIN"}


def test_starttls_works_too(winter):
    winter.configure(imap=f"imap://127.0.0.1:{winter.imap.imap_port}")
    assert "spy Alf" in winter.answer("Rudi", "spy Alf")


@pytest.mark.parametrize(("scheme", "port"), [("imap", "imap_port"), ("imaps", "tls_port")])
def test_an_unknown_certificate_is_refused(club, scheme, port):
    club.configure(imap=f"{scheme}://127.0.0.1:{getattr(club.imap, port)}", ca_file="")
    with pytest.raises(MailboxTrouble, match="certificate that is not trusted"):
        club.start()


def test_new_uids_neither_lose_nor_repeat_mail(club):
    club.deliver("Uma", "help")
    club.start()
    club.orders(Rudi="spy Alf", Sonia="watch Nora")
    club.inbox.close()
    before = club.worker.db.execute("SELECT validity FROM folders").fetchall()
    club.deliver("Nora", "spy Uma")
    club.imap.renumber()
    assert [mail.to for mail in club.run()] == ["nora@example.org"]
    assert club.worker.db.execute("SELECT validity FROM folders").fetchall() != before
    assert "spy Jade" not in club.run().text
    assert club.answer("Rudi", "spy Uma")


@pytest.mark.parametrize(("source", "target"), [(SPAM, "INBOX"), ("INBOX", SPAM)])
def test_a_mail_that_is_moved_counts_once(winter, source, target):
    winter.mail("a@example.net", "buy now", folder=SPAM)
    assert "spy Alf" in winter.answer("Rudi", "spy Alf", folder=source)
    winter.imap.move(source, target)
    assert not winter.run()


@pytest.mark.parametrize(("source", "target"), [(SPAM, "INBOX"), ("INBOX", SPAM)])
def test_a_mail_moved_between_two_looks_is_not_missed(winter, monkeypatch, source, target):
    winter.mail("a@example.net", "buy now", folder=SPAM)
    winter.deliver("Rudi", "spy Alf", folder=source)
    select, moves = winter.inbox.session.select, [(source, target)]

    def move_first(folder):
        if folder == "INBOX" and moves:
            winter.imap.move(*moves.pop())
        return select(folder)

    monkeypatch.setattr(winter.inbox.session, "select", move_first)
    assert len(winter.run().to("Rudi")) == 1


def test_old_mail_stays_unread_when_it_is_moved(club):
    club.deliver("Nora", "spy Uma", at=club.now - 30 * DAY, folder="Archive")
    club.deliver("Rudi", "spy Alf", folder=SPAM)
    club.start()
    club.imap.move(SPAM, "INBOX")
    club.imap.move("Archive", "INBOX")
    assert not club.run()
    assert club.status["orders"] == {}


def test_an_idle_pass_opens_no_folder_but_a_deadline_does(winter, monkeypatch):
    winter.mail("a@example.net", "buy now", folder=SPAM)
    winter.run()
    survey, surveys = winter.inbox.survey, []
    monkeypatch.setattr(winter.inbox, "survey", lambda stored: surveys.append(1) or survey(stored))
    winter.wait(1)
    assert not surveys
    assert winter.answer("Rudi", "spy Alf", folder=SPAM)
    winter.wait(winter.deadline - winter.now - 1)
    surveys.clear()
    winter.deadline_passes()
    assert surveys


def test_the_spam_folder_may_come_and_go(winter):
    assert winter.answer("Rudi", "spy Alf", folder=SPAM)
    with winter.imap.client() as other:
        other.delete_folder(SPAM)
    assert winter.answer("Rudi", "spy Nora")
    assert winter.answer("Rudi", "spy Uma", folder=SPAM)
    assert not winter.since().to(HOST)[1:]
