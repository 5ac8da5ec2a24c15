"""What each of a player's commands does, and adds to their receipt."""

from contextlib import suppress
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting import ordering, posting, talk  # noqa: F401  (the first two add their commands to `obey`)
from mailbot.hosting.absence import note_activity
from mailbot.hosting.call import Call, obey
from mailbot.hosting.people import dismiss
from mailbot.hosting.questions import Held, ask, ask_afterwards, question
from mailbot.hosting.seats import announce_ruling, substitute
from mailbot.hosting.starting import past_results
from mailbot.hosting.views import card_of
from mailbot.model.answers import Gone, Plain, Said, Standing, Unsaid
from mailbot.model.commands import (
    DEAD,
    LONGEST_TALK,
    Declined,
    Dropped,
    NoOrder,
    PlayerCommand,
    Posted,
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
    if not isinstance(command, Posted):  # which may be from an earlier phase
        note_activity(call.game, call.person, call.at)
    try:
        obey(command, call)
    except Refused as refused:
        call.receipt.refused.append(replace(refused.refusal, source=command.source))


@obey.register
def _no_order(command: NoOrder, call: Call) -> None:
    receipt = call.receipt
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
    _check(command, call)
    name, text, chat = call.person.name, command.text, ""
    if command.secret and (game.running or command.why != "order"):  # once it is over, no order is a secret
        _hold(command, call)
        return
    if command.to == "host":  # which counts as changing nothing, so that a flood of these runs out of receipts
        talk.ask_host(unit, game, name, text, call.at)
    elif command.to == "team":
        chat = talk.say_to_team(unit, game, name, text, call.at, command.chat)
    else:
        talk.say(unit, game, name, text, call.at)
    receipt.changed |= command.to != "host"
    receipt.answers.append(Said(text, command.to, command.has_orders and call.game.running, command.left_out, chat))


def _check(command: Talk, call: Call) -> None:
    game = call.game
    if command.to != "host":
        talk.check_may_talk(game, call.person, call.at, command.chat if command.to == "team" else "")
    elif game.host_plays and not game.cohosts:
        raise Refused(Refusal("host_would_read"))
    if command.to == "team":
        talk.chat_for(game, call.person.name, command.chat)
    check_length(command.text, LONGEST_TALK)


def _offer(command: Talk, call: Call) -> None:
    _check(command, call)
    if not call.receipt.asks:
        _hold(command, call)
    elif command.to != "host":
        ask_afterwards(call.receipt, command)


def _hold(command: Talk, call: Call) -> None:
    held = Held(call.person.name, "", (replace(command, secret=(), offered=False),), (Dropped(),))
    shown = Unsaid(command.text, command.secret, command.to, command.why, command.left_out, command.chat == DEAD)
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
    events, note = substitute(game, person.name, "quit")
    unit.note(game, note)
    announce_ruling(unit, game, events)
    if receipt.changed:
        unit.tell_host(game, Trouble(Note("quit", person.name, events[0].second if events else "")), public=True)
    receipt.answers.append(Gone("replaced" if events else "idle"))
