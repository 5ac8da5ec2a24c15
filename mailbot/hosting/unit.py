"""A unit of work: what one message or one deadline does, to be committed together."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

from sqlite_utils import Database

from engine.state import EDITION
from mailbot.hosting.views import choices_of, seat_view, table_of
from mailbot.model.answers import Done, Receipt
from mailbot.model.commands import Actor, Command
from mailbot.model.contacts import MAIL, WEB, Contact, channels_open_to
from mailbot.model.notes import PUBLIC, Note
from mailbot.model.notices import Audience, News, Notice, Trouble
from mailbot.model.records import Game, Person, Resolved
from mailbot.model.values import Organiser
from mailbot.store import games, notes


@dataclass
class Unit:
    db: Database
    now: float
    bot: str = ""  # the bot's mail address, which nobody in a game may have
    edition: int = EDITION  # the edition of the rules; an earlier one only while old work is replayed
    channels: Collection[str] = (MAIL,)  # the channels on which a person can have a contact
    # Turns a contact as it is written into the account that it names just now, or raises ValueError.
    identify: Callable[[Contact], Contact] = lambda contact: contact
    sender: Contact | None = None  # the writer of the current message, who gets the answer
    games: dict[int, Game] = field(default_factory=dict)
    just_saved: dict[int, Game] = field(default_factory=dict)  # the games of the unit before this one
    commands: list[tuple[Actor, Command, int]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    amended: dict[Notice, News | None] = field(default_factory=dict)  # what to send instead of a notice, or nothing
    resolved: list[tuple[Game, int, Resolved]] = field(default_factory=list)  # each phase, with its id in the store
    receipt: Receipt = field(default_factory=Receipt)  # the outcome of a player's commands so far
    speaker: Person | None = None  # the player who is writing
    done: list[Done] = field(default_factory=list)  # the outcome of a host's commands so far

    def game(self, game_id: int) -> Game:
        if game_id not in self.games:
            self.games[game_id] = games.load(self.db, game_id, self.just_saved.pop(game_id, None))
        return self.games[game_id]

    def voids_everywhere(self, notice: Notice) -> bool:
        """Whether a `ProofsVoid` cancels its reader's keys and links in their other games too.

        An invited host can list any address, and give commands in its name. So in such a host's game this holds only
        for a command that has come from the reader's one address or forum account.
        """
        if not (notice.game and self.game(notice.game).organiser.is_invited):
            return True
        is_by_link = self.sender is not None and self.sender.channel == WEB
        may_be_the_hosts = is_by_link or any(actor.kind == "host" for actor, _, _ in self.commands)
        return not may_be_the_hosts and sum(contact.channel != WEB for contact in notice.audience.contacts) == 1

    def channels_for(self, organiser: Organiser) -> list[str]:
        return channels_open_to(organiser, self.channels)

    def tell(self, game: Game, person: Person | None, news: News, *, reply: bool = False) -> None:
        """Tell one person. With no person, tell the hosts who do not play."""
        if person is None:
            self.tell_host(game, news)
        else:
            self.notices.append(notice_for(game, person, news, reply=reply))

    def tell_all(self, game: Game, news: News) -> None:
        for person in game.listeners:
            self.tell(game, person, news)

    def tell_host(self, game: Game, news: News, *, public: bool = False) -> None:
        """Tell the host and the cohosts. A host who plays is told only what is `public`."""
        self.notices += host_notices(game, news, public=public)

    def tell_host_too(self, game: Game, news: News) -> None:
        """Tell the hosts what everyone has been told. A host with a seat has heard it as a player."""
        self.tell_host(game, news, public=game.playing_host is None)

    def note(self, game: Game | None, note: Note) -> None:
        """Keep a note for the host's next digest; with no game, for every host's."""
        # A host who plays gets no digest, so they are told of a public note at once.
        if game and game.host_plays and _is_public(note) and not notes.is_since_digest(self.db, game, note):
            self.notices.append(host_notice(game, game.host, Trouble(note)))
        notes.add(self.db, game.id if game else None, self.now, note)

    def alert(self, game: Game, note: Note, *, again: bool = False) -> None:
        """Keep a note, and tell the host now. A repeat since the last digest is told only if `again` is set."""
        if not notes.is_since_digest(self.db, game, note):
            self.note(game, note)
            self.tell_host(game, Trouble(note))
        elif again:
            self.tell_host(game, Trouble(note), public=_is_public(note))


def _is_public(note: Note) -> bool:
    return note.public or note.kind in PUBLIC


def host_notices(game: Game, news: News, *, public: bool) -> list[Notice]:
    return [host_notice(game, host, news) for host in (game.hosts if public else game.referees)]


def host_notice(game: Game, host: Person, news: News, *, reply: bool = False) -> Notice:
    """A notice for a host or a cohost. It includes the whole setup, unless its reader plays."""
    plays = game.host_plays and host is game.host
    reader = (game.playing_host if plays else None) or host
    audience = Audience("host", tuple(reader.contacts), game.clock.timezone, host.name)
    return Notice(audience, news, game.id, table_of(game), game.known_to() if plays else game.setup, reply=reply)


def with_public_facts(notice: Notice, game: Game | None) -> Notice:
    """A notice with only those facts of a game that anyone may know."""
    return replace(notice, game=game.id, table=table_of(game), setup=game.known_to()) if game else notice


def notice_for(game: Game, person: Person, news: News, *, reply: bool = False) -> Notice:
    """A notice for one person. Besides the news, it holds only the public facts and that person's own."""
    setup, state, seat = game.setup, game.state, game.state.seat_of.get(person.name)
    known, view = game.known_to(person.name), None if seat is None else seat_view(setup, state, game.book, seat)
    zone = person.timezone or game.clock.timezone
    audience = Audience("person", tuple(person.contacts), zone, person.name, view, person.heads)
    return Notice(audience, news, game.id, table_of(game), known, partial(choices_of, setup, state, seat), reply)
