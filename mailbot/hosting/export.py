"""Write a finished game as a game file that anyone can replay. It holds no address and no key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import tomli_w
from sqlite_utils import Database

from engine.book import standing
from engine.events import Event
from engine.orders import spelled
from mailbot.model.errors import Problem
from mailbot.model.records import Game, Resolved
from mailbot.store import games


def outcome_of(events: Sequence[Event]) -> dict[str, Any]:
    """The facts of a phase that a replay must reproduce."""
    return {
        "dead": [e.target for e in events if e.kind in ("died", "lynched")],
        "left": [e.target for e in events if e.kind == "left"],
        "replaced": {e.target: e.second for e in events if e.kind == "replaced"},
        "tally": {e.target: e.number for e in events if e.kind == "tally"},
    }


def dice_of(events: Sequence[Event]) -> dict[str, list[int]]:
    dice: dict[str, list[int]] = {}
    for event in events:
        if event.kind == "rolled":
            dice.setdefault(event.step, []).append(event.number)
    return dice


def _mails(game: Game, phase: Resolved) -> list[str]:
    page = {} if phase.state.over else standing(game.setup, phase.state, phase.book)
    orders = spelled(game.setup, phase.state, page)
    return [
        *(f"host: {ruling}" for ruling in phase.rulings),
        *(f"{name}: " + "\n\n".join(own) for name, own in orders.items()),
    ]


def export_text(db: Database, game: Game) -> str:
    if not game.state.over or not game.state.seats:
        raise Problem(
            f"{game.name} has not been played to its end. An export shows every role, so it must wait until then."
        )
    history = games.history(db, game)
    dealt = history[0].state.seats
    dice = dice_of([*game.opening_events, *(event for phase in history for event in phase.events)])
    table = {
        "name": game.name,
        "setup": game.setup_name,
        "seed": game.seed,
        "rules": {key: value for key, value in asdict(game.setup.rules).items() if value is not None},
        "backups": {name: f"backup{n}@example.invalid" for n, name in enumerate(game.first_backups, 1)},
        "roles": {name: seat.role for name, seat in zip(game.roster, dealt, strict=True)},
        "orders": {str(phase.state.phase): _mails(game, phase) for phase in history},
        "rolls": {night: rolls[0] for night, rolls in dice.items() if len(rolls) == 1},
        "record": {
            "commitment": game.commitment,
            "salt": game.salt,
            "fixed": game.fixed,
            "winners": game.state.winners,
            "dice": dice,
            "phases": {str(phase.state.phase): outcome_of(phase.events) for phase in history},
            "setup": games.setup_text(db, game.setup_id),
        },
    }
    return "# A finished game. `mailbot verify` checks it, and `mailbot play` replays it.\n" + tomli_w.dumps(table)
