"""The working state of one round of actions: a night, a day's count, a twilight, or one act or reaction."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from engine import counters, limits
from engine.chance import Chance
from engine.conditions import Scene, holds
from engine.events import Event
from engine.kits import kits
from engine.orders import Ballots, Order, Page
from engine.rule import Ability, Ban, Condition, Effect
from engine.setup import Setup
from engine.state import Change, Deed, State, Use

E = TypeVar("E", bound=Effect)
_UNLIMITED = 1_000_000


@dataclass(slots=True, eq=False)
class Action:
    actor: int
    key: str
    ability: Ability
    step: int
    labels: frozenset[str]  # the words that an effect's `actions` and `spares` can match
    target: int | None
    beats: tuple[str, ...]
    second: int | None = None
    order: Order | None = None  # None for an action that needs no order: a passive, a trigger or a delayed kill
    carried: bool = True  # False for a group action that no one member carries
    overdue: bool = False  # this is a delayed kill that lands tonight
    pierces: tuple[str, ...] = ()
    hidden: bool = False
    acted: bool = False
    failed: bool = False  # the action still visits its target, but has no effect
    rank: int = 0
    wave: int = 0
    answers: int = 0  # how many results it has given so far
    picked: tuple[int, ...] = ()
    outcome: str = ""
    by: tuple[int, ...] = ()  # the seats that caused the outcome
    moved_by: Action | None = None

    @property
    def role(self) -> str | None:
        return self.order.role if self.order else None

    @property
    def verb(self) -> str:
        return self.order.verb if self.order else self.ability.verb

    @property
    def waits(self) -> bool:
        """Whether this is a trigger, which acts only if it is set off."""
        return self.ability.trigger is not None and not self.overdue

    @property
    def aim(self) -> int:
        """The seat that the effects fall on: the actor, for an ability that takes no player."""
        return self.actor if self.target is None else self.target

    @property
    def visits(self) -> tuple[int, ...]:
        both = self.ability.takes == "P and Q" and self.second is not None
        return () if self.target is None else (self.target, self.second or 0) if both else (self.target,)

    @property
    def succeeded(self) -> bool:
        """Whether nothing hindered it. A protection has succeeded only if it has stopped a kill."""
        protects = self.ability.action_kind == "protect" and "defends" in self.ability.traits
        wanted = ("worked",) if protects else ("done", "worked", "read")
        return self.acted and not self.failed and self.outcome in wanted

    @property
    def was_moved(self) -> bool:
        sent = self.order
        retargeted = sent is not None and "retargets" in self.ability.traits and self.second != sent.second
        return retargeted or (sent is not None and self.target != sent.target)

    def named(self, state: State) -> str:
        """The player or role that the order named as it was sent, or "" if it named two players."""
        if self.order is None or "Q" in self.ability.takes:
            return ""
        return state.name(self.order.target) or self.order.role or ""


@dataclass(slots=True, eq=False)
class Hold(Generic[E]):
    """An effect that stays on a seat for the rest of the round, until something meets it."""

    action: Action
    effect: E
    left: int  # how many more times it can work


class Board:
    """Effects write on the board. `engine.night.actions.open_board` makes one, with the round's actions on it."""

    def __init__(self, setup: Setup, state: State, page: Page, chance: Chance) -> None:
        self.setup, self.state, self.page, self.chance = setup, state, page, chance
        self.number, self.wave, self.kits = state.in_cycle.number, 0, kits(setup, state)
        self.halted: Mapping[Order, tuple[int, ...]] = {}  # group orders that will be stopped, and by which seats
        self.holds: dict[tuple[type[Effect], int], list[Hold[Any]]] = {}
        self.bans: dict[int, set[Ban]] = {}
        self.killed: dict[int, list[Action]] = {}
        self.dying: dict[int, Action] = {}  # deaths that are not kills
        self.replaced: dict[int, Action] = {}
        self.gone: set[int] = set()  # the seats that died or were replaced in an earlier wave
        self.changes: list[Change] = []
        self.bequests: list[tuple[int, Effect]] = []
        self.queue: dict[int, int] = {}
        self.cast: Ballots = {}  # a day's votes, in the order in which they were cast
        self.weights: dict[int, int] = {}
        self.extra: dict[int, int] = {}  # votes that effects have added to a seat
        self.changers: dict[int, Action] = {}
        self.shown: set[tuple[int, int, str, str]] = set()  # announcements: step, target, effect and wording
        self.told: list[Event] = []
        self.noted: list[Event] = []  # events for the host
        self.deeds: list[Deed] = []
        self.uses: list[Use] = []
        self.delayed: list[Use] = []
        self.counts = state.counts
        self.settled = -1  # the last wave whose kills have landed
        self.spared: list[int] = []  # the seats that had the votes to be lynched, and are not
        self.triggers: list[Action] = []
        self.standing: list[Action] = []
        self.actions: list[Action] = []
        self.by_actor: dict[int, list[Action]] = {}

    def ready(self, seat: int) -> list[str]:
        """A seat's rules that need no order, and that no limit keeps from working now."""
        setup, state, when = self.setup, self.state, self.state.phase.when
        held = limits.held(setup, state, seat)
        keys = [key for key in self.kits[seat].automatic if key in held and when in setup.rule[key].phases]
        return [key for key in keys if not limits.obstacle(setup, state, seat, key)]

    def action(self, actor: int, key: str, target: int | None, order: Order | None = None) -> Action:
        setup, group = self.setup, bool(order and order.group)
        ability, part = setup.rule[key], "" if group else self.kits[actor].part_of.get(key, "")
        kind, step = ability.action_kind, setup.steps.index(ability.step) if ability.step else 0
        labels = frozenset((kind, ability.verb, part or ability.role, f"group {kind}" if group else kind))
        return Action(actor, key, ability, step, labels, target, ability.beats, order=order)

    def applies(self, action: Action, effect: Effect) -> bool:
        if effect.upon == "success":
            if action.failed:
                return False
        elif not (action.visits if effect.upon == "visit" else action.failed or action.outcome == "protected"):
            return False
        return effect.if_ is None or holds(self.scene(action), effect.if_)

    def in_order(self, action: Action, words: tuple[str, ...], seats: list[int]) -> list[int]:
        """Sort seats by the selector that means them. Voters go as they voted, a status by its age, and ties by lot."""
        if len(seats) < 2 or "voters" in words:
            return seats

        def place(seat: int) -> tuple[int, int, int]:
            word = next((n for n, word in enumerate(words) if word in self.kits[seat].names), 0)
            since = [mark.since for mark in self.state.seats[seat].marks if mark.name == words[word]]
            return word, min(since, default=0), self.lot(action.key, seat)

        return sorted(seats, key=place)

    def lay(self, action: Action, effect: Effect, seat: int, times: int | None = None) -> None:
        """Leave an effect on a seat. It can work so many `times`, or without limit."""
        left = min(times or _UNLIMITED, self.shots_of(action))
        self.holds.setdefault((type(effect), seat), []).append(Hold(action, effect, left))

    def lying(self, kind: type[E], seat: int) -> Sequence[Hold[E]]:
        """The effects of one kind that are on a seat and are not used up."""
        found = self.holds.get((kind, seat))
        return [hold for hold in found if hold.left and self.shots_of(hold.action)] if found else ()

    def shots_of(self, action: Action) -> int:
        """How many more times an action's effect can work. Only a passive with shots has a limit."""
        left = self.shots_left(action.actor, action.key) if action.ability.passive else None
        return _UNLIMITED if left is None else left

    def shots_left(self, seat: int, key: str) -> int | None:
        """The shots left to a rule that needs no order. This round's other uses of a shared budget come first."""
        taken = []
        if self.setup.rule[key].budget and self.state.edition > 1:
            ordered = [order for orders in self.page.values() for order in orders if order.ability]
            taken = [Use(order.seat, order.ability or "", self.number, order.target) for order in ordered]
            taken += [use for use in self.uses if use.ability != key and self.setup.rule[use.ability].automatic]
        return limits.shots_left(self.setup, self.state, seat, key, taken)

    def wear(self, hold: Hold[Any]) -> None:
        hold.left -= 1
        if hold.action.ability.standing or (hold.action.ability.passive and "defends" in hold.effect.spec.traits):
            self.spend(hold.action)

    def spend(self, action: Action) -> None:
        if action.key in self.setup.counted_uses:
            self.uses.append(Use(action.actor, action.key, self.number, action.target, self.state.turn))

    def successes(self) -> list[Use]:
        """The actions that a condition asks about, and that are known by now to have succeeded."""
        counted = [a for a in self.actions if a.key in self.setup.counted_successes and a.wave <= self.settled]
        return [Use(a.actor, a.key, self.number, a.target, self.state.turn) for a in counted if a.succeeded]

    def credit(self, action: Action, kind: str, target: int | None) -> None:
        if kind in self.setup.counted_deeds:
            self.deeds.append(Deed(action.actor, kind, target))

    def announce(self, action: Action, effect: Effect, target: int = -1) -> None:
        if wording := effect["announce"]:
            self.shown.add((action.step, target, effect.do, wording))

    def next_answer(self, action: Action) -> int:
        """The sort number of an action's next result: by the order of the actor's abilities, then of its results."""
        keys = [key for own in self.kits[action.actor].own for key in (own, *self.setup.rule[own].with_)]
        action.answers += 1
        return 100 * (keys.index(action.key) if action.key in keys else len(keys)) + action.answers

    def scene(self, action: Action, subject: int | None = None, sight: Effect | None = None) -> Scene:
        subject = action.aim if subject is None else subject
        return ActionScene(self.setup, self.state, action.actor, subject, self, action, sight)

    def lot(self, purpose: str, seat: int) -> int:
        return self.chance.number(f"{purpose}/{self.state.turn}/{self.state.name(seat)}")

    def is_dying(self, seat: int) -> bool:
        return seat in self.killed or seat in self.dying

    def aims(self, seat: int) -> list[int]:
        """The seats that a seat's own orders were aimed at as they were sent, whatever became of those orders."""
        return sorted({o.target for o in self.page.get(seat, ()) if not o.group and o.target is not None})

    def seen(self, viewer: Action, sight: Effect | None, *, by: int = -1, on: int = -1) -> list[Action]:
        """The actions that the viewer can see, of those that were carried out `by` one seat or `on` one."""
        actions = self.by_actor.get(by, ()) if on < 0 else [a for own in self.by_actor.values() for a in own]
        visible = [a for a in actions if a.acted and not a.hidden and (a.order is not viewer.order or not viewer.order)]
        return [a for a in visible if (on < 0 or on in a.visits) and (sight is None or sight.meets(a.labels))]


@dataclass(slots=True)
class ActionScene(Scene):
    """The point of view of one action, from which a condition can also see what happens in the round."""

    board: Board
    action: Action
    sight: Effect | None  # the inspection whose question is being answered, which may see only some actions

    def answers_to(self, seat: int, names: frozenset[str]) -> bool:
        return not names.isdisjoint(self.board.kits[seat].names)

    def action_passes(self, condition: Condition) -> bool:
        if not condition.chance:
            return self.action.role in condition.chose
        draw = self.board.lot(f"chance/{self.action.key}/{self.state.name(self.own)}", self.subject)
        return draw % 100 < condition.chance

    def deeds(self) -> Sequence[Deed]:
        return (*self.state.deeds, *self.board.deeds)

    def uses(self, *, successful: bool) -> Sequence[Use]:
        if successful:
            return (*self.state.successes, *self.board.successes())
        return (*self.state.uses, *self.board.uses)

    def counts(self) -> counters.Counts:
        return self.board.counts

    def meant(self, word: str) -> Iterable[int]:
        state, board, action, subject = self.state, self.board, self.action, self.subject
        match word:
            case "target":
                return [action.aim]
            case "targets":
                return list(action.visits)
            case "second":
                return [] if action.second is None else [action.second]
            case "named":
                named = action.role or ""
                return [i for i, s in enumerate(state.seats) if s.holds(named) or named in board.kits[i].parts]
            case "linked":
                status = board.kits[action.actor].carried_by.get(action.key)
                return [m.linked for m in state.seats[action.actor].marks if m.name == status and m.linked is not None]
            case "picked":
                return list(action.picked)
            case "voters":
                return [voter for voter, target in board.cast.items() if target == subject]
            case "visitors":
                return [seen.actor for seen in board.seen(action, self.sight, on=subject)]
            case "visited":
                return [seat for seen in board.seen(action, self.sight, by=subject) for seat in seen.visits]
            case "aimed":
                return board.aims(subject)
            case "killed":
                return list(board.killed)
        return [seat for seat in state.in_play if not board.is_dying(seat)]
