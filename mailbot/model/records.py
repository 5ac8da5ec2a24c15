"""What is stored of a game. Most is kept as JSON: a new field needs a default, and a removed one a migration."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Literal

from engine.book import ends_early, too_few
from engine.chance import Chance
from engine.events import Event
from engine.knowledge import known_to
from engine.orders import Book, Refusal, Refused, Request
from engine.setup import Setup
from engine.state import Phase, State
from engine.undo import Trace
from mailbot.model.absences import Absence
from mailbot.model.contacts import WEB, Contact, is_web_only
from mailbot.model.readings import PostRef, Uncounted
from mailbot.model.rulings import AnyRuling, Retract
from mailbot.model.values import OWNER, Clock, Hosting, Organiser, Signup, Venue

Awaited = Literal["opening", "deadline"]  # a phase's first news, or word of a new deadline


@dataclass
class Presence:
    """A person's signs of life."""

    seen: int = 0  # when they last sent or posted anything
    posted: int = 0  # when they last wrote in public
    posts: dict[int, int] = field(default_factory=dict)  # how often they have, by turn
    quiet: int = 0  # seconds of silence on earlier days, since they last wrote or were prodded
    quiet_from: int = 0  # further silence counts from this time, or from the day's start if that is later
    prods: int = 0
    ignored: int = 0  # the prods since they last wrote
    absence: Absence | None = None  # it is removed when it ends
    asked_in: int | None = None  # for a backup, the last turn in which they were asked whether they are still free

    def restart_silence(self, moment: int) -> None:
        self.quiet, self.quiet_from = 0, max(self.quiet_from, moment)


@dataclass
class Person:
    """A player, a backup, a spectator or a host. The game's state says who has a seat just now."""

    name: str
    contacts: list[Contact]  # they may write from any, and news goes to the first
    timezone: str | None = None
    history_from: int = -1  # the first turn whose results they may see; the deal is turn -1
    heard: int = -1  # the last turn in which they were active
    last_order: int = 0  # when their latest order arrived
    spectator: bool = False
    quit: bool = False  # they have given up their seat, and no backup has taken it yet
    muted: bool = False  # they want no more messages
    unclaimed: bool = False  # the host plays and so cannot hand them a link; the deal waits until they claim one
    heads: int = 1  # a hydra has several, which are its first contacts
    presence: Presence = field(default_factory=Presence)

    @property
    def recipients(self) -> list[Contact]:
        """The contacts to which news goes."""
        return self.contacts[: self.heads]

    @property
    def needs_a_link(self) -> bool:
        """Whether the host has to hand them a link, or for a hydra one of its heads."""
        return is_web_only(self.contacts) or (self.heads > 1 and any(own.channel == WEB for own in self.recipients))


@dataclass
class Silence:
    """How long a player has sent and posted nothing."""

    since: int
    warned: int = 0  # when the player was warned, or 0
    whole: bool = False  # their last silent phase ran its full length


@dataclass
class Timer:
    opened: int = 0  # when the phase was announced
    deadline: int = 0
    previous_opened: int = 0
    latest_entry: int = 0
    doubled: bool = False
    extensions: int = 0
    paused: int | None = None  # since when
    closed: int | None = None  # when it stopped taking orders, if that was not at the deadline
    held: bool = False  # its result waits for the host's approval
    forced: bool = False  # the host has said to resolve it
    rung: list[str] = field(default_factory=list)  # the once-a-phase alarms that have rung
    relayed: dict[str, int] = field(default_factory=dict)  # when each room's talk last went out
    alarms: dict[str, int] = field(default_factory=dict)  # other things to do, and when
    waiting: Awaited | None = None  # the news that has not left for the players yet; no deadline falls meanwhile
    overdue: bool = False  # the deadline has passed while news is `waiting`
    given: int = 0  # how far off the deadline was when it was set
    chosen: bool = False  # the host set this deadline with `deadline`
    excused: list[str] = field(default_factory=list)  # players whose silence in this phase is not counted
    acted: int = 0  # when the latest order arrived that caused a death or ended the day
    acted_entry: int = 0  # the id of the last entry before that was announced
    previous_acted: int = 0  # when the last phase's hammer fell
    read: int = 0  # how far the game's forum is known to have been read
    looked: int = 0  # the same by any look; by day, `read` counts only a reading of all the day's pages
    unread: bool = False  # the deadline has come, and the forum has not been read past it
    majority: int = 0  # when a majority was reached, while the hammer waits for the forum to be read again
    disputed: tuple[int, ...] = ()  # seats whose edited or deleted votes would change the outcome; the host must rule
    waived: bool = False  # the host has extended a disputed day, and is asked again only at its deadline
    began: int = 0  # when the phase was first announced, if an undo has opened it again
    unproven: list[str] = field(default_factory=list)  # players who must confirm a mail whose key a restore lost
    undone: int = 0  # when the undo arrived that opened this phase again
    asked: dict[str, list[str]] = field(default_factory=dict)  # by player, what they were asked since their last vote
    conceding: list[str] = field(default_factory=list)  # players who have offered to concede for their team

    @property
    def first_opened(self) -> int:
        return self.began or self.opened

    @property
    def ringing(self) -> dict[str, int]:
        """The alarms that may ring. Some may not while delayed news could move the deadline."""
        silent = ("reminder", "digest", "prod", "posts") if self.waiting else ()
        return {name: at for name, at in self.alarms.items() if name not in silent}

    def is_closed_at(self, moment: int) -> bool:
        """Whether an order that arrives at this moment is too late for the phase."""
        if self.closed is not None and moment >= self.closed:
            return True
        return self.paused is None and not self.waiting and 0 < self.deadline <= moment


@dataclass
class Mend:
    """A ruling that can be taken back."""

    words: Retract
    trace: Trace
    undone: int | None = None  # the turn in which it was taken back


@dataclass
class Record:
    name: str
    host: Person  # a host who plays is among `people` too, under their own name
    setup_id: str
    seed: int
    clock: Clock
    people: list[Person]  # the players, backups and spectators
    fixed: dict[str, str] = field(default_factory=dict)
    state: State = field(default_factory=lambda: State(Phase("N", 0), ()))
    book: Book = field(default_factory=Book)
    opening_book: Book = field(default_factory=Book)  # the book before any of this phase's entries
    opening_events: tuple[Event, ...] = ()  # what players were told with their cards
    timer: Timer = field(default_factory=Timer)
    events: list[Event] = field(default_factory=list)  # of the host's rulings in this phase
    rulings: list[AnyRuling] = field(default_factory=list)
    last_note: int = 0  # the latest note that a digest has covered
    setup_name: str = ""
    salt: str = ""
    commitment: str = ""
    roster: list[str] = field(default_factory=list)  # the players of the deal, or those signed up so far
    first_backups: list[str] = field(default_factory=list)
    signup: Signup | None = None
    hosting: Hosting = field(default_factory=Hosting)
    story: str = ""  # the host's story for the next post
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    thread: Venue | None = None
    marks: dict[str, PostRef] = field(default_factory=dict)  # by voter, where the votes that stand were posted
    uncounted: dict[str, Uncounted] = field(default_factory=dict)  # by player, today's latest uncounted post
    accounts: dict[str, str] = field(default_factory=dict)  # by player, the forum account that first posted for them
    approved_accounts: list[str] = field(default_factory=list)  # those that the host has named with `alias`
    said: int = 0  # the number of the latest public remark
    cohosts: list[Person] = field(default_factory=list)
    additions: list[tuple[int, str]] = field(default_factory=list)  # to the setup by rulings, each with its turn
    mends: list[Mend] = field(default_factory=list)
    haunted: list[str] = field(default_factory=list)  # who has been sent the talk of the dead
    silences: dict[str, Silence] = field(default_factory=dict)  # by player
    foreknown: tuple[str, ...] = ()  # where the host plays, what the file fixes: "seed", "roles", "goals" or "deal"
    organiser: Organiser = OWNER
    earlier_threads: dict[str, bool | None] = field(default_factory=dict)  # by address, each one's `show_posts`
    characters: dict[str, str] = field(default_factory=dict)  # by the player to whom the seat was dealt
    chats_are_open: bool = False  # the cards have said that a host may read the private chats
    released: list[str] = field(default_factory=list)  # the chats that the host has published after the end


@dataclass
class Game(Record):
    """A record with its setup, which is stored apart."""

    id: int = 0
    setup: Setup = field(kw_only=True)
    saved_as: str = field(default="", compare=False, repr=False)  # the JSON that this object was last saved as
    written: bool = False  # played from a file: nobody is absent, and nobody needs a contact
    rolls: dict[str, int] = field(default_factory=dict)  # the dice that such a file fixes
    replayed: bool = False  # an export's replay: it gets only each phase's final orders, so no hammer falls

    @property
    def chance(self) -> Chance:
        return Chance(self.seed, self.rolls)

    @property
    def running(self) -> bool:
        return bool(self.state.seats) and not self.state.over

    @property
    def ticking(self) -> bool:
        return self.running and self.timer.paused is None and not self.timer.held

    @property
    def players(self) -> list[str]:
        """Those in play; before the deal, those who have signed up."""
        return [self.state.name(seat) for seat in self.state.in_play] if self.state.seats else self.roster

    @property
    def listeners(self) -> list[Person]:
        """Everyone who gets the public mail."""
        return [person for person in self.people if not person.muted]

    @property
    def seated(self) -> list[str]:
        """The names that an order may use: seated players, replaced players and backups."""
        return [*(seat.player for seat in self.state.seats), *self.state.former, *self.state.backups]

    @property
    def ends_early(self) -> bool:
        return ends_early(self.setup, self.state, self.book)

    @property
    def would_be_extended(self) -> bool:
        """Whether the phase would be extended for too few orders, if its deadline came now."""
        may = self.timer.extensions < self.setup.rules.max_extensions and not self.timer.forced
        return may and not self.ends_early and too_few(self.setup, self.state, self.book)

    @property
    def night_waits(self) -> bool:
        """Whether the open phase is a night whose result only the host can send."""
        return self.running and self.setup.rules.nights_wait and self.state.phase.is_night

    @property
    def awaits_host(self) -> bool:
        """Whether such a night has closed. What the host then gives or tells becomes a part of its result."""
        return self.night_waits and (self.written or self.timer.held or self.timer.forced)

    @property
    def on_a_forum(self) -> bool:
        """Whether the thread is on a forum, where posts may be unread. A list's posts arrive in order with the mail."""
        return self.thread is not None and bool(self.thread.url)

    @property
    def host_plays(self) -> bool:
        return self.hosting.host_plays and not self.written

    @property
    def playing_host(self) -> Person | None:
        """The host as a player. None if the host does not play, or has yet to join."""
        return next(filter(None, map(self.person_at, self.host.contacts)), None) if self.host_plays else None

    @property
    def hosts(self) -> list[Person]:
        return [self.host, *self.cohosts]

    @property
    def referees(self) -> list[Person]:
        """The hosts who may know everything, which are those who do not play."""
        return self.cohosts if self.host_plays else self.hosts

    @property
    def contacts(self) -> list[Contact]:
        return [contact for person in (*self.hosts, *self.people) for contact in person.contacts]

    def host_named(self, name: str) -> Person:
        return next((cohost for cohost in self.cohosts if cohost.name == name), self.host)

    def host_at(self, contact: Contact) -> Person | None:
        return next((host for host in self.hosts if contact in host.contacts), None)

    def person_at(self, contact: Contact) -> Person | None:
        return next((person for person in self.people if contact in person.contacts), None)

    def anyone_at(self, contact: Contact) -> Person | None:
        return self.person_at(contact) or self.host_at(contact)

    def with_hosts_contacts(self, contacts: list[Contact]) -> list[Contact]:
        """Add the host's other contacts if one of these is theirs, since a host who plays may do so from any."""
        is_hosts = self.host_plays and not set(self.host.contacts).isdisjoint(contacts)
        return list(dict.fromkeys((*contacts, *self.host.contacts))) if is_hosts else contacts

    def known_to(self, name: str = "") -> Setup:
        """As much of the setup as this person, or else the public, may know."""
        seat = self.state.seat_of.get(name)
        return self.setup if self.state.over else known_to(self.setup, None if seat is None else self.state.seats[seat])

    def copy(self) -> Game:
        frozen = (self.setup, self.state, self.book, self.opening_book, self.opening_events)
        return deepcopy(self, {id(part): part for part in frozen})

    def person(self, name: str) -> Person:
        if person := next((person for person in self.people if person.name == name), None):
            return person
        raise Refused(Refusal("unknown_name", name=name))  # after a restore that dropped the command which added them

    def holder(self, seat: int) -> Person:
        return self.person(self.state.name(seat))


@dataclass(frozen=True)
class Entry:
    """One mail's requests, kept so that a mail found late can be put in its place among them."""

    seat: int
    requests: tuple[Request, ...]
    doubtful: bool = False
    mark: PostRef | None = None

    @property
    def votes(self) -> list[Request]:
        return [request for request in self.requests if request.word in ("vote", "unvote")]


@dataclass(frozen=True)
class Resolved:
    """A phase as it ended. History is stored, never recomputed."""

    state: State
    book: Book
    after: State
    events: tuple[Event, ...]
    post: str  # the public post as first worded; empty until a channel has worded it
    at: int
    ruled: int = 0  # how many of the events came of the host's rulings, before the deadline
    rulings: tuple[AnyRuling, ...] = ()
    story: str = ""
    marks: dict[str, PostRef] = field(default_factory=dict)
    uncounted: tuple[Uncounted, ...] = ()
    opened: int = 0


@dataclass(frozen=True)
class Remark:
    kind: Literal["say", "team", "vote", "unvote", "ask", "uncounted"]
    who: str
    at: int
    text: str = ""  # for a vote, its target
    count: int = 0  # the votes on that player, this one included
    hearers: tuple[str, ...] = ()  # for team talk, the members who were in play when it was said
    chat: str = ""  # for team talk, the group
    number: int = 0  # for public talk, its number in the game
    posted: bool = False  # the vote was cast, or the host was addressed, in public
    link: str = ""  # to the post in which the host was addressed
