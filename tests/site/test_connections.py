"""Connecting a mailbox or a forum account from the site, and playing with them."""

import stat
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from mailbot.channels.forum.member import phpbb_site
from mailbot.demo.server import MailServer
from mailbot.site import connections
from tests.support.club import BOT, PASSWORD, raw_mail
from tests.support.discourse_site import KEY
from tests.support.forum_club import ENGINES
from tests.support.phpbb import PASSWORD as FORUM_PASSWORD
from tests.support.site import LINK, SiteClub, new_game


def test_the_public_address_is_kept_with_the_owners_comments(club):
    club.config.write_text("# My own note\n[web]\nlisten = '127.0.0.1:8025'  # and another\n")
    page = club.lobby().follow("Connections")
    assert "only over TLS" in page.press("Save", public="http://mafia.example.org").text
    page = page.press("Save", public="example.org/mafia/")
    assert club.config.read_text().splitlines()[::2][:2] == [
        "# My own note",
        "listen = '127.0.0.1:8025'  # and another",
    ]
    desk = new_game(club.lobby()).press("Deal and start")
    assert desk.press("Make their links").links["The link of Ann"].startswith("https://example.org/mafia/play/mw.")


def test_a_mailbox_is_tried_and_then_used_without_a_restart(tmp_path):
    with SiteClub(tmp_path, server=MailServer) as club:
        club.server.deliver(raw_mail("Ann", "an old mail"), club.now - 60)
        servers = {
            "imap": f"imap://127.0.0.1:{club.server.imap_port}",
            "smtp": f"smtp://127.0.0.1:{club.server.smtp_port}",
        }
        page = club.lobby().follow("Connections")
        assert "do not know that provider" in page.press("Test and connect", address=BOT, secret=PASSWORD).text
        wrong = page.press("Test and connect", address=BOT, secret="hunter2", **servers)
        assert (wrong.status, "failed IMAP login" in wrong.text, "hunter2" in wrong.html) == (422, True, False)
        assert ("[mail]" in club.config.read_text(), list(tmp_path.glob("*password.txt"))) == (False, [])
        right = wrong.press("Test and connect", address=BOT, secret=PASSWORD)
        assert "Saved" in right.text
        assert "ok IMAP login: accepted" in right.text
        assert PASSWORD not in club.config.read_text() + right.html
        assert stat.S_IMODE((tmp_path / "mail-password.txt").stat().st_mode) == 0o600
        new_game(club.lobby(), "Ann, ann@example.org\nBen\nCat\nDan\nEve").press("Deal and start")
        sent = club.run().to("Ann")
        assert (len(sent), "Your card" in club.get(LINK.search(sent.text)[0]).text) == (2, True)
        assert (
            "not over uses the present mailbox"
            in right.press("Test and save", address="other@example.org", secret="x").text
        )


@contextmanager
def with_a_forum(folder, engine):
    with SiteClub(folder) as club, ENGINES[engine](lambda: club.now) as forum:

        def pause(seconds):
            club.now += seconds

        with patch.object(phpbb_site, "pause", pause), patch.object(connections.time, "sleep", pause):
            for name in ("Ann", "Ben", "Cat", "Dan", "Eve"):
                forum.join(name)
            club.forum, page = forum, club.lobby().follow("Connections")
            secret = FORUM_PASSWORD if engine == "phpBB" else KEY
            assert page.press("Test and connect", url=forum.root, user="mailbot", secret="wrong").status == 422
            page = page.press("Test and connect", url=forum.root, user="mailbot", secret=secret)
            assert "Saved" in page.text
            yield club, forum


def play_on(club, passes=30):
    for _ in range(passes):
        club.wait(16)


@pytest.mark.parametrize("engine", ["phpBB", "Discourse"])
def test_a_member_of_the_forum_gets_a_link_with_the_card(tmp_path, engine):
    with with_a_forum(tmp_path, engine) as (club, forum):
        review = new_game(club.lobby(), players={"names": "forum"}, thread=forum.url)
        review.press("Deal and start")
        play_on(club)
        (link,) = set(LINK.findall(" ".join(own.text for own in forum.sent if "Ann" in own.to)))
        assert "ANN" in club.get(link).part("header").upper()
        assert "mw." not in "".join(club.worker.db.conn.iterdump())


def test_an_invited_hosts_game_uses_the_forum_account_only_if_allowed(tmp_path):
    with with_a_forum(tmp_path, "phpBB") as (club, forum):
        hosts = club.lobby().follow("Hosts").press("Make their link", name="Mirela")
        lobby = club.get(hosts.links["The link of Mirela"])
        assert "has no account" in new_game(lobby, "forum:Ann").part("[role=alert]")
        assert "private network" in new_game(lobby, thread=forum.url).part("[role=alert]")
        desk = new_game(lobby, "Ann").press("Open the sign-ups")
        assert "has no account" in desk.write("player Ben forum:Ben").answer
        desk.write(f"thread {forum.url}\nannounce: hello")
        forum.write("Cat", "/in")
        play_on(club, 6)
        assert (forum.own_posts, club.status["in_play"]) == ([], ["Ann"])
        desk.write("end")
        hosts.press("Allow the forum")
        new_game(lobby.again(), "forum:Ann", "Allowed", thread=forum.url).press("Open the sign-ups")
        play_on(club, 3)
        assert "Ann" in forum.own_posts[-1]


def test_a_topic_that_the_bot_reads_as_a_member_is_shown_only_while_guests_can_read_it(tmp_path):
    with with_a_forum(tmp_path, "phpBB") as (club, forum):
        new_game(club.lobby(), thread=forum.url).press("Deal and start")
        club.wait(60)
        forum.post("Ann", "the windmill")
        play_on(club, 15)
        assert "windmill" in club.get("/games/spring/").text
        answer = forum.answer
        forum.answer = lambda request: answer(request) if request.headers["Cookie"] else (403, "")
        club.wait(3700)
        assert "windmill" not in club.get("/games/spring/").text
