"""A seat belongs to an account's id, and a thread is an ordinary topic."""

import pytest

from mailbot.errors import BadFile, ForumTrouble
from mailbot.files.config import load_config
from tests.support.club import write_toml
from tests.support.forum import posts_of
from tests.support.forum_club import MOD, SEVEN

on = pytest.mark.on


def test_a_renamed_player_keeps_the_seat_and_the_old_name_gives_none(club, forum):
    club.classic(first_phase="day")
    forum.rename("Ann", "Annie")
    sent = club.post(Ann="Vote: Ben", Annie="Vote: Cat")
    assert club.status["orders"] == {"Ann": ["vote Cat"]}
    assert "not the account of Ann" in sent.to(MOD).text
    sent = club.orders(Ann="status", Annie="status")
    assert (sent.to("Ann"), "Goon" in sent.to("Annie").text) == ([], True)


def test_news_follows_an_account_that_was_renamed_in_silence(club, forum):
    club.open(SEVEN, setup="classic", backups={})
    forum.rename("Ann", "Annie")
    forum.join("Ann")
    sent = club.run()
    assert (sent.to("Ann"), "You are a Goon" in sent.to("Annie").text) == ([], True)


@pytest.mark.either
def test_a_later_game_finds_a_name_as_it_is_now(night, forum):
    forum.rename("Ann", "Annie")
    sent = night.classic(name="Spring", topic=False)
    assert ("You are a Goon" in sent.to("Ann").text, sent.to("Annie")) == (True, [])


@pytest.mark.either
def test_an_alias_gives_no_other_account_a_vote(club):
    club.classic(first_phase="day", aliases={"Ann": ["Red"]})
    club.post(Red="Vote: Ben")
    assert club.status["orders"] == {}


@pytest.mark.either
def test_the_host_can_move_a_seat_to_another_account(club, forum):
    club.classic(first_phase="day")
    club.post(Hydra="Vote: Ben")
    sent = club.tell(MOD, "address Ann forum:hydra")
    assert ("You are a Goon" in sent.to("Hydra").text, club.status["orders"]) == (True, {"Ann": ["vote Ben"]})
    assert club.tell("Ann", "status") == []


@on("phpBB")
def test_a_name_may_have_spaces(night, forum):
    forum.join("Mary Ann"), forum.join("Red Baron")
    night.shell("backup Mary forum:Mary Ann")
    night.shell("address Ann forum:Red Baron, forum:Ann")
    sent = night.run()
    assert ("are a backup" in sent.to("Mary Ann").text, "Goon" in sent.to("Red Baron").text) == (True, True)


@pytest.mark.parametrize(
    ("contact", "said"),
    [("forum:Nobody", "no member"), ("forum:mailbot", "own account"), ("forum:ben", "already someone")],
)
@pytest.mark.either
def test_a_wrong_account_is_refused(night, contact, said):
    assert said in night.answer(MOD, f"address Ann {contact}")
    assert "Goon" in night.answer("Ann", "status")


@pytest.mark.parametrize(
    ("contact", "said"),
    [("forum:Nobody", "players.Cat: .* no member"), ("forum:mod", "same account as forum:Mod"), ("Cat", '"forum:Cat"')],
)
def test_a_game_file_with_a_wrong_account_starts_nothing(club, contact, said):
    with pytest.raises(BadFile, match=said):
        club.classic(players={name: club.contact(name) for name in SEVEN} | {"Cat": contact})
    assert club.run() == []


def test_a_changed_forum_gets_no_secret_for_a_member_with_the_same_id(night, forum):
    night.worker.db.execute("UPDATE accounts SET site = 'old.example.org/'")
    forum.rename("Ann", "Stranger")
    sent = night.tell(MOD, "tell Ann: You are found out.") + night.wait(600)
    assert (sent.to("Stranger"), "not on" in sent.to(MOD).text) == ([], True)


@on("Discourse")
@pytest.mark.parametrize("invite", ["invite", "invite_group"])
def test_no_secret_goes_where_someone_else_is_invited(night, forum, invite):
    (card,) = night.sent.to("Ben")
    getattr(forum, invite)(card, "Cat")
    sent = night.tell("Ben", "investigate Ann", replying_to=card) + night.tell(MOD, "resolve N1")
    assert {own.to for own in sent if "Ben" in own.to} == {("Ben",)}
    assert "investigated Ann" in sent.to("Ben").text


@on("Discourse")
def test_a_games_messages_share_one_conversation(night):
    night.tell(MOD, "resolve N1")
    assert len({own.conversation for own in night.sent.to("Cat")}) == 1


@on("Discourse")
def test_a_private_conversation_is_no_thread(night, forum):
    url = f"{forum.root}/t/chat/{night.write('Gus', 'Vote: Ben').conversation.id}"
    with pytest.raises(BadFile, match="private message"):
        night.classic(name="Spring", thread={"url": url})
    before = len(forum.sent)
    sent = night.tell(MOD, f"thread {url}") + night.wait(600)
    assert "is a private message" in sent.to(MOD).text
    assert [own for own in forum.sent[before:] if "In play (" in own.text and own.to != (MOD,)] == []


@on("phpBB")
@pytest.mark.parametrize(
    "page", ["ucp.php?i=pm&mode=view&p=1", "u%63p.php?i=pm", "index.php", "viewtopic.php?t=7&watch=1"]
)
def test_no_other_page_is_a_thread(night, forum, page):
    with pytest.raises(BadFile, match="ordinary topic"):
        night.classic(name="Spring", thread={"url": f"{forum.root}/{page}"})
    forum.asked.clear()
    sent = night.tell(MOD, f"thread {forum.root}/{page}") + night.wait(600)
    assert " topic" in sent.to(MOD).text
    assert [own for own in forum.asked if own.path.startswith(f"/{page}&_fresh")] == []


@on("phpBB")
def test_a_topic_that_leads_to_a_private_page_is_refused(forum):
    forum.trouble = 200, forum.page() + '<div id="cp-main">'
    with pytest.raises(ForumTrouble, match="private message"):
        posts_of(forum)


@pytest.mark.parametrize(
    ("written", "root"),
    [
        ("forum.example.org", "https://forum.example.org/"),
        ("https://example.org/bb/index.php?sid=1", "https://example.org/bb/"),
        ("https://example.org/bb/viewtopic.php?t=4#p5", "https://example.org/bb/"),
        ("https://Example.org/t/the-game/7/3", "https://example.org/"),
    ],
)
def test_any_address_of_a_forum_names_it(tmp_path, written, root):
    assert load_config(write_toml(tmp_path / "mailbot.toml", {"forum": {"url": written}})).forum.url == root


def test_a_password_needs_tls(tmp_path):
    with pytest.raises(BadFile, match=r"forum.url: .* only over TLS"):
        load_config(write_toml(tmp_path / "mailbot.toml", {"forum": {"url": "http://example.org/"}}))


@pytest.mark.either
def test_a_player_can_be_named_as_they_are_on_the_forum(club):
    players = {name: club.contact(name) for name in SEVEN} | {"Ann": club.contact("xXSlayerXx")}
    club.classic(first_phase="day", players=players)
    club.post(Ben="Vote: xXSlayerXx", xXSlayerXx="Vote: Ben")
    assert club.status["orders"] == {"Ann": ["vote Ben"], "Ben": ["vote Ann"]}
