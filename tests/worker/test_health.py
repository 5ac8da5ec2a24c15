"""`mailbot health`, and the mail that a host gets when trouble lasts."""

import time

import pytest

from tests.support.club import HOST, HOUR, cli

pytestmark = pytest.mark.servers


def test_the_exit_status(club):
    assert cli("--config", club.config, "health").exit_code == 0
    club.now = time.time() - HOUR
    club.start()
    result = cli("--config", club.config, "health")
    assert (result.exit_code, "has not been read for" in result.output) == (1, True)
    club.wait(HOUR)
    result = cli("--config", club.config, "health")
    assert (result.exit_code, result.output) == (0, "All is well.\n")


def test_a_deadline_is_overdue_unless_the_game_is_paused(winter):
    start, winter.now = winter.now, winter.deadline + HOUR
    assert winter.ailments == ["unread", "overdue"]
    winter.now = start
    winter.mail(HOST, "pause")
    winter.wait(99 * HOUR)
    assert winter.ailments == []


@pytest.mark.parametrize("fault", ["server", "password"])
def test_the_host_is_told_once_each_time_that_the_inbox_stays_unread(winter, fault):
    for _ in range(2):
        broken = (
            {"imap": f"imap://127.0.0.1:{winter.server.smtp_port}"} if fault == "server" else {"password_file": "no"}
        )
        winter.configure(**broken)
        assert not winter.struggle(3 * 600)
        assert [(mail.to, mail.subject) for mail in winter.struggle(4 * 600)] == [
            (HOST, "[Winter] For the host: I cannot read the inbox")
        ]
        assert winter.ailments == ["unread"]
        winter.configure(imap=f"imap://127.0.0.1:{winter.server.imap_port}", password_file="password")
        assert not winter.run()
        assert winter.ailments == []


def test_a_stuck_outbox_is_seen_and_explained_once_mail_leaves_again(winter):
    winter.configure(smtp=f"smtp://127.0.0.1:{winter.server.imap_port}")
    winter.deliver("Rudi", "spy Alf")
    winter.struggle(6 * 600)
    assert winter.ailments == ["stuck"]
    winter.configure(smtp=f"smtp://127.0.0.1:{winter.server.smtp_port}")
    assert [mail.subject for mail in winter.run().to(HOST)] == ["[Winter] For the host: mail was held up"]
    assert winter.ailments == []
