"""The public record of a game: what the posts have shown, and what players have said aloud. All players read one."""

from collections.abc import Sequence
from functools import cached_property

from engine.events import Event
from mailbot.simulate.beliefs import update_seats
from mailbot.simulate.deals import Deals, Remainder
from mailbot.simulate.findings import Night, named_in
from mailbot.simulate.suspicion import Facts, RoleClaim, suspicion


class PublicRecord:
    def __init__(self, deals: Deals) -> None:
        self.deals, self.facts = deals, Facts()
        self.in_play = list(range(self.deals.seats))
        self.seat_of: dict[str, int] = {}  # former players too
        self.nights = 0  # how many nights have ended
        self.night: Night | None = None  # the last phase, if it was a night
        self.suspects: list[int] = []  # the order in which the day's discussion would lynch them
        self._is_night = False

    def hear(self, roster: Sequence[str], events: Sequence[Event], *, is_night: bool) -> None:
        """A phase opens, after these public events."""
        update_seats(self.seat_of, roster, events)
        victims = tuple(event.target for event in events if event.kind == "died")
        self.night = Night(victims, self.threats_in_play) if self._is_night else None
        self.nights += 1 if self._is_night else 0
        for event in events:
            self._note(event)
        self._is_night = is_night
        self._forget_conclusions()

    def _note(self, event: Event) -> None:
        facts = self.facts
        if event.kind in ("died", "lynched", "left"):
            seat = self.seat_of[event.target]
            self.in_play = [other for other in self.in_play if other != seat]
            if roles := self.deals.alike(event.role) if event.role else ():
                facts.roles[seat] = roles
            elif event.faction:
                facts.sides[seat] = event.faction in self.deals.hostile
            facts.out[seat] = event.kind == "died" and self._is_night
        elif event.kind == "revealed":
            facts.roles[self.seat_of[event.player]] = (event.role,)
        elif event.kind == "told":
            for name, roles in named_in(self.deals.setup, event.text, None):
                sides = {role in self.deals.threats for role in roles}
                if name in self.seat_of and len(roles) == 1:
                    facts.roles[self.seat_of[name]] = roles
                elif name in self.seat_of and len(sides) == 1:
                    facts.sides[self.seat_of[name]] = sides.pop()

    def add(self, seat: int, claim: RoleClaim) -> None:
        self.facts.claims[seat] = claim
        self._forget_conclusions()

    def _forget_conclusions(self) -> None:
        for name in ("suspicion", "threats_in_play"):
            vars(self).pop(name, None)

    @cached_property
    def suspicion(self) -> list[float]:
        """Each seat's chance of being a threat, to someone who knows only this record."""
        return suspicion(self.deals, self.facts)

    @cached_property
    def threats_in_play(self) -> int:
        return max(1, round(sum([self.suspicion[seat] for seat in self.in_play])))

    def is_last_chance(self) -> bool:
        """Whether a wrong lynch, and the night after it, could leave the threats half of those in play."""
        return len(self.in_play) - (2 if self.deals.setup.rules.nights else 1) <= 2 * self.threats_in_play

    def remainder(self) -> Remainder:
        """The roles that the deal has left, apart from those that have been shown."""
        return self.deals.remainder(tuple(sorted(roles[0] for roles in self.facts.roles.values())))
