"""A real GNU Mailman 3 on loopback, with one list, which puts its own address in every From."""

import os
import shutil
import signal
import smtplib
import socket
import subprocess
import time
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support.lists import LIST

PROGRAM = shutil.which(os.environ.get("MAILMAN", "mailman"))
_RUNNERS = ("lmtp", "in", "pipeline", "out")
_SETTINGS = """
[mailman]
layout: test
[paths.test]
var_dir: {home}
[mta]
incoming: mailman.mta.null.NullMTA
lmtp_port: {lmtp}
smtp_host: 127.0.0.1
smtp_port: {smtp}
"""
# In one process, since each would take seconds to start. A runner's pass takes what lies in its queue.
_SERVER = """
import asyncio, time
from zope.component import getUtility
from mailman.app.lifecycle import create_list
from mailman.config import config
from mailman.interfaces import domain, mailinglist, usermanager
from mailman.utilities.modules import find_name

def serve():
    getUtility(domain.IDomainManager).add({address!r}.partition("@")[2])
    game = create_list({address!r})
    game.send_welcome_message = game.digests_enabled = False
    game.dmarc_mitigate_unconditionally = True
    game.dmarc_mitigate_action = mailinglist.DMARCMitigateAction.munge_from
    for member in {members!r}:
        game.subscribe(getUtility(usermanager.IUserManager).create_address(member))
    config.db.commit()
    lmtp, *runners = (find_name(getattr(config, "runner." + name)["class"])(name) for name in {runners!r})
    lmtp.lmtp.start()
    while True:
        for runner in runners:
            runner._one_iteration()
        time.sleep(0.01)
"""


def wait_until(done, what):
    end = time.monotonic() + 120
    while not done():
        assert time.monotonic() < end, what
        time.sleep(0.02)


def _listens(port, process):
    assert process.poll() is None, "Mailman has stopped"
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _submit(port, sender, raw):
    with smtplib.LMTP("127.0.0.1", port, "localhost") as lmtp:
        lmtp.sendmail(sender, [LIST], raw)


@contextmanager
def running_list(home, smtp_port, members):
    """Gives a function that hands it a sender's mail. It sends its copies to `smtp_port`."""
    if not PROGRAM:
        missing = "Mailman 3 is missing: `pip install mailman` elsewhere, and name its command in $MAILMAN"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home.mkdir()
    (home / "mailman.cfg").write_text(_SETTINGS.format(home=home, lmtp=port, smtp=smtp_port))
    (home / "one_list.py").write_text(_SERVER.format(address=LIST, members=members, runners=_RUNNERS))
    command = [PROGRAM, "-C", "mailman.cfg", "--run-as-root", "shell", "--run", "one_list.serve"]
    with subprocess.Popen(command, cwd=home, env=os.environ | {"PYTHONPATH": "."}, start_new_session=True) as process:
        try:
            wait_until(lambda: _listens(port, process), "Mailman did not start")
            yield partial(_submit, port)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
