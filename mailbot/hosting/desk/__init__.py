"""What each of the host's commands does. One that is refused, however far it got, changes nothing."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.desk import clock, looking, people, speaking, thread  # noqa: F401  (each adds its commands to `obey`)
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.model.answers import Done
from mailbot.model.desk import DESK, HostCommand, Propose, Unclear
from mailbot.model.notes import Note

__all__ = ["Sitting", "take"]


def take(sitting: Sitting, command: HostCommand) -> Done:
    unit, game = sitting.unit, sitting.game
    word = command.meant if isinstance(command, Unclear) else command.kind
    before, told, resolved = game.copy(), len(unit.notices), len(unit.resolved)
    acts = word in DESK and DESK[word].form.topic != "look"
    try:
        if word in DESK and DESK[word].form.needs_play and not game.running:
            raise Refused(Refusal("game_over" if game.state.over else "not_begun"))
        with unit.db.atomic():
            done = Done(command.source, word, obey(command, sitting) or command, changed=acts)
    except Refused as refused:
        vars(game).update(vars(before))
        del unit.notices[told:], unit.resolved[resolved:]
        done = Done(command.source, refusal=replace(refused.refusal, source=command.source))
    if (command.source or not done.refusal) and not isinstance(command, Propose):
        unit.note(game, Note("command", text=command.source, refusal=done.refusal))
    return done
