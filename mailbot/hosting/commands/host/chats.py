"""`chat`, which reads a private chat, and `release`, which publishes chats after the game's end."""

from dataclasses import replace

from engine.orders import Refusal, Refused
from mailbot.hosting.chats import chats_in, released_chats
from mailbot.hosting.commands.context import HostContext, handler
from mailbot.hosting.public_count import publish
from mailbot.hosting.resolution import closing_of
from mailbot.model.answers import Worded
from mailbot.model.commands import PHASE, Form, HostCommand, PhaseName
from mailbot.model.notices import ChatsReleased
from mailbot.model.views import Transcript
from mailbot.model.words import fold_title

_ROOM = 25_000  # characters of talk in one answer, or in the news of a release
_TEAM = r"(?P<team>[^.!, ]+?(?: [^.!, ]+?){0,3}?)"
_READ = rf"(?:of |for )?(?:(?!{PHASE.replace('?P<phase>', '')}$){_TEAM})??(?:,? ?{PHASE})?"
_RELEASE = rf"(?:all )?(?:the )?(?:{_TEAM}(?:['’]s)? )??(?:chats?|talk)"


def _chosen(context: HostContext, team: str) -> dict[str, Transcript]:
    """The chat that the host has named, or with no name all of them."""
    if not context.game.state.seats:
        raise Refused(Refusal("not_begun"))
    if not context.game.chats_are_open:
        raise Refused(Refusal("chats_are_private"))
    chats = chats_in(context.unit.db, context.game)
    sides = {fold_title(alias): name for name, side in context.game.setup.factions.items() for alias in side.aliases}
    wanted = fold_title(sides.get(fold_title(team), team)).removesuffix("s")
    named = {group: own for group, own in chats.items() if wanted in ("", fold_title(own.title).removesuffix("s"))}
    if not named:
        raise Refused(Refusal("no_such_chat", name=team, names=tuple(own.title for own in chats.values())))
    return named


class ReadChat(HostCommand, form=Form("chat Mafia", _READ, "look", needs_play=False, remark=" for a team's talk")):
    """Read a team's talk. Add a phase to read only that. With no team, list the chats."""

    team: str = ""
    phase: PhaseName = ""


class Chats(Worded):
    chats: list[Transcript]
    is_a_list: bool = False  # only their names and sizes are wanted


@handler
def _read(command: ReadChat, context: HostContext) -> Chats:
    chats = list(_chosen(context, command.team).values())
    if not command.team:
        return Chats([Transcript(own.title, (), len(own.sayings)) for own in chats], is_a_list=True)
    shown = tuple(own for own in chats[0].sayings if command.phase in ("", own.phase))
    return Chats([replace(chats[0], sayings=shown).shortened(_ROOM)])


_AFTER_THE_END = ' or "release Mafia chat", after the end'


class Release(
    HostCommand,
    form=Form("release chats", _RELEASE, "speak", needs_play=False, secretless=True, remark=_AFTER_THE_END),
):
    """After the end, publish every private chat, or the one that you name."""

    team: str = ""


@handler
def _release(command: Release, context: HostContext) -> Chats:
    unit, game = context.unit, context.game
    if not game.state.over:
        raise Refused(Refusal("not_over"))
    chosen = _chosen(context, command.team)
    if not (new := {group: own for group, own in chosen.items() if own.sayings and group not in game.released}):
        raise Refused(Refusal("released_before"))
    game.released += new
    shown = tuple(own.shortened(_ROOM // len(new)) for own in new.values())
    publish(unit, game, "chats", chats=shown)
    in_private = tuple(Transcript(own.title, ()) for own in shown) if game.thread else shown
    unit.tell_all(game, ChatsReleased(in_private, closing_of(unit, game), released_chats(unit.db, game)))
    return Chats([Transcript(own.title, (), len(own.sayings)) for own in new.values()], is_a_list=True)
