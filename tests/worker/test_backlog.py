"""Mails that wait together share a commit, and come out as they would one by one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mailbot import worker as runtime_worker
from mailbot.channels.mail.inbox.folders import Arrival
from mailbot.errors import MailboxTrouble, StoreTrouble
from mailbot.store import games
from mailbot.store.mails import Position
from mailbot.worker import backlog, work
from tests.support.club import HOST

pytestmark = pytest.mark.servers

ORDERS = {"Rudi": "spy Alf", "Nora": "spy Uma", "Sonia": "watch Carl"}
STANDING = {name: [order] for name, order in ORDERS.items()}


def committed(database):
    with closing(sqlite3.connect(database)) as db:
        return db.execute("SELECT count(*) FROM mails").fetchone()[0]


@pytest.fixture
def after_each(monkeypatch):
    """Has a function called with each mail, once that is applied and before it is committed."""

    def arrange(call, receive=runtime_worker.receive):
        monkeypatch.setattr(runtime_worker, "receive", lambda *given: (receive(*given), call(given[1]))[0])

    return arrange


def test_they_share_a_commit_up_to_a_limit(winter, after_each, monkeypatch):
    monkeypatch.setattr(backlog, "_MOST_MAILS", 2)
    seen = []
    after_each(lambda mail: seen.append(committed(winter.worker.config.database)))
    assert len(winter.orders(**ORDERS)) == 3
    assert (seen, winter.status["orders"]) == ([0, 0, 2], STANDING)


def test_a_fault_in_one_costs_the_others_nothing(winter, after_each):
    after_each(lambda mail: 1 / ("Uma" not in mail.text))
    sent = winter.orders(**ORDERS)
    assert [len(sent.to(name)) for name in ("Rudi", "Sonia")] == [1, 1]
    assert winter.status["orders"] == {name: STANDING[name] for name in ("Rudi", "Sonia")}


def test_what_came_before_trouble_with_the_store_is_kept(winter, after_each):
    def fail(mail):
        if "Carl" in mail.text:
            raise StoreTrouble("It cannot be read.")

    after_each(fail)
    with pytest.raises(StoreTrouble):
        winter.orders(**ORDERS)
    assert winter.status["orders"] == {name: STANDING[name] for name in ("Rudi", "Nora")}


def test_a_deadline_falls_between_them(winter):
    winter.orders(**dict.fromkeys(winter.status["in_play"], "pass"))
    winter.deliver("Rudi", "spy Alf")
    winter.deliver("Sonia", "watch Carl")
    winter.now = winter.deadline
    sent = winter.mail("Nora", "spy Uma")
    assert winter.status["phase"] == "D1"
    assert [f"Recorded for Night 1: {ORDERS[name]}" in sent.to(name).text for name in ORDERS] == [True, False, True]


def test_the_copy_before_a_resolution_holds_the_mails_before_it(winter):
    for name, order in ORDERS.items():
        winter.deliver(name, order)
    winter.mail(HOST, "end")
    (copy,) = Path(f"{winter.worker.config.database}-copies").glob("*-resolution.db")
    assert (committed(copy), winter.status["over"]) == (len(ORDERS), True)


def test_a_worker_that_is_told_to_stop_keeps_what_it_has_done(winter, after_each):
    after_each(lambda mail: setattr(winter.worker, "stopping", True))
    winter.orders(**ORDERS)
    assert winter.status["orders"] == {"Rudi": ["spy Alf"]}


def test_a_run_ends_at_a_large_mail_a_failed_one_or_the_servers_trouble():
    def arrivals():
        for size in (1, 600_000, 2, 0, 3):
            yield Arrival(0, b"x" * size, True, Position("INBOX", 1, 0, 0), failed=not size)
        raise MailboxTrouble("It hung up.")

    runs = backlog.in_runs(arrivals())
    assert [[len(arrival.raw) for arrival in next(runs)] for _ in range(3)] == [[1, 600_000], [2, 0], [3]]
    with pytest.raises(MailboxTrouble):
        next(runs)


def test_a_game_is_written_once_for_them_all(winter, monkeypatch):
    written = []
    monkeypatch.setattr(games, "_write", lambda *given, write=games._write: (written.append(1), write(*given)))
    winter.orders(**ORDERS)
    assert (len(written), winter.status["orders"]) == (1, STANDING)


def test_a_change_that_is_never_saved_is_not_written_with_them(winter, monkeypatch):
    def meddle(*given, finish=work.finish):
        finish(*given)
        games.load(winter.worker.db, 1).story = "Never saved."

    monkeypatch.setattr(work, "finish", meddle)
    assert len(winter.orders(**ORDERS)) == 3
    assert (winter.game.story, winter.status["orders"]) == ("", STANDING)
