"""What a ruling does to a game and its record."""

from dataclasses import replace

from engine import rulings
from engine.events import Event
from engine.limits import reserved_backups
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from mailbot.model.desk import Act, Backup, Drop, End, Modkill, Outed, Replace, Ruling
from mailbot.model.records import Game
from mailbot.model.words import find


def apply_ruling(game: Game, ruling: Ruling) -> tuple[Event, ...]:
    """Change the game and its record, or raise Refused and change nothing. Nobody is told yet."""
    if game.state.over:
        raise Refused(Refusal("game_over"))
    outcome, game.opening_book = _rule(game, game.book, ruling), _rule(game, game.opening_book, ruling).book
    game.state, game.book = outcome.state, outcome.book
    game.events += outcome.events
    if isinstance(ruling, Replace):
        ruling = replace(ruling, backup=outcome.events[0].second)  # for "the next" may be another after an undo
        new = game.person(ruling.backup)
        new.history_from, new.heard = game.person(ruling.name).history_from, game.state.turn
        new.quit = new.muted = False
        game.marks = {new.name if voter == ruling.name else voter: mark for voter, mark in game.marks.items()}
    game.rulings.append(replace(ruling, source=""))
    return outcome.events


def _rule(game: Game, book: Book, ruling: Ruling) -> Outcome:
    state = game.state
    match ruling:
        case End():
            return rulings.end(state)
        case Modkill(name):
            return rulings.modkill(game.setup, state, book, name, game.chance)
        case Outed(name):
            return rulings.outed(game.setup, state, book, name)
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
        case Act():  # it was made in a phase that is undone
            raise Refused(Refusal("phase_gone"))


def spare_backups(game: Game) -> list[str]:
    """Those who may be given a seat without the host's word."""
    setup, waiting = game.setup, game.state.backups
    if setup.rules.special_backup:
        return [name for name in waiting if name not in game.first_backups[:1]]
    return list(waiting[: max(0, len(waiting) - reserved_backups(setup, game.state))])
