"""What a player may know, gathered for the templates. Nothing else of the state reaches them."""

from __future__ import annotations

from dataclasses import dataclass

from engine import limits
from engine.book import is_short
from engine.goals import own_goal
from engine.orders import Book, Page, spell
from engine.setup import Ability, Goal, Role, Setup
from engine.state import State, team_of, teammates


@dataclass(frozen=True)
class Teammate:
    player: str
    role: str
    in_play: bool


@dataclass(frozen=True)
class Card:
    name: str
    role: Role
    faction: str
    goal: Goal | None
    abilities: list[Ability]
    group_abilities: list[Ability]
    spent: list[Ability]
    teammates: list[Teammate]
    examples: list[str]  # two names to show orders with


def card_of(setup: Setup, state: State, seat: int) -> Card:
    holder = state.seats[seat]
    role, mates = (
        setup.roles[holder.role],
        teammates(setup, state, seat) if holder.in_play else (),
    )  # the dead hear of no recruits
    keys = role.abilities + tuple(bequest.ability for bequest in holder.inherited)
    others = [state.name(other) for other in state.in_play if other != seat and other not in mates]
    return Card(
        holder.role,
        role,
        holder.faction,
        own_goal(setup, holder),
        [setup.abilities[key] for key in keys],
        [setup.abilities[key] for key in limits.shared(setup, state, seat)],
        # A passive's shots are used up unseen: to show that would tell its holder of an attack.
        [
            a
            for key in keys
            if not (a := setup.abilities[key]).automatic and limits.shots_left(setup, state, seat, key) == 0
        ],
        [Teammate(state.name(mate), state.seats[mate].role, state.seats[mate].in_play) for mate in mates],
        [*others, "NAME", "NAME"][:2],
    )


@dataclass(frozen=True)
class SeatView:
    """One seat's side of the open phase."""

    in_play: bool
    orders: list[str]
    early: list[str]
    team_orders: list[tuple[str, str]]
    team_early: list[tuple[str, str]]
    passed: bool
    final: bool
    short: int  # the number of night orders needed, if too few stand
    may_vote: bool
    usable: list[Ability]
    has_team: bool


def seat_view(setup: Setup, state: State, book: Book, seat: int) -> SeatView:
    holder = state.seats[seat]

    def own(page: Page) -> list[str]:
        return [spell(setup, state, order) for order in page.get(seat, ())]

    def from_team(page: Page) -> list[tuple[str, str]]:
        senders = [s for s in sorted(page) if s != seat and holder.in_play and state.seats[s].faction == holder.faction]
        return [(state.name(s), spell(setup, state, order)) for s in senders for order in page[s] if order.group]

    short = is_short(setup, state, seat, book.night_page(state).get(seat, ()))
    return SeatView(
        holder.in_play,
        own(book.now),
        own(book.early),
        from_team(book.now),
        from_team(book.early),
        seat in book.passed,
        seat in book.final,
        setup.roles[holder.role].min_orders if short else 0,
        not state.phase.is_night and not state.banned(seat, "vote"),
        [setup.abilities[key] for key in limits.usable(setup, state, seat)],
        bool(team_of(setup, holder)),
    )


@dataclass(frozen=True)
class Out:
    player: str
    fate: str
    role: str  # only if it is public


def out_of_play(state: State) -> list[Out]:
    return [Out(seat.player, seat.fate, seat.role if seat.published else "") for seat in state.seats if seat.fate]
