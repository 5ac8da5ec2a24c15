"""The host's commands that change the game itself, and so belong in its record."""

from __future__ import annotations

from dataclasses import replace

from engine import rulings
from engine.orders import Book, Refusal, Refused
from engine.phases import Outcome
from engine.setup import Setup
from engine.state import State
from mailbot.model.words import fold
from mailbot.parse.host import HostCommand, person_named

RULINGS = ("outed", "modkill", "replace", "end", "backup", "drop")


def everyone(state: State) -> list[str]:
    """Every name that an order might hold."""
    return [*(seat.player for seat in state.seats), *state.former, *state.backups]


def rule(setup: Setup, state: State, book: Book, command: HostCommand) -> tuple[Outcome, str]:
    """The outcome, and the ruling as the record spells it."""
    if state.over:
        raise Refused(Refusal("game_over"))
    if command.word == "end":
        return rulings.end(state), "end"
    if command.word == "backup":
        if fold(command.name) in map(fold, everyone(state)):
            raise Refused(Refusal("confusable", name=command.name, names=(command.name,)))
        return Outcome(replace(state, backups=(*state.backups, command.name)), book, ()), f"backup {command.name}"
    people = {fold(name): name for name in everyone(state)}
    player = person_named(command.name, people)
    if command.word == "drop":
        backups = tuple(name for name in state.backups if name != player)
        return Outcome(replace(state, backups=backups), book, ()), f"drop {player}"
    if command.word == "replace":
        backup = person_named(command.other, people) if command.other else None
        if backup and state.former.get(backup, -1) == state.seat_of.get(player):
            # One who has left a seat knows its secrets, so that seat alone can be theirs again.
            former = {name: seat for name, seat in state.former.items() if name != backup}
            state = replace(state, former=former, backups=(backup, *state.backups))
        outcome = rulings.substitute(state, book, player, backup, command.text or "host")
        return outcome, f"replace {player} with {outcome.events[0].second}"
    act = rulings.modkill if command.word == "modkill" else rulings.outed
    return act(setup, state, book, player), f"{command.word} {player}"
