"""The hammer in a game on a forum. It falls only where the forum has been read, since an unvote may lie unread."""

from dataclasses import replace
from itertools import groupby

from engine.book import Answer, submit
from engine.day import is_hammered
from mailbot.hosting.acts import take_effect
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Mark
from mailbot.model.records import Game
from mailbot.store import games


def awaits_forum(game: Game) -> bool:
    return game.on_a_forum and game.setup.rules.hammer and game.state.phase.is_day


def has_majority(game: Game) -> bool:
    return game.setup.rules.hammer and is_hammered(game.setup, game.state, game.book.now, game.chance)


def note_mark(marks: dict[str, Mark], voter: str, mark: Mark | None) -> None:
    if mark:
        marks[voter] = mark
    else:
        marks.pop(voter, None)


def read_up_to(unit: Unit, game: Game, moment: int) -> None:
    timer = game.timer
    since, timer.read = timer.read, max(timer.read, moment)
    timer.unread &= timer.read < timer.deadline
    if game.running and awaits_forum(game) and not game.book.hammered:
        if (at := _first_majority(unit, game, since, moment)) is not None:
            let_fall(unit, game, at)
        elif timer.latest_entry <= moment and has_majority(game):
            let_fall(unit, game, timer.latest_entry)


def judge_after_ruling(game: Game, at: int) -> None:
    """A smaller table may have a majority, but only a forum that is read as far as the ruling shows that."""
    game.book, game.opening_book = (replace(book, hammered=False) for book in (game.book, game.opening_book))
    game.timer.acted = game.timer.latest_entry = max(game.timer.latest_entry, at)


def let_fall(unit: Unit, game: Game, at: int) -> None:
    game.book = replace(game.book, hammered=True)
    take_effect(unit, game, Answer(game.book), at)
    game.timer.acted = at


def _first_majority(unit: Unit, game: Game, since: int, until: int) -> int | None:
    """Go through the day's entries in their true order. If they reach a majority, later votes are taken out again."""
    state, book, marks = game.state, game.opening_book, dict(game.marks)
    timer = game.timer
    # The votes from before the last death are judged together, by the table as it is now; so is a pasted count.
    entries = [(max(at, timer.acted), own) for key, at, own in games.entries(unit.db, game) if key > timer.acted_entry]
    for at, together in groupby((row for row in entries if row[0] <= until), lambda row: row[0]):
        for _, entry in together:
            answer = submit(game.setup, state, book, entry.seat, entry.requests, doubtful=entry.doubtful, chance=None)
            book = answer.book
            if any(taken.request.word == "vote" for taken in answer.taken):
                note_mark(marks, state.name(entry.seat), entry.mark)
        if at >= since and is_hammered(game.setup, state, book.now, game.chance):
            game.book, game.marks = replace(book, early=game.book.early), marks
            return int(at)
    return None
