"""A game whose days are played on a forum, served on loopback."""

import pytest

from mailbot.errors import BadFile
from mailbot.store import backups
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOST, HOUR, UN1, cli
from tests.support.forum import Forum, thread_table
from tests.support.forum_play import LOOK, cast, start, to_players, votes
from tests.support.forum_themes import THEMES
from tests.support.stories import FIVE, outcome, traces


@pytest.mark.servers
@pytest.mark.parametrize("forum", THEMES, indirect=True)
@pytest.mark.sampled(2)
def test_a_whole_game_is_played_on_each_engine(club, forum):
    forum.post("Ben", "<b>Vote: Cat</b>", at=club.now - 5)  # before the game
    start(club, forum, aliases={"Eve": ["eve_1990"]})
    forum.post("Dan", forum.theme.quote.format("<b>Vote: Ben</b>") + "Why?")
    forum.post("Ben", "Hm.<br>investigate Ann")
    cast(club, forum, Ann="Dan", Cat="Dan", eve_1990="Dan", Visitor="Ann")
    assert not to_players(club.wait(LOOK))
    assert votes(club) == {"Ann": "Dan", "Cat": "Dan", "Eve": "Dan"}
    club.mail("Ben", "vote Ann")
    sent = club.deadline_passes()
    public = "".join(forum.own_posts) or sent.to(HOST).text
    assert all(words in public for words in ("Dan was lynched", "Ben (by mail)", "Not voting (1): Dan", forum.root))
    assert "investigate" not in str(club.status["orders"])

    club.finish_phase(Ann="kill Eve")
    cast(club, forum, Ben="Ann", Cat="Ann", Ann="Ben", Dan="Ben")
    assert "no longer in play" in club.wait(LOOK).to("Dan").text
    club.deadline_passes()
    assert club.status["winners"] == ["Ben", "Cat", "Dan", "Eve"]
    assert len(outcome(club)["history"]) == 3


def test_posting_is_activity_and_the_silent_alone_are_replaced(club, forum):
    club.start(thread=thread_table(club, forum))
    for _ in range(5):
        club.now += 10
        for name in UN1.keys() - {"Swati"}:
            forum.post(name, "Still here.")
        assert not to_players(club.wait(LOOK))
        club.deadline_passes()
    assert set(club.status["in_play"]) == UN1.keys() - {"Swati"} | {"Mirela"}
    assert "Mirela (for Swati)" in club.since().to(HOST).text


def test_an_unclear_vote_draws_a_mail_and_talk_draws_none(club, forum):
    start(club, forum)
    forum.post("Ann", "Why did Cat write Vote: Ben so fast?")
    cast(club, forum, Ben="Zork")
    (mail,) = to_players(club.wait(LOOK))
    assert (mail.to, "Zork" in mail.text, "viewtopic.php?p=3" in mail.text) == ("ben@example.org", True, True)
    club.reply("Ben", mail, "vote Ann")
    assert votes(club) == {"Ben": "Ann"}


def test_the_host_moves_the_game_to_another_topic_or_to_mail_alone(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Ben")
    club.wait(LOOK)
    with Forum(forum.clock, "XenForo") as other:
        assert other.url in club.mail(HOST, f"thread {other.url}").to("Cat").text
        cast(club, other, Ben="Ann")
        club.wait(LOOK)
    assert votes(club) == {"Ann": "Ben", "Ben": "Ann"}
    assert "by mail" in club.mail(HOST, "thread none").to("Cat").text
    club.finish_phase(Cat="vote Ann", Ben="vote Ann", Ann="vote Ben")
    assert club.status["over"]


def test_a_name_like_a_players_is_not_that_player_until_the_host_says_so(club, forum):
    start(club, forum)
    cast(club, forum, **{"Ben.": "Ann"})
    assert 'alias Ben is Ben."' in club.wait(LOOK).to(HOST).text
    assert votes(club) == {}
    club.mail(HOST, "alias Ben is big_ben")
    assert "could be taken for" in club.answer(HOST, "alias Ann is big_ben")
    cast(club, forum, big_ben="Ann", Cat="big_ben")
    club.wait(LOOK)
    assert votes(club) == {"Ben": "Ann", "Cat": "Ben"}


def test_a_restored_copy_counts_the_posts_again_without_the_forum(club, forum):
    start(club, forum, hammer=True)
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")
    cast(club, forum, Ann="Dan", Ben="Zork")
    club.wait(LOOK)
    cast(club, forum, Ben="Dan", Cat="Dan")
    club.wait(LOOK)
    before, forum.trouble = outcome(club), (503, "")
    restore(club.worker.config, copy, club.now)
    club.configure()
    assert not club.run()
    assert (outcome(club), club.status["phase"]) == (before, "N1")


def test_erasing_a_game_erases_its_posts(club, forum):
    start(club, forum)
    forum.post("Ann", "My cat is called Marmaduke.")
    club.wait(LOOK)
    club.mail(HOST, "end")
    assert traces(club.folder, "marmaduke")
    club.wait(8 * DAY)
    assert cli("erase", "Winter", "--config", club.config).exit_code == 0
    assert not traces(club.folder, "marmaduke", "viewtopic")


@pytest.mark.parametrize(
    ("thread", "fault"),
    [
        ({}, "write one of"),
        ({"list": "game@lists.example.org", "url": "https://example.org/t/1"}, "write one of"),
        ({"list": HOST}, "list's own"),
        ({"list": "game@lists.example.org", "close_at_night": True}, "for a forum"),
        ({"url": "ftp://example.org/t/1"}, "thread.url"),
        ({"url": "https://example.org/t/1", "look_every": "5s"}, "thread.look_every"),
        ({"url": "http://example.org/t/1", "cookie_file": "c"}, "only over TLS"),
        ({"url": "https://example.org/t/1", "cookie_file": "missing.txt"}, "missing.txt"),
        ({"url": "https://example.org/viewtopic.php?t=1", "api_key_file": "k"}, "a key is for Discourse"),
        ({"url": "https://example.org/t/1", "close_at_night": True}, "api_key_file"),
    ],
)
def test_a_wrong_thread_table_is_refused(club, thread, fault):
    with pytest.raises(BadFile, match=fault):
        club.start(thread=thread)


def test_an_undone_day_keeps_its_votes_and_takes_new_posts(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.wait(LOOK)
    club.mail(HOST, "undo D1")
    club.wait(LOOK)
    assert (club.status["phase"], votes(club)) == ("D1", {"Ann": "Dan", "Ben": "Dan"})
    cast(club, forum, Ben="Eve", Cat="Eve", Dan="Eve")
    assert "Eve was lynched" in club.wait(LOOK).to("Ann").text


def test_a_twilight_takes_its_choice_by_mail_and_never_from_a_post(club, forum):
    start(club, forum, hammer=True, roles=FIVE | {"Dan": "Vengeful"})
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan")
    club.wait(LOOK)
    forum.post("Dan", "<b>avenge Ben</b><br>kill Ben")
    club.wait(LOOK)
    assert (club.status["phase"], club.status["orders"]) == ("T1", {})
    club.deadline_passes()
    assert (club.status["phase"], club.status["in_play"]) == ("N1", ["Ann", "Ben", "Cat", "Eve"])


@pytest.mark.parametrize("forum", ["phpBB", "vBulletin"], indirect=True)
def test_posts_count_from_the_deal_that_ends_sign_ups(club, forum):
    club.start({}, setup="c9", rules={"first_phase": "day"}, signup={}, thread=thread_table(club, forum))
    cast(club, forum, Ann="Ben")
    club.now += HOUR
    for name in (*FIVE, "Fay", "Gil"):
        club.mail(HOST, f"player {name} {name.lower()}@example.org")
    cast(club, forum, Cat="Dan")
    assert not to_players(club.wait(LOOK))
    assert votes(club) == {"Cat": "Dan"}
