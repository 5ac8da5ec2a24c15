"""What each of a player's commands does, and adds to their receipt."""

from contextlib import suppress
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting import ordering, posting, talk  # noqa: F401  (the first two add their commands to `obey`)
from mailbot.hosting.call import Call, obey
from mailbot.hosting.people import dismiss
from mailbot.hosting.questions import Held, ask, ask_afterwards, question
from mailbot.hosting.seats import announce_ruling, substitute
from mailbot.hosting.starting import past_results
from mailbot.hosting.views import card_of
from mailbot.model.answers import Gone, Plain, Said, Standing, Unsaid
from mailbot.model.commands import (
    LONGEST_TALK,
    Declined,
    Dropped,
    NoOrder,
    PlayerCommand,
    Quit,
    Rekey,
    SetZone,
    Show,
    Talk,
)
from mailbot.model.notes import Note
from mailbot.model.notices import KeysVoid, Trouble
from mailbot.parse.player import check_length

__all__ = ["Call", "obey", "take"]


def take(call: Call, command: PlayerCommand) -> None:
    try:
        obey(command, call)
    except Refused as refused:
        call.receipt.refused.append(replace(refused.refusal, source=command.source))


@obey.register
def _no_order(command: NoOrder, call: Call) -> None:
    call.person.heard, receipt = max(call.person.heard, call.game.state.turn), call.receipt
    if receipt.recorded or receipt.refused or receipt.answers:
        return
    receipt.skipped = command.skipped
    if command.why in ("courtesy", "unasked"):
        receipt.answers.append(Plain("noted" if command.why == "courtesy" else "unasked"))
    else:
        receipt.empty = command.why
        call.unit.note(call.game, Note("no_order", call.person.name, command.source))


@obey.register
def _declined(command: Declined, call: Call) -> None:
    call.receipt.refused.append(command.refusal)


@obey.register
def _show(command: Show, call: Call) -> None:
    game, seat = call.game, call.seat
    if command.what in ("status", "count"):
        call.receipt.votes = talk.running_count(game)
    if command.what == "status":
        card = None if seat is None else card_of(game.setup, game.state, seat)
        call.receipt.answers.append(Standing(card, past_results(call.unit, game, call.person)))
    else:
        call.receipt.answers.append(Plain(command.what))


@obey.register
def _rekey(command: Rekey, call: Call) -> None:
    call.unit.tell(call.game, call.person, KeysVoid())
    call.receipt.answers.append(Plain("keys"))


@obey.register
def _talk(command: Talk, call: Call) -> None:
    unit, game, receipt = call.unit, call.game, call.receipt
    if command.offered:
        with suppress(Refused):  # what could not be sent is not offered
            _offer(command, call)
        return
    seat, text, chat = _may_send(command, call), command.text, ""
    if command.secret:
        _hold(command, call)
        return
    if seat is None:  # which counts as changing nothing, so that a flood of these runs out of receipts
        talk.ask_host(unit, game, call.person.name, text, call.at)
    elif command.to == "team":
        chat = talk.say_to_team(unit, game, seat, text, call.at, command.chat)
    else:
        talk.say(unit, game, seat, text, call.at)
    receipt.changed |= seat is not None
    receipt.answers.append(Said(text, command.to, command.has_orders, command.left_out, chat))


def _may_send(command: Talk, call: Call) -> int | None:
    """The seat that speaks; anyone may write to the host."""
    seat = None if command.to == "host" else talk.may_talk(call.game, call.person)
    if command.to == "team" and seat is not None:
        talk.chat_for(call.game, seat, command.chat)
    check_length(command.text, LONGEST_TALK)
    return seat


def _offer(command: Talk, call: Call) -> None:
    _may_send(command, call)
    if not call.receipt.asks:
        _hold(command, call)
    elif command.to != "host":
        ask_afterwards(call.receipt, command)


def _hold(command: Talk, call: Call) -> None:
    held = Held(call.person.name, "", (replace(command, secret=(), offered=False),), (Dropped(),))
    shown = Unsaid(command.text, command.secret, command.to, command.why, command.left_out)
    ask(call.receipt, shown, question("talk" if command.secret else "offer", call.at, held))


@obey.register
def _set_zone(command: SetZone, call: Call) -> None:
    call.receipt.changed |= command.zone != call.person.timezone
    call.person.timezone = command.zone
    call.receipt.answers.append(Plain("zone"))


@obey.register
def _quit(command: Quit, call: Call) -> None:
    unit, game, person, receipt = call.unit, call.game, call.person, call.receipt
    if call.at < person.last_order:
        raise Refused(Refusal("superseded"))
    if not game.running or call.seat not in game.state.in_play:
        receipt.changed |= not person.muted
        dismiss(unit, game, person)
        unit.note(game, Note("gone", person.name))
        receipt.answers.append(Gone("gone"))
        return
    receipt.changed |= not person.quit
    person.quit = True
    events = substitute(unit, game, person.name, "quit")
    announce_ruling(unit, game, events)
    if receipt.changed:
        unit.tell_host(game, Trouble(Note("quit", person.name, events[0].second if events else "")))
    receipt.answers.append(Gone("replaced" if events else "idle"))
