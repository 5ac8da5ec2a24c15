"""Kill the worker at its commits, fetches, sends and copies."""

import random
import smtplib
import sqlite3
from collections import Counter
from contextlib import contextmanager
from functools import partial

import pytest
from imapclient import IMAPClient

from mailbot.channels.forum.topic.web import Site
from mailbot.store import backups
from mailbot.worker import Worker
from tests.support.club import BOT

WRITES = ("INSERT", "UPDATE", "DELETE")


class Crash(BaseException):
    pass


class Saboteur:
    """Stands between the worker and its libraries, and kills it at a share of the points that it has not yet passed."""

    def __init__(self, club, share, seed):
        self.club, self.share, self.random = club, share, random.Random(seed)
        self.crashes, self.passed, self.dead = Counter(), set(), False
        self.watcher = sqlite3.connect(club.worker.config.database)
        self.synced = set()

    def point(self, kind, detail=""):
        if self.dead:  # whatever would tidy up after an exception has no such luck after a kill
            raise Crash
        # A mail to itself is no progress, since each new start may send another.
        progress = f"""SELECT count(*), total(pending), (SELECT count(sent) FROM outbox WHERE recipient != '{BOT}')
            FROM journal LEFT JOIN mails ON mails.id = mail WHERE mails.sender IS NOT '{BOT}'"""
        place = (kind, detail, self.club.now, self.watcher.execute(progress).fetchone())
        if place not in self.passed:
            self.passed.add(place)
            if self.random.random() < self.share:
                self.crashes[kind] += 1
                self.dead = True
                raise Crash

    def around(self, effect, call, detail=""):
        if effect != "fetch":
            self.point(f"before {effect}", detail)
        result = call()
        self.point(f"after {effect}", detail)
        return result

    @contextmanager
    def at_work(self):
        outer, send, fetch, place = self, smtplib.SMTP.sendmail, IMAPClient.fetch, backups.put_in_place

        request = Site.request

        class Connection(sqlite3.Connection):
            def execute(self, sql, *values):
                call = partial(super().execute, sql, *values)
                if sql != "COMMIT" and (self.in_transaction or not sql.startswith(WRITES)):
                    return call()
                if not super().execute("PRAGMA database_list").fetchone()[2]:  # in memory, for a replay
                    return call()
                result = outer.around("commit", call, sql)
                if super().execute("PRAGMA synchronous").fetchone()[0] >= 2:
                    outer.synced = {bytes(raw) for (raw,) in super().execute("SELECT raw FROM outbox")}
                return result

        def sendmail(client, sender, recipients, raw):
            assert raw in self.synced or recipients == [BOT], "a mail left before its cause was on the disk"
            return self.around("send", lambda: send(client, sender, recipients, raw))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))
            patch.setattr(smtplib.SMTP, "sendmail", sendmail)
            patch.setattr(IMAPClient, "fetch", lambda *args: self.around("fetch", partial(fetch, *args), str(args[2])))
            patch.setattr(backups, "put_in_place", lambda *args: self.around("copy", partial(place, *args)))
            patch.setattr(Site, "request", lambda *args: self.around(args[1], partial(request, *args), args[2]))
            yield

    def make_pass(self):
        while True:
            self.dead, self.synced = False, set()
            try:
                with self.at_work(), Worker(self.club.worker.config, lambda: self.club.now) as worker:
                    return worker.run_pass()
            except Crash:
                continue
