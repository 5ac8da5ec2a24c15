"""Whose a forum account is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from mailbot.files.thread_table import DISCOURSE_TOPIC
from mailbot.model.records import Game
from mailbot.model.words import fold


@dataclass(frozen=True)
class Accounts:
    """A user name is not folded as a typed name is, since anyone could register "R.udi"."""

    owners: dict[str, str]  # by user name, as `key` gives it
    on_discourse: bool  # which alone has underscores for spaces

    @classmethod
    def of(cls, names: Iterable[str], aliases: Mapping[str, Sequence[str]], *, on_discourse: bool) -> Self:
        found, others = cls({}, on_discourse), {fold(name): own for name, own in aliases.items()}
        found.owners.update({found.key(own): name for name in names for own in (*others.get(fold(name), ()), name)})
        return found

    @classmethod
    def in_game(cls, game: Game) -> Self:
        on_discourse = bool(game.thread and DISCOURSE_TOPIC.fullmatch(game.thread.url))
        return cls.of([person.name for person in game.people], game.aliases, on_discourse=on_discourse)

    def key(self, account: str) -> str:
        return account.lower().replace("_", " ") if self.on_discourse else account.lower()

    def owner(self, account: str) -> str | None:
        return self.owners.get(self.key(account))

    def is_second(self, game: Game, account: str) -> bool:
        """Whether another account has posted for its player before, and the host has not approved this one."""
        first = game.accounts.get(self.owner(account) or "", account)
        return self.key(account) not in map(self.key, (first, *game.approved_accounts))
