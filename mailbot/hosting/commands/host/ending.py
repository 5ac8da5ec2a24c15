"""`end`, which may name the winners."""

from dataclasses import field, replace
from typing import Annotated

from engine import rulings
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.resolution import close_phase
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.sheet import additions
from mailbot.model.commands import Form
from mailbot.model.notices import CalledOff
from mailbot.model.records import Game
from mailbot.model.rulings import Ruling

_PATTERN = r"(?:the game)?(?:,? ?with (?P<winners>.+?)(?: winning| as (?:the )?winners?)?)?"
_REMARK = ' for the whole game, or "end with Town" to say who wins'


class End(
    Ruling,
    form=Form(
        "end",
        _PATTERN,
        "phases",
        needs_play=False,
        secretless=True,
        remark=_REMARK,
        playing_remark=" for the whole game",
    ),
):
    """End the game where it stands. To say who wins, add "with" and sides or players."""

    winners: Annotated[tuple[str, ...], "winners"] = ()
    later: bool = field(default=False, kw_only=True)  # the open phase is played first, and its result ends the game

    @property
    def words(self) -> str:
        return f"end with {', '.join(self.winners)}" if self.winners else "end"

    @property
    def with_result(self) -> bool:
        return self.later

    @property
    def sends_a_result(self) -> bool:
        return bool(self.winners)

    def apply(self, game: Game, book: Book) -> Outcome:
        if unknown := [name for name in self.winners if name not in game.state.seat_of]:
            raise Refused(Refusal("not_seated", name=unknown[0]))
        seats = tuple(game.state.seat_of[name] for name in self.winners)
        return Outcome(game.state.but(ending=seats), book, ()) if self.later else rulings.end(game.state, seats)


@handler
def _end(command: End, context: HostContext) -> End:
    game, book, timer = context.game, context.game.book, context.game.timer
    if command.winners and context.host_plays:
        raise Refused(Refusal("needs_secrets", verb="end with"))
    if game.running and not (context.host_plays or game.replayed):
        # What the host has worked out for this phase is not thrown away.
        command = replace(command, later=bool(additions(game) or (command.winners and game.awaits_host)))
    apply_ruling(game, command)
    if command.later:  # the worker closes the phase once it has read every channel, as for `approve`
        timer.held, timer.forced, timer.closed = True, True, timer.closed or context.at + 1
    elif game.state.seats:
        game.book = book  # kept for the record, and for an undo
        close_phase(context.unit, game)
    else:
        context.unit.tell_all(game, CalledOff())
    return command
