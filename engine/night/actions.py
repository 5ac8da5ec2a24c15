"""The life of an action: it is put on the board, may be stopped, is carried out, and has its effects applied."""

from collections.abc import Iterable

from engine import counters, limits
from engine.board import Action, Board
from engine.chance import Chance
from engine.conditions import holds, select
from engine.effects.base import behaviour
from engine.effects.interference import fail_on_arrival, group_stopped, is_away, stopper
from engine.events import Event
from engine.orders import Ballots, Order, Page, spell
from engine.rule import BY_ACTIONS, Effect, EffectStage
from engine.setup import Setup
from engine.state import State


def open_board(
    setup: Setup, state: State, page: Page, chance: Chance, *, whole: bool = False, cast: Ballots | None = None
) -> Board:
    """A `whole` night also has the actions that need no order. `cast` holds a day's votes, in their order."""
    board = Board(setup, state, page, chance)
    board.cast = cast or {}
    unpaid = _pay(board) if setup.counters else ()
    for seat in sorted(page):
        for order in page[seat]:
            if order.ability and order not in unpaid:
                _add_ordered(board, order, order.ability)
    for seat in [seat for seat, kit in enumerate(board.kits) if kit.automatic]:
        for key in board.ready(seat):
            rule = setup.rule[key]
            if state.seats[seat].fate and not (rule.standing and rule.only("disguises")):
                continue  # only a disguise still works once its holder is out
            waits = rule.trigger in BY_ACTIONS and (whole or page)
            if rule.standing or waits or (rule.passive and whole):
                _add_automatic(board, seat, key)
    for due in state.delayed if whole else ():
        if due.night == board.number and due.target is not None and state.seats[due.target].in_play:
            board.actions.append(board.action(due.seat, due.ability, due.target))
            board.actions[-1].overdue = True
    _rank(board)
    for action in board.actions:
        if action.order and action.carried:
            board.by_actor.setdefault(action.actor, []).append(action)
    board.standing = [a for a in board.standing if not a.ability.if_ or holds(board.scene(a), a.ability.if_)]
    apply(board, board.standing, "interfere")
    apply(board, board.standing, "mark")
    return board


def _pay(board: Board) -> list[Order]:
    """Pay for each order as it was sent. Returns those that a shared counter could not cover, which a lot decides."""
    setup, unpaid = board.setup, []
    orders = [(order, setup.rule[order.ability]) for own in board.page.values() for order in own if order.ability]
    for order, rule in sorted(orders, key=lambda pair: board.lot("payment", pair[0].seat)):
        key = counters.key_of(setup, board.state, order.seat, rule.costs) if rule.costs else None
        if rule.costs and counters.value(setup, board.counts, key) < rule.price:
            unpaid.append(order)
            text = spell(setup, board.state, order)
            board.told.append(Event("lapsed", "seats", (order.seat,), text=text, outcome="too_dear"))
        elif rule.costs:
            board.counts = counters.added(setup, board.counts, key, -rule.price)
    return unpaid


def _add_ordered(board: Board, order: Order, key: str) -> None:
    ability, parts = board.setup.rule[key], ("", *board.kits[order.seat].parts)
    others = [other for other in ability.with_ if board.setup.rule[other].role in parts]
    for own in (key, *(k for k in others if not limits.obstacle(board.setup, board.state, order.seat, k))):
        if board.setup.rule[own].automatic:
            _add_automatic(board, order.seat, own)
            continue
        actor = order.second if ability.carrier and order.second is not None else order.seat
        action = board.action(actor, own, order.target, order)
        if not ability.carrier:
            action.second, action.carried = order.second, not order.group
        board.actions.append(action)
        if board.setup.rules.limits_count == "sent":
            board.spend(action)
        if "attacks" in action.ability.traits:
            board.credit(action, "attack", order.target)


def _add_automatic(board: Board, seat: int, key: str) -> None:
    action = board.action(seat, key, None)
    rule = action.ability
    (board.standing if rule.standing else board.triggers if rule.trigger == "killed" else board.actions).append(action)


def _rank(board: Board) -> None:
    """Sort the actions, in a way that depends neither on when the orders came nor on the roster.

    This decides such things as which of two guards takes a kill, so ties are broken by lot.
    """
    actions, seats = board.actions, board.state.seats
    if board.state.phase.is_day:
        actions.sort(key=lambda a: board.chance.number(f"day/{board.number}/{seats[a.actor].player}"))
    else:
        equals, lot = len({action.key for action in actions}) < len(actions), f"night/{board.number}/"
        actions.sort(key=lambda a: (a.step, a.key, equals and board.chance.number(lot + seats[a.actor].player)))
    for rank, action in enumerate(actions):
        action.rank = rank


def is_free(board: Board, action: Action) -> bool:
    """Whether nothing has stopped an action so far. If something has, that becomes its outcome."""
    if action.order is None:
        return True
    if not action.carried:
        action.by = board.halted.get(action.order) or group_stopped(board, action)
        action.outcome = "stopped" if action.by else ""
    elif hold := stopper(board, action, action.actor):
        action.outcome, action.by = "stopped", (hold.action.actor,)
    elif action.actor in board.gone:
        action.outcome = "actor_gone"
    elif board.state.banned(action.actor, "actions"):  # its team may not know of the ban
        action.outcome = "unmet"
    return not action.outcome


def may_act(board: Board, action: Action) -> bool:
    """Like `is_free`, but also tests the ability's condition. Call it once the action's target is settled."""
    if not is_free(board, action):
        return False
    test = action.ability.if_
    if test and not action.overdue and "block" not in action.beats and not holds(board.scene(action), test):
        action.outcome = "unmet"
    return not action.outcome


def carry_out(board: Board, action: Action) -> None:
    action.acted, action.outcome, action.wave = True, "done", board.wave
    if action.ability.passive and not action.overdue and "defends" not in action.ability.traits:
        if not board.shots_of(action):
            action.failed, action.outcome = True, "unmet"
            return
        board.spend(action)  # a defence is spent later, by a kill that it stops
    if action.order:
        if board.setup.rules.limits_count == "carried_out":
            board.spend(action)
        if any(bequest.ability == action.key for bequest in board.state.seats[action.actor].inherited):
            board.credit(action, "use_inherited", action.target)
    if board.holds and not action.overdue and (action.order or action.ability.trigger in BY_ACTIONS):
        fail_on_arrival(board, action)


def apply(board: Board, actions: Iterable[Action], stage: EffectStage) -> None:
    """Apply those effects of the actions that belong to one stage."""
    for action in actions:
        ability = action.ability
        for effect in ability.effects if stage in ability.stages else ():
            if effect.spec.stage != stage:
                continue
            if action.overdue:
                behaviour(effect).land(board, action)
            elif board.applies(action, effect):
                for seat in _falls_on(board, action, effect) if effect.on else (action.aim,):
                    behaviour(effect).apply(board, action, seat)
            elif "can_miss" in effect.spec.traits and not action.failed:
                can_still_hit = ability.traits & {"dooms", "gives"} or any(other.else_ for other in ability.effects)
                action.outcome = action.outcome if can_still_hit else "missed"


def _falls_on(board: Board, action: Action, effect: Effect) -> list[int]:
    seats = board.in_order(action, effect.on, select(board.scene(action), effect.on, effect.but))
    seats = [seat for seat in seats if not effect.where or holds(board.scene(action, seat), effect.where)]
    if action.order:  # an order's effect never reaches a player who is away, even if it was not aimed at them
        seats = [seat for seat in seats if not is_away(board, seat) or seat == action.actor or seat in action.visits]
    if effect.pick == "lot":
        # The draw prefers seats that are not about to get the same change already.
        taken = behaviour(effect).pending_on(board)
        draw = f"pick/{action.key}/{action.ability.effects.index(effect)}/{board.state.name(action.actor)}"
        seats.sort(key=lambda seat: (seat in taken, board.lot(draw, seat)))
    if effect.pick:
        seats = seats[-effect.count :] if effect.pick == "last" else seats[: effect.count]
        action.picked += tuple(seats)
    return seats
