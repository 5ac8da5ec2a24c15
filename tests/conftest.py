import tarfile
from pathlib import Path

import pytest
from helpers import Club
from offline import Tray

from mailbot.tools.demo.server import MailServer


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the seeded crash and leak tests over many more games")


@pytest.fixture
def club(request, tmp_path):
    """With real servers on loopback, if the test is marked `servers`."""
    with Club(tmp_path, MailServer if request.node.get_closest_marker("servers") else Tray) as club:
        yield club


@pytest.fixture
def winter(club):
    """A game of UN Mafia I on its first night."""
    club.start()
    return club


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """A folder of what the first release wrote; see fixtures/make_upgrade.py."""
    with tarfile.open(Path(__file__).parent / "fixtures/format-1-upgrade.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("format-1"), filter="data")
    return folder
