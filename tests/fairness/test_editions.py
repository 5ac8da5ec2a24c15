"""Phases that were played under the first edition of the rules keep their outcomes. Later ones follow the second."""

import json
import shutil
import tarfile

import pytest

from mailbot.worker.restore import restore
from tests.support.club import HOST, cli
from tests.support.paths import FIXTURES
from tests.support.small_game import verified


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(FIXTURES / "edition-1.tar.xz") as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    return tmp_path / "stored"


@pytest.fixture
def upgraded(club, stored):
    shutil.copy(stored / "live.db", club.folder / "mailbot.db")
    club.now = club.worker.db.execute("SELECT max(arrived) + 60 FROM mails").fetchone()[0]
    return club


def test_an_old_export_verifies_and_plays_as_it_was_played(stored):
    assert "Verified" in cli("verify", stored / "export.toml").output
    phases = json.loads(cli("play", "--json", stored / "export.toml").output)["phases"]
    dead = {phase["phase"]: sorted(phase["dead"]) for phase in phases}
    assert dead == {"N1": ["Emil", "Finn", "Ida"], "D1": [], "N2": ["Max", "Vera"], "D2": []}


def test_the_open_phase_follows_the_new_rules_and_the_whole_game_verifies(upgraded):
    sent = upgraded.mail("Gwen", "fire Dora")
    assert ("kill Max" in sent.to("Jo").text, "Dora" in upgraded.status["in_play"]) == (True, True)
    upgraded.deadline_passes()
    assert upgraded.status["in_play"] == ["Gus", "Cora", "Jo", "Gwen", "Toni", "Max"]
    assert "Verified" in verified(upgraded)


def test_an_old_phase_that_is_undone_is_played_again_and_verifies(upgraded):
    upgraded.mail(HOST, "undo D1\nresolve D1")
    upgraded.wait(5)
    assert upgraded.status["phase"] == "N2"
    assert "Verified" in verified(upgraded)


def test_a_restore_goes_through_the_old_phases_as_they_were_played(upgraded, stored):
    restore(upgraded.worker.config, stored / "copy.db", upgraded.now)
    assert not upgraded.run()
    assert upgraded.status.items() >= json.loads((stored / "status.json").read_text()).items()
