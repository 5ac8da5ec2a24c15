"""A setup: its roles, factions, statuses, groups and settings. Each field is a key of the TOML file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from engine.rule import (
    ALWAYS,
    WORDS,
    Ability,
    AbilityName,
    Ban,
    Count,
    DealtName,
    FactionName,
    Goal,
    GroupName,
    Pierced,
    RoleName,
    RolePart,
    When,
    Who,
    derive,
)

VOCABULARY = 2  # stored with every setup and export. Each version includes the whole of the last.

Tie = Literal["nobody", "lot", "all"]
Reveal = Literal["role", "faction", "nothing"]
Deal = dict[DealtName, Count]
# A role's short keys stand for rules. The family of effects that such a rule uses adds the function that writes it.
SHORT_KEYS = ("disguises", "shown_as", "kills", "inherits")
EXPANSIONS: dict[str, Callable[[Role], dict[str, Ability]]] = {}


@dataclass(frozen=True)
class RoleDisguise:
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
    disables: tuple[RolePart, ...] = ()
    replaces: bool = False
    secret: bool = False
    public: bool = False  # the post says who gains it and who loses it
    unlisted: bool = False  # only its holders know that the game has it
    gift: bool = False  # it is unlisted, and stands for one use of an ability that the host has given


@dataclass(frozen=True)
class Role(Bundle):
    faction: FactionName
    aliases: tuple[str, ...] = ()
    team: str = ""
    outsider: bool = False
    disguises: tuple[RoleDisguise, ...] = ()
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
    variant_of: RoleName | None = None  # a rule that names that role also means this one
    title: str = ""  # the name that others learn, if its own holds a secret
    power: str = ""  # its name without a side
    modifiers: tuple[str, ...] = ()
    believes: DealtName | None = None
    shown_as: DealtName | None = None
    epitaph: str = ""
    unlisted: bool = False
    by_hand: bool = False  # `about` is the host's own card, and the host resolves what it says

    def implied_rules(self, name: str) -> dict[str, Ability]:
        used = (short for short in SHORT_KEYS if getattr(self, short) not in ((), None, {}, Role.kills))
        return {f"{name}: {key}": rule for short in used for key, rule in EXPANSIONS[short](self).items()}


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
    own: bool = False  # each player who makes others join has a separate group of this name


@dataclass(frozen=True)
class Counter:
    per: Literal["seat", "group", "game"] = "seat"
    of: tuple[Who, ...] = ()  # the players who have one each, or the groups and factions that do
    start: Annotated[int, range(0, 10_000)] = 0
    most: Count | None = None
    daily: Annotated[int, range(-99, 100)] = 0  # added as each day ends
    nightly: Annotated[int, range(-99, 100)] = 0
    secret: bool = False  # its owners are not told where it stands
    plural: str = ""


@dataclass(frozen=True)
class Rules:
    resolution: Literal["chronological", "precedence"] = "precedence"
    first_phase: Literal["night", "day"] = "night"
    nights: bool = True
    nights_wait: bool = False  # for the host, with no time limit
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
    extend_requests: Annotated[int, range(0, 10_000)] = 4  # with 0, players cannot have a phase doubled
    stalemate_cycles: Count = 3
    replace_inactive: bool = True
    special_backup: bool = False


@dataclass(frozen=True)
class Lot:
    """How the deal is drawn: from a pile of roles, or as letters that each stand for some roles."""

    players: Count
    pile: Deal = field(default_factory=dict)
    always: Deal = field(default_factory=dict)
    draws: Annotated[int, range(0, 13)] = 0
    letters: dict[str, Count] = field(default_factory=dict)
    gives: dict[str, tuple[Deal, ...]] = field(default_factory=dict)
    fill: DealtName | None = None


class _SetupFacts:
    """What follows from a setup's keys. It is worked out when the setup is built, even one that has faults."""

    implied: dict[str, dict[str, Ability]]  # for each role, the rules that its short keys stand for
    rule: dict[str, Ability]  # what the engine runs: each ability with its conditions expanded, and the implied rules
    triggers: frozenset[str]  # everything that some rule waits for
    counted_deeds: frozenset[str]  # the deeds that some condition counts
    counted_uses: frozenset[str]  # the abilities whose uses some limit or condition looks back at
    counted_successes: frozenset[str]  # the abilities whose successes some condition looks back at
    kill_prefixes: dict[str, str]
    times_votes: bool  # it can matter who voted last
    compels: bool  # some order is given for a player who sends none
    hostile: frozenset[str]  # the factions that are each other's rivals
    selectors: frozenset[str]  # the WORDS that keep their meaning, since no role or faction has their name
    dealt_roles: tuple[str, ...]  # the roles that a player may expect to meet: all, if the deal is not published
    listed_roles: tuple[str, ...]  # the dealt roles that everyone is told of
    hides_deal: bool  # players cannot tell which roles are in the game: it is closed, drawn by lot or drafted


@dataclass(frozen=True)
class Setup(_SetupFacts):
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
    counters: dict[str, Counter] = field(default_factory=dict)
    by_hand: bool = False  # the roles are the host's own cards, and only the host ends the game
    # In a closed game, each `says` that the game file has reworded, by its ability or by "goal of ROLE"
    usual_words: dict[str, str] = field(default_factory=dict)

    # By identity, so that a pure function of a setup can have a `functools` cache. An equal copy just misses it.
    __hash__ = object.__hash__

    def __post_init__(self) -> None:
        implied = {name: rules for name, role in self.roles.items() if (rules := role.implied_rules(name))}
        rule = {key: ability.expanded() for key, ability in self.abilities.items()}
        rule |= {key: ability for rules in implied.values() for key, ability in rules.items()}
        derive(self, implied=implied, rule=rule)
        goals = [faction.goal for faction in self.factions.values()]
        goals += [goal for r in self.roles.values() for goal in (r.goal, r.end_goal, *r.secret_goals.values())]
        conditions = [part for goal in goals if goal for part in goal.walk()]
        conditions += [part for ability in rule.values() for part in ability.conditions]
        effects = [(ability, effect) for ability in rule.values() for effect in ability.effects]
        possible = {role for deal in self.deals for role in deal}.union(*(e.roles_made(a) for a, e in effects))
        dealt = {name: role for name, role in self.roles.items() if self.is_closed or name in possible}
        limited = [key for key, ability in rule.items() if ability.own_shots or ability.looks_back]
        looked_at = [key for part in conditions for key in self.forms_of(part.used)]
        by_lot = len(self.sizes) < len(self.deals)
        derive(
            self,
            triggers=frozenset(wait for a in rule.values() if (wait := a.trigger or a.after)),
            counted_deeds=frozenset(part.did for part in conditions if part.did),
            counted_uses=frozenset(limited + [part.unused for part in conditions if part.unused] + looked_at),
            counted_successes=frozenset(key for part in conditions for key in self.forms_of(part.succeeded)),
            kill_prefixes={key: prefix for key, a in self.abilities.items() if (prefix := self.kill_prefix(a))},
            times_votes=self.rules.hammer or any("voters" in effect.on for _, effect in effects),
            compels=any(a.compulsive or a.default for a in rule.values()),
            hostile=frozenset(name for name, faction in self.factions.items() if not faction.bystander),
            selectors=frozenset(WORDS).difference(self.roles, self.factions),
            dealt_roles=tuple(dealt),
            listed_roles=tuple(n for n, r in dealt.items() if not (self.is_closed and (r.unlisted or r.variant_of))),
            hides_deal=self.is_closed or by_lot or any("drafts" in a.traits for a in rule.values()),
        )

    @property
    def sizes(self) -> list[int]:
        """The numbers of players that the setup has a deal for, the smallest first."""
        return sorted({sum(deal.values()) for deal in self.deals})

    @property
    def is_closed(self) -> bool:
        """Whether the players are not told what the deal may hold."""
        return self.rules.closed or not self.deals

    def kill_prefix(self, ability: Ability) -> str:
        """The role's name, if writing it before a kill's verb also activates this ability. Otherwise empty."""
        improve = [key in self.rule and self.rule[key].improves_kills for key in ability.with_]
        return ability.role.lower() if improve and all(improve) and not ability.effects else ""

    def bundle(self, name: str) -> Bundle:
        return self.statuses.get(name) or self.roles[name]

    def counted_with(self, key: str) -> list[str]:
        """The rules whose uses count against this one's limits."""
        budget = self.rule[key].budget
        return [other for other, rule in self.rule.items() if rule.budget == budget] if budget else [key]

    def forms_of(self, key: str | None) -> list[str]:
        """An ability's key, and the keys of the copies that modifiers, gifts and `has` have made of it."""
        return [own for own in self.rule if own == key or own.endswith((f": {key}", f" as {key}"))] if key else []

    def name_on_card(self, role: str) -> str:
        """A role's name as its holder reads it. Two cards of the host's may differ, and yet have the same name."""
        return self.title_of(role) if self.roles[role].by_hand else role

    def title_of(self, role: str) -> str:
        return self.roles[role].title or role

    def rules_of(self, name: str) -> tuple[str, ...]:
        """The keys of the rules of a role or a status."""
        return (*self.bundle(name).abilities, *self.implied.get(name, ()))

    def group(self, name: str) -> Group:
        """A group's settings. A team needs no table. A player's own group is named with "#" and their seat."""
        return self.groups.get(name.partition("#")[0]) or Group("roles")

    def hours_of(self, group: str) -> tuple[When, ...]:
        return self.rules.chats if (own := self.group(group).hours) is None else own

    def ever(self, role: str) -> tuple[str, ...]:
        """The keys of every ability of its own that a role has or may come to have."""
        return tuple(key for key in self.led_to(self.rules_of(role)) if key in self.abilities)

    def led_to(self, keys: Iterable[str]) -> list[str]:
        """These rules, and all the rules that they can give to their own holder."""
        found = list(dict.fromkeys(keys))
        for key in found:
            for effect in self.rule[key].effects if key in self.rule else ():
                if "gives" in effect.spec.traits and effect.on == ("self",):
                    known = effect["status"] in self.statuses or effect["status"] in self.roles
                    more = self.rules_of(effect["status"]) if known else effect["abilities"]
                    found += [other for other in more if other not in found]
        return found
