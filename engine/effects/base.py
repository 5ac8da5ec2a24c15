"""How an effect is declared, and the options that several families share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeVar, cast, dataclass_transform

from engine.board import Action, Board
from engine.rule import ALWAYS, EFFECTS, OPTION_DEFAULTS, Ability, ActionLabel, Effect, EffectStage, Spec
from engine.setup import Setup


class Behaviour(Effect):
    """The methods that a kind of effect overrides. Only `apply` is required."""

    misplaced_advice: ClassVar[str] = ""  # added to the fault of using it where it does not work

    def apply(self, board: Board, action: Action, seat: int) -> None:
        """Do the effect to one of the seats that it falls on."""
        raise NotImplementedError

    def land(self, board: Board, action: Action) -> None:
        """Do what the effect put off on an earlier night."""

    def pending_on(self, board: Board) -> list[int]:
        """The seats to which this round will already do the same."""
        return []

    def faults(self, setup: Setup, ability: Ability) -> Iterable[str]:
        """What the engine could not honour, each with its fix. A setup with such a fault does not load."""
        return ()

    def faults_of_holders(self, setup: Setup, key: str) -> Iterable[str]:
        """The faults that depend on which roles and factions hold the ability with this key."""
        return ()

    def unused(self, ability: Ability) -> Iterable[str]:
        """What would do nothing. `mailbot check` refuses it, but a game accepts it."""
        return ()


B = TypeVar("B", bound=Behaviour)


@dataclass_transform(frozen_default=True)
def effect(do: str, stage: EffectStage, places: str, **spec: Any) -> Callable[[type[B]], type[B]]:
    """Register a kind of effect, and make it a frozen dataclass whose fields are its options.

    The arguments are those of `Spec`, but `places`, `needs`, `deeds` and `traits` are words with spaces between them.
    A stored setup has the options in the order of the fields and without their defaults, so neither may change.
    """
    spec["places"] = places
    spec |= {key: tuple(spec[key].split()) for key in spec.keys() & {"places", "needs", "deeds", "traits"}}

    def register(kind: type[B]) -> type[B]:
        kind = dataclass(frozen=True)(kind)
        defaults = {option.name: option.default for option in fields(kind)[len(fields(Effect)) :]}
        kind.do, kind.spec, EFFECTS[do] = do, Spec(stage, options=tuple(defaults), **spec), kind
        OPTION_DEFAULTS.update(defaults)
        return kind

    return register


def behaviour(effect: Effect) -> Behaviour:
    """Every effect is a `Behaviour`. `Ability` cannot say so, since it is in a lower layer than the board."""
    return cast(Behaviour, effect)


def passive(*effects: Effect) -> Ability:
    return Ability(effects, when=ALWAYS, takes="", passive=True)


def falls_on_holder(effect: Effect, ability: Ability) -> Iterator[str]:
    """The check for an effect that does nothing to its own holder."""
    if not effect.on and (ability.passive or ability.trigger in ("start", "opening", "closing")):
        yield f'this falls on its own holder, to whom "{effect.do}" does nothing. Say whom it is for, with `on`.'


def falls_on_dead(effect: Effect, ability: Ability) -> Iterator[str]:
    """The check for an effect that does nothing to the dead."""
    if not effect.on and ability.trigger in ("died", "lynched", "death", "lynch"):
        yield f'this falls on the dead, to whom "{effect.do}" does nothing. Say whom it is for, with `on`.'


@dataclass(frozen=True)
class Announceable(Behaviour):
    announce: str = ""  # the word with which the public post tells of it


@dataclass(frozen=True)
class Selective(Behaviour):
    """An effect on other actions, which can be narrowed to some of them or spare some."""

    actions: tuple[ActionLabel, ...] = ()
    spares: tuple[ActionLabel, ...] = ()

    def meets(self, labels: frozenset[str]) -> bool:
        return (not self.actions or not labels.isdisjoint(self.actions)) and labels.isdisjoint(self.spares)


class Lingering(Behaviour):
    """An effect that stays on a seat, for other effects to meet."""

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.lay(action, self, seat, self["absorbs"])
        if "latent" not in self.spec.traits:
            board.announce(action, self, seat)
