"""The web as a channel. It hands over what the site has stored, and keeps notices for the pages to show."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from mailbot.channels.clock import Timekeeper
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Ailment, Arrival, Channel, ReadAgain
from mailbot.channels.private_quotes import MOST_TOLD, Told
from mailbot.channels.web.doorway import LEAST_OUTAGE, Doorway
from mailbot.channels.web.notices import SAID, SubmissionsLost, link_for, shelve, tend_links
from mailbot.channels.web.reception import receive
from mailbot.errors import log_or_raise
from mailbot.files.config import WebSite
from mailbot.hosting.commands.site import SiteWasDown
from mailbot.hosting.creation import past_results
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit, host_notices, notice_for
from mailbot.hosting.views import card_in
from mailbot.model.commands import Actor
from mailbot.model.contacts import ON_A_PAGE, WEB, Contact, is_web_only, new_web_contact
from mailbot.model.notes import Note
from mailbot.model.notices import FromHost, Notice, RoleCard
from mailbot.model.records import Game
from mailbot.render.notices import Wording
from mailbot.store import journal, links, shelf, submissions, talk
from mailbot.store.db import mark, set_mark
from mailbot.store.journal import Work
from mailbot.store.shelf import Reader
from mailbot.store.submissions import Waiting

SERVED = "web:served"  # the mark of when the site was last known to be up
_RESTORED = "web:restored"  # the mark of the last restore of which the players have been told
ASIDE = "aside"  # the fate of a submission that ran into a bug


class WebChannel(Channel):
    name, medium = WEB, ON_A_PAGE

    def __init__(self, hub: Hub, site: WebSite, doorway: Doorway | None) -> None:
        self.hub, self.site, self.doorway = hub, site, doorway or Doorway(hub.clock)
        self._waiting: list[Waiting] = []  # in this pass

    def identify(self, contact: Contact) -> Contact:
        """Make a new contact. What follows "web:" is only a label, so that nobody can name another's contact."""
        return new_web_contact()

    # What has arrived

    def look(self, now: float) -> None:
        hub, clock = self.hub, self.hub.clock
        # No server could confirm a jump of the clock. Believing it is safe, since it also counts as an outage.
        if isinstance(clock, Timekeeper) and hub.private_channels == [WEB] and clock.witness(clock() + clock.doubted):
            raise ReadAgain
        self.doorway.wait_for_arrivals(now)
        self._mend_outages(now)
        latest = clock() + 1  # anything later was stored before the clock jumped back
        found = (own for own in submissions.waiting(hub.db) if own.at <= now or own.at > latest)
        self._waiting = [replace(own, at=min(own.at, int(now))) for own in found]

    def _mend_outages(self, now: float) -> None:
        """A mailbox keeps what arrives while the bot is down. The site cannot, so its players get more time."""
        db, doorway = self.hub.db, self.doorway
        restored = mark(db, "keys_lost")
        is_restored = restored != mark(db, _RESTORED)
        if is_restored or (doorway.is_open and doorway.was_down()):
            since = int(journal.latest_time(db))
            with self.hub.unit() as unit:
                for game in map(unit.game, links.in_use(db)):
                    self._after_an_outage(unit, game, int(now), lost_since=since if is_restored else 0)
                set_mark(db, _RESTORED, restored)
            doorway.forget_outage()
        if doorway.is_open and abs(now - (mark(db, SERVED) or 0)) >= LEAST_OUTAGE / 4:
            set_mark(db, SERVED, now)

    def _after_an_outage(self, unit: Unit, game: Game, now: int, *, lost_since: int) -> None:
        linked = links.with_a_link(unit.db, game.id, "seat")
        people = [person for person in game.listeners if not linked.isdisjoint(person.contacts)]
        if lost_since:
            news = SubmissionsLost(lost_since)
            for notice in (*(notice_for(game, own, news) for own in people), *host_notices(game, news, public=True)):
                self.hub.queue(unit, notice)
        else:
            people = [person for person in game.people if is_web_only(person.contacts)]
        if game.running and (names := tuple(person.name for person in people if person.name in game.players)):
            handle(unit, Actor("bot", game.id), SiteWasDown(names), now)

    def oldest(self) -> Arrival | None:
        for own in self._waiting:
            if not self.hub.is_held(own.sender.game):
                return Arrival(own.at, partial(self._take, own), (own.sender.contact,))
        return None

    def _take(self, waiting: Waiting) -> None:
        hub, sender = self.hub, waiting.sender
        try:
            with hub.unit(Work(WEB, hub.clock(), sender.game, waiting.at, sender=sender.kind)) as unit:
                fate = receive(hub, unit, waiting, submissions.get(hub.db, waiting.id))
                submissions.settle(hub.db, waiting.id, fate)
        except Exception as error:
            log_or_raise("A message from the site was set aside", error)
            with hub.unit() as unit:
                submissions.settle(hub.db, waiting.id, ASIDE)
                game = unit.game(sender.game)
                name = person.name if (person := game.anyone_at(sender.contact)) else "a newcomer"
                report(unit, game, Note("message_aside", name, type(error).__name__), urgent=True)
        self._waiting.remove(waiting)
        self.doorway.note_progress()

    # Showing

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> None:
        """Do nothing. `mirror` stores every notice for its reader's page, whichever channel sends it."""

    def send(self) -> None:
        self.doorway.note_progress()  # a form may wait for the phase that it has ended

    def link_for(self, unit: Unit, notice: Notice, to: Contact) -> str:
        return link_for(unit, self.site, notice, to)

    def mirror(self, unit: Unit, notice: Notice) -> int | None:
        tend_links(self.hub, unit, notice)
        return shelve(unit, self.hub.wording(unit, self.medium), notice)

    def withdraw(self, item: int) -> bool:
        """Take a notice off its page. It counts as sent, since it may have been read already."""
        shelf.remove(self.hub.db, item)
        return False

    def told(self, game: Game, contacts: Sequence[Contact]) -> Iterator[Told]:
        """What a player's page shows in private: the card, the results, the chats and the notices."""
        db, person = self.hub.db, next(filter(None, map(game.person_at, contacts)), None)
        if person is None:
            return
        for answers in (False, True):
            shown = shelf.latest(db, Reader(game.id, person.name), MOST_TOLD, answers=answers)
            yield from (Told("", own.text) for own in shown if own.kind not in (SAID, FromHost.template))
        if (seat := game.state.seat_of.get(person.name)) is not None:
            unit = Unit(db, self.hub.clock())
            card = RoleCard(card_in(game, seat), "", past_results(unit, game, person), [])
            yield Told("", Wording(self.hub.config.templates, unit.now).words(notice_for(game, person, card))[1])
            said = talk.past_team_talk(db, game, person.history_from)
            yield from (Told("team", own.text) for own in said if person.name in own.hearers)

    def ailments(self) -> Iterator[Ailment]:
        now = self.hub.clock()
        for own in submissions.waiting(self.hub.db)[:1]:
            if now - own.at > self.hub.config.patience:
                yield Ailment("submissions", int(now - own.at) // 60)

    def due(self) -> float:
        return (mark(self.hub.db, SERVED) or 0) + LEAST_OUTAGE / 2 if self.doorway.is_open else math.inf

    def listen(self, wake: Callable[[], None]) -> float:
        self.doorway.wake = wake
        return math.inf
