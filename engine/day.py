"""Resolve a day: votes, the lynch, departures."""

from dataclasses import replace

from engine.board import Board
from engine.chance import Chance
from engine.effects.harm import stand_in
from engine.effects.votes import use_pardons
from engine.events import Event
from engine.goals import met, own_goal
from engine.kits import kit_of
from engine.night.actions import apply, carry_out, may_act, open_board
from engine.night.aftermath import Deaths, conclude, fire
from engine.orders import NOBODY, Ballots, Page
from engine.setup import Setup
from engine.state import Deed, State

VoteTotals = dict[int | None, int]
_LYNCH = frozenset(("lynch",))


def votes_cast(page: Page) -> Ballots:
    return {seat: order.target for seat in sorted(page) for order in page[seat] if order.verb == "vote"}


def count(state: State, page: Page) -> list[Event]:
    """The votes as they were cast, the largest wagon first. The public never sees more of them than this."""
    voters: dict[int | None, list[str]] = {}
    for seat, target in votes_cast(page).items():
        voters.setdefault(target, []).append(state.seats[seat].player)
    ranked = sorted(voters.items(), key=lambda item: (-len(item[1]), item[0] is None, item[0]))
    return [Event("votes", target=state.name(t) or NOBODY, names=tuple(own), number=len(own)) for t, own in ranked]


def is_hammered(setup: Setup, state: State, page: Page, chance: Chance) -> bool:
    """Whether one candidate, or "no lynch", has a majority of the players who may vote."""
    if not state.phase.is_day:
        return False
    return _is_majority(state, _weighted_totals(open_board(setup, state, page, chance, cast=votes_cast(page))))


def resolve_day(
    setup: Setup, state: State, page: Page, chance: Chance, voted: tuple[int, ...]
) -> tuple[State, list[Event]]:
    cast, events = votes_cast(page), count(state, page)
    board = open_board(setup, state, page, chance, cast={seat: cast[seat] for seat in (*voted, *cast) if seat in cast})
    tally = _weighted_totals(board)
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
    if spared := {i: kit_of(setup, state.seats[i]).own for i in board.spared if i in state.in_play}:
        state, more = fire(setup, state, chance, "spared", spared, cast=board.cast)
        events += more
    if state.leaving:
        early_test = setup.rules.leaver_goal == "before_votes"
        state = _depart(state, ready if early_test else _ready_to_leave(setup, state), events)
    return state, events


def _weighted_totals(board: Board) -> VoteTotals:
    """Count the votes at their weights. A weight that another player sets overrides the voter's own."""
    setup, state = board.setup, board.state
    acting = [action for action in board.actions if action.order and may_act(board, action)]
    for action in acting:
        carry_out(board, action)
    apply(board, board.standing, "vote")
    board.weights |= state.weights
    acting.sort(key=lambda action: action.aim != action.actor and "reweighs" in action.ability.traits)
    apply(board, acting, "vote")
    early_test = setup.rules.leaver_goal == "before_votes"
    weights = board.weights | dict.fromkeys(_ready_to_leave(setup, state) if early_test else state.leaving, 0)
    tally: VoteTotals = {}
    for seat, target in sorted(board.cast.items()):
        if weight := weights.get(seat, 1):
            target = board.changers[seat].second if seat in board.changers else target
            tally[target] = tally.get(target, 0) + weight
    for seat, extra in sorted(board.extra.items()):
        tally[seat] = tally.get(seat, 0) + extra
    return {target: weight for target, weight in tally.items() if weight > 0}


def _is_majority(state: State, tally: VoteTotals) -> bool:
    return 2 * max(tally.values(), default=0) > sum(not state.banned(seat, "vote") for seat in state.in_play)


def _victims(board: Board, tally: VoteTotals, events: list[Event]) -> dict[int, tuple[str, ...]]:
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
    board.spared = doomed  # unless they are among the victims
    if pardons := use_pardons(board, doomed):
        events += pardons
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
            seats[i], quiet = replace(seats[i], fate="left", out_turn=state.turn, won=True), -1
            events.append(Event("left", target=seats[i].player))
        elif seats[i].in_play:
            events.append(Event("cannot_leave", "seats", (i,)))
    return state.but(seats=tuple(seats), quiet=quiet)
