"""`concede`: a team gives up once each of its members in play has said so in the same phase."""

from typing import Self

from engine import groups
from engine.kits import kits
from engine.orders import Refusal, Refused, Request
from mailbot.hosting.commands.context import HostContext, PlayerContext, handler
from mailbot.hosting.commands.host.rulings import Concession, rule
from mailbot.model.answers import Paragraph
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.notes import Note
from mailbot.model.notices import Conceding, Trouble
from mailbot.model.records import Game

_SPELLINGS = [
    Spelling("concede", line=r"((?:i |we )?concede(?: the game)?)[.!]*"),
    Spelling("unconcede", line=r"(un-?concede|(?:cancel|withdraw) (?:concede|my concession))[.!]*", harmless=True),
]


class Concede(PlayerCommand, kind="concede", spellings=_SPELLINGS):
    withdraws: bool = False

    @classmethod
    def read(cls, request: Request) -> Self:
        return cls(request.word == "unconcede")


class Conceded(Paragraph, template="conceded"):
    waiting: tuple[str, ...]  # the teammates who have yet to agree
    withdrawn: bool


def team_of(game: Game, seat: int) -> str | None:
    """The team for which a seat may concede: that of its side, or in a game by hand its first."""
    own, side = kits(game.setup, game.state)[seat].groups, game.state.seats[seat].faction
    return side if side in own else next(iter(own), None) if game.setup.by_hand else None


@handler
def _concede(command: Concede, context: PlayerContext) -> None:
    unit, game, name, timer = context.unit, context.game, context.person.name, context.game.timer
    if (team := team_of(game, context.seat_in_play())) is None:
        raise Refused(Refusal("cannot_concede"))
    if game.book.hammered or timer.is_closed_at(context.at) or (game.state.turn and context.at < timer.opened):
        closed = game.state.last_phase(game.setup) if context.at < timer.opened else game.state.phase
        raise Refused(Refusal("late", name=str(closed)))
    members = [game.state.name(seat) for seat in groups.playing(game.setup, game.state, team)]
    has_changed = (name in timer.conceding) == command.withdraws
    timer.conceding = [own for own in timer.conceding if own != name] + [name] * (not command.withdraws)
    waiting = tuple(own for own in members if own not in timer.conceding)
    context.receipt.changed |= has_changed
    context.receipt.answers.append(Conceded(waiting, command.withdraws))
    if waiting or game.setup.by_hand:
        for mate in (own for own in members if own != name and has_changed):
            unit.tell(game, game.person(mate), Conceding(name, team, waiting, command.withdraws))
    if not waiting and game.setup.by_hand:  # only the host knows what that means for the game
        unit.alert(game, Note("conceded", team, names=tuple(members)))
    elif not waiting:
        rule(Concession(team, by_the_team=True), HostContext(unit, game, context.at, by_cohost=True))
        if game.running:
            unit.tell_host(game, Trouble(Note("conceded", team, "out", names=tuple(members))))
