"""The rulings on one player, what each does to the game, and the handler that they share."""

from dataclasses import field, replace
from typing import Annotated, Self

from engine import goals, rulings, seat_rulings
from engine.events import Event, private
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.rulings import seat_in_play
from engine.setup import Status
from engine.state import Change, State
from mailbot.files.additions import role_addition, with_addition
from mailbot.files.game_checks import NOBODY_FITS, promises_a_name
from mailbot.hosting.activity import set_alarms
from mailbot.hosting.commands.context import HostContext, handler, refusing
from mailbot.hosting.commands.host.clock import check_open
from mailbot.hosting.commands.host.gifts import Give
from mailbot.hosting.commands.host.replacement import Replace, spare_backups
from mailbot.hosting.hammer import is_deferred, judge, judge_after_ruling
from mailbot.hosting.questions import consents_about
from mailbot.hosting.resolution import close_phase, foresee
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.seats import announce_ruling
from mailbot.hosting.sheet import additions
from mailbot.model.answers import Worded
from mailbot.model.commands import ANYWAY, NAME, Flag, Form, Seated, SeatedOrNobody
from mailbot.model.records import Game
from mailbot.model.rulings import Deferrable, Retract, Ruling, Undoable
from mailbot.store import games, questions


class Ruled(Worded):
    ruling: str
    events: tuple[Event, ...] = ()
    told: tuple[tuple[list[str], Event], ...] = ()  # each private event, and who was told of it
    winners: tuple[str, ...] | None = None  # if it decides the game
    took_the_reserve: bool = False  # the seat went to a backup who was reserved for an ability
    shared_with: tuple[str, ...] = ()  # others in play with the new role, if roles are meant to be unique
    vacant: str = ""  # the old role, if nobody has it now
    inert: bool = False  # it gives a status that does nothing by itself
    with_result: bool = False  # it only changes the open phase's result


class Modkill(Undoable, form=Form("modkill NAME", NAME, "rulings", hints="kick remove")):
    """Take a player out, as if dead."""

    name: Seated

    def apply(self, game: Game, book: Book) -> Outcome:
        return rulings.modkill(game.setup, game.state, book, self.name, game.chance)


class Revive(Undoable, form=Form("revive NAME", f"(?P<name>.+?){ANYWAY}", "rulings", hints="resurrect unkill")):
    """Bring back a player who is dead or has left."""

    name: Seated
    anyway: Flag = False  # the host has been warned that the player has read the talk of the dead

    def apply(self, game: Game, book: Book) -> Outcome:
        return seat_rulings.revive(game.setup, game.state, book, self.name, game.chance)


_ROLE = r"(?:of |for )?(?P<name>.+?) ?[:=] ?(?P<role>.+)"


class Recast(Deferrable, form=Form("role NAME: 1-shot Cop", _ROLE, "rulings")):
    """Give a player another role, with its side."""

    name: Seated
    role: str
    addition: str = field(default="", kw_only=True)  # what the role adds to the setup; `prepare` fills it in

    @property
    def detail(self) -> str:
        return self.role

    def prepare(self, game: Game) -> Self:
        seat_in_play(game.state, self.name)
        try:
            addition = self.addition or role_addition(game.setup, self.role)
        except ValueError as error:
            raise Refused(Refusal("bad_role", name=str(error))) from None
        with refusing(Refusal("bad_addition"), (ValueError, KeyError)):  # someone may have edited it in an export
            return replace(super().prepare(game), role=with_addition(game.setup, addition)[1], addition=addition)

    def apply(self, game: Game, book: Book) -> Outcome:
        outcome = seat_rulings.recast(game.setup, game.state, book, self.name, self.role, game.chance)
        told = [event for event in private(outcome.events, game.state.seat_of[self.name]) if event.kind == "told"]
        if promises_a_name(game.setup, self.role) and not told and game.state.edition > 1:
            raise Refused(Refusal("bad_role", name=NOBODY_FITS.format(role=self.role)))
        seat, side = game.state.seat_of[self.name], game.setup.roles[self.role].faction
        change = Change("become", seat, seat, self.role, side)
        return rulings.change_with_result(game.state, book, [change]) if self.later else outcome


class Lynch(Undoable, form=Form("lynch NAME", NAME, "rulings", remark=' or "lynch nobody", which ends the day')):
    """End the day with this lynch, or with "nobody", whatever the votes."""

    name: SeatedOrNobody

    def apply(self, game: Game, book: Book) -> Outcome:
        return rulings.lynch(game.state, book, self.name)


@handler
def _close_the_day(command: Lynch, context: HostContext) -> Ruled:
    """The worker closes the day once it has read every channel, as for `resolve`."""
    game, timer = context.game, context.game.timer
    check_open(context, "", to_close=True)
    apply_ruling(game, command)
    timer.forced, timer.closed = True, timer.closed or context.at + 1
    after = foresee(context.unit, game)[0].state
    return ruled(game, (), tuple(after.winners) if after.over else None)


class Outed(Undoable, form=Form("outed NAME", NAME, "rulings")):
    """Rule that a player has said too much."""

    name: Seated

    def apply(self, game: Game, book: Book) -> Outcome:
        return rulings.outed(game.setup, game.state, book, self.name)


class Concession(Ruling, form=Form("concede Mafia", rf"(?:for )?{NAME}", "rulings", remark=" if that team gives up")):
    """Take out a team that gives up."""

    name: Annotated[str, "team"]
    by_the_team: bool = field(default=False, kw_only=True)

    @property
    def words(self) -> str:
        return f"concede {self.name}"

    @property
    def is_hosts_own(self) -> bool:
        return not self.by_the_team

    def apply(self, game: Game, book: Book) -> Outcome:
        return rulings.concede(game.setup, game.state, book, self.name, game.chance)


@handler
def rule(command: Undoable | Retract | Concession, context: HostContext) -> Ruled:
    game, before, was_open = context.game, context.game.state, not context.game.book.hammered
    spare, added = spare_backups(game), additions(game)
    events = apply_ruling(game, command)
    made = game.rulings[-1]
    if game.state.over:
        answer = ruled(game, events, None)
        close_phase(context.unit, game)
        return answer
    is_inert = isinstance(made, Give) and game.setup.statuses.get(made.ability) == Status(unlisted=True)
    if made.with_result or additions(game) != added:
        check_open(context, "", to_close=True)
        return Ruled(made.words, inert=is_inert, with_result=True)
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
        person.presence.restart_silence(context.at)
        set_alarms(game)
    if before.verdict is not None and game.state.verdict is None:
        game.timer.forced, game.timer.closed = False, game.timer.closed if game.timer.held else None
    announce_ruling(context.unit, game, events)
    now, last = goals.settle(game.setup, game.state)
    decides = now.over and not goals.must_wait(game.state) and not goals.settle(game.setup, before)[0].over
    answer = replace(ruled(game, events, last[0].names if decides else None), inert=is_inert)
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
