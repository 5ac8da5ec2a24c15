"""Check that an ability's `only_on` uses nothing but what its player knows.

The engine tests a filter against that knowledge alone, so none can leak. This finds those that would therefore refuse
targets which their author meant to allow, or allow those that they meant to refuse.
"""

from collections.abc import Iterator

from engine.kits import kit_of
from engine.rule import Ability, Condition
from engine.setup import Setup
from engine.state import Seat

_KNOWN_SELECTORS = frozenset(("self", "others", "anyone", "target"))
_FIX = "a refused order would give that away. Test it with `if` instead, where it stays secret."


def filter_faults(setup: Setup, key: str) -> Iterator[str]:
    ability = setup.abilities[key]
    for part in ability.only_on.walk() if ability.only_on else ():
        if unknown := _unknown_fact(setup, part) or next(_unknown_names(setup, key, ability, part), ""):
            yield f"the player does not know {unknown}, and {_FIX}"


def _unknown_fact(setup: Setup, part: Condition) -> str:
    counter, is_anothers = setup.counters.get(part.counter or ""), not {"self"}.issuperset(part.of)
    secrets = {
        "what others have or can do": part.has or part.can,
        "whether an action succeeded": part.succeeded,
        "what others have used": (part.used or part.unused) and is_anothers,
        "of any deed but a vote": part.did not in (None, "vote"),
        "where that counter stands": counter and (counter.secret or (is_anothers and counter.per != "game")),
        "how that will come out": part.parity or part.chance or part.chose or part.outlive,
    }
    return next((words for words, is_used in secrets.items() if is_used), "")


def _unknown_names(setup: Setup, key: str, ability: Ability, part: Condition) -> Iterator[str]:
    """A death shows who the dead were. Of the living, a player knows only their own groups and the public statuses."""
    for word in (*part.who, *part.is_, *part.of, *part.on, *part.but):
        status, is_of_the_dead = setup.statuses.get(word), part.dead or part.lynched or "in_play" not in ability.targets
        if word in setup.selectors:
            is_known = word in _KNOWN_SELECTORS
        elif part.of == ("self",) and not (status and status.secret):
            is_known = True
        else:
            is_known = status.public if status else bool(is_of_the_dead) or _holders_are_in(setup, key, word)
        if not is_known:
            yield f'who has "{word}", since that status is not `public`' if status else f'who is "{word}"'


def _holders_are_in(setup: Setup, key: str, group: str) -> bool:
    holders = [Seat("", name, role.faction) for name, role in setup.roles.items()]
    kits = [kit for seat in holders if key in (kit := kit_of(setup, seat)).ordered]
    return all(group in kit.groups for kit in kits) and any(group in kit_of(setup, seat).groups for seat in holders)
