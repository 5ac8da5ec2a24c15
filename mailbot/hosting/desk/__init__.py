"""The host's desk. Each command is one function. One that is refused, however far it got, changes nothing."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.desk import clock, looking, people, voice  # noqa: F401  (each adds its commands)
from mailbot.hosting.desk.sitting import COMMANDS, Done, Sitting
from mailbot.hosting.unit import Step
from mailbot.model.records import Game, Note
from mailbot.parse.host import parse_host


def run_commands(step: Step, game: Game, text: str, arrived: int, *, wrapped: bool = False) -> list[Done]:
    done = []
    for command in parse_host(text, wrapped=wrapped):
        before = deepcopy(vars(game), {id(game.setup): game.setup})
        try:
            if isinstance(command, Refusal):
                raise Refused(command)
            handler = COMMANDS[command.word]
            if handler.needs_play and not game.running:
                raise Refused(Refusal("game_over" if game.state.over else "not_begun"))
            with step.db.atomic():
                values = handler.run(Sitting(step, game, arrived), command) or {}
            done.append(Done(command.source, command.word, values, changed=handler.changes))
        except Refused as refused:
            vars(game).update(before)
            done.append(Done(command.source, refusal=replace(refused.refusal, source=command.source)))
        step.note(game, Note("command", text=command.source, refusal=done[-1].refusal))
    return done
