"""Turn a played round into the next state and its events, with all that its deaths and changes set off."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from engine.changes import bring_about, inherit
from engine.conditions import holds
from engine.events import Event
from engine.fates import Deaths, bury, offer_twilight, reseat
from engine.night.action import Action
from engine.night.board import Board
from engine.night.results import results
from engine.state import State, altered

_ACTION = Event("action", "host")
_UNNAMED = "kill"  # the cause of a death that gives nothing away


def conclude(board: Board, deaths: Deaths | None = None, *, midway: bool = False) -> tuple[State, list[Event]]:
    """`deaths` are those that no action caused. `midway` through a phase, changes wait for its end."""
    setup, before, changed = board.setup, board.state, list[Event]()
    deeds, uses, state = len(board.deeds), len(board.uses), before
    if deeds or uses:
        state = state.but(deeds=state.deeds + tuple(board.deeds), uses=state.uses + tuple(board.uses))
    if deaths is None:
        causes: dict[int, tuple[str, ...]] = {i: (a.ability.label or _UNNAMED,) for i, a in board.dying.items()}
        deaths = Deaths(causes | {seat: tuple(sorted(set(map(_label, by)))) for seat, by in board.killed.items()})
    if board.bequests:
        state = inherit(setup, state, board.bequests, changed)
    if board.changes:
        state = state.but(pending=(*state.pending, *board.changes))
    for seat, action in sorted(board.replaced.items()):
        state, event = reseat(state, seat, state.backups[0], _label(action))
        changed.append(event)
    if state.pending and not midway:
        state = _change(board, state, deaths, changed)
    if deaths.causes:
        state = _fall(board, state, deaths, changed)
        board.gone.update(deaths.causes, board.dying)
        state = state if midway else _change(board, state, deaths, changed)
    learned = results(board) if board.actions else []
    if len(board.deeds) > deeds or len(board.uses) > uses:
        state = state.but(deeds=state.deeds + tuple(board.deeds[deeds:]), uses=state.uses + tuple(board.uses[uses:]))
    events = [_trace(board, a) for a in board.actions if a.order or a.target is not None or a.outcome == "worked"]
    events += board.noted
    # What reads alike is shown once, so that the post does not tell how many did it.
    shown = {(target, wording): do for _, target, do, wording in sorted(board.shown)}
    events += [Event("shown", target=before.name(i) if i >= 0 else "", verb=do, text=t) for (i, t), do in shown.items()]
    events += [event for event in changed if not event.seats or not board.gone.issuperset(event.seats)]
    return _publish(before, state, learned), events + learned


def set_off(
    board: Board, trigger: str, about: Mapping[int, Sequence[int]], only: Mapping[int, list[str]] | None = None
) -> None:
    """Each holder's rules with this trigger, once for each seat that it is about, as far as their shots go."""
    setup = board.setup
    for seat, others in about.items() if trigger in setup.triggers else ():
        for key in board.ready(seat) if board.kits[seat].automatic else ():
            if (rule := setup.rule[key]).trigger == trigger and (only is None or key in only[seat]):
                actions = [board.action(seat, key, None if other == seat else other) for other in others]
                actions = [action for action in actions if not rule.if_ or holds(board.scene(action), rule.if_)]
                lots = {action: board.lot(key, action.aim) for action in actions}
                for action in sorted(actions, key=lots.__getitem__)[: board.shots_left(seat, key)]:
                    board.carry_out(action)
                    board.spend(action)
                    board.actions.append(action)


def react(board: Board, *, midway: bool = False) -> tuple[State, list[Event]]:
    """Carry out what has been set off."""
    if not board.actions:
        return board.state, []
    for stage in ("die", "change"):
        board.apply(board.actions, stage)
    state, events = conclude(board, midway=midway)
    return state, [event for event in events if event.kind != "action"]


def _change(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    """A rule that starts with one change can bring the next, but only once, so that this ends."""
    started: set[tuple[int, str]] = set()
    while state.pending:
        state, gained = bring_about(board.setup, state, deaths.causes, events)
        fresh = {seat: [key for key in keys if (seat, key) not in started] for seat, keys in gained.items()}
        started.update((seat, key) for seat, keys in fresh.items() for key in keys)
        set_off(starting := Board(board.setup, state, {}, board.chance), "start", {i: [i] for i in fresh}, fresh)
        state, more = react(starting, midway=True)
        events += more
    return state


def _fall(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    """Nobody dies twice, so however deaths set each other off, this ends."""
    setup, dead = board.setup, sorted(deaths.causes)
    state = bury(board, state, deaths, events)
    state = offer_twilight(setup, state, deaths)
    if not setup.triggers:
        return state
    after = Board(setup, state, {}, board.chance, voters=board.cast)
    for own, others in (("lynched", "lynch"), ("died", "death"))[not deaths.lynch :]:
        set_off(after, own, {seat: [seat] for seat in dead})
        set_off(after, others, dict.fromkeys(state.in_play, dead))
    state, more = react(after, midway=True)
    events += more
    board.dying |= after.dying
    return state


def _label(action: Action) -> str:
    return action.ability.label or action.ability.verb or action.key


def _trace(board: Board, action: Action) -> Event:
    """The host's account of one action. `text` names whoever moved it."""
    name = board.state.name
    return altered(
        _ACTION,
        player=name(action.actor),
        target=name(action.target),
        second=name(action.second),
        role=action.role or "",
        verb=action.ability.verb or _label(action),
        text=name(action.moved_by.actor) if action.moved_by and action.was_moved else "",
        names=tuple(map(name, action.by)),
        outcome="landed" if action.overdue and action.outcome == "done" else action.outcome,
        step=action.ability.step or "",
    )


def _publish(before: State, state: State, events: list[Event]) -> State:
    exposed = {before.seat_of[e.player] for e in events if e.kind == "revealed" and e.audience == "everyone"}
    if not exposed:
        return state
    return state.but(seats=tuple(altered(s, published=True) if i in exposed else s for i, s in enumerate(state.seats)))
