"""Commands with which the host speaks, or speaks for a player."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from engine.rulings import seat_in_play
from mailbot.hosting import players
from mailbot.hosting.alarms import reminder_for
from mailbot.hosting.bulletins import publish
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.hosting.orders import enter, has_ordered_since
from mailbot.model.answers import Entered, Receipt
from mailbot.model.commands import Orders
from mailbot.model.desk import Act, Announce, AnyHosts, As, Prod, Propose, Story, Tell
from mailbot.model.notices import FromHost, Received
from mailbot.store import games


@obey.register
def _as(command: As, at: Sitting) -> Entered:
    person, receipt = at.game.person(command.name), Receipt()
    if command.proposed_after is not None:
        requests = [request for own in command.commands if isinstance(own, Orders) for request in own.requests]
        if has_ordered_since(at.unit, at.game, person.name, requests, command.proposed_after):
            raise Refused(Refusal("ordered_since", name=person.name))
    for own in command.commands:
        players.take(players.Call(at.unit, at.game, person, at.arrived, receipt, by_host=True), own)
    if not (receipt.recorded or receipt.answers):
        raise Refused(receipt.refused[0])
    at.unit.tell(at.game, person, Received(receipt, by_host=True))
    return Entered(person.name, receipt)


@obey.register
def _propose(command: Propose, at: Sitting) -> Propose:
    """The desk's answer asks about it. An `as` notes how many orders are in, so that its yes replaces no later one."""
    count = len(games.entries(at.unit.db, at.game))

    def placed(commands: tuple[AnyHosts, ...]) -> tuple[AnyHosts, ...]:
        return tuple(replace(own, proposed_after=count) if isinstance(own, As) else own for own in commands)

    return replace(command, commands=placed(command.commands), otherwise=placed(command.otherwise))


@obey.register
def _act(command: Act, at: Sitting) -> None:
    for refusal in enter(at.unit, at.game, command.name, [command.request], at.arrived, doubtful=False).refused:
        raise Refused(refusal)


@obey.register
def _announce(command: Announce, at: Sitting) -> None:
    publish(at.unit, at.game, "announce", text=command.text)
    if not (at.game.thread and at.game.thread.list):
        at.unit.tell_all(at.game, FromHost("announce", command.text))


@obey.register
def _tell(command: Tell, at: Sitting) -> None:
    at.unit.tell(at.game, at.game.person(command.name), FromHost("tell", command.text))


@obey.register
def _prod(command: Prod, at: Sitting) -> None:
    seat = seat_in_play(at.game.state, command.name)
    at.unit.tell(at.game, at.game.holder(seat), reminder_for(at.game, seat, prodded=True))


@obey.register
def _story(command: Story, at: Sitting) -> None:
    at.game.story = command.text
