"""A player in a game that has a town, who also chooses targets by what has been claimed and shared."""

from collections.abc import Collection, Iterable
from random import Random

from engine.orders import Request
from engine.rule import Ability
from mailbot.simulate.beliefs import Briefing, OrdersSoFar
from mailbot.simulate.discussion import Debater
from mailbot.simulate.player import GoalPlayer
from mailbot.simulate.powers import Powers, is_lethal, powers_of, watches_target
from mailbot.simulate.record import PublicRecord

_SHOOTS = 1 / 3  # a member of the town uses a kill if its chance of hitting a threat is above this
_OBVIOUS = 1.7  # a victim who is worth this much, such as a confirmed player, stands out to a protector too
_FOUND_OUT = 0.9  # there is no more to learn of someone who is this likely to be a threat


class TalkingPlayer(GoalPlayer):
    def __init__(self, record: PublicRecord, name: str, rng: Random) -> None:
        super().__init__(record.deals.setup, name, rng)
        self.record, self.speaker = record, Debater(record, name, rng)
        self.tried: set[tuple[str, int]] = set()  # each verb with each seat that it has been used on
        self.victims: dict[int, float] = {}

    def hear(self, news: Briefing) -> None:
        super().hear(news)
        self.speaker.hear(news, wants_lynch=self.wants_lynch)
        self.in_town = news.card.faction == self.record.deals.town
        self.beliefs.team |= self.speaker.allies
        self.victims = {}

    def has_a_lead(self) -> bool:
        """Whether the player will vote for the day's suspect."""
        suspects = self.record.suspects
        return self.news.when == "day" and bool(suspects) and suspects[0] not in self.beliefs.team

    def wishes(self, standing: OrdersSoFar) -> list[Iterable[Request]]:
        if self.news.usable and not self.in_town:
            self._believe_claims()
        return super().wishes(standing)

    def _believe_claims(self) -> None:
        """Believe each claim of a power role, for orders that must name their target's role."""
        for seat, claim in self.record.facts.claims.items():
            if seat not in self.beliefs.team and not powers_of(self.setup, claim.role).plain:
                self.beliefs.roles.setdefault(seat, claim.role)

    def sent(self, requests: list[Request]) -> None:
        super().sent(requests)
        seat_of = self.record.seat_of
        aimed = [(r.word, r.target) for r in requests if r.word != "vote" and r.target and r.target in seat_of]
        self.speaker.aimed = aimed
        self.tried.update((verb, seat_of[target]) for verb, target in aimed)

    def _harm(self, seat: int) -> float:
        return self.speaker.suspicion()[seat] if self.in_town else super()._harm(seat)

    def _votes(self, standing: OrdersSoFar) -> list[int]:
        beliefs = self.beliefs
        suspects = [seat for seat in self.record.suspects if seat != beliefs.me]
        if not self.in_town:
            suspects.sort(key=beliefs.team.__contains__)
        return [beliefs.me, *suspects] if self.wants_lynch else suspects

    def _worth(self, ability: Ability, seat: int, role: str | None = None) -> float:
        record, again = self.record, (ability.verb, seat) in self.tried
        if self.in_town:
            worth = for_town(record, ability, seat, self.harm[seat], again=again)
            return worth + self._earns(ability.deeds, seat, role)
        worth = super()._worth(ability, seat, role)
        if worth <= 0 or seat in self.beliefs.team:
            return worth
        if "attacks" in ability.traits:
            survived = again and seat not in record.facts.claims  # for a reason that no claim explains
            return worth * self._as_victim(seat) * (0.4 if survived else 1)
        if "for_foes" in ability.traits:
            return 0.01 if seat in self.team_targets else worth + to_hinder(record, seat)
        return worth

    def _as_victim(self, seat: int) -> float:
        if not self.victims:
            others = [other for other in self.beliefs.others if other not in self.beliefs.team]
            self.victims = victims(self.record, others, self.rng)
        return self.victims[seat]


def claimed(record: PublicRecord, seat: int) -> Powers | None:
    claim = record.facts.claims.get(seat)
    return powers_of(record.deals.setup, claim.role) if claim else None


def prominence(record: PublicRecord, seat: int) -> float:
    """How much the town would miss a player, by the record: up to 1 for being trusted, and more for a claimed power."""
    chance, powers = record.suspicion[seat], claimed(record, seat)
    trust = max(0, 1 - chance * len(record.in_play) / record.threats_in_play)
    if powers is None:
        return trust
    if powers.plain and not record.facts.claims[seat].findings:
        return trust - 0.4  # an unclaimed player may have a power
    return trust + (1 - chance) * (2 if powers.learns or powers.stops_kills else 0.5)


def for_town(record: PublicRecord, ability: Ability, seat: int, chance: float, *, again: bool) -> float:
    """What a target is worth to the town. It is a threat with this `chance`, and may be a target `again`."""
    traits = ability.traits
    if is_lethal(ability):
        return chance - (0 if ability.after in ("death", "lynch") else _SHOOTS)
    if watches_target(ability) or ("for_friends" in traits and "for_foes" not in traits):
        return (1 - chance) * (1.5 + prominence(record, seat))
    if "investigates" in traits:
        return 0.01 + (chance if chance < _FOUND_OUT else 0) * (0.3 if again else 1)
    if "for_foes" in traits:
        return 0.01 + chance
    return (1.01 - chance) * (0.3 if again else 1)


def victims(record: PublicRecord, seats: Collection[int], rng: Random) -> dict[int, float]:
    """What a threat gains by killing each of these players. It is never negative."""
    worth = {seat: 1 + prominence(record, seat) for seat in seats}
    powers = {seat: own for seat in seats if (own := claimed(record, seat))}
    guarded = [seat for seat in seats if not (seat in powers and powers[seat].guards)]
    obvious = max(guarded, key=worth.__getitem__, default=None)
    if obvious is not None and worth[obvious] > _OBVIOUS:
        # The obvious victim is the one whom a protector guards. So the protector goes first, or is looked for.
        copies = record.remainder().copies
        protectors = sum(n for role, n in copies.items() if powers_of(record.deals.setup, role).guards)
        worth[obvious] = 0 if rng.random() < protectors else worth[obvious]
    for seat, own in powers.items():
        worth[seat] = worth[seat] / 3 if own.armoured else worth[seat] + (1 if own.guards else 0)
    return worth


def to_hinder(record: PublicRecord, seat: int) -> float:
    """What a threat gains by blocking a player, compared with blocking one who has not claimed."""
    powers = claimed(record, seat)
    if powers is None:
        return 0 if seat not in record.facts.roles else -0.5
    return -0.5 if not powers.visit else 2 if powers.learns else 1
