"""What a player can ask of the bot itself: a view, a time zone, new keys, or to leave."""

from functools import partial
from typing import Literal, Self

from engine.orders import Refusal, Refused, Request
from mailbot.hosting import talk
from mailbot.hosting.commands.context import PlayerContext, handler
from mailbot.hosting.commands.host.people import dismiss
from mailbot.hosting.creation import past_results
from mailbot.hosting.seats import announce_ruling, substitute
from mailbot.hosting.views import card_in
from mailbot.model.answers import History, Paragraph, Plain
from mailbot.model.commands import PlayerCommand, Spelling
from mailbot.model.contacts import is_web_only
from mailbot.model.notes import Note
from mailbot.model.notices import ProofsVoid, Trouble
from mailbot.model.views import Card
from mailbot.model.zones import likely_zone, zone

_setting = partial(Spelling, topic="settings", yields=False)
_ZONE = _setting(
    "timezone",
    line=r"(?:my )?(?:time ?zone|zone|tz)(?: is |: ?| )([\w/+ -]{2,40}?)\.?",
    help='To see deadlines in your own time, write for example "timezone Europe/Berlin".',
    harmless=True,
)


class SetZone(PlayerCommand, kind="timezone", spellings=[_ZONE]):
    zone: str

    @classmethod
    def read(cls, request: Request) -> Self:
        text = request.text or ""
        try:
            return cls(zone(text))
        except ValueError:
            raise Refused(Refusal("bad_zone", request.source, name=text, names=(likely_zone(text),))) from None


@handler
def _set_zone(command: SetZone, context: PlayerContext) -> None:
    context.receipt.changed |= command.zone != context.person.timezone
    context.person.timezone = command.zone
    context.receipt.answers.append(Plain("zone"))


_QUIT = _setting("quit", "quit, quit the game", help='To give up your seat, write "quit".')


class Quit(PlayerCommand, kind="quit", spellings=[_QUIT]):
    """Give up a seat. Someone with no seat gets no more messages."""


class Gone(Paragraph, template="quit"):
    outcome: Literal["gone", "replaced", "idle"]


@handler
def _quit(command: Quit, context: PlayerContext) -> None:
    unit, game, person, receipt = context.unit, context.game, context.person, context.receipt
    if context.at < person.last_order:
        raise Refused(Refusal("superseded"))
    if not game.running or context.seat not in game.state.in_play:
        receipt.changed |= not person.muted
        dismiss(unit, game, person)
        unit.note(game, Note("gone", person.name))
        receipt.answers.append(Gone("gone"))
        return
    receipt.changed |= not person.quit
    person.quit = True
    events, note = substitute(game, person.name, "quit")
    unit.note(game, note)
    announce_ruling(unit, game, events)
    if receipt.changed:
        unit.tell_host(game, Trouble(Note("quit", person.name, events[0].second if events else "")), public=True)
    receipt.answers.append(Gone("replaced" if events else "idle"))


_view = partial(Spelling, harmless=True)
_VIEWS = [
    _view("status", "status", help='For your card, orders and past results, write "status".', yields=False),
    _view("count", "count, vote count, votecount", help='For the votes, "count".'),
    _view("rules", "rules", help='For the rules, "rules".', yields=False),
    _view("help", "help", help='For this list, "help".', yields=False),
]


class Show(PlayerCommand, kind="show", spellings=_VIEWS):
    what: str  # also the name of its template under answers/

    @classmethod
    def read(cls, request: Request) -> Self:
        return cls(request.word)


class Standing(Paragraph, template="status"):
    card: Card | None
    history: History


@handler
def _show(command: Show, context: PlayerContext) -> None:
    game, seat = context.game, context.seat
    if command.what in ("status", "count"):
        context.receipt.votes = talk.running_count(game)
    if command.what == "status":
        card = None if seat is None else card_in(game, seat)
        context.receipt.answers.append(Standing(card, past_results(context.unit, game, context.person)))
    else:
        context.receipt.answers.append(Plain(command.what))


_CANCEL_KEYS = "cancel keys, cancel my keys, cancel all keys, cancel all my keys, revoke keys, revoke my keys"


class Rekey(PlayerCommand, kind="rekey", spellings=[Spelling("rekey", _CANCEL_KEYS, yields=False)]):
    """Void the keys and the links that this player has been sent."""


@handler
def _rekey(command: Rekey, context: PlayerContext) -> None:
    context.unit.tell(context.game, context.person, ProofsVoid())
    if is_web_only(context.person.contacts):
        context.unit.alert(context.game, Note("link_wanted", context.person.name), again=True)
    context.receipt.answers.append(Plain("keys"))
