"""What it costs to be a member of a forum: `python tests/benchmarks/member.py`. The forums are the tests' stand-ins."""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.support.forum_club import ENGINES, MOD, SEVEN, ForumClub

THIRTEEN = SEVEN | dict.fromkeys(["Hal", "Ivy", "Jon", "Kai", "Lea", "Max"], "townie")
INTERVAL = 15  # by default, between two messages on phpBB and two new conversations on Discourse


class RealTimeClub(ForumClub):
    """Its clock is the machine's, and moving it on means sleeping."""

    @property
    def now(self):
        return time.time()

    @now.setter
    def now(self, then):
        if hasattr(self, "worker"):
            time.sleep(max(0, then - time.time()))


@contextmanager
def new_club(kind, engine):
    with tempfile.TemporaryDirectory() as folder, kind(Path(folder), engine) as club:
        yield club


def dealing(engine):
    """The seconds from the start of the game, with its login and its lookups, to the last card."""
    with new_club(RealTimeClub, engine) as club:
        began = time.time()
        cards = [message for message in club.classic(THIRTEEN) if MOD not in message.to]
        assert len(cards) == 13
        return cards[-1].at - began


def idle_look(engine, size):
    """The requests for the inbox and for the topic, after this many posts and messages. Nobody collects a card."""
    with new_club(ForumClub, engine) as club:
        club.classic(clock={"night": "300d"})
        for number in range(size):
            club.forum.post("Cat", f"Thought {number}.")
            club.write(f"Stranger{number % 40}", "Hello?")
            if number % 10 == 9:
                club.wait(60)
        for seconds in (100 * 86_400, 600, 600):
            club.wait(seconds)
        club.forum.asked.clear()
        club.wait(180)
        topic = len(club.requests(r"viewtopic|/t/7\b"))
        return len(club.forum.asked) - topic, topic


def main():
    with ProcessPoolExecutor(len(ENGINES)) as pool:
        times = dict(zip(ENGINES, pool.map(dealing, ENGINES), strict=True))
    is_within = True
    for engine, seconds in times.items():
        ratio = seconds / (12 * INTERVAL)
        print(f"{engine}: 13 cards in {seconds:.0f} s, against {12 * INTERVAL} s: {ratio:.2f} (limit 1.2)")
        is_within &= ratio <= 1.2
        for size in (20, 2000):
            inbox, topic = idle_look(engine, size)
            print(f"{engine}: requests after {size}: inbox {inbox} (limit 2), topic {topic} (limit 1)")
            is_within &= 1 <= inbox <= 2 and topic == 1
    return int(not is_within)


if __name__ == "__main__":
    sys.exit(main())
