"""Who is with whom, and when they may talk."""

from __future__ import annotations

from engine.kits import kits
from engine.setup import Setup
from engine.state import State


def members(setup: Setup, state: State, group: str) -> list[int]:
    """In play or not."""
    return [seat for seat, kit in enumerate(kits(setup, state)) if group in kit.groups]


def playing(setup: Setup, state: State, group: str) -> tuple[int, ...]:
    held = kits(setup, state)
    return tuple([seat for seat in state.in_play if group in held[seat].groups])


def sharers(setup: Setup, state: State, seat: int, key: str | None) -> tuple[int, ...]:
    """Those in play who have an ability in common with a seat, through a group."""
    group = kits(setup, state)[seat].shared.get(key or "")
    return playing(setup, state, group) if group else ()


def teammates(setup: Setup, state: State, seat: int) -> list[int]:
    """The others, in play or not, whom a group of a seat's has shown to be what they are."""
    told = [group for group in kits(setup, state)[seat].groups if setup.group(group).knows != "names"]
    return sorted({mate for group in told for mate in members(setup, state, group)} - {seat})


def chats(setup: Setup, state: State, seat: int) -> list[str]:
    """Those of a seat's groups that can ever talk."""
    return [group for group in kits(setup, state)[seat].groups if setup.hours_of(group)]


def partners(setup: Setup, state: State, seat: int) -> list[int]:
    """The others in play who share a chat with a seat, open or not."""
    return sorted({other for group in chats(setup, state, seat) for other in playing(setup, state, group)} - {seat})


def chat_names(setup: Setup, state: State, seat: int) -> dict[str, str]:
    """A seat's chats, by the names that it knows them by. Two of one name are numbered as it came to have them."""
    named: dict[str, str] = {}
    for group in chats(setup, state, seat):
        name = group.partition("#")[0]
        named[next(own for n in range(1, len(named) + 2) if (own := f"{name} {n}" if n > 1 else name) not in named)] = (
            group
        )
    return named
