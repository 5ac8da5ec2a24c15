"""Turn a tally into chances, for the table, the JSON and the page alike."""

from dataclasses import asdict, dataclass
from itertools import accumulate
from math import sqrt
from statistics import NormalDist
from typing import Any

from engine.phases import possible_deals
from mailbot.simulate.deals import deals_of
from mailbot.simulate.game import Table
from mailbot.simulate.parameters import COMPARISON, PARAMETERS, Comparison, Parameters
from mailbot.simulate.tally import ENDS, Tally

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A chance with its 95% confidence interval."""

    chance: float
    low: float
    high: float


def estimate(chance: float, games: int) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    pull = _Z**2 / games
    middle, spread = chance + pull / 2, _Z * sqrt((chance * (1 - chance) + pull / 4) / games)
    low, high = (middle - spread) / (1 + pull), (middle + spread) / (1 + pull)
    return Estimate(chance, max(0.0, min(chance, round(low, 6))), min(1.0, max(chance, round(high, 6))))


@dataclass(frozen=True)
class GoalResult:
    holder: str
    secret: str
    shared: bool
    dealt: int
    ends: dict[str, float]


@dataclass(frozen=True)
class Length:
    """In phases."""

    mean: float
    median: int
    shortest: int
    longest: int
    shares: dict[int, float]


@dataclass(frozen=True)
class Results:
    setup: str
    policy: str
    seed: int
    games: int
    factions: dict[str, Estimate]
    roles: dict[str, Estimate]
    goals: list[GoalResult]
    length: Length
    stalemates: Estimate
    no_winner: Estimate
    parameters: Parameters | None  # None if the players held no discussion, which is all that these govern
    real_games: Comparison | None  # None for the policy `random`

    def as_json(self) -> dict[str, Any]:
        wins = {name: faction.chance for name, faction in self.factions.items()}
        return {"games": self.games, "wins": wins, **asdict(self)}


def results_of(table: Table, policy: str, seed: int, tally: Tally) -> Results:
    setup, games = table.setup, tally.lengths.total()
    dealt = {
        setup.roles[role].faction for deal in possible_deals(setup, len(table.players), table.fixed) for role in deal
    }
    factions = [name for name in setup.factions if name in dealt or tally.faction_wins[name]]
    order = [*setup.factions, *setup.roles]
    goals = []
    for key in sorted({key for key, _ in tally.goals}, key=lambda key: (order.index(key.holder), key)):
        times = sum(tally.goals[key, end] for end in ENDS)
        ends = {end: tally.goals[key, end] / times for end in ENDS}
        goals.append(GoalResult(key.holder, key.secret, key.shared, times, ends))
    return Results(
        setup.title,
        policy,
        seed,
        games,
        {name: estimate(tally.faction_wins[name] / games, games) for name in factions},
        # Nine townies win or lose together, so an interval counts games and not seats.
        {
            role: estimate(tally.role_wins[role] / tally.role_seats[role], tally.role_games[role])
            for role in setup.roles
            if tally.role_games[role]
        },
        goals,
        _length(tally),
        estimate(tally.endings["stalemate"] / games, games),
        estimate(tally.endings["no_winner"] / games, games),
        PARAMETERS if policy == "goal" and deals_of(setup, len(table.players)).town else None,
        COMPARISON if policy == "goal" else None,
    )


def _length(tally: Tally) -> Length:
    lengths, games = tally.lengths, tally.lengths.total()
    span = range(min(lengths), max(lengths) + 1)
    median = next(
        n for n, so_far in zip(span, accumulate(lengths[n] for n in span), strict=True) if 2 * so_far >= games
    )
    mean = sum(n * lengths[n] for n in span) / games
    return Length(mean, median, span[0], span[-1], {n: lengths[n] / games for n in span})
