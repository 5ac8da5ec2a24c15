"""The numbers that say how well the players of the policy `goal` play, and how close that comes to real games."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # A threat to the town is this many times as likely to seem suspicious by day as anyone else. 1 is chance.
    reads: float = 1.25
    # A threat is this many times as likely to lead the day's discussion as anyone else who is equally trusted.
    sway: float = 1.5
    # The leader draws a suspect by lot, weighted by each player's chance of being a threat raised to this power.
    focus: float = 3
    # The chance that the town lynches without asking anyone to claim. Results are still shared on such a day.
    haste: float = 0.5
    # The chance that a threat who has to claim names a power role.
    bluff: float = 0.6
    # The chance, as the town sees it, that a role's real holder keeps quiet when someone else claims it.
    doubt: float = 0.15


@dataclass(frozen=True)
class Comparison:
    """The policy `goal` beside real games. `tests/benchmarks/balance.py` measures it, and a test repeats that."""

    setup: str
    variants: int
    games: int
    source: str
    mean_error: float  # in percentage points of the town's wins, over the variants
    worst_error: float


PARAMETERS = Parameters()
COMPARISON = Comparison("Matrix6", 6, 473, "mafiascum in topic 39739", mean_error=5.3, worst_error=13.5)
