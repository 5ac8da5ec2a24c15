"""One use of an ability in a round, and what has become of it so far."""

from __future__ import annotations

from dataclasses import dataclass

from engine.orders import Order
from engine.rule import Ability, Effect
from engine.state import State

_BEATEN_BY = {"stop": "block", "fail": "failure", "redirect": "move", "swap": "move"}


@dataclass(slots=True, eq=False)
class Action:
    actor: int
    key: str
    ability: Ability
    step: int
    labels: frozenset[str]  # by which a filter knows it
    target: int | None
    beats: tuple[str, ...]
    second: int | None = None
    order: Order | None = None  # None for what needs no order: a passive, a trigger, a delayed kill
    carried: bool = True  # False for a group action that no one member carries
    overdue: bool = False  # a delayed kill landing
    pierces: tuple[str, ...] = ()
    hidden: bool = False
    acted: bool = False
    failed: bool = False  # it visits, and does no more
    rank: int = 0
    wave: int = 0
    answers: int = 0  # given so far
    picked: tuple[int, ...] = ()
    outcome: str = ""
    by: tuple[int, ...] = ()  # the seats that the outcome is due to
    moved_by: Action | None = None

    @property
    def role(self) -> str | None:
        return self.order.role if self.order else None

    @property
    def verb(self) -> str:
        return self.order.verb if self.order else self.ability.verb

    @property
    def waits(self) -> bool:
        """Whether this is a trigger, which acts only if it is set off."""
        return self.ability.trigger is not None and not self.overdue

    @property
    def aim(self) -> int:
        """The seat that the effects fall on: the actor, for an ability that takes no player."""
        return self.actor if self.target is None else self.target

    @property
    def visits(self) -> tuple[int, ...]:
        both = self.ability.takes == "P and Q" and self.second is not None
        return () if self.target is None else (self.target, self.second or 0) if both else (self.target,)

    @property
    def was_moved(self) -> bool:
        sent = self.order
        return sent is not None and (
            self.target != sent.target or ("redirect" in self.ability.does and self.second != sent.second)
        )

    def named(self, state: State) -> str:
        """The one player or role at whom its order was aimed, as it was sent."""
        if self.order is None or "Q" in self.ability.takes:
            return ""
        return state.name(self.order.target) or self.order.role or ""

    def yields_to(self, effect: Effect) -> bool:
        return (effect.absolute or _BEATEN_BY.get(effect.do) not in self.beats) and effect.meets(self.labels)
