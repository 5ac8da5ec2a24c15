"""Every change of a public vote, from which the count at any moment of a day can be told."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database


class Ballot(NamedTuple):
    at: int
    voter: str
    target: str  # empty if the vote was withdrawn, or has lapsed
    post: str = ""  # the number of the forum's post that cast it


def add(db: Database, game: int, turn: int, ballot: Ballot) -> None:
    """A ballot is never dated before its voter's last, so that sorting by time keeps each voter's in order."""
    query = """INSERT INTO ballots SELECT NULL, :game, :turn, max(:at, coalesce(max(at), 0)), :voter, :target, :post
        FROM ballots WHERE game = :game AND turn = :turn AND voter = :voter"""
    db.conn.execute(query, {"game": game, "turn": turn, **ballot._asdict()})


def of_day(db: Database, game: int, turn: int) -> list[Ballot]:
    query = "SELECT at, voter, target, post FROM ballots WHERE game = ? AND turn = ? ORDER BY at, id"
    return [Ballot(*row) for row in db.conn.execute(query, [game, turn])]


def standing(ballots: Iterable[Ballot]) -> dict[str, str]:
    """Each voter's target after these ballots."""
    return {voter: target for voter, target in {own.voter: own.target for own in ballots}.items() if target}
