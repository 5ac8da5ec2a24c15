"""Commands that only look."""

from engine.orders import Refusal, Refused
from mailbot.hosting.closing import forecast
from mailbot.hosting.desk.sitting import Sitting, obey
from mailbot.hosting.digest import digest
from mailbot.model.answers import Digested, Logged, Summarised
from mailbot.model.desk import Help, Log, Preview, ShowDigest, Status
from mailbot.store import games, notes, undelivered


@obey.register
def _help(command: Help, at: Sitting) -> None:
    """Its answer is made from the commands' definitions."""


@obey.register
def _status(command: Status, at: Sitting) -> Summarised:
    return Summarised(undelivered.explained(at.unit.db, at.game.id, games.summary(at.game, for_a_cohost=at.by_cohost)))


@obey.register
def _digest(command: ShowDigest, at: Sitting) -> Digested:
    return Digested(digest(at.unit, at.game)[0])


@obey.register
def _preview(command: Preview, at: Sitting) -> Digested:
    if command.phase not in ("", str(at.game.state.phase)):
        raise Refused(Refusal("other_phase_open", name=command.phase, names=(str(at.game.state.phase),)))
    return Digested(forecast(at.unit, at.game))


@obey.register
def _log(command: Log, at: Sitting) -> Logged:
    given = notes.of_commands(at.unit.db, at.game)
    return Logged([(when, note) for when, note in given if not (at.veiled and note.who)])
