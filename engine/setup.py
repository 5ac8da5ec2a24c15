"""The vocabulary in which a setup is written, around that of its rules. Each field is a key of the TOML file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

from engine import shorthand
from engine.rule import (
    ALWAYS,
    GROUPS,
    READERS,
    Ability,
    AbilityName,
    Ban,
    Count,
    DealtName,
    Effect,
    FactionName,
    Goal,
    GroupName,
    Part,
    Pierced,
    RoleName,
    When,
    Who,
)

__all__ = ["GROUPS", "READERS", "Ability", "Ban", "Count", "Effect", "Goal"]  # released under this module's name

VOCABULARY = 2  # its version, which every stored setup and export carries. Each holds all that the last one did.

Tie = Literal["nobody", "lot", "all"]
Reveal = Literal["role", "faction", "nothing"]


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


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """The rules that come with a role or a status."""

    about: str = ""
    abilities: tuple[AbilityName, ...] = ()
    groups: tuple[GroupName, ...] = ()
    tags: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # the roles that its holder counts as having
    max_orders: Count | None = None


@dataclass(frozen=True)
class Status(Bundle):
    bans: tuple[Ban, ...] = ()
    disables: tuple[Part, ...] = ()
    replaces: bool = False
    secret: bool = False
    gift: bool = False  # one use of an ability, from the host; only its holders know that the game has it


@dataclass(frozen=True)
class Role(Bundle):
    faction: FactionName
    aliases: tuple[str, ...] = ()
    team: str = ""
    outsider: bool = False
    disguises: tuple[Disguise, ...] = ()
    kills: Kills = Kills()
    die: Count | None = None
    inherits: dict[RoleName, tuple[AbilityName, ...]] = field(default_factory=dict)
    outed: Literal["lynch", "disinherit"] | None = None
    min_orders: Count = 1
    repeat_set: bool = True
    max_streak: Count | None = None
    goal: Goal | None = None
    secret_goals: dict[str, Goal] = field(default_factory=dict)
    end_goal: Goal | None = None
    wins_at_once: bool = False
    variant_of: RoleName | None = None  # whatever names that role names this one too
    title: str = ""  # what others learn it as, if its name holds a secret
    power: str = ""  # its name without a side
    modifiers: tuple[str, ...] = ()
    believes: DealtName | None = None
    shown_as: DealtName | None = None
    epitaph: str = ""
    unlisted: bool = False


@dataclass(frozen=True)
class Faction:
    aliases: tuple[str, ...] = ()
    team: bool = False
    abilities: tuple[AbilityName, ...] = ()
    goal: Goal | None = None
    bystander: bool = False
    reads_as: FactionName | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Group:
    knows: Literal["roles", "factions", "names"] = "names"
    hours: tuple[When, ...] | None = None
    abilities: tuple[AbilityName, ...] = ()
    own: bool = False  # each who brings others into it has one of their own


@dataclass(frozen=True)
class Rules:
    resolution: Literal["chronological", "precedence"] = "precedence"
    first_phase: Literal["night", "day"] = "night"
    nights: bool = True
    pregame: bool = False
    twilights: Literal["needed", "always"] = "needed"
    hammer: bool = False
    lynch: Literal["plurality", "majority", "none"] = "plurality"
    no_lynch: bool = False
    self_votes: bool = True
    ties: Tie = "nobody"
    first_day_ties: Tie | None = None
    lynch_reveals: Reveal = "role"
    night_reveals: Reveal = "role"
    chats: tuple[When, ...] = ALWAYS
    closed: bool = False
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
    special_backup: bool = False


Deal = dict[DealtName, Count]


@dataclass(frozen=True)
class Lot:
    """How the deals come about: from a pile of roles, or from letters that stand for some."""

    players: Count
    pile: Deal = field(default_factory=dict)
    always: Deal = field(default_factory=dict)
    draws: Annotated[int, range(0, 13)] = 0
    letters: dict[str, Count] = field(default_factory=dict)
    gives: dict[str, tuple[Deal, ...]] = field(default_factory=dict)
    fill: DealtName | None = None


@dataclass(frozen=True)
class Setup:
    title: str
    steps: tuple[str, ...]
    factions: dict[str, Faction]
    roles: dict[str, Role]
    abilities: dict[str, Ability] = field(default_factory=dict)
    deals: tuple[Deal, ...] = ()
    rules: Rules = Rules()
    about: str = ""
    credit: str = ""
    role_word: str = "role"
    notes: tuple[str, ...] = ()
    story: dict[str, tuple[str, ...]] = field(default_factory=dict)
    statuses: dict[str, Status] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)
    everyone: tuple[AbilityName, ...] = ()
    odds: tuple[Annotated[int, range(1, 10**40)], ...] = ()
    lot: Lot | None = None
    library: bool = False

    @cached_property
    def rule(self) -> dict[str, Ability]:
        """What the engine runs: each ability in the general vocabulary, and what roles' short keys stand for."""
        implied = {key: rule for rules in self.implied.values() for key, rule in rules.items()}
        return {key: shorthand.general(ability) for key, ability in self.abilities.items()} | implied

    @cached_property
    def implied(self) -> dict[str, dict[str, Ability]]:
        return {name: rules for name, role in self.roles.items() if (rules := shorthand.implied(name, role))}

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """What has been worked out from this setup alone."""
        return {}

    @cached_property
    def step_of(self) -> dict[str, int]:
        """Each rule's place in the order of steps."""
        return {key: self.steps.index(rule.step) if rule.step else 0 for key, rule in self.rule.items()}

    @cached_property
    def triggers(self) -> frozenset[str]:
        """What any rule waits for."""
        return frozenset(wait for rule in self.rule.values() if (wait := rule.trigger or rule.after))

    @cached_property
    def _conditions(self) -> tuple[Goal, ...]:
        goals = [faction.goal for faction in self.factions.values()]
        for role in self.roles.values():
            goals += [role.goal, role.end_goal, *role.secret_goals.values()]
        of_rules = [part for rule in self.rule.values() for part in rule.conditions]
        return (*(part for goal in goals if goal for part in goal.walk()), *of_rules)

    @cached_property
    def counted_deeds(self) -> frozenset[str]:
        return frozenset(part.did for part in self._conditions if part.did)

    @cached_property
    def counted_uses(self) -> frozenset[str]:
        """The abilities whose uses a limit or a condition looks back at."""
        limited = [
            key
            for key, a in self.rule.items()
            if a.shots or a.own_shots or a.cooldown or a.instant or a.new_target or not a.repeat_target
        ]
        return frozenset(limited + [part.unused for part in self._conditions if part.unused])

    @cached_property
    def kill_prefixes(self) -> dict[str, str]:
        return {key: prefix for key, ability in self.abilities.items() if (prefix := self.kill_prefix(ability))}

    @cached_property
    def times_votes(self) -> bool:
        """Whether it can matter who voted last."""
        return self.rules.hammer or any("voters" in e.on for rule in self.rule.values() for e in rule.effects)

    @cached_property
    def compels(self) -> bool:
        return any(rule.compulsive or rule.default for rule in self.rule.values())

    @cached_property
    def hostile(self) -> frozenset[str]:
        """The factions that are each other's rivals."""
        return frozenset(name for name, faction in self.factions.items() if not faction.bystander)

    @cached_property
    def early_winners(self) -> frozenset[str]:
        return frozenset(name for name, role in self.roles.items() if role.wins_at_once)

    @cached_property
    def is_closed(self) -> bool:
        """Whether the players are not told what the deal may hold."""
        return self.rules.closed or not self.deals

    @cached_property
    def dealt_roles(self) -> tuple[str, ...]:
        """The roles that a player may expect to meet: all of them, where the deal is not published."""
        if self.is_closed:
            return tuple(self.roles)
        dealt = {role for deal in self.deals for role in deal}
        dealt |= {role for a in self.abilities.values() for e in a.effects for role in roles_made_by(a, e)}
        return tuple(role for role in self.roles if role in dealt)

    @cached_property
    def listed_roles(self) -> tuple[str, ...]:
        """Those of them that everyone is told of."""
        roles = self.roles
        return tuple(r for r in self.dealt_roles if not (self.is_closed and (roles[r].unlisted or roles[r].variant_of)))

    @cached_property
    def hides_deal(self) -> bool:
        """Whether the players cannot tell which roles are in the game: it is closed, drawn by lot or drafted."""
        one_of_a_size = len({sum(deal.values()) for deal in self.deals}) == len(self.deals)
        return self.is_closed or not one_of_a_size or any("claim" in rule.does for rule in self.rule.values())

    def kill_prefix(self, ability: Ability) -> str:
        """The role's name, if writing it before a kill's verb also activates this ability. Otherwise empty."""
        activates = ability.with_ and not ability.effects
        return ability.role.lower() if activates and all(self.rule[key].improves_kills for key in ability.with_) else ""

    def bundle(self, name: str) -> Bundle:
        return self.statuses.get(name) or self.roles[name]

    def counted_with(self, key: str) -> list[str]:
        """The rules whose uses count against this one's limits."""
        budget = self.rule[key].budget
        return [other for other, rule in self.rule.items() if rule.budget == budget] if budget else [key]

    def title_of(self, role: str) -> str:
        return self.roles[role].title or role

    def rules_of(self, name: str) -> tuple[str, ...]:
        """Those of a role or a status."""
        return (*self.bundle(name).abilities, *self.implied.get(name, ()))

    def group(self, name: str) -> Group:
        """A faction's team and a role's are groups that need no table. One player's own has "#" and their seat."""
        return self.groups.get(name.partition("#")[0]) or Group("roles")

    def hours_of(self, group: str) -> tuple[When, ...]:
        return self.rules.chats if (own := self.group(group).hours) is None else own

    def ever(self, role: str) -> tuple[str, ...]:
        """Every ability of its own that a role has or may come to have."""
        return tuple(key for key in self.led_to(self.rules_of(role)) if key in self.abilities)

    def led_to(self, keys: Iterable[str]) -> list[str]:
        """These rules, and those that they can bring to their own holder."""
        found = list(dict.fromkeys(keys))
        for key in found:
            for effect in self.rule[key].effects if key in self.rule else ():
                if effect.do == "give" and effect.on == ("self",):
                    known = effect.status in self.statuses or effect.status in self.roles
                    more = self.rules_of(effect.status) if effect.status and known else effect.abilities
                    found += [other for other in more if other not in found]
        return found


def roles_made_by(ability: Ability, effect: Effect) -> Iterator[str]:
    if effect.do in ("recruit", "become") and effect.as_role:
        yield effect.as_role
    elif effect.do in ("become", "claim"):
        yield from ability.choices
