"""`mailbot init`, `check`, `explain` and `count` for a bot that is a member of a forum."""

import re
from pathlib import Path

import pytest

from mailbot.errors import Problem
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from tests.support.club import HOST, UN1, cli, raw_mail
from tests.support.forum_club import ENGINES, KEY

both = pytest.mark.parametrize("board", ENGINES, indirect=True)


def config():
    return load_config(Path("mailbot.toml"))


def game(name="game.toml"):
    return load_game(Path(name), by_mail=True).file


@both
def test_a_topics_address_is_enough(board):
    said = cli("init", "--thread", board.url, input="").output
    assert (config().mail, config().forum.url, config().forum.user) == (None, f"{board.root}/", "mailbot")
    assert (game().name, game().host, game().thread.url, game().players) == ("The game", ("forum:Mod",), board.url, {})
    assert '"/in"' in said
    assert all(request.command == "GET" for request in board.asked)
    words, on_phpbb = said + Path("mailbot.toml").read_text() + Path("game.toml").read_text(), board.engine == "phpBB"
    assert all((own in words) == on_phpbb for own in ("MAILBOT_FORUM_PASSWORD", "deletes what it has read"))
    assert ("mailbot login" in words) != on_phpbb
    assert not re.search(r"MAILBOT_PASSWORD|by mail\b|@example", words)
    assert f"for mailbot at {board.root}/." in cli("check", "mailbot.toml", "game.toml").output


@both
def test_the_commented_keys_work_once_uncommented(board):
    cli("init", "--thread", board.url)
    for path in map(Path, ("game.toml", "mailbot.toml")):
        path.write_text(re.sub(r"(?m)^# ([a-z_]+ = )", r"\1", path.read_text()))
    assert (game().thread.close_at_night, game().cohosts, config().forum.look_every) == (False, ("forum:Second",), 60)


@pytest.mark.parametrize("query", ["t=7&start=10&sid=abc", "f=2&t=7#p3", "p=12#p12"])
def test_a_later_page_stands_for_its_topic(board, query):
    for _ in range(12):
        board.post("Rudi", "Hello.")
    cli("init", "--thread", f"{board.root}/viewtopic.php?{query}")
    assert (game().host, game().thread.url) == (("forum:Mod",), board.url)


@both
def test_the_first_question_takes_a_topic(board):
    said = cli("init", input=f"{board.url}\nRobot\n\n\n\n\npaste\n" + "\n".join([*UN1, "Bruno"]) + "\n.\n").output
    assert ("[forum:Mod]" in said, "[The game]" in said, config().forum.user) == (True, True, "Robot")
    assert game().players["Rudi"].address == ("forum:Rudi",)


def test_the_first_question_takes_a_forum(board):
    cli("init", input=f"{board.root}\n\n{board.url}\n")
    assert (game().host, game().thread.url) == (("forum:Mod",), board.url)


@pytest.mark.parametrize("host", ["Ann B", "forum:Ann B", "@Ann B", "Forum: Ann B"])
def test_a_host_by_name_and_no_topic(board, host):
    said = cli("init", "--forum", f"{board.root}/index.php", "--user", "Robot", "--host", host).output
    assert (config().forum.user, game().host, game().thread) == ("Robot", ("forum:Ann B",), None)
    assert "sign up by private message" in said


def test_a_mailbox_and_a_forum(board):
    Path("club.csv").write_text("".join(f"{name},forum:{name}\n" for name in UN1) + "Uma B,uma@example.org")
    cli("init", "--address", "un@gmail.com", "--forum", board.root, "--host", HOST, "--roster", "club.csv")
    assert (config().bot, config().forum.user, game().host) == ("un@gmail.com", "mailbot", (HOST,))
    assert "un@gmail.com and mailbot at" in cli("check", "mailbot.toml").output


def test_with_an_address_the_forum_is_not_asked(board):
    cli("init", "--address", "un@gmail.com", "--host", HOST, "--thread", board.url)
    assert (config().forum, board.asked) == (None, [])


def test_a_second_game(board):
    cli("init", "--thread", board.url)
    said = cli("init", "--thread", board.url, "--name", "Spring", "--game", "second.toml").output
    assert ("kept mailbot.toml" in said, game("second.toml").host) == (True, ("forum:Mod",))


@both
def test_a_topic_for_members_only(board):
    board.trouble = lambda request: request.path.startswith(("/t/", "/viewtopic")) and (403, "")
    with pytest.raises(Problem, match="--host"):
        cli("init", "--thread", board.url, input="")
    assert not list(Path().iterdir())
    assert "cannot read that topic as a guest" in cli("init", "--thread", board.url, input="Ann\n").output
    assert (game().name, game().host) == ("Mafia", ("forum:Ann",))


@both
def test_a_forum_that_is_down(board):
    board.trouble = 503, ""
    assert "On phpBB, ask" in cli("init", "--forum", board.root, "--host", "Ann").output
    cli("init", "--thread", board.url, "--host", "Ann", "--force")
    assert f"on this {board.engine} forum" in Path("mailbot.toml").read_text()


def test_the_bot_is_not_its_own_host(board):
    board.posts[0].member = board.bot
    with pytest.raises(Problem, match="--host"):
        cli("init", "--thread", board.url, input="")


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        (("--host", HOST), "no mailbox"),
        (("--host", "MailBot"), "bot's own account"),
        (("--thread", "game@lists.example.org"), "needs a mailbox"),
    ],
)
def test_what_a_forum_alone_cannot_do(board, flags, fault):
    with pytest.raises(Problem, match=fault):
        cli("init", "--forum", board.root, *flags)
    assert not list(Path().iterdir())


def test_forums_on_which_the_bot_cannot_be_a_member(board):
    with pytest.raises(Problem, match="only over TLS"):
        cli("init", "--forum", "http://forum.invalid/")
    with pytest.raises(Problem, match="--forum"):
        cli("init", "--address", "un@gmail.com", "--user", "Robot")
    for topic, why in (("threads/game.7/", "two kinds"), ("viewtopic.php?t=7", "only over TLS")):
        said = cli("init", "--thread", f"http://forum.invalid/{topic}", "--host", HOST, "--force", input="un@me.com\n")
        assert (why in said.output, config().bot) == (True, "un@me.com")
    board.trouble = 200, "<html id=XF>"
    with pytest.raises(Problem, match="neither phpBB nor Discourse"):
        cli("init", "--forum", board.root, "--force")


def test_explain_without_a_mailbox(board):
    cli("init", "--thread", board.url)
    Path("saved.eml").write_bytes(raw_mail("Rudi", "status"))
    with pytest.raises(Problem, match="is for a saved mail"):
        cli("explain", "saved.eml")
    assert '"status" is read as' in cli("explain", "saved.eml", "--game", "game.toml").output


@both
def test_count_logs_in_only_if_a_guest_is_refused(board):
    def is_a_guests(request):
        return not (request.headers["Api-Key"] or f"_u={board.bot.id}" in (request.headers["Cookie"] or ""))

    cli("init", "--thread", board.url)
    Path("forum.key").write_text(KEY)
    board.post("Ann", "Vote: Mod")
    open_to_all = cli("count", board.url).output
    assert all(map(is_a_guests, board.asked))
    board.trouble = lambda own: own.path.startswith(("/t/", "/viewtopic")) and is_a_guests(own) and (403, "")
    assert cli("count", board.url).output == open_to_all
    with pytest.raises(Problem, match="403"):
        cli("count", board.url, "--config", "none.toml")
