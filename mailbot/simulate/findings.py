"""Turn what a player has seen into evidence about other players' roles."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engine.effects.answers import BLANKS
from engine.events import Event
from engine.rule import Effect
from engine.setup import Setup
from mailbot.simulate.deals import Deals, Shares
from mailbot.simulate.powers import kills_tonight, powers_of, shields_target, watches_target
from mailbot.simulate.trials import Answer, answer_in, is_answer, trial

_MISTAKE = 0.02  # the likelihood left to a role that a result rules out, since a frame or a redirect can falsify it
_COINCIDENCE = 0.15  # the chance that a harmless visit, or a shield, falls on the night's victim
_QUIET = 0.05  # the chance of a night without a death for a reason that the player does not know


@dataclass(frozen=True)
class Finding:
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
    """Makes the findings of a player whose card, or whose claim, names this role."""

    def __init__(self, deals: Deals, role: str) -> None:
        self.deals, self.setup, self.role = deals, deals.setup, role

    def of_side(self, seat: int, factions: tuple[str, ...]) -> Finding:
        roles = self.setup.roles
        return self._finding(seat, ("side", factions), lambda _, role: roles[role].faction in factions)

    def of_name(self, seat: int, name: str) -> Finding:
        """The seat was shown as this role or faction."""
        if name in self.setup.factions:
            return self.of_side(seat, (name,))
        alike = self.deals.alike(name)
        if not set(alike) <= set(self.deals.roles):  # an unlisted role, of which only the side can be weighed
            return self.of_side(seat, (self.setup.roles[name].faction,))
        return self._finding(seat, ("role", name), lambda _, role: role in alike)

    def of_action(
        self, key: str, seat: int, results: Sequence[Event], night: Night | None, seat_of: dict[str, int]
    ) -> Iterator[Finding]:
        """What follows from using an ability on a seat. `night` is None if that was by day."""
        rule, answers = self.setup.rule[key], [event for event in results if is_answer(event)]
        victims = night.victims if night else ()
        if watches_target(rule):
            if any(seat_of[name] == seat for name in victims):
                visitors = (name for event in answers if event.kind == "learned_visitors" for name in event.names)
                yield from (self._finding(seat_of[name], ("at victim",), self._visits_victim) for name in visitors)
        elif answers and rule.takes == "P":
            yield self.of_answer(key, seat, answer_in(answers, victims), night)
        elif night and ("stop" in rule.does or shields_target(rule)) and not kills_tonight(rule):
            yield from self._of_interference(seat, night, blocks="stop" in rule.does, shields=shields_target(rule))

    def of_answer(self, key: str, seat: int, answer: Answer, night: Night | None) -> Finding:
        threats, quiet = night.threats if night else 1, not (night and night.victims)

        def likelihood(user: str, role: str) -> float:
            powers, own_key = powers_of(self.setup, role), self._real_key(user, key)
            carries = self._carries(role, threats)
            doings = ((powers.kill, carries), (powers.visit, 1 - carries))
            tried = ((trial(self.setup, user, own_key, role, doing), share) for doing, share in doings if share)
            return sum(share * _agreement(expected, answer, quiet=quiet) for expected, share in tried)

        return self._finding(seat, ("answer", key, answer, threats, quiet), likelihood)

    def _of_interference(self, seat: int, night: Night, *, blocks: bool, shields: bool) -> Iterator[Finding]:
        """A night without a death points at whoever was blocked, and speaks for whoever was shielded."""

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
        """A role that believes itself another has its own ability under the same verb."""
        card, verb = self.setup.roles[user], self.setup.rule[key].verb
        return next((own for own in card.abilities if card.believes and self.setup.rule[own].verb == verb), key)

    def _finding(self, seat: int, what: tuple[object, ...], likelihood: Callable[[str, str], float]) -> Finding:
        """`likelihood` takes the finder's real role and the seat's. `what` identifies it in the cache."""
        cached = ("finding", self.deals.seats, self.role, what)
        weights: dict[str, Shares] | None = self.setup.memo.get(cached)
        if weights is None:
            roles = dict.fromkeys((*self.deals.roles, *self.setup.dealt_roles))
            raw = {
                user: {role: max(likelihood(user, role), _MISTAKE) for role in roles}
                for user in self.deals.alike(self.role)
            }
            # Relative to how likely the evidence was beforehand, so that an invented result is as likely as a real one.
            usual = sum(self.deals.average(own) for own in raw.values()) / len(raw)
            weights = {user: {role: chance / usual for role, chance in own.items()} for user, own in raw.items()}
            self.setup.memo[cached] = weights
        return Finding(seat, weights)


def _agreement(expected: Answer, seen: Answer, *, quiet: bool) -> float:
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


def _wordings(setup: Setup) -> list[tuple[re.Pattern[str], Effect, tuple[str, ...]]]:
    """Each text that the rules can tell, with its effect and the roles that have that effect."""
    if "wordings" not in setup.memo:
        effects = {e.text: e for rule in setup.rule.values() for e in rule.effects if e.do == "tell"}
        texts = {role: {e.text for key in setup.ever(role) for e in setup.rule[key].effects} for role in setup.roles}
        setup.memo["wordings"] = [
            (_pattern(text), effect, tuple(role for role in setup.roles if text in texts[role]))
            for text, effect in effects.items()
        ]
    wordings: list[tuple[re.Pattern[str], Effect, tuple[str, ...]]] = setup.memo["wordings"]
    return wordings


def _pattern(text: str) -> re.Pattern[str]:
    pattern = re.escape(text)
    for blank in BLANKS:
        written = re.escape("{" + blank + "}")
        pattern = pattern.replace(written, f"(?P<{blank}>.+?)", 1).replace(written, ".+?")
    return re.compile(pattern)
