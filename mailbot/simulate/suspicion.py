"""Work out each seat's chance of being a threat to the town, by Bayes' rule.

A reading says which claims are true. It is weighed by whether the deal has room for those roles, and by how well the
results of its honest claimants fit together. Within a reading, the hidden threats are spread over the other seats.
"""

from dataclasses import dataclass, field
from math import comb
from typing import NamedTuple

from mailbot.simulate.deals import Deals, Remainder, Shares, mean
from mailbot.simulate.findings import Inference
from mailbot.simulate.powers import powers_of

_MOST_READINGS = 120
_NEGLIGIBLE = 0.002  # a reading is dropped below this share of the likeliest one's weight
_CERTAIN = 1000  # the most that evidence can multiply or divide a seat's odds by
_RASH = 0.1  # how much rarer a lie is that nobody forced, or that partners or the host could disprove
_KILLED_THREAT = 0.2  # how likely a threat is to be a night's victim, where anyone else has 1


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


PARAMETERS = Parameters()


@dataclass(frozen=True)
class RoleClaim:
    """All that one player has said of themselves."""

    role: str
    findings: tuple[Inference, ...] = ()
    forced: bool = False  # they were about to be lynched, or everyone had to claim


@dataclass
class Facts:
    """What is publicly known of each seat."""

    roles: dict[int, tuple[str, ...]] = field(default_factory=dict)  # it was shown to have one of these
    sides: dict[int, bool] = field(default_factory=dict)  # it was shown to be a threat, or none
    out: dict[int, bool] = field(default_factory=dict)  # it is out of play, and whether it was killed by night
    claims: dict[int, RoleClaim] = field(default_factory=dict)


class _Reading(NamedTuple):
    roles: dict[int, str]
    liars: tuple[int, ...]
    lies: float  # the chance that those liars, if they are threats, would claim what they did
    remainder: Remainder


def is_plain(deals: Deals, claim: RoleClaim) -> bool:
    return not claim.findings and powers_of(deals.setup, claim.role).plain


def suspicion(deals: Deals, facts: Facts, own: tuple[int, RoleClaim] | None = None) -> list[float]:
    """`own` is the seat of an honest player who asks, with all that they could claim."""
    claims, roles = facts.claims, facts.roles
    if own:
        claims, roles = claims | {own[0]: own[1]}, {own[0]: deals.alike(own[1].role)} | roles
    # A claim of no power and no results bears on its own seat alone, which saves a reading for each.
    plain = {seat for seat, claim in claims.items() if is_plain(deals, claim)}
    weighty = {seat: claim for seat, claim in claims.items() if seat not in plain}
    total, sums = 0.0, [0.0] * deals.seats
    for reading in _readings(deals, roles, weighty):
        weight, chances = _weigh(deals, facts, reading, weighty, plain)
        total += weight
        for seat, chance in chances.items():
            sums[seat] += weight * chance
    # No reading fits if recruits have made more threats than the deal had.
    return [min(1.0, part / total) for part in sums] if total else [0.5] * deals.seats


def _readings(deals: Deals, shown: dict[int, tuple[str, ...]], claims: dict[int, RoleClaim]) -> list[_Reading]:
    def reading(roles: dict[int, str], liars: tuple[int, ...], lies: float) -> _Reading:
        return _Reading(roles, liars, lies, deals.remainder(tuple(sorted(roles.values()))))

    readings = [reading({seat: roles[0] for seat, roles in shown.items() if len(roles) == 1}, (), 1)]
    for seat in [seat for seat in shown | claims if seat not in readings[0].roles]:
        options = shown.get(seat) or [role for role in deals.alike(claims[seat].role) if role not in deals.threats]
        grown = [reading(r.roles | {seat: role}, r.liars, r.lies) for r in readings for role in options]
        if seat not in shown:
            lie = _chance_of_lie(deals, claims[seat])
            room = (r for r in readings if len(r.liars) < max(r.remainder.threats))
            grown += [_Reading(r.roles, (*r.liars, seat), r.lies * lie, r.remainder) for r in room]
        readings = _likeliest(grown, deals.seats) or readings
    return readings


def _likeliest(readings: list[_Reading], seats: int) -> list[_Reading]:
    if len(readings) <= 2:
        return readings
    weights = [
        r.lies * r.remainder.chance * (r.remainder.expected_threats / max(1, seats - len(r.roles))) ** len(r.liars)
        for r in readings
    ]
    best = sorted(range(len(readings)), key=weights.__getitem__, reverse=True)[:_MOST_READINGS]
    return [readings[i] for i in best if weights[i] >= _NEGLIGIBLE * weights[best[0]]]


def _chance_of_lie(deals: Deals, claim: RoleClaim) -> float:
    """The chance that a threat would make this claim."""
    shares, powers = deals.remainder(()).harmless_roles, powers_of(deals.setup, claim.role)
    plain = sum(deals.remainder(()).plain_roles.values())
    if powers.plain:
        chance = 1 - PARAMETERS.bluff
    else:
        share = sum(shares.get(role, 0) for role in deals.alike(claim.role)) or min(shares.values(), default=1)
        chance = (PARAMETERS.bluff if plain else 1) * share / max(1 - plain, share)
    return chance if claim.forced and not powers.provable else chance * _RASH


def _weigh(
    deals: Deals, facts: Facts, reading: _Reading, claims: dict[int, RoleClaim], plain: set[int]
) -> tuple[float, dict[int, float]]:
    """A reading's weight, and each seat's chance of being a threat if it is the true one."""
    remainder = reading.remainder
    weight = reading.lies * remainder.chance * _unchallenged(deals, facts, reading, claims)
    evidence = _evidence(deals, reading, claims)
    chances, odds = dict[int, float](), dict[int, float]()
    for seat in range(deals.seats):
        values = evidence.get(seat)
        if role := reading.roles.get(seat):
            weight *= values.get(role, 1) if values else 1
            weight *= 1 / _CERTAIN if facts.sides.get(seat) is (role not in deals.threats) else 1
            if role in deals.threats:
                chances[seat] = 1
            continue
        threat = mean(remainder.threat_roles, values) if values else 1
        harmless = mean(remainder.harmless_roles, values) if values else 1
        if seat in plain:
            shares = remainder.plain_roles
            threat *= 1 - PARAMETERS.bluff if len(shares) < len(remainder.harmless_roles) else 1
            harmless = mean(shares, values) if values and shares else sum(shares.values())
        if seat in facts.sides:
            threat, harmless = (threat, 0) if facts.sides[seat] else (threat / _CERTAIN, harmless)
        elif facts.out.get(seat):
            threat *= _KILLED_THREAT
        if seat in reading.liars:
            weight, chances[seat] = weight * threat, 1
        else:
            harmless = max(harmless, threat / _CERTAIN)
            weight, odds[seat] = weight * harmless, threat / harmless
    fit, spread = _spread(remainder, odds, len(reading.liars))
    return weight * fit, chances | spread


def _evidence(deals: Deals, reading: _Reading, claims: dict[int, RoleClaim]) -> dict[int, Shares]:
    """For each seat, the product of the findings about it that the reading takes as honest."""
    evidence: dict[int, Shares] = {}
    for speaker, claim in claims.items():
        if (role := reading.roles.get(speaker)) and role not in deals.threats:
            for finding in claim.findings:
                if new := finding.weights.get(role):
                    old = evidence.get(finding.seat)
                    evidence[finding.seat] = {name: old[name] * new[name] for name in new} if old else new
    return evidence


def _unchallenged(deals: Deals, facts: Facts, reading: _Reading, claims: dict[int, RoleClaim]) -> float:
    """The chance that no real holder of a falsely claimed role has spoken up, though they could tell it was a lie."""
    if not reading.liars:
        return 1
    unknown = [seat for seat in range(deals.seats) if seat not in reading.roles and seat not in reading.liars]
    alive = sum(seat not in facts.out for seat in unknown) / max(1, len(unknown))
    chance, lies = 1.0, [claims[seat].role for seat in reading.liars]
    for name in dict.fromkeys(lies):
        holders = sum(reading.remainder.copies.get(role, 0) for role in deals.alike(name))
        if round(holders) <= lies.count(name) or powers_of(deals.setup, name).provable:
            chance *= 1 - min(1, holders) * alive * (1 - PARAMETERS.doubt)
    return chance


def _spread(remainder: Remainder, odds: dict[int, float], liars: int) -> tuple[float, dict[int, float]]:
    """Share out the threats that are not among the liars, over seats with these odds.

    Returns the likelihood summed over every way to do so, and each seat's part of that sum.
    """
    seats = len(odds) + liars
    priors = {n - liars: chance / comb(seats, n) for n, chance in remainder.threats.items() if liars <= n <= seats}
    ways = [1.0] + [0.0] * max(priors, default=0)  # ways[n] sums, over each set of n seats, the product of their odds
    for own in odds.values():
        for n in range(len(ways) - 1, 0, -1):
            ways[n] += own * ways[n - 1]
    total = sum([prior * ways[n] for n, prior in priors.items()])
    if not total:
        return 0, {}
    chances = dict.fromkeys(odds.values(), 0.0)
    for own in chances:
        without = 1.0  # ways[n - 1], over the other seats alone
        for n in range(1, len(ways)):
            chances[own] += priors.get(n, 0) * own * without / total
            without = max(0.0, ways[n] - own * without)
    return total, {seat: chances[own] for seat, own in odds.items()}
