"""Tally many games, and turn that into chances. A tally holds whole numbers, so the order of adding cannot matter."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from math import sqrt
from statistics import NormalDist, median_low
from typing import Any, Self

from engine.goals import own_goal, progress, standing_of
from engine.phases import Outcome, possible_deals
from engine.setup import Setup
from engine.state import State
from mailbot.simulate.deals import deals_of
from mailbot.simulate.game import Lineup
from mailbot.simulate.suspicion import PARAMETERS, Parameters

ENDS = ("met", "impossible", "cut_short", "open")
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, order=True)
class GoalKey:
    holder: str  # a role, or a faction
    secret: str = ""
    shared: bool = False


@dataclass
class Tally:
    lengths: Counter[int] = field(default_factory=Counter)  # games, by their number of phases
    endings: Counter[str] = field(default_factory=Counter)
    faction_wins: Counter[str] = field(default_factory=Counter)
    role_games: Counter[str] = field(default_factory=Counter)
    role_seats: Counter[str] = field(default_factory=Counter)
    role_wins: Counter[str] = field(default_factory=Counter)
    goals: Counter[tuple[GoalKey, str]] = field(default_factory=Counter)  # by goal, and by one of ENDS

    def add(self, other: Self) -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))

    def count(self, setup: Setup, game: Iterator[Outcome]) -> None:
        dealt = state = next(game).state
        pursued = {i: GoalKey(s.role, s.secret_goal or "") for i, s in enumerate(dealt.seats) if own_goal(setup, s)}
        for outcome in game:
            state = outcome.state
            for seat in list(pursued):
                if end := _settled(setup, dealt, state, seat):
                    self.goals[pursued.pop(seat), end] += 1
        for seat, key in pursued.items():
            self.goals[key, "met" if standing_of(setup, state, seat).met else "open"] += 1
        for name, seat in {holder.faction: i for i, holder in enumerate(state.seats)}.items():
            if goal := setup.factions[name].goal:
                reached = progress(setup, state, seat, goal)
                end = "met" if reached.met else "impossible" if reached.impossible else "open"
                self.goals[GoalKey(name, shared=True), end] += 1
        roles = [seat.role for seat in dealt.seats]
        self.lengths[state.turn] += 1
        self.endings["stalemate" if not state.over else "won" if state.winners else "no_winner"] += 1
        self.faction_wins.update({seat.faction for seat in state.seats if seat.won})
        self.role_games.update(set(roles))
        self.role_seats.update(roles)
        self.role_wins.update(role for role, seat in zip(roles, state.seats, strict=True) if seat.won)


def _settled(setup: Setup, dealt: State, state: State, seat: int) -> str | None:
    """What came of a seat's own goal, if that is decided before the game is."""
    holder = state.seats[seat]
    if own_goal(setup, holder) is not own_goal(setup, dealt.seats[seat]):  # recruited
        return "cut_short"
    if holder.won and not state.over:
        return "met"
    reached = standing_of(setup, state, seat)
    if not holder.in_play:
        return "met" if reached.met else "cut_short"
    return "impossible" if reached.impossible else None


@dataclass(frozen=True)
class Comparison:
    """The policy `goal` beside real games. `tests/benchmarks/balance.py` measures it, and a test repeats that."""

    setup: str
    variants: int
    games: int
    source: str
    mean_error: float  # in percentage points of the town's wins, over the variants
    worst_error: float


COMPARISON = Comparison("Matrix6", 6, 473, "mafiascum in topic 39739", mean_error=5.3, worst_error=13.5)


@dataclass(frozen=True)
class Estimate:
    """A chance with its 95% confidence interval."""

    chance: float
    low: float
    high: float


def estimate(chance: float, games: int) -> Estimate:
    """Wilson's interval, which is accurate even near 0 and 1."""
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
    """The lengths of the games, in phases."""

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


def results_of(table: Lineup, policy: str, seed: int, tally: Tally) -> Results:
    setup, games = table.setup, tally.lengths.total()
    deals = possible_deals(setup, len(table.players), table.fixed)
    dealt = {setup.roles[role].faction for deal in deals for role in deal}
    factions = [name for name in setup.factions if name in dealt or tally.faction_wins[name]]
    order = [*setup.factions, *setup.roles]
    goals = []
    for key in sorted({key for key, _ in tally.goals}, key=lambda key: (order.index(key.holder), key)):
        times = sum(tally.goals[key, end] for end in ENDS)
        ends = {end: tally.goals[key, end] / times for end in ENDS}
        goals.append(GoalResult(key.holder, key.secret, key.shared, times, ends))
    # Nine townies win or lose together, so a role's interval counts games and not seats.
    roles = [role for role in setup.roles if tally.role_games[role]]
    span = range(min(tally.lengths), max(tally.lengths) + 1)
    mean, shares = sum(tally.lengths.elements()) / games, {n: tally.lengths[n] / games for n in span}
    return Results(
        setup.title,
        policy,
        seed,
        games,
        {name: estimate(tally.faction_wins[name] / games, games) for name in factions},
        {role: estimate(tally.role_wins[role] / tally.role_seats[role], tally.role_games[role]) for role in roles},
        goals,
        Length(mean, median_low(tally.lengths.elements()), span[0], span[-1], shares),
        estimate(tally.endings["stalemate"] / games, games),
        estimate(tally.endings["no_winner"] / games, games),
        PARAMETERS if policy == "goal" and deals_of(setup, len(table.players)).town else None,
        COMPARISON if policy == "goal" else None,
    )
