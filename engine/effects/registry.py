"""The one place where an effect is declared: what it takes, where it works, and what it does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.rule import Do, Effect, Form

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board

Handler = Callable[["Board", "Action", Effect, int], None]  # the last is the seat on which it falls
Stage = Literal["interfere", "mark", "kill", "die", "change", "inform", "vote"]
# An action at night, a day's order that waits for the votes' count, an act at once or in a twilight,
# a rule that simply holds, and one that a death or a phase sets off.
Place = Literal["night", "count", "moment", "standing", "reaction"]


@dataclass(frozen=True)
class Spec:
    apply: Handler
    stage: Stage
    places: tuple[Place, ...]
    options: tuple[str, ...]
    needs: tuple[str, ...]  # one of these options
    forms: tuple[Form, ...]  # one of these orders
    aimed: bool  # it can fall on others than the target
    tone: Literal["harm", "hinder", "help", "learn", "other"]
    deeds: tuple[str, ...]


SPECS: dict[str, Spec] = {}
STAGES: dict[str, set[str]] = {}


def effect(
    do: Do,
    stage: Stage,
    places: tuple[Place, ...],
    options: str = "",
    *,
    needs: str = "",
    forms: tuple[Form, ...] = (),
    aimed: bool = True,
    tone: Literal["harm", "hinder", "help", "learn", "other"] = "other",
    deeds: str = "",
) -> Callable[[Handler], Handler]:
    def declare(apply: Handler) -> Handler:
        taken, needed = tuple(options.split()), tuple(needs.split())
        SPECS[do] = Spec(apply, stage, places, taken, needed, forms, aimed, tone, tuple(deeds.split()))
        STAGES.setdefault(stage, set()).add(do)
        return apply

    return declare


@dataclass(slots=True, eq=False)
class Hold:
    """An effect that lies on a seat for the rest of the phase."""

    action: Action
    effect: Effect
    left: int  # how often it can still matter


NIGHT: tuple[Place, ...] = ("night",)
FILTER: tuple[Place, ...] = ("night", "standing")
ANY_TIME: tuple[Place, ...] = ("night", "moment", "reaction")
