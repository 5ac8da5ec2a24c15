"""Effects that limit what players may do or say, and the effect that does nothing at all."""

from collections.abc import Iterable, Iterator

from engine import groups, limits
from engine.board import Action, Board
from engine.conditions import Scene, holds
from engine.effects.base import Announceable, Behaviour, effect
from engine.kits import kit_of
from engine.rule import Ability, Ban
from engine.setup import Setup
from engine.state import State


@effect("restrict", "mark", "night", needs="bans", tone="hinder", traits="for_foes")
class RestrictEffect(Announceable):
    bans: tuple[Ban, ...] = ()

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.bans.setdefault(seat, set()).update(self.bans)
        board.announce(action, self, seat)

    def faults(self, setup: Setup, ability: Ability) -> Iterable[str]:
        return ban_faults(setup, ability, self)


def ban_faults(setup: Setup, ability: Ability, effect: Behaviour) -> Iterator[str]:
    """The check for an effect that lays bans on a player, by itself or with a status."""
    bans = setup.statuses[effect["status"]].bans if effect["status"] in setup.statuses else effect["bans"]
    if "candidacy" in bans and not any(other["announce"] for other in ability.effects):
        yield 'a refused vote would give this ban away. Make it public, with announce = "arrested" or the like.'


@effect("nothing", "mark", "night moment", aimed=False)
class NoEffect(Behaviour):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        """Its order only visits."""


@effect("open", "mark", "standing", aimed=False, traits="endless")
class OpenEffect(NoEffect):
    """It does nothing in a round. `is_open` looks for it."""


@effect("close", "mark", "standing", aimed=False, traits="endless")
class CloseEffect(NoEffect):
    """It does nothing in a round. `is_open` looks for it."""


def is_open(setup: Setup, state: State, group: str) -> bool:
    """Whether a group may talk now. A member in play can keep its chat open. Even a dead member can keep it shut."""
    if any(_is_working(setup, state, seat, OpenEffect) for seat in groups.playing(setup, state, group)):
        return True
    shut = any(_is_working(setup, state, seat, CloseEffect) for seat in groups.members(setup, state, group))
    return state.phase.when in setup.hours_of(group) and not shut


def _is_working(setup: Setup, state: State, seat: int, kind: type[Behaviour]) -> bool:
    scene = Scene(setup, state, seat, seat)
    return any(
        isinstance(effect, kind) and all(holds(scene, test) for test in (rule.if_, effect.if_) if test)
        for key in kit_of(setup, state.seats[seat]).automatic
        if state.phase.when in (rule := setup.rule[key]).phases and not limits.obstacle(setup, state, seat, key)
        for effect in rule.effects
    )
