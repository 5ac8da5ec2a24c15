"""Apply a ruling to a game, and keep it in the record. Each kind of ruling has its own part in its class."""

from dataclasses import replace
from functools import partial

from engine.events import Event
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.undo import take_back, trace_of
from mailbot.files.additions import with_addition
from mailbot.hosting.commands.host.replacement import Replace
from mailbot.model.records import Game, Mend
from mailbot.model.rulings import Retract, Ruling, Undoable


def apply_ruling(game: Game, ruling: Ruling) -> tuple[Event, ...]:
    """Change the game and its record, or raise Refused and change nothing. Nobody is told yet."""
    if game.state.over:
        raise Refused(Refusal("game_over"))
    ruling, turn = ruling.prepare(game), game.state.turn
    addition = getattr(ruling, "addition", "")  # a new role or a gift may add to the setup
    setup = with_addition(game.setup, addition)[0] if addition else game.setup
    apply = partial(_retract, ruling) if isinstance(ruling, Retract) else ruling.apply
    outcome, opening = (apply(replace(game, setup=setup), book) for book in (game.book, game.opening_book))
    if setup is not game.setup:
        game.additions.append((turn, addition))
    trace = trace_of(setup, game.state, game.book, outcome)
    game.setup, game.state, game.book, game.opening_book = setup, outcome.state, outcome.book, opening.book
    game.events += outcome.events
    for event in outcome.events:
        if event.kind == "replaced":
            _hand_over(game, event.target, event.second)
    for mend in game.mends:
        if ruling.kind == mend.words.word == "lynch" and mend.trace.turn == turn:  # the new lynch replaces it
            mend.undone = turn
    if isinstance(ruling, Retract):
        _standing_mend(game, ruling).undone = turn
    elif isinstance(ruling, Undoable):
        game.mends.append(Mend(ruling.retraction, trace))
    game.rulings.append(replace(ruling, source=""))
    return outcome.events


def _hand_over(game: Game, old: str, backup: str) -> None:
    new = game.person(backup)
    new.history_from, new.heard = game.person(old).history_from, game.state.turn
    new.quit = new.muted = False
    game.marks = {new.name if voter == old else voter: mark for voter, mark in game.marks.items()}


def _retract(words: Retract, game: Game, book: Book) -> Outcome:
    state, trace = game.state, _standing_mend(game, words).trace
    if words.word == "replace":
        return Replace(words.detail, words.name).apply(game, book)
    if words.word == "lynch" and trace.turn != state.turn:
        raise Refused(Refusal("long_lynched", name=words.name))
    if words.word == "lynch":
        return Outcome(replace(state, verdict=None), book, ())
    if trace.host_actions and trace.turn != state.turn:
        raise Refused(Refusal("in_a_result", verb=words.word, name=words.name))
    outcome = take_back(game.setup, state, book, trace, game.chance)
    after = outcome.state
    if (after.seats, after.pending, after.host_actions) == (state.seats, state.pending, state.host_actions):
        raise Refused(Refusal("nothing_to_undo"))
    return outcome


def _standing_mend(game: Game, words: Retract) -> Mend:
    for mend in reversed(game.mends):
        if mend.undone is None and mend.words == words:
            return mend
    raise Refused(Refusal("no_such_ruling"))
