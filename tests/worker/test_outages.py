"""Servers that fail in mid-command, a full disk, clocks that jump, and what a worker leaves for others to see."""

import logging
import random
import re
import resource
import select
import socket
import sqlite3
import threading
from contextlib import contextmanager, suppress
from datetime import datetime

import pytest

from mailbot.channels.clock import Timekeeper
from mailbot.errors import MailboxTrouble, Problem
from mailbot.hosting import handle
from mailbot.store.db import sole_worker
from tests.support.club import DAY, HOST, HOUR, PASSWORD, UN1, cli, moment
from tests.support.stories import FIVE, SHORT, begin, calm, outcome, play, repeats

pytestmark = pytest.mark.servers


@contextmanager
def unreliable(port, fault):
    """A port that leads to one of the test's servers. `fault()` says what becomes of each command."""

    def relay(client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            fate = None
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 20):
                if source is server:
                    if fate == "cut":
                        return client.sendall(data[:2] if data[:1].isdigit() else data[: len(data) // 2])
                    if fate != "stall":
                        client.sendall(data)
                elif (fate := fault()) == "drop":
                    return None
                elif fate == "refuse" and data.count(b"\n") == 1:
                    tag = re.match(rb"[A-P]+\d+ ", data)
                    client.sendall(tag[0] + b"NO [UNAVAILABLE] Not now\r\n" if tag else b"451 4.3.0 Not now\r\n")
                else:
                    server.sendall(data)
        return None

    def serve():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("protocol", ["imap", "smtp"])
def test_servers_that_drop_stall_and_refuse(club, request, protocol, seed):
    if seed and not request.config.getoption("--long"):
        pytest.skip("needs --long")
    chance, faults = random.Random(seed), []

    def fault():
        if chance.random() < 0.1:
            faults.append("stall" if len(faults) == 3 else ["drop", "cut", "refuse"][len(faults) % 3])
            return faults[-1]
        return None

    def make_pass():
        for _ in range(200):
            with suppress(MailboxTrouble):
                club.worker.run_pass()
                if not club.worker.db.execute("UPDATE outbox SET retry = 0 WHERE retry IS NOT NULL").rowcount:
                    return
        raise AssertionError("the pass never gets through")

    begin(club, SHORT)
    with unreliable(getattr(club.server, f"{protocol}_port"), fault) as port:
        club.configure(**{protocol: f"{protocol}://127.0.0.1:{port}"}, timeout="1s")
        play(club, SHORT, make_pass)
    assert set(faults) == {"drop", "cut", "refuse", "stall"}
    assert outcome(club) == calm(SHORT, club.folder)
    assert repeats(club) <= len(faults) * (protocol == "smtp")


def test_every_mail_delivered_again_and_in_spam_too(club, monkeypatch):
    deliver, delivered = club.imap.deliver, []
    monkeypatch.setattr(club.imap, "deliver", lambda *mail: (delivered.append(mail[0]), deliver(*mail)))

    def make_pass():
        club.run()
        while delivered:
            deliver(raw := delivered.pop(), club.now, "Junk")
            deliver(b"Received: again\r\n" + raw)

    begin(club, SHORT)
    play(club, SHORT, make_pass)
    assert (outcome(club), repeats(club)) == (calm(SHORT, club.folder), 0)


@contextmanager
def no_room_beyond(size):
    """The system itself refuses each write past this size, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    logging.disable()  # pytest captures into files, which would be refused too
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        logging.disable(logging.NOTSET)


def test_a_disk_that_fills_up_again_and_again(club):
    chance, failures = random.Random(1), []

    def make_pass():
        for room in (0, *(chance.randrange(size) for size in (60_000, 150_000, 400_000))):
            try:
                with no_room_beyond((club.folder / "mailbot.db-wal").stat().st_size + room):
                    club.worker.run_pass()
            except sqlite3.OperationalError:
                failures.append(room)
        club.run()

    begin(club, SHORT)
    play(club, SHORT, make_pass)
    got, wanted = outcome(club), calm(SHORT, club.folder)
    for extra in [mail for mail in got["mails"] if "a copy of the database failed" in mail[1]]:
        del got["mails"][extra]
    assert len(failures) > 10
    assert got == wanted
    assert repeats(club) <= len(failures)


def test_the_host_hears_once_of_a_disk_that_stays_full(winter):
    winter.deliver("Rudi", "spy Alf")
    before = len(winter.server.sent)
    for _ in range(4):
        with pytest.raises(sqlite3.OperationalError), no_room_beyond(0):
            winter.wait(HOUR / 2)
    assert [(mail.to, mail.subject) for mail in winter.since(before)] == [
        (HOST, "For the host: I cannot write to the database")
    ]
    assert "spy Alf" in winter.run().to("Rudi").text


def test_a_damaged_database_is_not_blamed_on_a_mail(winter, monkeypatch):
    def damaged(*_):
        raise sqlite3.DatabaseError("database disk image is malformed")

    with monkeypatch.context() as patch:
        patch.setattr(handle, "execute_for_player", damaged)
        with pytest.raises(sqlite3.DatabaseError):
            winter.mail("Rudi", "spy Alf")
    assert "spy Alf" in winter.run().to("Rudi").text


def test_a_clock_that_jumps_back_loses_no_order(winter):
    winter.finish_phase()
    winter.mail("Rudi", "vote Alf")
    winter.worker.clock = lambda: winter.now - 5 * HOUR
    winter.orders(Rudi="vote Nora", Uma="vote Alf")
    winter.mail("Uma", "vote Jade")
    assert (winter.status["phase"], winter.status["orders"]) == ("D1", {"Rudi": ["vote Nora"], "Uma": ["vote Jade"]})


def test_a_clock_that_jumps_ahead_closes_nothing(club):
    club.start(rules={"max_extensions": 0})
    jump = 0
    club.worker.clock = Timekeeper(lambda: club.now + jump, lambda: club.now)
    jump = 30 * DAY
    assert not club.run()
    assert "Recorded for Night 1" in club.answer("Rudi", "spy Alf")
    assert "clock has jumped" in club.wait(HOUR).to(HOST)[0].subject
    assert not club.wait(HOUR)
    club.deadline_passes()
    assert club.status["phase"] == "D1"
    assert club.deadline - club.now == DAY


def test_after_the_machine_has_slept_the_server_confirms_the_time(club):
    club.start(rules={"max_extensions": 0})
    steady = club.now
    club.worker.clock = Timekeeper(lambda: club.now, lambda: steady)
    assert not club.wait(2 * DAY)
    assert "Night 1 is over" in club.run().to("Uma")[-1].subject


@pytest.mark.parametrize(("start", "hours"), [("2027-03-12T12:00-05:00", 23), ("2027-11-05T12:00-04:00", 25)])
def test_a_game_keeps_its_hour_when_the_clocks_change(club, start, hours):
    club.now = moment(start)
    club.start(clock={"ends_at": "23:00", "timezone": "America/New_York"}, rules={"max_extensions": 0})
    first = club.deadline
    club.deadline_passes()
    assert (club.deadline - first) / HOUR == hours
    assert datetime.fromisoformat(club.status["deadline"]).hour == 23
    club.now = club.deadline - 2
    assert "Recorded for Day 1" in club.answer("Rudi", "vote Alf")
    club.wait(1)
    assert club.status["phase"] == "N2"


def test_a_second_worker_refuses_while_other_commands_work(winter):
    with sole_worker(winter.worker.config.database):
        with pytest.raises(Problem, match="Another worker"), pytest.MonkeyPatch.context() as patch:  # noqa: PT012
            patch.setattr("signal.signal", lambda *_: None)
            cli("--config", winter.config, "run", "--once")
        for command in (["status"], ["backup"], ["announce", "Hello"]):
            assert cli("--config", winter.config, *command).exit_code == 0
    assert "Hello" in winter.run().to("Rudi").text


def test_a_worker_told_to_stop_after_any_mail_repeats_none(club, monkeypatch):
    class Stopping(list):
        def append(self, mail):
            club.worker.stopping = True
            super().append(mail)

    def make_pass():
        club.run()
        while club.worker.stopping:
            club.worker.stopping = False
            assert len(club.run()) <= 1

    club.server.sent = Stopping()
    begin(club, SHORT)
    play(club, SHORT, make_pass)
    assert (outcome(club), repeats(club)) == (calm(SHORT, club.folder), 0)


def test_logs_hold_no_roles_orders_or_keys(club, caplog, monkeypatch):
    def faulty(command, call):
        if "Cat" in repr(command):
            raise KeyError(f"goon: {command}")
        real(command, call)

    real = handle.execute_for_player
    monkeypatch.setattr(handle, "execute_for_player", faulty)
    caplog.set_level(logging.INFO, "mailbot")
    begin(club, SHORT)
    play(club, SHORT)
    logged = "\n".join(logging.Formatter().format(record) for record in caplog.records).lower()
    assert "set aside" in logged
    secrets = {*FIVE, *FIVE.values(), *UN1.values(), "kill", "investigate", "vote", "morning", PASSWORD}
    assert [word for word in secrets if re.search(rf"\b{word.lower()}\b", logged)] == []
    assert not re.search(r"[0-9a-f]{20}", logged)
