"""Run one command of a host's. A command that is refused changes nothing, however far it got."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.absence import note_activity
from mailbot.hosting.commands.context import HostContext, PlayerContext, Postponed, execute, handler
from mailbot.hosting.commands.host import playing_host
from mailbot.hosting.commands.host.people import Address
from mailbot.hosting.commands.host.playing_host import Consent, Permit
from mailbot.hosting.commands.host.replacement import Replace
from mailbot.hosting.commands.host.rulings import Revive
from mailbot.hosting.commands.host.speech import Entered
from mailbot.hosting.commands.host.undo import Undo
from mailbot.model.answers import Done, Plain
from mailbot.model.commands import COHOST, HOST_WORDS, HostCommand
from mailbot.model.notes import Note
from mailbot.model.notices import CommandUse
from mailbot.model.readings import Unclear, Unsure
from mailbot.model.records import Game


def execute_for_host(command: HostCommand, context: HostContext) -> Done:
    unit, game = context.unit, context.game
    if isinstance(command, Permit) and context.by_cohost:
        return _permit(command, context)
    if unit.edition > 1 and 0 < game.timer.undone <= context.at < game.timer.opened:
        # The host wrote this after the undo, so it is meant for the reopened phase.
        context = replace(context, at=game.timer.opened)
    if context.host_plays and (host := game.playing_host):
        note_activity(game, host, context.at)
    before, told, resolved = game.copy(), len(unit.notices), len(unit.resolved)
    try:
        with unit.db.atomic():
            done = _execute(command, context, before)
    except (Refused, Postponed) as stop:
        vars(game).update(vars(before))
        del unit.notices[told:], unit.resolved[resolved:]
        done = _answer_when_stopped(command, context, stop)
    if (command.source or not done.refusal) and not isinstance(command, Unsure):
        unit.note(game, Note("command", COHOST if context.by_cohost else "", command.source, done.refusal))
        if context.host_plays:
            playing_host.make_public(context, before, command, done)
    return done


def _execute(command: HostCommand, context: HostContext, before: Game) -> Done:
    unit, game, word = context.unit, context.game, playing_host.word_of(command)
    form = HOST_WORDS[word].form if word in HOST_WORDS else None
    if context.host_plays:
        playing_host.check_secretless(command)
    if form and form.needs_play and not game.running:
        raise Refused(Refusal("game_over" if game.state.over else "not_begun"))
    if command.sends_a_result and unit.edition > 1 and any(map(_is_incomplete, unit.done)):
        raise Refused(Refusal("after_a_refusal"))
    result = execute(command, context) or command
    if isinstance(command, Revive | Undo):
        _warn_of_dead_talk(before, game, command)
    elif isinstance(command, Address | Replace) and context.host_plays:
        playing_host.check_consent(before, game, command)
    return Done(command.source, word, result, changed=bool(form and form.topic != "look"))


@handler
def _unclear(command: Unclear, context: HostContext) -> None:
    raise Refused(command.refusal)


def _is_incomplete(done: Done) -> bool:
    """Whether a command of this message was refused, at least in part, or waits for a yes."""
    is_partial = isinstance(done.result, Entered) and bool(done.result.receipt.refused)
    return bool(done.refusal and done.source) or is_partial or isinstance(done.result, Unsure)


def _warn_of_dead_talk(before: Game, game: Game, command: Revive | Undo) -> None:
    """Raise Postponed if the command has brought back someone who has read the talk of the dead."""
    back = [i for i in range(len(game.state.seats)) if game.state.may_order(i) and not before.state.may_order(i)]
    if not command.anyway and (readers := [name for name in map(game.state.name, back) if name in game.haunted]):
        again = replace(command, anyway=True, source=f"{command.source.rstrip('.!')} anyway")
        raise Postponed(again, Refusal("has_read", name=again.source, names=tuple(readers)))


def _answer_when_stopped(command: HostCommand, context: HostContext, stop: Refused | Postponed) -> Done:
    if isinstance(stop, Refused):
        return Done(command.source, refusal=replace(stop.refusal, source=command.source))
    if isinstance(stop.command, Address | Replace):
        return playing_host.ask_consent(context, stop.command)
    warning = stop.warning and replace(stop.warning, source=command.source)
    return Done(command.source, result=Unsure((stop.command,)), refusal=warning)


def _permit(command: Permit, context: HostContext) -> Done:
    try:
        done = _settle_consent(context, command.name, command.terms, agreed=command.agreed, who="")
    except Refused as refused:
        return Done("", refusal=refused.refusal)
    return done or Done("", refusal=Refusal("host_dropped"))


@handler
def _consent(command: Consent, context: PlayerContext) -> None:
    as_a_cohost, name = HostContext(context.unit, context.game, context.at, by_cohost=True), context.person.name
    _settle_consent(as_a_cohost, name, command.terms, agreed=command.agreed, who=name)
    context.receipt.changed = True
    context.receipt.answers.append(Plain("agreed" if command.agreed else "dropped"))


def _settle_consent(context: HostContext, name: str, terms: str, *, agreed: bool, who: str) -> Done | None:
    """If agreed, run the waiting command as a cohost's. Announce the answer; `who` is empty for a cohost."""
    waiting = playing_host.take_waiting_command(context, name, terms)
    done = execute_for_host(waiting, context) if agreed else None
    if done and done.refusal:
        raise Refused(done.refusal)
    use = CommandUse(playing_host.public_words(waiting), "agreed" if agreed else "declined", who)
    playing_host.announce(context.unit, context.game, use)
    return done
