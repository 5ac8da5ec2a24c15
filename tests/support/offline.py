"""A worker with no servers, for tests of hosting. Mail is read, worded and queued as ever, but does not travel."""

from mailbot.channels.mail.inbox.folders import Arrival
from mailbot.store import outbox
from mailbot.store.db import transaction
from mailbot.store.mails import Position
from mailbot.worker import Worker

INBOX = Position("INBOX", 1, 0, 0)


class Tray:
    """In the place of both servers."""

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


class OfflineWorker(Worker):
    def __init__(self, config, clock, tray):
        super().__init__(config, clock)
        self.tray = tray

    def _present(self):
        self.tray.unread.clear()
        return [INBOX], set()

    def _take_new_mail(self, read_at):
        self.tray.unread.sort(key=lambda mail: mail[0])
        while self.tray.unread:
            arrived, raw = self.tray.unread[0]
            arrival = Arrival(position=INBOX, arrived=arrived, raw=raw, whole=True, key="")
            self._take(arrival, min(arrived, int(read_at)))
            del self.tray.unread[0]
        return True

    def _deliver(self):
        with transaction(self.db):
            for mail in () if self.tray.blocked else outbox.ready(self.db, self.clock(), 0):
                self.tray.sent.append((mail.recipient, outbox.raw(self.db, mail)))
                outbox.record_sent(self.db, mail.id, self.clock())
