"""Seeded chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Chance:
    """Each draw is a hash of the seed and of what it is for.

    So a preview, an undo or a crash cannot shift a later draw, and any release, in any language, can check one.
    """

    seed: int
    fixed_rolls: Mapping[str, int] = field(default_factory=dict)

    def number(self, purpose: str) -> int:
        return int.from_bytes(sha256(f"{self.seed}/{purpose}".encode()).digest())

    def pick(self, purpose: str, options: Sequence[T]) -> T:
        return options[self.number(purpose) % len(options)]

    def shuffled(self, purpose: str, items: Sequence[T]) -> list[T]:
        return [items[i] for i in sorted(range(len(items)), key=lambda i: self.number(f"{purpose}/{i}"))]

    def roll(self, night: str, seat: int, sides: int) -> int:
        return self.fixed_rolls.get(night) or self.number(f"die/{night}/{seat}") % sides + 1
