"""Ask the next backups whether they are still free, once a player has been warned that they may lose their seat."""

from mailbot.hosting.absence import is_at_risk
from mailbot.hosting.commands.host.replacement import spare_backups
from mailbot.hosting.questions import as_player
from mailbot.hosting.unit import Unit
from mailbot.model.commands import PlayerCommand
from mailbot.model.notices import StillFree
from mailbot.model.questions import Choices, Question
from mailbot.model.records import Game
from mailbot.store import questions

_TURNS_BETWEEN = 4  # a backup is not asked again for two nights and days


class StandBy(PlayerCommand, kind="stand_by"):
    """A backup's answer."""

    is_free: bool


def ask_backups(unit: Unit, game: Game) -> None:
    """Ask as many backups as there are players at risk. They are not told who those are."""
    turn, wanted = game.state.turn, sum(is_at_risk(game, seat) for seat in game.state.in_play)
    if unit.edition == 1:  # a restore is repeating a phase that an earlier release ended
        return
    for backup in map(game.person, spare_backups(game)[:wanted]):
        if backup.presence.asked_in is None or turn - backup.presence.asked_in >= _TURNS_BETWEEN:
            backup.presence.asked_in = turn
            choices: Choices = {"yes": (StandBy(True),), "no": (StandBy(False),)}
            asked = Question("standby", as_player(game, backup.name), int(unit.now), turn, choices, "still free")
            unit.tell(game, backup, StillFree(questions.add(unit.db, asked)))
