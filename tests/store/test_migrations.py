"""What the first release stored is whole in this one: a game in mid-phase, its journal, backups, exports, templates."""

import json
import logging
import re
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from mailbot.fairness.verify import verify
from mailbot.hosting.commands.host.people import Backup
from mailbot.hosting.commands.host.replacement import Replace
from mailbot.hosting.commands.host.rulings import Modkill
from mailbot.store import backups
from mailbot.store.overview import overview
from mailbot.worker.restore import restore
from tests.support.club import HOST, HOUR, Club, cli
from tests.support.paths import FIXTURES
from tests.support.stories import SHORT, begin, play, traces
from tests.support.tray import Tray


def upgraded(club, database):
    shutil.copy(database, club.folder / "mailbot.db")
    club.configure(trust="verified")
    club.now = club.worker.db.execute("SELECT max(arrived) + 60 FROM mails").fetchone()[0]


def say(club, name, text):
    """In reply to the last mail of the game that the first release sent them."""
    query = "SELECT message_id FROM outbox WHERE game = 1 AND recipient = ? AND queued < ? ORDER BY id DESC"
    (last,) = club.worker.db.execute(query, [f"{name.lower()}@example.org", club.now]).fetchone()
    return club.mail(name, text, headers={"In-Reply-To": last})


def games_of(club):
    return json.loads(json.dumps(overview(club.worker.config.database)))["games"]


@pytest.mark.parametrize("way", ["upgrade", "restore, then upgrade", "upgrade, then restore", "restore on both sides"])
def test_the_game_goes_on_where_it_stood(club, format_1, way):
    upgraded(club, format_1 / ("restored.db" if way.startswith("restore") else "live.db"))
    if way in ("upgrade, then restore", "restore on both sides"):
        assert restore(club.worker.config, format_1 / "copy.db", club.now).commands == ["modkill Who"]
    (unsent,) = [mail for mail in club.run() if "Hello" in mail.text]
    assert (unsent.to, "vote Chloe" in unsent.text) == ("rudi@example.org", True)
    for game, then in zip(games_of(club), json.loads((format_1 / "status.json").read_text())["games"], strict=True):
        assert game.items() >= then.items()
    assert club.game.rulings == [Modkill("Who?"), Replace("Stand By Me", "Bruno"), Backup("Quentin")]

    say(club, "Carl", "yes")
    assert club.status["orders"] == {"Rudi": ["vote Chloe"], "Carl": ["vote Chloe"]}
    assert "Australia" in say(club, "Nora", "status").text
    assert club.wait(3 * HOUR).to("Jade")[0].message["In-Reply-To"], "the day's talk keeps its thread"
    say(club, "host", "undo N1")
    assert club.status["orders"] == {"Chloe": ["invade Sonia"], "Nora": ["spy Audrey"]}
    assert {"Who?", "Stand By Me", "Bruno", "Sonia"} & set(club.status["in_play"]) == {"Bruno", "Sonia"}
    assert "Ann was Goon" not in club.since().text


def test_an_old_backup_catches_up_across_the_upgrade_and_repeats_nothing(club, format_1):
    upgraded(club, format_1 / "live.db")
    say(club, "Carl", "yes")
    say(club, "Nora", "cancel keys")  # those with which her orders were proved before
    say(club, "host", "resolve D1")
    before = games_of(club)
    for _ in range(2):
        restore(club.worker.config, format_1 / "copy.db", club.now)
        assert club.status["phase"] == "N1"
        assert not club.run()
        assert all(game.items() >= then.items() for game, then in zip(games_of(club), before, strict=True))
    assert "Australia" in say(club, "Nora", "status").text


def test_a_command_typed_before_the_upgrade_can_be_dropped(club, format_1):
    upgraded(club, format_1 / "live.db")
    restore(club.worker.config, format_1 / "copy.db", club.now, commands=False)
    sent = club.run()
    assert "Who?" in club.status["in_play"]
    assert "Recorded for Day 1: vote Chloe" in sent.to("Who?").text
    assert len([mail for mail in sent.to("Rudi") if "Recorded" in mail.text]) == 1
    assert "Night 1 is over" not in "".join(mail.subject for mail in sent if mail.to != HOST)


def test_what_comes_out_differently_when_old_words_are_read_again_is_told(club, format_1):
    upgraded(club, format_1 / "live.db")
    club.worker.db.execute("UPDATE journal SET text = text || char(10) || 'modkill Swati' WHERE text = 'modkill Who'")
    restore(club.worker.config, format_1 / "copy.db", club.now)
    assert club.run().to("Jade").text.count("Swati was removed") == 1


def test_an_old_export_verifies_though_its_own_release_could_not_read_its_ruling(format_1):
    assert "host: modkill Who?" in (format_1 / "export.toml").read_text()
    assert len(verify(format_1 / "export.toml")) == 64


def test_erasing_reaches_old_copies_but_the_one_for_going_back(club, format_1):
    (folder := backups.folder_of(club.folder / "mailbot.db")).mkdir()
    shutil.copy(format_1 / "live.db", folder / "0001-x-resolution.db")
    upgraded(club, format_1 / "live.db")
    said = cli("erase", "Spring", "--config", club.config).output
    (kept,) = backups.copies(club.folder / "mailbot.db", "format1")
    assert f"could not erase in {kept}" in said
    assert {name for name, _ in traces(club.folder, "ann@", "eve@")} == {kept.name}


def test_a_hosts_copies_of_every_old_template_still_get_their_values(tmp_path, format_1, caplog):
    def mails(folder, top):
        (tmp_path / folder).mkdir()
        with Club(tmp_path / folder, Tray) as club:
            club.configure(top)
            begin(club, SHORT)
            club.mail("Ben", "status\nhelp\nrules\ntimezone Europe/Berlin\ncancel keys\nspy Ann\nask: Why?")
            club.orders(Ann="say: I\nkill Ben", Cat="quit", Dan="Lovely day")
            club.mail(HOST, "status\ndigest\npreview\nlog\nas Dan: vote Ann\nextend 1h\npause\nresume\nmodkill Zed")
            club.mail(HOST, "address Eve eve@example.org\nspectator Sam sam@example.org\ndrop Sam\ntell Ben: So.")
            club.mail(HOST, "backup Bruno bruno@example.org\nresolve D1")
            club.mail(HOST, "replace Cat\nundo D1\nstory: Once.")
            play(club, SHORT)
            return [re.sub(r"\n+", "\n", mail.text) for mail in club.since()]

    with caplog.at_level(logging.ERROR):
        old, new = mails("old", {"templates": str(format_1 / "templates")}), mails("new", None)
    assert not caplog.records
    # The shipped words have moved on in places, but every name, number and text that they give is there.
    for theirs, ours in zip(old, new, strict=True):
        values = r"\b(?:Ann|Ben|Cat|Dan|Eve|Sam|Bruno|Zed|Goon|Cop|Townie|\d+)\b|(?m:^\| .*)"
        theirs = re.sub(r"To ask for more time.*", "", theirs)  # which the card now leaves to `help`
        theirs = re.sub(r"ends \d{4}-\S+", "", theirs)  # a deadline, which `status` now gives in words
        theirs = re.sub(r"== Your commands ==\n(- .*\n?)*", "", theirs)  # which are now left to `log`
        but_goals = re.sub(r"== Goals.*\n(- .*\n)*", "", theirs)  # of which none has moved
        but_goals = re.sub(r"A new face, .*? sat|- Bruno takes the seat of Cat", "", but_goals)  # now said once
        assert set(re.findall(values, but_goals)) <= set(re.findall(values, ours))
        ours = ours.partition("== For the forum")[0]  # the shipped post goes on to the next phase
        ours = re.sub(r"Until .* you can still talk it over.*", "", ours)  # which could not be done then
        ours = re.sub(
            r"the silence must also .*|and a twilight \d+|V/LA for 2|, ends on .*", "", ours
        )  # rules that came later
        assert set(re.findall(r"\b(?:Ann|Ben|Cat|Dan|Eve|\d+)\b", ours)) <= set(re.findall(r"\w+", theirs))


@pytest.mark.parametrize("retry", [0, None], ids=["waiting", "given up"])
def test_an_opening_that_an_earlier_format_had_not_sent_holds_the_clock(club, retry):
    shutil.copy(FIXTURES / "format-2.sqlite", path := club.folder / "mailbot.db")
    with closing(sqlite3.connect(path)) as old, old:
        (opened,) = old.execute("SELECT json_extract(record, '$.timer.opened') FROM games").fetchone()
        raw = b"From: un@example.org\r\nTo: x\r\nSubject: Night 1 is over\r\n\r\n"
        old.execute(
            "UPDATE outbox SET sent = NULL, retry = ?, raw = ? WHERE queued = ? AND rank = 0", [retry, raw, opened]
        )
    club.server.blocked, club.now = True, opened + 72 * HOUR
    club.worker.start([])
    club.run()
    assert (club.status["phase"], club.status["waiting"]["for"]) == ("D1", "opening")
    assert "waiting" in club.ailments


@pytest.mark.parametrize("restores", [False, True])
def test_a_name_that_format_4_stored_without_a_verb_comes_to_the_same(club, restores):
    with tarfile.open(FIXTURES / "format-4-choices.tar.xz") as archive:
        archive.extractall(stored := club.folder / "stored", filter="data")
    upgraded(club, stored / "live.db")
    if restores:
        restore(club.worker.config, stored / "copy.db", club.now)
    assert [mail for mail in club.run() if mail.to != HOST] == []
    assert club.status["orders"] == {"Nora": ["spy Jade"]}
    say(club, "Rudi", "yes")
    say(club, "host", "yes")
    assert club.status["orders"] == {"Nora": ["spy Jade"], "Rudi": ["spy Uma"], "Audrey": ["imprison Alf"]}
