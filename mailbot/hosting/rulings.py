"""What a ruling does to a game and its record."""

from dataclasses import replace

from engine import rulings, seat_rulings
from engine.events import Event, private
from engine.limits import reserved_backups
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.undo import take_back, trace_of
from mailbot.files.game import NOBODY_FITS, promises_a_name
from mailbot.hosting.amending import completed
from mailbot.model.desk import (
    Act,
    Backup,
    Drop,
    End,
    Give,
    Lynch,
    Modkill,
    Outed,
    Recast,
    Reopen,
    Replace,
    Retract,
    Revive,
    Ruling,
    Take,
    Undoable,
    retraction_of,
)
from mailbot.model.records import Game, Mend
from mailbot.model.words import find


def apply_ruling(game: Game, ruling: Ruling) -> tuple[Event, ...]:
    """Change the game and its record, or raise Refused and change nothing. Nobody is told yet."""
    if game.state.over:
        raise Refused(Refusal("game_over"))
    ruling, setup, added = completed(game, ruling)
    outcome, opening = (_rule(game, setup, book, ruling, added) for book in (game.book, game.opening_book))
    if isinstance(ruling, Recast | Give) and setup is not game.setup:
        game.additions.append((game.state.turn, ruling.addition))
    trace = trace_of(setup, game.state, game.book, outcome)
    game.setup, game.state, game.book, game.opening_book = setup, outcome.state, outcome.book, opening.book
    game.events += outcome.events
    for event in (event for event in outcome.events if event.kind == "replaced"):
        _hand_over(game, event.target, event.second)
        if isinstance(ruling, Replace):
            ruling = replace(ruling, backup=event.second)  # for "the next" may be another after an undo
    for mend in game.mends if isinstance(ruling, Lynch) else ():
        if mend.words.word == "lynch" and mend.trace.turn == game.state.turn:  # the later takes its place
            mend.undone = game.state.turn
    if isinstance(ruling, Retract):
        standing_mend(game, ruling).undone = game.state.turn
    elif isinstance(ruling, Undoable):
        game.mends.append(Mend(retraction_of(ruling), trace))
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


def _rule(game: Game, setup: Setup, book: Book, ruling: Ruling, added: str) -> Outcome:
    state, chance = game.state, game.chance
    match ruling:
        case End():
            return rulings.end(state)
        case Modkill(name):
            return rulings.modkill(setup, state, book, name, chance)
        case Outed(name):
            return rulings.outed(setup, state, book, name)
        case Lynch(name):
            return rulings.lynch(state, book, name)
        case Revive(name):
            return seat_rulings.revive(setup, state, book, name, chance)
        case Recast(name):
            outcome = seat_rulings.recast(setup, state, book, name, added, chance)
            told = [event for event in private(outcome.events, state.seat_of[name]) if event.kind == "told"]
            if promises_a_name(setup, added) and not told and state.edition > 1:
                raise Refused(Refusal("bad_role", name=NOBODY_FITS.format(role=added)))
            return outcome
        case Give(name, _, uses):
            return seat_rulings.give(setup, state, book, name, added, uses, chance)
        case Take(name, word):
            return seat_rulings.take(setup, state, book, name, word, chance)
        case Retract():
            return _retract(game, book, ruling)
        case Backup(name):
            if find(name, game.seated):
                raise Refused(Refusal("confusable", name=name, names=(name,)))
            return Outcome(replace(state, backups=(*state.backups, name)), book, ())
        case Drop(name):
            return Outcome(replace(state, backups=tuple(other for other in state.backups if other != name)), book, ())
        case Replace(name, backup, why):
            if state.former.get(backup, -1) == state.seat_of.get(name):
                # One who has left a seat knows its secrets, so that seat alone can be theirs again.
                former = {other: seat for other, seat in state.former.items() if other != backup}
                state = replace(state, former=former, backups=(backup, *state.backups))
            return rulings.substitute(state, book, name, backup or next(iter(spare_backups(game)), None), why)
        case Act() | Reopen():  # it was made in a phase that is undone
            raise Refused(Refusal("phase_gone"))


def _retract(game: Game, book: Book, words: Retract) -> Outcome:
    state, trace = game.state, standing_mend(game, words).trace
    if words.word == "replace":
        return _rule(game, game.setup, book, Replace(words.detail, words.name), "")
    if words.word == "lynch" and trace.turn != state.turn:
        raise Refused(Refusal("long_lynched", name=words.name))
    if words.word == "lynch":
        return Outcome(state.but(verdict=None), book, ())
    outcome = take_back(game.setup, state, book, trace, game.chance)
    if outcome.state.seats == state.seats:
        raise Refused(Refusal("nothing_to_undo"))
    return outcome


def spare_backups(game: Game) -> list[str]:
    """Those who may be given a seat without the host's word."""
    setup, waiting = game.setup, game.state.backups
    if setup.rules.special_backup:
        return [name for name in waiting if name not in game.first_backups[:1]]
    return list(waiting[: max(0, len(waiting) - reserved_backups(setup, game.state))])
