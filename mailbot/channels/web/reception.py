"""Pass what someone has sent from their page to the conversation. Their link has proven who they are."""

from dataclasses import replace
from functools import partial

from engine.choices import menus
from engine.orders import Refusal, Refused, Request
from mailbot.channels.conversation import Conversation
from mailbot.channels.hub import Hub
from mailbot.channels.message import Message
from mailbot.channels.private_quotes import PrivateQuotes
from mailbot.hosting.commands.host.people import Join
from mailbot.hosting.commands.site import Claim
from mailbot.hosting.handle import handle, report
from mailbot.hosting.newcomers import check_newcomer
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import WEB
from mailbot.model.notes import Note
from mailbot.model.readings import Declined, Orders, Unclear
from mailbot.model.records import Game, Person
from mailbot.parse.replies import unquoted
from mailbot.store import games, journal, links, questions, shelf, submissions
from mailbot.store.links import Holder
from mailbot.store.shelf import Reader
from mailbot.store.submissions import TAKEN, Submission, Waiting

REFUSED, VOID = "refused", "void"  # the fates of a sign-up that came too late, and of what a lapsed link sent


def person_of(game: Game, holder: Holder) -> Person | None:
    """Whom a link opens a page for. A player who has been replaced has none."""
    if holder.kind == "host":
        return game.host_at(holder.contact)
    person = game.person_at(holder.contact)
    return None if person is None or person.name in game.state.former else person


def readers_of(game: Game, person: Person, *, is_host: bool) -> list[Reader]:
    """Whose notices a page shows. A host who plays can give the host's commands from their seat too."""
    also = [Reader(game.id, game.host.name, is_host=True)] if person is game.playing_host else []
    return [Reader(game.id, person.name, is_host), *also]


def receive(hub: Hub, unit: Unit, waiting: Waiting, submission: Submission) -> str:
    """Act on a submission, and return its fate."""
    game, sender = unit.game(waiting.sender.game), waiting.sender
    first, person = submissions.first_tap(unit.db, waiting.id), person_of(game, sender)
    if first and not (person and journal.has_spoken_elsewhere(unit.db, game.id, person.name, WEB, first[0])):
        return first[1]
    if waiting.link and links.holder_of(unit.db, waiting.link) != sender:
        if person:
            report(unit, game, Note("link_lapsed", person.name), urgent=True)
        return VOID
    if isinstance(wish := next(iter(submission.commands), None), Join | Claim):
        return _seat(unit, game, wish, waiting.at)
    if person is None:
        return VOID
    is_host = sender.kind == "host"
    player, host = (
        ("", person.name) if is_host else (person.name, game.host.name if person is game.playing_host else "")
    )
    conversation = Conversation(unit, game, waiting.at, player=player, host=host)
    if submission.pressed and submission.turn != game.state.turn:
        conversation.give([_too_late(unit, game, submission, is_host=is_host)])
    elif submission.commands:
        conversation.give(submission.commands)
        if not conversation.spoke_as:  # a setting of the site, which shows on the page
            return TAKEN
    elif submission.order and _is_offered(game, person, submission.order):
        conversation.give([Orders((replace(submission.order, source=submission.text),))])
    else:
        readers = readers_of(game, person, is_host=is_host)
        was_shown = submission.asks and any(shelf.has_shown(unit.db, own, submission.asks) for own in readers)
        question = questions.get(unit.db, submission.asks) if was_shown else None
        conversation.take(_message(hub, game, person, submission), question)
    conversation.answer()
    return TAKEN


def _seat(unit: Unit, game: Game, wish: Join | Claim, at: int) -> str:
    """Carry out a sign-up or a claim. It is checked again, since someone else may have taken the place or the name."""
    try:
        if isinstance(wish, Join):
            check_newcomer(game, wish.part, wish.name)
    except Refused:
        return REFUSED
    if not game.person_at(wish.contact):
        handle(unit, Actor("newcomer", game.id), wish, at)
    return TAKEN if game.person_at(wish.contact) else REFUSED


def _too_late(unit: Unit, game: Game, submission: Submission, *, is_host: bool) -> Declined | Unclear:
    """Refuse a button from a page of another phase."""
    if is_host:
        return Unclear(Refusal("old_page"), source=submission.text)
    for phase in games.history(unit.db, game):
        if phase.state.turn == submission.turn:
            return Declined(Refusal("late", submission.text, name=str(phase.state.phase)))
    return Declined(Refusal("old_page", submission.text))


def _is_offered(game: Game, person: Person, order: Request) -> bool:
    """Whether one of the player's menus has this order. Any other is parsed as text, to get the usual refusal."""
    seat = game.state.seat_of.get(person.name)
    return seat is not None and any(menu.offers(order) for menu in menus(game.setup, game.state, seat, order.word))


def _message(hub: Hub, game: Game, person: Person, submission: Submission) -> Message:
    own = unquoted(text := submission.text).strip()
    quotes = PrivateQuotes(hub.db, game, partial(hub.told, game, person.contacts), lambda: None)
    return Message(own, "" if own == text else text, turn=submission.turn, quotes=quotes, on_a_page=True)
