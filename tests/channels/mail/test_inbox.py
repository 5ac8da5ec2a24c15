"""Reading the inbox, and what happens when servers or mails are bad."""

import socket
import subprocess
import sys
import tomllib

import pytest
from imapclient import IMAPClient

from mailbot.errors import BadFile, MailboxTrouble
from mailbot.files.game import load_game
from mailbot.hosting import handle
from tests.support.club import BOT, HOST, PASSWORD, cli, game_table, write_toml

pytestmark = pytest.mark.servers


def mailbot(club, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "mailbot", *arguments], cwd=club.folder, capture_output=True, text=True
    )


@pytest.fixture
def closed_port():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        yield unlistening.getsockname()[1]


def test_older_mail_is_left_alone(club):
    club.deliver("Rudi", "spy Alf")
    club.start()
    assert club.status["orders"] == {}


def test_a_mail_opened_elsewhere_is_read_and_none_is_changed(winter):
    winter.deliver("Rudi", "spy Alf")
    winter.deliver("Nora", "spy Uma")
    with IMAPClient("127.0.0.1", winter.server.imap_port, ssl=False) as other:
        other.login(BOT, PASSWORD)
        other.select_folder("INBOX")
        first, second = other.search("ALL")
        other.add_flags([first], [b"\\Seen"])
        assert len(winter.run()) == 2
        assert other.search("UNSEEN") == [second]


def test_the_same_mail_twice_counts_once(winter):
    first = winter.deliver("Rudi", "spy Alf")
    winter.mail("Rudi", "spy Nora")
    winter.server.deliver(b"Received: again\r\n" + first)
    assert not winter.run()
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}


def test_the_same_words_sent_again_count_again(winter):
    for name in ("Alf", "Nora", "Alf"):
        winter.mail("Rudi", f"spy {name}", headers={"Message-ID": None, "Date": None})
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_mail_found_late_takes_its_true_place(winter):
    early = winter.now + 1
    winter.wait(60)
    winter.mail("Sonia", "watch Nora")
    assert "arrived later has taken its place" in winter.answer("Sonia", "watch Alf; message UK: hi", at=early)
    assert sorted(winter.status["orders"]["Sonia"]) == ["message England: hi", "watch Nora"]


def test_nothing_is_resolved_while_the_inbox_cannot_be_read(club, closed_port):
    club.start(rules={"max_extensions": 0})
    club.deliver("Chloe", "invade Rudi")
    club.configure(imap=f"imap://127.0.0.1:{closed_port}")
    with pytest.raises(MailboxTrouble, match="refused the connection"):
        club.deadline_passes()
    assert club.status["phase"] == "N1"
    club.configure(imap=f"imap://127.0.0.1:{club.server.imap_port}")
    assert "Rudi was killed" in club.run().to("Uma").text


def test_mail_waits_in_the_outbox_while_smtp_is_down(winter, closed_port):
    winter.configure(smtp=f"smtp://127.0.0.1:{closed_port}")
    with pytest.raises(MailboxTrouble, match="SMTP"):
        winter.mail("Rudi", "spy Alf")
    winter.configure(smtp=f"smtp://127.0.0.1:{winter.server.smtp_port}")
    assert "spy Alf" in winter.run().to("Rudi").text


def test_a_wrong_password_is_one_line_and_a_failing_status(winter):
    (winter.folder / "password").write_text("wrong-secret")
    run = mailbot(winter, "run", "--once")
    assert run.returncode == 1
    assert len(run.stderr.splitlines()) == 1
    assert "refused the login" in run.stderr
    assert "wrong-secret" not in run.stderr


def test_a_mail_that_raises_is_set_aside_and_the_rest_go_on(winter, monkeypatch):
    real = handle.execute_for_player

    def faulty(command, call):
        real(command, call)
        if call.person.name == "Rudi":
            raise KeyError("boom")

    monkeypatch.setattr(handle, "execute_for_player", faulty)
    sent = winter.orders(Rudi="spy Alf", Nora="spy Uma")
    assert winter.status["orders"] == {"Nora": ["spy Uma"]}
    assert "rudi@example.org, and set it aside" in sent.to(HOST).text
    assert "nothing in it was recorded" in sent.to("Rudi").text
    assert not winter.run()


def test_games_start_all_together_or_not_at_all(winter):
    files = [write_toml(winter.folder / f"{name}.toml", game_table(name=name)) for name in ("Spring", "winter")]
    with pytest.raises(BadFile, match="already a game"):
        winter.worker.start([load_game(path, by_mail=True) for path in files])
    assert not winter.run()


def test_the_commands_run_a_game(club):
    write_toml(club.folder / "game.toml", game_table())
    assert "no game yet" in mailbot(club, "status").stdout
    assert mailbot(club, "start", "game.toml").returncode == 0
    club.deliver("Rudi", "spy Japan")
    assert mailbot(club, "--config", "mailbot.toml", "run", "--once").returncode == 0
    assert "Rudi: spy Japan" in mailbot(club, "status").stdout


def test_status_finds_the_database_however_its_key_is_spelled(winter):
    winter.configure({"Database": "mailbot.db"})
    assert "Winter" in cli("status", "--config", winter.config).output
    write_toml(winter.config, tomllib.loads(winter.config.read_text()) | {"databse": "other.db"})
    with pytest.raises(BadFile, match='Did you mean "database"'):
        cli("status", "--config", winter.config)
