"""The vocabulary in which a setup is written. Each field is a key of the TOML file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

# The annotations say what a name must refer to, so that a reader of files can check it.
RoleName = Annotated[str, "role"]
FactionName = Annotated[str, "faction"]
AbilityName = Annotated[str, "ability"]
StepName = Annotated[str, "step"]
Pierced = Annotated[str, "pierced"]  # a step, or "all"
Who = Annotated[str, "who"]  # a role, a faction, or one of GROUPS
Reader = Annotated[str, "reader"]  # a role, a faction, or one of READERS
Count = Annotated[int, range(1, 10_000)]

VOCABULARY = 1  # its version, which every stored setup and export carries
GROUPS = ("self", "others", "anyone", "rivals")
READERS = ("actor", "target", "everyone")

Form = Literal["", "P", "P as N", "P to Q", "P and Q", "N", "N: text", "number"]
Ban = Literal["vote", "talk", "orders", "candidacy", "leave"]
Fact = Literal["role", "faction", "aims", "aimed_roles", "visits", "visitors", "deeds"]
Do = Literal[
    "stop", "redirect", "swap", "protect", "guard", "foil", "cure", "disguise", "restrict",
    "kill", "replace", "recruit", "inspect", "guess", "reveal", "alert",
    "message", "intercept", "forge", "weight", "change",
]  # fmt: skip
DeedKind = Literal[
    "kill", "save", "foil", "replace", "recruit", "inspect", "guess", "move", "stop",
    "message", "unread_message", "vote", "use_inherited",
]  # fmt: skip
Tie = Literal["nobody", "lot", "all"]
Reveal = Literal["role", "faction", "nothing"]


@dataclass(frozen=True)
class Effect:
    do: Do
    announce: str = ""
    to: tuple[Reader, ...] = ("actor",)
    learn: tuple[Fact, ...] = ()
    pierces: tuple[Pierced, ...] = ()
    absorbs: Count | None = None
    after: Annotated[int, range(0, 100)] = 0
    bans: tuple[Ban, ...] = ()
    as_role: RoleName | None = None
    as_faction: FactionName | None = None
    if_target: tuple[Who, ...] = ()
    if_aimed_at: tuple[Who, ...] = ()
    if_guessed: bool = False


@dataclass(frozen=True)
class Ability:
    effects: tuple[Effect, ...]
    verb: str = ""
    synonyms: tuple[str, ...] = ()
    label: str = ""
    when: Literal["night", "day"] = "night"
    step: StepName | None = None
    takes: Form = "P"
    passive: bool = False
    trigger: Literal["targeted", "killed"] | None = None
    carrier: bool = False
    targets: tuple[Literal["in_play", "dead", "left"], ...] = ("in_play",)
    self_target: bool = False
    by_role: bool = False
    numbers: tuple[Annotated[int, range(0, 100)], ...] = (0, 1, 2)
    max_length: Count = 1000
    priority: int = 0
    shots: Count | None = None
    nights: Literal["all", "odd", "even"] = "all"
    only_nights: tuple[Count, ...] = ()
    repeat_target: bool = True
    rolls: tuple[Count, ...] = ()
    after_quiet_night: bool = False

    @cached_property
    def does(self) -> frozenset[str]:
        return frozenset(effect.do for effect in self.effects)

    @cached_property
    def interferes(self) -> bool:
        return not self.does.isdisjoint(("stop", "redirect", "swap"))

    @cached_property
    def automatic(self) -> bool:
        return self.passive or self.trigger is not None

    @cached_property
    def words(self) -> tuple[str, ...]:
        return () if self.automatic else (self.verb, *self.synonyms)

    def works_on(self, night: int) -> bool:
        if self.only_nights and night not in self.only_nights:
            return False
        return self.nights == "all" or (night % 2 == 1) == (self.nights == "odd")


@dataclass(frozen=True)
class Goal:
    """One condition. Exactly one of the keys above `count` says which kind."""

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
    count: Count | None = None
    on: tuple[Who, ...] = ()
    distinct: bool = False
    later_lynched: bool = False
    but: tuple[Who, ...] = ()

    @cached_property
    def who(self) -> tuple[str, ...]:
        """Those whose fate this goal is about, if it is of that kind."""
        return self.dead or self.lynched or self.left or self.out or self.in_play or self.outlive

    def walk(self) -> Iterator[Goal]:
        yield self
        for part in (*self.all, *self.any, *self.none, *self.sum):
            yield from part.walk()


@dataclass(frozen=True)
class Disguise:
    as_role: RoleName | None = None
    as_faction: FactionName | None = None
    to: tuple[Who, ...] = ("anyone",)


@dataclass(frozen=True)
class Kills:
    """What is special about every kill that a role makes or carries."""

    pierces: tuple[Pierced, ...] = ()
    unstoppable: bool = False
    unseen: bool = False


@dataclass(frozen=True)
class Role:
    faction: FactionName
    about: str = ""
    aliases: tuple[str, ...] = ()
    abilities: tuple[AbilityName, ...] = ()
    team: str = ""
    disguises: tuple[Disguise, ...] = ()
    kills: Kills = Kills()
    die: Count | None = None
    inherits: dict[RoleName, tuple[AbilityName, ...]] = field(default_factory=dict)
    outed: Literal["lynch", "disinherit"] | None = None
    max_orders: Count | None = None
    min_orders: Count = 1
    repeat_set: bool = True
    max_streak: Count | None = None
    goal: Goal | None = None
    secret_goals: dict[str, Goal] = field(default_factory=dict)
    end_goal: Goal | None = None
    wins_at_once: bool = False
    variant_of: RoleName | None = None  # whatever names that role names this one too


@dataclass(frozen=True)
class Faction:
    aliases: tuple[str, ...] = ()
    team: bool = False
    abilities: tuple[AbilityName, ...] = ()
    goal: Goal | None = None
    bystander: bool = False


@dataclass(frozen=True)
class Rules:
    resolution: Literal["chronological", "precedence"] = "precedence"
    first_phase: Literal["night", "day"] = "night"
    lynch: Literal["plurality", "majority"] = "plurality"
    no_lynch: bool = False
    ties: Tie = "nobody"
    first_day_ties: Tie | None = None
    lynch_reveals: Reveal = "role"
    night_reveals: Reveal = "role"
    limits_count: Literal["carried_out", "sent"] = "carried_out"
    named_roles: bool = False
    spy_by_nation: bool = True
    leaving: bool = False
    leaver_goal: Literal["before_votes", "after_lynch"] = "before_votes"
    survivors_win: Literal["by_goal", "all"] = "by_goal"
    max_extensions: Annotated[int, range(0, 100)] = 1
    extend_requests: Count = 4
    stalemate_cycles: Count = 3
    replace_inactive: bool = True


@dataclass(frozen=True)
class Setup:
    title: str
    steps: tuple[str, ...]
    factions: dict[str, Faction]
    roles: dict[str, Role]
    abilities: dict[str, Ability] = field(default_factory=dict)
    deals: tuple[dict[RoleName, Count], ...] = ()
    rules: Rules = Rules()
    about: str = ""
    credit: str = ""
    role_word: str = "role"
    notes: tuple[str, ...] = ()
    story: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def step_of(self) -> dict[str, int]:
        """Each night ability's place in the order of steps."""
        return {key: self.steps.index(a.step) for key, a in self.abilities.items() if a.step}

    @cached_property
    def automatic(self) -> dict[str, tuple[str, ...]]:
        """The passives and triggers of each role that has or may inherit any."""
        found = {r: tuple(k for k in self.ever(r) if self.abilities[k].automatic) for r in self.roles}
        return {role: keys for role, keys in found.items() if keys}

    @cached_property
    def _goal_parts(self) -> tuple[Goal, ...]:
        goals = [faction.goal for faction in self.factions.values()]
        for role in self.roles.values():
            goals += [role.goal, role.end_goal, *role.secret_goals.values()]
        return tuple(part for goal in goals if goal for part in goal.walk())

    @cached_property
    def counted_deeds(self) -> frozenset[str]:
        return frozenset(part.did for part in self._goal_parts if part.did)

    @cached_property
    def counted_uses(self) -> frozenset[str]:
        """The abilities whose uses a limit or a goal looks back at."""
        limited = [key for key, ability in self.abilities.items() if ability.shots or not ability.repeat_target]
        return frozenset(limited + [part.unused for part in self._goal_parts if part.unused])

    @cached_property
    def hostile(self) -> frozenset[str]:
        """The factions that are each other's rivals."""
        return frozenset(name for name, faction in self.factions.items() if not faction.bystander)

    @cached_property
    def early_winners(self) -> frozenset[str]:
        return frozenset(name for name, role in self.roles.items() if role.wins_at_once)

    @cached_property
    def dealt_roles(self) -> tuple[str, ...]:
        """The roles that a player may expect to meet: all of them, where the host deals freely."""
        made = {e.as_role for a in self.abilities.values() for e in a.effects if e.do == "recruit"}
        return tuple(r for r in self.roles if not self.deals or r in made or any(r in d for d in self.deals))

    def ever(self, role: str) -> tuple[str, ...]:
        """Every ability of its own that a role has or may come to have."""
        card = self.roles[role]
        return card.abilities + tuple(key for keys in card.inherits.values() for key in keys)
