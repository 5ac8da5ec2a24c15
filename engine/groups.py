"""Find the members of groups, and the chats that a seat is in."""

from engine.kits import kit_of, kits
from engine.setup import Setup
from engine.state import State


def members(setup: Setup, state: State, group: str) -> list[int]:
    """All members of a group, whether they are in play or not."""
    return [seat for seat, kit in enumerate(kits(setup, state)) if group in kit.groups]


def playing(setup: Setup, state: State, group: str) -> tuple[int, ...]:
    return tuple([seat for seat in state.in_play if group in kit_of(setup, state.seats[seat]).groups])


def sharers(setup: Setup, state: State, seat: int, key: str | None) -> tuple[int, ...]:
    """The seats in play that share an ability with this seat through a group, itself included."""
    group = kit_of(setup, state.seats[seat]).shared.get(key or "")
    return playing(setup, state, group) if group else ()


def teammates(setup: Setup, state: State, seat: int) -> list[int]:
    """The other seats, in play or not, whose role or faction this seat knows through a group."""
    told = [group for group in kit_of(setup, state.seats[seat]).groups if setup.group(group).knows != "names"]
    return sorted({mate for group in told for mate in members(setup, state, group)} - {seat})


def chats(setup: Setup, state: State, seat: int) -> list[str]:
    """A seat's groups that have a chat in some phase."""
    return [group for group in kit_of(setup, state.seats[seat]).groups if setup.hours_of(group)]


def partners(setup: Setup, state: State, seat: int) -> list[int]:
    """The others in play who share a chat with a seat, open or not."""
    return sorted({other for group in chats(setup, state, seat) for other in playing(setup, state, group)} - {seat})


def chat_names(setup: Setup, state: State, seat: int) -> dict[str, str]:
    """Map the name by which a seat knows each of its chats to the group. A second chat of one name gets a number."""
    named: dict[str, str] = {}
    for group in chats(setup, state, seat):
        name = group.partition("#")[0]
        numbered = [name, *(f"{name} {n}" for n in range(2, len(named) + 2))]
        named[next(own for own in numbered if own not in named)] = group
    return named
