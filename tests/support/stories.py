"""Whole games that can be played more than once, to compare a troubled run with a calm one."""

import re
import tomllib
from collections import Counter
from types import SimpleNamespace
from unittest.mock import patch

from mailbot.demo.show import SCRIPTS, WAIT
from mailbot.files.game import load_game
from mailbot.hosting import creation
from mailbot.store import games
from tests.support.by_hand import CARDS, LAKE
from tests.support.club import HOST, Club, address, game_table, write_toml
from tests.support.tray import Tray

FIVE = {"Ann": "goon", "Ben": "cop", "Cat": "townie", "Dan": "townie", "Eve": "townie"}
SHORT = {
    "roles": FIVE,
    "setup": "classic",
    "orders": {
        "D1": ["Cat: say: Good morning.", "Dan: vote Eve", "Dan: unvote", "Ben: pass", "Ann: pass", "Eve: pass"],
        "N1": ["Ann: kill Cat", "Ann: kill Eve", "Ben: investigate Ann", "host: extend 24h", "Cat: pass", "Dan: pass"],
        "D2": ["Ben: vote Ann", "Cat: vote Ann", "Dan: vote Ann", "Ann: vote Ben"],
    },
}
# "Re: " answers the latest mail that its sender got.
CHATTY = {
    "roles": FIVE | {"Dan": "goon", "Fay": "townie", "Gil": "townie"},
    "setup": "classic",
    "orders": {
        "N1": ["Dan: pass", "Ben: investigate Eve or Cat", "Ben: Re: 2", "Fay: can you replace me?", "Fay: Re: no"],
        "D1": [
            *("Ben: Maybe I'll vote Ann", "Ben: Re: yes", "Cat: Is this on?", "host: Re: It is."),
            *("host: Could you extend by an hour?", "host: Re: yes", "Cat: Ann please", "Eve: vote Ann", "Fay: pass"),
            *("Ben: again", "Dan: kill Ann, else Gil", "Gil: say: Hm.\n> You are Townie\nVote: Ann"),
        ],
        "N2": ["host: That will do.\nend", "host: Re: yes"],
    },
}
# A pregame, chats, a shot by day, a hammer and a twilight.
LIVELY = {
    "roles": FIVE
    | {"Ann": "Mafia Neighbor", "Ben": "Dayvig", "Cat": "Vengeful Neighbor", "Fay": "goon", "Gil": "townie"},
    "setup": "classic",
    "rules": {"pregame": True, "first_phase": "day", "hammer": True},
    "orders": {
        "N0": [f"{name}: confirm" for name in (*FIVE, "Fay", "Gil")],
        "D1": [
            *("Ann: team Neighbors: Hello.", "Ben: I might shoot Dan", "Ben: Re: yes"),
            *("Ann: vote Cat", "Fay: vote Cat", "Eve: vote Cat", "Gil: vote Cat", "Eve: unvote"),
        ],
        "T1": ["Cat: shoot Fay"],
        "N1": ["Ann: kill Eve"],
        "D2": ["Ben: shoot Ann"],
    },
}

# Every ruling that mends, and the talk of the dead.
MENDED = {
    "roles": FIVE | {"Fay": "townie", "Gil": "townie"},
    "setup": "classic",
    "orders": {
        "N1": [
            *(
                "Ben: investigate Cat",
                "host: modkill Cat",
                "host: modkill Dan",
                "Dan: dead: Hello.",
                "host: undo modkill Cat",
            ),
            *(
                "host: Re: yes",
                "host: role Eve: Tracker",
                "host: give Fay: protect",
                "Fay: protect Gil",
                "Ann: kill Gil",
            ),
            *("host: prod Eve", "Eve: track Ann"),
        ],
        "D1": ["host: revive Dan", "host: take Ben: investigate", "host: lynch Ann"],
    },
}
# A chosen shot, a shared one, a story with its yes, and a night that is mended in one mail.
CORRECTED = {
    "roles": FIVE
    | {"Ann": "Mafia 1-shot Strongman", "Ben": "Multitasking 1-shot JOAT (Cop, Vigilante)", "Fay": "doctor"},
    "setup": "classic",
    "file": {"hosting": {"approve": "1h"}},
    "orders": {
        "N1": [
            *("Ann: strongman kill Eve", "Fay: protect Eve", "Ben: kill Dan", "Ben: investigate Ann"),
            *("host: maybe as Fay: protect Cat", "Fay: protect Dan", "host: Re: yes"),
            *(f"host: {WAIT}", "host: Re: story: Eve fell.\n\nyes"),
        ],
        "D1": ["host: undo N1\nas Ann: kill Cat\nresolve N1", "host: status", "host: lynch Ann"],
    },
}
# The host is Cat.
PLAYING = {
    "roles": FIVE,
    "setup": "classic",
    "file": {
        "players": {name: HOST if name == "Cat" else address(name) for name in FIVE},
        "cohosts": ["second@example.org"],
        "hosting": {"host_plays": True},
    },
    "backups": {"Bruno": address("Bruno")},
    "orders": {
        "N1": [
            "host: host: address Dan dan@example.net",
            "Dan: Re: ask: Who?",
            "second: Re: no",
            "host: pass\nhost: extend 1h",
            "Ann: kill Eve",
            "Ben: pass",
        ],
        "D1": ["host: vote Ann", "Ben: vote Ann", "host: host: replace Dan", "Dan: Re: yes", "second: digest"],
    },
}

# A whole game by hand, with a night that is mended and an order by day.
HAUNTED = {
    "roles": {},
    "setup": "by-hand",
    "rules": {"max_extensions": 0},
    "file": {"cards": CARDS, "players": {name: address(name) for name in CARDS}},
    "orders": {
        "N1": [
            *("Rudi: order: frighten Uma", "Uma: order: look at Rudi", f"host: {WAIT}"),
            *("host: kill Jade\ntell Uma: Rudi is a ghost.", "host: undo kill Jade\nkill Alf\napprove N1"),
        ],
        "D1": ["Carl: order: scratch Rudi", "host: kill Rudi at once", "Uma: vote Carl"],
        "N2": [f"host: {WAIT}", "host: kill Uma\nend with Ghosts"],
    },
}
# One role by hand among refereed ones.
SUNG = {
    "roles": FIVE | {"Cat": "Siren"},
    "setup": "classic",
    "rules": LAKE["rules"],
    "file": {"by_hand": LAKE["by_hand"]},
    "orders": {
        "N1": [
            *("Cat: sing Ann: softly", "Ann: kill Ben", "Ben: investigate Ann", f"host: {WAIT}"),
            "host: redirect Ann to Dan\ngive Ann: no vote for a day\napprove N1",
        ],
        "D1": ["Ann: vote Ben", "Ben: vote Ann"],
    },
}
# Prods, limits on posts, an absence, a backup who is not free, a hydra and a concession.
ROUTINE = {
    "roles": FIVE | {"Dan": "goon", "Fay": "townie", "Gil": "townie"},
    "setup": "classic",
    "rules": {"first_phase": "day", "max_extensions": 0},
    "backups": {name: address(name) for name in ("Bruno", "Mirela")},
    "file": {
        "hosting": {"prod_after": "6h", "min_posts": 1, "max_posts": 1},
        "players": {name: address(name) for name in (*FIVE, "Fay", "Gil")}
        | {"Ben": {"heads": [address("Ben"), "second@example.org"]}},
    },
    "orders": {
        "D1": [
            *("Cat: V/LA for 2 days", "Ann: team: Hello.", "Ben: say: One.", "second: say: Two.", "Dan: pass"),
            *("host: approve on", "Eve: say: Is it so, @mod?", "Fay: iso Ben", "host: approve off"),
        ],
        "N1": ["Bruno: Re: no", "Ann: concede", "Cat: back", "host: chat Mafia", "Dan: concede"],
    },
}


def demo(name):
    return tomllib.loads((SCRIPTS / f"{name}.toml").read_text(encoding="utf-8"))


def begin(club, story, seed=None, **changes):
    """With one salt for every run, so that their mails can be compared."""
    changes |= {"setup": story["setup"], "seed": seed or story.get("seed", 1), "backups": story.get("backups")}
    changes |= story.get("file", {})
    path = write_toml(club.folder / "game.toml", game_table(story["roles"], rules=story.get("rules"), **changes))
    with patch.object(creation, "secrets", SimpleNamespace(token_hex=lambda size: "5a" * size)):
        club.worker.start([load_game(path, by_mail=True)])


def play(club, story, make_pass=None):
    """Play on to the end of the game. Mail comes a few at a time, and `make_pass` must see each pass through."""
    make_pass = make_pass or club.run
    make_pass()
    for _ in range(60):
        if (status := club.status)["over"]:
            return
        for number, line in enumerate(story["orders"].get(status["phase"], ())):
            sender, _, text = line.partition(": ")
            if text == WAIT:
                club.now = club.deadline
            else:
                headers = {"Message-ID": f"<{status['phase']}.{number}.{club.now:.0f}@example.org>"}
                if text.startswith("Re: "):
                    make_pass()
                    headers["In-Reply-To"] = (
                        club.since().to(HOST if sender == "host" else sender)[-1].message["Message-ID"]
                    )
                club.deliver(HOST if sender == "host" else sender, text.removeprefix("Re: "), headers=headers)
            if number % 3 == 2 or text == WAIT or sender == "host":
                make_pass()
        make_pass()
        while club.status["phase"] == status["phase"] and not club.status["over"]:
            club.now = max(club.now, club.deadline)
            make_pass()
    raise AssertionError("the game does not end")


def outcome(club):
    """All that must not depend on mishaps: the history with its dice, each order entered, and each mail once."""
    db, distinct = club.worker.db, {}
    for mail in club.since():
        first = distinct.setdefault(re.search(rb"\nMessage-ID: (\S+)", mail.raw)[1], mail)
        assert first.raw == mail.raw
    return {
        "history": games.history(db, club.game),
        "phases": db.execute("SELECT count(*) FROM phases").fetchone(),
        "entries": db.execute("SELECT turn, arrived, body FROM entries ORDER BY id").fetchall(),
        "mails": Counter((mail.to, mail.subject, mail.text) for mail in distinct.values()),
        "integrity": db.execute("PRAGMA integrity_check").fetchall(),
    }


def repeats(club):
    return len(club.server.sent) - len({raw for _, raw in club.server.sent})


_calm = {}


def calm(story, folder, seed=None):
    """The outcome when nothing goes wrong."""
    if (key := (story["setup"], str(story["orders"]), seed)) not in _calm:
        (folder / "calm").mkdir()
        with Club(folder / "calm", Tray) as club:
            begin(club, story, seed)
            play(club, story)
            _calm[key] = outcome(club)
    return _calm[key]


def traces(folder, *words):
    """The files of the database and its copies that hold any of these words, as bytes."""
    files = [path for path in folder.rglob("*") if path.is_file() and ".db" in str(path.relative_to(folder))]
    assert files
    return [(path.name, word) for path in files for word in words if word.encode() in path.read_bytes().lower()]
