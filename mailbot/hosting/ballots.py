"""Record each change of the public count, whatever has caused it: a vote, a death, a replacement or an undo."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.day import votes_cast
from engine.orders import NOBODY, Book
from engine.state import State
from mailbot.hosting.unit import Unit
from mailbot.model.records import Game
from mailbot.store import ballots
from mailbot.store.ballots import Ballot


def votes_in(state: State, book: Book) -> dict[str, str]:
    return {state.name(seat): state.name(target) or NOBODY for seat, target in votes_cast(book.now).items()}


@contextmanager
def recording_ballots(unit: Unit, game: Game, at: int, post: str) -> Iterator[None]:
    """Wraps one command. `post` is the number of the forum's post that it comes from, if any."""
    state, book = game.state, game.book
    yield
    if (game.state is state and game.book is book) or not (game.running and game.state.phase.is_day):
        return
    turn, now = game.state.turn, votes_in(game.state, game.book)
    before = votes_in(state, book) if state.turn == turn else ballots.standing(ballots.of_day(unit.db, game.id, turn))
    for voter in before | now:
        if before.get(voter) != now.get(voter):
            ballots.add(unit.db, game.id, turn, Ballot(at, voter, now.get(voter, ""), post))
