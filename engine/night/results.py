"""What players learn from a night. Only those who hold their seat from dusk to dawn learn anything."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from ..events import Event, Kind
from ..setup import Effect, Fact
from ..state import among
from .board import Action, Night

_INFORMS = frozenset(("inspect", "guess", "intercept", "reveal", "alert"))


def results(night: Night) -> list[Event]:
    events: list[Event] = []
    for action in night.actions:
        if "message" in action.ability.does and action.acted:
            events += _deliver(night, action)
        if action.ability.does.isdisjoint(_INFORMS) or action.overdue:
            continue
        if not action.acted:
            if action.order and any(
                e.do in ("inspect", "guess", "intercept") and "actor" in e.to for e in action.ability.effects
            ):
                events.append(Event("no_result", "seats", (action.actor,), verb=action.ability.verb))
        elif action.target is None and action.ability.by_role:
            events.append(_spy_on_role(night, action))
        else:
            for effect in action.ability.effects:
                if effect.do in _INFORMS and night.applies(action, effect):
                    events += _inform(night, action, effect)
    gone = night.gone
    return [e for e in events if e.audience != "seats" or e.kind == "message" or e.seats[0] not in gone]


def _inform(night: Night, action: Action, effect: Effect) -> Iterator[Event]:
    state, verb, aim = night.state, action.ability.verb, action.aim
    actor = state.seats[action.actor]
    if effect.do == "intercept":
        if not any(sent.role == action.role for sent in _acted(night, "message")):
            yield Event("nothing_intercepted", "seats", (action.actor,), role=action.role or "")
        return
    if effect.do == "inspect":
        night.credit(action, "inspect", aim)
        facts = [fact for learn in effect.learn for fact in _facts(night, action, learn)]
    elif effect.do == "guess":
        right = state.seats[aim].holds(action.role)
        if right:
            night.credit(action, "guess", aim)
        action.outcome = "worked" if right else "missed"
        facts = [Event("guessed", verb=verb, role=action.role or "", outcome="right" if right else "wrong")]
    elif effect.do == "reveal":
        facts = [Event("revealed", player=actor.player, role=actor.role)]
    else:
        facts = (
            [] if aim in night.killed or not state.seats[aim].in_play else [Event("alert", role=actor.role, verb=verb)]
        )
    for fact in facts:
        # An actor hears of "your target", so that a redirect does not show. Others need the name.
        named = (
            fact
            if effect.do == "reveal"
            else replace(fact, target=state.name(aim))
            if effect.to != ("actor",)
            else fact
        )
        if "everyone" in effect.to:
            yield named
            continue
        for reader in _readers(night, action, effect):
            yield replace(
                fact if reader == action.actor and "actor" in effect.to else named, audience="seats", seats=(reader,)
            )


def _readers(night: Night, action: Action, effect: Effect) -> list[int]:
    state = night.state
    if effect.to == ("actor",):
        return [action.actor]
    named = {action.actor if "actor" in effect.to else -1, action.aim if "target" in effect.to else -1}
    return [seat for seat in state.in_play if seat in named or state.fits(seat, effect.to, action.actor)]


def _appearance(night: Night, action: Action, seat: int) -> tuple[str, str]:
    """The role and faction that a seat shows to an action."""
    holder = night.state.seats[seat]
    role, faction = holder.role, holder.faction
    for disguise in night.setup.roles[role].disguises:
        if among(night.setup, night.state, action.actor, disguise.to, seat):
            role, faction = disguise.as_role or role, disguise.as_faction or faction
    for framing, effect in night.disguised.get(seat, ()):
        if framing.wave <= action.wave:
            role, faction = effect.as_role or role, effect.as_faction or faction
    return role, faction


def _seen(night: Night, seat: int) -> list[Action]:
    """What a seat carried out where others could see it."""
    unseen = night.setup.roles[night.state.seats[seat].role].kills.unseen
    return [a for a in night.by_actor.get(seat, ()) if a.acted and not (unseen and "kill" in a.ability.does)]


def _visits(night: Night, seat: int) -> set[int]:
    visited = {action.target for action in _seen(night, seat)}
    visited |= {action.second for action in _seen(night, seat) if action.ability.takes == "P and Q"}
    return {target for target in visited if target is not None}


def _facts(night: Night, action: Action, learn: Fact) -> list[Event]:
    state, verb, aim = night.state, action.ability.verb, action.aim
    kind = cast(Kind, f"learned_{learn}")
    if learn == "role":
        return [Event(kind, verb=verb, role=_appearance(night, action, aim)[0])]
    if learn == "faction":
        return [Event(kind, verb=verb, faction=_appearance(night, action, aim)[1])]
    if learn == "aimed_roles":
        return [
            Event(kind, verb=verb, names=tuple(sorted({_appearance(night, action, s)[0] for s in night.aims(aim)})))
        ]
    if learn == "deeds":
        deeds = [
            Event(kind, verb=verb, text=a.ability.verb, role=a.role or "" if a.target is None else "",
                  names=tuple(state.name(s) for s in (a.target, a.second) if s is not None))
            for a in _seen(night, aim)
        ]  # fmt: skip
        deeds += [Event(kind, verb=verb, text="leave") for order in night.page.get(aim, ()) if order.verb == "leave"]
        return deeds or [Event(kind, verb=verb)]
    if learn == "visitors":
        seats = [seat for seat in night.by_actor if seat != action.actor and aim in _visits(night, seat)]
    else:
        seats = night.aims(aim) if learn == "aims" else list(_visits(night, aim))
    return [Event(kind, verb=verb, names=tuple(state.name(seat) for seat in sorted(seats)))]


def _spy_on_role(night: Night, action: Action) -> Event:
    state = night.state
    aims = {aim for seat in state.in_play if state.seats[seat].role == action.role for aim in night.aims(seat)}
    names = tuple(state.name(seat) for seat in sorted(aims))
    return Event(
        "learned_by_role", "seats", (action.actor,), verb=action.ability.verb, role=action.role or "", names=names
    )


def _acted(night: Night, do: str) -> list[Action]:
    return [action for action in night.actions if action.acted and do in action.ability.does]


def _deliver(night: Night, message: Action) -> Iterator[Event]:
    state, addressee = night.state, message.role or ""
    text = message.order.text or "" if message.order else ""
    readers = [action for action in _acted(night, "intercept") if action.role == addressee]
    forgers = [action for action in _acted(night, "forge") if action.role == addressee]
    for action in readers + forgers:
        action.outcome = "worked"
        message.outcome, message.by = "forged" if forgers else "read", (*message.by, action.actor)
    for reader in readers:
        yield Event("intercepted", "seats", (reader.actor,), role=addressee, text=text)
    if forgers and (forgery := max(forgers, key=lambda action: action.ability.priority).order):
        text = forgery.text or ""
    holders = [seat for seat in state.in_play if state.seats[seat].holds(addressee) and seat not in night.killed]
    if not holders:
        message.outcome = "undelivered"
    for seat in holders:
        yield Event("message", "seats", (seat,), role=state.seats[message.actor].role, text=text)
        if not forgers:
            night.credit(message, "message", seat)
        if not forgers and not readers:
            night.credit(message, "unread_message", seat)
