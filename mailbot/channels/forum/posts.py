"""Apply a forum's posts to the game, and tell the host of those whose account is no player's."""

from dataclasses import replace

from sqlite_utils import Database

from mailbot.channels.posts import give_post, read_post, seems_to_vote
from mailbot.hosting.accounts import Accounts
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.readings import Edit, PostRef
from mailbot.model.records import Game
from mailbot.model.words import closest
from mailbot.store import games, threads
from mailbot.store.threads import Seen, Topic

_ALIKE = 0.75  # how close a user name must be to a player's for the host to be told


def give_forum_post(unit: Unit, game: Game, post: Seen) -> None:
    """Apply a player's post to the game. Warn the host of a vote from an unknown or a second account."""
    accounts, venue = Accounts.in_game(game), game.thread
    if not game.running or not venue or (venue.api_key_file and post.author.lower() == venue.api_user.lower()):
        return
    name, place = accounts.owner(post.author, post.account), post.link or post.post
    posted = read_post(game, name or post.author, post.text, PostRef(post.at, post.post, post.link))
    if name and (post.account in accounts.bound or not accounts.is_second(game, post.author)):
        give_post(unit, game, game.person(name), replace(posted, account=post.author))
        if posted.votes and post.edited and unit.receipt.recorded:
            report(unit, game, Note("post_edited", name, place))
        return
    threads.note_unowned(unit.db, post)
    if post.at < game.timer.first_opened or game.host_at(Contact(FORUM, post.account)):
        return
    alike = closest(post.author, game.players, _ALIKE)
    if name:
        if posted.votes or posted.likely or posted.unclear:
            report(unit, game, Note("second_account", post.author, name, names=(game.accounts[name],)), urgent=True)
    elif post.account and accounts.bound and (alike is None or alike in accounts.bound.values()):
        if alike or seems_to_vote(game, posted, post.text):
            report(unit, game, Note("post_not_bound", post.author, alike or ""), urgent=True)
    elif alike:
        report(unit, game, Note("post_lookalike", post.author, alike), urgent=True)
    elif seems_to_vote(game, posted, post.text):
        report(unit, game, Note("post_stranger", post.author), urgent=True)


def edits_in(db: Database, game: Game, topic: Topic) -> tuple[Edit, ...]:
    """The votes of the open day that the last check found edited or deleted."""
    if not (altered := threads.altered(db, topic, game.timer.first_opened)):
        return ()
    accounts, edits = Accounts.in_game(game), []
    marks = (*game.marks.values(), *(entry.mark for _, _, entry in games.entries(db, game)))
    voting = {mark.place for mark in marks if mark}
    for post in altered:
        name, mark = accounts.owner(post.author, post.account), PostRef(post.at, post.post, post.link)
        votes = read_post(game, name, post.text, mark).votes if name and post.present else ()
        if name and (votes or mark.place in voting):
            edits.append(Edit(name, mark, votes, deleted=not post.present))
    return tuple(edits)
