"""Tell of a ruling, and replace players who have gone quiet or quit."""

from typing import Literal

from engine.events import Event, private, public
from mailbot.hosting.bulletins import publish
from mailbot.hosting.rulings import apply_ruling, spare_backups
from mailbot.hosting.starting import send_card
from mailbot.hosting.unit import Unit
from mailbot.model.desk import Replace
from mailbot.model.notes import Note
from mailbot.model.notices import RulingMade
from mailbot.model.records import Game


def welcome_backups(unit: Unit, game: Game, events: tuple[Event, ...]) -> None:
    for event in events:
        if event.kind == "replaced":
            send_card(
                unit, game, game.state.seat_of[event.second], event.target, catch_up=event.outcome == "substitute"
            )


def announce_ruling(unit: Unit, game: Game, events: tuple[Event, ...]) -> None:
    welcome_backups(unit, game, events)
    for person in game.listeners:
        seat = game.state.seat_of.get(person.name)
        own = [] if seat is None else private(events, seat)
        if own or public(events):
            unit.tell(game, person, RulingMade(public(events), own))
    if public(events):
        publish(unit, game, "news", news=tuple(public(events)))


def substitute(unit: Unit, game: Game, player: str, why: Literal["quit", "inactive"]) -> tuple[Event, ...]:
    """Give a seat to the next backup that can be spared. With none, it idles, and the host is told."""
    if spare_backups(game):
        events = apply_ruling(game, Replace(player, why=why))
        unit.note(game, Note("replaced_quit" if why == "quit" else "replaced_inactive", player, events[0].second))
        return events
    unit.note(
        game, Note("idle_quit" if why == "quit" else "idle_inactive", player, "reserved" if game.state.backups else "")
    )
    return ()


def silent_phases(game: Game, seat: int) -> int:
    """For how many whole phases, up to the one that has just opened, a seat's player has sent nothing."""
    watched = game.setup.rules.replace_inactive and not game.written
    return game.state.turn - 1 - game.holder(seat).heard if watched else 0


def replace_absent(unit: Unit, game: Game) -> tuple[Event, ...]:
    """At a phase's end. One silent phase earns the warning, in that phase's mail; a second costs the seat."""
    events: tuple[Event, ...] = ()
    for seat in game.state.in_play if game.running else ():
        if (person := game.holder(seat)).quit or silent_phases(game, seat) > 1:
            events += substitute(unit, game, person.name, "quit" if person.quit else "inactive")
    return events
