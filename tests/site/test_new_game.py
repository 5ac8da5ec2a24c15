"""The forms of a new game, and what an invited host may do with them."""

import io
import socket

import pytest

from mailbot.channels.forum.topic.public_only import is_public
from mailbot.channels.forum.topic.web import Site
from mailbot.errors import ForumTrouble
from mailbot.files.roster import read_roster_with_links
from mailbot.model.values import Venue
from mailbot.store import games
from tests.support.club import UN1
from tests.support.forum import Forum
from tests.support.site import SiteClub, new_game, post


def test_a_shipped_setup_is_chosen_by_its_size_with_rules_and_balance(club):
    page = club.lobby().press("Start a new game").follow("11")
    assert ("UN Mafia II" in page.text, "Matrix6" in page.text) == (True, False)
    page = page.press("Choose UN Mafia I")
    assert "how often each side has a winner" in page.text
    assert "Afghanistan" in page.part(".rules")
    page = page.follow("Use this setup").press("Go on to the clock", name="Summit", roster="\n".join([*UN1, "Bruno"]))
    page = page.press("Review the game", night="12h", day="36 hours", timezone="Europe/Berlin", approve="2h")
    assert "Backups Bruno" in page.text
    desk = page.press("Deal and start")
    game = club.game
    assert (game.roster, game.clock.night, game.clock.ends_at, game.hosting.approve) == (
        list(UN1),
        43200,
        "23:00",
        7200,
    )
    assert len(desk.press("Make their links").links) == 12
    assert page.press("Deal and start").part("h1") == "Summit", "a second tap leads to the same game"


def test_a_classic_deal_is_built_from_the_library(club):
    page = club.lobby().press("Start a new game").press("Build a deal")
    for roles, counts, fault in (
        (["Goon", "Dentist"], ["2", "1"], "Dentist"),
        (["Goon"], ["10"], "10 roles for 9 players"),
        (["Cop"], ["1"], "on one side"),
    ):
        page = page.press("See its rules and balance", role=roles, count=counts)
        assert (page.status, fault in page.part("[role=alert]"), roles[-1] in page.html) == (422, True, True)
    page = page.press(
        "See its rules and balance", role=["Mafia Roleblocker", "2-shot Cop"], count=["2", ""], hammer="on"
    )
    assert page.part(".names") == "2 × Mafia Roleblocker 2-shot Cop 6 × Townie"
    page = page.follow("Use this setup").press("Go on to the clock", name="Own").press("Review the game")
    page.press("Open the sign-ups")
    assert club.game.setup.rules.hammer


def upload(lobby, text, encoding="utf-8"):
    page = lobby.press("Start a new game")
    return post(page.client, page.url, {"file": (io.BytesIO(text.encode(encoding)), "../../mine.toml")})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_uploaded_setup(club, encoding):
    page = upload(club.lobby(), 'title = "Café"\r\nextends = "classic"\r\ndeals = [{Goon = 1, Townie = 3}]', encoding)
    assert "Café for 4 players" in page.text
    page = page.follow("Use this setup").press("Go on to the clock", name="Own", roster="Ann, Ben, Cat, Dan")
    page.press("Review the game").press("Deal and start")
    assert (club.game.setup.title, club.status["phase"]) == ("Café", "N1")


@pytest.mark.parametrize("key", ["extends", "Extends"])
def test_an_upload_cannot_have_a_file_read(club, key):
    (secret := club.folder / "secret.toml").write_text('hidden_key = "x"')
    answers = [upload(club.lobby(), f"{key} = '{path}'") for path in (secret, club.folder / "absent.toml")]
    assert {(page.status, page.part("[role=alert]")) for page in answers} == {(422, answers[0].part("[role=alert]"))}
    assert "only a shipped one" in answers[0].text


@pytest.mark.parametrize("text", ["", "not toml at all", "[roles.A]\nfaction = 3", "\0\1\2"])
def test_a_bad_upload_is_explained(club, text):
    page = upload(club.lobby(), text)
    assert (page.status, "/tmp" in page.text, bool(page.part("[role=alert] li"))) == (422, False, True)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("1. @Ann\n2. Ben B\n\n3. Cat\n", {"Ann": "web", "Ben B": "web", "Cat": "web"}),
        ("@Ann @Ben B, @cat_9", {"Ann": "web", "Ben B": "web", "cat_9": "web"}),
        ("Ann, web\nBen, ben@example.org\nCat", {"Ann": "web", "Ben": "ben@example.org", "Cat": "web"}),
        ("Ann\nBen <ben@example.org>\nforum:Cat", {"Ann": "web", "Ben": "ben@example.org", "Cat": "forum:Cat"}),
        ("Name\tEmail\nAnn\t\nBen\tben@example.org", {"Ann": "web", "Ben": "ben@example.org"}),
        ("Players:\nAnn\nben@example.org, Ben", {"Ann": "web", "Ben": "ben@example.org"}),
    ],
)
def test_a_roster_with_and_without_addresses(text, read):
    assert {own.name: own.addresses[0] for own in read_roster_with_links(text, "it").entrants} == read


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"roster": "Ann\nBen\nann"}, "twice"),
        ({"roster": "Ann, ann@example.org"}, "no mailbox"),
        ({"roster": "Ann\nVote"}, "would be taken for"),
        ({"name": "winter"}, "already a game"),
        ({"night": "soon"}, "not a length of time"),
        ({"thread": "nonsense"}, "neither a list nor a topic"),
    ],
)
def test_a_mistake_is_named_and_what_was_typed_is_kept(seven, changes, fault):
    page = new_game(seven.lobby(), **changes)
    assert (page.status, fault in page.part("[role=alert]")) == (422, True)
    assert all(typed in page.html for typed in changes.values())


def test_the_roster_of_an_earlier_game(mixed):
    page = new_game(mixed.lobby(), "Hank\nIvy", size=7).follow("Players").press("Add them")
    page = page.press("Go on to the clock").press("Review the game")
    assert "Gus Mia mia@example.org Cora cora@example.org Dora Toni Vera Emil Backups Bruno Hank Ivy" in page.text


def test_the_review_gives_the_first_deadline(club):
    review = new_game(club.lobby(), night="12h", ends_at="21:00", timezone="America/New_York")
    assert review.part("dd time") == review.press("Deal and start").part("header time")


def test_a_host_who_plays_can_name_a_cohost(served):
    players = {"host_name": "Ann", "cohost": "zed@example.org"}
    new_game(served.lobby(), players=players).press("Open the sign-ups")
    assert [str(own.contacts[0]) for own in games.load(served.worker.db, 2).cohosts] == ["zed@example.org"]


def invited(club, **fields):
    return club.get(
        club.lobby().follow("Hosts").press("Make their link", name="Mirela", **fields).links["The link of Mirela"]
    )


def test_an_invited_host_has_only_their_own_games(seven):
    theirs = invited(seven)
    review = new_game(theirs)
    desk = review.press("Deal and start")
    assert ("Winter" in theirs.again().text, "Spring" in seven.lobby().text) == (False, False)
    assert [
        post(seven.client, lobby.url, {"game": game}).status for lobby, game in ((theirs, 1), (seven.lobby(), 2))
    ] == [404] * 2
    assert [seven.get(theirs.url + page).status for page in ("/hosts", "/connections")] == [404] * 2
    draft = seven.lobby().press("Start a new game").url.partition("/new/")[2]
    assert seven.get(f"{theirs.url}/new/{draft}").status == 404
    players = new_game(theirs.again(), name="Summer").follow("Players")
    url, fields = players.form("Add them")
    fields["earlier"] = "1"
    assert post(seven.client, url, fields).status == 404
    seven.lobby().follow("Hosts").press("Remove").confirm()
    assert (theirs.again().status, desk.again().status) == (404, 404)


def test_an_invited_host_hears_nothing_of_strangers_mail(served):
    desk = new_game(invited(served)).press("Deal and start")
    served.mail("stranger@example.org", "Hello?")
    assert ["stranger@" in page.write("digest").answer for page in (served.desk(), desk)] == [True, False]


def test_an_invited_host_cannot_catch_orders_with_the_name_of_a_game(served):
    desk = new_game(invited(served), "Ann\nBen\nCat\nDan\nEve, mia@example.org", "kill").press("Deal and start")
    assert "Winter" in served.mail("Mia", "kill Cora", subject="kill").to("Mia").text
    assert "kill Cora" not in desk.write("digest").text
    served.mail("Mia", "kill Toni", subject="[Winter] kill")
    assert "kill Toni" in served.desk().part("#seats")


@pytest.mark.parametrize("by", ["link", "as", "address"])
def test_an_invited_host_cannot_void_the_keys_and_links_of_other_games(served, by):
    def keys():
        return served.worker.db.execute("SELECT count(*) FROM keys WHERE game = 1").fetchone()

    desk = new_game(invited(served), "Ann\nBen\nCat\nDan\nEve, cora@example.org").press("Deal and start")
    served.run()
    before = keys()
    if by == "link":
        served.get(desk.press("Renew", name="Eve").confirm().links["The link of Eve"]).write("cancel keys")
    else:
        desk.write("as Eve: cancel keys" if by == "as" else "address Eve eve@example.org")
    assert (keys(), served.seat("Cora").status) == (before, 200)


def test_an_invited_host_cannot_have_a_private_address_visited(tmp_path):
    with SiteClub(tmp_path) as club, Forum(lambda: club.now) as forum:
        forum.post("Ann", "Hello")
        forum.answer = lambda request: pytest.fail("the forum was visited")
        lobby = invited(club)
        for url in (forum.url, forum.url.replace("127.0.0.1", "localhost")):
            assert "is on a private network" in new_game(lobby, thread=url).part("[role=alert]")
        desk = new_game(lobby).press("Deal and start").write(f"thread {forum.url}")
        club.wait(600)
        assert "is on a private network" in desk.again().part("#needs")
        assert forum.asked == []


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 "
    "64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1".split(),
)
def test_which_addresses_are_private(address):
    assert (is_public(address), is_public("93.184.216.34"), is_public("2606:2800:220:1::1")) == (False, True, True)


def test_a_name_is_resolved_once_for_its_check_and_its_connection(monkeypatch):
    with Forum(lambda: 0) as forum:
        forum.post("Ann", "Hello")
        url, asked, resolve = forum.url.replace("127.0.0.1", "forum.example"), [], socket.getaddrinfo
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda name, *a, **k: asked.append(name) or resolve("127.0.0.1", *a, **k)
        )
        with pytest.raises(ForumTrouble, match="private network"):
            Site(Venue(url=url, public_only=True)).get(url)
        monkeypatch.setattr("mailbot.channels.forum.topic.public_only.is_public", lambda address: True)
        asked.clear()
        assert "Hello" in Site(Venue(url=url, public_only=True)).get(url).text
        assert asked == ["forum.example", "127.0.0.1"]
