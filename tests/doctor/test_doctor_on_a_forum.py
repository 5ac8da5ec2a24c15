"""`mailbot doctor` for a bot that is a member of a forum."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from mailbot.doctor.examination import examine, worded
from mailbot.doctor.mailbox import Doctor
from tests.support.club import UN1, cli, game_table, write_toml
from tests.support.forum_club import ENGINES, KEY, MOD, USER_KEY, ForumClub
from tests.support.phpbb import PASSWORD

both = pytest.mark.parametrize("club", ENGINES, indirect=True)
on_discourse = pytest.mark.parametrize("club", ["Discourse"], indirect=True)


@pytest.fixture
def club(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ForumClub(tmp_path, getattr(request, "param", "phpBB")) as club:
        write_game(club)
        yield club


def write_game(club, **changes):
    table = game_table(UN1, host=club.contact(MOD), thread={"url": club.forum.url})
    table |= {key: {name: club.contact(name) for name in table[key]} for key in ("players", "backups")}
    write_toml(club.folder / "game.toml", table | changes)


def doctor(club, patience=60, **config):
    """All that it says, and its failures."""

    def sleep(seconds):
        club.now += seconds

    settings = replace(club.worker.config, **config)
    findings = examine(Doctor(settings, lambda: club.now, sleep, patience), None, club.folder)
    lines = [worded(finding, settings) for finding in findings]
    assert not any(secret in line for line in lines for secret in (PASSWORD, KEY, USER_KEY))
    return "\n".join(lines), "\n".join(line for line in lines if line.startswith("FAIL"))


@both
def test_a_sound_account_passes_and_disturbs_nothing(club):
    club.write("Rudi", "spy Japan")
    said, failures = doctor(club, database=str(club.folder / "new.db"))
    assert not failures
    for check in (
        "Forum:",
        "Forum clock",
        "robots.txt",
        "Forum login",
        "Messages",
        "Test message",
        "Members",
        "Thread",
    ):
        assert f"ok    {check}" in said
    assert f"{len(UN1)} cards take about 3 minutes" in said
    assert ([message.to for message in club.sent], club.posted) == ([(MOD,), (MOD,)], [])
    assert not club.requests("folder=|mode=view&|private-messages|mcp.php|status")
    assert not (club.folder / "new.db").exists()


@pytest.mark.parametrize(("flood", "words"), [(15, "about 15 s"), (30, "about 30 s"), (0, "none for mailbot")])
def test_the_flood_interval_is_measured(club, flood, words):
    club.forum.flood = flood
    assert f"Flood interval: {words}" in (said := doctor(club)[0])
    assert ("u_ignoreflood" in said) == bool(flood)
    assert not doctor(club)[1]  # straight after, so that its first message has to wait too


def test_a_flood_interval_longer_than_the_wait(club):
    club.forum.flood, began = 120, club.now
    assert "no second message within 20 s" in doctor(club, 20)[0]
    assert club.now - began < 25
    assert "none could be sent to Mod" in doctor(club, 20)[1]


@on_discourse
def test_discourses_limits_with_a_users_key(club):
    (club.folder / "forum.key").write_text(USER_KEY)
    said, failures = doctor(club)  # it makes more requests than a minute allows
    assert not failures
    assert all(words in said for words in ("2,880", "20 conversations a day", "about 5 s between replies"))
    assert len(club.forum.conversations) == 1
    club.forum.limits["conversations a day"] = 1, 86_400
    assert "Try again in 24 hours" in doctor(club)[1]


@both
def test_a_moderator_may_lock(club):
    assert "note  Thread: mailbot may not lock" in doctor(club)[0]
    write_game(club, thread={"url": club.forum.url, "close_at_night": True})
    assert "remove close_at_night" in doctor(club)[1]
    club.forum.bot.moderator = True
    assert "ok    Thread: mailbot may lock" in doctor(club)[0]
    assert not club.forum.closed


@both
def test_a_locked_topic(club):
    club.forum.closed = True
    assert "may not reply" in doctor(club)[1]


@both
def test_a_new_account(club):
    vars(club.forum.bot).update(is_new=True, trust_level=0)
    said, failures = doctor(club)
    assert ("may not send any" in failures, club.sent) == (True, [])
    assert ("Newly registered" if club.forum.engine == "phpBB" else "trust level 0") in said


@both
def test_a_host_who_takes_no_messages(club):
    club.forum.join(MOD, refuses_messages=True)
    assert "Have Mod allow private messages" in doctor(club)[1]


@both
def test_names_that_are_no_members(club):
    write_game(club, host="forum:Nobody", cohosts=["forum:MailBot"])
    said, failures = doctor(club)
    assert ("nobody called Nobody" in failures, "bot's own account" in failures) == (True, True)
    assert ("none was sent" in said, club.sent) == (True, [])


def test_no_game(club):
    (club.folder / "game.toml").unlink()
    assert "no game whose host could get it" in doctor(club)[0]


@both
def test_a_running_games_host(club):
    club.start()
    (club.folder / "game.toml").unlink()
    club.forum.rename(MOD, "Araver")
    with club.watching() as sent:
        said, failures = doctor(club)
    assert (failures, len(sent.to("Araver")), "is an ordinary topic" in said) == ("", 2, True)


@both
def test_a_login_that_is_refused_ends_the_test(club):
    assert not doctor(club)[1]
    for name in ("forum.password", "forum.key"):
        (club.folder / name).write_text("wrong-secret")
    for _ in range(4):
        said, failures = doctor(club)
        assert (failures.count("FAIL"), "Forum login" in failures, "wrong-secret" in said) == (1, True, False)
    assert len(club.requests("POST.*login")) == (2 if club.forum.engine == "phpBB" else 0)


@both
def test_a_private_page_is_no_topic(club):
    message = club.write("Rudi", "A secret of mine.")
    page = f"t/{message.conversation.id}" if club.forum.engine == "Discourse" else "viewtopic.php?t=7&watch=topic"
    write_game(club, thread={"url": f"{club.forum.root}/{page}"})
    assert "ordinary topic" in doctor(club)[1]


@pytest.mark.parametrize(("skew", "word"), [(600, "behind"), (-600, "ahead of")])
def test_a_skewed_clock(club, skew, word):
    club.forum.clock = lambda: club.now + skew
    assert f"600 s {word} the forum" in doctor(club)[1]


@pytest.mark.parametrize(
    ("club", "rules", "words"),
    [
        ("phpBB", "*\nDisallow: /posting.php\nDisallow: /ucp.php", "note .* from /ucp.php and /posting.php"),
        ("phpBB", "Googlebot\nDisallow: /", "ok .* allows every page"),
        ("phpBB", "mailbot\nCrawl-delay: 10", "note .* leave 10 s"),
        ("Discourse", "*\nDisallow: /u/\nDisallow: /session", "note .* from /u/ and /session/current.json"),
    ],
    indirect=["club"],
)
def test_robots_txt(club, rules, words):
    club.forum.robots = f"User-agent: {rules}\n"
    said, failures = doctor(club)
    assert re.search(words, said)
    assert not failures


@pytest.mark.parametrize(
    ("answer", "words"), [((404, ""), "front page"), ((200, "Hi"), "neither"), ((503, ""), "down")]
)
def test_no_forum_there(club, answer, words):
    club.forum.trouble = answer
    assert words in doctor(club)[1]


def test_a_list_needs_a_mailbox(club):
    write_game(club, thread={"list": "game@lists.example.org"})
    assert "mailbox" in doctor(club)[0]


def test_from_the_command_line(board):
    board.flood = 0
    cli("init", "--thread", board.url)
    assert (cli("doctor").exit_code, len(board.sent), Path("mailbot.db").exists()) == (0, 2, False)
    board.closed = True
    assert cli("doctor").exit_code == 1
