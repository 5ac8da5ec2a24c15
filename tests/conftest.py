import gc
import os
import shutil
import tarfile
from collections import Counter

import pytest

from mailbot.demo.server import MailServer
from tests.support.club import Club
from tests.support.forum import Forum
from tests.support.paths import FIXTURES
from tests.support.small_game import start
from tests.support.tray import Tray


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run the slow cases too, and the seeded tests over many more games"
    )


def pytest_configure():
    gc.set_threshold(50_000)  # with thousands of tests in memory, collecting at the usual pace is slow
    if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 10**9:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")  # where syncing a database costs nothing


def pytest_collection_modifyitems(config, items):
    """Of a test marked `sampled(n)`, only every nth case runs without --long."""
    seen = Counter()
    for item in () if config.getoption("--long") else items:
        if mark := item.get_closest_marker("sampled"):
            if seen[item.function] % mark.args[0]:
                item.add_marker(pytest.mark.skip("needs --long"))
            seen[item.function] += 1


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not (item.config.getoption("--long") or os.environ.get("CI")):
        pytest.skip("needs --long")


@pytest.fixture
def club(request, tmp_path):
    """With real servers on loopback, if the test is marked `servers`."""
    with Club(tmp_path, MailServer if request.node.get_closest_marker("servers") else Tray) as club:
        yield club


@pytest.fixture(scope="session")
def dealt(tmp_path_factory):
    """The database and the mails of a game that has just begun, made once."""
    with Club(tmp_path_factory.mktemp("dealt"), Tray) as club:
        club.start()
        club.worker.db.execute("DELETE FROM folders")
        club.worker.db.execute("VACUUM INTO ?", [str(club.folder / "dealt.db")])
        return club.folder / "dealt.db", club.server.sent


@pytest.fixture
def winter(club, dealt):
    """A game of UN Mafia I on its first night."""
    shutil.copy(dealt[0], club.worker.config.database)
    club.server.sent += dealt[1]
    club.worker.start([])  # which notes where this inbox stands
    club.run()
    return club


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """A folder of what the first release wrote; see fixtures/make_upgrade.py."""
    with tarfile.open(FIXTURES / "format-1-upgrade.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("format-1"), filter="data")
    return folder


@pytest.fixture
def forum(request, club):
    """phpBB, unless the test is parametrized with an engine."""
    with Forum(lambda: club.now, getattr(request, "param", "phpBB")) as forum:
        yield forum


@pytest.fixture
def seven(club):
    start(club)
    return club
