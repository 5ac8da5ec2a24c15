"""Time a player's page, and crowd the site before a deadline: `python tests/benchmarks/web.py`.

The site is a real `mailbot web` process. So is the bare Flask page, under waitress with as many threads.
"""

import json
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[2]))

from deal import NAMES, TABLE
from load import MAILBOT, report, write_toml

from mailbot.demo.web import free_port
from mailbot.site.state import THREADS
from tests.support.forum import Forum
from tests.support.site import Remote, get, running

BARE = """
import flask, sys, waitress
app, page = flask.Flask("bare"), "x" * int(sys.argv[2])
app.get("/")(lambda: page)
waitress.serve(app, listen=f"127.0.0.1:{sys.argv[1]}", threads=int(sys.argv[3]))
"""


def mailbot(folder, *words):
    return subprocess.run([*MAILBOT, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def status(folder):
    return json.loads(mailbot(folder, "status", "--json"))["games"][0]


@contextmanager
def a_game(tables, first="day", **keys):
    """A running site with one game. Gives its folder, and each player's link."""
    with tempfile.TemporaryDirectory() as name, running(folder := Path(name), "web", "--listen", free_port()):
        game = {"name": "Big", "setup": "classic", "host": "web", "players": dict.fromkeys(NAMES[: 13 * tables], "web")}
        game |= {"deal": {role: count * tables for role, count in TABLE.items()}}
        game |= {"rules": {"first_phase": first, "max_extensions": 0}} | keys
        mailbot(folder, "start", str(write_toml(folder / "game.toml", game)))
        yield folder, json.loads(mailbot(folder, "links", "--json"))["players"]


def timer(url):
    """A function that fetches this page over one connection, and returns the seconds that it took."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)

    def fetch():
        start = time.perf_counter()
        connection.request("GET", parts.path)
        with closing(connection.getresponse()) as response:
            assert response.read()
            assert response.status == 200
        return time.perf_counter() - start

    return fetch


@contextmanager
def bare_page(size):
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", BARE, str(port), str(size), str(THREADS)]) as process:
        time.sleep(2)
        try:
            yield timer(f"http://127.0.0.1:{port}/")
        finally:
            process.terminate()


@contextmanager
def after_posts(posts):
    """A day with this many posts in its topic, a fifth with a vote. Gives a page's timer, its size, and a change."""
    with Forum(time.time, per_page=100) as forum:
        forum.post("Host", "Welcome", time.time() - 60)
        with a_game(1, thread={"url": forum.url, "look_every": "1s"}) as (folder, links):
            chance, names = random.Random(1), list(links)
            time.sleep(1)
            for number in range(posts):
                vote = f"<b>Vote: {chance.choice(names)}</b>" if number % 5 == 0 else ""
                forum.post(
                    chance.choice(names), f"This is post {number}. I have read it all again, and I wonder.{vote}"
                )
            while f"post {posts - 1}." not in (page := get(Remote(), links[names[0]])).text:
                time.sleep(1)
            with closing(sqlite3.connect(folder / "mailbot.db")) as db:
                while db.execute("SELECT 1 FROM posts WHERE waiting").fetchone():
                    time.sleep(1)
            other = get(Remote(), links[names[1]])

            def change():
                nonlocal other
                other = other.write(f"vote {chance.choice(names)}")
                time.sleep(0.2)

            yield timer(links[names[0]]), len(page.response.content), change


def pages():
    with (
        after_posts(100) as (few, size, change_few),
        after_posts(10_000) as (many, _, change_many),
        bare_page(size) as bare,
    ):
        rounds = [[statistics.median(own() for _ in range(50)) for own in (few, many, bare)] for _ in range(30)]
        changed = [[change_few() or few(), change_many() or many(), time.sleep(0.2) or bare()] for _ in range(25)]
    for what, times in (("", rounds), (", just after another's vote", changed)):
        small, large, plain = zip(*times, strict=True)
        yield report(f"A player's page of {size // 1000} kB{what}, to a bare one", small, plain, 5)
        yield report(f"The page after 10,000 posts{what}, to after 100", large, small, 1.5)


def crowd(seconds=60):
    """Each of 130 players reloads every two seconds, and votes on every fifth load, until after the deadline."""
    with a_game(10, clock={"day": f"{seconds}s", "night": "1h", "ends_at": "any"}) as (folder, links):
        deadline = datetime.fromisoformat(status(folder)["deadline"]).timestamp()
        statuses, waits, ended, counted = Counter(), [], [], {}

        def play(name):
            chance, client = random.Random(name), Remote()
            time.sleep(chance.random() * 2)
            while time.time() < deadline + 5:
                start = time.time()
                statuses[(page := get(client, links[name])).status] += 1
                waits.append(time.time() - start)
                if "What happened on Day 1" in page.html:
                    ended.append(time.time())
                    return
                if chance.random() < 0.2 and time.time() < deadline - 2:
                    counted[name] = chance.choice(NAMES)
                    statuses[page.write(f"vote {counted[name]}").status] += 1
                time.sleep(2)

        with ThreadPoolExecutor(len(links)) as players:
            list(players.map(play, links))
        votes = get(Remote(), links[NAMES[0]].partition("/play/")[0] + "/games/big/votes").tree.css(".bar")
        cast = {
            voter: bar.css_first("b").text() for bar in votes for voter in bar.css_first("small").text().split(", ")
        }
    late, slow = min(ended, default=float("inf")) - deadline, statistics.quantiles(waits, n=20)
    print(f"130 players: statuses {dict(statuses)}; a page took {slow[9]:.3f} s at the median and {slow[18]:.3f} s at")
    print(
        f"the 95th percentile; the result showed {late:.1f} s after the deadline; every vote counted: {cast == counted}"
    )
    return set(statuses) == {200} and 0 <= late < 5 and cast == counted


if __name__ == "__main__":
    sys.exit(not all([*pages(), crowd()]))
