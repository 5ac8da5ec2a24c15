"""Rulings on a seat or on the day."""

from dataclasses import replace

from engine import ending
from engine.events import Event
from engine.orders import Refusal
from engine.state import State
from mailbot.hosting.closing import foresee
from mailbot.hosting.desk.clock import check_open
from mailbot.hosting.desk.sitting import Halted, Sitting, obey
from mailbot.hosting.hammer import is_deferred, judge, judge_after_ruling
from mailbot.hosting.rulings import apply_ruling, spare_backups
from mailbot.hosting.seats import announce_ruling
from mailbot.model.answers import Ruled
from mailbot.model.desk import Give, Lynch, Modkill, Outed, Recast, Replace, Retract, Revive, Take, Undo, spell_ruling
from mailbot.model.records import Game
from mailbot.store import games


@obey.register
def rule(command: Replace | Modkill | Outed | Revive | Recast | Give | Take | Retract, at: Sitting) -> Ruled:
    game, before, was_open = at.game, at.game.state, not at.game.book.hammered
    spare = spare_backups(game)
    events = apply_ruling(game, command)
    game.awaited.pop(command.name, None)
    if not isinstance(command, Replace | Outed) and was_open and is_deferred(game):
        judge_after_ruling(at.unit, game, at.arrived)
    if not isinstance(command, Replace | Modkill | Outed):
        # A mail that is found late enters the earlier ones again. What was refused or void then must stay so.
        game.opening_book, game.timer.acted_entry = game.book, games.last_entry(at.unit.db)
    if isinstance(command, Replace) and is_deferred(game):
        judge(at.unit, game)  # the substitute may have a vote to confirm
    for seat in set(game.state.in_play) - set(before.in_play):
        person = game.holder(seat)
        person.muted, person.quit, person.heard = False, False, game.state.turn
    if before.verdict is not None and game.state.verdict is None:
        game.timer.forced, game.timer.closed = False, game.timer.closed if game.timer.held else None
    announce_ruling(at.unit, game, events)
    now, last = ending.settle(game.setup, game.state)
    decides = now.over and not ending.must_wait(game.state) and not ending.settle(game.setup, before)[0].over
    answer = _answer(game, events, last[0].names if decides else None)
    if isinstance(command, Replace) and not at.veiled:
        return replace(answer, took_the_reserve=events[0].second in set(before.backups) - set(spare))
    if isinstance(command, Recast) and game.setup.rules.named_roles:
        return _with_holders(answer, before, game.state, before.seat_of[command.name])
    return answer


def _with_holders(answer: Ruled, before: State, after: State, seat: int) -> Ruled:
    old, new = before.seats[seat].role, after.seats[seat].role
    others = tuple(after.name(i) for i in after.in_play if i != seat and after.seats[i].role == new)
    return replace(answer, shared_with=others, vacant="" if any(s.role == old for s in after.seats) else old)


@obey.register
def _lynch(command: Lynch, at: Sitting) -> Ruled:
    """The worker closes the day once it has read every channel, as for `resolve`."""
    game, timer = at.game, at.game.timer
    check_open(at, "", to_close=True)
    apply_ruling(game, command)
    timer.forced, timer.closed = True, timer.closed or at.arrived + 1
    after = foresee(at.unit, game)[0].state
    return _answer(game, (), tuple(after.winners) if after.over else None)


def _answer(game: Game, events: tuple[Event, ...], winners: tuple[str, ...] | None) -> Ruled:
    told = [([game.state.name(seat) for seat in event.seats], event) for event in events if event.seats]
    return Ruled(spell_ruling(game.rulings[-1]), events, tuple(told), winners)


def warn_of_readers(before: Game, game: Game, command: Revive | Undo) -> None:
    """`game` is as the command has left it."""
    back = [i for i in range(len(game.state.seats)) if game.state.may_order(i) and not before.state.may_order(i)]
    if not command.anyway and (readers := [name for name in map(game.state.name, back) if name in game.haunted]):
        again = replace(command, anyway=True, source=f"{command.source.rstrip('.!')} anyway")
        raise Halted(again, Refusal("has_read", name=again.source, names=tuple(readers)))
