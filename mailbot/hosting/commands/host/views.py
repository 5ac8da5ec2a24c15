"""The host's commands that only look."""

from typing import Any

from engine.orders import Refusal, Refused
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.digest import digest
from mailbot.hosting.resolution import forecast
from mailbot.model.answers import Worded
from mailbot.model.commands import PHASE, Form, HostCommand, PhaseName
from mailbot.model.notes import Note
from mailbot.model.views import Digest
from mailbot.store import notes, undelivered
from mailbot.store.overview import summary


class Help(HostCommand, form=Form("help", "", "look", needs_play=False, secretless=True, shell=False)):
    """These commands."""


@handler
def _help(command: Help, context: HostContext) -> None:
    """There is nothing to do: the template builds the help from the commands' definitions."""


class ShowStatus(HostCommand, form=Form("status", "", "look", needs_play=False, secretless=True, shell=False)):
    """The phase, its deadline and the standing orders."""


class Summarised(Worded):
    summary: dict[str, Any]  # as `status --json` gives it


@handler
def _status(command: ShowStatus, context: HostContext) -> Summarised:
    shown = summary(context.game, for_a_cohost=context.by_cohost)
    return Summarised(undelivered.explained(context.unit.db, context.game.id, shown))


class ShowDigest(HostCommand, form=Form("digest", "", "look", needs_play=False)):
    """The digest of the open phase: trouble, orders and goals."""


class Digested(Worded):
    digest: Digest


@handler
def _digest(command: ShowDigest, context: HostContext) -> Digested:
    return Digested(digest(context.unit, context.game)[0])


class Log(HostCommand, form=Form("log", "", "look", needs_play=False, secretless=True)):
    """Every command that the host has given."""


class Logged(Worded):
    commands: list[tuple[int, Note]]


@handler
def _log(command: Log, context: HostContext) -> Logged:
    given = notes.of_commands(context.unit.db, context.game)
    return Logged([(when, note) for when, note in given if not (context.host_plays and note.who)])


class Preview(HostCommand, form=Form("preview", f"{PHASE}?", "look", remark=" for what would happen now")):
    """What would happen if the phase ended now. Changes nothing."""

    phase: PhaseName = ""


@handler
def _preview(command: Preview, context: HostContext) -> Digested:
    if command.phase not in ("", str(context.game.state.phase)):
        raise Refused(Refusal("other_phase_open", name=command.phase, names=(str(context.game.state.phase),)))
    return Digested(forecast(context.unit, context.game)[0])
