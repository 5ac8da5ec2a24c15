"""What a thread costs: `python tests/benchmarks/thread.py`. The forum and the mail servers are on loopback."""

import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.support.club import UN1, Club, cli
from tests.support.forum import Forum
from tests.support.lists import LIST, echo, post
from tests.support.tray import Tray

NAMES = list(UN1)
TALK = "I have read it all again, and I still do not like how that wagon grew. " * 4


def words(rng, line_break):
    """One post in five has a vote, and one vote in twenty names nobody."""
    target = rng.choice(NAMES) if rng.random() < 0.95 else "Zork"
    return TALK + f"{line_break}Vote: {target}" * (rng.random() < 0.2)


def new_club(stack, *server):
    return stack.enter_context(Club(Path(stack.enter_context(tempfile.TemporaryDirectory())), *server))


def filled(stack, club, engine, size):
    forum, rng = stack.enter_context(Forum(lambda: club.now, engine, 20)), random.Random(1)
    for number in range(size - 1):
        forum.post(NAMES[number % 11], words(rng, "<br>"))
    return forum


def mails_of_a_day(stack):
    """From the day's opening to its result, both included."""
    club, rng = new_club(stack), random.Random(1)
    echo(club, club.start(thread={"list": LIST}))
    club.orders(**dict.fromkeys(NAMES, "pass"))
    before = len(club.server.sent)
    echo(club, club.deadline_passes())
    step = (club.deadline - club.now) // 501 - 1
    for number in range(500):
        post(club, NAMES[number % 11], words(rng, "\n"))
        echo(club, club.wait(step))
    club.deadline_passes()
    assert club.status["phase"] == "N2"
    return len(club.server.sent) - before


def taking_turns(calls, rounds):
    times = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            began = time.perf_counter()
            call()
            own.append(time.perf_counter() - began)
    return [statistics.median(own) for own in times]


def idle_looks(stack, engine):
    clubs, forums = [new_club(stack, Tray) for _ in range(2)], []
    for club, size in zip(clubs, (10_000, 100), strict=True):
        forums.append(forum := filled(stack, club, engine, size))
        club.start(thread={"url": forum.url})
        for _ in range(3):
            club.wait(180)
        forum.asked.clear()
    times = taking_turns([lambda club=club: club.wait(180) for club in clubs], 50)
    assert len(forums[0].asked) == len(forums[1].asked) >= 50
    return times


def counting(stack):
    forums = [filled(stack, new_club(stack, Tray), "phpBB", size) for size in (9000, 900)]
    return taking_turns([lambda url=forum.url: cli("count", url) for forum in forums], 5)


def a_running_day(size, *, votes):
    """The time to take in a day of `size` posts, ten between two looks, and to close it. No wagon gets a majority."""
    with ExitStack() as stack:
        club, rng = new_club(stack, Tray), random.Random(1)
        forum = stack.enter_context(Forum(lambda: club.now, "phpBB", 25))
        rules, roles = {"first_phase": "day", "hammer": True}, dict.fromkeys(NAMES, "Townie") | {NAMES[0]: "Goon"}
        club.start(roles, setup="classic", rules=rules, thread={"url": forum.url})
        began = time.perf_counter()
        for number in range(size):
            club.now += 1
            target = NAMES[(number + 1 + number // 11 % 2) % 11]
            forum.post(NAMES[number % 11], TALK + f"<br><b>Vote: {target}</b>" * (votes or rng.random() < 0.2))
            if number % 10 == 9:
                club.wait(180)
        club.deadline_passes()
        assert club.status["phase"] != "D1"
        return time.perf_counter() - began


def running(*, votes):
    rounds = [[a_running_day(size, votes=votes) for size in (3000, 300)] for _ in range(3)]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def main():
    with ExitStack() as stack:
        print(f"A day of 500 posts on a list: {(mails := mails_of_a_day(stack))} mails, limit 60")
        missed = mails > 60
        for what, (large, small), limit in [
            ("An idle look at phpBB, 10,000 posts against 100", idle_looks(stack, "phpBB"), 1.2),
            ("An idle look at Discourse, likewise", idle_looks(stack, "Discourse"), 1.2),
            ("Counting 9,000 posts against 900", counting(stack), 12),
            ("A day under a hammer, 3,000 votes against 300", running(votes=True), 13),
            ("The same with 3,000 posts, one in five a vote", running(votes=False), 13),
        ]:
            print(f"{what}: {1000 * large:.1f} ms, {1000 * small:.1f} ms, ratio {large / small:.2f}, limit {limit}")
            missed |= large / small > limit
    return missed


if __name__ == "__main__":
    sys.exit(main())
