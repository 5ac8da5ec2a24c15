"""What each of the host's commands does. One that is refused, however far it got, changes nothing."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting import call
from mailbot.hosting.absence import note_activity
from mailbot.hosting.desk import clock, looking, mending, people, playing, speaking, thread, undoing
from mailbot.hosting.desk.sitting import Halted, Sitting, obey
from mailbot.model.answers import Done, Entered, Plain
from mailbot.model.commands import COHOST, Consent
from mailbot.model.desk import (
    DESK,
    Address,
    Approve,
    HostCommand,
    Permit,
    Propose,
    Replace,
    Resolve,
    Revive,
    Unclear,
    Undo,
)
from mailbot.model.notes import Note
from mailbot.model.notices import Use

__all__ = ["Sitting", "take"]


def take(sitting: Sitting, command: HostCommand) -> Done:
    if isinstance(command, Permit) and sitting.by_cohost:
        return _permit(sitting, command)
    unit, game = sitting.unit, sitting.game
    if unit.edition > 1 and 0 < game.timer.undone <= sitting.arrived < game.timer.opened:
        # The host has written this after the undo, and so for the phase that it has reopened.
        sitting = replace(sitting, arrived=game.timer.opened)
    if sitting.veiled and (host := game.playing_host):
        note_activity(game, host, sitting.arrived)
    word = command.meant if isinstance(command, Unclear) else command.kind
    before, told, resolved = game.copy(), len(unit.notices), len(unit.resolved)
    try:
        if sitting.veiled:
            playing.check_secretless(command)
        if word in DESK and DESK[word].form.needs_play and not game.running:
            raise Refused(Refusal("game_over" if game.state.over else "not_begun"))
        if isinstance(command, Resolve | Approve) and unit.edition > 1 and any(map(_fell_short, unit.done)):
            raise Refused(Refusal("after_a_refusal"))
        with unit.db.atomic():
            acts = word in DESK and DESK[word].form.topic != "look"
            done = Done(command.source, word, obey(command, sitting) or command, changed=acts)
            if isinstance(command, Revive | Undo):
                mending.warn_of_readers(before, game, command)
            elif isinstance(command, Address | Replace) and sitting.veiled:
                playing.halt_for_consent(before, game, command)
    except (Refused, Halted) as stop:
        vars(game).update(vars(before))
        del unit.notices[told:], unit.resolved[resolved:]
        done = _stopped(sitting, command, stop)
    if (command.source or not done.refusal) and not isinstance(command, Propose):
        unit.note(game, Note("command", COHOST * sitting.by_cohost, command.source, done.refusal))
        if sitting.veiled:
            playing.make_public(sitting, before, command, done)
    return done


def _fell_short(done: Done) -> bool:
    """Whether a command of this message was refused, at least in part, or waits for a yes."""
    is_partial = isinstance(done.result, Entered) and bool(done.result.receipt.refused)
    return bool(done.refusal and done.source) or is_partial or isinstance(done.result, Propose)


def _stopped(sitting: Sitting, command: HostCommand, stop: Refused | Halted) -> Done:
    if isinstance(stop, Halted) and isinstance(stop.command, Address | Replace):
        return playing.ask_consent(sitting, stop.command)
    offer = Propose((stop.command,)) if isinstance(stop, Halted) else None
    return Done(command.source, result=offer, refusal=stop.refusal and replace(stop.refusal, source=command.source))


def _permit(sitting: Sitting, command: Permit) -> Done:
    try:
        done = _settle(sitting, command.name, command.terms, agreed=command.agreed, who="")
    except Refused as refused:
        return Done("", refusal=refused.refusal)
    return done or Done("", refusal=Refusal("host_dropped"))


@call.obey.register
def _consent(command: Consent, at: call.Call) -> None:
    sitting, name = Sitting(at.unit, at.game, at.at, by_cohost=True), at.person.name
    _settle(sitting, name, command.terms, agreed=command.agreed, who=name)
    at.receipt.changed = True
    at.receipt.answers.append(Plain("agreed" if command.agreed else "dropped"))


def _settle(sitting: Sitting, name: str, terms: str, *, agreed: bool, who: str) -> Done | None:
    """With a yes, the host's command is given as a cohost's would be. `who` has answered, if not a cohost."""
    awaited = playing.answered(sitting.game, name, terms)
    if (done := take(sitting, awaited) if agreed else None) and done.refusal:
        raise Refused(done.refusal)
    use = Use(playing.public_words(awaited), "agreed" if agreed else "declined", who)
    playing.announce(sitting.unit, sitting.game, use)
    return done
