"""Announce rulings, and replace the players who have quit or gone silent."""

from dataclasses import replace
from typing import Literal

from engine.events import Event, private, public
from mailbot.hosting.absence import has_forfeited, silent_phases
from mailbot.hosting.activity import set_alarms
from mailbot.hosting.commands.host.replacement import Replace, spare_backups
from mailbot.hosting.creation import send_card
from mailbot.hosting.public_count import publish
from mailbot.hosting.rulings import apply_ruling
from mailbot.hosting.unit import Unit
from mailbot.model.notes import Note
from mailbot.model.notices import RulingMade
from mailbot.model.records import Game


def welcome_backups(unit: Unit, game: Game, events: tuple[Event, ...]) -> None:
    for event in events:
        if event.kind == "replaced":
            seat = game.state.seat_of[event.second]
            game.holder(seat).presence.restart_silence(int(unit.now))
            set_alarms(game)
            send_card(unit, game, seat, event.target, catch_up=event.outcome == "substitute")


def announce_ruling(unit: Unit, game: Game, events: tuple[Event, ...]) -> None:
    """Tell everyone what they may know of a ruling. A player who is recast or revived gets a new role card."""
    welcome_backups(unit, game, events)
    for person in game.listeners:
        seat = game.state.seat_of.get(person.name)
        own = [] if seat is None else private(events, seat)
        is_back = any(event.kind == "revived" and event.target == person.name for event in events)
        if seat is not None and (is_back or any(event.kind == "recast" for event in own)):
            send_card(unit, game, seat, changes=(*public(events), *own))
        elif own or not all(_is_told_otherwise(event, person.name) for event in public(events)):
            unit.tell(game, person, RulingMade(public(events), own))
    if public(events):
        publish(unit, game, "news", news=tuple(public(events)))


def _is_told_otherwise(event: Event, name: str) -> bool:
    """A backup learns of their seat from its card, and a player who quits from their answer."""
    return event.kind == "replaced" and (name == event.second or (name, event.text) == (event.target, "quit"))


def substitute(game: Game, player: str, why: Literal["quit", "inactive"]) -> tuple[tuple[Event, ...], Note]:
    """Give a seat to the next spare backup, or leave it idle. Return the events, and a note for the host."""
    if spare_backups(game):
        events = apply_ruling(game, Replace(player, why=why))
        return events, Note("replaced_quit" if why == "quit" else "replaced_inactive", player, events[0].second)
    return (), Note("idle_quit" if why == "quit" else "idle_inactive", player, "reserved" if game.state.backups else "")


def replace_absent(game: Game) -> tuple[tuple[Event, ...], list[Note]]:
    """As a phase opens, replace each player who has quit or has been silent for two phases."""
    events, notes = list[Event](), []
    for seat in game.state.in_play if game.running else ():
        if has_forfeited(game, seat):
            person = game.holder(seat)
            replaced, note = substitute(game, person.name, "quit" if person.quit else "inactive")
            events += replaced
            # A host who plays gets no digest, and hears once of a seat that has begun to idle.
            just_idle = not replaced and not person.quit and silent_phases(game, seat) == 2
            notes.append(replace(note, public=just_idle and not game.state.after_twilight))
    return tuple(events), notes
