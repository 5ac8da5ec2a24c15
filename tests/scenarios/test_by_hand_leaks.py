"""Twin games whose nights wait for the host. They differ in the host's cards, the orders, and what the host adds.

Whoever is told nothing of a difference must get the same mail at the same times, and see the same pages.
"""

from contextlib import ExitStack

import pytest

from mailbot.site.rates import Rates
from tests.scenarios.test_site_leaks import compare
from tests.support.by_hand import CARDS, LAKE, LAKE_ROLES, TOWER
from tests.support.club import HOST, HOUR, Club, address, raw_mail
from tests.support.leaks import masked
from tests.support.site import SiteClub
from tests.support.tray import Tray

OTHER_CARDS = CARDS | {
    "Uma": {"role": "The Hound", "side": "Dogs", "team": "Pack", "text": "Howl."},
    "Carl": CARDS["Carl"] | {"team": "Pack"},
}
OPEN = {"deal": {"Goon": 2, "Siren": 1, "Roleblocker": 1, "Tracker": 1, "Bus Driver": 1, "Doctor": 1, "Townie": 2}}
# Each has two game files, those who may tell them apart, and steps: a writer with their message in each game.
TWINS = {
    "a whole game": (
        [TOWER | {"roles": {}}, TOWER | {"roles": {}, "cards": OTHER_CARDS}],
        {"Uma", "Carl"},
        [
            ("Uma", "order: look at Rudi", "pass"),
            ("host", "resolve N1", "resolve N1"),
            ("host", "kill Jade\nprotect Jade\nblock Rudi\nkill Nora", "preview"),
            ("host", "undo kill Nora\ntell Uma: A ghost.", "give Carl: double vote"),
            ("host", "kill Alf\napprove N1", "kill Alf\napprove N1"),
            ("Carl", "order: scratch Rudi", "status"),
        ],
    ),
    "whether the role exists": (
        [
            LAKE | {"roles": LAKE_ROLES},
            LAKE | {"roles": LAKE_ROLES | {"Sia": "Townie"}, "by_hand": None},
        ],
        {"Sia"},
        [
            ("Sia", "sing Toni: softly", "pass"),
            ("Gus", "kill Vera", "kill Vera"),
            ("Toni", "sing Gus", "sing Gus"),
            ("host", "resolve N1", "resolve N1"),
            ("host", "tell Sia: Heard.\nprotect Toni\nredirect Rob to Toni", "status"),
            ("host", "approve N1", "approve N1"),
        ],
    ),
    "its words, and who made a kill": (
        [
            LAKE | OPEN | {"roles": LAKE_ROLES},
            LAKE | OPEN | {"roles": LAKE_ROLES, "by_hand": {"Siren": {"text": "Drown them.", "verb": "sing"}}},
        ],
        {"Sia", "Gus", "Mia"},
        [
            ("Gus", "kill Vera", "pass"),
            ("Sia", "pass", "sing Vera"),
            ("host", "resolve N1", "resolve N1"),
            ("host", "approve N1", "kill Vera\napprove N1"),
        ],
    ),
}


def pair(stack, folder, kind, tables, contact):
    clubs = []
    for side, table in zip("ab", tables, strict=True):
        (folder / side).mkdir()
        clubs.append(club := stack.enter_context(kind(folder / side)))
        club.tick = 0
        club.start(**table | {"players": {name: contact(name) for name in table["roles"] or table["cards"]}})
    return clubs


def mails_of(club, blind):
    return {name: [masked(mail.raw, club.game.commitment) for mail in club.since().to(name)] for name in blind}


def compare_mails(folder, tables, told, steps):
    with ExitStack() as stack:
        clubs = pair(stack, folder, lambda own: Club(own, Tray), tables, address)
        blind = {*clubs[0].game.players, "Bruno"} - told
        for writer, *texts in [*steps, *((name, "rules", "rules") for name in sorted(blind)[:2])]:
            for club, text in zip(clubs, texts, strict=True):
                sender, headers = HOST if writer == "host" else writer, {"Message-ID": f"<{club.now:.0f}@x>"}
                club.server.deliver(raw_mail(sender, text, headers=headers, now=club.now + 1), club.now + 1)
                club.wait(2)
                club.wait(3 * HOUR)
            assert mails_of(clubs[0], blind) == mails_of(clubs[1], blind), texts
        return clubs[0].status["phase"]


@pytest.mark.parametrize("name", TWINS)
def test_no_mail_shows_it(tmp_path, name):
    assert compare_mails(tmp_path, *TWINS[name]) == "D1"


def test_the_comparison_finds_a_result_that_differs(tmp_path):
    tables, told, steps = TWINS["a whole game"]
    with pytest.raises(AssertionError, match="A ghost"):
        compare_mails(tmp_path, tables, told, [*steps[:2], ("host", "tell Jade: A ghost.\napprove N1", "approve N1")])


@pytest.mark.parametrize("name", TWINS)
def test_no_page_shows_it(tmp_path, monkeypatch, name):
    monkeypatch.setattr(Rates, "count", lambda *_: None)
    tables, told, steps = TWINS[name]
    with ExitStack() as stack:
        clubs = pair(stack, tmp_path, SiteClub, tables, lambda _: "web")
        blind = sorted({*clubs[0].game.players} - told)
        for number, (writer, *texts) in enumerate(steps, 1):
            for club, text in zip(clubs, texts, strict=True):
                club.now += 60
                club.write_on_page(writer, text)
            for viewer in ("the public", *blind[: None if number == len(steps) else 1]):
                assert compare(clubs, viewer, f"after {texts}") > 1
        assert clubs[0].status["phase"] == "D1"
