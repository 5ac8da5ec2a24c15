"""Resolve a day: votes, the lynch, departures."""

from __future__ import annotations

from engine.chance import Chance
from engine.effects.harm import stand_in
from engine.events import Event
from engine.fates import Deaths
from engine.goals import met, own_goal
from engine.night.aftermath import conclude
from engine.night.board import Board
from engine.orders import NOBODY, Page
from engine.setup import Setup
from engine.state import Deed, State, altered

Votes = dict[int, int | None]  # None is a vote for no lynch
Tally = dict[int | None, int]
_LYNCH = frozenset(("lynch",))


def votes_cast(page: Page) -> Votes:
    return {seat: order.target for seat in sorted(page) for order in page[seat] if order.verb == "vote"}


def count(state: State, page: Page) -> list[Event]:
    """The votes as cast, most first: all that the public ever sees of them."""
    voters: dict[int | None, list[str]] = {}
    for seat, target in votes_cast(page).items():
        voters.setdefault(target, []).append(state.seats[seat].player)
    ranked = sorted(voters.items(), key=lambda item: (-len(item[1]), item[0] is None, item[0]))
    return [
        Event("votes", target=state.name(target) or NOBODY, names=tuple(names), number=len(names))
        for target, names in ranked
    ]


def is_hammered(setup: Setup, state: State, page: Page, chance: Chance) -> bool:
    """Whether someone, or nobody, has a majority of those who may vote."""
    return state.phase.is_day and _is_majority(
        state, _weighed(Board(setup, state, page, chance, voters=votes_cast(page)))
    )


def resolve_day(
    setup: Setup, state: State, page: Page, chance: Chance, voted: tuple[int, ...] = ()
) -> tuple[State, list[Event]]:
    cast, events = votes_cast(page), count(state, page)
    board = Board(setup, state, page, chance, voters={seat: cast[seat] for seat in (*voted, *cast) if seat in cast})
    tally = _weighed(board)
    for voter, mover in board.changers.items():
        names = state.name(mover.actor), state.name(voter), state.name(mover.second)
        events.append(Event("vote_changed", "host", (), *names))
        if mover.second != cast[voter]:
            board.credit(mover, "move", voter)
    events += [Event("tally", "host", target=state.name(t) or NOBODY, number=n) for t, n in tally.items()]
    if "vote" in setup.counted_deeds:
        board.deeds += [Deed(seat, "vote", target) for seat, target in cast.items() if target is not None]
    ready = _ready_to_leave(setup, state)
    state, more = conclude(board, Deaths(_victims(board, tally, events), lynch=True))
    events += [event for event in more if event.kind != "action"]
    if state.leaving:
        early_test = setup.rules.leaver_goal == "before_votes"
        state = _depart(state, ready if early_test else _ready_to_leave(setup, state), events)
    return state, events


def _weighed(board: Board) -> Tally:
    """What a player does to another's vote goes over what that player does to their own."""
    setup, state = board.setup, board.state
    acting = [action for action in board.actions if action.order and board.may_act(action)]
    for action in acting:
        board.carry_out(action)
    board.apply(board.standing, "vote")
    board.weights |= state.weights
    board.apply(
        sorted(acting, key=lambda action: action.aim != action.actor and "weight" in action.ability.does), "vote"
    )
    early_test = setup.rules.leaver_goal == "before_votes"
    weights = board.weights | dict.fromkeys(_ready_to_leave(setup, state) if early_test else state.leaving, 0)
    tally: Tally = {}
    for seat, target in sorted(board.cast.items()):
        if weight := weights.get(seat, 1):
            target = board.changers[seat].second if seat in board.changers else target
            tally[target] = tally.get(target, 0) + weight
    for seat, extra in sorted(board.extra.items()):
        tally[seat] = tally.get(seat, 0) + extra
    return {target: weight for target, weight in tally.items() if weight > 0}


def _is_majority(state: State, tally: Tally) -> bool:
    return 2 * max(tally.values(), default=0) > sum(not state.banned(seat, "vote") for seat in state.in_play)


def _victims(board: Board, tally: Tally, events: list[Event]) -> dict[int, tuple[str, ...]]:
    state, rules, top = board.state, board.setup.rules, max(tally.values(), default=0)
    if state.verdict is not None:
        ruled: dict[int, tuple[str, ...]] = {seat: ("host",) for seat in state.verdict if state.seats[seat].in_play}
        events += [] if ruled else [Event("no_lynch", text="host")]
        return ruled
    if condemned := [seat for seat in state.in_play if state.seats[seat].condemned]:
        return dict.fromkeys(condemned, ("outed",))
    leaders = sorted((target for target, weight in tally.items() if weight == top), key=lambda t: (t is None, t))
    if rules.lynch == "none" or (rules.lynch == "majority" and not _is_majority(state, tally)):
        leaders = []
    if len(leaders) > 1:
        ties = rules.first_day_ties if state.phase.number == 1 and rules.first_day_ties else rules.ties
        if ties == "lot":
            tied = tuple(state.name(seat) or NOBODY for seat in leaders)
            leaders = [board.chance.pick(f"lot/{state.phase}", leaders)]
            events.append(Event("lot", "host", target=state.name(leaders[0]) or NOBODY, names=tied))
        elif ties == "nobody":
            leaders = []
    doomed = [seat for seat in leaders if seat is not None]
    pardons = [(seat, hold) for seat in doomed for hold in board.lying("pardon", seat)[:1]]
    for seat, pardon in pardons:
        board.wear(pardon)
        board.announce(pardon.action, pardon.effect, seat)
        events.append(Event("pardoned", "host", (), state.name(pardon.action.actor), state.name(seat)))
        doomed = []
    if not doomed and rules.lynch != "none":
        # No reason is given: "a tie" beside an uneven count would betray a secret weight.
        events.append(Event("no_lynch"))
    return {stand_in(board, seat, _LYNCH): () for seat in doomed}


def _ready_to_leave(setup: Setup, state: State) -> list[int]:
    return [seat for seat in state.leaving if met(setup, state, seat, own_goal(setup, state.seats[seat]))]


def _depart(state: State, ready: list[int], events: list[Event]) -> State:
    seats, quiet = list(state.seats), state.quiet
    for i in state.leaving:
        if seats[i].in_play and i in ready:
            seats[i], quiet = altered(seats[i], fate="left", out_turn=state.turn, won=True), -1
            events.append(Event("left", target=seats[i].player))
        elif seats[i].in_play:
            events.append(Event("cannot_leave", "seats", (i,)))
    return state.but(seats=tuple(seats), quiet=quiet)
