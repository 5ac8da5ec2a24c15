"""Time `mailbot start` for 130 players and for 13: `python tests/benchmarks/deal.py`.

Each is a whole process, which makes a new database, deals a classic game and queues every card and opening mail.
They take turns, and each side is the median of its rounds.
"""

import sqlite3
import sys
from contextlib import closing

from load import MAILBOT, bench, report, write_toml

TABLE = {"Goon": 2, "Mafia Roleblocker": 1, "Cop": 1, "Doctor": 1, "Tracker": 1, "Townie": 7}
NAMES = [
    first + last
    for last in "ra no li mus ko dan vi zel ton sha".split()
    for first in "Ba Ce Di Fo Gu Ha Je Ki Lo Mu Na Pe Ro".split()
]


def write_game(folder, tables, first):
    players = {name: f"{name.lower()}@example.org" for name in NAMES[: 13 * tables]}
    deal = {role: count * tables for role, count in TABLE.items()}
    game = {"name": "Big", "setup": "classic", "host": "host@example.org", "deal": deal, "players": players}
    return write_toml(folder / f"game-{tables}.toml", game | {"rules": {"first_phase": first}})


def seconds_to_start(at, tables, first):
    for file in at.folder.glob("mailbot.db*"):
        file.unlink()
    seconds, _ = at.timed([*MAILBOT, "start", str(write_game(at.folder, tables, first))])
    with closing(sqlite3.connect(at.folder / "mailbot.db")) as db:
        assert db.execute("SELECT count(*) FROM outbox").fetchone()[0] > 2 * 13 * tables
    return seconds


def dealing():
    with bench() as at:
        for first in ("night", "day"):
            rounds = [[seconds_to_start(at, tables, first) for tables in (10, 1)] for _ in range(7)]
            yield report(f"Starting a game of 130 by {first}, to one of 13", *zip(*rounds, strict=True), 2.5)


if __name__ == "__main__":
    sys.exit(not all([*dealing()]))
