"""A post of either kind of thread, as a command."""

from collections.abc import Iterable, Mapping, Sequence

from mailbot.hosting.hammer import awaits_forum
from mailbot.hosting.handle import handle, report
from mailbot.hosting.unit import Unit
from mailbot.mail.caps import allowance
from mailbot.model.commands import Actor, Mark, Posted, Reply, ThreadRead
from mailbot.model.notes import Note
from mailbot.model.records import Game, Person
from mailbot.model.words import closest, fold, without_tokens
from mailbot.parse.player import vocabulary_of
from mailbot.parse.posts import votes_in
from mailbot.parse.vocabulary import Speaker
from mailbot.store.threads import Seen

_ALIKE = 0.75


def handle_of(name: str) -> str:
    """Not folded as a typed name is: anyone could register "R.udi". Discourse has underscores for spaces."""
    return name.casefold().replace("_", " ")


def by_handle(names: Iterable[str], aliases: Mapping[str, Sequence[str]]) -> dict[str, str]:
    others = {fold(name): own for name, own in aliases.items()}
    return {handle_of(own): name for name in names for own in (*others.get(fold(name), ()), name)}


def read_post(game: Game, name: str, text: str, mark: Mark, *, wrapped: bool = False) -> Posted:
    """With the public's words alone, so that no role changes how a post is read."""
    speaker = Speaker(vocabulary_of(game), name, str(game.state.phase))
    return Posted(mark, *votes_in(speaker, without_tokens(text), wrapped=wrapped))


def give_post(unit: Unit, game: Game, person: Person, posted: Posted) -> None:
    """Its author is written to only if a vote in it has failed."""
    if not game.running or person.name not in game.state.seat_of:
        return
    if posted.votes or posted.unclear or person.heard < game.state.turn:
        handle(unit, Actor("player", game.id, person.name), posted, posted.mark.at)
    if unit.receipt.refused and not person.muted and allowance(unit, game, person.addresses[0], "answers") >= 0:
        handle(unit, Actor("bot", game.id), Reply(person.name), posted.mark.at)


def give_forum_post(unit: Unit, game: Game, post: Seen, *, judge: bool) -> None:
    people, author = by_handle([person.name for person in game.people], game.aliases), handle_of(post.author)
    name, venue = people.get(author), game.thread
    if not game.running or not venue or (venue.api_key_file and author == handle_of(venue.api_user)):
        return
    posted = read_post(game, name or post.author, post.text, Mark(post.at, post.post, post.link))
    if name:
        give_post(unit, game, game.person(name), posted)
        if posted.votes and post.edited and unit.receipt.recorded:
            report(unit, game, Note("post_edited", name, post.link or post.post))
        if judge and posted.votes and awaits_forum(game):
            handle(unit, Actor("bot", game.id), ThreadRead(), post.at)
    elif post.at >= game.timer.opened and (alike := closest(post.author, game.players, _ALIKE)):
        report(unit, game, Note("post_lookalike", post.author, alike), urgent=True)
    elif post.at >= game.timer.opened and posted.votes:
        report(unit, game, Note("post_stranger", post.author))
