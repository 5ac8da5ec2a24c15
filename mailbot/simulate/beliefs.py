"""What a simulated player is told, and what they conclude from it about roles and deeds. A disguise fools them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import Literal

from engine.events import Event
from engine.goals import met
from engine.orders import Request
from engine.rule import EFFECTS, Ability, Goal, When
from engine.setup import Setup
from engine.state import Deed, Phase, Seat, State
from mailbot.model.views import Card

# What is known of a seat: its role, its faction and the roles ruled out. Seats with equal clues have equal odds.
Clues = tuple[str | None, str | None, tuple[str, ...]]
_UNANSWERED = ("move", "message", "unread_message", "stop", "recruit")  # the player is never told if these worked
_FATES: dict[str, Literal["killed", "lynched", "left"]] = {"died": "killed", "lynched": "lynched", "left": "left"}
_INFORMATIVE = frozenset((*_FATES, "revealed", "guessed", "learned_role", "learned_faction"))


@dataclass(frozen=True)
class Briefing:
    """What a player is told as a phase opens. It holds nothing that a real player's messages would not."""

    card: Card
    events: tuple[Event, ...]  # the public ones and the reader's own
    roster: tuple[str, ...]  # every seat's player, in play or not
    usable: tuple[Ability, ...]  # the abilities on the card that can be ordered in this phase
    when: When
    keys: dict[str, str]  # for each verb on the card, its ability's key in the rules


@dataclass(frozen=True)
class OrdersSoFar:
    """What others have ordered so far in the phase, as far as the reader is shown it."""

    votes: tuple[Event, ...]  # the public count, most first
    team_verbs: tuple[str, ...]  # the verbs of the orders that the reader's groups have given
    team_targets: tuple[int, ...]  # the targets of those orders


def update_seats(seat_of: dict[str, int], roster: Sequence[str], events: Sequence[Event]) -> None:
    """Note the seat of each player, including those whom the events have replaced."""
    seat_of.update({player: seat for seat, player in enumerate(roster)})
    for event in reversed(events):
        if event.kind == "replaced":
            seat_of[event.target] = seat_of[event.second]


@lru_cache(maxsize=16)
def _shares(setup: Setup) -> dict[tuple[str, int], float]:
    """For each role and number, the share of all games that have exactly that many of the role."""
    shares: dict[tuple[str, int], float] = {}
    deals = (dict.fromkeys(setup.listed_roles, 1),) if setup.is_closed else setup.deals
    odds = setup.odds if setup.odds and not setup.is_closed else [1] * len(deals)
    for deal, weight in zip(deals, odds, strict=True):
        for held in deal.items():
            shares[held] = shares.get(held, 0) + weight / sum(odds)
    return shares


@dataclass(frozen=True)
class OwnDeed:
    """A deed that the player thinks is theirs."""

    kind: str
    seat: int | None = None
    role: str | None = None  # a message's addressee


class Beliefs:
    def __init__(self, setup: Setup, name: str) -> None:
        self.setup, self.name = setup, name
        self.seat_of: dict[str, int] = {}  # former players too
        self.roles: dict[int, str] = {}
        self.factions: dict[int, str] = {}
        self.is_not: dict[int, tuple[str, ...]] = {}
        self.fates: dict[int, Literal["killed", "lynched", "left"]] = {}
        self.deeds: list[OwnDeed] = []
        self.sent: list[tuple[Request, Ability | None]] = []
        self.turned_back: tuple[int, int] | None = None  # the numbers of fates and deeds when leaving last failed
        self._options: dict[Clues, dict[str, float]] = {}
        self._odds: dict[tuple[Clues, tuple[str, ...]], float] = {}

    def hear(self, news: Briefing) -> None:
        self.roster, self.card = news.roster, news.card
        update_seats(self.seat_of, news.roster, news.events)
        self.me = self.seat_of[self.name]
        for event in news.events:
            self._learn(event)
        for request, ability in self.sent:
            self._credit(request, ability, news.events)
        mates = {self.seat_of[mate.player]: mate.role for mate in news.card.teammates}
        self.team = {self.me, *mates}
        self.roles |= mates
        self.roles[self.me], self.factions[self.me] = news.card.name, news.card.faction
        if self.setup.rules.leaving and any(event.kind == "cannot_leave" for event in news.events):
            self.deeds = [c for c in self.deeds if c.kind not in _UNANSWERED and c.seat in (None, *self.roles)]
            self.turned_back = len(self.fates), len(self.deeds)
        self.others = [seat for seat in range(len(news.roster)) if seat != self.me and seat not in self.fates]
        self.sent, self._options, self._odds = [], {}, {}
        vars(self).pop("_pool", None)

    def _clues(self, seat: int) -> Clues:
        return self.roles.get(seat), self.factions.get(seat), self.is_not.get(seat, ())

    def _learn(self, event: Event) -> None:
        if event.kind not in _INFORMATIVE:
            return
        # A result does not name its target, so that is taken from the order.
        aimed = (request.target for request, _ in self.sent if request.word == event.verb)
        seat = self.seat_of.get(event.player if event.kind == "revealed" else event.target or next(aimed, "") or "")
        if seat is None:
            return
        if event.kind in _FATES:
            self.fates[seat] = _FATES[event.kind]
        if event.kind == "guessed" and event.outcome == "wrong":
            self.is_not[seat] = (*self.is_not.get(seat, ()), event.role)
        elif event.role in self.setup.roles:
            self.roles[seat] = event.role
        if event.faction:
            self.factions[seat] = event.faction

    def _credit(self, request: Request, ability: Ability | None, events: tuple[Event, ...]) -> None:
        seat = self.seat_of.get(request.target or "")
        if ability is None:
            self.deeds += [OwnDeed("vote", seat)] if request.word == "vote" else []
            return
        about = [event for event in events if event.target == request.target]
        results = [event for event in events if event.audience == "seats" and event.verb == request.word]
        shown = {
            "kill": any(event.kind == "died" for event in about),
            "replace": any(event.kind == "replaced" for event in about),
            "save": any(event.kind == "shown" and "save" in EFFECTS[event.verb].spec.deeds for event in about),
            "foil": any(event.kind == "shown" and "foil" in EFFECTS[event.verb].spec.deeds for event in events),
            "inspect": any(event.kind.startswith("learned") for event in results),
            "guess": any(event.outcome == "right" for event in results),
        }
        addressee = request.role if seat is None else None
        self.deeds += [OwnDeed(kind, seat, addressee) for kind in sorted(ability.deeds) if shown.get(kind, True)]
        if "attacks" in ability.traits and seat is not None and request.role and not shown["kill"]:
            self.is_not[seat] = (*self.is_not.get(seat, ()), request.role)
        inheritable = (self.setup.abilities[key] for keys in self.card.role.inherits.values() for key in keys)
        if ability in inheritable:
            self.deeds.append(OwnDeed("use_inherited"))

    @cached_property
    def _pool(self) -> dict[str, float]:
        """How many of each role are still to be found, on average over the deals."""
        found, pool = Counter(self.roles.values()), dict[str, float]()
        for (role, copies), share in _shares(self.setup).items():
            # In a closed game, finding one holder of a role does not make another less likely.
            if (left := copies if self.setup.is_closed else copies - found[role]) > 0:
                pool[role] = pool.get(role, 0) + left * share
        return pool

    def options(self, seat: int) -> dict[str, float]:
        """The roles that a seat may have, with the chance of each."""
        if seat in self.roles:
            return {self.roles[seat]: 1}
        _, faction, ruled_out = clues = self._clues(seat)
        if clues not in self._options:
            own = self.card.faction
            met_all = own if self.setup.factions[own].team else None
            sides = {role: self.setup.roles[role].faction for role in self._pool if role not in ruled_out}
            fits = {r: self._pool[r] for r, side in sides.items() if side != met_all and faction in (None, side)}
            fits = fits or dict.fromkeys(self.setup.listed_roles, 1)  # a disguise has ruled out every role
            total = sum(fits.values())
            self._options[clues] = {role: copies / total for role, copies in fits.items()}
        return self._options[clues]

    def fits(self, role: str, who: tuple[str, ...]) -> bool:
        """Whether another player with this role is among those that a goal names."""
        card = self.setup.roles[role]
        rival = card.faction != self.card.faction and card.faction in self.setup.hostile
        names = (role, card.faction, card.variant_of, *card.tags, "anyone", "others", "rivals" if rival else "")
        return any(name in names for name in who)

    def odds(self, seat: int, who: tuple[str, ...]) -> float:
        if (key := (self._clues(seat), who)) not in self._odds:
            self._odds[key] = sum(chance for role, chance in self.options(seat).items() if self.fits(role, who))
        return self._odds[key]

    def would_meet(self, goal: Goal, rng: Random) -> bool:
        """Imagine one deal that fits what is known, and ask the engine whether the goal is met in it."""
        roles, spare = dict(self.roles), dict(self._pool)
        for seat in rng.sample(range(len(self.roster)), len(self.roster)):
            if seat not in roles:
                options = list(self.options(seat))
                roles[seat] = role = rng.choices(options, [max(spare.get(r, 0), 0.001) for r in options])[0]
                spare[role] = spare.get(role, 0) - 1
        cards, holder = self.setup.roles, {role: seat for seat, role in roles.items()}
        seats = tuple(
            Seat(player, roles[i], cards[roles[i]].faction, self.fates.get(i), kind=cards[roles[i]].variant_of or "")
            for i, player in enumerate(self.roster)
        )
        deeds = tuple(Deed(self.me, own.kind, holder.get(own.role) if own.role else own.seat) for own in self.deeds)
        return met(self.setup, State(Phase("N", 1), seats, deeds=deeds), self.me, goal)
