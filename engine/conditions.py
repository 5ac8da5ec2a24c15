"""Resolve selectors to seats, and test conditions. Goals, rules, effects and questions all use these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine import counters, groups, limits
from engine.kits import kit_of, kits
from engine.knowledge import names_known
from engine.rule import Condition
from engine.setup import Setup
from engine.state import Deed, State, Use

_OF_THOSE_IN_PLAY = frozenset(
    ("self", "others", "anyone", "rivals", "allies", "vanilla", "chatting", "named", "surviving")
)


@dataclass(slots=True)
class Scene:
    """The point of view from which a condition is tested. For a rule in action, see `engine.board.ActionScene`."""

    setup: Setup
    state: State
    own: int
    subject: int  # the seat that a test is about, and whose visitors, voters and partners are meant

    def answers_to(self, seat: int, names: frozenset[str]) -> bool:
        """A goal that names a role also means a seat that has lost that role."""
        holder = self.state.seats[seat]
        return not (names.isdisjoint(kit_of(self.setup, holder).names) and names.isdisjoint(holder.was))

    def meant(self, word: str) -> Iterable[int]:
        """Resolve a selector that needs an action, such as `target`, to seats."""
        return ()

    def action_passes(self, condition: Condition) -> bool:
        """Test `chose` or `chance`, which need an action."""
        return False

    def deeds(self) -> Sequence[Deed]:
        return self.state.deeds

    def uses(self, *, successful: bool) -> Sequence[Use]:
        return self.state.successes if successful else self.state.uses

    def counts(self) -> counters.Counts:
        return self.state.counts


@dataclass(slots=True)
class PlayerScene(Scene):
    """A player's own point of view on a target. Whatever is tested from here can tell them nothing new."""

    def answers_to(self, seat: int, names: frozenset[str]) -> bool:
        return not names.isdisjoint(names_known(self.setup, self.state, self.own, seat))

    def meant(self, word: str) -> Iterable[int]:
        return (self.subject,) if word == "target" else ()


def among(scene: Scene, words: tuple[str, ...], pool: Iterable[int], but: tuple[str, ...] = ()) -> list[int]:
    """The seats of `pool` that any of the words means."""
    selectors = scene.setup.selectors
    names = frozenset(words) - selectors
    meant = {seat for word in words if word in selectors for seat in _meant(scene, word)}
    found = [i for i in pool if i in meant or (names and scene.answers_to(i, names))]
    spared = among(scene, but, found) if but and found else ()
    return [i for i in found if i not in spared] if spared else found


def select(scene: Scene, words: tuple[str, ...], but: tuple[str, ...] = ()) -> list[int]:
    """Resolve words to seats, word by word. Only a selector such as `target` can mean a seat that is out of play."""
    found: list[int] = []
    for word in words:
        points = word not in _OF_THOSE_IN_PLAY and word in scene.setup.selectors
        found += _meant(scene, word) if points or word == "self" else among(scene, (word,), scene.state.in_play)
    spared = among(scene, but, found) if but else ()
    return [seat for seat in dict.fromkeys(found) if seat not in spared]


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
    return scene.meant(word)


def holds(scene: Scene, condition: Condition) -> bool:
    have, need = counted(scene, condition)
    return have >= need


def counted(scene: Scene, condition: Condition) -> tuple[int, int]:
    """Measure a condition: how much of it holds now, and how much is needed."""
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
    if c.used or c.succeeded:
        return _uses(scene, c), c.count or 1
    if c.counter:
        owners = select(scene, c.of) if c.of else [scene.own]
        keys = {counters.key_of(scene.setup, state, seat, c.counter) for seat in owners}
        return sum(counters.value(scene.setup, scene.counts(), key) for key in keys), c.count or 1
    if c.during:
        return state.phase.when in c.during, 1
    if c.chose or c.chance:
        return scene.action_passes(c), 1
    tested = select(scene, c.of) if c.of else [scene.subject]
    spared = among(scene, c.but, tested) if c.but else ()
    return len([seat for seat in _passing(scene, c, tested) if seat not in spared]), c.count or 1


def _passing(scene: Scene, test: Condition, seats: list[int]) -> list[int]:
    setup, state = scene.setup, scene.state
    if test.is_:
        return among(scene, test.is_, seats)
    if test.has:
        return [seat for seat in seats if not kit_of(setup, state.seats[seat]).parts.isdisjoint(test.has)]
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
    """The targets on which a deed counts towards a condition. None stands for a deed with no target."""
    named = among(scene, c.on or ("anyone",), range(len(scene.state.seats)), c.but)
    return [*named] if c.on or c.but else [*named, None]


def _deeds(scene: Scene, c: Condition) -> int:
    state, doers, wanted = scene.state, select(scene, c.of) if c.of else [scene.own], wanted_targets(scene, c)
    targets = [d.target for d in scene.deeds() if d.kind == c.did and d.seat in doers and d.target in wanted]
    if c.later_lynched:
        targets = [t for t in targets if t is not None and state.seats[t].fate == "lynched"]
    return len(set(targets) if c.distinct else targets)


def _uses(scene: Scene, c: Condition) -> int:
    """Count the uses, or the successes, of an ability. With no `of`, those of a group that shares it count too."""
    setup, state, keys = scene.setup, scene.state, scene.setup.forms_of(c.used or c.succeeded)
    shared = kit_of(setup, state.seats[scene.own]).shared
    own = [scene.own, *(mate for key in keys if key in shared for mate in groups.members(setup, state, shared[key]))]
    users = among(scene, c.of, range(len(state.seats))) if c.of else own
    uses = [use for use in scene.uses(successful=bool(c.succeeded)) if use.ability in keys and use.seat in users]
    if c.within == "phase":
        return sum(use.turn == state.turn for use in uses)
    return sum(c.within == "game" or use.night == state.in_cycle.number for use in uses)
