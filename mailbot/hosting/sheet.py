"""The sheet of a night that waits for the host: what is theirs to resolve, and what they have added so far."""

from collections.abc import Sequence

from engine.events import Event
from engine.kits import kit_of, statuses_of
from engine.orders import spell
from mailbot.model.records import Game
from mailbot.model.rulings import Retract, Undoable
from mailbot.model.views import SheetLine


def additions(game: Game) -> list[Undoable]:
    """The rulings that are part of the open phase's result, without those that have been taken back."""
    standing: list[Undoable] = []
    for ruling in game.rulings:
        if isinstance(ruling, Undoable):
            standing.append(ruling)
        elif isinstance(ruling, Retract):
            taken_back = [n for n, own in enumerate(standing) if own.retraction == ruling][-1:]
            standing = [own for n, own in enumerate(standing) if n not in taken_back]
    return [ruling for ruling in standing if ruling.with_result]


def sheet_of(game: Game, events: Sequence[Event]) -> tuple[SheetLine, ...]:
    """A line for each player in play. `events` are what would come of the night, if that has been worked out."""
    return tuple(_line(game, seat, events) for seat in game.state.in_play)


def _line(game: Game, i: int, events: Sequence[Event]) -> SheetLine:
    setup, state, seat = game.setup, game.state, game.state.seats[i]
    kit, role = kit_of(setup, seat), setup.roles[seat.role]
    rules = [rule for key in (*kit.own, *kit.shared) if (rule := setup.rule[key]).by_hand]
    orders = [order for order in game.book.now.get(i, ()) if order.ability and setup.rule[order.ability].by_hand]
    verbs = {rule.verb for rule in rules}
    return SheetLine(
        seat.player,
        setup.name_on_card(seat.role),
        seat.faction,
        role.about if role.by_hand else "\n".join(rule.says for rule in rules if rule.says),
        bool(rules),
        tuple(group.partition("#")[0] for group in kit.groups),
        tuple(statuses_of(setup, seat)),
        tuple(spell(setup, state, order) for order in orders),
        tuple(e for e in events if e.kind == "action" and e.player == seat.player and e.verb in verbs),
        i in game.book.passed,
    )
