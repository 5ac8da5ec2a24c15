"""What a host can do to a game between two deadlines."""

from dataclasses import replace

from engine import goals
from engine.book import sift, under_the_hammer
from engine.chance import Chance
from engine.events import Event, heard_in_play
from engine.night.actions import open_board
from engine.night.aftermath import Deaths, conclude, reseat
from engine.orders import NOBODY, Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import State


def modkill(setup: Setup, state: State, book: Book, player: str, chance: Chance | None = None) -> Outcome:
    chance, death = chance or Chance(0), Deaths({seat_in_play(state, player): ("modkill",)}, secret=True)
    after, events = conclude(open_board(setup, state, {}, chance), death, midway=True)
    return judged_anew(setup, state, book, sifted(setup, after, book, heard_in_play(events, after.in_play)), chance)


def lynch(state: State, book: Book, player: str) -> Outcome:
    """Rule whom the day lynches when it ends. No vote, pardon or stand-in changes that."""
    if not state.phase.is_day:
        raise Refused(Refusal("day_only", verb="lynch"))
    return Outcome(state.but(verdict=() if player == NOBODY else (seat_in_play(state, player),)), book, ())


def judged_anew(setup: Setup, state: State, book: Book, outcome: Outcome, chance: Chance) -> Outcome:
    """Test the hammer again, since a ruling can make or break a majority. A day that an ability ended stays ended."""
    adjourned = book.hammered and not under_the_hammer(setup, state, replace(book, hammered=False), chance).hammered
    book = under_the_hammer(setup, outcome.state, replace(outcome.book, hammered=adjourned), chance)
    return replace(outcome, book=book)


def outed(setup: Setup, state: State, book: Book, player: str) -> Outcome:
    i = seat_in_play(state, player)
    seat = state.seats[i]
    penalty = setup.roles[seat.role].outed
    if penalty is None:
        raise Refused(Refusal("no_outing", name=player))
    seat = replace(seat, condemned=True) if penalty == "lynch" else replace(seat, inherited=())
    state = state.with_seat(i, seat)
    return sifted(setup, state, book, [Event("outed", "seats", (i,), outcome=penalty)])


def substitute(state: State, book: Book, player: str, backup: str | None, why: str) -> Outcome:
    """Give a seat, with its history and its standing orders, to a backup: the first, if none is named."""
    seat = seat_in_play(state, player)
    if not state.backups:
        raise Refused(Refusal("no_backup"))
    if backup is not None and backup not in state.backups:
        raise Refused(Refusal("not_backup", name=backup, names=state.backups))
    state, event = reseat(state, seat, backup or state.backups[0], why)
    return Outcome(state, replace(book, final=book.final - {seat}), (replace(event, outcome="substitute"),))


def end(state: State) -> Outcome:
    """Stop the game where it stands. Those who have won stay winners; nobody joins them."""
    state, events = goals.close(state, "host")
    return Outcome(state, Book(), tuple(events))


def seat_in_play(state: State, player: str) -> int:
    seat = state.seat_of.get(player)
    if seat is None or not state.seats[seat].in_play:
        raise Refused(Refusal("not_in_play", name=player))
    return seat


def sifted(setup: Setup, state: State, book: Book, events: list[Event]) -> Outcome:
    now, lapsed = sift(setup, state, book.now)
    early, lapsed_early = sift(setup, state, book.early)
    book = replace(book, now=now, early=early, extend=book.extend.intersection(state.in_play))
    return Outcome(state, book, (*events, *lapsed, *lapsed_early))
