import pytest

from mailbot.site import balance
from tests.support.servers import MailServer
from tests.support.site import SiteClub


@pytest.fixture(autouse=True)
def _a_few_simulated_games_will_do(monkeypatch):
    monkeypatch.setattr(balance, "SECONDS", 0)


@pytest.fixture
def club(tmp_path):
    with SiteClub(tmp_path) as club:
        yield club


@pytest.fixture
def seven(club):
    """Gus and Mia are the Mafia, Cora the Cop and Dora the Doctor. Bruno is a backup."""
    club.start()
    return club


@pytest.fixture
def mixed(tmp_path):
    """The same, but Cora and Mia play by mail."""
    with SiteClub(tmp_path, by_mail=("Cora", "Mia")) as club:
        club.cards = club.start()
        yield club


@pytest.fixture
def served(tmp_path):
    """The same again, with real mail servers."""
    with SiteClub(tmp_path, by_mail=("Cora", "Mia", "host"), server=MailServer) as club:
        club.cards = club.start()
        yield club
