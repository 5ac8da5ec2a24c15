"""What a player can look up: another's posts, and what a role does."""

from typing import Self

from engine.knowledge import as_published
from engine.orders import Refusal, Refused, Request
from mailbot.files.role_builder import dealt_role
from mailbot.hosting import public_talk
from mailbot.hosting.chats import phase_names
from mailbot.hosting.commands.context import PlayerContext, handler
from mailbot.model.answers import Paragraph
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.views import Saying, Transcript
from mailbot.parse.host_names import person_named, spellings_of
from mailbot.store import games

_ROOM, _LONGEST_POST = 15_000, 1000  # characters
_ISO = Spelling(
    "iso",
    line=r"iso(?::| of| on)? ([^:]{1,60}?)(?:,? please)?[.?]?",
    help='For one player\'s posts, "iso NAME".',
    harmless=True,
)
# "Role received" and "Role: Cop" are how people confirm their card.
_ROLE = Spelling(
    "role",
    line=r"role (?!(?:pm|card|received|confirmed|noted|read|understood|is|was|and)\b)([^:]{1,80}?)(?:,? please)?[.?]?",
    help='For what a role does, "role" and its name.',
    harmless=True,
)


class _Lookup(PlayerCommand):
    written: str

    @classmethod
    def read(cls, request: Request) -> Self:
        return cls(request.text or "")


class Iso(_Lookup, kind="iso", spellings=[_ISO]):
    """Show one player's posts and votes."""


class Isolated(Paragraph, template="iso"):
    transcript: Transcript


@handler
def _iso(command: Iso, context: PlayerContext) -> None:
    db, game = context.unit.db, context.game
    name, history = person_named(command.written, spellings_of(game, game.seated)), games.history(db, game)
    # Anyone may become a spectator or a backup, so only a player is shown the posts of a thread for members.
    items = public_talk.everything(db, game, history, for_a_player=context.seat is not None)
    phases, sayings = phase_names(game, history), []
    for own in (item for item in items if item.who == name and item.at <= context.at):
        text = own.text if len(own.text) <= _LONGEST_POST else f"{own.text[:_LONGEST_POST]}…"
        vote = own.votes[-1].target if own.votes else None
        sayings.append(Saying(phases.get(own.turn, ""), name, own.at, text, own.number, own.link, vote))
    context.receipt.answers.append(Isolated(Transcript(name, tuple(sayings)).shortened(_ROOM)))


class ExplainRole(_Lookup, kind="role", spellings=[_ROLE]):
    """Say what a role does, whether or not it has been dealt."""


class Explained(Paragraph, template="role"):
    written: str


@handler
def _role(command: ExplainRole, context: PlayerContext) -> None:
    try:
        dealt_role(as_published(context.game.known_to(context.person.name)), command.written)
    except ValueError as error:
        raise Refused(Refusal("no_such_role", name=str(error))) from None
    context.receipt.answers.append(Explained(command.written))
