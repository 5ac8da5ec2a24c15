"""A post of either kind of thread, as a command."""

from dataclasses import replace

from mailbot.channels.forum.accounts import Accounts
from mailbot.channels.mail.caps import allowance
from mailbot.hosting.absence import last_active
from mailbot.hosting.counting import vote_of
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.model.commands import Actor, Mark, Posted, Reply
from mailbot.model.notes import Note
from mailbot.model.records import Game, Person
from mailbot.model.words import closest, without_tokens
from mailbot.parse.player import vocabulary_of
from mailbot.parse.posts import roster_votes, votes_in
from mailbot.parse.vocabulary import Speaker
from mailbot.store import threads
from mailbot.store.threads import Seen

_ALIKE = 0.75

_ACTIVITY_STEP = 3600  # seconds for which a player's further posts need not be recorded as activity


def _speaker(game: Game, name: str) -> Speaker:
    """With the public's words alone, so that no role changes how a post is read."""
    return Speaker(vocabulary_of(game), name, str(game.state.phase))


def read_post(game: Game, name: str, text: str, mark: Mark, *, wrapped: bool = False) -> Posted:
    found = votes_in(_speaker(game, name), without_tokens(text), wrapped=wrapped)
    return Posted(mark, found.votes, found.unclear, found.likely)


def seems_to_vote(game: Game, posted: Posted, text: str) -> bool:
    """Whether a post by an unknown author has a vote. Any new vote in a copied roster could be theirs."""
    state = game.state
    if posted.votes or posted.likely or any(own.reason == "ambiguous" for own in posted.unclear):
        return True
    listed = roster_votes(_speaker(game, ""), text).items() if state.phase.is_day else ()
    return any(vote.target != vote_of(state, game.book, state.seat_of.get(name)) for name, vote in listed)


def give_post(unit: Unit, game: Game, person: Person, posted: Posted) -> None:
    """Its author is written to only if a vote in it has failed, or needs their yes."""
    if not game.running or person.name not in game.state.seat_of:
        return
    is_first = bool(posted.account) and person.name not in game.accounts
    was_quiet = person.heard < game.state.turn or posted.mark.at - last_active(game, person) > _ACTIVITY_STEP
    if posted.votes or posted.unclear or posted.likely or is_first or was_quiet:
        handle(unit, Actor("player", game.id, person.name), posted, posted.mark.at)
    is_owed = unit.receipt.refused or unit.receipt.asks
    if is_owed and not person.muted and allowance(unit, game, person.addresses[0], "answers") >= 0:
        handle(unit, Actor("bot", game.id), Reply(person.name), posted.mark.at)


def give_forum_post(unit: Unit, game: Game, post: Seen) -> None:
    accounts, venue = Accounts.in_game(game), game.thread
    if not game.running or not venue or (venue.api_key_file and post.author.lower() == venue.api_user.lower()):
        return
    name, place = accounts.owner(post.author), post.link or post.post
    posted = read_post(game, name or post.author, post.text, Mark(post.at, post.post, post.link))
    if name and not accounts.is_second(game, post.author):
        give_post(unit, game, game.person(name), replace(posted, account=post.author))
        if posted.votes and post.edited and unit.receipt.recorded:
            report(unit, game, Note("post_edited", name, place))
        return
    threads.note_unowned(unit.db, post)
    if post.at < game.timer.first_opened:
        return
    if name:
        if posted.votes or posted.likely or posted.unclear:
            report(unit, game, Note("second_account", post.author, name, names=(game.accounts[name],)), urgent=True)
    elif alike := closest(post.author, game.players, _ALIKE):
        report(unit, game, Note("post_lookalike", post.author, alike), urgent=True)
    elif seems_to_vote(game, posted, post.text):
        report(unit, game, Note("post_stranger", post.author), urgent=True)
