"""Hosting by hand on the site: the cards, a player's order, and the night's sheet."""

import pytest

from tests.support.by_hand import CARDS, LAKE, LAKE_ROLES, TOWER
from tests.support.site import get


def cards_page(club, size):
    page = club.lobby().press("Start a new game")
    return get(page.client, f"{page.url}?players={size}").press("Write the cards")


def typed(cards):
    rows = [card | {"player": name} for name, card in cards.items()]
    return {f"{key}{n}": value for n, row in enumerate(rows, 1) for key, value in row.items()}


def field(page, word, name):
    return word + page.tree.css_first(f'[name^=who][value="{name}"]').attributes["name"].removeprefix("who")


@pytest.fixture
def tower(club):
    club.start({}, **TOWER, players=dict.fromkeys(CARDS, "web"))
    club.seat("Uma").write("order: look at <b>Rudi</b>")
    club.deadline_passes()
    return club


def test_the_cards_are_written_in_a_form_and_dealt(club):
    page = cards_page(club, 6).press("See its rules", **typed(CARDS)).follow("Use this setup")
    page.press("Go on to the clock", name="Tower").press("Review the game").press("Deal and start")
    club.make_links()
    for name, card in CARDS.items():
        seen = club.seat(name).text
        assert [own["role"] for own in CARDS.values() if own["role"] in seen] == [card["role"]]
    assert "Once, wail. Someone dies." in club.seat("Nora").text


@pytest.mark.parametrize(
    ("change", "fault"), [({"role3": ""}, "has no role"), ({"side4": ""}, "no side"), ({"player2": "rudi"}, "already")]
)
def test_a_mistake_in_the_cards_is_named_and_they_are_kept(club, change, fault):
    page = cards_page(club, 6).press("See its rules", **typed(CARDS) | change)
    assert (page.status, fault in page.part("[role=alert]")) == (422, True)
    assert "Dust the stairs." in page.again().html


def test_a_role_that_the_library_lacks_is_offered_a_card(club):
    page = club.lobby().press("Start a new game").press("Build a deal")
    page = page.press("See its rules and balance", role=["Goon", "Siren"], count=["2", "1"])
    page = page.press("See its rules and balance", text1="Sing someone to sleep.")
    assert ("Every night waits for the host" in page.text, "by hand did nothing" in page.text) == (True, True)


def test_the_sheet_is_saved_mended_and_approved(tower):
    page = tower.desk().follow("Sheet")
    assert "look at <b>Rudi</b>" in page.part("#sheet blockquote")
    first = {field(page, "kill", "Alf"): "on", field(page, "tell", "Uma"): "Rudi is alive.\nkill Nora"}
    page = page.press("Save and preview", **first)
    assert ("Alf was killed" in page.part("#post"), "Alf was killed" in tower.public().text) == (True, False)
    second = {field(page, "kill", "Alf"): [], field(page, "kill", "Jade"): "on", field(page, "tell", "Uma"): "A ghost."}
    page.press("Save and approve", **second, **{field(page, "give", "Carl"): "no vote for a day"}).confirm()
    assert (tower.status["phase"], tower.status["in_play"]) == ("D1", ["Rudi", "Nora", "Uma", "Alf", "Carl"])
    told = tower.seat("Uma").text
    assert ("A ghost." in told, "Rudi is alive" in told) == (True, False)
    assert "Not recorded" in tower.seat("Carl").write("vote Rudi").answer


def test_a_sheet_leaves_alone_what_was_added_after_it_was_opened(tower):
    page = tower.desk().follow("Sheet")
    tower.desk().write("kill Nora")
    page.press("Save and approve", **{field(page, "kill", "Alf"): "on"}).confirm()
    assert tower.status["in_play"] == ["Rudi", "Uma", "Jade", "Carl"]


def test_the_winners_are_ticked_and_the_story_has_it_all(tower):
    page = tower.desk().follow("Sheet")
    entries = {field(page, "kill", "Alf"): "on", field(page, "tell", "Uma"): "A ghost."}
    page = page.press("Save and name the winners", **entries)
    assert page.tree.css("details[open] #end")
    page.press("End the game", winners=["Ghosts", "Carl"]).confirm()
    assert sorted(tower.status["winners"]) == ["Carl", "Nora", "Rudi"]
    story = tower.public().text
    assert all(words in story for words in ("look at <b>Rudi</b>", "A ghost.", "Dust the stairs.", "kill Alf")), story


def test_an_ability_by_hand_has_buttons_and_room_for_words(club):
    club.start(LAKE_ROLES, **LAKE)
    club.seat("Sia").press("Sing", target="Toni", note="the long song")
    assert club.status["orders"] == {"Sia": ["sing Toni: the long song"]}


@pytest.mark.parametrize("lines", ["haunt Uma\nor Alf\nfinal", "Order: haunt Uma\nor Alf\nfinal"])
def test_the_box_for_an_order_reads_as_a_message_does(club, lines):
    club.start({}, **TOWER, players=dict.fromkeys(CARDS, "web"))
    club.seat("Rudi").press("Send the order", lines=lines)
    assert (club.status["orders"], club.status["final"]) == ({"Rudi": ["order: haunt Uma / or Alf"]}, ["Rudi"])


def test_an_order_by_day_needs_a_look(tower):
    tower.desk().write("approve N1")
    assert "Sent to the host now" in tower.seat("Carl").press("Send the order", lines="scratch Rudi").answer
    assert "scratch Rudi" in tower.desk().part("#needs")
    tower.desk().write("end with Cats")
    assert "scratch Rudi" in tower.public().part("#D1")
