"""Effects on a day's votes. They are secret and are applied at the count, except for the one that ends the day."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from engine.board import Action, Board
from engine.effects.base import Announceable, Behaviour, Lingering, effect
from engine.effects.restrictions import ban_faults
from engine.events import Event
from engine.rule import Ability, StatusName, When
from engine.setup import Setup
from engine.state import Change

_Number = Annotated[int, range(-99, 100)]


@effect("weight", "vote", "night count standing", traits="reweighs possessive")
class WeightEffect(Behaviour):
    number: _Number | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        ordered = action.order.number if action.order else None
        board.weights[seat] = (ordered or 0) if self.number is None else self.number
        if action.ability.standing and seat in board.cast:
            board.spend(action)

    def reads(self, part: str) -> bool:
        return part == "number" and self.number is None

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if (self.number is None) != (ability.takes == "number" and not ability.automatic):
            fix = "Give just one."
            yield f"a weight is either the order's, with takes = \"number\", or the effect's own `number`. {fix}"
        if (self.number or 0) < 0:
            yield 'no vote weighs less than nothing. To take votes off a player, use "votes".'


@effect("votes", "vote", "count standing", needs="number", traits="for_foes")
class VotesEffect(Behaviour):
    number: _Number | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.extra[seat] = board.extra.get(seat, 0) + (self.number or 0)
        if action.ability.standing:
            board.spend(action)


@effect(
    "change", "vote", "count", forms=("P to Q",), tone="hinder", deeds="move", traits="moves_vote contested possessive"
)
class MoveVoteEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        earlier = board.changers.get(seat)
        if seat in board.cast and not (earlier and earlier.ability.priority > action.ability.priority):
            board.changers[seat] = action


@effect("pardon", "vote", "count standing", tone="help", traits="latent for_friends")
class PardonEffect(Announceable, Lingering):
    """The seat is not lynched, and nobody else is."""


def use_pardons(board: Board, doomed: list[int]) -> list[Event]:
    """Spend a pardon for each seat that is about to be lynched and has one. Returns the host's notes of that."""
    pardons = [(seat, hold) for seat in doomed for hold in board.lying(PardonEffect, seat)[:1]]
    for seat, pardon in pardons:
        board.wear(pardon)
        board.announce(pardon.action, pardon.effect, seat)
    name = board.state.name
    return [Event("pardoned", "host", (), name(pardon.action.actor), name(seat)) for seat, pardon in pardons]


@effect("elect", "vote", "count", needs="status", forms=("P",), aimed=False, traits="for_friends")
class ElectEffect(Announceable):
    status: StatusName | None = None
    lasts: When | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        """Only one ballot gives the status: the first for the player who is named most."""
        ballots = [a for a in board.actions if a.acted and self in a.ability.effects and board.applies(a, self)]
        named = [ballot.aim for ballot in ballots]
        if action is max(ballots, key=lambda ballot: (named.count(ballot.aim), board.lot("election", ballot.aim))):
            board.changes.append(Change("give", seat, seat, self.status or "", lasts=self.lasts))
            board.announce(action, self, seat)

    def faults(self, setup: Setup, ability: Ability) -> Iterable[str]:
        return ban_faults(setup, ability, self)


@effect("adjourn", "inform", "moment", aimed=False)
class AdjournEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        """`engine.book.submit` closes the day when it sees this event."""
        board.told.append(Event("adjourned"))

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if ability.phases != ("day",) or ability.automatic:
            yield 'only an order by day can end the day. Write when = "day".'
