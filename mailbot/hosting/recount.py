"""Go through a day's votes again in their true order, to find the first majority."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from engine import phases
from engine.book import submit
from engine.day import count, is_hammered
from engine.orders import Book, Request
from mailbot.model.commands import Edit, Mark
from mailbot.model.records import Entry, Game
from mailbot.store import games

_Row = tuple[int, bool, Entry]  # when it arrived, and whether the opening book has it already


@dataclass(frozen=True)
class Recount:
    hammer: int | None  # when it fell
    book: Book  # as it stood then, or else at the end
    marks: dict[str, Mark]


def note_mark(marks: dict[str, Mark], voter: str, mark: Mark | None) -> None:
    if mark:
        marks[voter] = mark
    else:
        marks.pop(voter, None)


def recount(db: Database, game: Game, until: int, edits: Sequence[Edit] = ()) -> Recount:
    """With `edits`, as the day would have gone if those posts had always read as they do now."""
    setup, state, timer = game.setup, game.state, game.timer
    rows = [(at, key <= timer.acted_entry, entry) for key, at, entry in games.entries(db, game) if at <= until]
    # The votes from before the last death are judged together, by the table as it is now.
    entries = [(max(at, timer.acted), entry) for at, entry in _to_enter(game, rows, edits)]
    book, marks = game.opening_book, dict(game.marks)

    def has_majority() -> bool:
        return setup.rules.hammer and is_hammered(setup, state, book.now, game.chance)

    for place, (at, entry) in enumerate(entries):
        answer = submit(setup, state, book, entry.seat, entry.requests, doubtful=entry.doubtful, chance=None)
        book = answer.book
        if any(taken.request.word == "vote" for taken in answer.taken):
            note_mark(marks, state.name(entry.seat), entry.mark)
        # A pasted count is judged as a whole too, but each post by itself, though several may share a time.
        is_a_post = entry.mark is not None and entry.mark.at == at and at > timer.acted
        is_last = place + 1 == len(entries) or entries[place + 1][0] > at
        if (is_a_post or is_last) and at >= timer.read and has_majority():
            return Recount(at, book, marks)
    return Recount(timer.latest_entry if timer.latest_entry <= until and has_majority() else None, book, marks)


def _to_enter(game: Game, rows: list[_Row], edits: Sequence[Edit]) -> Iterator[tuple[int, Entry]]:
    seats = game.state.seat_of
    changed = {(seats[edit.name], edit.mark.post): edit for edit in edits if edit.name in seats}

    def is_changed(entry: Entry) -> bool:
        return entry.mark is not None and (entry.seat, entry.mark.post) in changed

    rows = [row for row in rows if not is_changed(row[2])]
    for edit in changed.values():
        is_settled = bool(game.timer.acted_entry) and edit.mark.at <= game.timer.acted
        rows.append((edit.mark.at, is_settled, Entry(seats[edit.name], edit.votes, mark=edit.mark)))
    if changed:  # on a forum with no exact times, many posts share one
        rows.sort(key=lambda row: (row[0], int(row[2].mark.post or 0) if row[2].mark else math.inf))
    # The opening book has an edited post's vote as it was first read, so that player's vote is cast anew.
    recast = {entry.seat for _, settled, entry in rows if settled and is_changed(entry)}
    for seat in sorted(recast):
        own = [entry for _, settled, entry in rows if settled and entry.seat == seat]
        votes = [request for entry in own for request in entry.requests if request.word in ("vote", "unvote")]
        yield game.timer.acted, Entry(seat, (Request("unvote"), *votes[-1:]))
    yield from ((at, entry) for at, settled, entry in rows if not settled)


def outcome_of(game: Game, book: Book) -> tuple[list[str], list[str]]:
    """Who would be lynched if the day ended with this book, and who leads its public count."""
    events = phases.resolve(game.setup, game.state, replace(book, early={}), game.chance).events
    wagons = count(game.state, book.now)
    leaders = [wagon.target for wagon in wagons if wagon.number == wagons[0].number]
    return [event.target for event in events if event.kind == "lynched"], leaders
