"""The night's sheet as a form. Each field that the host has changed becomes the command that they could have typed."""

from collections.abc import Iterator
from dataclasses import replace

from flask import request

from mailbot.hosting.commands.host.gifts import Give
from mailbot.hosting.commands.host.result import Block, Kill, Protect, Redirect, Told
from mailbot.hosting.commands.host.speech import Tell
from mailbot.hosting.commands.host.undo import Undo
from mailbot.hosting.sheet import additions
from mailbot.model.commands import HostCommand
from mailbot.model.records import Game
from mailbot.model.rulings import Undoable
from mailbot.parse.host_line import LONGEST_TEXT, bind, read_line
from mailbot.site import forms

# A `protect` comes after the kills, since a kill is refused on a player whom the host has protected.
_FIELDS = ("kill", "protect", "block", "redirect", "tell")


def fields_of(game: Game) -> dict[str, dict[str, str]]:
    """For each player in play, what the host has added so far, as the form shows it."""
    rows = {name: dict.fromkeys(_FIELDS, "") for name in game.players}
    for own in additions(game):
        if own.name in rows and (word := own.retraction.word) in _FIELDS:
            value = own.text if isinstance(own, Told) else own.to if isinstance(own, Redirect) else "on"
            rows[own.name][word] = "\n".join(filter(None, (rows[own.name][word], value)))
    return rows


def other_additions(game: Game) -> list[Undoable]:
    """The additions that have no field, such as a gift. The form only offers to take them back."""
    return [own for own in additions(game) if own.retraction.word not in _FIELDS or own.name not in game.players]


def commands_of(game: Game, now: int) -> list[HostCommand]:
    """Compare each field with what the page showed, so that nothing is undone which a cohost has added since."""
    names = [forms.line(f"who{n}") for n in range(len(game.state.seats)) if f"who{n}" in request.form]
    typed = [
        (word, name, forms.text(f"{word}{n}"), forms.text(f"was_{word}{n}"))
        for word in _FIELDS
        for n, name in enumerate(names)
    ]
    changed = [(word, name, value) for word, name, value, was in typed if value != was]
    cleared = {(word, name) for word, name, _ in changed}
    dropped = [own for own in additions(game) if (own.retraction.word, own.name) in cleared]
    dropped += [
        own for own in other_additions(game) if own.words in request.form.getlist("undo") and own not in dropped
    ]
    undone = [
        Undo(word=own.word, name=own.name, detail=own.detail, source=own.words)
        for own in (r.retraction for r in dropped)
    ]
    return [*undone, *(_command(*change) for change in changed if change[2]), *_gifts(game, names, now)]


def _command(word: str, name: str, value: str) -> HostCommand:
    if word == "tell":
        return Tell(name, timing="result", text=value[:LONGEST_TEXT], source=f"tell {name} with the result:")
    if word == "redirect":
        return Redirect(name, value, source=f"redirect {name} to {value}")
    return (Kill if word == "kill" else Protect if word == "protect" else Block)(name, source=f"{word} {name}")


def _gifts(game: Game, names: list[str], now: int) -> Iterator[HostCommand]:
    for n, name in enumerate(names):
        if (what := forms.line(f"give{n}")) and (line := read_line(f"give {name}: {what}", names)):
            command = bind(line, game, now)
            yield replace(command, later=True) if isinstance(command, Give) else command
