"""Go through a day's votes again in their true order, to find the first majority."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlite_utils import Database

from engine import phases
from engine.book import submit
from engine.day import count, is_hammered
from engine.orders import Book, Request
from mailbot.model.readings import Edit, PostRef
from mailbot.model.records import Entry, Game
from mailbot.store import games

_Row = tuple[int, bool, Entry]  # an entry's time of arrival, whether the opening book includes it, and the entry


@dataclass(frozen=True)
class Recount:
    hammer: int | None  # when the hammer fell, if it did
    book: Book  # at the hammer, or else after the last vote
    marks: dict[str, PostRef]


@dataclass(frozen=True)
class DayResult:
    lynched: list[str]
    leaders: list[str]  # of the public count
    heaviest: str = field(compare=False)  # the leader when secret weights are counted


def note_mark(marks: dict[str, PostRef], voter: str, mark: PostRef | None) -> None:
    if mark:
        marks[voter] = mark
    else:
        marks.pop(voter, None)


def recount(db: Database, game: Game, until: int, edits: Sequence[Edit] = ()) -> Recount:
    """Replay the day's votes up to `until`. With `edits`, treat those posts as if they had always read as now."""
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
        # Judge after each post, even if several share a time. Judge a pasted count only after its last line.
        is_a_post = entry.mark is not None and entry.mark.at == at and at > timer.acted
        is_last = place + 1 == len(entries) or entries[place + 1][0] > at
        if (is_a_post or is_last) and at >= timer.read and has_majority():
            return Recount(at, book, marks)
    return Recount(timer.latest_entry if timer.latest_entry <= until and has_majority() else None, book, marks)


def _to_enter(game: Game, rows: list[_Row], edits: Sequence[Edit]) -> Iterator[tuple[int, Entry]]:
    """The entries that are not in the opening book, with each edited post as it reads now."""
    seats, timer = game.state.seat_of | game.state.former, game.timer
    changed = {(seats[edit.name], edit.mark.place): edit for edit in edits if edit.name in seats}
    settled_until = max((at for at, settled, _ in rows if settled), default=timer.opened - 1)
    rows = [row for row in rows if not (row[2].mark and (row[2].seat, row[2].mark.place) in changed)]
    to_vote_again = set()  # the opening book has these seats' votes as they were first read
    for (seat, place), edit in changed.items():
        standing = game.marks.get(game.state.name(seat))
        if edit.mark.at < timer.opened and not (standing and standing.place == place):
            continue  # it is from before an undo, which kept only the votes that stood
        rows.append((edit.mark.at, edit.mark.at <= settled_until, Entry(seat, edit.votes, mark=edit.mark)))
        if edit.mark.at <= settled_until:
            to_vote_again.add(seat)
    if changed:  # on a forum with no exact times, many posts share one
        rows.sort(key=lambda row: (row[0], int(row[2].mark.post or 0) if row[2].mark else math.inf))
    for seat in sorted(to_vote_again):
        votes = [vote for _, settled, entry in rows if settled and entry.seat == seat for vote in entry.votes]
        yield timer.acted, Entry(seat, (Request("unvote"), *votes[-1:]))
    yield from ((at, entry) for at, settled, entry in rows if not settled)


def day_result(game: Game, book: Book) -> DayResult:
    """How the day would end with this book."""
    events = phases.resolve(game.setup, game.state, replace(book, early={}), game.chance).events
    wagons, weights = count(game.state, book.now), {e.target: e.number for e in events if e.kind == "tally"}
    return DayResult(
        [event.target for event in events if event.kind == "lynched"],
        [wagon.target for wagon in wagons if wagon.number == wagons[0].number],
        max(weights, key=weights.__getitem__, default=""),
    )
