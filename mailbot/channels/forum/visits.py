"""One visit to a game's forum, and what the host is told if it fails."""

import logging
import math

from mailbot.channels.forum.accounts import edits_in
from mailbot.channels.forum.looks import Look
from mailbot.channels.forum.schedule import needed_until
from mailbot.channels.hub import Hub
from mailbot.channels.outages import LASTING
from mailbot.errors import ForumTrouble, log_or_raise
from mailbot.hosting.handle import report
from mailbot.model.notes import Note
from mailbot.model.records import Game
from mailbot.store import threads
from mailbot.store.threads import Topic

log = logging.getLogger(__name__)
_STALE = (
    "Its pages are {minutes} minutes behind my clock. Either a cache keeps them, which the forum's admin can switch "
    "off for mailbot, or the forum's clock or mine is wrong."
)


def visit(hub: Hub, game: Game, topic: Topic, now: float, found: int, *, check: bool) -> None:
    """Store a topic's new posts; with `check`, read the whole day again. An undated post gets the time `found`."""
    look, trouble = Look(hub.db, game, topic, found), None
    topic.tried = int(now)
    if check:
        with hub.unit():
            look.begin_check(int(now))
            threads.save(hub.db, topic)
    was_checking = bool(topic.checking)
    try:
        for page in look.pages(hub.clock, hub.config.database):
            with hub.unit() as unit:
                for note, urgent in look.keep(page, hub.clock()):
                    report(unit, unit.game(game.id), note, urgent=urgent)
                threads.save(hub.db, topic)
            if hub.stopping:
                break
        trouble = _staleness(game, topic, now, hub.config.patience)
    except ForumTrouble as error:
        log.warning("%s: %s", game.name, error)
        trouble = error
    except Exception as error:  # a fault in one game holds up no other
        log_or_raise(f"The forum of game {game.id} could not be read", error)
        stored = threads.topic(hub.db, game.id, topic.url)
        topic.trail, topic.doubt = stored.trail, stored.doubt
        trouble = ForumTrouble(f"I could not handle one of its pages ({type(error).__name__}).")
    if trouble is None:
        topic.failing, topic.trouble, topic.told = 0, "", False
    else:
        topic.failing, topic.trouble = topic.failing or int(hub.clock()), str(trouble)
        topic.rest = math.ceil(hub.clock() + trouble.wait) if trouble.wait else topic.rest
    with hub.unit() as unit:
        lasts = max(now, topic.rest) - topic.failing >= LASTING * hub.config.patience
        if trouble and not topic.told and (lasts or not trouble.passing):
            topic.told = True
            report(unit, unit.game(game.id), Note("thread_unread", text=topic.trouble), urgent=True)
        edits = edits_in(hub.db, game, topic) if was_checking and not topic.checking else ()
        for edit in edits:
            if edit.deleted:  # if the day is about to end, the digest or a dispute will tell of it
                note = Note("vote_deleted", edit.name, edit.mark.place)
                report(unit, unit.game(game.id), note, urgent=needed_until(game) > now)
        threads.save(hub.db, topic)


def _staleness(game: Game, topic: Topic, now: float, patience: int) -> ForumTrouble | None:
    """A cached page may lack a vote, so the day waits for a newer one. Report it as trouble if that lasts."""
    needed = needed_until(game)
    is_behind = not topic.unfinished and (topic.read < needed or topic.checking)
    if not is_behind or not game.state.phase.is_day or now - needed < patience:
        return None
    return ForumTrouble(_STALE.format(minutes=int(now - min(topic.read, needed)) // 60), passing=True)
