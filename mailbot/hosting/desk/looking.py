"""Commands that only look."""

from __future__ import annotations

from engine.orders import Refusal, Refused
from mailbot.hosting.closing import digest, foresee
from mailbot.hosting.desk.sitting import Sitting, Values, command
from mailbot.parse.host import HostCommand
from mailbot.store import games


@command("help", needs_play=False, changes=False)
def _help(at: Sitting, order: HostCommand) -> None:
    return None


@command("status", needs_play=False, changes=False)
def _status(at: Sitting, order: HostCommand) -> Values:
    return {"summary": games.summary(at.game)}


@command("digest", needs_play=False, changes=False)
def _digest(at: Sitting, order: HostCommand) -> Values:
    return {"digest": digest(at.step, at.game)[0]}


@command("preview", changes=False)
def _preview(at: Sitting, order: HostCommand) -> Values:
    if order.phase not in ("", str(at.game.state.phase)):
        raise Refused(Refusal("other_phase_open", name=order.phase, names=(str(at.game.state.phase),)))
    return {"digest": digest(at.step, at.game, foresee(at.step, at.game)[1])[0]}


@command("log", needs_play=False, changes=False)
def _log(at: Sitting, order: HostCommand) -> Values:
    return {"commands": games.commands(at.step.db, at.game)}
