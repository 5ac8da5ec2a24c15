"""The working state of one round of actions: a night, a day's count, a twilight, or one act or reaction."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from engine import groups, limits
from engine.chance import Chance
from engine.conditions import Scene, holds, passing, select
from engine.effects import SPECS, STAGES, Hold
from engine.events import Event
from engine.kits import kits
from engine.night.action import Action
from engine.orders import Order, Page
from engine.rule import BY_ACTIONS, Ban, Effect
from engine.setup import Setup
from engine.state import Change, Deed, State, Use

_UNLIMITED = 1_000_000
_MISSED = ("kill", "replace", "recruit")


class Board:
    def __init__(
        self,
        setup: Setup,
        state: State,
        page: Page,
        chance: Chance,
        *,
        whole: bool = False,
        halted: Mapping[Order, tuple[int, ...]] | None = None,
        voters: Mapping[int, int | None] | None = None,
    ) -> None:
        """A `whole` night also has the actions that need no order. `voters` are in the order of their votes."""
        self.setup, self.state, self.page, self.chance, self.halted = setup, state, page, chance, halted or {}
        self.number, self.wave, self.kits = state.in_cycle.number, 0, kits(setup, state)
        self.holds: dict[tuple[str, int], list[Hold]] = {}
        self.fooling: list[Hold] = []  # the disguises that the inspection in hand has met
        self.bans: dict[int, set[Ban]] = {}
        self.killed: dict[int, list[Action]] = {}
        self.dying: dict[int, Action] = {}  # with no kill
        self.replaced: dict[int, Action] = {}
        self.gone: set[int] = set()  # dead or replaced in an earlier wave
        self.changes: list[Change] = []
        self.bequests: list[tuple[int, Effect]] = []
        self.queue: dict[int, int] = {}
        self.cast = voters or {}
        self.weights: dict[int, int] = {}
        self.extra: dict[int, int] = {}  # votes on a seat that nobody has cast
        self.changers: dict[int, Action] = {}
        self.shown: set[tuple[int, int, str, str]] = set()  # for the post: step, target, verb, wording
        self.told: list[Event] = []
        self.noted: list[Event] = []  # for the host
        self.deeds: list[Deed] = []
        self.uses: list[Use] = []
        self.delayed: list[Use] = []
        self.triggers: list[Action] = []
        self.standing: list[Action] = []
        self.actions: list[Action] = []
        self.by_actor: dict[int, list[Action]] = {}
        self._sight: Effect | None = None  # the inspection whose question is being answered
        self._gather(whole)

    # The actions

    def _gather(self, whole: bool) -> None:
        setup, state = self.setup, self.state
        for seat in sorted(self.page):
            for order in self.page[seat]:
                if order.ability:
                    self._add_ordered(order, order.ability)
        for seat in [seat for seat, kit in enumerate(self.kits) if kit.automatic]:
            for key in self.ready(seat):
                rule = setup.rule[key]
                if state.seats[seat].fate and not (rule.standing and rule.does == {"disguise"}):
                    continue  # of one who is out, only the disguise remains
                waits = rule.trigger in BY_ACTIONS and (whole or self.page)
                if rule.standing or waits or (rule.passive and whole):
                    self._add_automatic(seat, key)
        for due in state.delayed if whole else ():
            if due.night == self.number and due.target is not None and state.seats[due.target].in_play:
                self.actions.append(self.action(due.seat, due.ability, due.target))
                self.actions[-1].overdue = True
        self._rank()
        for action in self.actions:
            if action.order and action.carried:
                self.by_actor.setdefault(action.actor, []).append(action)
        if self.standing:
            self.standing = [a for a in self.standing if not a.ability.if_ or holds(self.scene(a), a.ability.if_)]
            self.apply(self.standing, "interfere")
            self.apply(self.standing, "mark")

    def _add_ordered(self, order: Order, key: str) -> None:
        ability, parts = self.setup.rule[key], ("", *self.kits[order.seat].parts)
        others = [other for other in ability.with_ if self.setup.rule[other].role in parts]
        for own in (key, *(k for k in others if not limits.obstacle(self.setup, self.state, order.seat, k))):
            if self.setup.rule[own].automatic:
                self._add_automatic(order.seat, own)
                continue
            actor = order.second if ability.carrier and order.second is not None else order.seat
            action = self.action(actor, own, order.target, order)
            if not ability.carrier:
                action.second, action.carried = order.second, not order.group
            self.actions.append(action)
            if self.setup.rules.limits_count == "sent":
                self.spend(action)
            if "kill" in action.ability.does:
                self.credit(action, "attack", order.target)

    def _add_automatic(self, seat: int, key: str) -> None:
        action = self.action(seat, key, None)
        rule = action.ability
        (self.standing if rule.standing else self.triggers if rule.trigger == "killed" else self.actions).append(action)

    def ready(self, seat: int) -> list[str]:
        """The rules of a seat's that need no order, and that no limit keeps from working now."""
        setup, state, when = self.setup, self.state, self.state.phase.when
        held = limits.held(setup, state, seat)
        return [
            key
            for key in self.kits[seat].automatic
            if key in held and when in setup.rule[key].phases and not limits.obstacle(setup, state, seat, key)
        ]

    def action(self, actor: int, key: str, target: int | None, order: Order | None = None) -> Action:
        setup, group = self.setup, bool(order and order.group)
        ability, part = setup.rule[key], "" if group else self.kits[actor].part_of.get(key, "")
        if (labels := setup.memo.get(("labels", key, part, group))) is None:
            kind = ability.action_kind
            labels = frozenset((kind, ability.verb, part or ability.role, f"group {kind}" if group else kind))
            setup.memo["labels", key, part, group] = labels
        return Action(actor, key, ability, setup.step_of[key], labels, target, ability.beats, order=order)

    def _rank(self) -> None:
        """Put the actions in an order that owes nothing to the mails' order, nor to the roster's.

        It decides such things as which of two guards takes a kill, so equals draw lots.
        """
        actions, seats = self.actions, self.state.seats
        if len(actions) < 2:
            return
        if self.state.phase.is_day:
            actions.sort(key=lambda a: self.chance.number(f"day/{self.number}/{seats[a.actor].player}"))
        else:
            equals, lot = len({action.key for action in actions}) < len(actions), f"night/{self.number}/"
            actions.sort(key=lambda a: (a.step, a.key, equals and self.chance.number(lot + seats[a.actor].player)))
        for rank, action in enumerate(actions):
            action.rank = rank

    # Whether they happen

    def stopper(self, action: Action, seat: int) -> Hold | None:
        return next((hold for hold in self.lying("stop", seat) if action.yields_to(hold.effect)), None)

    def is_free(self, action: Action) -> bool:
        """Whether nothing has stopped an action so far. If something has, that becomes its outcome."""
        if action.order is None:
            return True
        if not action.carried:
            action.by = self.halted.get(action.order) or self.group_stopped(action)
            action.outcome = "stopped" if action.by else ""
        elif ("stop", action.actor) in self.holds and (hold := self.stopper(action, action.actor)):
            action.outcome, action.by = "stopped", (hold.action.actor,)
        elif action.actor in self.gone:
            action.outcome = "actor_gone"
        elif self.state.bans and self.state.banned(action.actor, "actions"):  # a carrier, whose team may not know
            action.outcome = "unmet"
        return not action.outcome

    def may_act(self, action: Action) -> bool:
        """The same, once its target is settled, on which its own condition may hang."""
        if not self.is_free(action):
            return False
        test = action.ability.if_
        if test and not action.overdue and "block" not in action.beats and not holds(self.scene(action), test):
            action.outcome = "unmet"
        return not action.outcome

    def group_stopped(self, action: Action) -> tuple[int, ...]:
        """The seats that between them stopped every member of the actor's group, if they did."""
        if ("stop", action.actor) not in self.holds:
            return ()
        stops = [
            self.stopper(action, seat) for seat in groups.sharers(self.setup, self.state, action.actor, action.key)
        ]
        return tuple(sorted({hold.action.actor for hold in stops if hold})) if all(stops) else ()

    def carry_out(self, action: Action) -> None:
        action.acted, action.outcome, action.wave = True, "done", self.wave
        if action.ability.passive and not action.overdue and action.ability.does.isdisjoint(("protect", "guard")):
            if not self.shots_of(action):
                action.failed, action.outcome = True, "unmet"
                return
            self.spend(action)  # a protection is spent only by a kill that it stops
        if action.order:
            if self.setup.rules.limits_count == "carried_out":
                self.spend(action)
            if any(bequest.ability == action.key for bequest in self.state.seats[action.actor].inherited):
                self.credit(action, "use_inherited", action.target)
        for seat in action.visits if self.holds and (action.order or action.ability.trigger in BY_ACTIONS) else ():
            for hold in self.lying("fail", seat) if not action.overdue else ():
                if not action.failed and hold.action is not action and action.yields_to(hold.effect):
                    action.failed, action.outcome, action.by = True, "failed", (hold.action.actor,)
                    self.wear(hold)
                    self.announce(hold.action, hold.effect, seat)

    # What they do

    def apply(self, actions: Iterable[Action], stage: str) -> None:
        wanted = STAGES[stage]
        for action in actions:
            if wanted.isdisjoint(action.ability.does):
                continue
            for effect in action.ability.effects:
                if effect.do not in wanted or (action.overdue and not effect.after):
                    continue
                if action.overdue or self.applies(action, effect):
                    for seat in self.falls_on(action, effect) if effect.on and not action.overdue else (action.aim,):
                        SPECS[effect.do].apply(self, action, effect, seat)
                elif effect.do in _MISSED and not action.failed and not action.ability.has_other_ways:
                    action.outcome = "missed"

    def applies(self, action: Action, effect: Effect) -> bool:
        if effect.upon == "success":
            if action.failed:
                return False
        elif not (action.visits if effect.upon == "visit" else action.failed or action.outcome == "protected"):
            return False
        return effect.if_ is None or holds(self.scene(action), effect.if_)

    def falls_on(self, action: Action, effect: Effect) -> list[int]:
        scene = self.scene(action)
        seats = self.in_order(action, effect.on, select(scene, effect.on, effect.but))
        seats = passing(scene, effect.where, seats) if effect.where else seats
        if action.order:  # nothing reaches one who is away, even if it was not aimed at them
            away = [seat for seat in seats if any(hold.effect.absolute for hold in self.lying("fail", seat))]
            seats = [seat for seat in seats if seat not in away or seat == action.actor or seat in action.visits]
        if effect.pick == "lot":
            # It passes over those for whom the same change is in store already, while there are others.
            taken = [c.seat for c in self.changes if c.do == effect.do and (c.do != "give" or c.name == effect.status)]
            draw = f"pick/{action.key}/{action.ability.effects.index(effect)}/{self.state.name(action.actor)}"
            seats.sort(key=lambda seat: (seat in taken, self.lot(draw, seat)))
        if effect.pick:
            seats = seats[-effect.count :] if effect.pick == "last" else seats[: effect.count]
            action.picked += tuple(seats)
        return seats

    def in_order(self, action: Action, words: tuple[str, ...], seats: list[int]) -> list[int]:
        """Word by word: voters as they voted, the holders of a status as they got it, and equals by lot."""
        if len(seats) < 2 or "voters" in words:
            return seats

        def place(seat: int) -> tuple[int, int, int]:
            word = next((n for n, word in enumerate(words) if word in self.kits[seat].names), 0)
            since = [mark.since for mark in self.state.seats[seat].marks if mark.name == words[word]]
            return word, min(since, default=0), self.lot(action.key, seat)

        return sorted(seats, key=place)

    def lay(self, action: Action, effect: Effect, seat: int) -> None:
        left = min(effect.absorbs or (1 if effect.do == "guard" else _UNLIMITED), self.shots_of(action))
        self.holds.setdefault((effect.do, seat), []).append(Hold(action, effect, left))

    def lying(self, do: str, seat: int) -> Sequence[Hold]:
        found = self.holds.get((do, seat))
        return [hold for hold in found if hold.left and self.shots_of(hold.action)] if found else ()

    def shots_of(self, action: Action) -> int:
        """How often a passive can still matter."""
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

    def wear(self, hold: Hold) -> None:
        hold.left -= 1
        if hold.action.ability.standing or (hold.action.ability.passive and hold.effect.do in ("protect", "guard")):
            self.spend(hold.action)

    def wear_disguises(self, option: str) -> None:
        while self.fooling:
            if (hold := self.fooling.pop()).action.ability.standing and getattr(hold.effect, option):
                self.wear(hold)

    def spend(self, action: Action) -> None:
        if action.key in self.setup.counted_uses:
            self.uses.append(Use(action.actor, action.key, self.number, action.target, self.state.turn))

    def credit(self, action: Action, kind: str, target: int | None) -> None:
        if kind in self.setup.counted_deeds:
            self.deeds.append(Deed(action.actor, kind, target))

    def announce(self, action: Action, effect: Effect, target: int = -1) -> None:
        if effect.announce:
            self.shown.add((action.step, target, effect.do, effect.announce))

    def next_answer(self, action: Action) -> int:
        """Its place: by the order of the actor's abilities, and then of the action's own answers."""
        keys = [key for own in self.kits[action.actor].own for key in (own, *self.setup.rule[own].with_)]
        action.answers += 1
        return 100 * (keys.index(action.key) if action.key in keys else len(keys)) + action.answers

    # What a condition can see

    def scene(self, action: Action, subject: int | None = None, sight: Effect | None = None) -> Scene:
        self._sight = sight
        return Scene(self.setup, self.state, action.actor, action.aim if subject is None else subject, self, action)

    def lot(self, purpose: str, seat: int) -> int:
        return self.chance.number(f"{purpose}/{self.state.turn}/{self.state.name(seat)}")

    def percent(self, action: Action, subject: int) -> int:
        return self.lot(f"chance/{action.key}/{self.state.name(action.actor)}", subject) % 100

    def is_dying(self, seat: int) -> bool:
        return seat in self.killed or seat in self.dying

    def aims(self, seat: int) -> list[int]:
        """The players at whom a seat's own orders were aimed, as sent, whatever became of them."""
        return sorted({o.target for o in self.page.get(seat, ()) if not o.group and o.target is not None})

    def seen(self, viewer: Action, sight: Effect | None, *, by: int = -1, on: int = -1) -> list[Action]:
        """What was carried out by a seat, or on one, where another action could see it."""
        actions = self.by_actor.get(by, ()) if on < 0 else [a for own in self.by_actor.values() for a in own]
        return [
            action
            for action in actions
            if action.acted and not action.hidden and (action.order is not viewer.order or not viewer.order)
            if (on < 0 or on in action.visits) and (sight is None or sight.meets(action.labels))
        ]

    def meant(self, action: Action, word: str, subject: int) -> list[int]:
        """Whom one of the words means that need an action."""
        state = self.state
        match word:
            case "target":
                return [action.aim]
            case "targets":
                return list(action.visits)
            case "second":
                return [] if action.second is None else [action.second]
            case "named":
                named = action.role or ""
                return [i for i, seat in enumerate(state.seats) if seat.holds(named) or named in self.kits[i].parts]
            case "linked":
                status = self.kits[action.actor].carried_by.get(action.key)
                return [m.linked for m in state.seats[action.actor].marks if m.name == status and m.linked is not None]
            case "picked":
                return list(action.picked)
            case "voters":
                return [voter for voter, target in self.cast.items() if target == subject]
            case "visitors":
                return [seen.actor for seen in self.seen(action, self._sight, on=subject)]
            case "visited":
                return [seat for seen in self.seen(action, self._sight, by=subject) for seat in seen.visits]
            case "aimed":
                return self.aims(subject)
            case "killed":
                return list(self.killed)
        return [seat for seat in state.in_play if not self.is_dying(seat)]
