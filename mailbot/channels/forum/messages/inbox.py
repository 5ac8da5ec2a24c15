"""Fetch the member's new messages into the database, and tell the hosts if that fails."""

import logging
import math
import time
from collections.abc import Collection, Sequence
from contextlib import suppress

from mailbot.channels import outages
from mailbot.channels.clock import Timekeeper
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.letters import MessagesLost
from mailbot.errors import ForumTrouble, log_or_raise
from mailbot.hosting.handle import report
from mailbot.hosting.unit import host_notices, notice_for
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.store import games, letters, messages, outbox
from mailbot.store.db import mark, sync
from mailbot.store.letters import UNCOLLECTED
from mailbot.store.messages import Incoming, Progress

log = logging.getLogger(__name__)
_LONGEST_LOOK = 60  # seconds; the next pass goes on


class Shelf:
    def __init__(self, member: Membership) -> None:
        self.hub, self.site, self._began = member.hub, member.login.site, time.monotonic()
        self.since, self.read = member.state.since, member.state.read

    def keep(self, found: Sequence[Incoming], progress: Progress | None = None) -> None:
        with self.hub.transaction(now := self.hub.clock()):
            for message in found:
                messages.add(self.hub.db, self.site, message, int(now), self.since)
            if progress:
                messages.note_progress(self.hub.db, self.site, progress)

    def old(self) -> Collection[int]:
        return messages.old(self.hub.db, self.site)

    def progress(self, conversation: int) -> Progress:
        return messages.progress(self.hub.db, self.site, conversation)

    def flush(self) -> None:
        sync(self.hub.db)

    def is_time_up(self) -> bool:
        return self.hub.stopping or time.monotonic() - self._began > _LONGEST_LOOK


def fetch(member: Membership, now: float, again: Collection[int] = ()) -> None:
    """Make one look. It was complete if the forum's `read` has reached `now`."""
    hub = member.hub
    member.note(tried=int(now))
    try:
        _ask_again_after_a_restore(member)
        is_complete = member.board.fetch(Shelf(member), again)
        _watch_the_outbox(member)
    except ForumTrouble as error:
        trouble = error
    except Exception as error:  # a fault here holds up no game on another channel
        log_or_raise("The forum's messages could not be read", error)
        trouble = ForumTrouble(f"I could not handle one of the forum's answers ({type(error).__name__}).")
    else:
        if member.state.failing:  # whatever stopped the reading may have stopped the sending too
            member.note(retry=0)
        read = int(now) if is_complete else member.state.read
        member.note(failing=0, trouble="", read=read, sparing=member.board.is_rationed)
        outages.end(hub.db, "forum")
        return
    log.warning("%s", trouble)
    rest = math.ceil(hub.clock() + trouble.wait) if trouble.wait else 0
    member.note(failing=member.state.failing or int(now), trouble=str(trouble), rest=rest)
    outages.begin(hub, "forum", str(trouble), FORUM, will_last=not trouble.passing)


def has_confirmed_the_time(member: Membership) -> bool:
    """After the machine's clock has jumped, go by the forum's. Return whether that has moved the time on."""
    if not (isinstance(clock := member.hub.clock, Timekeeper) and clock.doubted) or member.state.failing:
        return False
    with suppress(ForumTrouble):
        member.board.own.get(member.login.url)
        return clock.witness(member.board.own.date)
    return False


def _ask_again_after_a_restore(member: Membership) -> None:
    """After a restore without the old database, ask for the messages again. Each clock waits until that is sent."""
    hub, state = member.hub, member.state
    if (restored := mark(hub.db, "keys_lost") or 0) <= max(state.restored, state.since):
        return
    news, are_gone = MessagesLost(state.read or state.since), member.board.empties_the_inbox
    with hub.unit() as unit:
        for game in map(unit.game, outbox.running_games(hub.db) if are_gone else ()):
            notices = [notice_for(game, game.person(name), news) for name in game.players]
            for notice in (*notices, *host_notices(game, news, public=game.playing_host is None)):
                if any(contact.channel == FORUM for contact in notice.audience.contacts):
                    hub.queue(unit, notice)
        member.note(restored=restored)


def _watch_the_outbox(member: Membership) -> None:
    """Tell the host of a card or a result that has not reached its reader's inbox. The forum reported it as sent."""
    hub, now, due = member.hub, member.hub.clock(), []
    for letter in letters.watched(hub.db):
        if letter.watch == UNCOLLECTED or (letter.sent or 0) + letter.watch <= now:
            game = games.load(hub.db, letter.game or 0)
            reader = game.person_at(Contact(FORUM, letter.recipient))
            if game.running and reader and reader.name in game.players:
                due.append((letter, reader.name))
            else:
                letters.update(hub.db, [letter], watch=0)
    found = member.board.uncollected({letter.number for letter, _ in due}) if due else {}
    for letter, name in due:
        if letter.number in found and (letter.watch != UNCOLLECTED or not found[letter.number]):
            with hub.unit() as unit:
                letters.update(hub.db, [letter], watch=UNCOLLECTED if found[letter.number] else 0)
                if found[letter.number]:
                    note = Note("member_uncollected", name, names=(letter.recipient,), public=True)
                    report(unit, unit.game(letter.game or 0), note, urgent=True)
