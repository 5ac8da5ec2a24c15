"""The secrets of a finished game, gathered for its page."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.events import Event
from engine.goals import Progress, goal_of, own_goal, standing_of
from engine.orders import spell
from engine.setup import Setup
from engine.state import Seat, State
from mailbot.errors import BadFile
from mailbot.fairness.verify import verify
from mailbot.hosting.digest import fates_of
from mailbot.hosting.views import character_of
from mailbot.model.records import Game, Resolved
from mailbot.model.rulings import Act
from mailbot.render.pages.picture import ActionRow, rows_of
from mailbot.render.pages.public_facts import sentence
from mailbot.render.templates import render


@dataclass(frozen=True)
class GoalStanding:
    """Where a goal stood when a phase had ended."""

    phase: str
    progress: Progress
    won: bool
    lost: bool


@dataclass(frozen=True)
class SeatStory:
    seat: Seat
    dealt: Seat
    colour: int  # its faction's rank by size, which picks its colour
    out_in: str
    goal: str
    marks: list[GoalStanding]
    role: str
    card: str  # if the host wrote it
    character: str
    fate: str | None


@dataclass(frozen=True)
class PhaseSecrets:
    rows: list[ActionRow]
    account: list[str]
    told: list[tuple[list[str], str]]
    rulings: tuple[str, ...] = ()
    by_hand: tuple[tuple[str, str], ...] = ()  # each order that the host resolved, after its sender


@dataclass(frozen=True)
class WholeStory:
    winners: list[str]
    parts: list[SeatStory]
    phases: list[PhaseSecrets]
    dice: list[Event]
    lots: list[tuple[str, str]]  # the phase, and what was drawn
    seed: int
    salt: str
    fixed: list[str]  # the players whose roles the host chose
    faults: list[str]  # found by the check of the commitment


def whole_story(game: Game, history: Sequence[Resolved], export: str, templates: str) -> WholeStory:
    events = [*game.opening_events, *(event for phase in history for event in phase.events)]
    return WholeStory(
        game.state.winners,
        [_seat_story(game, history, seat, fate, templates) for seat, fate in enumerate(fates_of(game, history))],
        [_phase_secrets(game.setup, phase, templates) for phase in history],
        [event for event in events if event.kind == "rolled"],
        [
            (str(phase.state.phase), sentence(event, game.setup, templates))
            for phase in history
            for event in phase.events
            if event.kind == "lot"
        ],
        game.seed,
        game.salt,
        list(game.fixed),
        _faults(export, game.commitment),
    )


def _faults(export: str, commitment: str) -> list[str]:
    """Check the export against the commitment. It goes through a file, so this is the very check that players run."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.toml")
        path.write_bytes(export.encode())
        try:
            verify(path, commitment)
        except BadFile as error:
            return error.faults
    return []


def _seat_story(game: Game, history: Sequence[Resolved], i: int, fate: str | None, templates: str) -> SeatStory:
    setup, seat, first = game.setup, game.state.seats[i], history[0].state.seats[i]
    factions = [name for name, _ in Counter(other.faction for other in game.state.seats).most_common()]
    return SeatStory(
        seat,
        replace(first, role=first.dealt, faction=setup.roles[first.dealt].faction) if first.dealt else first,
        factions.index(seat.faction),
        next((str(phase.state.phase) for phase in history if phase.state.turn == seat.out_turn), ""),
        render("pages/goal.txt", templates, setup=setup, seat=seat, own=own_goal(setup, seat)),
        [_standing(setup, str(phase.state.phase), phase.after, i) for phase in history if not setup.by_hand],
        setup.name_on_card(seat.role),
        setup.roles[seat.role].about if setup.roles[seat.role].by_hand else "",
        character_of(game, i),
        fate,
    )


def _standing(setup: Setup, phase: str, state: State, i: int) -> GoalStanding:
    seat = state.seats[i]
    goal, own = goal_of(setup, seat), own_goal(setup, seat)
    progress = standing_of(setup, state, i) if goal else Progress(int(seat.in_play), 1, int(seat.in_play))
    # The dead can still win with their faction, or by a goal that wins at once, but by no other.
    too_dead = seat.dead and own is not None and not setup.roles[seat.role].wins_at_once
    return GoalStanding(phase, progress, seat.won, not seat.won and (too_dead or progress.impossible))


def _phase_secrets(setup: Setup, phase: Resolved, templates: str) -> PhaseSecrets:
    cast = {event.target: event.number for event in phase.events if event.kind == "votes"}
    weighted = {event.target: event.number for event in phase.events if event.kind == "tally"}
    dull = ("stalemate", "one_side", "tally") if cast == weighted else ("stalemate", "one_side")
    return PhaseSecrets(
        rows_of(setup, phase),
        [sentence(e, setup, templates) for e in phase.events if e.audience == "host" and e.kind not in dull],
        [
            ([phase.after.name(seat) for seat in event.seats], sentence(event, setup, templates))
            for event in phase.events
            if event.seats
        ],
        tuple(ruling.words for ruling in phase.rulings if ruling.is_hosts_own),
        orders_by_hand(setup, phase),
    )


def orders_by_hand(setup: Setup, phase: Resolved) -> tuple[tuple[str, str], ...]:
    """Each order of a phase that the host resolved, after its sender."""
    verbs, state = {rule.verb for rule in setup.abilities.values() if rule.by_hand}, phase.state
    orders = [(own.name, own.order) for own in phase.rulings if isinstance(own, Act) and own.request.word in verbs]
    pages = (phase.book.now, phase.book.early if setup.by_hand else {})  # an order by day may have been for that day
    sent = (order for page in pages for own in page.values() for order in own if order.verb in verbs)
    return (*orders, *((state.name(order.seat), spell(setup, state, order)) for order in sent))
