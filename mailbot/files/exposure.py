"""Find the cards that, together with the published deal, show a player's side to someone who is not told it."""

from collections import Counter
from collections.abc import Iterator

from engine.kits import kit_of
from engine.setup import Deal, Setup
from engine.state import Seat


def exposures(setup: Setup) -> Iterator[str]:
    """A warning for each role and group. A closed game publishes no deal, and so has none."""
    roles = dict.fromkeys(role for deal in setup.deals for role in deal) if not setup.is_closed else {}
    groups = {role: kit_of(setup, Seat("", role, setup.roles[role].faction)).groups for role in roles}
    for role in roles:
        for group in (group for group in groups[role] if setup.group(group).knows == "names"):
            # Its holder cannot tell apart the deals in which their card reads the same, so every one must agree.
            sides_by_size: dict[int, set[str]] = {}
            anyones: set[str] = set()
            for deal in setup.deals:
                for own in (own for own in deal if _on_the_card(setup, own) == _on_the_card(setup, role)):
                    strangers = _strangers(setup, deal, own, groups)
                    mates = Counter({other: n for other, n in strangers.items() if group in groups[other]})
                    sides_by_size.setdefault(mates.total(), set()).update(setup.roles[m].faction for m in mates)
                    anyones.update(setup.roles[other].faction for other in strangers)
            # To a Mafia that faces only the Town, every stranger's side is plain without any group.
            for side in sorted({min(sides) for sides in sides_by_size.values() if len(sides) == 1 < len(anyones)}):
                yield (
                    f'the card of {role} names the others in "{group}", and the published deal shows that they are '
                    f"{side}. If that is not meant, put closed = true under [rules], or deal the group in several ways."
                )


def _on_the_card(setup: Setup, role: str) -> str:
    return setup.roles[role].believes or role


def _strangers(setup: Setup, deal: Deal, role: str, groups: dict[str, tuple[str, ...]]) -> Counter[str]:
    """The other players' roles, without those whose side a group of this role's tells it."""
    telling = {group for group in groups[role] if setup.group(group).knows != "names"}
    others = Counter(deal) - Counter([role])
    return Counter({other: count for other, count in others.items() if telling.isdisjoint(groups[other])})
