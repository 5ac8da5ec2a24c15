"""Copies, backup and restore."""

import sqlite3
import stat
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlite_utils import Migrations

from mailbot.cli import upkeep
from mailbot.errors import MailboxTrouble, Problem, StoreTrouble
from mailbot.store import backups
from mailbot.store.db import open_database, sole_worker
from mailbot.store.migrations import schema
from mailbot.store.overview import overview
from tests.support.club import DAY, HOST, HOUR, UN1, cli
from tests.support.stories import CORRECTED, FIVE, MENDED, PLAYING, SHORT, begin, calm, outcome, play, repeats


@pytest.fixture
def command(club, monkeypatch):
    monkeypatch.setattr(upkeep, "time", SimpleNamespace(time=lambda: club.now))

    def run(*words):
        result = cli("--config", club.config, *words)
        assert result.exit_code == 0
        return result.output

    return run


@pytest.fixture
def copy(club):
    return club.folder / "copy.db"


def database(club):
    return club.folder / "mailbot.db"


def phase_in(path):
    with closing(backups.read_only(path)) as db:
        return db.execute("SELECT json_extract(summary, '$.phase') FROM games").fetchone()[0]


def beside_talk(sent):
    """Who got anything but the relay of a vote."""
    return [mail.to for mail in sent if "talk" not in mail.subject.lower()]


def lose_database(club, junk=None):
    club.configure()
    for path in club.folder.glob("mailbot.db*"):
        if path.is_file():
            path.unlink()
    if junk:
        database(club).write_bytes(junk)


def test_a_copy_is_taken_before_each_resolution_and_few_are_kept(club):
    club.configure({"copies": 2})
    club.start(rules={"max_extensions": 0, "replace_inactive": False})
    club.mail("Rudi", "say: hello")
    assert club.wait(club.deadline - club.now - HOUR)
    assert not backups.copies(database(club))
    for _ in range(3):
        club.deadline_passes()
    assert [phase_in(path) for path in backups.copies(database(club))] == ["D1", "N2"]
    assert phase_in(backups.folder_of(database(club)) / "latest.db") == "D2"


def test_one_copy_serves_all_the_games_of_a_pass(club):
    for name in ("Winter", "Spring"):
        club.start(name=name, rules={"max_extensions": 0})
    assert len(club.deadline_passes().to(HOST)) == 2
    assert len(backups.copies(database(club))) == 1


def test_a_failed_copy_is_told_once_and_stops_nothing(winter):
    (obstacle := backups.folder_of(database(winter))).touch()
    assert "cannot be made" in winter.finish_phase().to(HOST).text
    assert "cannot be made" not in winter.finish_phase().to(HOST).text
    assert winter.status["phase"] == "N2"
    assert "last copy of the database failed" in cli("--config", winter.config, "health").output
    obstacle.unlink()
    winter.finish_phase()
    assert "copy" not in cli("--config", winter.config, "health").output


def test_everything_is_for_its_owner_alone(winter, command, copy):
    winter.finish_phase()
    command("backup")
    command("backup", copy)
    command("restore", copy)
    paths = [path for path in winter.folder.rglob("*") if ".db" in str(path.relative_to(winter.folder))]
    assert {"mailbot.db-wal", "mailbot.db-shm", "mailbot.db-copies", "latest.db"} < {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_backup_holds_only_what_is_committed(winter, command, copy):
    with winter.worker.step() as step:
        step.db.execute("UPDATE games SET summary = '{}'")
        command("backup", copy)
    assert phase_in(copy) == "N1"


@pytest.mark.parametrize(
    ("name", "fault"), [("mailbot.db", "itself"), ("password", "--force"), ("no/such.db", "could not be copied")]
)
def test_a_backup_destroys_nothing(winter, command, name, fault):
    with pytest.raises(Problem, match=fault):
        command("backup", winter.folder / name)


@pytest.mark.parametrize("story", [SHORT, MENDED, PLAYING, CORRECTED], ids=["short", "mended", "playing", "corrected"])
def test_a_restore_from_any_moment_repeats_nothing_and_loses_nothing(club, command, story):
    taken = []

    def make_pass():
        taken.append(club.folder / f"copy{len(taken)}.db")
        command("backup", taken[-1])
        club.run()

    begin(club, story)
    play(club, story, make_pass)
    for path in taken[::5]:
        club.now += HOUR
        command("restore", path)
        assert club.status["phase"] == phase_in(path)
        assert not club.run()
        assert (outcome(club), repeats(club)) == (calm(story, club.folder), 0)


def test_new_mail_and_old_keys_work_after_a_restore(club, command, copy):
    club.configure(trust="verified")
    cards = club.start(rules={"max_extensions": 0})
    command("backup", copy)
    club.reply("Chloe", cards.to("Chloe")[-1], "invade Rudi")
    result = club.deadline_passes().to("Uma")[-1]
    (question,) = club.mail("Nora", "vote Alf")
    club.deliver("Jade", "vote Alf", headers={"In-Reply-To": club.since().to("Jade")[-1].message["Message-ID"]})
    club.now += HOUR
    for _ in range(2):  # the second time, the steps have not been taken again yet
        assert "kept as" in command("restore", copy)
    assert beside_talk(club.run()) == ["jade@example.org"]
    club.reply("Uma", result, "vote Alf")
    club.reply("Nora", question, "yes")
    assert club.status["orders"] == {name: ["vote Alf"] for name in ("Jade", "Uma", "Nora")}
    assert phase_in(backups.copies(database(club), "replaced")[0]) == "D1"


@pytest.mark.servers
def test_mail_that_had_not_left_still_leaves_once(winter, command, copy):
    winter.configure(smtp=f"smtp://127.0.0.1:{winter.server.imap_port}")
    for name in ("Rudi", "Nora"):
        with pytest.raises(MailboxTrouble):
            winter.mail(name, "spy Alf")
        if name == "Rudi":
            command("backup", copy)
    winter.configure(smtp=f"smtp://127.0.0.1:{winter.server.smtp_port}")
    command("restore", copy)
    assert [mail.to for mail in winter.run()] == ["rudi@example.org", "nora@example.org"]


@pytest.mark.parametrize("drop", [False, True])
def test_typed_commands_are_repeated_unless_they_are_dropped(winter, command, copy, drop):
    command("backup", copy)
    command("modkill", "Rudi")
    winter.run()
    assert "Not recorded" in winter.answer("Rudi", "spy Alf")
    assert "| modkill Rudi" in command("restore", copy, *["--drop-commands"] * drop)
    sent = winter.run()
    assert ("Rudi" in winter.status["in_play"]) == drop
    assert [mail.to for mail in sent] == ["rudi@example.org"] * drop  # his order has fared differently


def test_after_a_dropped_command_only_the_mail_that_it_changes_is_sent(winter, command, copy):
    command("backup", copy)
    command("modkill", "Rudi")
    command("address", "Uma", "typo@example.org")
    winter.orders(Nora="spy Alf", Jade="status", **{HOST: "announce: Hello."})
    command("restore", copy, "--drop-commands")
    sent = winter.run()
    assert [mail.to for mail in sent] == ["jade@example.org", "uma@example.org"]
    assert ("Rudi" in sent[0].text, "| Hello." in sent[1].text) == (True, True)


def test_a_game_begun_since_the_copy_survives(winter, command, copy):
    command("backup", copy)
    winter.mail("Rudi", "spy Alf")
    winter.start(FIVE, name="Spring", setup="classic")
    winter.mail("Ben", "pass")
    before = overview(str(database(winter)))
    command("restore", copy)
    assert not winter.run()
    assert overview(str(database(winter))) == before
    assert "Recorded" in winter.answer("Cat", "pass")


@pytest.mark.parametrize(("junk", "why"), [(None, "no database"), (b"x" * 9000, "could not be read")], ids=["", "junk"])
@pytest.mark.servers
def test_without_the_old_database_the_host_is_told_what_follows(club, command, copy, junk, why):
    begin(club, SHORT)
    command("backup", copy)
    club.run()
    club.mail("Ben", "pass")
    lose_database(club, junk)
    told = command("restore", copy)
    assert why in told
    assert "answered a second time" in told
    assert [mail.to for mail in club.run()] == ["ben@example.org"]
    assert [path.read_bytes() for path in backups.copies(database(club), "replaced")] == [junk] * bool(junk)
    command("restore", copy, "--send-unsent")
    assert club.run().to("Ann")


@pytest.mark.servers
def test_the_latest_copy_brings_back_a_lost_database(winter, command):
    winter.finish_phase(Chloe="invade Rudi")
    winter.mail("Uma", "vote Alf")
    before = winter.status
    lose_database(winter)
    winter.now += HOUR
    command("restore", backups.folder_of(database(winter)) / "latest.db")
    assert beside_talk(winter.run()) == ["uma@example.org"]
    assert winter.status == before


@pytest.mark.servers
def test_a_result_waits_for_the_orders_whose_keys_were_lost_with_the_database(winter, command, copy):
    winter.configure(trust="verified")
    command("backup", copy)
    for name in UN1:
        winter.reply(name, winter.since().to(name)[0], "invade Rudi" if name == "Chloe" else "pass")
    receipt = winter.since().to("Carl")[-1].message  # whose key the copy does not know
    winter.mail("Carl", "save Rudi", headers={"In-Reply-To": receipt["Message-ID"]})
    winter.now = winter.deadline + 3 * DAY
    lose_database(winter)
    command("restore", copy)
    question = [mail for mail in winter.run().to("Carl") if "nothing else shows" in mail.text][-1]
    winter.deadline_passes()
    assert (winter.status["phase"], winter.status["held"]) == ("N1", True)
    winter.reply("Carl", question, "yes")
    winter.wait(5)
    assert (winter.status["phase"], "Rudi" in winter.status["in_play"]) == ("D1", True)


@pytest.mark.parametrize(
    ("flaw", "fault"),
    [("absent", "not a file"), ("text", "cannot be read"), ("empty", "no database of"), ("cut", "malformed|damaged"),
     ("newer", "newer mailbot"), ("worker", "Another worker")],
)  # fmt: skip
def test_a_restore_that_is_refused_changes_nothing(winter, command, copy, flaw, fault):
    command("backup", copy)
    winter.mail("Rudi", "spy Alf")
    if flaw == "absent":
        copy.unlink()
    elif flaw == "newer":
        with closing(sqlite3.connect(copy)) as db:
            db.execute("PRAGMA user_version = 99")
    elif flaw != "worker":
        copy.write_bytes({"text": b"hello " * 99, "empty": b"", "cut": copy.read_bytes()[:30_000]}[flaw])
    other = database(winter) if flaw == "worker" else winter.folder / "other"
    with sole_worker(str(other)), pytest.raises(Problem, match=fault):
        command("restore", copy)
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_newer_format_is_refused_untouched(winter):
    winter.worker.db.execute("PRAGMA user_version = 99")
    winter.configure()
    before = database(winter).read_bytes()
    with pytest.raises(StoreTrouble, match=r"format 99, written by a newer mailbot.*Upgrade"):
        winter.run()
    assert database(winter).read_bytes() == before


def upgrade(monkeypatch, change):
    later = Migrations("mailbot")
    later._migrations = list(schema.migrations._migrations)
    later(name="999_made_up")(change)
    monkeypatch.setattr(schema, "migrations", later)
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 1)


def test_a_migration_follows_a_copy_and_the_copy_can_be_restored(winter, command, monkeypatch):
    winter.mail("Rudi", "spy Alf")
    upgrade(monkeypatch, lambda db: db.execute("CREATE TABLE more (id INTEGER)"))
    winter.configure()
    winter.mail("Nora", "spy Uma")
    (before,) = backups.copies(database(winter))
    with closing(backups.read_only(before)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (schema.FORMAT - 1,)
    command("restore", before)
    assert not winter.run()
    assert winter.status["orders"] == {"Rudi": ["spy Alf"], "Nora": ["spy Uma"]}
    assert winter.worker.db["more"].exists()


@pytest.mark.parametrize("failing", ["migration", "copy"])
def test_a_migration_that_fails_changes_nothing(winter, monkeypatch, failing):
    def change(db):
        db.execute("DELETE FROM members")
        db.execute("SELECT * FROM missing" if failing == "migration" else "SELECT 1")

    if failing == "copy":
        backups.folder_of(database(winter)).touch()
    with monkeypatch.context() as patch:
        upgrade(patch, change)
        with pytest.raises(sqlite3.OperationalError if failing == "migration" else StoreTrouble):
            open_database(database(winter))
    winter.configure()
    assert "spy Alf" in winter.answer("Rudi", "spy Alf")


def test_a_copy_of_a_restored_database_applies_nothing_twice(winter, command, copy):
    command("backup", copy)
    winter.mail("Rudi", "spy Alf")
    winter.start(FIVE, name="Spring", setup="classic", host="other@example.org")
    winter.mail("other@example.org", "extend 12h")
    before = overview(str(database(winter)))
    command("restore", copy)
    command("backup", winter.folder / "second.db")
    command("restore", winter.folder / "second.db")
    assert not winter.run()
    assert overview(str(database(winter))) == before


def test_two_restores_in_a_row_lose_no_order_of_a_game_between_them(winter, command, copy):
    command("backup", copy)
    winter.start(FIVE, name="Spring", setup="classic")
    command("backup", winter.folder / "second.db")
    winter.mail("Ben", "vote Ann")
    before = overview(str(database(winter)))
    command("restore", winter.folder / "second.db")
    command("restore", copy)
    assert not winter.run()
    assert overview(str(database(winter))) == before


def test_an_unsent_alert_of_a_later_game_survives(winter, command, copy, monkeypatch):
    command("backup", copy)
    winter.start(FIVE, name="Spring", setup="classic")
    with monkeypatch.context() as patch:
        patch.setattr(winter.worker, "send", dict)
        winter.mail("mailer-daemon@example.org", "", headers={"X-Failed-Recipients": "ben@example.org"})
    command("restore", copy)
    (alert,) = winter.run()
    assert "Ben at ben@example.org is failing" in alert.text


def test_mail_is_its_true_senders_once_a_change_of_address_is_dropped(winter, command, copy):
    command("backup", copy)
    command("address", "Rudi", "typo@example.org")
    winter.orders(Rudi="spy Alf", **{"typo@example.org": "quit"})
    for _ in range(2):
        command("restore", copy, "--drop-commands")
        winter.run()
        assert ("Rudi" in winter.status["in_play"], winter.status["orders"]) == (True, {"Rudi": ["spy Alf"]})
    assert winter.since().to("Rudi").text.count("Recorded for Night 1: spy Alf") == 1


def test_the_host_hears_of_a_sign_up_that_a_dropped_command_had_made_room_for(club, command, copy):
    club.start(setup="c9", players={"Ann": "ann@example.org"}, backups=None, roles={}, signup={})
    command("backup", copy)
    command("drop", "Ann")
    club.reply("Ann", club.mail("Ann", "join as Zoe")[0], "yes")
    command("restore", copy, "--drop-commands")
    assert "ann@example.org, and set it aside" in club.run().to(HOST).text
    assert club.status["in_play"] == ["Ann"]
