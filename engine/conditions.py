"""Whom a rule means, and whether a condition holds. Goals, rules, effects and answers all speak this language."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine import groups, limits
from engine.kits import kits
from engine.rule import WORDS, Condition
from engine.setup import Setup
from engine.state import Deed, State

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board

_PLAIN = frozenset(("self", "others", "anyone", "rivals", "allies", "vanilla", "chatting", "named", "surviving"))


@dataclass(slots=True)
class Scene:
    """From where a condition is seen. That of a goal has no action."""

    setup: Setup
    state: State
    own: int
    subject: int  # whom a test is about, and whose visitors, voters and partners are meant
    board: Board | None = None
    action: Action | None = None


def among(scene: Scene, words: tuple[str, ...], pool: Iterable[int], but: tuple[str, ...] = ()) -> list[int]:
    """The seats of `pool` that any of the words means."""
    held, (names, special) = kits(scene.setup, scene.state), _split(scene.setup, words)
    meant = {seat for word in special for seat in _meant(scene, word)} if special else ()
    if scene.action is None:
        seats = scene.state.seats
        found = [i for i in pool if i in meant or not names.isdisjoint(held[i].names) or _was(names, seats[i].was)]
    else:
        found = [i for i in pool if i in meant or not names.isdisjoint(held[i].names)]
    spared = among(scene, but, found) if but and found else ()
    return [i for i in found if i not in spared] if spared else found


def select(scene: Scene, words: tuple[str, ...], but: tuple[str, ...] = ()) -> list[int]:
    """Word by word. A name means those in play, and only a word that points at someone can mean one who is out."""
    found: list[int] = []
    for word in words:
        points = word not in _PLAIN and _split(scene.setup, (word,))[1]
        found += _meant(scene, word) if points or word == "self" else among(scene, (word,), scene.state.in_play)
    spared = among(scene, but, found) if but else ()
    return [seat for seat in dict.fromkeys(found) if seat not in spared]


def _was(names: frozenset[str], was: tuple[str, ...]) -> bool:
    return bool(was) and not names.isdisjoint(was)


def _split(setup: Setup, words: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    found: tuple[frozenset[str], tuple[str, ...]] | None = setup.memo.get(("words", words))
    if found is None:
        special = tuple(word for word in words if word in WORDS and word not in (*setup.roles, *setup.factions))
        found = setup.memo["words", words] = frozenset(words).difference(special), special
    return found


def _meant(scene: Scene, word: str) -> Iterable[int]:
    setup, state, own = scene.setup, scene.state, scene.own
    everyone = range(len(state.seats))
    match word:
        case "rivals":
            side, hostile = state.seats[own].faction, setup.hostile
            return [i for i, seat in enumerate(state.seats) if seat.faction != side and seat.faction in hostile]
        case "self":
            return (own,)
        case "anyone":
            return everyone
        case "others":
            return [i for i in everyone if i != own]
        case "allies":
            return [i for i in everyone if state.seats[i].faction == state.seats[own].faction]
        case "vanilla":
            return [i for i, kit in enumerate(kits(setup, state)) if kit.vanilla]
        case "chatting":
            return [i for i in everyone if groups.chats(setup, state, i)]
        case "partners":
            return groups.partners(setup, state, scene.subject)
    return scene.board.meant(scene.action, word, scene.subject) if scene.board and scene.action else ()


def holds(scene: Scene, condition: Condition) -> bool:
    """The same answer as `counted`, without the work that cannot change it."""
    if condition.count is None:
        if condition.all:
            return all(holds(scene, part) for part in condition.all)
        if condition.any:
            return any(holds(scene, part) for part in condition.any)
        if condition.out:
            return not among(scene, condition.out, scene.state.in_play, condition.but)
    have, need = counted(scene, condition)
    return have >= need


def counted(scene: Scene, condition: Condition) -> tuple[int, int]:
    """How much of a condition there is, and how much it takes."""
    c, state = condition, scene.state
    if c.parity:
        return _has_parity(scene), 1
    if c.in_play and (c.count or c.share):
        playing = len(state.in_play)
        need = c.count or {"half": (playing + 1) // 2, "majority": playing // 2 + 1}.get(c.share or "", playing)
        return len(among(scene, c.in_play, state.in_play, c.but)), need or 1
    if c.who:
        return _fates(scene, c)
    if c.sum:
        return sum(counted(scene, part)[0] for part in c.sum), c.count or 1
    if c.none:
        return not any(holds(scene, part) for part in c.none), 1
    if parts := c.all or c.any:
        return sum(holds(scene, part) for part in parts), c.count or (len(parts) if c.all else 1)
    if c.did:
        return _deeds(scene, c), c.count or 1
    if c.unused:
        users = select(scene, c.of) if c.of else [scene.own]
        return not any(use.seat in users and use.ability == c.unused for use in state.uses), 1
    if c.during:
        return state.phase.when in c.during, 1
    if c.chose:
        return bool(scene.action and scene.action.role in c.chose), 1
    if c.chance:
        return bool(scene.board and scene.action and scene.board.percent(scene.action, scene.subject) < c.chance), 1
    tested = select(scene, c.of) if c.of else [scene.subject]
    spared = among(scene, c.but, tested) if c.but else ()
    return len([seat for seat in _passing(scene, c, tested) if seat not in spared]), c.count or 1


def _passing(scene: Scene, test: Condition, seats: list[int]) -> list[int]:
    setup, state = scene.setup, scene.state
    if test.is_:
        return among(scene, test.is_, seats)
    if test.has:
        return [seat for seat in seats if not kits(setup, state)[seat].parts.isdisjoint(test.has)]
    if test.can:
        return [seat for seat in seats if limits.has_left(setup, state, seat, test.can)]
    return seats


def _has_parity(scene: Scene) -> bool:
    seats = scene.state.seats
    own, factions = seats[scene.own].faction, [seats[i].faction for i in scene.state.in_play]
    members = factions.count(own)
    # The last faction standing has won, however many bystanders look on.
    return members > 0 and (2 * members >= len(factions) or scene.setup.hostile.intersection(factions) <= {own})


def _fates(scene: Scene, c: Condition) -> tuple[int, int]:
    state = scene.state
    named = among(scene, c.who, range(len(state.seats)), c.but)
    if c.outlive:
        me, others = state.seats[scene.own], [state.seats[i] for i in named if i != scene.own]
        end = me.out_turn if me.dead and me.out_turn is not None else state.turn + 1
        return sum(other.dead and (other.out_turn or 0) < end for other in others), c.count or len(others)
    wanted = ("killed", "lynched") if c.dead else ("lynched",) if c.lynched else ("left",) if c.left else (None,)
    have = sum(state.seats[i].fate in wanted for i in named)
    return len(named) - have if c.out else have, c.count or len(named)


def wanted_targets(scene: Scene, c: Condition) -> list[int | None]:
    """Those on whom a deed counts."""
    named = among(scene, c.on or ("anyone",), range(len(scene.state.seats)), c.but)
    return [*named] if c.on or c.but else [*named, None]


def _deeds(scene: Scene, c: Condition) -> int:
    state, doers, wanted = scene.state, select(scene, c.of) if c.of else [scene.own], wanted_targets(scene, c)
    deeds: tuple[Deed, ...] = (*state.deeds, *scene.board.deeds) if scene.board else state.deeds
    targets = [deed.target for deed in deeds if deed.kind == c.did and deed.seat in doers and deed.target in wanted]
    if c.later_lynched:
        targets = [t for t in targets if t is not None and state.seats[t].fate == "lynched"]
    return len(set(targets) if c.distinct else targets)


def passing(scene: Scene, condition: Condition, seats: Iterable[int]) -> list[int]:
    return [seat for seat in seats if holds(replace(scene, subject=seat), condition)]
