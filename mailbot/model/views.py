"""What one reader may know of a game, in the shape in which templates get it."""

from dataclasses import dataclass, field
from itertools import accumulate

from engine.events import Event
from engine.goals import Progress
from engine.rule import Ability, Goal, When
from engine.setup import Role
from engine.state import Phase
from mailbot.model.notes import Note
from mailbot.model.readings import PostRef, Uncounted
from mailbot.model.values import Clock


@dataclass(frozen=True)
class Teammate:
    player: str
    role: str  # or only their faction, or nothing, if the group reveals no more
    in_play: bool


@dataclass(frozen=True)
class Circle:
    """A group, as one of its members sees it."""

    name: str
    others: list[Teammate]
    hours: tuple[When, ...]


@dataclass(frozen=True)
class Card:
    name: str
    role: Role
    faction: str
    goal: Goal | None
    abilities: list[Ability]
    group_abilities: list[Ability]
    spent: list[Ability]
    teammates: list[Teammate]
    examples: list[str]  # two names with which a host's own template may show orders
    circles: list[Circle] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    max_orders: int | None = None
    gifts: list[tuple[Ability, int]] = field(default_factory=list)  # from the host, each with its uses
    uses_left: list[tuple[Ability, int]] = field(default_factory=list)  # of each ordered ability that has a limit
    counts: list[Event] = field(default_factory=list)  # where each counter stands that the player knows of
    character: str = ""  # the host's words for this seat
    chats_are_read: bool = False  # by a host who does not play


@dataclass(frozen=True)
class SeatView:
    """What one seat may know of the open phase."""

    in_play: bool
    orders: list[str]
    early: list[str]
    team_orders: list[tuple[str, str]]
    team_early: list[tuple[str, str]]
    passed: bool
    final: bool
    short: int  # the number of night orders needed, if too few stand
    may_vote: bool
    usable: list[Ability]
    has_team: bool
    chats: tuple[str, ...] = ()
    chooses: bool = False  # they have a choice to make in this twilight, even if dead
    confirmed: bool = False
    among_the_dead: bool = False  # they may talk in the chat of the dead


@dataclass(frozen=True)
class Out:
    player: str
    fate: str
    role: str  # only if it is public


@dataclass(frozen=True)
class Away:
    player: str
    since: int  # 0 if the absence has begun
    until: int


@dataclass(frozen=True)
class Conduct:
    """How active the players must be. 0 stands for no rule."""

    prod_after: int = 0
    min_posts: int = 0
    max_posts: int = 0


@dataclass(frozen=True)
class Table:
    """What anyone may know of a game."""

    name: str
    clock: Clock
    phase: str
    night: str
    is_night: bool
    deadline: int
    paused: bool
    closed: bool
    over: bool
    in_play: list[str]
    out: list[Out]
    backups: tuple[str, ...]
    turn: int
    overdue: bool = False  # its deadline has come, and waits for mail that has not left
    when: When = "night"
    thread: str = ""  # the address of the game's list or topic
    playing_host: str = ""  # their name, or "The host" until they have one
    has_cohost: bool = False
    foreknown: tuple[str, ...] = ()  # what a host who plays has fixed
    talk_until: int = 0  # after the game's end, until when players may talk
    by_mail: bool = True  # everyone in the game is reached by mail
    away: tuple[Away, ...] = ()
    conduct: Conduct = field(default_factory=Conduct)


@dataclass(frozen=True)
class Saying:
    """Something that was said in a chat or in public, as a transcript shows it."""

    phase: str  # empty after the game's end
    who: str
    at: int
    text: str
    number: str = ""
    link: str = ""
    vote: str | None = None  # whom it voted for; empty for an unvote


@dataclass(frozen=True)
class Transcript:
    title: str
    sayings: tuple[Saying, ...]
    left_out: int = 0  # the earlier ones for which there was no room

    def shortened(self, room: int) -> "Transcript":
        """Keep the latest sayings that fit in about this many characters, and at least one."""
        sizes = accumulate(len(own.text) + len(own.link) + 50 for own in reversed(self.sayings))
        kept = self.sayings[-max(1, sum(size <= room for size in sizes)) :]
        return Transcript(self.title, kept, self.left_out + len(self.sayings) - len(kept))


@dataclass(frozen=True)
class Count:
    """A day's votes as cast, by public facts alone."""

    wagons: dict[str, list[str]]  # each target's voters, the most first
    idle: list[str]  # who could vote, and do not
    marks: dict[str, PostRef] = field(default_factory=dict)
    barred: list[str] = field(default_factory=list)  # who are known to have no vote
    mailed: bool = False  # the game has a thread, so a vote with no mark came by mail
    uncounted: tuple[Uncounted, ...] = ()

    @property
    def majority(self) -> int:
        return (sum(map(len, self.wagons.values())) + len(self.idle)) // 2 + 1

    @property
    def doomed(self) -> str | None:
        """The target of a majority."""
        return next((target for target, voters in self.wagons.items() if len(voters) >= self.majority), None)

    @property
    def unconfirmed(self) -> list[str]:
        """The voters in a majority whose posts have no proof of their author."""
        wagon = self.wagons.get(self.doomed or "", [])
        return [voter for voter in wagon if voter in self.marks and not self.marks[voter].proven]


@dataclass(frozen=True)
class Outlook:
    """How the open phase stands, for the foot of a post."""

    table: Table
    count: Count | None  # by day
    hammer: bool
    replaced: list[tuple[str, str]]  # each player who has left a seat, and who has it now
    disputed: bool = False  # the count has a majority, on which the host has yet to rule


@dataclass(frozen=True)
class PhasePost:
    """The public side of a phase: its outcome, or while it is `open`, its votes."""

    phase: Phase
    events: tuple[Event, ...]
    story: str = ""
    open: bool = False
    count: Count | None = None  # the final count, after a day
    outlook: Outlook | None = None


@dataclass(frozen=True)
class Undone:
    """A phase that the host took back, and what had come of it."""

    phase: str
    dead: tuple[str, ...] = ()
    left: tuple[str, ...] = ()


@dataclass(frozen=True)
class GoalLine:
    player: str
    role: str
    fate: str | None
    won: bool
    secret_goal: str | None
    progress: Progress
    own: bool = False  # the goal is the player's, and not their faction's
    side: str = ""  # this and the next are given only for a card of the host's, whose name does not imply them
    teams: tuple[str, ...] = ()


@dataclass(frozen=True)
class SheetLine:
    """One player on the sheet of a night that waits for the host."""

    player: str
    role: str
    side: str
    card: str  # what the host has to resolve of this player's role, if anything
    by_hand: bool
    teams: tuple[str, ...]
    statuses: tuple[str, ...]
    orders: tuple[str, ...]  # those that are the host's to resolve
    outcomes: tuple[Event, ...]  # what has become of those in the rest of the night
    passed: bool


@dataclass(frozen=True)
class Digest:
    phase: str
    resolved: bool
    missing: list[str]
    orders: dict[str, list[str]]
    roles: dict[str, str]
    events: tuple[Event, ...]
    told: list[tuple[list[str], Event]]
    post: str
    goals: list[GoalLine]
    trouble: tuple[Note, ...] = ()
    paste: str = ""
    more_trouble: int = 0
    commands: tuple[Note, ...] = ()
    public: PhasePost | None = None  # from which `post` and `paste` are worded
    proposed: dict[str, list[str]] = field(default_factory=dict)  # by player, the proposed orders that got no "yes"
    noted: tuple[Note, ...] = ()  # the notes that need no action
    rulings: tuple[str, ...] = ()  # spelled
    replacements: tuple[Event, ...] = ()  # as the next phase opens
    warned: tuple[str, ...] = ()  # the players who are warned of their silence as it opens
    follows: str = ""  # the next phase's name
    too_few: bool = False  # the deadline would be extended
    final: tuple[str, ...] = ()  # the players who have said "final" in the open night
    not_final: tuple[str, ...] = ()
    sheet: tuple[SheetLine, ...] = ()
    added: tuple[str, ...] = ()  # what the host has added to the open phase's result, spelled
