"""The mail channel without its servers. Mail is read, worded and queued as ever, but does not travel."""

from contextlib import nullcontext
from dataclasses import replace

from mailbot.channels.forum.channel import ForumChannel
from mailbot.channels.mail.channel import MailChannel
from mailbot.channels.mail.inbox.folders import Arrival
from mailbot.channels.mailing_list.channel import ListChannel
from mailbot.channels.shell import ShellChannel
from mailbot.store import outbox
from mailbot.store.db import set_mark, transaction
from mailbot.store.mails import Position


class Tray:
    """Stands in for both servers."""

    imap_port = smtp_port = 1  # for the configuration; nothing connects

    def __init__(self, account, password, clock):
        self.clock, self.unread, self.sent = clock, [], []
        self.blocked = False  # no mail leaves

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def deliver(self, raw, arrived=None, folder="INBOX"):
        self.unread.append((int(arrived or self.clock()), raw))

    def channels(self, hub):
        mail = TrayMail(hub, self)
        return [ForumChannel(hub), ListChannel(hub, mail), mail, ShellChannel(hub)]


class TrayMail(MailChannel):
    def __init__(self, hub, tray):
        super().__init__(hub, hub.config.mail)
        self.tray, self.now, self.next = tray, 0, None

    def starting(self, plans):
        return nullcontext()

    def look(self, now):
        self.tray.unread.sort(key=lambda mail: mail[0])
        self.now, self.next = now, None

    def read_until(self):
        return self.now

    def oldest(self):
        if not self.tray.unread:
            set_mark(self.hub.db, "read", self.now)
            return None
        arrived, raw = self.tray.unread[0]
        if self.next is None:
            fetched = Arrival(position=Position("INBOX", 1, 0, 0), arrived=arrived, raw=raw, whole=True)
            self.next = self.intake.arrival(fetched, min(arrived, int(self.now)))
        return replace(self.next, take=self.take)

    def take(self):
        self.next.take()
        self.next = None
        del self.tray.unread[0]

    def send(self):
        with transaction(db := self.hub.db):
            for mail in () if self.tray.blocked else outbox.ready(db, self.hub.clock(), 0):
                self.tray.sent.append((mail.recipient, outbox.raw(db, mail)))
                outbox.record_sent(db, mail.id, self.hub.clock())
