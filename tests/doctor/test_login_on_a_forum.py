"""`mailbot login` on Discourse and on phpBB."""

import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from mailbot.channels.forum.member import user_key
from mailbot.errors import Problem
from mailbot.files.config import ForumLogin
from tests.support.club import cli
from tests.support.forum_club import USER_KEY

on_discourse = pytest.mark.parametrize("board", ["Discourse"], indirect=True)


@pytest.fixture
def log_in(board, monkeypatch):
    """Run the command, approve its address in the forum, and paste what `copy` makes of the answer."""
    key_in = user_key.KeyRequest.key_in

    def run(copy=str, *flags):
        def pasted(request, lines):
            return key_in(request, copy(board.approve(request.url)).splitlines())

        monkeypatch.setattr(user_key.KeyRequest, "key_in", pasted)
        return cli("login", *flags).output

    cli("init", "--thread", board.url)
    return run


@on_discourse
@pytest.mark.parametrize("copy", [str, lambda text: "\n " + text.replace("\n", " "), lambda text: text.rstrip()])
def test_the_key_is_kept_for_its_owner_alone(board, log_in, copy):
    said = log_in(copy)
    assert (f"{board.root}/user-api-key/new?" in said, USER_KEY in said) == (True, False)
    assert (Path("forum.key").read_text(), Path("forum.key").stat().st_mode & 0o777) == (f"{USER_KEY}\n", 0o600)
    assert sorted(path.name for path in Path().iterdir()) == ["forum.key", "game.toml", "mailbot.toml"]
    assert "will replace" in log_in()


@on_discourse
@pytest.mark.parametrize("copy", [lambda text: "", lambda text: text[:60], lambda text: "é?", str.swapcase])
def test_a_bad_paste(log_in, copy):
    with pytest.raises(Problem, match="not the whole of the forum's answer"):
        log_in(copy)
    assert not Path("forum.key").exists()


@on_discourse
def test_another_users_key_leaves_the_old_one(board, log_in):
    Path("forum.key").write_text("old")
    board.bot = board.join("Mod")
    with pytest.raises(Problem, match=r'(?s)is for "Mod".*not kept'):
        log_in()
    assert Path("forum.key").read_text() == "old"


@on_discourse
def test_the_nonce_is_checked_and_nothing_is_read_past_the_payload(board):
    request = user_key.KeyRequest(ForumLogin(f"{board.root}/"))
    lines = iter([*board.approve(request.url).splitlines(), "more"])
    assert (request.key_in(lines), list(lines)) == (USER_KEY, ["more"])
    [nonce] = parse_qs(urlsplit(request.url).query)["nonce"]
    with pytest.raises(Problem, match="another request"):
        request.key_in(board.approve(request.url.replace(nonce, "other")).splitlines())


@on_discourse
def test_a_place_that_cannot_be_written(board):
    Path("file").touch()
    with pytest.raises(Problem, match=r"forum\.api_key_file"):
        user_key.keep(ForumLogin(f"{board.root}/", api_key_file="file/key"), USER_KEY, time.time)


@on_discourse
def test_a_mailbox_with_oauth_comes_first(board, log_in):
    cli("init", "--address", "un@outlook.com", "--forum", board.root, "--host", "Mod", "--force")
    with pytest.raises(Problem, match="client_id"):
        log_in()
    assert "The key is in" in log_in(str, "--forum")


def test_on_phpbb_it_tries_a_refused_password_once_more(board):
    cli("init", "--thread", board.url)
    right, board.bot.password = board.bot.password, "another"
    for _ in range(3):
        assert "refused the login" in cli("doctor").output
    assert board.wrong_passwords == 1
    with pytest.raises(Problem, match="refused the login"):
        cli("login")
    assert board.wrong_passwords == 2
    board.bot.password = right
    assert "Logged in" in cli("login").output
    assert not list(Path().rglob("*.refused"))


def test_no_forum(board):
    cli("init", "--address", "un@gmail.com", "--host", "host@example.org")
    with pytest.raises(Problem, match=r"no \[forum\] table"):
        cli("login", "--forum")
