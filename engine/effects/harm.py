"""Effects that take a player out of the game, and those that stand in their way."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from engine.board import Action, Board, Hold
from engine.conditions import select
from engine.effects.base import Announceable, Behaviour, Lingering, Selective, effect, falls_on_dead, falls_on_holder
from engine.events import Event
from engine.rule import Ability, Count, Pierced, Who
from engine.setup import Setup
from engine.state import THE_HOST, Use


@effect(
    "kill", "kill", "night moment", tone="harm", kind="kill", deeds="kill attack", traits="attacks can_miss for_foes"
)
class KillEffect(Announceable):
    pierces: tuple[Pierced, ...] = ()
    after: Annotated[int, range(0, 100)] = 0
    misplaced_advice = ' For a death that nothing stops, use "die".'

    def apply(self, board: Board, action: Action, seat: int) -> None:
        if _is_dead_already(board, action, seat) or (victim := self._hits(board, action, seat)) is None:
            return
        if self.after:
            board.delayed.append(Use(action.actor, action.key, board.number + self.after, victim))
            board.announce(action, self, victim)
        else:
            self._strike(board, action, victim)

    def land(self, board: Board, action: Action) -> None:
        if not self.after or _is_dead_already(board, action, action.aim):
            return
        if cures := board.lying(CureEffect, action.aim):
            action.outcome, action.by = "cured", (cures[-1].action.actor,)
            board.credit(cures[-1].action, "save", action.aim)
        else:
            self._strike(board, action, action.aim)

    def _strike(self, board: Board, action: Action, seat: int) -> None:
        other = stand_in(board, seat, action.labels)
        victim = seat if other == seat else self._hits(board, action, other)
        if victim is not None and not _host_protects(board, action, victim):
            board.killed.setdefault(victim, []).append(action)
            board.credit(action, "kill", victim)

    def _hits(self, board: Board, action: Action, victim: int) -> int | None:
        """The seat that the kill hits once protections and guards have acted, or None if it is stopped."""
        if _host_protects(board, action, victim):
            return None
        decoys = [hold for hold in board.lying(GuardEffect, action.actor) if hold.effect.outgoing and action.carried]
        pierces = self.pierces
        while covers := _covers(action, decoys, pierces) or _covers(action, _defences(board, victim), pierces):
            if exposed := [hold for hold in board.lying(ExposeEffect, victim) if hold.effect.meets(action.labels)]:
                board.wear(exposed[0])
                break
            for cover in covers:
                board.wear(cover)
                cover.action.outcome = "worked"
                board.credit(cover.action, "save", victim)
                board.announce(cover.action, cover.effect, victim)
            action.by, decoys = tuple(cover.action.actor for cover in covers), []
            if isinstance(covers[0].effect, ProtectEffect):
                action.outcome = "protected"
                return None
            action.outcome, victim = "guarded", covers[0].action.actor
        return victim

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if self.announce and not self.after:
            yield "a death is announced as it is. To name its cause, give the ability a `label`."
        if (self.after or self.pierces) and "night" not in ability.places:
            yield "only at night is a kill delayed, or met by a protection. Remove `after` and `pierces`."


def _host_protects(board: Board, action: Action, seat: int) -> bool:
    """If so, that becomes the action's outcome. No kill gets past the host's protection."""
    if protects := any(own.seat == seat for own in board.state.by_host("protect")):
        action.outcome, action.by = "protected", (THE_HOST,)
    return protects


def _is_dead_already(board: Board, action: Action, seat: int) -> bool:
    """If so, that becomes the action's outcome."""
    dead = (seat in board.gone and seat in board.killed) or not board.state.seats[seat].in_play
    action.outcome = "already_dead" if dead else action.outcome
    return dead


@effect("die", "die", "night moment reaction", tone="harm", traits="dooms for_foes")
class DieEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        if board.state.seats[seat].in_play and seat not in board.killed:
            board.dying.setdefault(seat, action)

    def unused(self, ability: Ability) -> Iterable[str]:
        return falls_on_dead(self, ability)


@effect("replace", "change", "night", tone="harm", deeds="replace", traits="unseats can_miss for_foes")
class ReplaceEffect(Behaviour):
    pierces: tuple[Pierced, ...] = ()

    def apply(self, board: Board, action: Action, seat: int) -> None:
        if is_protected(board, action, seat, self.pierces):
            return
        if board.is_dying(seat) or not board.state.seats[seat].in_play:
            action.outcome = "already_dead"
        elif seat not in board.replaced and len(board.replaced) >= len(board.state.backups):
            action.outcome = "no_backup"
        else:
            board.replaced[seat] = action
            board.credit(action, "replace", seat)


class _BeforeKills(Lingering):
    """An effect that stays on a seat, for the night's kills to meet."""

    def unused(self, ability: Ability) -> Iterator[str]:
        if ability.trigger == "killed" and not self.on:
            yield "the night's kills have landed by then. Use it in a rule that comes before them."


@effect(
    "protect", "mark", "night", tone="help", kind="protect", deeds="save", traits="defends absorbs latent for_friends"
)
class ProtectEffect(Selective, Announceable, _BeforeKills):
    absorbs: Count | None = None


@effect("guard", "mark", "night", tone="help", kind="protect", deeds="save", traits="defends latent for_friends")
class GuardEffect(Selective, Announceable, _BeforeKills):
    outgoing: bool = False  # the guard takes a kill that the seat makes, and not one that is aimed at the seat
    absorbs: Count | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.lay(action, self, seat, self.absorbs or 1)

    def unused(self, ability: Ability) -> Iterator[str]:
        yield from (*falls_on_holder(self, ability), *super().unused(ability))


def is_protected(board: Board, action: Action, seat: int, pierces: tuple[str, ...]) -> bool:
    """Whether a defence stops an action that is not a kill, and so does not use the defence up."""
    if covers := _covers(action, _defences(board, seat), pierces):
        action.outcome, action.by = "protected", tuple(cover.action.actor for cover in covers)
    return bool(covers)


def _defences(board: Board, seat: int) -> list[Hold[Any]]:
    guards = [hold for hold in board.lying(GuardEffect, seat) if not hold.effect.outgoing]
    return [*board.lying(ProtectEffect, seat), *guards]


def _covers(action: Action, defences: list[Hold[Any]], pierces: tuple[str, ...]) -> list[Hold[Any]]:
    """The defences that get the credit for stopping an action: those of the earliest step."""
    pierces += action.pierces
    if not defences or "all" in pierces or "protection" in action.beats:
        return []
    covers = [s for s in defences if s.action.ability.step not in pierces and s.effect.meets(action.labels)]
    first = min((cover.action.step for cover in covers), default=0)
    covers = [cover for cover in covers if cover.action.step == first]
    endless = [cover for cover in covers if isinstance(cover.effect, ProtectEffect) and cover.effect.absorbs is None]
    return endless or sorted(covers, key=lambda cover: cover.action.rank)[:1]


@effect("expose", "mark", "night standing", tone="hinder", traits="for_foes")
class ExposeEffect(Selective, _BeforeKills):
    """No defence works on the seat."""


@effect("substitute", "mark", "night standing", needs="instead", tone="help")
class SubstituteEffect(Selective, _BeforeKills):
    instead: tuple[Who, ...] = ()


def stand_in(board: Board, victim: int, labels: frozenset[str]) -> int:
    """The seat that dies in the victim's place, or the victim if there is none."""
    for hold in board.lying(SubstituteEffect, victim):
        others = select(board.scene(hold.action), hold.effect.instead)
        others = [seat for seat in others if seat != victim and board.state.seats[seat].in_play]
        others = [seat for seat in board.in_order(hold.action, hold.effect.instead, others) if seat not in board.killed]
        if others and hold.effect.meets(labels):
            board.wear(hold)
            board.noted.append(Event("stood_in", "host", (), board.state.name(others[0]), board.state.name(victim)))
            return others[0]
    return victim


@effect("cure", "mark", "night", tone="help", kind="protect", deeds="save", traits="for_friends")
class CureEffect(Announceable, _BeforeKills):
    def unused(self, ability: Ability) -> Iterator[str]:
        yield from super().unused(ability)
        if ability.phases == ("pregame",):
            yield "no delayed kill comes before the pregame. Use this at night."


def still_delayed(board: Board) -> tuple[Use, ...]:
    """The delayed kills that are yet to land after this night."""
    earlier = [due for due in board.state.delayed if due.night > board.number]
    return (*(due for due in earlier if not board.lying(CureEffect, due.target or 0)), *board.delayed)


@effect("foil", "mark", "night", forms=("P",), tone="help", deeds="foil", traits="latent for_foes")
class FoilEffect(Announceable, Lingering):
    """A group's action fails if the seat carries it."""


def is_foiled(board: Board, action: Action) -> bool:
    """Whether somebody has foiled the carrier of a group's action. If so, that becomes its outcome."""
    if foils := board.lying(FoilEffect, action.actor) if action.carried else ():
        action.outcome, action.by = "foiled", tuple(foil.action.actor for foil in foils)
    for foil in foils:
        foil.action.outcome = "worked"
        board.credit(foil.action, "foil", action.actor)
        board.announce(foil.action, foil.effect)
    return bool(foils)
