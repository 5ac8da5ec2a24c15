"""Erasing a finished game."""

import re

import pytest

from mailbot.errors import Problem
from mailbot.store import backups
from tests.support.club import BOT, HOST, cli
from tests.support.stories import FIVE, SHORT, begin, play, traces

PRIVATE = [f"{name.lower()}@" for name in FIVE] + ["host@", "elsewhere.example", "my signature"]


def command(club, *words):
    return cli("--config", club.config, *words).output


@pytest.fixture
def finished(club):
    """A game that has left addresses in every place that can hold one."""
    club.deliver("ann@example.org", "old mail")
    begin(club, SHORT)
    club.worker.db.execute("PRAGMA secure_delete = OFF")  # as most builds of SQLite have it
    club.mail("Cat", "say: Write to me at cat@elsewhere.example\n\n-- \nmy signature")
    club.mail("dan@elsewhere.example", "vote Ann")
    club.mail(HOST, "address Dan dan@elsewhere.example")
    club.mail(HOST, "address Dan dan@example.org")
    club.mail("Eve", "I am away", headers={"Auto-Submitted": "auto-replied"})
    club.configure(trust="verified")
    club.mail("Ben", "vote Ann")
    club.configure(trust="from")
    club.worker.db.execute("PRAGMA secure_delete = OFF")
    play(club, SHORT)
    return club


def test_no_byte_is_left_in_the_database_its_log_or_its_copies(finished):
    keys = [key.decode() for _, raw in finished.server.sent for key in re.findall(rb"<mb\.(\w+)@", raw)]
    assert {word for _, word in traces(finished.folder, *PRIVATE)} == set(PRIVATE)
    before = [command(finished, *words) for words in (["status"], ["export"])]
    assert "copies beside it" in command(finished, "erase", "winter")
    assert traces(finished.folder, *PRIVATE, *keys) == []
    assert [command(finished, *words) for words in (["status"], ["export"])] == before
    assert "are erased" in command(finished, "erase", "winter")


def test_old_mail_is_not_read_again_and_nobody_is_written_to(finished):
    command(finished, "erase", "Winter")
    finished.worker.db.execute("UPDATE folders SET validity = -1")
    command(finished, "undo", str(finished.game.state.phase.previous(finished.game.setup)))
    assert not finished.run()
    assert traces(finished.folder, *PRIVATE) == []


def test_a_restore_does_not_bring_the_addresses_back(finished, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "copy.db"
    elsewhere.write_bytes(backups.copies(finished.worker.config.database)[0].read_bytes())
    command(finished, "erase", "Winter")
    for copy in (elsewhere, backups.copies(finished.worker.config.database)[0]):
        command(finished, "restore", copy)
        assert not finished.run()
        assert finished.status["over"]
        assert traces(finished.folder, *PRIVATE) == []


def test_another_game_keeps_its_own(finished):
    cards = finished.start({"Ann": "goon", "Bo": "cop", "Cy": "townie", "Di": "townie"}, name="Spring", setup="classic")
    assert "a part in another game" in command(finished, "erase", "Winter")
    finished.configure(trust="verified")
    assert "Recorded" in finished.reply("Ann", cards.to("Ann")[-1], "pass").text
    assert traces(finished.folder, "ben@", "cat@") == []


def test_a_copy_that_cannot_be_cleaned_is_named(finished):
    (backups.folder_of(finished.worker.config.database) / "0099-x-replaced.db").write_text(BOT * 99)
    assert re.search(r"could not erase in \S+0099-x-replaced.db", command(finished, "erase", "Winter"))


def test_a_game_is_not_erased_until_its_last_mail_has_left(winter):
    with pytest.raises(Problem, match="not over"):
        command(winter, "erase", "Winter")
    command(winter, "end")
    with pytest.raises(Problem, match="mail to send"):
        command(winter, "erase", "Winter")


def test_an_address_goes_from_the_digests_of_other_games_too(winter):
    winter.mail("Ben", "Is this the game?")
    assert "ben@example.org" in winter.finish_phase().to(HOST).text
    winter.start(FIVE, name="Spring", setup="classic")
    command(winter, "end", "--game", "Spring")
    winter.run()
    command(winter, "erase", "Spring")
    assert traces(winter.folder, "ben@") == []
