"""What a player can ask of the bot itself. Each command is one function."""

from __future__ import annotations

from collections.abc import Callable

from engine.orders import Refusal, Refused, Request
from mailbot.hosting import talk
from mailbot.hosting.answer import Call
from mailbot.hosting.people import dismiss
from mailbot.hosting.seats import announce_ruling, substitute
from mailbot.hosting.starting import past_results
from mailbot.hosting.views import card_of
from mailbot.mail.caps import is_capped
from mailbot.model.records import Note
from mailbot.model.values import zone
from mailbot.store import keys


def _help(call: Call, request: Request) -> None:
    call.add("help")


def _rules(call: Call, request: Request) -> None:
    call.add("rules")


def _status(call: Call, request: Request) -> None:
    game, seat = call.game, call.seat
    card = None if seat is None else card_of(game.setup, game.state, seat)
    call.add("status", card=card, history=past_results(call.step, game, call.person))
    call.receipt.votes = talk.running_count(game)


def _rekey(call: Call, request: Request) -> None:
    keys.cancel(call.step.db, call.person.addresses)
    call.add("keys")


def _ask(call: Call, request: Request) -> None:
    talk.check_length(text := request.text or "")
    # It counts as changing nothing, so that the cap on answers also ends a flood of questions.
    if not is_capped(call.step, call.mail.sender or ""):
        call.step.tell_host(call.game, "ask", who=call.person.name, text=text)
    call.add("said", text=text, to="host", has_orders=bool(talk.order_like(call, text)))


def _timezone(call: Call, request: Request) -> None:
    try:
        chosen = zone(request.text or "")
    except ValueError:
        raise Refused(Refusal("bad_zone", name=request.text or "")) from None
    call.receipt.changed |= chosen != call.person.timezone
    call.person.timezone = chosen
    call.add("zone")


def _signed_up(call: Call, request: Request) -> None:
    raise Refused(Refusal("already_in", name=call.person.name))


def _quit(call: Call, request: Request) -> None:
    step, game, person, seat = call.step, call.game, call.person, call.seat
    if seat is None or not game.running or not game.state.seats[seat].in_play:
        call.receipt.changed |= not person.muted
        dismiss(step, game, person)
        step.note(game, Note("gone", person.name))
        call.add("quit", outcome="gone")
        return
    call.receipt.changed |= not person.quit
    person.quit = True
    events = substitute(step, game, person.name, "quit")
    announce_ruling(step, game, events)
    if call.receipt.changed:
        step.tell_host(game, "trouble", n=Note("quit", person.name, events[0].second if events else ""))
    call.add("quit", outcome="replaced" if events else "idle")


COMMANDS: dict[str, Callable[[Call, Request], None]] = {
    "help": _help,
    "rules": _rules,
    "status": _status,
    "rekey": _rekey,
    "say": talk.say,
    "team": talk.team,
    "ask": _ask,
    "timezone": _timezone,
    "join": _signed_up,
    "quit": _quit,
}
