"""A game on a forum in which the worker dies, answers are lost, and the database is restored or erased."""

import re
import shutil
from collections import Counter
from contextlib import closing, contextmanager
from difflib import unified_diff
from functools import partial
from pprint import pformat
from urllib.parse import urlsplit

import pytest
import requests

from mailbot.channels.forum.topic.web import Site
from mailbot.store import backups, bulletins, letters
from mailbot.worker.restore import restore
from tests.support.club import DAY, HOUR, cli
from tests.support.forum_club import ENGINES, LOOK, MOD, USER_KEY, ForumClub
from tests.support.forum_stories import (
    allow_any_requests,
    assert_each_went_once,
    history,
    masked,
    one_salt,
    only_with_long,
    unhurried,
)
from tests.support.phpbb_pages import HELD, INBOX, ON_ITS_WAY
from tests.support.saboteur import Crash, Saboteur
from tests.support.stories import FIVE, traces

STEP = 3600  # seconds, in which all that a step brings can be sent, whatever goes wrong
PROGRESS = """SELECT (SELECT count(*) FROM journal), (SELECT count(*) + count(game) FROM messages),
    (SELECT count(*) + count(sent) FROM letters), (SELECT count(*) FROM posts)"""


class ForumSaboteur(Saboteur):
    """Its points are each commit, and each request that has an effect. It may also lose the answer to one of those."""

    def __init__(self, club, shares, seed):
        super().__init__(club, 0, seed)
        self.shares, self.met, self.on_disk = shares, Counter(), (set(), set())

    def strikes(self, kind, detail):
        """A point is known by how far the game has come, and by how often this process has met its like since."""
        club, forum = self.club, self.club.forum
        progress = club.step, len(forum.sent), len(forum.posts), forum.closed, len(self.inbox())
        place = kind, detail, progress, self.watcher.execute(PROGRESS).fetchone()
        self.met[place] += kind != "lost answer"  # or the same answer would be lost for ever
        if (place := (place, self.met[place])) in self.passed:
            return False
        self.passed.add(place)
        strikes = self.random.random() < self.shares.get(kind.split()[-1], 0)
        self.crashes[kind] += strikes
        return strikes

    def point(self, kind, detail=""):
        self.dead = self.dead or self.strikes(kind, detail)
        if self.dead:
            raise Crash

    def around(self, effect, call, detail=""):
        def noting_the_disk():
            result = call()
            if effect == "commit" and self.club.worker.db.execute("PRAGMA synchronous").fetchone()[0] >= 2:
                queries = "SELECT number FROM messages", "SELECT token FROM letters UNION SELECT token FROM bulletins"
                self.on_disk = [{value for (value,) in self.watcher.execute(query)} for query in queries]
            return result

        return super().around(effect, noting_the_disk, detail)

    def inbox(self):
        forum = self.club.forum
        copies = forum.folder(forum.bot, INBOX, ON_ITS_WAY, HELD) if forum.engine == "phpBB" else ()
        return {copy.message.id for copy in copies}

    def request(self, method, url, call):
        """The worker dies before it has stored the cookies that came with the answer."""
        if self.dead:
            raise Crash
        if method == "GET":
            return call()
        club, detail = self.club, re.sub(r"(sid|confirm_key)=\w+", "", urlsplit(url)._replace(netloc="").geturl())
        inbox, sent, posted = self.inbox(), len(club.sent), len(club.posted)
        self.point("before request", detail)
        response = call()
        stored, tokens = self.on_disk
        if not inbox - self.inbox() <= stored:
            pytest.fail("a message was deleted before it was on the disk")
        for text in [own.text for own in club.sent[sent:]] + club.posted[posted:]:
            if not any(f"(mailbot {token})" in text for token in tokens):
                pytest.fail("a text left before its token was on the disk")
        try:
            self.point("after request", detail)
            if self.strikes("lost answer", detail):
                raise requests.ConnectionError
        except BaseException:
            response.close()
            raise
        return response

    @contextmanager
    def at_work(self):
        whole, request = Site.request, requests.Session.request

        def watched(session, method, url, **options):
            return self.request(method, url, partial(request, session, method, url, **options))

        with super().at_work(), pytest.MonkeyPatch.context() as patch:
            patch.setattr(Site, "request", whole)
            patch.setattr(requests.Session, "request", watched)
            yield


class SabotagedClub(ForumClub):
    saboteur, step = None, 0

    def run(self):
        while True:
            try:
                return super().run()
            except Crash:
                self.saboteur.dead = False
                self.saboteur.met.clear()
                self.restart()

    def settle(self):
        """A lost answer is looked into a little later, so go on until a look loses none and leaves nothing unsent."""
        for _ in range(18):
            lost = self.saboteur.crashes["lost answer"]
            self.wait(180)
            is_owed = letters.unsent(self.worker.db) or bulletins.for_forums(self.worker.db)
            if lost == self.saboteur.crashes["lost answer"] and not is_owed:
                return
        raise AssertionError(self.health)


def tell_the_story(club):
    """Sign-ups, cards, team talk, a question and its yes, a night, a hammer and the end."""

    def step(posts=(), **messages):
        club.step += 1
        club.now = began + STEP * club.step
        for name, text in dict(posts).items():
            club.now += 1
            club.forum.post(name, text)
        for name, text in messages.items():
            club.write(name, text)
        club.settle()
        steps.append((club.status["phase"], club.forum.closed))

    began, steps = club.now, []
    step({"Ann": "/in", "Ben": "/in", "Cat": "/in", "Dan": "/in"}, Eve="/in")
    step({"Fay": "/in", "Gil": "count me in"})
    roles = {seat.player: seat.role for seat in club.game.state.seats}
    first, second = goons = [name for name in roles if "Goon" in roles[name]]
    victim, *town = [name for name in roles if name not in goons]
    step(dict.fromkeys(town, f"Vote: {first}"), **{first: "team: Carry on without me."})
    step(**{second: f"maybe kill {victim}?"})
    step(**{second: "yes"})
    step(**{MOD: "resolve N1"})
    step(dict.fromkeys(town[:3], f"Vote: {second}"))
    return steps


def timeless(club, text):
    """A lost answer delays a result by some minutes, and so the next deadline."""
    return re.sub(r"\d\d UTC", "", masked(club, text))


def played(folder, engine, shares, seed=1):
    """With an admin's key, Discourse would itself swallow a post that came twice."""
    folder.mkdir()
    with SabotagedClub(folder, engine, key=USER_KEY) as club, one_salt():
        club.forum.bot.moderator = True
        if engine == "Discourse":
            allow_any_requests(club.forum)
        club.open({}, setup="c9", backups=None, signup={}, rules={"first_phase": "day", "hammer": True})
        club.saboteur = saboteur = ForumSaboteur(club, shares, seed)
        with closing(saboteur.watcher), saboteur.at_work():
            club.restart()
            steps = tell_the_story(club)
        assert_each_went_once(club)
        db = club.worker.db
        found = {
            "steps": steps,
            "history": history(club),
            "entries": [masked(club, str(row)) for row in db.execute("SELECT turn, arrived, body FROM entries")],
            "letters": sorted(
                timeless(club, ": ".join(row)) for row in db.execute("SELECT recipient, text FROM letters")
            ),
            "posts": [timeless(club, post) for post in club.posted],
            "left": (saboteur.inbox(), club.ailments, db.execute("PRAGMA integrity_check").fetchall()),
        }
        return found, +saboteur.crashes


def assert_alike(found, wanted):
    if found != wanted:
        these, those = (pformat(own, width=200).splitlines() for own in (wanted, found))
        pytest.fail("\n".join(unified_diff(these, those, lineterm="", n=1)))


@pytest.fixture(scope="module", params=ENGINES)
def calm(request, tmp_path_factory):
    return request.param, played(tmp_path_factory.mktemp("forum") / "calm", request.param, {})[0]


def test_the_story_without_mishaps(calm):
    _, found = calm
    assert [closed for _, closed in found["steps"]] == [False, False, True, True, True, False, False]
    assert found["left"] == (set(), [], [("ok",)])
    told = "".join(found["letters"])
    wanted = {"this is your card": 7, "to the team alone": 1, "Did you mean this": 1, "Recorded for Night 1: kill": 1}
    assert {words: told.count(words) for words in wanted} == wanted
    assert "Who was who" in found["posts"][-1]


@pytest.mark.long
def test_crashes_and_lost_answers_at_some_points(tmp_path, calm):
    engine, wanted = calm
    found, crashes = played(tmp_path / "crashing", engine, {"commit": 0.015, "request": 0.06, "answer": 0.06})
    assert_alike(found, wanted)
    assert len(crashes) == 5


@pytest.mark.long
@pytest.mark.parametrize(
    "shares",
    [{"commit": 1, "request": 1}, {"request": 1}, {"answer": 1}, {"commit": 0.15, "request": 0.15, "answer": 0.15}],
    ids=["every point", "every request", "every answer lost", "many of each"],
)
def test_mishaps_at_every_point(tmp_path, request, calm, shares):
    only_with_long(request)
    engine, wanted = calm
    found, crashes = played(tmp_path / "crashing", engine, shares)
    assert_alike(found, wanted)
    assert crashes.total() > 25


@pytest.fixture(params=ENGINES)
def night(request, tmp_path):
    """The cards are out, and `copy` is the database as it was then."""
    with unhurried(tmp_path, request.param) as club:
        club.start(FIVE, setup="classic", backups=None, rules={"hammer": True, "max_extensions": 0})
        backups.write_copy(club.worker.config.database, copy := tmp_path / "copy.db")
        club.copy = copy
        yield club


def restore_the_copy(club, keeping_the_old=True):
    club.restart()
    for path in () if keeping_the_old else club.folder.glob("mailbot.db*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return restore(club.worker.config, club.copy, club.now)


def test_a_restore_sends_nothing_twice_and_keeps_the_open_question(night):
    night.orders(Ann="kill Dan", Ben="investigate Ann")
    night.tell(MOD, "resolve N1")
    night.post(Ben="Vote: Ann")
    night.tell("Cat", "maybe vote Ann?")
    night.write("Eve", "vote Ben")
    before = history(night), len(night.posted)
    assert restore_the_copy(night).blind == ""
    assert [own.to for own in night.wait(LOOK)] == [("Eve",)]
    assert (history(night), len(night.posted), night.forum.closed) == (*before, False)
    assert "Recorded for Day 1: vote Ann" in night.answer("Cat", "yes")
    assert sorted(night.status["orders"]) == ["Ben", "Cat", "Eve"]
    assert_each_went_once(night)


def test_no_order_is_silently_lost_in_a_restore_without_the_old_database(night):
    """Discourse still has the messages. On phpBB they have been deleted, so the night waits for them to come again."""
    night.orders(Ann="kill Dan", Ben="investigate Ann")
    night.now = night.deadline + HOUR
    assert restore_the_copy(night, keeping_the_old=False).blind == "missing"
    sent = night.run()
    asked = {to for own in sent if "send it again" in own.text for to in own.to}
    if night.forum.engine == "phpBB":
        assert (asked, night.status["phase"]) == ({*FIVE, MOD}, "N1")
        assert night.deadline - night.now > HOUR
        night.orders(Ann="kill Dan", Ben="investigate Ann")
        sent += night.deadline_passes()
    else:
        assert asked == set()
    assert (night.status["phase"], "Dan" in night.status["in_play"], night.forum.closed) == ("D1", False, False)
    assert ("Mafia" in sent.to("Ben").text, "this is your card" in sent.text) == (True, False)
    assert sum("Winter: Night 1\n" in post for post in night.posted) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_erasing_leaves_no_name_on_the_forum_and_no_message(tmp_path, request, engine):
    only_with_long(request, unless=engine == "Discourse")
    private = ("quokka", "axolotl", "numbat", "pangolin", "marmaduke", "gooseberry", "rhubarb", "persimmon")
    with unhurried(tmp_path, engine) as club:
        club.worker.db.execute("PRAGMA secure_delete = OFF")  # as most builds of SQLite have it
        players = {name: club.contact(f"Quokka{name}") for name in FIVE}
        club.start(FIVE, setup="classic", backups=None, players=players, host=club.contact("Axolotl"))
        club.forum.rename("QuokkaBen", "Numbat")
        club.write("QuokkaAnn", "kill Dan", subject="Gooseberry")
        club.write("Numbat", "investigate Ann\n\nMy cat is called Marmaduke.")
        club.write("Pangolin", "What is this rhubarb?")
        club.tell("Axolotl", "resolve N1")
        club.post(QuokkaCat="Persimmon.\n\nVote: Ann", QuokkaEve="I guess I vote Ann.")
        club.tell("Axolotl", "end")
        assert club.status["over"]
        assert {word for _, word in traces(tmp_path, *private)} == set(private)
        club.wait(8 * DAY)
        club.restart()
        assert cli("erase", "Winter", "--config", club.config).exit_code == 0
        assert not club.wait(HOUR)
        strangers = ("pangolin", "rhubarb")  # they belong to no game
        assert traces(tmp_path, *(word for word in private if word not in strangers)) == []
