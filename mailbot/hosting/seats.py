"""Apply a ruling to a game in progress, and replace players who have gone quiet or quit."""

from __future__ import annotations

from engine.events import Event, private, public
from engine.limits import reserved_backups
from mailbot.hosting.rulings import rule
from mailbot.hosting.starting import send_card
from mailbot.hosting.unit import Step
from mailbot.model.records import Game, Note
from mailbot.parse.host import HostCommand
from mailbot.store.outbox import Rank


def apply_ruling(game: Game, command: HostCommand) -> tuple[Event, ...]:
    """Change the game and its record, or raise Refused and change nothing. Nobody is told yet."""
    outcome, spelled = rule(game.setup, game.state, game.book, command)
    game.opening_book = rule(game.setup, game.state, game.opening_book, command)[0].book
    game.state, game.book = outcome.state, outcome.book
    game.events += outcome.events
    game.rulings.append(spelled)
    for event in outcome.events:
        if event.kind == "replaced":
            new = game.person(event.second)
            new.history_from, new.heard = game.person(event.target).history_from, game.state.turn
            new.quit = new.muted = False
    return outcome.events


def welcome_backups(step: Step, game: Game, events: tuple[Event, ...]) -> None:
    for event in events:
        if event.kind == "replaced":
            send_card(
                step, game, game.state.seat_of[event.second], event.target, catch_up=event.outcome == "substitute"
            )


def announce_ruling(step: Step, game: Game, events: tuple[Event, ...]) -> None:
    welcome_backups(step, game, events)
    for person in game.listeners:
        seat = game.state.seat_of.get(person.name)
        own = [] if seat is None else private(events, seat)
        if own or public(events):
            step.tell(game, person, "ruling", Rank.RESULT, news=public(events), events=own)


def substitute(step: Step, game: Game, player: str, why: str) -> tuple[Event, ...]:
    """Give a seat to the next backup that can be spared. With none, it idles, and the host is told."""
    if len(game.state.backups) > reserved_backups(game.setup, game.state):
        events = apply_ruling(game, HostCommand("replace", "", name=player, text=why))
        step.note(game, Note(f"replaced_{why}", player, events[0].second))
        return events
    step.note(game, Note(f"idle_{why}", player, "reserved" if game.state.backups else ""))
    return ()


def silent_phases(game: Game, seat: int) -> int:
    """For how many whole phases, up to the one that has just opened, a seat's player has sent nothing."""
    return game.state.turn - 1 - game.holder(seat).heard if game.setup.rules.replace_inactive else 0


def replace_absent(step: Step, game: Game) -> tuple[Event, ...]:
    """At a phase's end. One silent phase earns the warning, in that phase's mail; a second costs the seat."""
    events: tuple[Event, ...] = ()
    for seat in game.state.in_play if game.running else ():
        if (person := game.holder(seat)).quit or silent_phases(game, seat) > 1:
            events += substitute(step, game, person.name, "quit" if person.quit else "inactive")
    return events
