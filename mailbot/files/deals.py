"""The deals of a setup: those that it lists, or all that its lot can give, each with its odds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb, factorial, prod

from engine.setup import Deal, Lot, Setup

_MOST_DRAWS = 20_000  # the most outcomes of a lot that are worked out


def lot_faults(lot: Lot) -> Iterator[str]:
    if bool(lot.pile) == bool(lot.letters):
        yield "a lot draws either from a `pile` of roles, or `letters`. Give one of the two."
    elif lot.pile and (lot.draws or lot.gives or lot.fill):
        yield "`draws`, `gives` and `fill` go with `letters`. Remove them."
    elif lot.pile and not (Counter(lot.always) <= Counter(lot.pile) and lot.players >= sum(lot.always.values())):
        yield "`always` must be part of the pile, and no more than the players. Change one of them."
    elif lot.pile and lot.players > sum(lot.pile.values()):
        yield f"the pile has too few roles for {lot.players} players. Add some."
    elif lot.letters and not (lot.draws and lot.fill and lot.gives.keys() == lot.letters.keys()):
        yield "`letters` need a number of `draws`, a role to `fill` up with, and what each of them `gives`. Add that."
    elif not all(lot.gives.values()):
        yield "a letter gives a list of deals: for none of it, for one, and so on. Fill it."
    elif _size(lot) > _MOST_DRAWS:
        yield f"this can fall in more than {_MOST_DRAWS} ways. Draw less, or from fewer kinds."
    elif any(sum(deal.values()) != lot.players for deal in _drawn(lot)[0]):
        yield f"some draws give more roles than {lot.players}. Raise `players`, or give fewer."


def _size(lot: Lot) -> int:
    kinds, draws = (len(lot.pile), _smaller_part(lot)) if lot.pile else (len(lot.letters), lot.draws)
    return comb(kinds + draws - 1, draws)


def _smaller_part(lot: Lot) -> int:
    """The number of roles that are drawn from the pile, or that stay in it, whichever is smaller."""
    return min(lot.players - sum(lot.always.values()), sum(lot.pile.values()) - lot.players)


def with_deals(setup: Setup) -> Setup:
    """Fill in a lot's deals, which are not stored since there can be hundreds. Their order here must never change."""
    deals, odds = _drawn(setup.lot) if setup.lot else (setup.deals, setup.odds)
    return replace(setup, deals=deals, odds=odds)


def _drawn(lot: Lot) -> tuple[tuple[Deal, ...], tuple[int, ...]]:
    odds = Counter[tuple[tuple[str, int], ...]]()
    for deal, ways in _from_pile(lot) if lot.pile else _from_letters(lot):
        if ways:
            odds[tuple(sorted((+deal).items()))] += ways
    return tuple(dict(deal) for deal in odds), tuple(odds.values())


def _from_pile(lot: Lot) -> Iterator[tuple[Counter[str], int]]:
    """What is `always` there is set aside first, and the rest is drawn from what remains."""
    rest = Counter(lot.pile) - Counter(lot.always)
    for some in map(Counter, combinations_with_replacement(rest, _smaller_part(lot))):
        taken = some if some.total() == lot.players - sum(lot.always.values()) else rest - some
        yield taken + Counter(lot.always), prod(comb(rest[role], n) for role, n in some.items())


def _from_letters(lot: Lot) -> Iterator[tuple[Counter[str], int]]:
    for letters in map(Counter, combinations_with_replacement(lot.letters, lot.draws)):
        deal = Counter(lot.always)
        for letter, gives in lot.gives.items():
            deal.update(gives[min(letters[letter], len(gives) - 1)])
        deal[lot.fill or ""] += max(0, lot.players - deal.total())
        orders = factorial(lot.draws) // prod(map(factorial, letters.values()))
        yield deal, orders * prod(lot.letters[letter] ** n for letter, n in letters.items())
