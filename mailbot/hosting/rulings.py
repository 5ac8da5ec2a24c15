"""What every ruling does to a game and its record. Each kind registers its own part, beside its class."""

from dataclasses import dataclass, replace
from functools import singledispatch

from engine.events import Event
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.undo import trace_of
from mailbot.model.records import Game, Mend
from mailbot.model.rulings import Retract, Ruling, Undoable


@dataclass(frozen=True)
class Prepared:
    """A ruling with all that its words left open settled."""

    ruling: Ruling  # as the record keeps it
    setup: Setup  # under which it is made
    addition: str = ""  # what it adds to the game's setup
    added: str = ""  # the name of that role or gift


@singledispatch
def prepare(ruling: Ruling, game: Game) -> Prepared:
    return Prepared(ruling, game.setup)


@singledispatch
def outcome_of(ruling: Ruling, game: Game, book: Book, prepared: Prepared) -> Outcome:
    """The state and the book after the ruling. Raise Refused if it cannot be made."""
    raise Refused(Refusal("phase_gone"))  # an `Act` or a `Reopen` belongs to a phase that has been undone


def apply_ruling(game: Game, ruling: Ruling) -> tuple[Event, ...]:
    """Change the game and its record, or raise Refused and change nothing. Nobody is told yet."""
    if game.state.over:
        raise Refused(Refusal("game_over"))
    prepared = prepare(ruling, game)
    ruling, setup, turn = prepared.ruling, prepared.setup, game.state.turn
    outcome, opening = (outcome_of(ruling, game, book, prepared) for book in (game.book, game.opening_book))
    if setup is not game.setup:
        game.additions.append((turn, prepared.addition))
    trace = trace_of(setup, game.state, game.book, outcome)
    game.setup, game.state, game.book, game.opening_book = setup, outcome.state, outcome.book, opening.book
    game.events += outcome.events
    for event in outcome.events:
        if event.kind == "replaced":
            _hand_over(game, event.target, event.second)
    for mend in game.mends:
        if ruling.kind == mend.words.word == "lynch" and mend.trace.turn == turn:  # the later lynch takes its place
            mend.undone = turn
    if isinstance(ruling, Retract):
        standing_mend(game, ruling).undone = turn
    elif isinstance(ruling, Undoable):
        game.mends.append(Mend(ruling.retraction, trace))
    game.rulings.append(replace(ruling, source=""))
    return outcome.events


def _hand_over(game: Game, old: str, backup: str) -> None:
    new = game.person(backup)
    new.history_from, new.heard = game.person(old).history_from, game.state.turn
    new.quit = new.muted = False
    game.marks = {new.name if voter == old else voter: mark for voter, mark in game.marks.items()}


def standing_mend(game: Game, words: Retract) -> Mend:
    for mend in reversed(game.mends):
        if mend.undone is None and mend.words == words:
            return mend
    raise Refused(Refusal("no_such_ruling"))
