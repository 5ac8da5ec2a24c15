"""Taking a place by the sign-up link, and claiming one where the host plays."""

import json

import pytest

from mailbot.errors import BadFile, Problem
from tests.support.club import address, cli
from tests.support.site import LINK, SiteClub, new_game, post
from tests.support.small_game import SEVEN


@pytest.fixture
def open_game(club):
    """Five seats, of which Ann and Ben have two. Gives the sign-up page."""
    desk = new_game(club.lobby(), "Ann\nBen").press("Open the sign-ups")
    club.desk_url = desk.url
    return club.get(desk.links["The sign-up link"])


def test_the_table_fills_and_the_cards_are_dealt(club, open_game):
    cat = open_game.press("Take a seat", name="Cat").follow("Open my page")
    assert "3 of 5 seats are taken" in cat.text
    club.get(club.desk_url).press("Add the player", name="Dan").confirm()
    late = open_game.again()
    open_game.again().press("Take a seat", name="Eve")
    assert "Your card" in cat.again().text
    refused = late.press("Take a seat", name="Fay")
    assert (refused.status, "The last seat has just been taken" in refused.text) == (422, True)
    assert "You are a backup" in refused.press("Be a backup", name="Fay").follow("Open my page").text
    assert "Ann, Ben and Dan cannot reach the game yet" in club.get(club.desk_url).text


def test_a_double_tap_shows_the_same_link(club, open_game):
    club.prompt = False
    first, second = (open_game.press("Take a seat", name="Cat") for _ in range(2))
    assert first.follow("Open my page").status == 409
    club.run()
    assert first.links == second.links == open_game.press("Take a seat", name="Cat").links
    assert club.status["in_play"] == ["Ann", "Ben", "Cat"]


@pytest.mark.parametrize(
    ("name", "why"), [("@ANN", "do not sign up again"), ("vote", "could be taken for"), ("!!!", "name")]
)
def test_a_name_that_will_not_do(club, open_game, name, why):
    page = open_game.press("Take a seat", name=name)
    assert (page.status, why in page.part("[role=alert]"), club.status["in_play"]) == (422, True, ["Ann", "Ben"])


def test_of_two_who_want_one_name_the_second_gets_no_page(club, open_game):
    club.prompt = False
    first, second = (open_game.again().press("Take a seat", name="Cat") for _ in range(2))
    club.run()
    assert [page.follow("Open my page").status for page in (first, second)] == [200, 404]


def test_an_old_link_does_not_open_a_later_player_of_that_name(club, open_game):
    first = open_game.press("Take a seat", name="Cat").follow("Open my page")
    club.get(club.desk_url).press("Tell", name="Cat", words="for the first Cat")
    first.write("quit")
    second = open_game.again().press("Take a seat", name="Cat").follow("Open my page")
    assert (first.again().status, "first Cat" in second.follow("Inbox").text) == (404, False)


def test_the_sign_up_link_can_be_renewed_or_closed(club, open_game):
    desk = club.get(club.desk_url).press("Make a new one").confirm()
    new = club.get(desk.links["The sign-up link"])
    assert (open_game.again().status, new.status) == (404, 200)
    desk.press("Close it").confirm()
    assert new.press("Take a seat", name="Cat").status == 404


def test_a_host_who_plays_cannot_keep_a_spectators_link_for_a_later_player(mixed_host):
    mixed_host.write_on_page("host", "spectator Zed emil@example.org")
    kept = mixed_host.desk().press("Renew", name="Zed").confirm().links["The link of Zed"]
    for command in ("drop Zed", "player Emil emil@example.org"):
        mixed_host.write_on_page("host", command)
    assert (mixed_host.status["phase"], mixed_host.get(kept).status) == ("N1", 404)


def test_an_address_for_the_last_unclaimed_place_deals_the_cards(mixed_host):
    for command in ("player Emil web", "address Emil emil@example.org"):
        assert mixed_host.status["phase"] is None
        mixed_host.write_on_page("host", command)
    assert mixed_host.status["phase"] == "N1"


@pytest.fixture
def mixed_host(tmp_path):
    """Toni hosts and plays, five others play by mail, and one seat is free."""
    with SiteClub(tmp_path, by_mail=SEVEN) as club:
        players = {name: address(name) for name in SEVEN if name != "Emil"} | {"Toni": "web:me"}
        hosting, deal = {"host_plays": True}, {"Goon": 2, "Townie": 5}
        club.start(backups=(), host="web:me", players=players, hosting=hosting, signup={}, deal=deal, roles={})
        yield club


@pytest.fixture
def playing(club):
    """Toni hosts and plays. Gives each other player's page of welcome."""
    players = dict.fromkeys(SEVEN, "web") | {"Toni": "web:me"}
    club.start(host="web:me", players=players, hosting={"host_plays": True})
    assert (list(club.links.players), club.status["phase"]) == (["Toni"], None)
    welcomes = {}
    for name in (*(own for own in SEVEN if own != "Toni"), "Bruno"):
        assert club.status["phase"] is None
        welcomes[name] = club.get(club.links.signup).press(name).confirm()
    return welcomes


def test_where_the_host_plays_the_deal_waits_until_all_have_claimed(club, playing):
    assert club.status["phase"] == "N1"
    assert "You are a Cop" in playing["Cora"].follow("Open my page").text
    assert "You are a Townie" in club.desk().press("Go to my seat").text
    url, fields = club.get(club.links.signup).form("Be a backup")
    fields.update({"claim": "Cora", "sure": "1"})
    assert "already claimed" in post(club.client, url, fields).text


def test_a_host_who_plays_gets_no_other_link_and_no_secret(club, playing):
    desk = club.desk()
    assert not {"Goon", "Cop", "Doctor"} & set(desk.text.split())
    assert club.desk("preview").status == 404
    for fields in ({"name": "Gus", "sure": "1"}, {"missing": "1"}, {}):
        shown = post(club.client, desk.url, {"action": "links"} | fields)
        assert all("Townie" in club.get(link).text for link in LINK.findall(" ".join(shown.links.values())))
    for words in ("address Gus web", "backup Mole web"):
        assert "you cannot be given a link" in desk.write(words).answer
    forged = {"word": "modkill", "name": "Gus", "sure": "1", "turn": "0", "after": "9"}
    assert "for a cohost alone" in post(club.client, desk.url, forged).answer
    assert list(json.loads(cli("links", "--json", "--config", club.config).output)["players"]) == ["Toni"]
    with pytest.raises(Problem, match="is given no link"):
        cli("links", "--only", "Gus", "--config", club.config)


def test_a_replacement_by_a_host_who_plays_needs_the_players_yes(club, playing):
    club.desk().press("Replace", name="Gus", backup="Bruno").confirm()
    assert "Gus" in club.status["in_play"]
    assert playing["Gus"].follow("Open my page").press("Yes").status == 404
    assert "You are a Goon" in playing["Bruno"].follow("Open my page").text


def test_a_spare_link_gives_a_new_pair_once(club, playing):
    old, spare = playing["Cora"].follow("Open my page"), club.get(playing["Cora"].links["Your spare link"])
    assert "mw." not in old.html
    old.write("cancel keys")
    new = spare.press("Make my new links")
    assert spare.press("Make my new links").links == new.links, "a second tap"
    assert (old.again().status, spare.again().status) == (404, 404)
    assert "You are a Cop" in new.follow("Open my page").text


def test_a_host_who_plays_can_have_no_cohost_by_link(club):
    with pytest.raises(BadFile, match="cannot hand on a cohost's link"):
        club.start(hosting={"host_plays": True}, cohosts=["web"])


def test_a_cohost_has_a_desk_of_their_own(club):
    club.start(cohosts=["web"])
    club.get(club.links.cohosts["cohost"]).write("extend 1h")
    assert ("extend 1h" in club.desk().answer, "Goon" in club.get(club.links.cohosts["cohost"]).text) == (False, True)
