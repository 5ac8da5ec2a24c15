"""The bot's account on a forum, which the channels for its topics and for its messages share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mailbot.channels.hub import Hub
from mailbot.errors import ForumTrouble, Undeliverable
from mailbot.files.config import ForumLogin
from mailbot.model.contacts import FORUM, Account, Contact, first_met
from mailbot.model.values import Venue
from mailbot.store import members, people
from mailbot.store.members import Forum

if TYPE_CHECKING:  # these load `requests`, which is slow, and most commands make no request
    from mailbot.channels.forum.member.board import Board
    from mailbot.channels.forum.topic.web import Site


class Membership:
    def __init__(self, hub: Hub, login: ForumLogin) -> None:
        self.hub, self.login = hub, login
        self._found: dict[str, Account | None] = {}  # while games are being started

    @property
    def state(self) -> Forum:
        return members.forum(self.hub.db, self.login.site)

    def note(self, **changes: Any) -> None:
        members.save(self.hub.db, replace(self.state, **changes))

    @cached_property
    def board(self) -> Board:
        from mailbot.channels.forum.member.engines import open_board, recognise

        if not (engine := self.state.engine):
            self.note(engine=(engine := recognise(self.login.url, self._now)))
        return open_board(self.login, engine, self._now, self.hub.config.database)

    def _now(self) -> float:
        return self.hub.clock()  # the worker may be given another clock after this object is made

    def close(self) -> None:
        if "board" in vars(self):
            self.board.close()

    def holds_up(self, game: int) -> bool:
        """Whether a game waits for this account to work again. Its topic can wait too, and need not go to the host."""
        return bool(self.state.failing) and FORUM in people.channels_of(self.hub.db, game)

    @contextmanager
    def knowing(self, names: Iterable[str]) -> Iterator[None]:
        """Look these names up beforehand, so that no transaction has to wait for the forum."""
        self._found = {name: self._find(name) for name in dict.fromkeys(names)}
        try:
            yield
        finally:
            self._found = {}

    def _find(self, name: str) -> Account | None:
        if known := members.account_of(self.hub.db, self.login.site, name):
            return known
        return self.board.find(name)

    def identify(self, name: str) -> Contact:
        try:
            account, own = self._found[name] if name in self._found else self._find(name), self.board.me()
        except ForumTrouble as trouble:
            raise ValueError(f'I could not ask the forum who "{name}" is. {trouble}') from None
        if account is None:
            raise ValueError(f'"{name}" is no member of the forum. Check how the name is spelled there.')
        if account.id == own.id:
            raise ValueError(f'"{name}" is the bot\'s own account. Name one that a person reads.')
        return Contact(FORUM, members.meet(self.hub.db, self.login.site, account))

    def account(self, contact: str) -> Account:
        """A contact's account. If the forum's address has changed, both its name and its id must be found there."""
        if known := members.account_of(self.hub.db, self.login.site, contact):
            return known
        if (first := first_met(contact)) and self.board.find(first.name) == first:
            members.meet(self.hub.db, self.login.site, first)
            return first
        raise Undeliverable(f"That account is not on {self.login.url}")


def site_of(hub: Hub, member: Membership | None, venue: Venue) -> Site:
    """A topic's site: with the game's own cookie or key if it has one, or else as a member, or else as a guest."""
    from mailbot.channels.forum.topic.web import Site

    if member and member.login.posts_in(venue) and not venue.cookie_file:
        return member.board.site(venue)
    return Site(venue, hub.clock, hub.config.database)
