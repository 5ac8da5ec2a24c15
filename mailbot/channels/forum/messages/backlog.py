"""Undelivered messages: what a game's clock must wait for, and what `health` reports."""

from collections.abc import Iterator

from sqlite_utils import Database

from mailbot.channels.interface import Ailment, Backlog
from mailbot.channels.limits import are_too_many
from mailbot.channels.outages import Outage, is_told
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.records import Awaited, Game
from mailbot.store import games, letters
from mailbot.store.members import Forum
from mailbot.store.outbox import Tells


def backlog_of(db: Database, game: Game, now: int) -> Backlog:
    playing = map(game.person, game.players if game.running else ())
    owners = {own.id: person.name for person in playing for own in person.contacts if own.channel == FORUM}
    unsent = [letter for letter in letters.unsent(db, game.id) if letter.tells and letter.recipient in owners]
    refused = [letter for letter in unsent if letter.blamed and letter.queued >= game.timer.opened]
    unreached = frozenset(owners[letter.recipient] for letter in refused)
    holding = [letter for letter in unsent if not letter.blamed] + (refused if are_too_many(game, unreached) else [])
    news: Awaited = "opening" if any(letter.tells == Tells.OPENING for letter in holding) else "deadline"
    return Backlog(news if holding else None, max(letters.last_told(db, game.id) or now, game.timer.opened), unreached)


def forum_ailments(db: Database, state: Forum, now: float, patience: float, look_every: float) -> Iterator[Ailment]:
    def minutes(since: float) -> int:
        return int(max(0, now - since)) // 60

    def is_serious(kind: Outage, since: int) -> bool:
        return bool(since and (now - since > patience or is_told(db, kind)))

    if is_serious("forum", state.failing):
        yield Ailment("messages_unread", minutes(state.failing), cause=state.trouble)
    elif now - (last := state.read or state.since) > max(patience, 3 * look_every):
        yield Ailment("messages_unread", minutes(last) if last else None)
    unsent = letters.unsent(db)
    oldest = min((letter.queued for letter in unsent if not letter.error), default=now)
    if unsent and is_serious("messages", state.unsendable):
        yield Ailment("messages_unsent", minutes(state.unsendable), cause=state.send_trouble)
    elif now - max(oldest, state.sent) > patience and not state.failing:
        yield Ailment("messages_unsent", minutes(oldest))
    troubled = [("member_unreached" if letter.blamed else "member_waits", letter) for letter in unsent if letter.error]
    troubled += [("member_uncollected", own) for own in letters.watched(db) if own.watch == letters.UNCOLLECTED]
    found: dict[tuple[str, int, str], Ailment] = {}
    for kind, letter in troubled:
        game = games.load(db, letter.game) if letter.game else None
        reader = game and game.anyone_at(Contact(FORUM, letter.recipient))
        # Other letters would show a host who plays that this member has a secret chat or result.
        is_wanted = game and reader and not reader.muted and reader.name not in game.state.former
        if game and reader and is_wanted and (letter.tells or not game.host_plays):
            found[kind, game.id, reader.name] = Ailment(kind, name=game.name, cause=letter.error, who=reader.name)
    yield from found.values()
