"""Turn a played round into the next state: its deaths and changes, all that they set off, and what players learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine import limits
from engine.board import Action, Board
from engine.chance import Chance
from engine.conditions import Scene, holds
from engine.effects.answers import masked_role
from engine.effects.changes import bring_about, inherit
from engine.events import Event, Kind
from engine.knowledge import known_to
from engine.night.actions import apply, carry_out, open_board
from engine.orders import Ballots
from engine.setup import Setup
from engine.state import THE_HOST, Choosers, State

_Rules = Mapping[int, Sequence[str]]  # for some seats, the keys of some of their rules
UNNAMED = "kill"  # the cause of a death that gives nothing away


@dataclass(slots=True)
class Deaths:
    """Deaths that happen at the same moment, each with its causes."""

    causes: Mapping[int, tuple[str, ...]]
    lynch: bool = False
    secret: bool = False  # the deaths show no role or faction, whatever the rules


def conclude(board: Board, deaths: Deaths | None = None, *, midway: bool = False) -> tuple[State, list[Event]]:
    """Make the next state. `deaths` are those that no action caused. `midway` through a phase, changes stay pending."""
    before, changed = board.state, list[Event]()
    deeds, uses, state = len(board.deeds), len(board.uses), before
    if deeds or uses:
        state = state.but(deeds=state.deeds + tuple(board.deeds), uses=state.uses + tuple(board.uses))
    if board.counts is not before.counts:
        state = state.but(counts=board.counts)
    if board.setup.counted_successes:
        board.settled = board.wave
        state = state.but(successes=(*state.successes, *board.successes()))
    if deaths is None:
        causes: dict[int, tuple[str, ...]] = {i: (a.ability.label or UNNAMED,) for i, a in board.dying.items()}
        deaths = Deaths(causes | {seat: tuple(sorted(set(map(_label, by)))) for seat, by in board.killed.items()})
    if board.bequests:
        state = inherit(board, state, changed)
    if board.changes:
        state = state.but(pending=(*state.pending, *board.changes))
    for seat, action in sorted(board.replaced.items()):
        state, event = reseat(state, seat, state.backups[0], _label(action))
        changed.append(event)
    if state.pending and not midway:
        state = _apply_changes(board, state, deaths, changed)
    if deaths.causes:
        state = _apply_deaths(board, state, deaths, changed)
        board.gone.update(deaths.causes, board.dying)
        state = state if midway else _apply_changes(board, state, deaths, changed)
    learned = _results(board) if board.actions or board.told else []
    if len(board.deeds) > deeds or len(board.uses) > uses:
        state = state.but(deeds=state.deeds + tuple(board.deeds[deeds:]), uses=state.uses + tuple(board.uses[uses:]))
    traced = [a for a in board.actions if a.order or a.target is not None or a.outcome == "worked"]
    events = [] if board.setup.by_hand else [_trace(board, action) for action in traced]
    events += board.noted
    # Equal announcements are shown once, so that the post does not tell how many players caused them.
    shown = {(target, wording): do for _, target, do, wording in sorted(board.shown)}
    events += [Event("shown", target=before.name(i) if i >= 0 else "", verb=do, text=t) for (i, t), do in shown.items()]
    events += [event for event in changed if not event.seats or not board.gone.issuperset(event.seats)]
    for seat in {before.seat_of[e.player] for e in learned if e.kind == "revealed" and e.audience == "everyone"}:
        state = state.with_seat(seat, replace(state.seats[seat], published=True))
    return state, events + learned


def fire(
    setup: Setup,
    state: State,
    chance: Chance,
    trigger: str,
    rules: _Rules,
    *,
    midway: bool = False,
    cast: Ballots | None = None,
) -> tuple[State, list[Event]]:
    """Fire those of each seat's `rules` that have this trigger, and apply their effects. `cast` are a day's votes."""
    board = open_board(setup, state, {}, chance, cast=cast)
    _set_off(board, trigger, {seat: [seat] for seat in rules}, rules)
    return _react(board, midway=midway)


def _set_off(board: Board, trigger: str, about: Mapping[int, Sequence[int]], only: _Rules | None = None) -> None:
    """Fire each holder's rules with this trigger, once for each seat that it is `about`, while their shots last."""
    setup = board.setup
    for seat, others in about.items() if trigger in setup.triggers else ():
        for key in board.ready(seat) if board.kits[seat].automatic else ():
            if (rule := setup.rule[key]).trigger == trigger and (only is None or key in only[seat]):
                actions = [board.action(seat, key, None if other == seat else other) for other in others]
                actions = [action for action in actions if not rule.if_ or holds(board.scene(action), rule.if_)]
                lots = {action: board.lot(key, action.aim) for action in actions}
                for action in sorted(actions, key=lots.__getitem__)[: board.shots_left(seat, key)]:
                    carry_out(board, action)
                    board.spend(action)
                    board.actions.append(action)


def _react(board: Board, *, midway: bool = False) -> tuple[State, list[Event]]:
    """Apply the effects of the triggers that `_set_off` has fired."""
    if not board.actions:
        return board.state, []
    apply(board, board.actions, "die")
    apply(board, board.actions, "change")
    state, events = conclude(board, midway=midway)
    return state, [event for event in events if event.kind != "action"]


def _apply_changes(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    """Make the pending changes. One can start a rule that makes another, but each rule starts once, so this ends."""
    started: set[tuple[int, str]] = set()
    while state.pending:
        state, gained = bring_about(board.setup, state, deaths.causes, events)
        fresh = {seat: [key for key in keys if (seat, key) not in started] for seat, keys in gained.items()}
        started.update((seat, key) for seat, keys in fresh.items() for key in keys)
        state, more = fire(board.setup, state, board.chance, "start", fresh, midway=True)
        events += more
    return state


def _apply_deaths(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    """Bury the dead, and fire the triggers that wait for deaths. Nobody dies twice, so the recursion ends."""
    setup, dead = board.setup, sorted(deaths.causes)
    state = _bury(board, state, deaths, events)
    # A twilight follows if the dead have a choice to make, or might have: it must not give their roles away.
    choosers = _choosers(setup, state, list(deaths.causes), _offering(setup, state, deaths))
    if choosers or any(_might_choose(setup, state, seat, deaths) for seat in dead):
        state = state.but(due=(state.due or {}) | choosers)
    if not setup.triggers:
        return state
    after = open_board(setup, state, {}, board.chance, cast=board.cast)
    triggers = [("lynched", "lynch")] if deaths.lynch else []
    for own, others in (*triggers, ("died", "death")):
        _set_off(after, own, {seat: [seat] for seat in dead})
        _set_off(after, others, dict.fromkeys(state.in_play, dead))
    state, more = _react(after, midway=True)
    events += more
    board.dying |= after.dying
    return state


def _label(action: Action) -> str:
    return action.ability.label or action.ability.verb or action.key


def _trace(board: Board, action: Action) -> Event:
    """The host's account of one action. `text` names whoever moved it."""

    def name(seat: int | None) -> str:
        return "host" if seat == THE_HOST else board.state.name(seat)

    outcome = action.outcome
    if outcome == "done" and (action.overdue or action.ability.by_hand):
        outcome = "landed" if action.overdue else "by_hand"
    return Event(
        "action",
        "host",
        player=name(action.actor),
        target=name(action.target),
        second=name(action.second),
        role=action.role or "",
        verb=action.ability.verb or _label(action),
        text=name(action.moved_by.actor) if action.moved_by and action.was_moved else "",
        names=tuple(map(name, action.by)),
        outcome=outcome,
        step=action.ability.step or "",
    )


def _results(board: Board) -> list[Event]:
    """What players learn from the round. It is sorted by content, so that its order does not show who acted."""
    for action in board.actions:
        if action.acted and action.ability.hint:
            board.told.append(Event("hint", text=action.ability.hint))
        if "inform" not in action.ability.stages or action.overdue:
            continue
        if action.order and (action.failed or not action.acted) and _expects_result(action):
            place, named = board.next_answer(action), action.named(board.state)
            nothing = Event("no_result", "seats", (action.actor,), second=named, verb=action.verb, number=place)
            board.told.append(nothing)
        if action.acted and action.target is None and action.ability.by_role:
            board.told.append(_spy_on_role(board, action))
        elif action.acted:
            apply(board, [action], "inform")
    heard = {e for e in board.told if not e.seats or e.seats[0] not in board.gone or e.kind == "message"}
    return sorted(heard, key=_sort_key)


def _sort_key(e: Event) -> tuple[object, ...]:
    return e.kind == "alert", e.verb, e.kind != "learned_role", e.kind == "answered" and e.number, e


def _expects_result(action: Action) -> bool:
    effects = action.ability.effects
    return any(e.spec.kind == "investigate" and "actor" in e["to"] and e.upon == "success" for e in effects)


def _spy_on_role(board: Board, action: Action) -> Event:
    state = board.state
    aims = {aim for seat in state.in_play if state.seats[seat].role == action.role for aim in board.aims(seat)}
    names, place = tuple(state.name(seat) for seat in sorted(aims)), board.next_answer(action)
    role = action.role or ""
    return Event("learned_by_role", "seats", (action.actor,), verb=action.verb, role=role, names=names, number=place)


def _bury(board: Board, state: State, deaths: Deaths, events: list[Event]) -> State:
    setup, seats, lynch = board.setup, list(state.seats), deaths.lynch
    reveals = "nothing" if deaths.secret else setup.rules.lynch_reveals if lynch else setup.rules.night_reveals
    for i in sorted(deaths.causes):
        seat, shown = seats[i], masked_role(board, i)
        role = shown or seat.role
        faction = "" if reveals == "nothing" else setup.roles[shown].faction if shown else seat.faction
        role, epitaph = (setup.title_of(role), setup.roles[role].epitaph) if reveals == "role" else ("", "")
        told: dict[str, Any] = {"published": True, "shown": "" if role == seat.role else role} if role else {}
        says_so = role == (shown or seat.role) and faction == setup.roles[role].faction
        told["flip"] = "" if says_so else faction
        seats[i] = replace(seat, fate="lynched" if lynch else "killed", out_turn=state.turn, **told)
        kind: Kind = "lynched" if lynch else "died"
        events.append(Event(kind, target=seat.player, role=role, faction=faction, text=epitaph, names=deaths.causes[i]))
    return state.but(seats=tuple(seats), quiet=-1)


def _offering(setup: Setup, state: State, deaths: Deaths) -> list[str]:
    """The abilities that such deaths can offer in a twilight."""
    causes = ("death", "lynch") if deaths.lynch else ("death",)
    if setup.triggers.isdisjoint(causes):
        return []
    return [key for key, rule in setup.rule.items() if rule.after in causes and rule.works_on(state.in_cycle.number)]


def _might_choose(setup: Setup, state: State, seat: int, deaths: Deaths) -> bool:
    """Whether a dead player could have a choice in a twilight, as far as the public knows."""
    public = known_to(setup, None) if state.edition > 1 else setup
    offering = _offering(public, state, deaths)
    if not (shown := state.seats[seat].public_role):
        any_role = state.edition > 1 and setup.is_closed and setup.library
        return bool(offering) or any_role or setup.rules.twilights == "always"
    if not offering:
        return False
    alike = [name for name, role in public.roles.items() if shown in (name, role.shown_as, role.title)]
    if any(key in offering for name in alike for key in public.led_to(public.rules_of(name))):
        return True
    # The choice may also have been a secret gift, or the role that was shown may be a mask.
    effects = [effect for rule in public.rule.values() for effect in rule.effects]
    given = (effect["status"] for effect in effects if effect["status"] and not effect["announce"] and not effect.on)
    masked = any(effect["instead"] for effect in effects if "masks" in effect.spec.traits)
    return masked or any(key in offering for name in given for key in public.rules_of(name))


def offer_after_night(setup: Setup, state: State) -> State:
    offering = [key for key, rule in setup.rule.items() if rule.after == "night" and rule.works_on(state.phase.number)]
    choosers, due = _choosers(setup, state, list(state.in_play), offering), state.due
    return state.but(due=(due or {}) | choosers) if choosers else state


def _choosers(setup: Setup, state: State, seats: list[int], offering: list[str]) -> Choosers:
    def has(seat: int, key: str) -> bool:
        test = setup.rule[key].if_
        left = key in limits.held(setup, state, seat) and limits.shots_left(setup, state, seat, key) != 0
        return left and (test is None or holds(Scene(setup, state, seat, seat), test))

    return {seat: keys for seat in seats if (keys := tuple(key for key in offering if has(seat, key)))}


def reseat(state: State, seat: int, backup: str, why: str) -> tuple[State, Event]:
    """Give a seat to a backup."""
    old = state.seats[seat]
    backups, former = tuple(name for name in state.backups if name != backup), state.former | {old.player: seat}
    state = state.with_seat(seat, replace(old, player=backup)).but(backups=backups, former=former)
    return state, Event("replaced", target=old.player, second=backup, text=why)
