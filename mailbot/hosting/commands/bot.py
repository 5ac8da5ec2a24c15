"""The commands of the clock and the channels. Nobody types these."""

from dataclasses import replace

from engine.knowledge import apparent
from engine.orders import Refusal
from mailbot.hosting.clock import next_deadline, phase_length
from mailbot.hosting.commands.context import Context, handler
from mailbot.hosting.deadlines import do_due, end_early, move_deadline
from mailbot.hosting.hammer import read_up_to
from mailbot.hosting.newcomers import check_contact
from mailbot.hosting.public_count import announced_bans
from mailbot.hosting.talk import relay
from mailbot.hosting.unit import Unit, host_notice
from mailbot.model.commands import Actor, BotCommand
from mailbot.model.notes import Note
from mailbot.model.notices import DeskAnswer, Received
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Edit, Report, Unclear, Unsure
from mailbot.model.records import Awaited, Game, Person
from mailbot.store import people, questions


class Tick(BotCommand, kind="tick"):
    """The game's private channels have been read up to this command's time."""


@handler
def _tick(command: Tick, context: Context) -> None:
    do_due(context.unit, context.game, context.at)


class CaughtUp(BotCommand, kind="caught_up"):
    """Every channel has been read to its end, so a phase that need not wait for its deadline may close."""


@handler
def _caught_up(command: CaughtUp, context: Context) -> None:
    end_early(context.unit, context.game)


class ThreadRead(BotCommand, kind="thread_read"):
    """The game's forum has been read up to this command's time. By day, all of the day's pages were read again."""

    edits: tuple[Edit, ...] = ()
    looked: int = 0  # how far its new posts have been read, which may be later


@handler
def _thread_read(command: ThreadRead, context: Context) -> None:
    context.game.timer.looked = max(context.game.timer.looked, command.looked)
    read_up_to(context.unit, context.game, context.at, command.edits)


class PassOn(BotCommand, kind="pass_on"):
    """The game's channels can afford to send this room's talk now."""

    room: str


@handler
def _pass_on(command: PassOn, context: Context) -> None:
    relay(context.unit, context.game, command.room)


class HoldTalk(BotCommand, kind="hold_talk"):
    """A channel cannot afford to send this room's talk. It waits until it can, or goes out with the phase's result."""

    room: str


@handler
def _hold_talk(command: HoldTalk, context: Context) -> None:
    context.game.timer.alarms[command.room] = context.game.timer.deadline + 1


class Delayed(BotCommand, kind="delayed"):
    """A channel has not yet sent news of the open phase to the players. The phase cannot end until it has."""

    news: Awaited


@handler
def _delayed(command: Delayed, context: Context) -> None:
    if context.game.running and context.game.timer.waiting != "opening":
        context.game.timer.waiting = command.news


class Announced(BotCommand, kind="announced"):
    """The delayed news was sent by this command's time. If little of the phase is left, it gets a new deadline."""


@handler
def _announced(command: Announced, context: Context) -> None:
    unit, game = context.unit, context.game
    timer, news = game.timer, game.timer.waiting
    timer.waiting, timer.overdue = None, False
    if not news or not game.running or timer.closed is not None:
        return
    length = phase_length(game)
    # News of a new deadline needs less notice. Otherwise, on a slow account, each extension would cause the next.
    span = length if news == "opening" else length // 3
    if (timer.chosen or news == "deadline") and timer.given > 0:
        span = min(span, timer.given)
    if timer.paused is not None:
        timer.deadline = max(timer.deadline, timer.paused + span)
    elif timer.deadline - context.at < span * 3 // 4:
        move_deadline(unit, game, next_deadline(game.clock, int(unit.now), unit.now, span), "late")


class Unreached(BotCommand, kind="unreached"):
    """A channel could not reach these players, or hear them, for part of the open phase. Their silence is excused."""

    names: tuple[str, ...]


@handler
def _unreached(command: Unreached, context: Context) -> None:
    unit, game, names = context.unit, context.game, command.names
    new = [person for person in game.people if person.name in names and person.name not in game.timer.excused]
    game.timer.excused += [person.name for person in new]
    if game.setup.rules.replace_inactive and (silent := [p.name for p in new if p.heard < game.state.turn]):
        unit.note(game, Note("unreached", ", ".join(silent)))


class Unproven(BotCommand, kind="unproven"):
    """A player's message for the open phase waits for their yes, since a restore has lost the key that proved it."""

    name: str
    answered: bool = False  # the player has now answered, so the message waits no longer


@handler
def _unproven(command: Unproven, context: Context) -> None:
    """If the phase's result is held only for such answers, the last answer releases it."""
    unit, game, timer = context.unit, context.game, context.game.timer
    if not command.answered:
        timer.unproven.append(command.name)
    elif command.name in timer.unproven:
        timer.unproven.remove(command.name)
        if timer.held and not (timer.unproven or game.hosting.approve or game.night_waits):
            timer.alarms["release"] = int(unit.now)


class Recognised(BotCommand, kind="recognised"):
    """Someone has confirmed that they wrote from an address which the game does not know."""

    name: str
    address: str
    keep: bool  # add the address to their contacts
    is_host: bool = False


@handler
def _recognised(command: Recognised, context: Context) -> None:
    unit, game = context.unit, context.game
    person = game.host_named(command.name) if command.is_host else game.person(command.name)
    if command.keep and command.address not in map(str, person.contacts):
        person.contacts.append(check_contact(unit, game, command.address, None if command.is_host else person))
        people.index(unit.db, game)
        unit.note(game, Note("new_address", "You" if command.is_host else person.name, command.address))
        unit.receipt.new_address, unit.receipt.changed = command.address, True


@handler
def _report(command: Report, context: Context) -> None:
    keep = context.unit.alert if command.urgent else context.unit.note
    keep(context.game, command.note)


class Answered(BotCommand, kind="answered"):
    """Someone has answered this question, and the answer's commands have been run. Delete the question."""

    ref: str


@handler
def _answered(command: Answered, context: Context) -> None:
    questions.remove(context.unit.db, command.ref)


class Reply(BotCommand, kind="reply"):
    """All the commands of a message have been run. Tell its writer the outcome."""

    to: str
    is_host: bool = False


@handler
def _reply(command: Reply, context: Context) -> None:
    unit, game = context.unit, context.game
    if command.is_host:
        host = game.host_named(command.to)
        unit.notices.append(host_notice(game, host, _host_answer(unit, game, host), reply=True))
        return
    unit.receipt.refused = [_with_its_cause(unit, game, command.to, refusal) for refusal in unit.receipt.refused]
    for refusal in unit.receipt.refused:
        unit.note(game, Note("refused", command.to, refusal=refusal))
    unit.tell(game, speaker(unit, game, command.to), Received(unit.receipt), reply=True)


def _with_its_cause(unit: Unit, game: Game, name: str, refusal: Refusal) -> Refusal:
    """Add why a player may not vote, act or talk, as far as they know it: last night, or a status on their card."""
    setup, state, seat = game.setup, game.state, game.state.seat_of.get(name)
    if refusal.reason not in ("banned", "silenced") or seat is None:
        return refusal
    ban = {"": "talk", "vote": "vote"}.get(refusal.verb, "actions")
    if state.phase.is_day and {ban, "orders" if ban == "actions" else ban} & set(state.restricted.get(seat, ())):
        return replace(refusal, name=announced_bans(unit.db, game, state).get(seat, ""), number=1)
    known = (mark.name for mark in apparent(setup, state.seats[seat]).marks if mark.name in setup.statuses)
    return replace(refusal, names=tuple(own for own in known if ban in setup.statuses[own].bans))


def speaker(unit: Unit, game: Game, name: str) -> Person:
    """The person who is writing. They are cached, since one who withdraws from sign-ups still needs an answer."""
    if not unit.speaker or unit.speaker.name != name or any(person.name == name for person in game.people):
        unit.speaker = game.person(name)
    return unit.speaker


def _host_answer(unit: Unit, game: Game, host: Person) -> DeskAnswer:
    if any(done.changed for done in unit.done):  # what the hosts were asked before may not fit any more
        for earlier in questions.waiting(unit.db, game.id, "desk"):
            questions.remove(unit.db, earlier.ref)
    asks = None
    if unsure := [done.result for done in unit.done if isinstance(done.result, Unsure)]:
        yes = tuple(command for own in unsure for command in own.commands)
        choices: Choices = {"yes": yes, "no": (Unclear(Refusal("host_dropped")),)}
        choices |= {"command": unsure[0].otherwise} if unsure[0].otherwise else {}
        asked, shown = Actor("host", game.id, host.name), " ".join(command.source for command in yes)
        asks = questions.add(unit.db, Question("desk", asked, int(unit.now), game.state.turn, choices, shown))
    message_refusals = [done.refusal for done in unit.done if done.refusal and not done.source]
    results = [done for done in unit.done if done.source or not done.refusal]
    return DeskAnswer(results, message_refusals, asks, as_a_player=game.host_plays and host is game.host)
