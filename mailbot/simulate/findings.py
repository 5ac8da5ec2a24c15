"""Turn what a player has seen into evidence about other players' roles."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from engine.chance import Chance
from engine.effects.answers import BLANKS
from engine.events import Event
from engine.night import resolve_night
from engine.orders import Order
from engine.rule import Effect
from engine.setup import Setup
from engine.state import Phase, Seat, State
from mailbot.simulate.deals import Deals, Shares
from mailbot.simulate.powers import kills_tonight, powers_of, shields_target, watches_target

_MISTAKE = 0.02  # the likelihood left to a role that a result rules out, since a frame or a redirect can falsify it
_COINCIDENCE = 0.15  # the chance that a harmless visit, or a shield, falls on the night's victim
_QUIET = 0.05  # the chance of a night without a death for a reason that the player does not know
_USER, _SUBJECT, _BYSTANDER = range(3)  # the seats of a trial


class TrialResult(NamedTuple):
    """An inspection's result, without the names of players."""

    facts: tuple[tuple[str, ...], ...]
    visited: str  # "victim", "someone", or empty if the result names nobody whom the target went to


def is_answer(event: Event) -> bool:
    return event.kind == "answered" or event.kind.startswith("learned_")


def answer_in(events: Iterable[Event], victims: Collection[str]) -> TrialResult:
    facts, visited = [], list[str]()
    for event in filter(is_answer, events):
        if event.kind in ("learned_visits", "learned_aims", "learned_deeds"):
            visited += event.names
        elif event.kind in ("learned_modifiers", "learned_kinds"):
            facts.append((event.kind, *event.names))
        else:
            facts.append((event.kind, event.role, event.faction, event.outcome))
    whom = "victim" if any(name in victims for name in visited) else "someone" if visited else ""
    return TrialResult(tuple(facts), whom)


@lru_cache(maxsize=4096)
def trial(setup: Setup, user: str, key: str, subject: str, doing: str | None) -> TrialResult:
    """Have the engine play a night of three made-up players, so that disguises and modifiers are not coded twice.

    Returns what the role `user` learns with the ability `key` about the role `subject`, which uses the ability `doing`.
    """
    cards = [(name, setup.roles[name]) for name in (user, subject, next(iter(setup.roles)))]
    seats = tuple(Seat(str(i), name, card.faction, kind=card.variant_of or "") for i, (name, card) in enumerate(cards))
    page: dict[int, tuple[Order, ...]] = {_USER: (Order(_USER, setup.rule[key].verb, key, _SUBJECT),)}
    if doing:
        page[_SUBJECT] = (Order(_SUBJECT, setup.rule[doing].verb, doing, _BYSTANDER),)
    _, events = resolve_night(setup, State(Phase("N", 1), seats), page, Chance(0))
    victims = [event.target for event in events if event.kind == "died"]
    return answer_in((event for event in events if _USER in event.seats and event.second), victims)


@dataclass(frozen=True)
class Inference:
    """Evidence about one seat."""

    seat: int
    # For each role that the finder may really have: how much likelier the evidence makes each role of that seat.
    weights: dict[str, Shares]


@dataclass(frozen=True)
class Night:
    """The public facts of a night, which a result has to be read against."""

    victims: tuple[str, ...]
    threats: int  # how many were probably in play


class Evidence:
    """Draws inferences for a player whose card, or whose claim, names this role."""

    def __init__(self, deals: Deals, role: str) -> None:
        self.deals, self.setup, self.role = deals, deals.setup, role

    def of_side(self, seat: int, factions: tuple[str, ...]) -> Inference:
        roles = self.setup.roles
        return self._finding(seat, ("side", factions), lambda _, role: roles[role].faction in factions)

    def of_name(self, seat: int, name: str) -> Inference:
        """The seat was shown as this role or faction."""
        if name in self.setup.factions:
            return self.of_side(seat, (name,))
        alike = self.deals.alike(name)
        if not set(alike) <= set(self.deals.roles):  # an unlisted role, of which only the side can be weighed
            return self.of_side(seat, (self.setup.roles[name].faction,))
        return self._finding(seat, ("role", name), lambda _, role: role in alike)

    def of_action(
        self, key: str, seat: int, results: Sequence[Event], night: Night | None, seat_of: dict[str, int]
    ) -> Iterator[Inference]:
        """What follows from using an ability on a seat. `night` is None if that was by day."""
        rule, answers = self.setup.rule[key], [event for event in results if is_answer(event)]
        victims = night.victims if night else ()
        if watches_target(rule):
            if any(seat_of[name] == seat for name in victims):
                visitors = (name for event in answers if event.kind == "learned_visitors" for name in event.names)
                yield from (self._finding(seat_of[name], ("at victim",), self._visits_victim) for name in visitors)
        elif answers and rule.takes == "P":
            yield self.of_answer(key, seat, answer_in(answers, victims), night)
        elif night and ("blocks" in rule.traits or shields_target(rule)) and not kills_tonight(rule):
            yield from self._of_interference(seat, night, blocks="blocks" in rule.traits, shields=shields_target(rule))

    def of_answer(self, key: str, seat: int, answer: TrialResult, night: Night | None) -> Inference:
        threats, quiet = night.threats if night else 1, not (night and night.victims)

        def likelihood(user: str, role: str) -> float:
            powers, own_key = powers_of(self.setup, role), self._real_key(user, key)
            carries = self._carries(role, threats)
            doings = ((powers.kill, carries), (powers.visit, 1 - carries))
            tried = ((trial(self.setup, user, own_key, role, doing), share) for doing, share in doings if share)
            return sum(share * _agreement(expected, answer, quiet=quiet) for expected, share in tried)

        return self._finding(seat, ("answer", key, answer, threats, quiet), likelihood)

    def _of_interference(self, seat: int, night: Night, *, blocks: bool, shields: bool) -> Iterator[Inference]:
        """After a night without a death, whoever was blocked is more suspect, and whoever was shielded is less so."""

        def likelihood(_: str, role: str) -> float:
            if role in self.deals.threats:
                stopped = self._carries(role, night.threats) if blocks else 0
            else:
                stopped = _COINCIDENCE if shields else 0
            return 1 - stopped if night.victims else stopped + _QUIET * (1 - stopped)

        killers = any(powers_of(self.setup, role).kill for role in self.deals.roles if role in self.deals.threats)
        if killers and (blocks or not night.victims):
            yield self._finding(seat, ("interfered", blocks, shields, night.threats, not night.victims), likelihood)

    def _carries(self, role: str, threats: int) -> float:
        """The chance that a player with this role makes a kill on a given night."""
        powers = powers_of(self.setup, role)
        if not powers.kill:
            return 0
        return 1 / threats if powers.shares_kill else 1 if role in self.deals.threats else _COINCIDENCE

    def _visits_victim(self, _: str, role: str) -> float:
        powers = powers_of(self.setup, role)
        return 1 if powers.kill else _COINCIDENCE if powers.visit else 0

    def _real_key(self, user: str, key: str) -> str:
        """The ability that a role really uses. One that believes it is another role has its own under the same verb."""
        card, verb = self.setup.roles[user], self.setup.rule[key].verb
        return next((own for own in card.abilities if card.believes and self.setup.rule[own].verb == verb), key)

    def _finding(self, seat: int, what: tuple[object, ...], likelihood: Callable[[str, str], float]) -> Inference:
        """`likelihood` takes the finder's real role and the seat's. `what` identifies it in the cache."""
        if (weights := self.deals.weights.get((self.role, what))) is None:
            roles = dict.fromkeys((*self.deals.roles, *self.setup.dealt_roles))
            users = self.deals.alike(self.role)
            raw = {user: {role: max(likelihood(user, role), _MISTAKE) for role in roles} for user in users}
            # Relative to how likely the evidence was beforehand, so that an invented result is as likely as a real one.
            usual = sum(self.deals.average(own) for own in raw.values()) / len(raw)
            weights = {user: {role: chance / usual for role, chance in own.items()} for user, own in raw.items()}
            self.deals.weights[self.role, what] = weights
        return Inference(seat, weights)


def _agreement(expected: TrialResult, seen: TrialResult, *, quiet: bool) -> float:
    """The chance of the answer that was seen, where a trial gave the expected one."""
    if expected.facts != seen.facts:
        return 0
    if (expected.visited, seen.visited) == ("someone", "victim"):
        return _COINCIDENCE
    return expected.visited == seen.visited or (quiet and (expected.visited, seen.visited) == ("victim", "someone"))


def named_in(setup: Setup, text: str, side: str | None) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The players that the text of a `tell` effect names, each with the roles that they may have.

    `side` is the reader's faction, for a text about their allies.
    """
    for pattern, effect, holders in _wordings(setup):
        if found := pattern.fullmatch(text):
            blanks = found.groupdict()
            if "user" in blanks and holders:
                yield blanks["user"], holders
            shown = blanks.get("role") or blanks.get("faction")
            words = {shown} if shown else {side if word == "allies" else word for word in effect.on}
            roles = tuple(name for name, role in setup.roles.items() if not words.isdisjoint((name, role.faction)))
            if "player" in blanks and roles:
                yield blanks["player"], roles
            return


@lru_cache(maxsize=16)
def _wordings(setup: Setup) -> list[tuple[re.Pattern[str], Effect, tuple[str, ...]]]:
    """A pattern for each text that the rules can tell, with its effect and the roles that have that effect."""
    effects = {e["text"]: e for rule in setup.rule.values() for e in rule.effects if "tells" in e.spec.traits}
    texts = {role: {e["text"] for key in setup.ever(role) for e in setup.rule[key].effects} for role in setup.roles}
    return [(_pattern(text), e, tuple(r for r in setup.roles if text in texts[r])) for text, e in effects.items()]


def _pattern(text: str) -> re.Pattern[str]:
    pattern = re.escape(text)
    for blank in BLANKS:
        written = re.escape("{" + blank + "}")
        pattern = pattern.replace(written, f"(?P<{blank}>.+?)", 1).replace(written, ".+?")
    return re.compile(pattern)
