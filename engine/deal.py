"""Deal the roles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from engine.chance import Chance
from engine.setup import Setup
from engine.state import Seat


def _fitting(setup: Setup, players: int, fixed: Mapping[str, str]) -> list[tuple[Counter[str], int]]:
    wanted = Counter(fixed.values())
    key = "deals", players, frozenset(wanted.items())
    found: list[tuple[Counter[str], int]] | None = setup.memo.get(key)
    if found is None:
        deals = [Counter(deal) for deal in setup.deals] or [wanted]
        every = zip(deals, setup.odds or [1] * len(deals), strict=True)
        found = setup.memo[key] = [(deal, odds) for deal, odds in every if deal.total() == players and wanted <= deal]
    return found


def possible_deals(setup: Setup, players: int, fixed: Mapping[str, str]) -> list[Counter[str]]:
    """The setup's deals that seat this many players and hold the roles that the host fixed."""
    return [deal for deal, _ in _fitting(setup, players, fixed)]


def deal(
    setup: Setup, players: Sequence[str], fixed: Mapping[str, str], chance: Chance
) -> tuple[tuple[Seat, ...], tuple[str, ...]]:
    """The seats, and what is left of the setup's pile."""
    fitting = _fitting(setup, len(players), fixed)
    bounds = list(accumulate(odds for _, odds in fitting))
    number = chance.number("variant") % bounds[-1]
    drawn = next(deal for (deal, _), bound in zip(fitting, bounds, strict=True) if number < bound)
    pile = chance.shuffled("deal", sorted((drawn - Counter(fixed.values())).elements()))
    seats = []
    for i, player in enumerate(players):
        name = fixed.get(player) or pile.pop()
        role = setup.roles[name]
        secret = chance.pick(f"goal/{i}", sorted(role.secret_goals)) if role.secret_goals else None
        seats.append(Seat(player, name, role.faction, secret_goal=secret, kind=role.variant_of or ""))
    return tuple(seats), tuple(sorted((Counter(setup.lot.pile) - drawn).elements())) if setup.lot else ()
