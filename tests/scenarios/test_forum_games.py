"""Whole games in which the bot is a member of a forum. Each ends as it does by mail."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from mailbot.fairness.export import export_text
from mailbot.fairness.verify import verify
from tests.scenarios.test_channels import OF_MAIL, STORIES, by_mail
from tests.support.club import address
from tests.support.forum_club import ENGINES, KEY, LOOK, MOD, USER_KEY, ForumClub
from tests.support.forum_stories import assert_each_went_once, history, only_with_long, play_out, unhurried
from tests.support.stories import FIVE

# The engine, the key, whether the bot is a moderator, and the forum's language.
ACCOUNTS = {
    "phpBB-member": ("phpBB", KEY, False, "en"),
    "phpBB-moderator-in-another-language": ("phpBB", KEY, True, "xx"),
    "Discourse-admin-key": ("Discourse", KEY, False, "en"),
    "Discourse-user-key": ("Discourse", USER_KEY, False, "en"),
    "phpBB-member-in-another-language": ("phpBB", KEY, False, "xx"),
    "Discourse-moderator": ("Discourse", KEY, True, "en"),
}
QUICK = {"un-mafia-1": "phpBB-moderator-in-another-language", "un-mafia-2": "Discourse-user-key"}


@cache
def history_by_mail(name):
    with TemporaryDirectory() as folder:
        return by_mail(Path(folder), STORIES[name])


def assert_verifies(club):
    (path := club.folder / "export.toml").write_text(export_text(club.worker.db, club.game), encoding="utf-8")
    assert verify(path, club.game.commitment)


@pytest.mark.long
@pytest.mark.parametrize("account", ACCOUNTS)
@pytest.mark.parametrize("name", QUICK)
def test_a_game_with_no_mailbox_ends_as_it_does_by_mail(tmp_path, request, name, account):
    only_with_long(request, unless=account == QUICK[name])
    (engine, key, moderator, language), story = ACCOUNTS[account], STORIES[name]
    with ForumClub(tmp_path, engine, key=key) as club:
        club.forum.join("mailbot", moderator=moderator, ignores_flood=moderator)
        club.forum.languages, locked = [language], set()
        club.forum.trouble = lambda request: locked.add(club.forum.closed)
        play_out(club, story)
        assert club.worker.config.mail is None
        assert history(club) == history_by_mail(name)
        assert_each_went_once(club)
        assert_verifies(club)
        assert (True in locked, club.forum.closed) == (moderator, False)
        assert {club.sent.to(player).text.count("this is your card") for player in story["roles"]} == {1}
        assert {len(message.to) for message in club.sent} == {1}
        assert [word for word in OF_MAIL.findall(club.sent.text) if "mail" in word.lower()] == []
        # Discourse takes only three posts in a row from an ordinary member, and then the host is asked to paste.
        public = club.posted + [own.text for own in club.sent.to(MOD) if "consecutive" in own.text]
        for phase in story["orders"]:
            title = f"Winter: {phase.replace('N', 'Night ').replace('D', 'Day ')}\n"
            assert sum(title in post for post in public) == 1, title
        assert ("Who was who" in public[-1], club.ailments) == (True, [])


@pytest.mark.parametrize("engine", ENGINES)
def test_so_does_a_game_by_hand(tmp_path, engine):
    with unhurried(tmp_path, engine) as club:
        play_out(club, STORIES["haunted"])
        assert history(club) == history_by_mail("haunted")
        assert_verifies(club)
        assert "frighten Uma" in club.sent.to(MOD).text
        assert "frighten" not in "".join(club.posted[:-1])


@pytest.mark.parametrize("engine", ENGINES)
def test_so_does_a_game_of_members_and_players_by_mail(tmp_path, request, engine):
    only_with_long(request, unless=engine == "Discourse")
    name = "un-mafia-1" if request.config.getoption("--long") else "short"
    players = list(STORIES[name]["roles"])
    with unhurried(tmp_path, engine, by_mail=players[::2]) as club:
        play_out(club, STORIES[name])
        assert history(club) == history_by_mail(name)
        assert_each_went_once(club)
        assert {mail.to for mail in club.mails} == set(map(address, players[::2]))
        assert {to for own in club.sent for to in own.to} == {*players[1::2], *STORIES[name].get("backups", ()), MOD}
        assert "@example.org" not in "".join(club.posted + [own.text for own in club.sent if own.to != (MOD,)])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_game_from_its_signups_to_its_reveal(tmp_path, engine):
    """The bot is an ordinary member, with an admin's key on Discourse."""
    with ForumClub(tmp_path, engine) as club:
        club.start({}, setup="c9", backups=None, signup={}, rules={"first_phase": "day", "hammer": True})
        club.post(Ann="/in", Ben="Count me in!", Zed="/in", Cat=club.bold("/in"), Yul="Good luck, all.")
        assert all(name in club.posted[-1] for name in ("Ann", "Ben", "Zed", "Cat"))
        club.write("Dan", "/in")
        club.post(Zed="/out", Eve="/in", Fay="/in")
        assert (club.game.state.seats, "Zed" in club.posted[-1]) == ((), False)
        club.post(Gil="/in")
        roles = {seat.player: seat.role for seat in club.game.state.seats}
        assert set(roles) == {*FIVE, "Fay", "Gil"}
        assert {name for name in club.forum.members if "this is your card" in club.sent.to(name).text} == set(roles)

        first, second = goons = [name for name in roles if "Goon" in roles[name]]
        victim, *town = [name for name in roles if name not in goons]
        club.post(**dict.fromkeys(town, f"Vote: {first}"))
        assert club.status["phase"] == "N1"
        club.write(second, f"kill {victim}")
        club.orders(**dict.fromkeys([second, victim, *town], "final"))
        assert (club.status["phase"], set(club.status["in_play"])) == ("D2", {second, *town})
        club.post(**dict.fromkeys(town[:3], f"Vote: {second}"))
        club.wait(LOOK)

        assert set(club.status["winners"]) == {victim, *town}
        assert all(f"{name} was a {role}" in club.posted[-1] for name, role in roles.items())
        assert (club.sent.to("Yul"), club.ailments) == ([], [])
        assert_each_went_once(club)
        assert_verifies(club)
