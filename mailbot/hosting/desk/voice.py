"""Commands with which the host speaks, or speaks for a player."""

from __future__ import annotations

from engine.orders import Refusal, Refused
from mailbot.hosting.answer import Call
from mailbot.hosting.desk.sitting import Sitting, Values, command
from mailbot.hosting.talk import check_length
from mailbot.mail.player_mail import apply, send_receipt
from mailbot.mail.read.mail import Mail
from mailbot.parse.grammar import parse
from mailbot.parse.host import HostCommand
from mailbot.parse.speakers import speaker_for
from mailbot.store.outbox import Rank

_LONGEST = 20_000


def _text(order: HostCommand) -> str:
    check_length(order.text, _LONGEST)
    return order.text


@command("as")
def _as(at: Sitting, order: HostCommand) -> Values:
    person = at.person(order.name)
    reading = parse(speaker_for(at.game, person.name), _text(order), wrapped=False)
    if not reading:
        raise Refused(Refusal("nothing"))
    call = Call(at.step, at.game, person, Mail(), at.arrived, by_host=True)
    apply(call, reading)
    receipt = call.receipt
    if not (receipt.recorded or receipt.parts):
        raise Refused(receipt.refused[0])
    person.heard = max(person.heard, at.game.state.turn)
    send_receipt(at.step, at.game, person, None, receipt)
    return {"name": person.name, "receipt": receipt}


@command("announce", needs_play=False)
def _announce(at: Sitting, order: HostCommand) -> None:
    at.step.tell_all(at.game, "from_host", kind="announce", text=_text(order))


@command("tell", needs_play=False)
def _tell(at: Sitting, order: HostCommand) -> Values:
    person = at.person(order.name)
    at.step.tell(at.game, person, "from_host", Rank.RESULT, kind="tell", text=_text(order))
    return {"name": person.name}


@command("story")
def _story(at: Sitting, order: HostCommand) -> Values:
    at.game.story = _text(order)
    return {"text": order.text}
