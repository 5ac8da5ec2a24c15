"""A unit of work: what one message or one deadline does, to be committed together."""

from dataclasses import dataclass, field, replace
from functools import partial

from sqlite_utils import Database

from engine.state import EDITION
from mailbot.hosting.views import choices_of, seat_view, table_of
from mailbot.model.answers import Done, Receipt
from mailbot.model.commands import Actor, Command
from mailbot.model.notes import PUBLIC, Note
from mailbot.model.notices import Audience, News, Notice, Trouble
from mailbot.model.records import Game, Person, Resolved
from mailbot.store import games, notes


@dataclass
class Unit:
    db: Database
    now: float
    bot: str = ""  # the address that nobody in a game may have
    edition: int = EDITION  # of the rules; an earlier one only while past work is done again
    games: dict[int, Game] = field(default_factory=dict)
    commands: list[tuple[Actor, Command, int]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    resolved: list[tuple[Game, int, Resolved]] = field(default_factory=list)  # each phase, with its id in the store
    receipt: Receipt = field(default_factory=Receipt)  # what has come of a player's commands so far
    speaker: Person | None = None  # that player
    done: list[Done] = field(default_factory=list)  # and of the host's

    def game(self, game_id: int) -> Game:
        if game_id not in self.games:
            self.games[game_id] = games.load(self.db, game_id)
        return self.games[game_id]

    def tell(self, game: Game, person: Person | None, news: News, *, reply: bool = False) -> None:
        """Tell one person, or with none each host who may know everything."""
        if person is None:
            self.tell_host(game, news)
        elif person.addresses:
            self.notices.append(notice_for(game, person, news, reply=reply))

    def tell_all(self, game: Game, news: News) -> None:
        for person in game.listeners:
            self.tell(game, person, news)

    def tell_host(self, game: Game, news: News, *, public: bool = False) -> None:
        """And the cohosts. A host who plays is told only what is `public`."""
        self.notices += host_notices(game, news, public=public)

    def tell_host_too(self, game: Game, news: News) -> None:
        """What everyone has been told, which a host with a seat has as a player."""
        self.tell_host(game, news, public=game.playing_host is None)

    def note(self, game: Game | None, note: Note) -> None:
        """Keep something for the host's next digest; with no game, for every host's."""
        # A host who plays gets no digest.
        if game and game.host_plays and _is_public(note) and self._is_new(game, note):
            self.notices.append(notice_for(game, None, Trouble(note)))
        notes.add(self.db, game.id if game else None, self.now, note)

    def alert(self, game: Game, note: Note, *, again: bool = False) -> None:
        """Keep a note, and tell the host now. A repeat since the last digest is told only if `again` is set."""
        if self._is_new(game, note):
            self.note(game, note)
            self.tell_host(game, Trouble(note))
        elif again:
            self.tell_host(game, Trouble(note), public=_is_public(note))

    def _is_new(self, game: Game, note: Note) -> bool:
        return not notes.is_since_digest(self.db, game, note)


def _is_public(note: Note) -> bool:
    return note.public or note.kind in PUBLIC


def host_notices(game: Game, news: News, *, public: bool) -> list[Notice]:
    playing = [notice_for(game, None, news)] if public and game.host_plays else []
    return playing + [desk_notice(game, addresses, news) for addresses in game.desks]


def desk_notice(game: Game, addresses: list[str], news: News, *, reply: bool = False) -> Notice:
    """For a host who may know everything."""
    audience = Audience("host", tuple(addresses), game.clock.timezone)
    return Notice(audience, news, game.id, table_of(game), game.setup, reply=reply)


def notice_for(game: Game, person: Person | None, news: News, *, reply: bool = False) -> Notice:
    """Beside the news, it holds the public facts and the person's own. With no person, it is for the host alone."""
    setup, state, zone = game.setup, game.state, game.clock.timezone
    if person is None:
        own = host.addresses if (host := game.playing_host) else game.host
        notice = desk_notice(game, own, news, reply=reply)
        return replace(notice, setup=game.known_to()) if game.host_plays else notice
    seat = state.seat_of.get(person.name)
    known, view = game.known_to(person.name), None if seat is None else seat_view(setup, state, game.book, seat)
    audience = Audience("person", tuple(person.addresses), person.timezone or zone, person.name, view)
    return Notice(audience, news, game.id, table_of(game), known, partial(choices_of, setup, state, seat), reply)
