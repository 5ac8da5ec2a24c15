"""Match forum accounts to players, and apply their posts to the game."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from sqlite_utils import Database

from mailbot.channels.posts import give_post, read_post, seems_to_vote
from mailbot.files.thread_table import DISCOURSE_TOPIC
from mailbot.hosting.handle import report
from mailbot.hosting.unit import Unit
from mailbot.model.contacts import FORUM, Contact
from mailbot.model.notes import Note
from mailbot.model.readings import Edit, PostRef
from mailbot.model.records import Game
from mailbot.model.words import closest, fold
from mailbot.store import games, threads
from mailbot.store.threads import Seen, Topic

_ALIKE = 0.75  # how close a user name must be to a player's for the host to be told


@dataclass(frozen=True)
class Accounts:
    """The players' user names. Unlike typed names they must match in all but case, as anyone could register "R.udi"."""

    owners: dict[str, str]  # by user name, as `key` gives it
    on_discourse: bool  # only Discourse writes a space as an underscore
    bound: dict[str, str] = field(default_factory=dict)  # the people with a contact on the bot's forum, by its id

    @classmethod
    def of(cls, names: Iterable[str], aliases: Mapping[str, Sequence[str]], *, on_discourse: bool) -> Self:
        found, others = cls({}, on_discourse), {fold(name): own for name, own in aliases.items()}
        found.owners.update({found.key(own): name for name in names for own in (*others.get(fold(name), ()), name)})
        return found

    @classmethod
    def in_game(cls, game: Game) -> Self:
        on_discourse = bool(game.thread and DISCOURSE_TOPIC.fullmatch(game.thread.url))
        by_name = cls.of([person.name for person in game.people], game.aliases, on_discourse=on_discourse)
        bound = {own.id: person.name for person in game.people for own in person.contacts if own.channel == FORUM}
        return replace(by_name, bound=bound)

    def key(self, account: str) -> str:
        return account.lower().replace("_", " ") if self.on_discourse else account.lower()

    def owner(self, author: str, contact: str = "") -> str | None:
        """The player who wrote a post. If the post has a `contact`, a player with a known account must match that."""
        by_name = self.owners.get(self.key(author))
        return self.bound.get(contact) or (None if contact and by_name in self.bound.values() else by_name)

    def is_second(self, game: Game, account: str) -> bool:
        """Whether another account has posted for its player before, and the host has not approved this one."""
        first = game.accounts.get(self.owner(account) or "", account)
        return self.key(account) not in map(self.key, (first, *game.approved_accounts))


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
