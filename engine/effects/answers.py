"""Effects that tell players something, and the disguises that falsify what they learn."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, cast

from engine import counters
from engine.board import Action, Board
from engine.conditions import among, holds, select
from engine.effects.base import Announceable, Behaviour, Lingering, Selective, effect, falls_on_dead, passive
from engine.events import Event, Kind
from engine.kits import is_vanilla
from engine.rule import Ability, Condition, DealtName, FactionName, Recipient, Who
from engine.setup import EXPANSIONS, Role, Setup

Fact = Literal[
    "role", "faction", "power", "modifiers", "aims", "aimed_roles", "visits", "visitors", "deeds",
    "kinds", "visitor_kinds", "visitor_powers",
]  # fmt: skip
BLANKS = ("player", "role", "faction", "user", "user_role", "spare")
_BLANK = re.compile(r"\{(\w*)\}")
_OF_ACTIONS = frozenset(("visits", "visitors", "deeds", "kinds", "visitor_kinds", "visitor_powers"))
_UNASKED = 9000  # sorts an answer that its reader did not ask for after their own answers


@dataclass(frozen=True)
class _Addressed(Behaviour):
    to: tuple[Recipient, ...] = ("actor",)

    def answer(self, board: Board, action: Action, seat: int, fact: Event) -> None:
        """The actor hears the name that they sent, so that a redirect does not show. Others hear on whom it fell."""
        named = replace(fact, target=board.state.name(seat), number=_UNASKED)
        own = replace(named if self.on else fact, number=board.next_answer(action), second=action.named(board.state))
        self.send(board, action, seat, named, own)

    def send(self, board: Board, action: Action, seat: int, fact: Event, own: Event | None = None) -> None:
        """`own` is the actor's version of the fact, if they get one."""
        if "everyone" in self.to:
            board.told.append(fact)
            return
        asker, others = action.actor if "actor" in self.to else -1, tuple(set(self.to) - {"actor", "target"})
        readers = {asker, seat if "target" in self.to else -1} - {-1}
        readers.update(among(board.scene(action), others, board.state.in_play) if others else ())
        for reader in sorted(readers):
            told = fact
            if own and reader in (asker, seat):
                told = own if reader == asker else replace(fact, player=fact.target)
            board.told.append(replace(told, audience="seats", seats=(reader,)))

    def unused(self, ability: Ability) -> Iterator[str]:
        if ability.acts_after_death and self.to == ("actor",):
            yield "its user is dead by then, and is told nothing. Say whom to tell, with `to`."


@dataclass(frozen=True)
class _Question(_Addressed):
    learn: tuple[Fact, ...] = ()
    ask: Condition | None = None
    answers: tuple[str, ...] = ()


@effect(
    "inspect", "inform", "night moment reaction", needs="learn ask", tone="learn", kind="investigate",
    deeds="inspect", traits="investigates inspects possessive",
)  # fmt: skip
class InspectEffect(Selective, _Question):
    as_role: DealtName | None = None
    as_faction: FactionName | None = None

    def apply(self, board: Board, action: Action, seat: int) -> None:
        board.credit(action, "inspect", seat)
        facts = [fact for learn in self.learn for fact in _facts(board, action, self, learn, seat)]
        if self.ask:
            yes = holds(board.scene(action, seat, self), self.ask)
            words = self.answers[0 if yes else 1] if self.answers else ""
            facts.append(Event("answered", verb=action.verb, text=words, outcome="yes" if yes else "no"))
        for fact in facts:
            self.answer(board, action, seat, fact)

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        if self.answers and (not self.ask or len(self.answers) != 2):
            fix = "Give both, and that."
            yield f'`answers` are the two ways to end "Your target ...", for a yes and a no to `ask`. {fix}'
        if (self.as_role and "role" not in self.learn) or (self.as_faction and "faction" not in self.learn):
            yield "`as_role` and `as_faction` fix what is learned of that. Add it to `learn`, or remove them."
        if ability.places != {"night"} and (_OF_ACTIONS | {"aims", "aimed_roles"}).intersection(self.learn):
            yield "players visit and aim only at night. Learn something else."
        looks = _OF_ACTIONS.intersection(self.learn) or (self.ask and self.ask.selectors() & {"visitors", "visited"})
        if (self.actions or self.spares) and not looks:
            yield "it sees no actions that it could leave out. Remove `actions` and `spares`."


@effect(
    "guess", "inform", "night moment", forms=("P as N",), aimed=False, tone="learn", kind="investigate",
    deeds="guess", traits="investigates",
)  # fmt: skip
class GuessEffect(_Addressed):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        if right := seat in board.scene(action).meant("named"):
            board.credit(action, "guess", seat)
        action.outcome = "worked" if right else "missed"
        fact = Event("guessed", verb=action.verb, role=action.role or "", outcome="right" if right else "wrong")
        self.answer(board, action, seat, fact)


@effect("reveal", "inform", "night moment reaction")
class RevealEffect(_Addressed):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        actor = board.state.seats[action.actor]
        self.send(board, action, seat, Event("revealed", player=actor.player, role=actor.role))


@effect("alert", "inform", "night moment reaction")
class AlertEffect(_Addressed):
    def apply(self, board: Board, action: Action, seat: int) -> None:
        if not board.is_dying(seat) and board.state.seats[seat].in_play:
            fact = Event("alert", role=board.state.seats[action.actor].role, verb=action.verb)
            self.answer(board, action, seat, fact)

    def unused(self, ability: Ability) -> Iterator[str]:
        yield from (*super().unused(ability), *falls_on_dead(self, ability))


@effect("tell", "inform", "night moment reaction", needs="text", traits="tells")
class TellEffect(_Addressed):
    text: str = ""

    def apply(self, board: Board, action: Action, seat: int) -> None:
        state, holder = board.state, board.state.seats[seat]
        part = board.kits[action.actor].part_of.get(action.key) or action.ability.role
        role, user = board.setup.title_of(holder.role), state.name(action.actor)
        values = (holder.player, role, holder.faction, user, part, " and ".join(state.spare))
        keys = {name: counters.key_of(board.setup, state, seat, name) for name in board.setup.counters}
        words = {name: str(counters.value(board.setup, board.counts, key)) for name, key in keys.items()}
        words |= dict(zip(BLANKS, values, strict=True))
        text = _BLANK.sub(lambda blank: words.get(blank[1], blank[0]), self.text)  # one pass, as a name may have braces
        self.send(board, action, seat, Event("told", text=text))

    def faults(self, setup: Setup, ability: Ability) -> Iterator[str]:
        blanks = (*BLANKS, *setup.counters)
        for blank in (blank for blank in _BLANK.findall(self.text) if blank not in (*blanks, "X")):
            yield f"{{{blank}}} is no blank here. Choose from: {', '.join(f'{{{own}}}' for own in blanks)}."


@effect("disguise", "mark", "night standing", needs="as_role as_faction", traits="disguises")
class DisguiseEffect(Announceable, Lingering):
    as_role: DealtName | None = None
    as_faction: FactionName | None = None
    against: tuple[Who, ...] = ()


def _appearances(board: Board, action: Action, seats: list[int], option: Literal["as_role", "as_faction"]) -> list[str]:
    """The roles, or the factions, that some seats show to an action. A passive disguise spends a shot on that."""
    setup, shown, worn = board.setup, [], []
    for seat in seats:
        holder = board.state.seats[seat]
        faction = setup.factions[holder.faction].reads_as or holder.faction
        shown.append(setup.title_of(holder.role) if option == "as_role" else faction)
        for hold in board.lying(DisguiseEffect, seat):
            against = hold.effect.against
            fools = not against or among(board.scene(hold.action), against, [action.actor])
            if hold.action.wave <= action.wave and fools and hold.effect[option]:
                shown[-1] = hold.effect[option]
                worn += [hold] if hold.action.ability.standing else []
    for hold in reversed(worn):
        board.wear(hold)
    return shown


@effect("mask", "mark", "standing", needs="as_role instead", aimed=False, traits="endless masks")
class MaskEffect(Lingering):
    instead: tuple[Who, ...] = ()
    as_role: DealtName | None = None

    def unused(self, ability: Ability) -> Iterator[str]:
        if self.as_role and self.instead:
            yield "a mask shows either `as_role`, or the role of the player under `instead`. Remove one."


def masked_role(board: Board, seat: int) -> str:
    """The role that a seat's death shows, if that is not its true one. The latest mask wins."""
    for hold in reversed(board.lying(MaskEffect, seat)):
        models = [board.state.seats[model].role for model in select(board.scene(hold.action), hold.effect.instead)]
        if role := hold.effect.as_role or next(iter(models), ""):
            return role
    return ""


def _expand_disguises(role: Role) -> dict[str, Ability]:
    written = ((own, () if "anyone" in own.to else own.to) for own in role.disguises)
    effects = (DisguiseEffect(as_role=own.as_role, as_faction=own.as_faction, against=to) for own, to in written)
    return {"disguises": passive(*effects)}


EXPANSIONS["disguises"] = _expand_disguises
EXPANSIONS["shown_as"] = lambda role: {"shown_as": passive(MaskEffect(as_role=role.shown_as))}


def _power(board: Board, seat: int) -> str:
    """The name of a seat's role without its side, or "" for a vanilla role."""
    name = board.state.seats[seat].role
    return "" if is_vanilla(board.setup, name) else board.setup.roles[name].power or name


def _facts(board: Board, action: Action, effect: InspectEffect, learn: Fact, seat: int) -> list[Event]:
    state, verb, kind = board.state, action.verb, cast(Kind, f"learned_{learn}")

    def listed(names: Iterable[str]) -> list[Event]:
        return [Event(kind, verb=verb, names=tuple(sorted(set(names))))]

    def players(seats: Iterable[int]) -> list[Event]:
        return [Event(kind, verb=verb, names=tuple(state.name(other) for other in sorted(set(seats))))]

    match learn:
        case "role":
            role = effect.as_role or _appearances(board, action, [seat], "as_role")[0]
            return [Event(kind, verb=verb, role=role)]
        case "faction":
            faction = effect.as_faction or _appearances(board, action, [seat], "as_faction")[0]
            return [Event(kind, verb=verb, faction=faction)]
        case "power":
            return [Event(kind, verb=verb, role=_power(board, seat))]
        case "modifiers":
            had = (state.seats[seat].role, *(mark.name for mark in state.seats[seat].marks))
            roles = board.setup.roles
            return listed(word for name in had if name in roles for word in roles[name].modifiers)
        case "aims":
            return players(board.aims(seat))
        case "aimed_roles":
            return listed(_appearances(board, action, board.aims(seat), "as_role"))
        case "visits":
            return players(other for seen in board.seen(action, effect, by=seat) for other in seen.visits)
        case "kinds":
            return listed(seen.ability.action_kind for seen in board.seen(action, effect, by=seat) if seen.visits)
        case "visitors":
            return players(seen.actor for seen in board.seen(action, effect, on=seat) if seen.actor != action.actor)
        case "visitor_kinds":
            return listed(seen.ability.action_kind for seen in board.seen(action, effect, on=seat))
        case "visitor_powers":
            visitors = {seen.actor for seen in board.seen(action, effect, on=seat)}
            return [Event(kind, verb=verb, names=tuple(sorted(_power(board, other) for other in visitors)))]
    deeds = [
        Event(kind, verb=verb, text=a.verb, role=a.role or "" if a.target is None else "",
              names=tuple(state.name(s) for s in (a.target, a.second) if s is not None))
        for a in board.by_actor.get(seat, ()) if a.acted and not a.hidden and effect.meets(a.labels)
    ]  # fmt: skip
    deeds += [Event(kind, verb=verb, text="leave") for order in board.page.get(seat, ()) if order.verb == "leave"]
    return deeds or [Event(kind, verb=verb)]
