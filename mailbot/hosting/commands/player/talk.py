"""A player's talk: to everyone, to a team or to the host."""

from contextlib import suppress
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting import talk
from mailbot.hosting.commands.context import PlayerContext, handler
from mailbot.hosting.commands.player.presence import take_asides
from mailbot.hosting.questions import as_player, ask_afterwards, ask_in_receipt
from mailbot.model.answers import Said, Unsaid
from mailbot.model.commands import DEAD, LONGEST_TALK
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Dropped, Talk
from mailbot.parse.player import check_length


@handler
def _talk(command: Talk, context: PlayerContext) -> None:
    unit, game, receipt = context.unit, context.game, context.receipt
    if command.offered:
        with suppress(Refused):  # what could not be sent is not offered
            _check(command, context)
            if not receipt.asks:
                _hold(command, context)
            elif command.to != "host":
                ask_afterwards(unit, receipt, command)
        return
    _check(command, context)
    name, text, chat = context.person.name, command.text, ""
    if command.secret and (game.running or command.why != "order"):  # once it is over, no order is a secret
        _hold(command, context)
        return
    if command.to == "host":  # this does not set `receipt.changed`, so a flood of these stops getting receipts
        talk.ask_host(unit, game, name, text, context.at)
    elif command.to == "team":
        chat = talk.say_to_team(unit, game, name, text, context.at, command.chat)
    else:
        talk.say(unit, game, name, text, context.at)
    receipt.changed |= command.to != "host"
    receipt.answers.append(Said(text, command.to, command.has_orders and context.game.running, command.left_out, chat))
    if command.asides:
        take_asides(command.asides, context)


def _check(command: Talk, context: PlayerContext) -> None:
    game = context.game
    if command.to != "host":
        talk.check_may_talk(game, context.person, context.at, command.chat if command.to == "team" else "")
    elif game.host_plays and not game.cohosts:
        raise Refused(Refusal("host_would_read"))
    if command.to == "team":
        talk.chat_for(game, context.person.name, command.chat)
    check_length(command.text, LONGEST_TALK)


def _hold(command: Talk, context: PlayerContext) -> None:
    """Ask before the talk goes out."""
    game, asked = context.game, as_player(context.game, context.person.name)
    choices: Choices = {"yes": (replace(command, secret=(), offered=False),), "no": (Dropped(),)}
    question = Question("talk" if command.secret else "offer", asked, context.at, game.state.turn, choices)
    shown = Unsaid(command.text, command.secret, command.to, command.why, command.left_out, command.chat == DEAD)
    ask_in_receipt(context.unit, context.receipt, shown, question)
