"""Whole games on a forum, and what must hold at the end of each."""

import re
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from mailbot.demo.show import WAIT
from mailbot.hosting import creation
from mailbot.store import games, letters
from tests.support.forum_club import LOOK, MOD, ForumClub

TOKEN = re.compile(r"\(mailbot ([0-9a-f]{12})\)")
LIMITS_ON_REQUESTS = ("admin_api_key", "user_api_key", "ip_")


def only_with_long(request, unless=False):
    """Unlike the mark `long`, this keeps a case out of CI too."""
    if not (unless or request.config.getoption("--long")):
        pytest.skip("needs --long")


@contextmanager
def unhurried(folder, engine, kind=ForumClub, **options):
    """A club whose bot is a moderator, and is held to none of the forum's limits on speed."""
    folder.mkdir(exist_ok=True)
    with kind(folder, engine, **options) as club:
        club.forum.bot.moderator = True
        if engine == "phpBB":
            club.forum.flood = 0
        else:
            allow_any_requests(club.forum)
        yield club


def allow_any_requests(forum):
    forum.limits |= {name: (10**6, 1) for name in forum.limits if name.startswith(LIMITS_ON_REQUESTS)}


def one_salt():
    return patch.object(creation, "secrets", SimpleNamespace(token_hex=lambda size: "5a" * size))


def masked(club, text):
    """Without what differs between two runs of one game."""
    text = TOKEN.sub("TOKEN", text).replace(club.forum.root.removeprefix("http://"), "FORUM")
    return text.replace(club.game.commitment or "COMMITMENT", "COMMITMENT")


def play_out(club, story):
    """Start a story and play it to its end. Members vote in the topic, and send all else by message."""
    backups = {name: club.contact(name) for name in story.get("backups", ())}
    changes = {"setup": story["setup"], "seed": story.get("seed", 1), "backups": backups}
    if cards := story.get("file", {}).get("cards"):
        changes |= {"cards": cards, "rules": story["rules"], "players": {name: club.contact(name) for name in cards}}
    club.start(story["roles"], **changes)
    while not (status := club.status)["over"]:
        for line in story["orders"].get(status["phase"], ()):
            sender, _, text = line.partition(": ")
            if text == WAIT:
                club.wait(LOOK)
                club.deadline_passes()
            elif sender in club.by_mail:
                club.deliver(sender, text)
            else:
                _write(club, MOD if sender == "host" else sender, text)
        for name in club.forum.members.keys() - {"mailbot"} if club.forum.engine == "phpBB" else ():
            club.forum.collect(name)
        club.wait(LOOK)
        for _ in range(5):
            if club.status["phase"] == status["phase"] and not club.status["over"]:
                club.deadline_passes()
        assert club.status["phase"] != status["phase"] or club.status["over"], club.health


def _write(club, sender, text):
    if text.startswith("vote ") or text == "unvote":
        vote, _, text = text.partition("; ")
        club.now += 1
        club.forum.post(sender, f"I have made up my mind.\n\n{club.bold(vote.replace('vote ', 'Vote: '))}")
    if text:
        club.write(sender, text)


def history(club):
    return [(phase.book, phase.events, phase.after) for phase in games.history(club.worker.db, club.game)]


def assert_each_went_once(club):
    """Nothing is left to send, and the forum has one message for each that the bot knows of, and no other."""
    db = club.worker.db
    assert letters.unsent(db) == []
    known = {token for (token,) in db.execute("SELECT token FROM letters WHERE sent IS NOT NULL")}
    assert Counter(TOKEN.findall(message.text)[-1] for message in club.sent) == dict.fromkeys(known, 1)
    assert set(Counter(TOKEN.findall(post)[-1] for post in club.posted).values()) <= {1}
