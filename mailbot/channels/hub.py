"""What all channels share: the database, the clock, units of work, and the routing of notices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Self

from sqlite_utils import Database

from mailbot.channels.interface import Channel
from mailbot.channels.private_quotes import Told
from mailbot.errors import Problem
from mailbot.files.config import Config
from mailbot.hosting.digest import post_of
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import SHELL, WEB, Contact, Medium, thread_contact
from mailbot.model.notices import Notice, ProofsVoid, Trouble
from mailbot.model.records import Game
from mailbot.render.notices import Wording
from mailbot.render.posts import post_text
from mailbot.store import games, journal, notices, people
from mailbot.store.db import open_database, transaction
from mailbot.store.journal import Work
from mailbot.store.migrations.old_journals import has_same_news
from mailbot.store.notices import Stored

OpenChannels = Callable[["Hub"], Iterable[Channel]]


class Hub:
    def __init__(self, config: Config, clock: Callable[[], float], open_channels: OpenChannels) -> None:
        self.config, self.clock = config, clock
        self.stopping, self._just_saved = False, dict[int, Game]()
        self.behind: set[str] = set()  # the channels that this pass has not been able to read
        self._open_channels = open_channels
        self._wordings: dict[Medium, tuple[Unit, Wording]] = {}
        self._open()

    def _open(self) -> None:
        self.channels = {channel.name: channel for channel in self._open_channels(self)}
        self.private_channels = [name for name, channel in self.channels.items() if channel.is_private]

    def reconfigure(self, config: Config) -> None:
        """Close the channels, and open those of another configuration. The database must be the same."""
        for channel in self.channels.values():
            channel.close()
        self.config = config
        self._open()

    @cached_property
    def db(self) -> Database:
        return open_database(self.config.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for channel in self.channels.values():
            channel.close()
        if "db" in vars(self):
            self.db.close()

    def is_held(self, game: int) -> bool:
        """Whether the game must wait, since an order may lie unread on a broken or unconfigured channel."""
        return not people.channels_of(self.db, game) <= self.channels.keys() - self.behind

    def transaction(self, now: float) -> AbstractContextManager[None]:
        return transaction(self.db)

    def new_unit(self, work: Work) -> Unit:
        sender = Contact(work.origin, work.sender) if work.sender else None
        bot, channels = self.config.bot, self.private_channels
        saved = self._just_saved
        return Unit(self.db, work.at, bot, channels=channels, identify=self._identify, sender=sender, just_saved=saved)

    def _identify(self, contact: Contact) -> Contact:
        return self.channels[contact.channel].identify(contact)

    def wording(self, unit: Unit, medium: Medium) -> Wording:
        """A unit's notices share one `Wording`, so that the text that they have in common is worded once."""
        if medium not in self._wordings or self._wordings[medium][0] is not unit:
            self._wordings[medium] = unit, Wording(self.config.templates, unit.now, medium)
        return self._wordings[medium][1]

    def told(self, game: Game, contacts: Sequence[Contact]) -> Iterator[Told]:
        """What a person has been sent on any channel, since they may quote a mail in a message."""
        return (told for channel in self.channels.values() for told in channel.told(game, contacts))

    @contextmanager
    def unit(self, work: Work | None = None) -> Iterator[Unit]:
        """A new unit of work. It has a transaction of its own, unless the caller holds one."""
        work = work or Work("bot", self.clock())
        with nullcontext() if self.db.conn.in_transaction else self.transaction(work.at):
            yield (unit := self.new_unit(work))
            if unit.commands or unit.notices or work.mail:
                work.game = work.game or next((actor.game for actor, _, _ in unit.commands if not work.mail), None)
                work.id = journal.add(self.db, work)
                journal.add_commands(self.db, work.id, unit.commands)
            self.finish(unit, work, {})

    def finish(self, unit: Unit, work: Work, told: dict[int, Stored]) -> None:
        """Queue a unit's notices and save its games. In a replay, `told` has the notices from the first time."""
        for game, phase_id, phase in unit.resolved:
            # A post is kept as it was worded, whatever becomes of the templates.
            post = post_text(game.setup, post_of(phase), self.config.templates)
            games.set_phase(self.db, phase_id, replace(phase, post=post))
        for notice in unit.notices:
            stored = notices.stored_form(notice)
            repeats = (number for number, old in told.items() if self._is_a_repeat(unit, notice, stored, old))
            if same := next(repeats, None):
                del told[same]
                continue
            number, news = notices.add(self.db, work.id, stored), unit.amended.get(notice, notice.news)
            if news:
                for channel, item in self.queue(unit, replace(notice, news=news), number):
                    notices.add_delivery(self.db, number, channel, item)
        for number, old in told.items():
            # The replay did not repeat this notice, so it is withdrawn. Trouble is never repeated, but is still true.
            sent_by = [] if old.kind == Trouble.template else notices.deliveries(self.db, number)
            withdrawn = [self.channels[name].withdraw(item) for name, item in sent_by if name in self.channels]
            if any(withdrawn):
                notices.remove(self.db, number)
        for game in unit.games.values():
            games.save(self.db, game)
        self._just_saved = dict(unit.games)

    def queue(self, unit: Unit, notice: Notice, number: int = 0) -> list[tuple[str, int]]:
        """Hand a notice to its channel, and return the deliveries.

        A channel calls this itself for news that no game records, and that a restore does not repeat.
        """
        queued = []
        for contact in _routes(unit, notice):
            if contact.channel not in self.channels:
                raise Problem(f'A game here uses the channel "{contact.channel}". Put it back in the configuration.')
            link = "".join(channel.link_for(unit, notice, contact) for channel in self.channels.values())
            is_a_copy = notice.reply and notice.audience.heads > 1 and contact != unit.sender  # for another head
            sent = replace(notice, link=link, reply=notice.reply and not is_a_copy) if link or is_a_copy else notice
            if item := self.channels[contact.channel].queue(unit, sent, contact, number):
                queued.append((contact.channel, item))
        return queued + [(name, item) for name, own in self.channels.items() if (item := own.mirror(unit, notice))]

    def _is_a_repeat(self, unit: Unit, notice: Notice, stored: Stored, old: Stored) -> bool:
        """Whether a replayed notice reads like `old`. A dropped command may have changed facts that it never shows."""
        if not has_same_news(old, stored):
            return False
        if old == stored:
            return True
        then, wording = notices.as_it_was(notice, old), Wording(self.config.templates, unit.now)
        reads_alike = isinstance(notice.news, ProofsVoid) or wording.words(then)[:2] == wording.words(notice)[:2]
        return then.audience.contacts == notice.audience.contacts and reads_alike


def _routes(unit: Unit, notice: Notice) -> Sequence[Contact]:
    """An answer goes back by the channel that asked. Other news goes to the person's first contact.

    Each head of a hydra gets everything, the answers to the others too.
    """
    contacts, sender = notice.audience.contacts, unit.sender
    heads = contacts[: notice.audience.heads]
    if notice.audience.kind == "room":  # a later command of this unit may have moved or removed the thread
        thread = unit.game(notice.game or 0).thread
        return [thread_contact(thread.address)] if thread else []
    if isinstance(notice.news, ProofsVoid):
        return list({contact.channel: contact for contact in contacts}.values())
    if notice.reply and sender and (sender in contacts or sender.channel in (SHELL, WEB)):
        return list(dict.fromkeys([sender, *(heads if len(heads) > 1 else ())]))
    return heads
