"""The effect that adds to a counter, or takes from it."""

from collections.abc import Iterator
from typing import Annotated

from engine import counters
from engine.board import Action, Board
from engine.effects.base import Behaviour, effect
from engine.rule import Ability, CounterName
from engine.setup import Setup


@effect("add", "change", "night moment reaction", needs="counter")
class AddEffect(Behaviour):
    counter: CounterName | None = None
    number: Annotated[int, range(-99, 100)] | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        key = counters.key_of(board.setup, board.state, seat, self.counter or "")
        board.counts = counters.added(board.setup, board.counts, key, self.amount)

    @property
    def amount(self) -> int:
        return 1 if self.number is None else self.number

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if self.number == 0:
            yield "adding 0 changes nothing. Write another `number`: a negative one takes away."
