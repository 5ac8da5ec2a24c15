"""Commands about who plays."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.hosting.people import admit, check_address, check_newcomer, dismiss, forget_dropped
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.starting import deal_if_full, send_card
from mailbot.hosting.views import is_at_rest
from mailbot.model.commands import Part
from mailbot.model.desk import Address, Backup, Drop, Player, Spectator
from mailbot.model.notices import FromHost, KeysVoid
from mailbot.model.records import Person
from mailbot.store import people

_PARTS: dict[type, Part] = {Player: "join", Backup: "backup", Spectator: "spectate"}


@obey.register
def _address(command: Address, at: Sitting) -> Address:
    unit, game, person = at.unit, at.game, at.game.person(command.name)
    addresses = list(dict.fromkeys(check_address(unit, game, address, person) for address in command.addresses))
    retired, seat = tuple(old for old in person.addresses if old not in addresses), game.state.seat_of.get(person.name)
    unit.tell(game, person, KeysVoid(retired, addresses[0], new_card=seat is not None))
    game.host = list(addresses) if person is game.playing_host else game.host
    person.addresses = addresses
    game.awaited.pop(person.name, None)
    people.index(unit.db, game)
    if seat is None:
        unit.tell(game, person, FromHost("address"))
    else:
        send_card(unit, game, seat, catch_up=True)
    return replace(command, addresses=tuple(addresses))


@obey.register
def _add(command: Player | Backup | Spectator, at: Sitting) -> Player | Backup | Spectator:
    unit, game, part = at.unit, at.game, _PARTS[type(command)]
    forget_dropped(game, command.name, only_at=command.address.lower() if at.veiled else None)
    if game.written:  # the name was checked when it was first taken, by the rules of that release
        apply_ruling(game, Backup(command.name))
        game.people.append(Person(command.name, []))
        return command
    if not command.address:
        raise Refused(Refusal("host_unclear", name=command.form.example))
    if part == "join" and game.running:
        raise Refused(Refusal("dealt", name=command.name))
    name = check_newcomer(game, part, command.name, by_the_host=not at.veiled)
    person = admit(unit, game, part, name, check_address(unit, game, command.address))
    deal_if_full(unit, game)
    return replace(command, name=person.name)


@obey.register
def _drop(command: Drop, at: Sitting) -> None:
    state, seat = at.game.state, at.game.state.seat_of.get(command.name)
    if seat in state.in_play:
        raise Refused(Refusal("has_seat", name=command.name))
    # Whether one of the dead has a choice to make is a secret, so a host who plays is refused for all of them.
    if seat is not None and not state.over and (at.veiled or not is_at_rest(state, seat)):
        raise Refused(Refusal("may_choose", name=command.name))
    dismiss(at.unit, at.game, at.game.person(command.name))
