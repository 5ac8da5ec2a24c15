"""The one way into a game, for every channel, the command line, a written game and a restore."""

from engine.orders import Refusal, Refused
from mailbot.hosting import desk, players, waiting
from mailbot.hosting.deadlines import do_due, end_early
from mailbot.hosting.editions import adopt_edition
from mailbot.hosting.hammer import read_up_to
from mailbot.hosting.people import join, recognise
from mailbot.hosting.questions import Held, question
from mailbot.hosting.talk import hold, relay
from mailbot.hosting.unit import Unit, desk_notice, notice_for
from mailbot.model.commands import (
    COHOST,
    Actor,
    Announced,
    CaughtUp,
    Command,
    Delayed,
    HoldTalk,
    Join,
    PassOn,
    PlayerCommand,
    Recognised,
    Reply,
    Report,
    ThreadRead,
    Tick,
    Unproven,
    Unreached,
)
from mailbot.model.desk import HostCommand, Propose
from mailbot.model.notes import Note
from mailbot.model.notices import DeskAnswer, Received
from mailbot.model.records import Game, Person


def handle(unit: Unit, actor: Actor, command: Command, at: int) -> None:
    """Apply a command as of `at`, when it was given. What comes of it is appended to the unit."""
    if command.actor != actor.kind:
        raise TypeError(f"{command.kind} is no command of a {actor.kind}")
    unit.commands.append((actor, command, at))
    game = None if actor.game is None else unit.game(actor.game)
    if game:
        adopt_edition(unit, game)
    try:
        match command, game:
            case HostCommand(), Game():
                unit.done.append(desk.take(desk.Sitting(unit, game, at, actor.name == COHOST), command))
            case PlayerCommand(), Game():
                players.take(players.Call(unit, game, _speaker(unit, game, actor.name), at, unit.receipt), command)
            case Join(), Game():
                join(unit, game, command)
            case Reply(), Game():
                _reply(unit, game, command)
            case Tick(), Game():
                do_due(unit, game, at)
            case ThreadRead(), Game():
                read_up_to(unit, game, at, command.edits)
            case PassOn(), Game():
                relay(unit, game, command.room)
            case HoldTalk(), Game():
                hold(game, command.room)
            case CaughtUp(), Game():
                end_early(unit, game)
            case Delayed(), Game():
                waiting.wait(game, command.news)
            case Announced(), Game():
                waiting.go_on(unit, game, at)
            case Unreached(), Game():
                waiting.excuse(unit, game, command.names)
            case Unproven(), Game():
                waiting.await_proof(unit, game, command)
            case Recognised(), Game():
                recognise(unit, game, command)
            case Report(urgent=True), Game():
                unit.alert(game, command.note)
            case Report(), _:
                unit.note(game, command.note)
            case _:
                raise NotImplementedError(command.kind)
    except Refused as refused:  # it is from someone who is not in the game
        unit.receipt.refused.append(refused.refusal)


def report(unit: Unit, game: Game | None, note: Note, *, urgent: bool = False) -> None:
    handle(unit, Actor("bot", game.id if game else None), Report(note, urgent), int(unit.now))


def _speaker(unit: Unit, game: Game, name: str) -> Person:
    """Someone who withdraws from sign-ups is gone from the game at once, and is still owed an answer."""
    if not unit.speaker or unit.speaker.name != name or any(person.name == name for person in game.people):
        unit.speaker = game.person(name)
    return unit.speaker


def _reply(unit: Unit, game: Game, command: Reply) -> None:
    if name := command.to:
        for refusal in unit.receipt.refused:
            unit.note(game, Note("refused", name, refusal=refusal))
        unit.tell(game, _speaker(unit, game, name), Received(unit.receipt), reply=True)
    elif command.cohost:  # the channel answers whichever of them wrote
        addresses = [address for own in game.cohosts for address in own]
        unit.notices.append(desk_notice(game, addresses, desk_answer(unit), reply=True))
    else:
        unit.notices.append(notice_for(game, None, desk_answer(unit, as_a_player=game.host_plays), reply=True))


def desk_answer(unit: Unit, *, as_a_player: bool = False) -> DeskAnswer:
    whole: list[Refusal] = [done.refusal for done in unit.done if done.refusal and not done.source]
    asks = None
    if offers := [done.result for done in unit.done if isinstance(done.result, Propose)]:
        yes = tuple(command for offer in offers for command in offer.commands)
        shown = " ".join(command.source for command in yes)
        asks = question("desk", int(unit.now), Held("", shown, yes, command=offers[0].otherwise))
    return DeskAnswer([done for done in unit.done if done.source or not done.refusal], whole, asks, as_a_player)
