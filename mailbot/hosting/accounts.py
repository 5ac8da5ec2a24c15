"""Match the accounts that post on a forum to a game's players."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from mailbot.files.thread_table import DISCOURSE_TOPIC
from mailbot.model.contacts import FORUM
from mailbot.model.records import Game
from mailbot.model.words import fold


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
        owner = self.owner(account) or ""
        if any(person.name == owner and person.heads > 1 for person in game.people):
            return False  # each head of a hydra may have an account
        first = game.accounts.get(owner, account)
        return self.key(account) not in map(self.key, (first, *game.approved_accounts))
