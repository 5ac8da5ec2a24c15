"""`mailbot count`, and a thread in `init` and `doctor`."""

import json

import pytest

from mailbot.errors import Problem
from mailbot.files.game import load_game
from tests.support.club import UN1, cli, game_table, write_toml
from tests.support.forum_themes import THEMES
from tests.support.lists import LIST, post
from tests.support.stories import FIVE


@pytest.fixture
def topic(forum):
    for author, body in [
        ("Ann", "<b>Vote: Ben</b>"),
        ("Ben", "vote Ann"),
        ("Cat", "Vote: Zork"),
        ("Dan", "[b]Hm[/b]"),
        ("Ann", "<b>Unvote</b>"),
        ("Cat", "Vote: Ann"),
        ("eve_1990", "Vote: Ann"),
        ("Cat", "Vote: Dan"),
    ]:
        forum.post(author, body, at=forum.clock() + len(forum.posts))
    return forum


def counted(*arguments):
    return json.loads(cli("count", *arguments, "--json").stdout)


def saved(topic, folder):
    (folder := folder / "saved").mkdir()
    for name, start in (("page 10", 5), ("page 9", 0)):
        (folder / f"{name}.{'json' if topic.engine == 'Discourse' else 'html'}").write_text(topic.page(start))
    return folder


@pytest.mark.parametrize("forum", THEMES, indirect=True)
def test_an_address_and_its_saved_pages_count_alike(topic, tmp_path):
    found, folder = counted(topic.url), saved(topic, tmp_path)
    assert found == counted(folder) == counted(*sorted(folder.iterdir()), folder)
    assert (found["votes"], found["hammer"]) == ({"Ben": "Ann", "eve_1990": "Ann", "Cat": "Dan"}, None)
    assert found["posts"][2] == {"id": "3", "author": "Ben", "text": "vote Ann"}
    assert {"post": "4", "author": "Cat", "text": "Vote: Zork"} in found["unclear"]


def test_a_game_file_gives_the_players_their_aliases_and_the_hammer(topic, tmp_path):
    table = game_table(FIVE, setup="classic", rules={"hammer": True}, aliases={"Eve": ["eve_1990"]})
    found = counted(topic.url, "--game", write_toml(tmp_path / "game.toml", table))
    assert found["votes"] == {"Ben": "Ann", "Cat": "Ann", "Eve": "Ann"}
    assert found["hammer"] == {"target": "Ann", "post": "8"}


@pytest.mark.parametrize(
    "first",
    [
        "7",
        "#7",
        "https://example.org/viewtopic.php?p=7#p7",
        "https://example.org/viewtopic.php?p=7&f=2",
        "https://example.org/t/the-game/12/7?u=rudi3",
        "https://example.org/threads/game.12/page-3#post-7",
        "https://example.org/index.php?topic=12.msg7#msg7",
        "https://example.org/topic/12-game/?do=findComment&comment=7&page=2",
    ],
)
def test_from_a_post_on(topic, first):
    assert counted(topic.url, "--from", first, "--players", "Ann, Ben, Cat, Dan")["votes"] == {"Cat": "Dan"}


def test_from_a_post_on_leaves_those_who_posted_before_it_in_play(topic):
    assert counted(topic.url, "--from", "7")["votes"] == {"eve_1990": "Ann", "Cat": "Dan"}


@pytest.mark.parametrize(
    ("form", "vote"),
    [("text", "Cat (#9 <{}>)"), ("bbcode", "Cat ([url={}]#9[/url])"), ("markdown", "Cat ([\\#9]({}))")],
)
def test_each_form_is_complete_and_links_each_vote(topic, form, vote):
    text = cli("count", topic.url, "--format", form, "--players", "Ann,Ben,Cat,Dan").stdout
    assert vote.format(f"{topic.root}/viewtopic.php?p=9#p9") in text
    assert all(words in text for words in ("Not voting (2): Ann, Dan", "3 votes to make a majority", "Zork"))


@pytest.mark.parametrize(
    ("page", "message"),
    [("<input type=password>", "login"), ("", "no topic"), ("Content-Type: multipart/related", "HTML only")],
)
def test_a_page_that_is_no_topic_is_an_error(tmp_path, page, message):
    (path := tmp_path / "page.html").write_text(page)
    with pytest.raises(Problem, match=message):
        cli("count", path)


def test_with_no_players_it_says_that_it_guessed_and_declares_no_hammer(forum):
    for author in ("Ann", "Cat", "Passerby", "Ben"):
        forum.post(author, "Vote: Ben")
    result = cli("count", forum.url, "--hammer", "--from", "2")
    assert ("hammer fell" in result.stdout, "guessed" in result.stdout, "--players" in result.stderr) == (
        False,
        True,
        True,
    )
    assert {"hammer": None, "guessed": True}.items() <= counted(forum.url, "--hammer").items()
    assert not cli("count", forum.url, "--players", "Ann,Ben,Cat").stderr


def test_a_roster_counts_under_the_number_of_any_day(forum):
    forum.post("Ann", "Day 3:<br>1. Ann - voting for Ben<br>2. Ben - voting for Ann")
    assert counted(forum.url, "--players", "Ann,Ben,Cat")["votes"] == {"Ann": "Ben"}


def test_it_names_what_it_does_not_count(forum):
    forum.post("Ann", "He lies, so I vote Ben.")
    forum.post("Ben", "I guess I'll vote Ann.")
    forum.post("Ben", "Vote: Cat")
    forum.post("tiger", "Vote: Ann")
    text = cli("count", forum.url, "--players", "Ann,Ben,Cat").stdout
    assert ("may be a vote for Ben" in text, "vote for Ann" in text, "tiger in #5" in text) == (True, False, True)


@pytest.mark.parametrize("forum", ["phpBB", "Discourse"], indirect=True)
def test_a_gap_in_saved_pages_is_told_on_standard_error(topic, tmp_path):
    (path := tmp_path / "page.html").write_text(topic.page())
    assert "the count may be wrong" in cli("count", path, "--players", "Ann,Ben", "--json").stderr
    assert not cli("count", saved(topic, tmp_path), "--players", "Ann,Ben").stderr


@pytest.mark.parametrize("forum", ["phpBB", "Discourse"], indirect=True)
def test_no_control_character_of_a_page_is_printed(forum):
    forum.post("Ann\x1b[2J", "Vote: Zo\x1b]0;x\x07rk\x9b\u202e")
    result = cli("count", forum.url)
    assert ("Ann" in result.stdout, result.output.replace("\n", "").isprintable()) == (True, True)


def test_a_missing_post_or_file_is_an_error(topic):
    with pytest.raises(Problem, match="run from 1 to 9"):
        cli("count", topic.url, "--from", "77")
    with pytest.raises(Problem, match=r"nowhere\.html"):
        cli("count", "nowhere.html")


def test_saved_pages_are_entered_in_the_running_game(club, topic, monkeypatch):
    club.start(FIVE, setup="classic", rules={"first_phase": "day"}, aliases={"Eve": ["eve_1990"]})
    monkeypatch.setattr("time.time", lambda: club.now + 60)
    result = cli("count", saved(topic, club.folder), "--enter", "--config", club.config)
    assert (result.exit_code, "Zork" in result.stdout) == (0, True)
    assert club.status["orders"] == {"Ben": ["vote Ann"], "Cat": ["vote Dan"], "Eve": ["vote Ann"]}


def test_a_saved_post_does_not_replace_a_later_vote_by_mail(club, topic, monkeypatch):
    club.start(FIVE, setup="classic", rules={"first_phase": "day"})
    club.now += 60
    club.mail("Cat", "vote Ben")
    monkeypatch.setattr("time.time", lambda: club.now + 60)
    assert "Cat has voted since" in cli("count", saved(topic, club.folder), "--enter", "--config", club.config).output
    assert club.status["orders"] == {"Ben": ["vote Ann"], "Cat": ["vote Ben"]}


@pytest.mark.parametrize("thread", [LIST, "https://forum.example.org/viewtopic.php?t=7&x=%22"])
def test_init_takes_a_thread(tmp_path, monkeypatch, thread):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club.csv").write_text("".join(f"{name},{name}@example.org\n" for name in [*UN1, "Bruno"]))
    options = "--address", "bot@gmail.com", "--host", "host@example.org", "--roster", "club.csv", "--thread", thread
    assert cli("init", *options).exit_code == 0
    assert load_game(tmp_path / "game.toml", by_mail=True).file.thread.address == thread


@pytest.mark.servers
def test_doctor_tries_the_thread(club, topic):
    def doctor(thread):
        game = write_toml(club.folder / "game.toml", game_table(FIVE, setup="classic", thread=thread))
        return " ".join(cli("doctor", "--config", club.config, "--game", game).output.split())

    said = doctor({"url": topic.url})
    assert ("it is phpBB, and I read 9 posts" in said, "not players: The host, eve_1990" in said) == (True, True)
    topic.trouble = 200, "<input type=password>"
    assert "asks for a login" in doctor({"url": topic.url})
    assert "none of the latest mails" in doctor({"list": LIST})
    post(club, "Ann", "Hello.")
    assert "arrive here, and are believed" in doctor({"list": LIST})
