"""What a game tells its thread: the vote count as anyone may know it, without secret weights or secret bans."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlite_utils import Database

from engine.day import count, votes_cast
from engine.orders import NOBODY, Book
from engine.setup import Setup
from engine.state import State
from mailbot.hosting.unit import Unit
from mailbot.hosting.views import table_of
from mailbot.model.contacts import thread_contact
from mailbot.model.notices import About, Audience, Bulletin, Notice
from mailbot.model.readings import PostRef, Uncounted
from mailbot.model.records import Game
from mailbot.model.views import Count, Outlook
from mailbot.store import games


def count_of(
    db: Database, game: Game, state: State, book: Book, marks: Mapping[str, PostRef], uncounted: Iterable[Uncounted]
) -> Count | None:
    """The public vote count of the open phase or an earlier one. None if that is not a day with a vote."""
    if not state.seats or not state.phase.is_day or game.setup.rules.lynch == "none":
        return None
    wagons = {event.target: list(event.names) for event in count(state, book.now)}
    voters = [voter for own in wagons.values() for voter in own]
    barred = _known_to_be_barred(db, game, state) if state.bans else []
    playing = list(map(state.name, state.in_play))
    idle = [name for name in playing if name not in (*voters, *barred)]
    posted = {voter: marks[voter] for voter in voters if voter in marks}
    return Count(wagons, idle, posted, barred, bool(game.thread), tuple(u for u in uncounted if u.name in playing))


def vote_of(state: State, book: Book, seat: int | None) -> str | None:
    """The name that a seat votes for, which may be "nobody". None if the seat has no vote."""
    cast = votes_cast(book.now)
    return state.name(cast[seat]) or NOBODY if seat in cast else None


def outlook_of(db: Database, game: Game) -> Outlook:
    state = game.state
    votes = count_of(db, game, state, game.book, game.marks, game.uncounted.values()) if game.running else None
    replaced = [(name, state.name(seat)) for name, seat in state.former.items() if seat in state.in_play]
    disputed = bool(game.timer.disputed and votes and votes.doomed)
    return Outlook(table_of(game), votes, game.setup.rules.hammer, replaced, disputed)


def _known_to_be_barred(db: Database, game: Game, state: State) -> list[str]:
    told = announced_bans(db, game, state)
    return [state.name(seat) for seat in state.in_play if seat in told and state.banned(seat, "vote")]


def announced_bans(db: Database, game: Game, state: State) -> dict[int | None, str]:
    """The seats that last night's post shows to have no vote, each with its word for that, such as "imprisoned"."""
    nights = [p for p in games.history(db, game) if p.state.phase.is_night and p.state.turn < state.turn]
    shown = [event for night in nights[-1:] for event in night.events if event.kind == "shown"]
    seats = state.former | state.seat_of  # the night's news may name a player who has been replaced since
    return {seats.get(event.target): event.text for event in shown if _always_bans_voting(game.known_to(), event.text)}


def _always_bans_voting(setup: Setup, announced: str) -> bool:
    """Whether, by the public rules, every ability that announces this word also takes its target's vote away."""
    causes = [own.effects for own in setup.abilities.values() if any(e["announce"] == announced for e in own.effects)]
    return bool(causes) and all(any("vote" in e["bans"] and not (e.if_ or e.on) for e in own) for own in causes)


def publish(unit: Unit, game: Game, about: About, **news: Any) -> None:
    """Tell the game's thread, if it has one. Every bulletin is made here, from public facts alone."""
    if game.thread:
        outlook = outlook_of(unit.db, game)
        audience = Audience("room", (thread_contact(game.thread.address),), game.clock.timezone)
        unit.notices.append(Notice(audience, Bulletin(about, outlook, **news), game.id, outlook.table, game.known_to()))
