"""Effects that tell somebody something."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from engine.conditions import among, holds
from engine.effects.registry import ANY_TIME, effect
from engine.events import Event, Kind
from engine.kits import is_vanilla, kits
from engine.rule import Effect, Fact
from engine.state import altered

if TYPE_CHECKING:
    from engine.night.action import Action
    from engine.night.board import Board

BLANKS = ("player", "role", "faction", "user", "user_role", "spare")
OF_THE_NIGHT = ("aims", "aimed_roles", "visits", "visitors", "deeds", "kinds", "visitor_kinds", "visitor_powers")
_ANOTHERS = 9000  # the place of an answer that its reader did not ask for


@effect(
    "inspect",
    "inform",
    ANY_TIME,
    "to learn ask answers as_role as_faction actions spares",
    needs="learn ask",
    tone="learn",
    deeds="inspect",
)
def _inspect(board: Board, action: Action, effect: Effect, seat: int) -> None:
    board.credit(action, "inspect", seat)
    facts = [fact for learn in effect.learn for fact in _facts(board, action, effect, learn, seat)]
    if effect.ask:
        yes = holds(board.scene(action, seat, effect), effect.ask)
        words = effect.answers[not yes] if effect.answers else ""
        facts.append(Event("answered", verb=action.verb, text=words, outcome="yes" if yes else "no"))
    _pass_on(board, action, effect, seat, facts)


@effect("guess", "inform", ("night", "moment"), "to", forms=("P as N",), aimed=False, tone="learn", deeds="guess")
def _guess(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if right := seat in board.meant(action, "named", seat):
        board.credit(action, "guess", seat)
    action.outcome = "worked" if right else "missed"
    fact = Event("guessed", verb=action.verb, role=action.role or "", outcome="right" if right else "wrong")
    _pass_on(board, action, effect, seat, [fact])


@effect("reveal", "inform", ANY_TIME, "to")
def _reveal(board: Board, action: Action, effect: Effect, seat: int) -> None:
    actor = board.state.seats[action.actor]
    _send(board, action, effect, seat, Event("revealed", player=actor.player, role=actor.role))


@effect("alert", "inform", ANY_TIME, "to")
def _alert(board: Board, action: Action, effect: Effect, seat: int) -> None:
    if not board.is_dying(seat) and board.state.seats[seat].in_play:
        fact = Event("alert", role=board.state.seats[action.actor].role, verb=action.verb)
        _pass_on(board, action, effect, seat, [fact])


@effect("tell", "inform", ANY_TIME, "to text", needs="text")
def _tell(board: Board, action: Action, effect: Effect, seat: int) -> None:
    state, holder = board.state, board.state.seats[seat]
    part = kits(board.setup, state)[action.actor].part_of.get(action.key) or action.ability.role
    role, user = board.setup.title_of(holder.role), state.name(action.actor)
    values = (holder.player, role, holder.faction, user, part, " and ".join(state.spare))
    words, (text, *pieces) = dict(zip(BLANKS, values, strict=True)), effect.text.split("{")
    for piece in pieces:  # in one pass, so that no name is taken for a blank
        blank, closed, rest = piece.partition("}")
        text += words[blank] + rest if closed and blank in words else "{" + piece
    _send(board, action, effect, seat, Event("told", text=text))


def _pass_on(board: Board, action: Action, effect: Effect, seat: int, facts: list[Event]) -> None:
    """An actor hears the name that they sent, so that a redirect does not show. Others hear on whom it fell."""
    for fact in facts:
        named = altered(fact, target=board.state.name(seat), number=_ANOTHERS)
        own = altered(named if effect.on else fact, number=board.next_answer(action), second=action.named(board.state))
        _send(board, action, effect, seat, named, own)


def _send(board: Board, action: Action, effect: Effect, seat: int, fact: Event, own: Event | None = None) -> None:
    if "everyone" in effect.to:
        board.told.append(fact)
        return
    asker, others = action.actor if "actor" in effect.to else -1, tuple(set(effect.to) - {"actor", "target"})
    readers = {asker, seat if "target" in effect.to else -1} - {-1}
    readers.update(among(board.scene(action), others, board.state.in_play) if others else ())
    for reader in sorted(readers):
        told = own if own and reader == asker else altered(fact, player=fact.target) if own and reader == seat else fact
        board.told.append(altered(told, audience="seats", seats=(reader,)))


def _appearance(board: Board, action: Action, seat: int) -> tuple[str, str]:
    """The role and faction that a seat shows to an action."""
    holder = board.state.seats[seat]
    role, faction = board.setup.title_of(holder.role), board.setup.factions[holder.faction].reads_as or holder.faction
    for hold in board.lying("disguise", seat):
        mask, fooled = hold.effect, board.scene(hold.action)
        if hold.action.wave <= action.wave and (not mask.against or among(fooled, mask.against, [action.actor])):
            role, faction = mask.as_role or role, mask.as_faction or faction
            board.fooling.append(hold)
    return role, faction


def _power(board: Board, seat: int) -> str:
    """A role's name without its side. A vanilla one has none."""
    name = board.state.seats[seat].role
    return "" if is_vanilla(board.setup, name) else board.setup.roles[name].power or name


def _facts(board: Board, action: Action, effect: Effect, learn: Fact, seat: int) -> list[Event]:
    state, verb, kind = board.state, action.verb, cast(Kind, f"learned_{learn}")

    def listed(names: Iterable[str]) -> list[Event]:
        return [Event(kind, verb=verb, names=tuple(sorted(set(names))))]

    def players(seats: Iterable[int]) -> list[Event]:
        return [Event(kind, verb=verb, names=tuple(state.name(other) for other in sorted(set(seats))))]

    match learn:
        case "role":
            role = effect.as_role or _appearance(board, action, seat)[0]
            board.wear_disguises("as_role")
            return [Event(kind, verb=verb, role=role)]
        case "faction":
            faction = effect.as_faction or _appearance(board, action, seat)[1]
            board.wear_disguises("as_faction")
            return [Event(kind, verb=verb, faction=faction)]
        case "power":
            return [Event(kind, verb=verb, role=_power(board, seat))]
        case "modifiers":
            had = (state.seats[seat].role, *(mark.name for mark in state.seats[seat].marks))
            return listed(
                word for name in had if name in board.setup.roles for word in board.setup.roles[name].modifiers
            )
        case "aims":
            return players(board.aims(seat))
        case "aimed_roles":
            roles = [_appearance(board, action, other)[0] for other in board.aims(seat)]
            board.wear_disguises("as_role")
            return listed(roles)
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
