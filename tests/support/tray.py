"""The mail channel without its servers. Mail is read, worded and queued as ever, but does not travel."""

from mailbot.channels.forum.channel import TopicChannel
from mailbot.channels.mail.channel import MailChannel
from mailbot.channels.mail.inbox.folders import FetchedMail
from mailbot.channels.mail.intake import Intake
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
        return [TopicChannel(hub), ListChannel(hub, mail), mail, ShellChannel(hub)]


class TrayIntake(Intake):
    tray = None

    def note_the_present(self):
        pass

    def new_mail(self, now):
        unread = self.tray.unread
        unread.sort(key=lambda mail: mail[0])
        while unread:
            arrived, raw = unread[0]
            fetched = FetchedMail(position=Position("INBOX", 1, 0, 0), arrived=arrived, raw=raw, whole=True)
            yield self.arrival(fetched, min(arrived, int(now)))
            del unread[0]
        set_mark(self.hub.db, "read", now)


class TrayMail(MailChannel):
    def __init__(self, hub, tray):
        super().__init__(hub, hub.config.mail, TrayIntake)
        self.tray = self.intake.tray = tray

    def send(self):
        with transaction(db := self.hub.db):
            for mail in () if self.tray.blocked else outbox.ready(db, self.hub.clock(), 0):
                self.tray.sent.append((mail.recipient, outbox.raw(db, mail)))
                outbox.record_sent(db, mail.id, self.hub.clock())
