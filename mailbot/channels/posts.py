"""What forums and lists share: turning a player's post into a command, and a bulletin into a post."""

import secrets
from dataclasses import replace

from mailbot.channels.hub import Hub
from mailbot.channels.limits import allowance
from mailbot.hosting.commands.bot import Reply
from mailbot.hosting.handle import handle
from mailbot.hosting.public_count import vote_of
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor
from mailbot.model.contacts import FORUM, Medium, first_met
from mailbot.model.notices import Notice
from mailbot.model.readings import Posted, PostRef
from mailbot.model.records import Game, Person
from mailbot.model.words import without_tokens
from mailbot.parse.player import vocabulary_of
from mailbot.parse.posts import roster_votes, votes_in
from mailbot.parse.posts.asides import asides_in
from mailbot.parse.vocabulary import Speaker
from mailbot.render.notices import Wording
from mailbot.store.bulletins import Outgoing


def _speaker(game: Game, name: str) -> Speaker:
    """Use only the public vocabulary, so that a player's role cannot change how a post is read."""
    return Speaker(vocabulary_of(game), name, str(game.state.phase))


def read_post(game: Game, name: str, text: str, mark: PostRef, *, wrapped: bool = False) -> Posted:
    text = without_tokens(text)
    found = votes_in(_speaker(game, name), text, wrapped=wrapped)
    # A host who plays is mentioned as a player.
    accounts = (first_met(own.id) for host in game.referees for own in host.contacts if own.channel == FORUM)
    asides = asides_in(text, (account.name for account in accounts if account), wrapped=wrapped)
    return Posted(mark, found.votes, found.unclear, found.likely, is_new=True, asides=asides or None)


def seems_to_vote(game: Game, posted: Posted, text: str) -> bool:
    """Whether a post by an unknown author has a vote. Any new vote in a copied roster could be theirs."""
    state = game.state
    if posted.votes or posted.likely or any(own.reason == "ambiguous" for own in posted.unclear):
        return True
    listed = roster_votes(_speaker(game, ""), text).items() if state.phase.is_day else ()
    return any(vote.target != vote_of(state, game.book, state.seat_of.get(name)) for name, vote in listed)


def give_post(unit: Unit, game: Game, person: Person, posted: Posted) -> None:
    """Apply a player's post. They get a private reply only for an absence, or a vote that is refused or in doubt."""
    if not game.running or not (person.name in game.state.seat_of or posted.asides):
        return
    handle(unit, Actor("player", game.id, person.name), posted, posted.mark.at)
    is_owed = unit.receipt.refused or unit.receipt.asks or unit.receipt.answers
    if is_owed and not person.muted and allowance(unit, game, person.contacts[0], "answers") >= 0:
        handle(unit, Actor("bot", game.id), Reply(person.name), posted.mark.at)


def worded(hub: Hub, unit: Unit, notice: Notice, number: int) -> Outgoing:
    """A bulletin as a post for its game's thread. It has no token yet."""
    game = unit.game(notice.game or 0)
    assert game.thread
    subject, text, _ = Wording(hub.config.templates, unit.now, Medium()).words(notice)
    turn = notice.table.turn if notice.table else 0
    return Outgoing(game.id, number, turn, "", int(unit.now), game.thread, subject, text)


def with_a_token(post: Outgoing) -> Outgoing:
    return replace(post, token=secrets.token_hex(6))
