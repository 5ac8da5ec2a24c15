"""The handler that all rulings on one player share: apply the ruling, announce it, and answer the host."""

from dataclasses import replace

from engine import goals
from engine.events import Event
from engine.state import State
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.commands.host.replacement import Replace, spare_backups
from mailbot.hosting.hammer import is_deferred, judge, judge_after_ruling
from mailbot.hosting.questions import consents_about
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.seats import announce_ruling
from mailbot.model.answers import Worded
from mailbot.model.records import Game
from mailbot.model.rulings import Retract, Undoable
from mailbot.store import games, questions


class Ruled(Worded):
    ruling: str
    events: tuple[Event, ...] = ()
    told: tuple[tuple[list[str], Event], ...] = ()  # each private event, and who was told of it
    winners: tuple[str, ...] | None = None  # if it decides the game
    took_the_reserve: bool = False  # the seat went to a backup who was reserved for an ability
    shared_with: tuple[str, ...] = ()  # others in play with the new role, if roles are meant to be unique
    vacant: str = ""  # the old role, if nobody has it now


@handler
def rule(command: Undoable | Retract, context: HostContext) -> Ruled:
    game, before, was_open = context.game, context.game.state, not context.game.book.hammered
    spare = spare_backups(game)
    events = apply_ruling(game, command)
    questions.lapse(context.unit.db, consents_about(context.unit, game, command.name))
    if command.kind not in ("replace", "outed") and was_open and is_deferred(game):
        judge_after_ruling(context.unit, game, context.at)
    if command.kind not in ("replace", "modkill", "outed"):
        # A message found late replays the phase's orders. Start that replay here, so that void orders stay void.
        game.opening_book, game.timer.acted_entry = game.book, games.last_entry(context.unit.db)
    if isinstance(command, Replace) and is_deferred(game):
        judge(context.unit, game)  # the substitute may have a vote to confirm
    for seat in set(game.state.in_play) - set(before.in_play):
        person = game.holder(seat)
        person.muted, person.quit, person.heard = False, False, game.state.turn
    if before.verdict is not None and game.state.verdict is None:
        game.timer.forced, game.timer.closed = False, game.timer.closed if game.timer.held else None
    announce_ruling(context.unit, game, events)
    now, last = goals.settle(game.setup, game.state)
    decides = now.over and not goals.must_wait(game.state) and not goals.settle(game.setup, before)[0].over
    answer = ruled(game, events, last[0].names if decides else None)
    if isinstance(command, Replace) and not context.host_plays:
        return replace(answer, took_the_reserve=events[0].second in set(before.backups) - set(spare))
    if command.kind == "role" and game.setup.rules.named_roles:
        return _with_role_holders(answer, before, game.state, before.seat_of[command.name])
    return answer


def _with_role_holders(answer: Ruled, before: State, after: State, seat: int) -> Ruled:
    old, new = before.seats[seat].role, after.seats[seat].role
    others = tuple(after.name(i) for i in after.in_play if i != seat and after.seats[i].role == new)
    return replace(answer, shared_with=others, vacant="" if any(s.role == old for s in after.seats) else old)


def ruled(game: Game, events: tuple[Event, ...], winners: tuple[str, ...] | None) -> Ruled:
    told = [([game.state.name(seat) for seat in event.seats], event) for event in events if event.seats]
    return Ruled(game.rulings[-1].words, events, tuple(told), winners)
