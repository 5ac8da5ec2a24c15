"""A rule is when, if, whom and what. Each field is a key of a setup's file, less any underscore at its end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

# The annotations say what a name must refer to, so that a reader of files can check it.
RoleName = Annotated[str, "role"]
DealtName = Annotated[str, "dealt"]  # a role as hosts write it, with a side and modifiers if need be
FactionName = Annotated[str, "faction"]
AbilityName = Annotated[str, "ability"]
StatusName = Annotated[str, "dealt"]  # a status, or a role to be had as one
GroupName = Annotated[str, "group"]
StepName = Annotated[str, "step"]
Pierced = Annotated[str, "pierced"]  # a step, or "all"
Who = Annotated[str, "who"]  # a role, a faction, a status, a group, a tag, or one of WORDS
Reader = Annotated[str, "reader"]  # the same, or one of READERS
Part = Annotated[str, "part"]  # a role that one can have, whatever its side and modifiers
Label = Annotated[str, "label"]  # of actions: a kind, a verb, a role, "group kill" or "lynch"
Count = Annotated[int, range(1, 10_000)]

GROUPS = ("self", "others", "anyone", "rivals", "allies", "vanilla", "chatting", "partners")
# These mean someone only while a rule is carried out, and the last five only once a night's actions have met.
OF_A_RULE = (
    "target",
    "second",
    "targets",
    "named",
    "linked",
    "picked",
    "voters",
    "visitors",
    "visited",
    "aimed",
    "killed",
    "surviving",
)
WORDS = (*GROUPS, *OF_A_RULE)
READERS = ("actor", "target", "everyone")
SPARE = "spare"  # among options, it stands for the roles that were not dealt

When = Literal["night", "day", "twilight", "pregame"]
ALWAYS: tuple[When, ...] = ("night", "day", "twilight", "pregame")
Form = Literal["", "P", "P as N", "P to Q", "P and Q", "N", "N to P", "N: text", "P: text", "number"]
Trigger = Literal["targeted", "visited", "killed", "start", "opening", "closing", "died", "lynched", "death", "lynch"]
BY_ACTIONS = ("targeted", "visited", "killed")  # these triggers are set off among the actions of a round
TIMELESS = ("start", "died", "lynched", "death", "lynch")  # these triggers work in any phase
ActionKind = Literal["kill", "block", "redirect", "protect", "investigate", "other"]
Hindrance = Literal["block", "move", "protection", "failure"]
Ban = Literal["vote", "talk", "orders", "actions", "candidacy", "leave"]
Fact = Literal[
    "role", "faction", "power", "modifiers", "aims", "aimed_roles", "visits", "visitors", "deeds",
    "kinds", "visitor_kinds", "visitor_powers",
]  # fmt: skip
Do = Literal[
    "stop", "fail", "empower", "redirect", "swap",
    "protect", "guard", "expose", "substitute", "foil", "cure", "hide", "disguise", "mask", "restrict", "open", "close",
    "kill", "die", "replace", "recruit", "become", "give", "take", "copy", "join", "queue", "claim",
    "inspect", "guess", "reveal", "alert", "tell", "message", "intercept", "forge",
    "weight", "votes", "change", "pardon", "elect", "adjourn", "nothing",
]  # fmt: skip
DeedKind = Literal[
    "kill", "attack", "save", "foil", "replace", "recruit", "inspect", "guess", "move", "stop",
    "message", "unread_message", "vote", "use_inherited",
]  # fmt: skip

INTERFERING = frozenset(("stop", "fail", "empower", "redirect", "swap"))
ON_VOTES = frozenset(("weight", "votes", "change", "pardon", "elect"))
_KINDS: dict[ActionKind, tuple[Do, ...]] = {
    "kill": ("kill",),
    "block": ("stop", "fail"),
    "redirect": ("redirect", "swap"),
    "protect": ("protect", "guard", "cure"),
    "investigate": ("inspect", "guess", "intercept"),
}


@dataclass(frozen=True)
class Goal:
    """One condition: of a goal, a rule, an effect or an answer. Exactly one key above `count` says which kind."""

    all: tuple[Goal, ...] = ()
    any: tuple[Goal, ...] = ()
    none: tuple[Goal, ...] = ()
    sum: tuple[Goal, ...] = ()
    dead: tuple[Who, ...] = ()
    lynched: tuple[Who, ...] = ()
    left: tuple[Who, ...] = ()
    out: tuple[Who, ...] = ()
    in_play: tuple[Who, ...] = ()
    outlive: tuple[Who, ...] = ()
    parity: bool = False
    unused: AbilityName | None = None
    did: DeedKind | None = None
    is_: tuple[Who, ...] = ()
    has: tuple[Part, ...] = ()
    can: tuple[Annotated[str, "power"], ...] = ()
    chose: tuple[str, ...] = ()
    during: tuple[When, ...] = ()
    chance: Annotated[int, range(1, 100)] | None = None
    count: Count | None = None
    share: Literal["half", "majority", "all"] | None = None
    of: tuple[Who, ...] = ()
    on: tuple[Who, ...] = ()
    distinct: bool = False
    later_lynched: bool = False
    but: tuple[Who, ...] = ()
    says: str = ""

    @cached_property
    def who(self) -> tuple[str, ...]:
        """Those whose fate this is about, if it is of that kind."""
        return self.dead or self.lynched or self.left or self.out or self.in_play or self.outlive

    def walk(self) -> Iterator[Goal]:
        yield self
        for part in (*self.all, *self.any, *self.none, *self.sum):
            yield from part.walk()


Condition = Goal


@dataclass(frozen=True)
class Effect:
    do: Do
    # If
    if_: Condition | None = None
    else_: bool = False
    upon: Literal["success", "failure", "visit"] = "success"
    if_target: tuple[Who, ...] = ()
    if_aimed_at: tuple[Who, ...] = ()
    if_guessed: bool = False
    # Whom
    on: tuple[Who, ...] = ()
    but: tuple[Who, ...] = ()
    where: Condition | None = None
    pick: Literal["lot", "first", "last"] | None = None
    count: Count = 1
    # What: each effect takes only some of these
    announce: str = ""
    to: tuple[Reader, ...] = ("actor",)
    learn: tuple[Fact, ...] = ()
    ask: Condition | None = None
    answers: tuple[str, ...] = ()
    text: str = ""
    actions: tuple[Label, ...] = ()
    spares: tuple[Label, ...] = ()
    absolute: bool = False
    outgoing: bool = False
    beats: tuple[Hindrance, ...] = ()
    pierces: tuple[Pierced, ...] = ()
    absorbs: Count | None = None
    instead: tuple[Who, ...] = ()
    after: Annotated[int, range(0, 100)] = 0
    bans: tuple[Ban, ...] = ()
    as_role: DealtName | None = None
    as_faction: FactionName | None = None
    against: tuple[Who, ...] = ()
    status: StatusName | None = None
    abilities: tuple[AbilityName, ...] = ()
    lasts: When | None = None
    group: GroupName | None = None
    pools: tuple[tuple[DealtName, ...], ...] = ()
    number: Annotated[int, range(-99, 100)] | None = None

    def meets(self, labels: frozenset[str]) -> bool:
        """Whether it bears on an action with these labels."""
        return (not self.actions or not labels.isdisjoint(self.actions)) and labels.isdisjoint(self.spares)


@dataclass(frozen=True)
class Ability:
    effects: tuple[Effect, ...] = ()
    verb: str = ""
    synonyms: tuple[str, ...] = ()
    label: str = ""
    says: str = ""
    hint: str = ""
    kind: ActionKind | None = None
    role: str = ""  # of which it is a part, where its holder has several
    fixed: bool = False
    # When
    when: When | tuple[When, ...] = "night"
    step: StepName | None = None
    passive: bool = False
    trigger: Trigger | None = None
    after: Literal["death", "lynch", "night"] | None = None
    at_once: bool = False
    if_: Condition | None = None
    beats: tuple[Hindrance, ...] = ()
    with_: tuple[AbilityName, ...] = ()
    # The order
    takes: Form = "P"
    carrier: bool = False
    targets: tuple[Literal["in_play", "dead", "left"], ...] = ("in_play",)
    self_target: bool = False
    team_target: bool = True
    by_role: bool = False
    options: tuple[str, ...] = ()
    numbers: tuple[Annotated[int, range(0, 100)], ...] = (0, 1, 2)
    max_length: Count = 1000
    priority: int = 0
    compulsive: bool = False
    default: str = ""
    # Its limits
    shots: Count | None = None
    budget: str = ""  # abilities with the same count each other's uses
    own_shots: Count | None = None
    times: Count = 1
    cooldown: Annotated[int, range(0, 100)] = 0
    nights: Literal["all", "odd", "even"] = "all"
    only_nights: tuple[Count, ...] = ()
    from_night: Count = 1
    repeat_target: bool = True
    new_target: bool = False
    carries: bool = True
    rolls: tuple[Count, ...] = ()
    after_quiet_night: bool = False

    @cached_property
    def does(self) -> frozenset[str]:
        return frozenset(effect.do for effect in self.effects)

    @cached_property
    def interferes(self) -> bool:
        return not self.does.isdisjoint(INTERFERING)

    @cached_property
    def has_other_ways(self) -> bool:
        """Whether it can hit, although a kill or the like of its has missed."""
        return any(effect.else_ or effect.do in ("die", "give") for effect in self.effects)

    @cached_property
    def automatic(self) -> bool:
        return self.passive or self.trigger is not None

    @cached_property
    def phases(self) -> tuple[When, ...]:
        return ALWAYS if self.trigger in TIMELESS else (self.when,) if isinstance(self.when, str) else self.when

    @cached_property
    def standing(self) -> bool:
        """Whether it simply holds, from a phase's start, and is no action."""
        return self.passive and self.step is None

    @cached_property
    def instant(self) -> bool:
        """Whether an order for it can act as it is sent. By day, only what bears on the votes waits for their count."""
        return self.at_once or ("day" in self.phases and not self.automatic and self.does.isdisjoint(ON_VOTES))

    @cached_property
    def instant_at_night(self) -> bool:
        """An ability for day and night that names a step waits for that step at night."""
        return self.at_once or (self.instant and self.step is None)

    @cached_property
    def improves_kills(self) -> bool:
        """Whether it is a passive that only strengthens or hides its holder's kills."""
        return self.standing and all(e.do in ("empower", "hide") and e.actions == ("kill",) for e in self.effects)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return () if self.automatic else (self.verb, *self.synonyms)

    @cached_property
    def action_kind(self) -> ActionKind:
        return self.kind or next((kind for kind, does in _KINDS.items() if not self.does.isdisjoint(does)), "other")

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """What the N of its order may be, if not any role."""
        return self.options or tuple(role for effect in self.effects for pool in effect.pools for role in pool)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        written = (self.if_, *(own for e in self.effects for own in (e.if_, e.where, e.ask)))
        return tuple(part for condition in written if condition for part in condition.walk())

    @cached_property
    def unlimited(self) -> bool:
        """Whether nothing of its own can stand in its way, in a phase that it is for."""
        limits = (
            self.shots
            or self.own_shots
            or self.cooldown
            or self.only_nights
            or self.rolls
            or self.after_quiet_night
            or self.instant
        )
        return not limits and self.nights == "all" and self.from_night == 1

    def works_on(self, night: int) -> bool:
        if (self.only_nights and night not in self.only_nights) or (night or 1) < self.from_night:
            return False
        return self.nights == "all" or (night % 2 == 1) == (self.nights == "odd")
