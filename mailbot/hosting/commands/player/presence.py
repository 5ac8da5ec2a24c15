"""A player's word on whether they are here: V/LA, `back`, and a backup's answer to whether they are still free."""

from dataclasses import replace
from typing import Self

from engine.orders import Refusal, Refused, Request
from mailbot.hosting import activity
from mailbot.hosting.commands.context import PlayerContext, execute, handler
from mailbot.hosting.commands.host.people import Drop
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.standby import StandBy, ask_backups
from mailbot.hosting.talk import address_host
from mailbot.model.absences import LONGEST_ABSENCE, Absence, Span, absence_of
from mailbot.model.answers import Paragraph, Plain
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.notes import Note
from mailbot.model.readings import Asides
from mailbot.parse.absences import AWAY, absence_in

_AWAY = Spelling(
    AWAY,
    help='If you will be away, write "V/LA until Monday" or "V/LA for 2 days", and "back" if you return early.',
    topic="settings",
    harmless=True,
)
_BACK = Spelling("back", line=r"((?:i['’]?m |i am )?back(?: now| early| from v/?la)?)[.!]*", harmless=True)


class GoAway(PlayerCommand, kind="away", spellings=[_AWAY]):
    span: Span

    @classmethod
    def read(cls, request: Request) -> Self:
        return cls(absence_in(request.text or "") or Span())


class Excused(Paragraph, template="away"):
    absence: Absence


@handler
def _go_away(command: GoAway, context: PlayerContext) -> None:
    unit, game, person = context.unit, context.game, context.person
    context.seat_in_play()
    absence = absence_of(command.span, context.at, person.timezone or game.clock.timezone)
    if absence is None or absence.until - context.at > LONGEST_ABSENCE:
        raise Refused(Refusal("bad_absence", limit=LONGEST_ABSENCE // 86_400))
    absence = replace(absence, has_begun=absence.since <= context.at)
    if absence != person.presence.absence:
        activity.end_absence(game, person, context.at)
        person.presence.absence, context.receipt.changed = absence, True
        activity.set_alarms(game)
        if not context.by_host:
            unit.alert(game, Note("away", person.name, absence=absence))
    context.receipt.answers.append(Excused(absence))


class Back(PlayerCommand, kind="back", spellings=[_BACK]):
    """End an absence early."""


@handler
def _back(command: Back, context: PlayerContext) -> None:
    was_away = context.person.presence.absence is not None
    if was_away:
        activity.end_absence(context.game, context.person, context.at)
        activity.set_alarms(context.game)
    context.receipt.changed |= was_away
    context.receipt.answers.append(Plain("back" if was_away else "noted"))


def take_asides(asides: Asides, context: PlayerContext, link: str = "") -> None:
    """Act on what a post, or a message to everyone, has for the host or the bot."""
    game, absence = context.game, context.person.presence.absence
    if asides.to_host:
        address_host(context.unit, game, context.person.name, "\n".join(asides.to_host), context.at, link)
    if not game.running or context.seat not in game.state.in_play:
        return
    try:
        if asides.away:
            execute(GoAway(asides.away), context)
        elif asides.back and absence and absence.has_begun:
            execute(Back(), context)
    except Refused as refused:
        context.receipt.refused.append(refused.refusal)


@handler
def _stand_by(command: StandBy, context: PlayerContext) -> None:
    unit, game, person = context.unit, context.game, context.person
    if not game.running or person.name not in game.state.backups:
        raise Refused(Refusal("seated_since" if context.seat is not None and game.running else "lapsed_consent"))
    if not command.is_free:
        apply_ruling(game, Drop(person.name, declined=True))
        person.spectator = True
        unit.alert(game, Note("backup_declined", person.name, ", ".join(game.state.backups)))
        ask_backups(unit, game)
    context.receipt.changed = True
    context.receipt.answers.append(Plain("standing_by" if command.is_free else "stood_down"))
