"""Hosting needs no mail, so its tests run on the in-memory channel, unless they are marked `mail` or `servers`."""

import pytest

from tests.support.club import MemoryClub


@pytest.fixture
def club(request, tmp_path):
    if request.node.get_closest_marker("mail") or request.node.get_closest_marker("servers"):
        yield request.getfixturevalue("club")
    else:
        with MemoryClub(tmp_path) as club:
            yield club


@pytest.fixture
def winter(request, club):
    if not isinstance(club, MemoryClub):
        return request.getfixturevalue("winter")
    club.start()
    return club
