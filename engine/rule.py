"""The parts of a rule: when it acts, under what condition, on whom, and with what effects.

Each field is a key of a setup's file. A key that is a Python keyword has an underscore at its end here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_type_hints

# Each annotation says what a name must refer to, so that the reader of setup files can check it.
RoleName = Annotated[str, "role"]
DealtName = Annotated[str, "dealt"]  # a role as hosts write it, with a side and modifiers if need be
FactionName = Annotated[str, "faction"]
AbilityName = Annotated[str, "ability"]
StatusName = Annotated[str, "dealt"]  # a status, or a role that is held as a status
GroupName = Annotated[str, "group"]
CounterName = Annotated[str, "counter"]
StepName = Annotated[str, "step"]
Pierced = Annotated[str, "pierced"]  # a step, or "all"
Who = Annotated[str, "who"]  # a role, a faction, a status, a group, a tag, or one of WORDS
Recipient = Annotated[str, "reader"]  # a Who, or one of READERS
RolePart = Annotated[str, "part"]  # a role that one can have, whatever its side and modifiers
ActionLabel = Annotated[str, "label"]  # a kind of action, a verb, a role, "group kill" or "lynch"
Count = Annotated[int, range(1, 10_000)]

GROUPS = ("self", "others", "anyone", "rivals", "allies", "vanilla", "chatting", "partners")
# These selectors need an action. `visitors`, `visited`, `killed` and `surviving` also need the night's results.
OF_A_RULE = tuple("target second targets named linked picked voters visitors visited aimed killed surviving".split())
WORDS = (*GROUPS, *OF_A_RULE)
READERS = ("actor", "target", "everyone")
SPARE = "spare"  # among options, it stands for the roles that were not dealt

When = Literal["night", "day", "twilight", "pregame"]
ALWAYS: tuple[When, ...] = ("night", "day", "twilight", "pregame")
OrderForm = Literal["", "P", "P as N", "P to Q", "P and Q", "N", "N to P", "N: text", "P: text", "text", "number"]
Trigger = Literal[
    "targeted", "visited", "killed", "start", "opening", "closing", "died", "lynched", "spared", "death", "lynch"
]  # fmt: skip
BY_ACTIONS = ("targeted", "visited", "killed")  # actions set these triggers off, within their round
TIMELESS = ("start", "died", "lynched", "spared", "death", "lynch")  # these triggers work in any phase
ActionKind = Literal["kill", "block", "redirect", "protect", "investigate", "other"]
Hindrance = Literal["block", "move", "protection", "failure"]
Ban = Literal["vote", "talk", "orders", "actions", "candidacy", "leave"]
DeedKind = Literal[
    "kill", "attack", "save", "foil", "replace", "recruit", "inspect", "guess", "move", "stop",
    "message", "unread_message", "vote", "use_inherited",
]  # fmt: skip
# In a round, effects are applied stage by stage, in this order.
EffectStage = Literal["interfere", "mark", "kill", "die", "change", "inform", "vote"]
# Where a rule acts: in a night's actions, at a day's vote count, at once or in a twilight, all the time (a passive
# with no step), or in reaction to a death or to the start or end of a phase.
Place = Literal["night", "count", "moment", "standing", "reaction"]
# What an effect can do. Code outside engine/effects/ asks for these, and never for an effect's name.
Trait = Literal[
    "attacks",  # makes a kill, which protection can stop
    "dooms",  # causes a death that nothing can stop
    "unseats",  # gives a player's seat to a backup
    "can_miss",  # its action counts as missed if the effect's condition fails
    "blocks",  # stops a player's actions
    "defends",  # stands between a player and a kill, and is used up only by a kill that it meets
    "absorbs",  # defends a player so that nobody dies
    "boosts",  # improves a player's own actions
    "strengthens",  # boosts an action so that it gets past what would hinder it
    "retargets",  # sends actions to the second player of its order
    "contested",  # if two meet, the ability's `priority` decides
    "investigates",  # finds out something about a player
    "inspects",  # investigates without the need for a guess
    "masks",  # makes a death show another role
    "tells",  # tells a text that the setup gives
    "delivers",  # delivers a text that a player has written
    "converts",  # can change the role or the faction of a seat
    "recasts",  # converts a player to a role, which the order chooses unless `as_role` is given
    "recruits",  # converts a player to another faction
    "gives",  # gives a `status` or single `abilities`
    "copies",  # gives its user the abilities of another player
    "queues",  # takes a place in the queue of a draft
    "drafts",  # picks a role in a draft
    "reweighs",  # sets the weight of a vote
    "moves_vote",  # moves a vote to another candidate
    "endless",  # is never used up
    "disguises",  # falsifies what inspections learn, even once its holder is out of play
    "for_foes",  # a simulated player aims it at a rival
    "for_friends",  # a simulated player aims it at an ally
    "latent",  # is announced only if it comes to matter
    "possessive",  # is worded with "their", so its text has to say first who is meant
]


@dataclass(frozen=True)
class Goal:
    """A condition of a goal, a rule, an effect or a question. Exactly one of the keys above `count` gives its kind."""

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
    used: AbilityName | None = None
    succeeded: AbilityName | None = None
    counter: CounterName | None = None
    did: DeedKind | None = None
    is_: tuple[Who, ...] = ()
    has: tuple[RolePart, ...] = ()
    can: tuple[Annotated[str, "power"], ...] = ()
    chose: tuple[str, ...] = ()
    during: tuple[When, ...] = ()
    chance: Annotated[int, range(1, 100)] | None = None
    count: Count | None = None
    share: Literal["half", "majority", "all"] | None = None
    within: Literal["game", "cycle", "phase"] = "game"
    of: tuple[Who, ...] = ()
    on: tuple[Who, ...] = ()
    distinct: bool = False
    later_lynched: bool = False
    but: tuple[Who, ...] = ()
    says: str = ""

    @property
    def who(self) -> tuple[str, ...]:
        """The players whose fate the condition is about, if it is about fates."""
        return self.dead or self.lynched or self.left or self.out or self.in_play or self.outlive

    def walk(self) -> Iterator[Goal]:
        yield self
        for part in (*self.all, *self.any, *self.none, *self.sum):
            yield from part.walk()

    def selectors(self) -> set[str]:
        """Every word for players that this condition or one of its parts uses."""
        return {word for part in self.walk() for word in (*part.who, *part.is_, *part.of, *part.on, *part.but)}


Condition = Goal


def all_of(*conditions: Condition | None) -> Condition | None:
    parts = tuple(filter(None, conditions))
    return Condition(all=parts) if len(parts) > 1 else parts[0] if parts else None


@dataclass(frozen=True)
class Spec:
    """What one kind of effect declares about itself."""

    stage: EffectStage
    places: tuple[Place, ...]
    options: tuple[str, ...]  # the keys that it takes, beside those of every effect
    needs: tuple[str, ...] = ()  # at least one of these options must be given
    forms: tuple[OrderForm, ...] = ()  # its ability must take an order in one of these forms
    aimed: bool = True  # with `on`, it can fall on other players than the target
    tone: Literal["harm", "hinder", "help", "learn", "other"] = "other"  # for the picture of a night
    kind: ActionKind = "other"
    deeds: tuple[DeedKind, ...] = ()  # what a goal can count of it
    traits: tuple[Trait, ...] = ()


@dataclass(frozen=True)
class Effect:
    """The keys that every effect has. Each kind is a subclass in engine/effects/, which adds its own options."""

    do: ClassVar[str]
    spec: ClassVar[Spec]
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
    # Options that were written but belong to other kinds. Files are refused for them, but a stored setup keeps them.
    stray: tuple[tuple[str, Any], ...] = ()

    def __getitem__(self, option: str) -> Any:
        """Any kind's option, with its default if this kind lacks it. Jinja falls back on this for `f.option`."""
        if option in self.spec.options:
            return getattr(self, option)
        return dict(self.stray).get(option, OPTION_DEFAULTS[option])

    def meets(self, labels: frozenset[str]) -> bool:
        """Whether the effect applies to an action with these labels."""
        return True

    def reads(self, part: str) -> bool:
        """Whether the effect uses this part of its order: the "number" or the "text"."""
        return any(part in form for form in self.spec.forms)

    def roles_made(self, ability: Ability) -> tuple[str, ...]:
        """The roles that the effect can turn a seat into."""
        return ()

    def as_table(self) -> dict[str, Any]:
        """The effect as it is written and stored, without the keys that have their default."""
        own = {key.name: value for key in fields(self) if (value := getattr(self, key.name)) != key.default}
        stray = dict(own.pop("stray", ()))
        return {"do": self.do} | own | stray

    def but_with(self, **options: Any) -> Effect:
        return Effect.from_table(self.as_table() | options)

    @staticmethod
    def from_table(table: dict[str, Any]) -> Effect:
        kind = EFFECTS[table["do"]]
        foreign = [key for key in table if key in OPTION_DEFAULTS and key not in kind.spec.options]
        stray = tuple((key, table[key]) for key in foreign if table[key] != OPTION_DEFAULTS[key])
        return kind(**{key: value for key, value in table.items() if key not in ("do", *foreign)}, stray=stray)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> dict[str, Any]:
        """Have pydantic store an effect as its table. The schema is plain data, so the engine needs no import."""
        keys = {
            key: {"type": "typed-dict-field", "schema": handler.generate_schema(hint), "required": key == "do"}
            for key, hint in effect_keys().items()
        }
        table = {"type": "typed-dict", "fields": keys}
        read = {"type": "no-info", "function": Effect.from_table}
        write = {"type": "function-plain", "function": Effect.as_table, "return_schema": table}
        return {"type": "function-after", "schema": table, "function": read, "serialization": write}


# The decorator `engine.effects.base.effect` fills these two.
EFFECTS: dict[str, type[Effect]] = {}
OPTION_DEFAULTS: dict[str, Any] = {}


@cache
def effect_keys() -> dict[str, Any]:
    """The type of each key that the table of an effect may have, whatever its kind."""
    keys: dict[str, Any] = {"do": Literal[tuple(EFFECTS)]}
    for kind in EFFECTS.values():
        hints = get_type_hints(kind, include_extras=True)
        keys |= {key.name: hints[key.name] for key in fields(kind) if key.name != "stray"}
    return keys


def own_condition(effect: Effect) -> Condition | None:
    """An effect's `if`, together with the short keys that stand for a condition."""
    return all_of(
        Condition(is_=effect.if_target) if effect.if_target else None,
        Condition(of=("aimed",), is_=effect.if_aimed_at) if effect.if_aimed_at else None,
        Condition(is_=("named",)) if effect.if_guessed else None,
        effect.if_,
    )


def derive(frozen: object, **values: object) -> None:
    """For `__post_init__`: set attributes that follow from the fields, and so are neither stored nor compared."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


class _AbilityFacts:
    """What follows from an ability's keys. It is worked out when the ability is built."""

    does: frozenset[str]  # the names of its effects: only for engine/effects/, and for a host's own templates
    traits: frozenset[Trait]
    stages: frozenset[EffectStage]
    deeds: frozenset[DeedKind]
    action_kind: ActionKind
    automatic: bool  # it needs no order
    standing: bool  # it holds from the start of a phase, and is not an action
    phases: tuple[When, ...]
    instant: bool  # an order can act as it is sent. By day, only effects on the votes wait for the count.
    words: tuple[str, ...]  # its verb and synonyms
    choices: tuple[str, ...]  # what the N of its order may be. If there are none, it may be any role.


@dataclass(frozen=True)
class Ability(_AbilityFacts):
    effects: tuple[Effect, ...] = ()
    verb: str = ""
    synonyms: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()  # words that only suggest it: an order with one of these is proposed
    label: str = ""
    says: str = ""
    hint: str = ""
    kind: ActionKind | None = None
    role: str = ""  # the role that it belongs to, if its holder has several
    fixed: bool = False
    by_hand: bool = False  # the host resolves it, and its order may end in any text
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
    takes: OrderForm = "P"
    carrier: bool = False
    targets: tuple[Literal["in_play", "dead", "left"], ...] = ("in_play",)
    self_target: bool = False
    team_target: bool = True
    only_on: Condition | None = None  # which players may be named, judged by what the ability's user knows
    by_role: bool = False
    options: tuple[str, ...] = ()
    numbers: tuple[Annotated[int, range(0, 100)], ...] = (0, 1, 2)
    max_length: Count = 1000
    priority: int = 0
    compulsive: bool = False
    default: str = ""
    # Its limits
    shots: Count | None = None
    budget: str = ""  # abilities with the same budget count each other's uses
    own_shots: Count | None = None
    costs: CounterName | None = None
    price: Count = 1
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

    def __post_init__(self) -> None:
        specs, automatic = [effect.spec for effect in self.effects], self.passive or self.trigger is not None
        stages, kinds = frozenset(spec.stage for spec in specs), {spec.kind for spec in specs}
        phases = ALWAYS if self.trigger in TIMELESS else (self.when,) if isinstance(self.when, str) else self.when
        derive(
            self,
            does=frozenset(effect.do for effect in self.effects),
            traits=frozenset(trait for spec in specs for trait in spec.traits),
            stages=stages,
            deeds=frozenset(deed for spec in specs for deed in spec.deeds),
            action_kind=self.kind or min(kinds, key=get_args(ActionKind).index, default="other"),
            automatic=automatic,
            standing=self.passive and self.step is None,
            phases=phases,
            instant=self.at_once or ("day" in phases and not automatic and "vote" not in stages),
            words=() if automatic else (self.verb, *self.synonyms),
            choices=self.options or tuple(role for e in self.effects for pool in e["pools"] for role in pool),
        )

    @property
    def instant_at_night(self) -> bool:
        """An ability for day and night that names a step waits for that step at night."""
        return self.at_once or (self.instant and self.step is None)

    @property
    def improves_kills(self) -> bool:
        """Whether it is a passive that only strengthens or hides its holder's kills."""
        return self.standing and self.only("boosts") and all(e["actions"] == ("kill",) for e in self.effects)

    @property
    def acts_after_death(self) -> bool:
        """Whether it acts only once its holder is dead."""
        return self.trigger in ("killed", "died", "lynched") or self.after in ("death", "lynch")

    @property
    def looks_back(self) -> bool:
        """Whether it has a limit that depends on its earlier uses, and that a budget can share."""
        return bool(self.shots or self.cooldown or self.instant or self.new_target or not self.repeat_target)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        written = (self.if_, self.only_on, *(own for e in self.effects for own in (e.if_, e.where, e["ask"])))
        return tuple(part for condition in written if condition for part in condition.walk())

    @property
    def places(self) -> set[Place]:
        if self.standing:
            return {"standing"}
        if self.trigger not in (None, *BY_ACTIONS):
            return {"reaction"}
        by_day: Place = "moment" if self.instant or self.trigger else "count"
        by_night: Place = "moment" if self.instant_at_night else "night"
        return {by_day if when == "day" else "moment" if when == "twilight" else by_night for when in self.phases}

    def only(self, trait: Trait) -> bool:
        """Whether it has effects, and all of them have this trait."""
        return trait in self.traits and all(trait in effect.spec.traits for effect in self.effects)

    def has_effect(self, written: Collection[str]) -> bool:
        """Whether it has one of the effects that a setup's condition names."""
        return not self.does.isdisjoint(written)

    def expanded(self) -> Ability:
        """The same ability, with the whole condition of each effect in its `if`, including what `else` implies."""
        effects, earlier = [], list[Condition]()
        for effect in self.effects:
            own, earlier = own_condition(effect), earlier if effect.else_ else []
            whole = all_of(Condition(none=tuple(earlier)) if earlier else None, own)
            effects.append(effect if whole is effect.if_ else replace(effect, if_=whole))
            earlier += [own] if own else []
        return self if tuple(effects) == self.effects else replace(self, effects=tuple(effects))

    def works_on(self, night: int) -> bool:
        if (self.only_nights and night not in self.only_nights) or (night or 1) < self.from_night:
            return False
        return self.nights == "all" or (night % 2 == 1) == (self.nights == "odd")
