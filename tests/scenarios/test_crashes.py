"""Whole games in which the worker dies again and again. Each must end as the game does in which it never dies."""

import json
import multiprocessing
import os
import random
import re
import shutil
from contextlib import closing

import pytest

from mailbot.store import backups
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOST, HOUR, Club, address
from tests.support.forum import Forum, thread_table
from tests.support.lists import BY_THE_LIST, LIST, post
from tests.support.paths import ROOT
from tests.support.saboteur import Saboteur
from tests.support.short_lived import one_pass
from tests.support.stories import (
    CHATTY,
    CORRECTED,
    FIVE,
    HAUNTED,
    LIVELY,
    MENDED,
    PLAYING,
    ROUTINE,
    SHORT,
    SUNG,
    begin,
    calm,
    demo,
    outcome,
    play,
    repeats,
)
from tests.support.unruly_provider import CURSE, Unruly, gmails_limit

pytestmark = pytest.mark.servers

POINTS = {"after fetch", "before commit", "after commit", "before send", "after send", "before copy", "after copy"}


def sabotaged(club, story, share, seed=None):
    begin(club, story, seed)
    saboteur = Saboteur(club, share, seed or 1)
    with closing(saboteur.watcher):
        play(club, story, saboteur.make_pass)
    assert outcome(club) == calm(story, club.folder, seed)
    assert repeats(club) <= saboteur.crashes["after send"] + saboteur.crashes["before commit"]
    return saboteur.crashes


@pytest.fixture
def share(request):
    """Of the points of a long story at which the worker is killed."""
    return 1 if request.config.getoption("--long") else 0.6


def test_a_crash_at_some_points(club):
    assert sabotaged(club, SHORT, 0.2).total() > 10


@pytest.mark.long
def test_a_crash_at_every_point(club):
    assert set(sabotaged(club, SHORT, 1)) == POINTS


@pytest.mark.long
def test_a_crash_at_every_point_of_questions_and_their_answers(club, share):
    assert set(sabotaged(club, CHATTY, share)) == POINTS
    told = club.since().text
    assert all(words in told for words in ("Ben votes for Ann", "| It is.", "Night 2: investigate Cat", "has ended"))
    assert "has become: kill Gil" in told


@pytest.mark.long
def test_a_crash_at_every_point_of_what_acts_at_once(club, share):
    assert set(sabotaged(club, LIVELY, share)) == POINTS
    assert [seat.player for seat in club.game.state.seats if seat.dead] == ["Ann", "Cat", "Dan", "Eve", "Fay"]


@pytest.mark.long
def test_a_crash_anywhere_while_the_host_mends(club, share):
    assert set(sabotaged(club, MENDED, share)) == POINTS
    assert (len(club.game.mends), club.game.haunted, len(club.status["in_play"])) == (7, ["Cat"], 6)


@pytest.mark.long
def test_a_crash_anywhere_while_the_host_corrects_a_night(club, share):
    assert set(sabotaged(club, CORRECTED, share)) == POINTS
    assert (club.status["in_play"], club.status["over"]) == (["Ben", "Dan", "Eve", "Fay"], True)


@pytest.mark.long
def test_a_crash_anywhere_while_the_host_plays(club, share):
    assert set(sabotaged(club, PLAYING, share)) == POINTS
    assert club.status["winners"] == ["Ben", "Cat", "Bruno", "Eve"]


@pytest.mark.long
@pytest.mark.parametrize(("story", "left"), [(HAUNTED, ["Nora", "Jade"]), (SUNG, ["Ben", "Cat", "Eve"])])
def test_a_crash_anywhere_while_a_night_waits_for_the_host(club, share, story, left):
    assert set(sabotaged(club, story, share)) == POINTS
    assert (club.status["in_play"], club.status["over"]) == (left, True)


@pytest.mark.long
def test_a_crash_anywhere_in_a_hosts_routine(club, share):
    assert set(sabotaged(club, ROUTINE, share)) == POINTS
    assert (club.status["backups"], club.status["winners"]) == (["Mirela"], ["Cat", "Eve", "Fay", "Gil", "Ben"])


def stormy(folder, share):
    """An outage, a dead address, bounces, a mail that cannot be fetched, a reply from elsewhere, and questions."""
    folder.mkdir()
    with Club(folder, Unruly) as club:
        begin(club, SHORT)
        saboteur, server = Saboteur(club, share, 1), club.server

        def later(seconds, passes=1):
            club.now += seconds
            for _ in range(passes):
                saboteur.make_pass()

        def reply(sender, to, text):
            headers = {"In-Reply-To": club.since().to(to)[-1].message["Message-ID"], "Message-ID": f"<{club.now}@x>"}
            club.deliver(sender, text, headers=headers)
            later(0)

        with closing(saboteur.watcher):
            server.refuse_data = lambda to: "550 5.7.1 Blocked"
            later(0)
            later(3 * DAY)
            server.refuse_data = lambda to: "550 5.1.1 Unknown" if to == address("Cat") else None
            later(HOUR, 2)
            reply(HOST, HOST, "address Cat cat@home.example")
            for name in ("Ann", "Ben"):
                server.deliver(gmails_limit(name, club.since().to(name)[1].raw))
            later(0)
            later(HOUR)
            later(HOUR, 2)
            club.deliver("Dan", f"pass\n{CURSE}", headers={"Message-ID": "<cursed@x>"})
            later(0, 3)
            reply("eve@work.example", "Eve", "ask: is this on?")
            reply("eve@work.example", "Eve", "always")
            reply("Eve", "Eve", "ask: and now?")
            later(club.deadline - club.now, 2)
        return outcome(club), club.game.timer, saboteur.crashes


@pytest.mark.long
def test_a_crash_at_every_point_of_a_providers_misbehaviour(tmp_path):
    wanted, timer, _ = stormy(tmp_path / "calm", 0)
    got, timer_after_crashes, crashes = stormy(tmp_path / "crashing", 1)
    assert (got, timer_after_crashes) == (wanted, timer)
    assert crashes.total() > 150
    told = " ".join(text for _, _, text in got["mails"])
    assert all(
        words in told for words in ("no longer holds", "is failing", "would not hand", "address too", "and now?")
    )


def in_a_thread(folder, kind, share):
    """Votes by post and by mail, an unclear one, a hammer, a night, and a day that ends at its deadline."""
    folder.mkdir()
    with Club(folder) as club, Forum(lambda: club.now, "phpBB" if kind == "list" else kind, 2) as forum:
        thread = {"list": LIST} if kind == "list" else thread_table(club, forum, close_at_night=kind == "Discourse")
        begin(club, {"roles": FIVE, "setup": "classic", "rules": {"first_phase": "day", "hammer": True}}, thread=thread)
        saboteur = Saboteur(club, share, 1)

        def later(seconds, **votes):
            for name, target in votes.items():
                if kind == "list":
                    post(club, name, f"Vote: {target}", headers={"Message-ID": f"<{club.now}@x>"})
                else:
                    forum.post(name, f"Vote: {target}", at=club.now + 1)
                    club.now += 1
            for step in (seconds, 60):
                club.now += step
                saboteur.make_pass()

        with closing(saboteur.watcher):
            later(0)
            later(200, Ann="Dan", Ben="Zork")
            club.deliver("Eve", "say: By mail.\nVote: Dan")
            later(400)
            later(200, Cat="Dan", Dan="Ann")
            later(DAY)
            later(DAY)
            later(club.deadline - club.now, Ben="Ann", Cat="Ann")
        posted = [re.sub(r"\(mailbot \w+\)", "", body) for body in forum.own_posts]
        found = repr((outcome(club), posted, forum.closed, club.status["winners"]))
        return found.replace(forum.root, ""), saboteur.crashes


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "points"),
    [("list", POINTS), ("phpBB", {"after GET"}), ("Discourse", {"before POST", "after POST", "after PUT"})],
)
def test_a_crash_at_every_point_of_a_game_in_a_thread(tmp_path, kind, points, share):
    wanted, _ = in_a_thread(tmp_path / "calm", kind, 0)
    got, crashes = in_a_thread(tmp_path / "crashing", kind, share)
    assert got == wanted
    assert (set(crashes) >= points, wanted.endswith("['Ben', 'Cat', 'Dan', 'Eve'])")) == (True, True)


def with_doubts(folder, kind, share):
    """A stated vote and its yes, and a hammer that waits: for proof on a list, and for the host on a forum."""
    folder.mkdir()
    with Club(folder) as club, Forum(lambda: club.now, "phpBB", 2) as forum:
        thread = {"list": LIST} if kind == "list" else thread_table(club, forum)
        begin(club, {"roles": FIVE, "setup": "classic", "rules": {"first_phase": "day", "hammer": True}}, thread=thread)
        club.configure(trust="verified", provider="gmail")
        saboteur = Saboteur(club, share, 1)

        def later():
            for step in (200, 60):
                club.now += step
                saboteur.make_pass()

        def says(name, words):
            if kind == "list":
                post(club, name, words, headers=BY_THE_LIST | {"Message-ID": f"<{club.now}@x>"})
            else:
                forum.post(name, words)
            later()

        def reply(name, text):
            answered = {"In-Reply-To": club.since().to(name)[-1].message["Message-ID"], "Message-ID": f"<{club.now}@x>"}
            club.deliver(name, text, headers=answered)
            later()

        with closing(saboteur.watcher):
            later()
            says("Ann", "I guess I vote Dan.")
            reply("Ann", "yes")
            says("Ben", "Vote: Dan")
            if kind == "list":
                says("Cat", "Vote: Dan")
                reply("Ben", "yes")
                reply("Cat", "yes")
            else:
                says("tiger", "Vote: Dan")
                del forum.posts[2]
                reply(HOST, "alias Cat is tiger")
                reply(HOST, "as Ben: vote Dan")
        return repr((outcome(club), club.status["phase"])).replace(forum.root, ""), saboteur.crashes


@pytest.mark.long
@pytest.mark.parametrize(("kind", "told"), [("list", "part of a majority"), ("forum", "The day waits for you")])
def test_a_crash_at_every_point_of_a_hammer_that_waits(tmp_path, kind, told):
    (wanted, _), (got, crashes) = with_doubts(tmp_path / "calm", kind, 0), with_doubts(tmp_path / "crashing", kind, 1)
    assert got == wanted
    assert (told in wanted, wanted.endswith("'N1')"), crashes.total() > 50) == (True, True, True)


@pytest.mark.parametrize("setup", ["un-mafia-1", "un-mafia-2"])
def test_crashes_in_a_game_with_dice(club, request, setup):
    long = request.config.getoption("--long")
    if setup != "un-mafia-2" and not long:
        pytest.skip("needs --long")
    assert sabotaged(club, demo(setup), 1 if long else 0.03).total() > 10
    events = [event.kind for phase in outcome(club)["history"] for event in phase.events]
    assert "rolled" in events or setup != "un-mafia-2"


@pytest.mark.parametrize("story", [SHORT, CHATTY, HAUNTED, ROUTINE], ids=["short", "chatty", "by hand", "routine"])
def test_crashes_while_a_restored_copy_catches_up(club, story):
    begin(club, story)
    backups.write_copy(club.worker.config.database, copy := club.folder / "copy.db")
    play(club, story)
    restore(club.worker.config, copy, club.now)
    saboteur = Saboteur(club, 1, 1)
    with closing(saboteur.watcher):
        saboteur.make_pass()
    assert saboteur.crashes["after commit"] > 15
    assert (outcome(club), repeats(club)) == (calm(story, club.folder), 0)


def test_crashes_while_the_journal_of_format_1_is_read_again(club, format_1):
    shutil.copy(format_1 / "restored.db", club.folder / "mailbot.db")
    club.configure(trust="verified")
    club.now = club.worker.db.execute("SELECT max(arrived) FROM mails").fetchone()[0]
    club.worker.db.execute("DELETE FROM folders")  # they were another server's
    saboteur = Saboteur(club, 1, 1)
    with closing(saboteur.watcher):
        saboteur.make_pass()
    assert saboteur.crashes["after commit"] > 15
    assert club.status.items() >= json.loads((format_1 / "status.json").read_text())["games"][0].items()
    assert len({mail.raw for mail in club.since()}) == 1


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
def test_real_kills_at_random(club, request, monkeypatch, seed):
    if seed and not request.config.getoption("--long"):
        pytest.skip("needs --long")
    story, chance, kills = demo("un-mafia-1") if seed > 3 else SHORT, random.Random(seed), []
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "tests.support.short_lived"])
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)

    def make_pass():
        # Its time grows, so that the pass gets through however slow the machine.
        for attempt in range(1, 100):
            heard, ready = context.Pipe(duplex=False)
            with heard, ready:
                process = context.Process(target=one_pass, args=[club.worker.config, club.now, ready])
                process.start()
                assert heard.poll(60)
            process.join(chance.uniform(0.5, 1) * 0.02 * 2**attempt)
            process.kill()
            process.join()
            if process.exitcode == 0:
                return
            kills.append(process.exitcode)

    begin(club, story)
    play(club, story, make_pass)
    assert set(kills) == {-9}
    assert outcome(club) == calm(story, club.folder)
    assert repeats(club) <= len(kills)
