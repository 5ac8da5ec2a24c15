"""Commands about who plays."""

from __future__ import annotations

import re

from engine.orders import Refusal, Refused
from mailbot.hosting.desk.sitting import Sitting, Values, command
from mailbot.hosting.people import admit, check_address, check_newcomer, dismiss, forget_dropped
from mailbot.hosting.seats import announce_ruling, apply_ruling
from mailbot.hosting.starting import backups_wanted, deal_if_full, send_card, table_size
from mailbot.parse.host import HostCommand
from mailbot.store import games, keys
from mailbot.store.outbox import Rank

_PARTS = {"player": "join", "backup": "backup", "spectator": "spectate"}


@command("replace", "modkill", "outed")
def _ruling(at: Sitting, order: HostCommand) -> Values:
    events = apply_ruling(at.game, order)
    announce_ruling(at.step, at.game, events)
    return {"ruling": at.game.rulings[-1]}


@command("address", needs_play=False)
def _address(at: Sitting, order: HostCommand) -> Values:
    step, game, person = at.step, at.game, at.person(order.name)
    written = re.split(r",? and |[, ]+", order.text)
    addresses = list(dict.fromkeys(check_address(step, game, address, person) for address in written))
    keys.cancel(step.db, person.addresses)
    games.readdress(step.db, game, [old for old in person.addresses if old not in addresses])
    person.addresses = addresses
    games.index_addresses(step.db, game)
    seat = game.state.seat_of.get(person.name)
    if seat is None:
        step.tell(game, person, "from_host", Rank.RESULT, kind="address", text="")
    else:
        send_card(step, game, seat, catch_up=True)
    return {"name": person.name, "addresses": addresses}


@command(*_PARTS, needs_play=False)
def _add(at: Sitting, order: HostCommand) -> Values:
    step, game, part = at.step, at.game, _PARTS[order.word]
    if not order.text:
        raise Refused(Refusal("host_unclear", name="backup NAME name@example.org"))
    forget_dropped(game, order.name)
    person = admit(step, game, part, check_newcomer(game, part, order.name), check_address(step, game, order.text))
    values = {"part": part, "seats": table_size(game), "backups_wanted": backups_wanted(game)}
    step.tell(game, person, "welcome", Rank.RESULT, commitment=game.commitment, **values)
    deal_if_full(step, game)
    return {"name": person.name}


@command("drop", needs_play=False)
def _drop(at: Sitting, order: HostCommand) -> Values:
    person = at.person(order.name)
    if at.game.state.seat_of.get(person.name) in at.game.state.in_play:
        raise Refused(Refusal("has_seat", name=person.name))
    dismiss(at.step, at.game, person)
    return {"name": person.name}
