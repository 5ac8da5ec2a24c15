"""The check of a day's pages, beside rulings, undos, moves, outages, restores and upgrades."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from engine.day import votes_cast
from mailbot.store import games
from mailbot.worker.restore import restore
from tests.support.club import HOST, HOUR
from tests.support.forum_play import (
    LOOK,
    SEVEN,
    cast,
    delete,
    edit,
    lynched,
    majority_with_a_deleted_vote,
    start,
    talk,
    to_players,
    votes,
)
from tests.support.paths import FIXTURES
from tests.support.stories import FIVE


def test_deleted_posts_from_before_the_day_do_not_stop_the_reading(club, forum):
    for number in range(11):
        forum.post("Eve", f"Before the game {number}.", at=club.now - HOUR + number)
    start(club, forum, roles=SEVEN)
    del forum.posts[9:11]  # the last post of one page, and the first of the next
    for name in SEVEN:
        forum.post(name, "Here.")
    club.wait(LOOK)
    club.mail(HOST, "resolve D1")
    club.mail(HOST, "resolve N1")
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Dan", Eve="Dan")
    assert "deleted" not in club.deadline_passes().text
    assert lynched(club) == ["Dan"]


@pytest.mark.parametrize("change", [delete, edit])
@pytest.mark.parametrize("command", ["give Eve: investigate", "replace Ann with Bruno", "thread {}&f=2"])
def test_a_changed_vote_is_weighed_after_a_command_of_the_hosts(club, forum, command, change):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    change(forum, "Ann")
    club.mail(HOST, command.format(forum.url))
    assert "The day waits for you" in club.deadline_passes().to(HOST).text
    assert lynched(club) == []


@pytest.mark.parametrize("forum", ["Discourse"], indirect=True)
def test_a_failed_check_on_discourse_does_not_crash_the_sending(club, forum):
    for number in range(3):
        forum.post("Eve", f"Before the game {number}.", at=club.now - HOUR + number)
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum, 25)
    club.now = club.deadline - 5
    club.run()
    forum.trouble = lambda request: request.path.startswith("/t/7.json") and (503, "")
    club.deadline_passes()
    sent = club.mail(HOST, "resolve D1")
    assert sent.to("Ann")


def test_the_hosts_count_waits_for_the_check(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan")
    talk(club, forum)
    edit(forum, "Ann")
    club.mail(HOST, "votes:\nDan (1): Cat")
    assert (lynched(club), club.status.get("disputed")) == ([], True)


def test_an_unrelated_count_does_not_drop_a_disputed_hammer(club, forum):
    majority_with_a_deleted_vote(club, forum)
    assert "The day waits" in club.wait(LOOK).to(HOST).text
    club.mail(HOST, "votes:\nBen (1): Eve")
    assert (lynched(club), club.status.get("disputed")) == ([], True)


def test_a_deleted_vote_is_weighed_after_an_undo(club, forum):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    club.deadline_passes()
    club.now += 60
    club.mail(HOST, "undo D1")
    assert (club.status["phase"], lynched(club)) == ("D1", [])
    delete(forum, "Ann")
    club.deadline_passes()
    assert (lynched(club), club.status.get("disputed")) == ([], True)


def test_the_dispute_names_the_player_whom_the_hammer_hit(club, forum):
    start(club, forum, hammer=True, roles=SEVEN | {"Ben": "Doublevoter"})
    cast(club, forum, Eve="Dan", Fay="Dan", Gil="Dan", Ann="Eve", Ben="Eve")
    talk(club, forum)
    delete(forum, "Ann")
    cast(club, forum, Cat="Eve")
    sent = club.wait(LOOK).to(HOST)
    assert '"lynch Eve"' in sent.text


def test_a_true_majority_falls_once_a_dispute_has_been_lifted_by_an_extension(club, forum):
    majority_with_a_deleted_vote(club, forum)
    club.wait(LOOK)
    cast(club, forum, Eve="Dan")
    club.wait(LOOK)
    club.mail(HOST, "extend 1h")
    club.struggle(2 * HOUR)
    assert lynched(club) == ["Dan"]


def test_a_host_who_plays_learns_no_weight_from_a_hold(club, forum):
    roles = FIVE | {"Ben": "Doublevoter"}
    start(club, forum, hammer=True, roles=roles, host="eve@example.org", hosting={"host_plays": True}, cohosts=[HOST])
    talk(club, forum)
    forum.trouble = lambda request: "start=" not in request.path and (503, "")
    cast(club, forum, Ann="Dan", Ben="Dan")
    assert "The day cannot close" not in club.wait(LOOK).to("Eve").text


def test_a_restore_keeps_a_dispute(club, forum):
    start(club, forum, hammer=True)
    club.worker.db.execute("VACUUM INTO ?", [str(copy := club.folder / "copy.db")])
    cast(club, forum, Ann="Dan", Shadow="Dan")
    talk(club, forum)
    club.mail(HOST, "alias Ben is Shadow")
    delete(forum, "Ann")
    cast(club, forum, Cat="Dan")
    club.wait(LOOK)
    before = club.game.timer, votes(club)
    club.configure()
    restore(club.worker.config, copy, club.now)
    sent = club.run()
    assert (club.game.timer, votes(club), sent) == (*before, [])


@pytest.mark.parametrize("found_by", ["alias", "approval"])
def test_the_author_is_asked_about_a_post_from_before_an_undo(club, forum, found_by):
    start(club, forum)
    cast(club, forum, Ann="Dan", **{"tiger" if found_by == "alias" else "Ben": "Eve"}, Cat="Eve", Eve="Dan")
    held = [forum.posts.pop(2)] if found_by == "approval" else []
    talk(club, forum)
    club.deadline_passes()
    club.now += 60
    forum.posts[2:2] = held
    club.mail(HOST, "undo D1\nalias Ben is tiger")
    club.wait(LOOK)
    (question,) = [mail for mail in club.since().to("Ben") if "Did you mean" in mail.text]
    club.reply("Ben", question, "yes")
    assert votes(club)["Ben"] == "Eve"


def test_after_an_extension_a_changed_vote_makes_no_hammer_and_waits_for_the_deadline(club, forum):
    start(club, forum, hammer=True)
    cast(club, forum, Ann="Dan", Ben="Dan", Dan="Ben", Eve="Ben")
    talk(club, forum)
    delete(forum, "Ann")
    cast(club, forum, Cat="Dan")
    assert "The hammer waits for the host" in (club.wait(LOOK) + club.wait(3 * HOUR)).text
    assert "The day waits" not in (club.mail(HOST, "extend 1h") + club.wait(LOOK)).text
    assert ("The day waits" in club.deadline_passes().text, lynched(club)) == (True, [])


@pytest.mark.parametrize("cohosts", [[HOST], []])
def test_a_host_who_plays_learns_no_weight_from_a_dispute(club, forum, cohosts):
    playing = {"host": "eve@example.org", "hosting": {"host_plays": True}, "cohosts": cohosts}
    start(club, forum, hammer=True, roles=FIVE | {"Ben": "Doublevoter"}, **playing)
    cast(club, forum, Ann="Dan")
    talk(club, forum)
    delete(forum, "Ann")
    cast(club, forum, Ben="Dan")
    sent = club.wait(LOOK)
    assert ("waits" in sent.to("Eve").text, "falls on Dan" in sent.to(HOST).text) == (False, bool(cohosts))
    assert (lynched(club), "disputed" in club.status, "disputed" in club.ailments) == ([], False, False)


@pytest.mark.parametrize("lasts", [False, True])
def test_resolve_waits_a_while_for_a_forum_that_has_only_just_failed(club, forum, lasts):
    start(club, forum)
    cast(club, forum, Ann="Dan", Ben="Dan", Cat="Eve")
    talk(club, forum)
    cast(club, forum, Ben="Eve")
    forum.trouble = 503, ""
    assert not to_players(club.mail(HOST, "resolve D1"))
    forum.trouble = forum.trouble if lasts else None
    sent = club.struggle(660, step=60)
    assert (lynched(club), "could not read its thread" in sent.to(HOST).text) == (["Dan" if lasts else "Eve"], lasts)


def test_a_day_that_format_4_stored_counts_the_votes_that_it_had_missed(club, forum):
    """It had read these three posts, and counted only the first."""
    shutil.copy(FIXTURES / "format-4-forum.sqlite", path := club.folder / "mailbot.db")
    with closing(sqlite3.connect(path)) as db, db:
        root = db.execute("SELECT url FROM topics").fetchone()[0].partition("/viewtopic")[0]
        for table, columns in {"games": "thread record", "topics": "url trail", "posts": "thread link"}.items():
            for column in columns.split():
                db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [root, forum.root])
    club.now += 10
    cast(club, forum, Ann="Dan", Shadow="Dan")
    forum.post("Cat", "voting Dan")
    club.wait(2 * LOOK)
    assert votes(club) == {"Ann": "Dan", "Cat": "Dan"}
    club.mail(HOST, "alias Ben is Shadow")
    assert lynched(club) == ["Dan"]


@pytest.mark.parametrize("forum", ["phpBB", "vBulletin", "Discourse"], indirect=True)
@pytest.mark.parametrize("seed", [4, 5, 8, 23])
@pytest.mark.sampled(5)
def test_deleted_talk_late_approvals_and_restarts_leave_the_last_votes_standing(club, forum, seed):
    rng, wanted, held = random.Random(seed), {}, []
    forum.newest_first, forum.repeats_the_first = seed == 4, seed == 5
    for number in range(rng.randrange(15)):
        forum.post("Eve", "Talk.", at=club.now - HOUR + number)
    start(club, forum, roles=SEVEN)
    for step in rng.choices(
        ["vote", "held vote", "talk", "delete", "approve", "restart", "look"], [5, 2, 6, 2, 1, 1, 4], k=60
    ):
        club.now += 2
        if "vote" in step:
            voter, wanted_by_them = rng.sample(list(SEVEN), 2)
            cast(club, forum, **{voter: wanted_by_them})
            wanted[voter] = wanted_by_them
            held += [forum.posts.pop()] if step == "held vote" else []
        elif step == "talk":
            forum.post("Eve", "Talk.")
        elif step == "delete":
            forum.posts[:] = [post for post in forum.posts if post.body != "Talk." or rng.random() < 0.7]
        elif step == "approve":
            forum.posts[:], held = sorted(forum.posts + held, key=lambda post: post.id), []
        else:
            club.configure() if step == "restart" else club.wait(LOOK)
    forum.posts[:] = sorted(forum.posts + held, key=lambda post: post.id)
    club.deadline_passes()
    (day,) = games.history(club.worker.db, club.game)
    assert {
        day.state.name(voter): day.state.name(target) for voter, target in votes_cast(day.book.now).items()
    } == wanted
