import pytest

from tests.support.forum_club import ENGINES, ForumClub


def pytest_generate_tests(metafunc):
    """A test runs on each engine, unless it is marked for one. One marked `either` does so only with --long."""
    if "engine" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("on")
        engines = only.args if only else list(ENGINES)
        if metafunc.definition.get_closest_marker("either") and not metafunc.config.getoption("--long"):
            engines = [engines[len(metafunc.function.__name__) % len(engines)]]
        metafunc.parametrize("engine", engines)


@pytest.fixture
def club(engine, tmp_path):
    with ForumClub(tmp_path, engine) as club:
        yield club


@pytest.fixture
def forum(club):
    return club.forum


@pytest.fixture
def night(club):
    """Night 1 of a classic game, in which Ann and Gus are the goons and Ben is the cop."""
    club.classic()
    return club
