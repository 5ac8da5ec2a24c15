"""Private messages on phpBB or Discourse as a channel. It decides when to look, and hands the messages over in order.

The inbox is read at its own pace, and also just before anything happens that a message could have changed.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from mailbot.channels.forum.membership import Membership, site_of
from mailbot.channels.forum.messages.backlog import backlog_of, forum_ailments
from mailbot.channels.forum.messages.inbox import fetch, has_confirmed_the_time
from mailbot.channels.forum.messages.letters import MessageSetAside, add_letter, write_back
from mailbot.channels.forum.messages.reception import MustWait, Reception
from mailbot.channels.interface import Ailment, Arrival, Backlog, Channel, Pace, ReadAgain
from mailbot.channels.private_quotes import MOST_TOLD, Told
from mailbot.errors import BadFile, ForumTrouble, log_or_raise
from mailbot.files.plan import Plan
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.notices import Notice, ProofsVoid
from mailbot.model.records import Game
from mailbot.render.notices import Wording
from mailbot.store import bulletins, games, letters, messages, outbox, people
from mailbot.store.journal import Work
from mailbot.store.talk import PUBLIC

_WITH_NO_GAME = 900  # seconds between looks; often enough to keep a login on phpBB
_WITH_A_USER_KEY = 120  # which leaves three quarters of its requests for the topics and for sending
# An inbox on phpBB holds 50 messages, so talk goes in batches. Without a topic, the day's talk goes to everyone.
_TEAM_PACE, _PUBLIC_PACE = Pace(pause=120), Pace(pause=1800, last_hour=900)


class MessageChannel(Channel):
    name = FORUM

    def __init__(self, member: Membership) -> None:
        self.member, self.hub = member, member.hub
        self._now = 0.0  # when the pass began
        self._has_looked = False  # in this pass
        self._is_new = True  # a process's first pass always looks
        self._read_again: set[int] = set()  # the conversations that this pass has read for their edits
        self._has_the_time = False  # the forum has just moved the clock on
        self._parked: set[int] = set()  # in this pass, the messages whose games must wait for another channel
        self._conversation = 0  # of the message that is being taken
        self._next_sending = math.inf

    def identify(self, contact: Contact) -> Contact:
        return self.member.identify(contact.id)

    @contextmanager
    def starting(self, plans: Sequence[Plan]) -> Iterator[None]:
        member, prefix = self.member, f"{FORUM}:"
        names = [
            own.removeprefix(prefix) for plan in plans for _, own in plan.file.every_contact if own.startswith(prefix)
        ]
        here = [plan for plan in plans if plan.file.thread and member.login.posts_in(plan.file.thread)]
        for plan in (plan for plan in plans if plan not in here):
            if (venue := plan.file.thread) and venue.close_at_night and not venue.api_key_file:
                raise BadFile(plan.path, ["thread.close_at_night: that topic is not on the bot's forum. Remove this."])
        if names or here:
            member.board.me()
        for plan in here:
            self._check_topic(plan)
        with member.knowing(names):
            if not member.state.since:  # by the forum's clock, if that is behind
                member.note(since=int(min(self.hub.clock(), (names and member.board.own.date) or math.inf)))
            yield

    def _check_topic(self, plan: Plan) -> None:
        from mailbot.channels.forum.topic.walk import walk

        assert plan.file.thread
        try:
            with closing(site_of(self.hub, self.member, plan.file.thread)) as site:
                next(walk(site))
        except ForumTrouble as trouble:
            raise BadFile(plan.path, [f"thread: {trouble}"]) from None

    # Reading

    def look(self, now: float) -> None:
        self._now, self._has_looked, self._read_again, self._parked = now, False, set(), set()
        if not self.member.state.since and games.every(self.hub.db):  # [forum] has been added since they began
            self.member.note(since=int(now))
        if self._next_look() <= now:
            if not self._has_the_time and has_confirmed_the_time(self.member):
                self._has_the_time = True  # the pass starts again only once, even if the forum's clock is ahead
                raise ReadAgain
            self._fetch()
        self._has_the_time = False

    def _fetch(self, again: Iterable[int] = ()) -> None:
        self._has_looked, self._is_new = True, False
        fetch(self.member, self._now, sorted(again))

    def _look_every(self) -> float:
        if not outbox.running_games(self.hub.db):
            return _WITH_NO_GAME
        return float(max(self.member.login.look_every, _WITH_A_USER_KEY if self.member.state.sparing else 0))

    def _next_look(self) -> float:
        state = self.member.state
        if not state.since:
            return math.inf
        if self._is_new or state.tried > self.hub.clock() or (state.read < state.tried and not state.failing):
            return min(state.rest, self.hub.clock() + 86_400)
        return max(state.rest, state.tried + self._look_every())

    def read_until(self) -> float:
        """The inbox counts as read between looks, because `refresh` looks again before a deadline or an order."""
        state = self.member.state
        return min(state.read, self._now - 1) if state.failing or state.read < state.tried else math.inf

    def refresh(self, until: float, arrival: Arrival | None) -> bool:
        db, state = self.hub.db, self.member.state
        if not state.since or self.read_until() < self._now:
            return False
        closing_early = [] if arrival else games.in_a_hurry(db)
        due, again = self._own([*games.due_by(db, until), *closing_early]), set[int]()
        for game in due if state.engine == "Discourse" else ():  # where no list shows an edit
            timer = games.load(db, game).timer
            if timer.deadline <= until or game in closing_early:
                closes = timer.closed or (timer.deadline if timer.deadline <= until else timer.latest_entry)
                again |= messages.not_read_since(db, game, timer.opened, closes) - self._read_again
        self._read_again |= again
        is_newer = arrival and arrival.at >= state.read and not self._has_looked and self._own(self._games_of(arrival))
        if again or is_newer or (due and not self._has_looked):
            self._fetch(again)
            return True
        return False

    def _games_of(self, arrival: Arrival) -> list[int]:
        by_sender = [game for sender in arrival.senders for game in people.games_of(self.hub.db, sender)]
        return [arrival.game] if arrival.game else by_sender

    def _own(self, found: Iterable[int]) -> list[int]:
        return [game for game in found if FORUM in people.channels_of(self.hub.db, game) and not self.hub.is_held(game)]

    def oldest(self) -> Arrival | None:
        if self.read_until() < self._now:  # an older message may be among those that are still to be fetched
            return None
        for message, sender, at in messages.waiting(self.hub.db):
            contact = Contact(FORUM, sender)
            if at <= self._now and message not in self._parked:
                return Arrival(at, partial(self._take, message), (contact,))
        return None

    def _take(self, message: int) -> None:
        hub, stored = self.hub, messages.get(self.hub.db, message)
        self._conversation, sender = stored.conversation, Contact(FORUM, stored.sender)
        try:
            with hub.unit(Work(FORUM, hub.clock(), None, stored.at, sender=sender.id)) as unit:
                messages.settle(hub.db, message, *Reception(self.member, unit, stored).receive())
        except MustWait:
            self._parked.add(message)
        except Exception as error:
            log_or_raise("A message was set aside", error)
            with hub.unit() as unit:
                own = [unit.game(game) for game in people.games_of(hub.db, sender)]
                messages.settle(hub.db, message, own[0].id if own else None, "aside")
                for game in own:
                    report(unit, game, Note("message_aside", str(sender), type(error).__name__), urgent=True)
                write_back(hub, unit, None, sender, MessageSetAside())
        finally:
            self._conversation = 0

    # Sending

    def queue(self, unit: Unit, notice: Notice, to: Contact, number: int) -> int | None:
        if isinstance(notice.news, ProofsVoid):  # a new card follows, with the results so far
            letters.give_up(unit.db, notice.game, [own.id for own in notice.news.retired if own.channel == FORUM])
            letters.revive(unit.db, to.id)
            return None
        conversation = self._conversation if notice.reply and to == unit.sender else 0
        return add_letter(unit, self.hub.wording(unit, self.medium), notice, to, conversation)

    def withdraw(self, item: int) -> bool:
        return letters.withdraw(self.hub.db, item)

    def send(self) -> None:
        self._next_sending = math.inf
        if letters.unsent(self.hub.db) or bulletins.for_forums(self.hub.db):
            from mailbot.channels.forum.messages.dispatch import Dispatch  # it loads `requests`, which is slow

            self._next_sending = Dispatch(self.member).run()

    def send_unqueued(self, notices: Sequence[Notice]) -> bool:
        from mailbot.channels.forum.member.board import Draft

        told, wording = False, Wording(self.hub.config.templates, self.hub.clock(), self.medium)
        for notice in notices:
            with suppress(ForumTrouble):
                account = self.member.account(notice.audience.contacts[0].id)
                self.member.board.send(Draft(account, *wording.words(notice)[:2]))
                told = True
        return told

    def told(self, game: Game, contacts: Sequence[Contact]) -> Iterator[Told]:
        for contact in (own for own in contacts if own.channel == FORUM):
            sent = letters.sent_to(self.hub.db, contact.id, MOST_TOLD + 1)
            yield from (Told(own.topic if own.game == game.id else "", f"{own.subject}\n{own.text}") for own in sent)
            if len(sent) > MOST_TOLD and sent[-1].game == game.id:
                yield Told("", None)

    def pace(self, game: Game, room: str) -> Pace:
        return _PUBLIC_PACE if room == PUBLIC else _TEAM_PACE

    def owing(self, only: int | None = None) -> Iterable[int]:
        return [game for game in letters.games_to_tell(self.hub.db) if only in (None, game)]

    def backlog(self, game: Game) -> Backlog:
        return backlog_of(self.hub.db, game, int(self.hub.clock()))

    def ailments(self) -> Iterable[Ailment]:
        hub = self.hub
        return forum_ailments(hub.db, self.member.state, hub.clock(), hub.config.patience, self._look_every())

    def due(self) -> float:
        coming = (at for _, _, at in messages.waiting(self.hub.db) if at > self._now)
        return min(self._next_look(), self._next_sending, *coming)

    def close(self) -> None:
        self.member.close()
