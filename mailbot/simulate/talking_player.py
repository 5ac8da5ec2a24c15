"""A player in a game that has a town, who also acts on what has been claimed and shared."""

from collections.abc import Iterable
from random import Random

from engine.orders import Request
from engine.rule import Ability
from mailbot.simulate import targets
from mailbot.simulate.beliefs import deeds_of
from mailbot.simulate.player import Player
from mailbot.simulate.powers import HINDERS, powers_of
from mailbot.simulate.record import Record
from mailbot.simulate.speaker import Speaker
from mailbot.simulate.view import News, Standing


class TalkingPlayer(Player):
    def __init__(self, record: Record, name: str, rng: Random) -> None:
        super().__init__(record.deals.setup, name, rng)
        self.record, self.speaker = record, Speaker(record, name, rng)
        self.tried: set[tuple[str, int]] = set()  # each verb with each seat that it has been used on
        self.victims: dict[int, float] = {}

    def hear(self, news: News) -> None:
        super().hear(news)
        self.speaker.hear(news, wants_lynch=self.wants_lynch)
        self.in_town = news.card.faction == self.record.deals.town
        self.beliefs.team |= self.speaker.allies
        self.victims = {}

    def has_a_lead(self) -> bool:
        """Whether the player will vote for the day's suspect."""
        suspects = self.record.suspects
        return self.news.when == "day" and bool(suspects) and suspects[0] not in self.beliefs.team

    def wishes(self, standing: Standing) -> list[Iterable[Request]]:
        if self.news.usable and not self.in_town:
            self._believe_claims()
        return super().wishes(standing)

    def _believe_claims(self) -> None:
        """A claim of a power gives away the role, to an order that must name it."""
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

    def _votes(self, standing: Standing) -> list[int]:
        beliefs = self.beliefs
        suspects = [seat for seat in self.record.suspects if seat != beliefs.me]
        if not self.in_town:
            suspects.sort(key=beliefs.team.__contains__)
        return [beliefs.me, *suspects] if self.wants_lynch else suspects

    def _worth(self, ability: Ability, seat: int, role: str | None = None) -> float:
        record, again = self.record, (ability.verb, seat) in self.tried
        if self.in_town:
            worth = targets.for_town(record, ability, seat, self.harm[seat], again=again)
            return worth + self._earns(deeds_of(ability.does), seat, role)
        worth = super()._worth(ability, seat, role)
        if worth <= 0 or seat in self.beliefs.team:
            return worth
        if "kill" in ability.does:
            survived = again and seat not in record.facts.claims  # for a reason that no claim explains
            return worth * self._as_victim(seat) * (0.4 if survived else 1)
        if ability.does & HINDERS:
            return 0.01 if seat in self.team_targets else worth + targets.to_hinder(record, seat)
        return worth

    def _as_victim(self, seat: int) -> float:
        if not self.victims:
            others = [other for other in self.beliefs.others if other not in self.beliefs.team]
            self.victims = targets.victims(self.record, others, self.rng)
        return self.victims[seat]
