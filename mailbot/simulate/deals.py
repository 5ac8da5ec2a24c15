"""What the published deals tell every player: who the town is, and which roles the unknown seats may have."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from math import perm, prod

from engine.setup import Setup
from mailbot.simulate.powers import powers_of

Shares = dict[str, float]  # a number for each role

_UNDEALT = 0.001  # the weight of a role that the deal has run out of, since a recruit or a masked death can show one
_MOST_CACHED = 20_000
# Where no deal is published, players assume a usual one.
_USUAL_THREATS = 0.25  # as a share of the seats
_USUAL_PLAIN = 0.6  # as a share of the town


@dataclass(frozen=True)
class Remainder:
    """What is left for the other seats, supposing that some seats have certain roles."""

    chance: float  # the chance that those seats were dealt those roles
    threats: dict[int, float]  # the chance of each number of threats among the others
    harmless_roles: Shares  # the chance of each role, for a seat that is no threat
    threat_roles: Shares
    plain_roles: Shares  # those of the harmless roles that have no power, with the same shares
    copies: Shares  # the average number left of each role; empty if no deal is published

    @property
    def expected_threats(self) -> float:
        return sum(count * chance for count, chance in self.threats.items())


def mean(shares: Shares, values: Shares) -> float:
    """The mean of the values, weighted by the shares. It is 1 if there are no shares."""
    return sum([share * values[role] for role, share in shares.items()]) if shares else 1


class Deals:
    """The town is the largest faction, if its members share a goal but are no team. Its rivals are the threats."""

    def __init__(self, setup: Setup, seats: int) -> None:
        self.setup, self.seats = setup, seats
        weighted = () if setup.is_closed else zip(setup.deals, setup.odds or [1] * len(setup.deals), strict=True)
        fitting = [(deal, odds) for deal, odds in weighted if sum(deal.values()) == seats]
        total = sum(odds for _, odds in fitting)
        self._published = [(deal, odds / total) for deal, odds in fitting]
        self.roles = tuple(dict.fromkeys(role for deal, _ in fitting for role in deal)) or setup.listed_roles
        self.town = self._find_town()
        self.hostile = setup.hostile - {self.town}
        self.threats = frozenset(name for name, role in setup.roles.items() if role.faction in self.hostile)
        self.claims_help = self._claims_help()
        self.weights: dict[object, dict[str, Shares]] = {}  # a cache for `Evidence`
        self._remainders: dict[tuple[str, ...], Remainder] = {}
        self._alike: dict[str, tuple[str, ...]] = {}

    def _find_town(self) -> str | None:
        setup, sizes = self.setup, dict.fromkeys(self.setup.factions, 0.0)
        for deal, odds in self._published or [(dict.fromkeys(self.roles, 1), 1)]:
            for role, copies in deal.items():
                sizes[setup.roles[role].faction] += odds * copies
        name = max(sizes, key=sizes.__getitem__)
        faction = setup.factions[name]
        return name if faction.goal and not faction.team and not faction.bystander else None

    def _claims_help(self) -> bool:
        """False if every player is in a group and the threats have the same roles, as where all are Lovers.

        The threats would then claim as a group like any other, which simulated players cannot do.
        """
        cards = self.setup.roles
        shared = {cards[role].variant_of or role for role in self.roles if role in self.threats}
        return not all((cards[r].variant_of or r) in shared and powers_of(self.setup, r).provable for r in self.roles)

    def alike(self, name: str) -> tuple[str, ...]:
        """The dealt roles that a card or a death can show under this name: each sanity of a Cop, for example."""
        if name not in self._alike:
            cards = ((role, self.setup.roles[role]) for role in self.roles)
            found = tuple(role for role, card in cards if name in (role, card.believes, card.shown_as, card.title))
            self._alike[name] = found or ((name,) if name in self.setup.roles else ())
        return self._alike[name]

    def remainder(self, placed: tuple[str, ...]) -> Remainder:
        """`placed` holds one role for each seat that is accounted for, sorted."""
        if placed not in self._remainders:
            if len(self._remainders) > _MOST_CACHED:
                self._remainders.clear()
            self._remainders[placed] = self._of_published(placed) if self._published else self._of_usual(placed)
        return self._remainders[placed]

    def average(self, values: Shares) -> float:
        """The mean of a value by role, for a seat of which nothing is known."""
        whole = self.remainder(())
        threat = min(1, whole.expected_threats / self.seats)
        return (1 - threat) * mean(whole.harmless_roles, values) + threat * mean(whole.threat_roles, values)

    def _of_published(self, placed: tuple[str, ...]) -> Remainder:
        taken, deals = Counter(placed), self._published
        for role, count in taken.items():
            fitting = [(deal, odds * perm(deal[role], count)) for deal, odds in deals if deal.get(role, 0) >= count]
            deals = fitting or [(deal, odds * _UNDEALT ** (count - deal.get(role, 0))) for deal, odds in deals]
        total = sum(odds for _, odds in deals)
        threats, copies = dict[int, float](), dict[str, float]()
        for deal, odds in deals:
            hidden = 0
            for role, dealt in deal.items():
                if (left := dealt - taken.get(role, 0)) > 0:
                    copies[role] = copies.get(role, 0) + left * odds / total
                    hidden += left if role in self.threats else 0
            hidden = max(hidden, 1)  # or the game would be over
            threats[hidden] = threats.get(hidden, 0) + odds / total
        return Remainder(total / perm(self.seats, len(placed)), threats, *self._by_side(copies), copies)

    def _of_usual(self, placed: tuple[str, ...]) -> Remainder:
        plain = [role for role in self.roles if role not in self.threats and powers_of(self.setup, role).plain]
        powered = sum(role not in self.threats for role in self.roles) - len(plain)
        weights = dict.fromkeys(self.roles, (1 - _USUAL_PLAIN) / max(powered, 1))
        harmless, hostile, plain_shares = self._by_side(weights | {role: _USUAL_PLAIN / len(plain) for role in plain})
        dealt, found = max(1, round(_USUAL_THREATS * self.seats)), sum(role in self.threats for role in placed)
        # A role that the rules do not list is taken to be as rare as the rarest that they do.
        shares = ((hostile if role in self.threats else harmless, role) for role in placed)
        chance = prod(side.get(role) or min(side.values(), default=1) for side, role in shares)
        chance *= (1 - _USUAL_THREATS) ** (len(placed) - found) * _USUAL_THREATS**found
        hidden = max(dealt - found, 1)
        return Remainder(chance, {hidden: 0.8, hidden + 1: 0.2}, harmless, hostile, plain_shares, {})

    def _by_side(self, weights: Shares) -> tuple[Shares, Shares, Shares]:
        """The shares of the harmless roles, of the threats, and of the plain ones among the harmless."""
        harmless = _normalised({role: weight for role, weight in weights.items() if role not in self.threats})
        hostile = _normalised({role: weight for role, weight in weights.items() if role in self.threats})
        return harmless, hostile, {role: share for role, share in harmless.items() if powers_of(self.setup, role).plain}


def _normalised(weights: Shares) -> Shares:
    total = sum(weights.values())
    return {role: weight / total for role, weight in weights.items()}


@lru_cache(maxsize=16)
def deals_of(setup: Setup, seats: int) -> Deals:
    return Deals(setup, seats)
