"""What a host can do to a game between two deadlines."""

from dataclasses import replace

from engine import counters, goals, groups
from engine.book import sift, under_the_hammer
from engine.chance import Chance
from engine.events import Event, heard_in_play
from engine.night.actions import open_board
from engine.night.aftermath import UNNAMED, Deaths, conclude, reseat
from engine.orders import NOBODY, Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import Change, HostAction, State

CONCEDED = "conceded"  # as the cause of a death


def modkill(setup: Setup, state: State, book: Book, player: str, chance: Chance | None = None) -> Outcome:
    return _die(
        setup, state, book, Deaths({seat_in_play(state, player): ("modkill",)}, secret=True), chance or Chance(0)
    )


def kill_at_once(setup: Setup, state: State, book: Book, player: str, cause: str, chance: Chance) -> Outcome:
    """A death in mid-phase that reads like any other, as that of a shot by day does."""
    return _die(setup, state, book, Deaths({seat_in_play(state, player): (cause or UNNAMED,)}), chance)


def concede(setup: Setup, state: State, book: Book, team: str, chance: Chance) -> Outcome:
    """Take out all of a team who are in play, as if dead. If that decides the game, it ends at once."""
    if not (members := groups.playing(setup, state, team)):
        raise Refused(Refusal("nobody_there", name=team))
    outcome = _die(setup, state, book, Deaths(dict.fromkeys(members, (CONCEDED,))), chance)
    settled, last = goals.settle(setup, outcome.state)
    if not settled.over or goals.must_wait(outcome.state):
        return outcome
    return Outcome(settled, outcome.book, (*outcome.events, *last))


def _die(setup: Setup, state: State, book: Book, death: Deaths, chance: Chance) -> Outcome:
    after, events = conclude(open_board(setup, state, {}, chance), death, midway=True)
    events += counters.news(setup, state, after)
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


def end(state: State, winners: tuple[int, ...] = ()) -> Outcome:
    """Stop the game where it stands. Those who have won stay winners, and only these seats join them."""
    state, events = goals.end_with(state, winners)
    return Outcome(state, Book(), tuple(events))


def add_to_phase(state: State, book: Book, action: HostAction) -> Outcome:
    """Have the phase's result include something of the host's. Until then nothing changes, and nobody is told."""
    name, same = state.name(action.seat), [own for own in state.by_host(action.kind) if own.seat == action.seat]
    if action.kind in ("protect", "block", "redirect") and not state.phase.is_night:
        raise Refused(Refusal("for_a_night", verb=action.kind))
    if action.kind == "kill" and any(own.seat == action.seat for own in state.by_host("protect")):
        raise Refused(Refusal("added_before", verb="protect", name=name))
    if same and action.kind not in ("tell", "add"):
        raise Refused(Refusal("added_before", verb=action.kind, name=name))
    return Outcome(state.but(host_actions=(*state.host_actions, action)), book, ())


def change_with_result(state: State, book: Book, changes: list[Change]) -> Outcome:
    """Change a seat as the phase ends, just as an ability would."""
    return Outcome(state.but(pending=(*state.pending, *changes)), book, ())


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
