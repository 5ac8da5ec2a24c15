"""A day's discussion, in which players claim and share results until they have settled on whom to lynch."""

from collections.abc import Sequence
from random import Random

from mailbot.simulate.beliefs import Briefing
from mailbot.simulate.findings import Evidence, Inference, Night, is_answer, named_in, trial
from mailbot.simulate.powers import powers_of
from mailbot.simulate.record import PublicRecord
from mailbot.simulate.suspicion import PARAMETERS, RoleClaim, is_plain, suspicion

_WORTH_SAYING = 0.25  # a player claims if what they know raises someone's chance of being a threat by this much
_ENOUGH_CLEARS = 2  # a player who has cleared this many living players claims
_SHIELDED = 0.1  # a threat who leads the day gives up a teammate only to strong evidence
_CLEARED = 0.3  # a player has cleared someone whom they suspect less than this share of what the public does
_TRUSTED = 0.02  # added to a chance of being a threat, so that full trust does not give a player all the say


def _draw(rng: Random) -> float:
    """A random score. If each player's is multiplied by a weight, they come first in proportion to that weight."""
    return 1 / max(rng.expovariate(1), 1e-9)


class Debater:
    def __init__(self, record: PublicRecord, name: str, rng: Random) -> None:
        self.record, self.rng, self.seat = record, rng, record.seat_of[name]
        self.findings: list[Inference] = []
        self.allies: set[int] = set()  # allies whom the host has named, but who are not teammates
        self.aimed: list[tuple[str, str]] = []  # the verb and the target of each order of the last phase
        self._suspicion: tuple[list[float], list[float]] | None = None  # the public's view, and this player's

    def hear(self, news: Briefing, *, wants_lynch: bool) -> None:
        self.news, self.wants_lynch = news, wants_lynch
        self.is_threat = news.card.faction in self.record.deals.hostile
        self.honest = not self.is_threat and not wants_lynch
        private = [event for event in news.events if event.seats]
        if not private and not self.aimed:
            return
        record, evidence = self.record, Evidence(self.record.deals, news.card.name)
        for verb, target in self.aimed if self.honest else ():
            results = [event for event in private if event.verb == verb and event.second == target]
            if key := news.keys.get(verb):
                self.findings += evidence.of_action(key, record.seat_of[target], results, record.night, record.seat_of)
        self.aimed = []
        for event in private:
            if event.kind == "told":
                self._read_text(event.text, evidence)
            elif event.kind == "revealed":
                self.findings.append(evidence.of_name(record.seat_of[event.player], event.role))
            elif is_answer(event) and event.target and (shown := event.role or event.faction):  # the rule chose whom
                self.findings.append(evidence.of_name(record.seat_of[event.target], shown))

    def _read_text(self, text: str, evidence: Evidence) -> None:
        setup, side = self.record.deals.setup, self.news.card.faction
        for name, roles in named_in(setup, text, side):
            if (seat := self.record.seat_of.get(name, self.seat)) != self.seat:
                factions = tuple(dict.fromkeys(setup.roles[role].faction for role in roles))
                self.findings.append(evidence.of_side(seat, factions))
                if factions == (side,) and self.is_threat:
                    self.allies.add(seat)

    def suspicion(self) -> list[float]:
        """Each seat's chance of being a threat, as an honest player sees it."""
        public = self.record.suspicion
        if not self._knows_more():
            return public
        if not self._suspicion or self._suspicion[0] is not public:
            self._suspicion = public, suspicion(self.record.deals, self.record.facts, (self.seat, self._truth()))
        return self._suspicion[1]

    def _knows_more(self) -> bool:
        """Whether the player knows something about others that the public does not."""
        card, claims, setup = self.news.card, self.record.facts.claims.values(), self.record.deals.setup
        if self.findings or card.circles:
            return True
        return not powers_of(setup, card.name).plain and any(not powers_of(setup, c.role).plain for c in claims)

    def _truth(self, *, forced: bool = False) -> RoleClaim:
        card, seat_of = self.news.card, self.record.seat_of
        evidence = Evidence(self.record.deals, card.name)
        mates = (mate for circle in card.circles for mate in circle.others if mate.role)
        vouched = (evidence.of_name(seat_of[mate.player], mate.role) for mate in mates)
        return RoleClaim(card.name, (*vouched, *self.findings), forced)

    def impression(self) -> float:
        """How suspicious the player seems today. Someone with something to hide gives themselves away a little."""
        return _draw(self.rng) * (1 if self.honest else PARAMETERS.reads)

    def voice(self) -> float:
        """How much the player tries to lead today."""
        return _draw(self.rng) * (PARAMETERS.sway if self.is_threat else 1)

    def suspects(self, impressions: dict[int, float]) -> list[int]:
        """The order in which this player would have the town lynch."""
        chances = self.suspicion() if self.honest else self.record.suspicion
        scores = {seat: seems * chances[seat] ** PARAMETERS.focus for seat, seems in impressions.items()}
        for seat in self._team() & scores.keys() if self.is_threat else ():
            scores[seat] *= _SHIELDED
        scores[self.seat] = 0
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _team(self) -> set[int]:
        return self.allies | {self.record.seat_of[mate.player] for mate in self.news.card.teammates}

    def volunteer(self, accused: int | None) -> RoleClaim | None:
        """What the player says unasked, perhaps while someone else is about to be lynched."""
        record, said = self.record, self.record.facts.claims.get(self.seat)
        if not self.honest:
            return self._with_invented_results(said) if said else None
        if not self._knows_more():
            return None
        if said:
            truth = self._truth(forced=said.forced)
            return truth if len(truth.findings) > len(said.findings) else None
        own, public = self.suspicion(), record.suspicion
        others = [seat for seat in record.in_play if seat != self.seat]
        cleared = {seat for seat in others if own[seat] < _CLEARED * public[seat]}
        accuses = any(own[seat] > max(0.5, public[seat] + _WORTH_SAYING) for seat in others)
        clears = len(cleared.intersection(finding.seat for finding in self.findings))
        return self._truth() if accuses or accused in cleared or clears >= _ENOUGH_CLEARS else None

    def claim(self) -> RoleClaim:
        """What the player says when they have to claim."""
        if self.honest:
            return self._truth(forced=True)
        claim = RoleClaim(self._false_role(), forced=True)
        return self._with_invented_results(claim) or claim

    def _false_role(self) -> str:
        deals, card = self.record.deals, self.news.card
        setup, shares = deals.setup, self.record.remainder().harmless_roles
        town = {role: powers_of(setup, role) for role in shares if setup.roles[role].faction == deals.town}
        plain = [role for role, powers in town.items() if powers.plain]
        powered = [role for role, powers in town.items() if not powers.plain and not powers.provable]
        # To contest a claim that was made unasked is hopeless, and a second liar on one role exposes both.
        claims, team = self.record.facts.claims.items(), self._team()
        taken = [c.role for s, c in claims if s not in self.record.facts.roles and (s in team or not c.forced)]
        powered = [role for role in powered if role not in taken] or ([] if plain else powered)
        bluffs = not self.wants_lynch and self.rng.random() < PARAMETERS.bluff
        roles = (powered if bluffs else plain) or plain or powered or list(town)
        if not roles:
            return card.name
        role = self.rng.choices(roles, [shares[role] for role in roles])[0]
        return setup.roles[role].believes or role

    def _with_invented_results(self, claim: RoleClaim) -> RoleClaim | None:
        """Add an invented result, always a clear, for each night that a false claim lacks one. None if none is due."""
        record, setup = self.record, self.record.deals.setup
        key = powers_of(setup, claim.role).visit
        if not key or "inspects" not in setup.rule[key].traits:
            return None
        named = {self.seat, *(finding.seat for finding in claim.findings)}
        seats = [seat for seat in record.in_play if seat not in named]
        missing = min(min(record.nights, setup.rule[key].shots or record.nights) - len(claim.findings), len(seats))
        if missing <= 0:
            return None
        shares = record.deals.remainder(()).harmless_roles
        answer = trial(setup, claim.role, key, max(shares, key=shares.__getitem__), None)
        evidence, night = Evidence(record.deals, claim.role), Night((), record.threats_in_play)
        invented = (evidence.of_answer(key, seat, answer, night) for seat in self.rng.sample(seats, missing))
        return RoleClaim(claim.role, (*claim.findings, *invented), claim.forced)


def discuss(record: PublicRecord, speakers: Sequence[Debater], mute: Sequence[int], rng: Random) -> None:
    """Enter the day's claims and suspects in the record. The seats in `mute` can be suspected, but say nothing."""
    impressions = {speaker.seat: speaker.impression() for speaker in speakers}
    voices = {speaker.seat: speaker.voice() for speaker in speakers}
    talking = {speaker.seat: speaker for speaker in speakers if speaker.seat not in mute and record.deals.claims_help}
    claims = record.facts.claims

    def hear_volunteers(accused: int | None) -> bool:
        heard = False
        while said := next(((s, claim) for s in talking if (claim := talking[s].volunteer(accused))), None):
            record.add(*said)
            heard = True
        return heard

    def rank() -> list[int]:
        """The town follows one player, and the more it trusts someone, the likelier it is to be them."""
        chances = record.suspicion
        leader = max(talking.values() or speakers, key=lambda s: voices[s.seat] / (chances[s.seat] + _TRUSTED) ** 2)
        return leader.suspects(impressions)

    hear_volunteers(None)
    if rng.random() < PARAMETERS.haste:
        record.suspects = rank()
        return
    if record.is_last_chance():
        for seat in [seat for seat in talking if seat not in claims]:
            record.add(seat, talking[seat].claim())
    suspects, heard = rank(), set[int]()
    while suspects and (accused := suspects[0]) not in heard:
        heard.add(accused)
        claim = talking[accused].claim() if accused in talking and accused not in claims else None
        # A claim of no power does not save the accused, or the town would go on until it exposed its power roles.
        pleads = claim is not None and not is_plain(record.deals, claim)
        if claim and pleads:
            record.add(accused, claim)
        if hear_volunteers(accused) or pleads:
            suspects = rank()
        if claim and accused not in claims:
            record.add(accused, claim)
    record.suspects = suspects
