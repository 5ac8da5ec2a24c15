"""The commands with which the host speaks, or speaks for a player."""

from dataclasses import field, replace
from functools import partial
from typing import Annotated

from engine.orders import Refusal, Refused
from engine.rulings import seat_in_play
from mailbot.hosting.alarms import reminder_for
from mailbot.hosting.commands.context import HostContext, PlayerContext, execute_for_player, handler
from mailbot.hosting.commands.host.clock import check_open
from mailbot.hosting.commands.host.result import Told
from mailbot.hosting.orders import enter, has_ordered_since
from mailbot.hosting.public_count import publish
from mailbot.hosting.rulings import apply_ruling
from mailbot.model.answers import Receipt, Worded
from mailbot.model.commands import NAME, AnyPlayerCommand, Form, HostCommand, Known, Seated, Text
from mailbot.model.notices import FromHost, Received
from mailbot.model.readings import Orders, Unsure
from mailbot.model.records import Game
from mailbot.model.rulings import Act
from mailbot.store import games

_form = partial(Form, pattern=None, topic="speak")
_TAKES_THE_REST = ", which takes the rest of your {message}"


class As(HostCommand, form=_form("as NAME: spy NAME", remark=" to enter a player's order")):
    """Enter an order for a player."""

    name: Known
    commands: Annotated[tuple[AnyPlayerCommand, ...], "orders"]
    # If the host was asked to confirm this command: how many entries the phase had at that time.
    proposed_after: int | None = field(default=None, kw_only=True)


class Entered(Worded):
    name: str
    receipt: Receipt


@handler
def _as(command: As, context: HostContext) -> Entered:
    person, receipt = context.game.person(command.name), Receipt()
    if command.proposed_after is not None:
        requests = [request for own in command.commands if isinstance(own, Orders) for request in own.requests]
        if has_ordered_since(context.unit, context.game, person.name, requests, command.proposed_after):
            raise Refused(Refusal("ordered_since", name=person.name))
    for own in command.commands:
        execute_for_player(own, PlayerContext(context.unit, context.game, context.at, person, receipt, by_host=True))
    if not (receipt.recorded or receipt.answers):
        raise Refused(receipt.refused[0])
    context.unit.tell(context.game, person, Received(receipt, by_host=True))
    return Entered(person.name, receipt)


@handler
def _unsure(command: Unsure, context: HostContext) -> Unsure:
    """The host will be asked. Each `as` records the number of entries, so that a "yes" overwrites no later order."""
    count = len(games.entries(context.unit.db, context.game))

    def with_count(commands: tuple[HostCommand, ...]) -> tuple[HostCommand, ...]:
        return tuple(replace(own, proposed_after=count) if isinstance(own, As) else own for own in commands)

    return replace(command, commands=with_count(command.commands), otherwise=with_count(command.otherwise))


@handler
def _act(command: Act, context: HostContext) -> None:
    if refused := enter(context.unit, context.game, command.name, Orders((command.request,)), context.at).refused:
        raise Refused(refused[0])


class Speech(HostCommand):
    """A command with a text of the host's."""

    text: Text = field(kw_only=True)
    left_out: tuple[str, ...] = field(default=(), kw_only=True)  # the kinds of text that were taken out of it


class Tell(Speech, form=_form("tell NAME: text", needs_play=False, remark=", also to several players or a team")):
    """Write to a player, to several or to a team."""

    name: Annotated[str, "addressee"]
    readers: Annotated[tuple[str, ...], "readers"] = ()  # if `name` stands for several
    timing: Annotated[str, "timing"] = ""  # "now" or "result". By default, the result of a night that awaits the host.

    def goes_with_result(self, game: Game) -> bool:
        are_seated = all(name in game.state.seat_of for name in self.readers or (self.name,))
        return self.timing == "result" or (game.awaits_host and are_seated and not self.timing)


@handler
def _tell(command: Tell, context: HostContext) -> Tell:
    game, readers = context.game, command.readers or (command.name,)
    if not command.goes_with_result(game):
        for name in readers:
            context.unit.tell(game, game.person(name), FromHost("tell", command.text, shared=len(readers) > 1))
        return command
    check_open(context, "", to_close=True)
    for name in readers:
        apply_ruling(game, Told(name, command.text))
    return replace(command, timing="result")


_ANNOUNCE = _form(
    "announce: text",
    needs_play=False,
    secretless=True,
    synonyms="announcement",
    remark=_TAKES_THE_REST,
    playing_remark="",
)


class Announce(Speech, form=_ANNOUNCE):
    """Write to everyone."""


@handler
def _announce(command: Announce, context: HostContext) -> None:
    publish(context.unit, context.game, "announce", text=command.text)
    if not (context.game.thread and context.game.thread.list):
        context.unit.tell_all(context.game, FromHost("announce", command.text))


class Prod(HostCommand, form=Form("prod NAME", NAME, "speak", secretless=True, hints="nudge poke")):
    """Ask a quiet player to write."""

    name: Seated


@handler
def _prod(command: Prod, context: HostContext) -> None:
    unit, game, seat = context.unit, context.game, seat_in_play(context.game.state, command.name)
    game.holder(seat).presence.prods += 1
    game.holder(seat).presence.restart_silence(context.at)
    unit.tell(game, game.holder(seat), reminder_for(unit, game, seat, prodded=True))


_TAKES_IT_TOO = ", which does too and is the story of the next post"


class Story(
    Speech, form=_form("story: text", secretless=True, remark=_TAKES_IT_TOO, playing_remark=" for the next post")
):
    """Tell the story of the next post yourself."""


@handler
def _story(command: Story, context: HostContext) -> None:
    context.game.story = command.text
