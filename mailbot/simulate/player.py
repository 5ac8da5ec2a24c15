"""A player who pursues the goal on their card, by rules of thumb that name no role."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import combinations
from random import Random

from engine.choices import SOME_TEXT
from engine.orders import Request
from engine.rule import SPARE, Ability, Goal
from engine.setup import Setup
from mailbot.simulate.beliefs import Beliefs, Briefing, OrdersSoFar
from mailbot.simulate.powers import backfires_unless, improves_kill, is_lethal

Ranked = list[tuple[float, Request]]  # the ways to give one order, each with its worth, best first

_GOAL = 3  # what serving the goal is worth, where hurting a rival is worth 1
_SURE = 0.9
_GUESSES = 6  # imagined deals, to judge whether to leave


def _pursued(goal: Goal | None) -> Iterator[Goal]:
    """A goal's parts, less those under `none`, which are to be avoided."""
    if goal:
        yield goal
        for part in (*goal.all, *goal.any, *goal.sum):
            yield from _pursued(part)


class GoalPlayer:
    def __init__(self, setup: Setup, name: str, rng: Random) -> None:
        self.setup, self.rng, self.beliefs = setup, rng, Beliefs(setup, name)
        self.accusers: dict[int, float] = {}
        self.used_sets: set[frozenset[str]] = set()
        self.team_targets: tuple[int | None, ...] = ()  # the targets of this phase's group orders

    def hear(self, news: Briefing) -> None:
        self.news = news
        self.beliefs.hear(news)
        vars(self).pop("harm", None)
        parts = list(_pursued(news.card.goal))
        doomed = (name for part in parts for name in part.dead + part.lynched + part.out + part.outlive)
        self.marked = tuple(name for name in doomed if name != "rivals")  # rivals are counted apart
        self.deeds = [part for part in parts if part.did]
        self.wants_lynch = any("self" in part.lynched for part in parts)

    @cached_property
    def harm(self) -> dict[int, float]:
        return {seat: self._harm(seat) for seat in self.beliefs.others}

    def _harm(self, seat: int) -> float:
        """How much the player wants this seat out of play."""
        beliefs = self.beliefs
        if seat in beliefs.team:
            return -_GOAL
        return _GOAL * beliefs.odds(seat, self.marked) + beliefs.odds(seat, ("rivals",))

    def _lead(self) -> int | None:
        """Someone whom the player has found out, and wants gone."""
        beliefs = self.beliefs
        found = [s for s in beliefs.others if s not in beliefs.team and (s in beliefs.roles or s in beliefs.factions)]
        # A team knows that everyone else is a rival, and would give itself away by acting on that.
        least = _GOAL * _SURE if self.setup.factions[self.news.card.faction].team else _SURE
        return max((seat for seat in found if self.harm[seat] >= least), key=self.harm.__getitem__, default=None)

    def has_a_lead(self) -> bool:
        return self._lead() is not None

    def urgency(self) -> int:
        """The more urgent a player is, the earlier they write. The first of a group to write carries its kill."""
        own = [ability for ability in self.news.usable if not self._is_shared(ability)]
        if self.news.when != "night":
            return 2 if own and self.setup.rules.hammer else self.has_a_lead()  # an order must come before the hammer
        if len(own) == len(self.news.usable):
            return 0
        rules = [self.setup.rule[key] for key in self.setup.rules_of(self.news.card.name)]
        if any(map(improves_kill, rules)) or any(map(self._arms_kill, own)):
            return 2
        return -1 if any(not ability.carries for ability in own) else not own

    def _is_shared(self, ability: Ability) -> bool:
        return any(ability is shared for shared in self.news.card.group_abilities)

    def _arms_kill(self, ability: Ability) -> bool:
        """Whether an order only switches on something that improves the player's kill."""
        return not ability.effects and any(improves_kill(self.setup.rule[key]) for key in ability.with_)

    def wishes(self, standing: OrdersSoFar) -> list[Iterable[Request]]:
        """For each order to be sent, the ways to give it, best first."""
        own = [ability for ability in self.news.usable if not self._is_shared(ability)]
        shared = [a for a in self.news.usable if self._is_shared(a) and a.verb not in standing.team_verbs]
        orders = [self._ranked(ability) for ability in shared]
        chosen = (self.beliefs.seat_of.get(ways[0][1].target or "") for ways in orders if ways)
        self.team_targets = (*standing.team_targets, *chosen)
        ballot: list[Iterable[Request]] = []
        if self.news.when == "day":
            names = [self.beliefs.roster[seat] for seat in self._votes(standing)]
            every = [(a, self._ranked(a, names[0] if names else None)) for a in own]
            orders += [ways for a, ways in every if ways and (ways[0][0] > 0 or not a.instant)]
            ballot.append(Request("vote", name) for name in names)
        elif self.news.when != "night":
            orders += [ways for ability in own if (ways := self._ranked(ability)) and ways[0][0] > 0]
        elif self._should_leave(idle=not own):
            orders.append([(1, Request("leave"))])
        elif own:
            kills = any("attacks" in ability.traits for ability in (*shared, *own))
            useful = [a for a in own if (kills or not self._arms_kill(a)) and (a.carries or not shared)]
            orders += self._best_set([ranked for a in useful if (ranked := self._ranked(a)) and ranked[0][0] > 0])
        return [*ballot, *([request for _, request in ranked] for ranked in orders)]

    def sent(self, requests: list[Request]) -> None:
        abilities = {ability.verb: ability for ability in self.news.usable}
        self.beliefs.sent = [(request, abilities.get(request.word)) for request in requests]

    def _should_leave(self, *, idle: bool) -> bool:
        beliefs, goal = self.beliefs, self.news.card.goal
        if not self.setup.rules.leaving or goal is None:
            return False
        if idle:
            return True
        if beliefs.turned_back == (len(beliefs.fates), len(beliefs.deeds)) or not (beliefs.fates or beliefs.deeds):
            return False
        # A failed try costs a night's action, which matters most to a goal that needs deeds.
        needed = 2 if self.deeds else 1
        for _ in range(_GUESSES):
            needed -= beliefs.would_meet(goal, self.rng)
            if not needed:
                return True
        return False

    def _best_set(self, orders: list[Ranked]) -> tuple[Ranked, ...]:
        role, most = self.news.card.role, self.news.card.max_orders
        sets = combinations(orders, min(len(orders), most or len(orders)))
        for chosen in sorted(sets, key=lambda chosen: -sum(ranked[0][0] for ranked in chosen)):
            verbs = frozenset(ranked[0][1].word for ranked in chosen)
            if role.repeat_set or verbs not in self.used_sets:
                self.used_sets.add(verbs)
                return chosen
        return ()

    def _votes(self, standing: OrdersSoFar) -> list[int]:
        """The seats to vote for, best first."""
        beliefs, lead = self.beliefs, self._lead()
        wagons = {beliefs.seat_of[v.target]: v for v in standing.votes if v.target in beliefs.seat_of}
        for seat, wagon in wagons.items():
            for voter in wagon.names if seat in beliefs.team else ():
                accuser = beliefs.seat_of[voter]
                self.accusers[accuser] = self.accusers.get(accuser, 0) + 1 / wagon.number

        def worth(seat: int) -> float:
            if seat == lead:
                return 1000
            if self.harm[seat] <= 0:  # a teammate, or someone cleared
                return self.harm[seat] - 1
            return self.harm[seat] + self._earns(("vote",), seat) + (wagons[seat].number if seat in wagons else 0)

        seats = sorted(beliefs.others, key=lambda seat: self.rng.random() * 1e-6 - worth(seat))
        return [beliefs.me, *seats] if self.wants_lynch else seats

    def _earns(self, kinds: Collection[str], seat: int, role: str | None = None) -> float:
        """What a deed on this seat would do for the goal. `role` is one that the order has to name rightly."""
        beliefs, worth = self.beliefs, 0.0
        for part in self.deeds:
            if part.did in kinds and not any(c.kind == part.did and c.seat == seat for c in beliefs.deeds):
                who = part.on or ("anyone",)
                if not role or beliefs.fits(role, who):
                    worth += beliefs.options(seat)[role] if role else beliefs.odds(seat, who)
        return _GOAL * worth

    def _worth(self, ability: Ability, seat: int, role: str | None = None) -> float:
        beliefs, traits, harm = self.beliefs, ability.traits, self.harm[seat]
        earned = self._earns(ability.deeds, seat, role)
        if is_lethal(ability):
            if role in beliefs.options(seat):
                return earned + harm * beliefs.options(seat)[role or ""]
            if needed := backfires_unless(ability):
                return earned + beliefs.odds(seat, needed) - 0.5
            # The cost of 0.5 makes a player with nothing to gain hold fire until the target is probably a rival.
            return earned + harm + (self.accusers.get(seat, 0) if harm >= _SURE else 0) - 0.5
        if "investigates" in traits:
            return earned + (0.1 if seat in beliefs.roles or seat in beliefs.factions else 1)
        if "for_foes" in traits:
            return earned + harm + 0.1
        if "for_friends" in traits:
            return earned + 1 / (2 + max(harm, -1))
        return earned + (0 if seat in beliefs.team else 1)

    def _ranked(self, ability: Ability, victim: str | None = None) -> Ranked:
        """`victim` is whom the player votes for, if it is day."""
        beliefs, form, verb = self.beliefs, ability.takes, ability.verb
        names, seats = beliefs.roster, beliefs.others
        if ability.by_hand and not ability.effects:  # nobody is there to resolve it
            return []
        if form == "":
            return [(0.01 if self._arms_kill(ability) else 0.5, Request(verb))]  # never at the cost of the kill
        if form == "number":
            number = self.rng.choice(ability.numbers) if "queues" in ability.traits else max(ability.numbers)
            return [(0.5, Request(verb, number=number))]
        if ability.choices:  # only the judge knows which roles are spare
            options = self.setup.listed_roles if SPARE in ability.choices else ability.choices
            targets: list[str | None] = [names[seat] for seat in seats] if "P" in form else [None]
            requests = [Request(verb, self.rng.choice(targets), role=own) for own in options if targets]
            return self._sorted([(0.5, request) for request in requests])
        if "P" not in form:
            return self._to_roles(ability)
        if "in_play" not in ability.targets:
            return self._sorted([(0.5, Request(verb, names[seat])) for seat in beliefs.fates])
        if "attacks" in ability.traits:
            seats = [seat for seat in seats if seat not in beliefs.team]
        if form == "P as N":
            guesses = [(seat, self._best_guess(ability, seat)) for seat in seats]
            return self._sorted([(self._worth(ability, s, r), Request(verb, names[s], role=r)) for s, r in guesses])
        if "Q" in form:
            foes = sorted(self.rng.sample(seats, len(seats)), key=lambda seat: -self.harm[seat])
            seconds = [victim] if victim else [names[foe] for foe in foes[:2]]
            pairs = [(seat, second) for seat in seats for second in seconds if second != names[seat]]
            return self._sorted([(self._worth(ability, s), Request(verb, names[s], second)) for s, second in pairs])
        if form == "N to P":
            return []
        text = SOME_TEXT if "text" in form else None
        return self._sorted([(self._worth(ability, seat), Request(verb, names[seat], text=text)) for seat in seats])

    def _wanted(self, ability: Ability) -> tuple[str, ...]:
        """The players on whom the goal wants this ability used."""
        kinds = ability.deeds
        return tuple(name for part in self.deeds if part.did in kinds for name in part.on or ("anyone",))

    def _best_guess(self, ability: Ability, seat: int) -> str:
        options, wanted = self.beliefs.options(seat), self._wanted(ability)
        roles = [role for role in options if self.beliefs.fits(role, wanted)] or list(options)
        return self.rng.choices(roles, [options[role] for role in roles])[0]

    def _to_roles(self, ability: Ability) -> Ranked:
        beliefs, text = self.beliefs, SOME_TEXT if "text" in ability.takes else None
        wanted = self._wanted(ability)
        gone = {beliefs.roles.get(seat) for seat in beliefs.fates}
        worths = {r: 0.5 + (_GOAL if beliefs.fits(r, wanted) else 0) for r in self.setup.listed_roles}
        return self._sorted([(0 if r in gone else worths[r], Request(ability.verb, role=r, text=text)) for r in worths])

    def _sorted(self, ranked: Ranked) -> Ranked:
        """Sort the best first, and break ties by lot."""
        lot = self.rng.random
        return sorted(ranked, key=lambda option: lot() * 1e-6 - option[0])
