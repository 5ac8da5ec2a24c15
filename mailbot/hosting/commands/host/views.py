"""The host's commands that only look."""

from dataclasses import dataclass
from typing import Any

from engine.orders import Refusal, Refused
from mailbot.hosting.activity import posts_today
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


class ShowActivity(HostCommand, form=Form("activity", "", "look", secretless=True)):
    """Each player's number of posts, and last sign of life."""


@dataclass(frozen=True)
class ActivityLine:
    player: str
    today: int  # posts in the open phase
    total: int
    seen: int  # or 0 for never
    prods: int


class Activity(Worded):
    lines: list[ActivityLine]  # the longest silent first
    is_public: bool  # it leaves out private messages and prods, which would show a host who plays who has orders


@handler
def _activity(command: ShowActivity, context: HostContext) -> Activity:
    game, is_public, lines = context.game, context.host_plays, []
    for person in map(game.holder, game.state.in_play):
        own = person.presence
        seen, prods = (own.posted, 0) if is_public else (own.seen, own.prods)
        lines.append(ActivityLine(person.name, posts_today(game, person), sum(own.posts.values()), seen, prods))
    return Activity(sorted(lines, key=lambda line: line.seen), is_public)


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
