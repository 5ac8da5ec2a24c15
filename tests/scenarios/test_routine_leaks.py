"""Twin games in which players look things up, go away and offer to concede, and the host reads the chats."""

from contextlib import ExitStack

import pytest

from mailbot.site.rates import Rates
from tests.scenarios.test_by_hand_leaks import compare_mails, pair
from tests.scenarios.test_site_leaks import compare
from tests.support.club import HOST, HOUR, Club, address
from tests.support.site import SiteClub
from tests.support.small_game import SEVEN
from tests.support.tray import Tray

GAME = {"setup": "classic", "rules": {"max_extensions": 0}, "hosting": {"prod_after": "5h", "min_posts": 1}}
TABLES = [
    GAME | {"roles": SEVEN, "wording": {"players": {"Cora": "You keep the lighthouse."}}},
    GAME
    | {
        "roles": SEVEN | {"Gus": "Neapolitan", "Mia": "Mason", "Cora": "Godfather", "Dora": "Mafia Ninja"},
        "wording": {"abilities": {"Neapolitan": "You taste their ice cream."}, "roles": {"Mason": "Bricks."}},
    },
]
TOLD = {"Gus", "Mia", "Cora", "Dora"}
STEPS = [
    ("Gus", "team: The windmill.", "investigate Toni"),
    ("Mia", "concede", "concede"),
    ("host", "chat Mafia\nactivity", "approve on\napprove off"),
    *(("Toni", text, text) for text in ("role Neapolitan", "role Mafia Ninja", "role Mason", "iso Gus", "concede")),
    ("host", "resolve N1", "resolve N1"),
    ("Vera", "V/LA for 2 days", "V/LA for 2 days"),
    ("Mia", "unconcede", "pass"),
    ("Toni", "count\niso Mia", "count\niso Mia"),
]


def test_no_mail_shows_a_secret(tmp_path):
    assert compare_mails(tmp_path, TABLES, TOLD, STEPS) == "D1"


def test_no_page_shows_a_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(Rates, "count", lambda *_: None)
    with ExitStack() as stack:
        clubs = pair(stack, tmp_path, SiteClub, TABLES, lambda _: "web")
        for writer, *texts in STEPS:
            for club, text in zip(clubs, texts, strict=True):
                club.now += 60
                club.write_on_page(writer, text)
        assert all(compare(clubs, viewer, "at the end") > 1 for viewer in ("the public", "Toni"))


@pytest.mark.parametrize("command", ["activity", "chat Mafia", "concede Mafia", "concede Cult", "approve on"])
def test_a_host_who_plays_learns_nothing_of_who_has_written_in_private(tmp_path, command):
    told = []
    for writer in ("Gus", "Cora"):
        (tmp_path / writer).mkdir()
        with Club(tmp_path / writer, Tray) as club:
            hosting, players = GAME["hosting"] | {"host_plays": True}, {name: address(name) for name in SEVEN}
            rules = {"first_phase": "day", "replace_inactive": False}
            club.start(SEVEN, setup="classic", rules=rules, hosting=hosting, players=players | {"Toni": HOST})
            sent = club.wait(HOUR) + club.mail(writer, "team: The windmill.\n" if writer == "Gus" else "status")
            sent += club.wait(5 * HOUR) + club.wait(5 * HOUR) + club.mail(HOST, f"host: {command}")
            told.append(sent.to(HOST).text)
    assert told[0] == told[1] != ""
