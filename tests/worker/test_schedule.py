"""`mailbot run`, and what wakes it. Polling is set to an hour, so that only the thing under test can."""

import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from datetime import datetime, timedelta

import apscheduler.schedulers.base
import pytest

from mailbot.channels.mail.inbox.folders import Inbox
from mailbot.channels.mail.inbox.idle import Watch
from mailbot.channels.shell import type_commands
from mailbot.errors import MailboxTrouble, Problem
from mailbot.worker import Worker, schedule
from tests.support.club import Club, address
from tests.support.dovecot import SPAM, dovecot, tls_club  # noqa: F401
from tests.support.servers import smtp_server

pytestmark = pytest.mark.servers


def eventually(condition):
    """The limit is only there to end a test that has failed."""
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


@contextmanager
def running(club, monkeypatch, without_idle=3600):
    club.configure(poll="1h")
    monkeypatch.setattr("mailbot.channels.mail.channel._POLL_WITHOUT_IDLE", without_idle)
    worker = Worker(club.worker.config, lambda: club.now)

    def work():
        with worker:
            schedule.keep_going(worker)

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        worker.stopping = True
        thread.join()


def answered(club, name, text, **options):
    before = len(club.server.sent)
    club.deliver(name, text, **options)
    return eventually(lambda: text in club.since(before).to(name).text)


@pytest.mark.parametrize(("server", "spam"), [("club", "Junk"), ("tls_club", SPAM)])
def test_idle_wakes_the_worker_for_either_folder(request, monkeypatch, server, spam):
    club = request.getfixturevalue(server)
    club.deliver("a@example.net", "buy now", folder=spam)
    club.start()
    with running(club, monkeypatch):
        for name in ("Alf", "Nora", "Uma"):
            assert answered(club, "Rudi", f"spy {name}")
            assert answered(club, "Sonia", f"watch {name}", folder=spam)


def test_without_idle_it_polls(winter, monkeypatch):
    monkeypatch.setattr(Inbox, "offers_idle", False)
    with running(winter, monkeypatch, without_idle=0.1):
        assert answered(winter, "Rudi", "spy Alf")
        assert answered(winter, "Rudi", "spy Uma")


def test_it_wakes_to_retry(tmp_path, monkeypatch):
    with Club(tmp_path, smtp_server()) as club:
        club.start()
        refusals = ["451 Later"] * 3
        club.server.refuse = lambda to: refusals.pop() if refusals and to == address("Rudi") else None
        with running(club, monkeypatch):
            assert answered(club, "Rudi", "spy Alf")


def test_a_command_at_the_desk_wakes_it(winter, monkeypatch):
    with running(winter, monkeypatch):
        assert answered(winter, "Rudi", "spy Alf")
        with winter.worker.step() as unit:
            type_commands(unit, unit.game(1), "tell Uma: Wake up.")
        assert eventually(lambda: "Wake up." in winter.since().to("Uma").text)


def test_it_does_not_oversleep_when_the_wall_clock_jumps_back(winter, monkeypatch):
    class Jumping(datetime):
        back = timedelta()

        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) - cls.back

    monkeypatch.setattr(Inbox, "offers_idle", False)
    for module in (schedule, apscheduler.schedulers.base):
        monkeypatch.setattr(module, "datetime", Jumping)
    with running(winter, monkeypatch, without_idle=0.1):
        assert answered(winter, "Rudi", "spy Alf")
        Jumping.back = timedelta(hours=5)
        for name in ("Uma", "Nora"):
            assert answered(winter, "Rudi", f"spy {name}")


def test_nor_when_it_jumps_while_the_wait_is_worked_out(winter, monkeypatch):
    far = datetime.now().astimezone() + timedelta(hours=5)
    monkeypatch.setattr(schedule._Jobs, "get_next_run_time", lambda self: far)
    monkeypatch.setattr(Inbox, "offers_idle", False)
    with running(winter, monkeypatch, without_idle=0.1):
        for name in ("Uma", "Nora"):
            assert answered(winter, "Rudi", f"spy {name}")


def test_it_outlives_a_server_that_fails_but_not_a_problem_that_will_not_pass(winter, monkeypatch):
    errors = [Problem("There is no password."), MailboxTrouble("Not now.")]

    def run_pass(retry):
        raise errors.pop()

    monkeypatch.setattr(schedule, "_FIRST_BACK_OFF", 0.01)
    monkeypatch.setattr(winter.worker, "run_pass", run_pass)
    with pytest.raises(Problem, match="no password"):
        schedule.keep_going(winter.worker)


def test_idle_is_renewed_and_outlives_a_lost_connection(club, monkeypatch):
    woken = threading.Event()
    with closing(Watch(club.worker.config.mail, woken.set, renew=0.05)) as watch:
        watch.follow(["INBOX"])
        listener, rounds = watch._listeners["INBOX"], []
        once = listener._idle_once
        monkeypatch.setattr(listener, "_idle_once", lambda connection: (rounds.append(connection), once(connection)))
        assert eventually(lambda: len(rounds) > 2)
        watch.renew = 3600
        (first := rounds[-1]).shutdown(socket.SHUT_RDWR)
        assert eventually(lambda: rounds[-1] is not first and watch.listening)
        woken.clear()
        club.deliver("Rudi", "spy Alf")
        assert woken.wait(60)
    assert eventually(lambda: not listener.is_alive())


@contextmanager
def mailbot_run(club):
    with subprocess.Popen([sys.executable, "-m", "mailbot", "run"], cwd=club.folder, stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def ends_cleanly(process):
    process.send_signal(signal.SIGTERM)
    try:
        log = process.communicate(timeout=10)[1]
    except subprocess.TimeoutExpired:  # Python misses a signal that comes just as it begins to wait, until it wakes
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=60)[1]
    return process.returncode == 0 and b"Traceback" not in log


def test_sigterm_ends_run(club):
    club.now = time.time()
    club.start()
    with mailbot_run(club) as process:
        assert answered(club, "Rudi", "spy Alf")
        assert ends_cleanly(process)


def test_sigterm_does_not_wait_for_a_silent_server(winter):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        winter.configure(imap=f"imap://127.0.0.1:{silent.getsockname()[1]}", timeout="1h")
        with mailbot_run(winter) as process, silent.accept()[0]:
            assert ends_cleanly(process)
